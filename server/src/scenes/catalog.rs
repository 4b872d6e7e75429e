//! What scenes can be made of: widgets, layout templates, fonts and graphics.

use placard_scene::{
    Brand, graphics, layouts,
    widgets::{self, PreviewVariant, WIDGET_TYPES},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    error::{Error, Kind, Result},
    operation::{Call, Class, Page, Paging, Permission::SceneView, Query, Spec},
};

/// Start here to design a sign: lists the widget types, the layout templates with their slots, the fonts, and the
/// brand's names. Next, get a widget's settings with get_widget_schema, try a document with render_scene, and save it
/// with create_scene.
#[derive(Deserialize, JsonSchema)]
pub struct ListWidgets {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Widgets {
    items: Vec<Widget>,
    layout_templates: &'static [layouts::LayoutTemplate],
    fonts: Vec<String>,
    brand: BrandNames,
}

#[derive(Serialize, JsonSchema)]
struct BrandNames {
    #[serde(flatten)]
    kit: Brand,
    hint: &'static str,
}

const BRAND_HINT: &str = "Use the brand by name, and the scene follows when the kit changes. Any colour field takes \
    \"brand.primary\" and the like; \"brand.onPrimary\" is an ink that reads on that colour, and \"brand.accentOnDark\" \
    one colour adjusted to read on another. fontFamily takes \"brand.heading\" or \"brand.body\". An image with the \
    mediaId \"brand.logo\" shows the logo, and is left out while there is none.";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Widget {
    widget_type: &'static str,
    app_id: &'static str,
    name: &'static str,
    summary: &'static str,
    required_fields: &'static [String],
    installed: bool,
}

impl Query for ListWidgets {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_widgets", "List widgets", "GET /v1/widgets", Some(SceneView)).tool();
    type Output = Widgets;

    async fn answer(self, call: &Call) -> Result<Widgets> {
        let (kit, uninstalled) = call.read(|tx| Ok((super::brand::kit(tx)?, super::apps::uninstalled(tx)?))).await?;
        let items = widgets::all().iter().map(|info| Widget {
            widget_type: info.widget_type,
            app_id: info.app_id,
            name: info.name,
            summary: &info.summary,
            required_fields: &info.required_fields,
            installed: !uninstalled.iter().any(|id| id == info.app_id),
        });
        let now = call.services.clock.now();
        let uploaded = call.read(move |tx| crate::media::uploaded_families(tx, now)).await?;
        let fonts = [call.services.studio.fonts.families(), uploaded].concat();
        let brand = BrandNames { kit, hint: BRAND_HINT };
        Ok(Widgets { items: items.collect(), layout_templates: layouts::all(), fonts, brand })
    }
}

/// Gets the JSON Schema of one widget type's `config`, with defaults and examples. Next, use the widget in a document
/// for render_scene or create_scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetWidgetSchema {
    /// A type from list_widgets, such as `text`.
    #[schemars(length(max = 64))]
    widget_type: String,
    /// The app that provides it. It can be left out.
    app_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WidgetSchema {
    widget_type: &'static str,
    app_id: &'static str,
    schema: &'static Value,
    initial_config: &'static Value,
    preview_variants: &'static [PreviewVariant],
}

impl Query for GetWidgetSchema {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_widget_schema",
        "Get a widget's schema",
        "GET /v1/widgets/{widgetType}",
        Some(SceneView),
    )
    .tool();
    type Output = WidgetSchema;

    async fn answer(self, _: &Call) -> Result<WidgetSchema> {
        let info = widgets::find(&self.widget_type).ok_or_else(|| {
            let message = format!("There is no widget type \"{}\".", self.widget_type);
            Kind::NotFound.because(message, placard_scene::suggestion(&self.widget_type, WIDGET_TYPES))
        })?;
        if self.app_id.is_some_and(|app_id| app_id != info.app_id) {
            let message = format!("The {} widget belongs to the app \"{}\".", info.widget_type, info.app_id);
            return Err(Kind::NotFound.because(message, "Leave out appId."));
        }
        Ok(WidgetSchema {
            widget_type: info.widget_type,
            app_id: info.app_id,
            schema: &info.schema,
            initial_config: &info.initial_config,
            preview_variants: &info.preview_variants,
        })
    }
}

/// Searches some two thousand line icons by English or German words, such as "arrow" or "kaffee", the best match
/// first. Next, give one's id as `graphicId` to a graphic widget.
#[derive(Deserialize, JsonSchema)]
pub struct ListGraphics {
    #[serde(flatten)]
    paging: Paging,
    /// Only those in this category, such as `food-beverage`.
    #[schemars(length(max = 64))]
    category: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Graphic {
    id: &'static str,
    category: &'static str,
    keywords: &'static [&'static str],
}

impl Query for ListGraphics {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_graphics", "Find graphics", "GET /v1/graphics", Some(SceneView)).tool();
    type Output = Page<Graphic>;

    async fn answer(self, _: &Call) -> Result<Page<Graphic>> {
        let categories = graphics::categories();
        let category = self.category.map(|given| {
            categories.iter().copied().find(|known| known.eq_ignore_ascii_case(&given)).ok_or_else(|| {
                let message = format!("There is no category \"{given}\".");
                Error::invalid("category", message, placard_scene::suggestion(&given, &categories))
            })
        });
        let found = graphics::search(self.paging.query.as_deref().unwrap_or_default(), category.transpose()?);
        let items = found.iter().map(|graphic| Graphic {
            id: graphic.id,
            category: graphic.categories.first().copied().unwrap_or_default(),
            keywords: &graphic.keywords,
        });
        self.paging.page_of(items.collect(), |graphic| graphic.id)
    }
}
