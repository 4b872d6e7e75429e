//! An organization's brand kit, and the published scenes that follow it.

use std::collections::BTreeMap;

use placard_render::Fonts;
use placard_scene::{Brand, Color, Document, MediaKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Scene;
use crate::{
    content::{self, Body, Published, Stage},
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{MediaId, SceneId},
    media::{self, Lookup},
    operation::{
        Call, Change, Class, Context,
        Permission::{SceneBrand, SceneView},
        Query, Spec, count_of,
    },
};

/// What stands for the kit in the table of uses.
pub const KEY: &str = "brand";
const MOST_COLORS: usize = 24;

pub fn kit(tx: Tx) -> Result<Brand> {
    let stored = tx.find::<(Brand,)>("SELECT kit FROM brand_kits WHERE organization_id = $org", &[])?;
    Ok(stored.map_or_else(|| Brand::standard().clone(), |(kit,)| kit))
}

/// What content that is drawn with all of the kit uses.
pub fn keys(kit: &Brand) -> Vec<String> {
    let fonts =
        [&kit.heading_font, &kit.body_font].into_iter().flat_map(|list| Fonts::names_in(list)).map(media::font_key);
    fonts.chain(kit.logo_id.clone()).chain([KEY.into()]).collect()
}

/// Gets the brand kit, whose colours, fonts and logo scenes refer to by name. Next, change it with update_brand_kit.
#[derive(Deserialize, JsonSchema)]
pub struct GetBrandKit {}

impl Query for GetBrandKit {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_brand_kit", "Get the brand kit", "GET /v1/brand-kit", Some(SceneView));
    type Output = Brand;

    async fn answer(self, call: &Call) -> Result<Brand> {
        call.read(kit).await
    }
}

/// Changes the brand's colours, fonts or logo; what is left out stays. Every published scene and quick post that uses
/// the kit changes at once, and the preview names the displays.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateBrandKit {
    /// Opaque CSS colours to set, by name: `primary`, `secondary`, `accent`, `dark`, `light`, or a new name of small
    /// letters, digits and hyphens. A kit has at most 24.
    #[serde(default)]
    colors: BTreeMap<String, Color>,
    /// Names of added colours to remove. No published scene may use them.
    #[serde(default)]
    #[schemars(length(max = 24))]
    remove_colors: Vec<String>,
    /// A font from list_widgets, for `brand.heading`.
    #[schemars(length(min = 1, max = 256))]
    heading_font: Option<String>,
    /// A font from list_widgets, for `brand.body`.
    #[schemars(length(min = 1, max = 256))]
    body_font: Option<String>,
    /// A picture in the media library, for `brand.logo`. It should show well on the `light` colour.
    logo_id: Option<MediaId>,
    /// Leaves the kit without a logo.
    #[serde(default)]
    remove_logo: bool,
}

impl Change for UpdateBrandKit {
    const SPEC: Spec =
        Spec::new(Class::Act, "update_brand_kit", "Change the brand kit", "PATCH /v1/brand-kit", Some(SceneBrand))
            .destructive();
    type Output = Brand;

    fn run(self, cx: &mut Context) -> Result<Brand> {
        super::refuse_pinned(cx, "The brand kit belongs")?;
        let (before, organization) = (kit(cx.tx)?, cx.caller.scope.organization.clone());
        let after = Brand {
            colors: self.colors_after(&before)?,
            heading_font: font(cx, "headingFont", self.heading_font.as_deref())?.unwrap_or(before.heading_font.clone()),
            body_font: font(cx, "bodyFont", self.body_font.as_deref())?.unwrap_or(before.body_font.clone()),
            logo_id: self.logo_after(cx, &before)?,
        };
        if after == before {
            cx.describe("The brand kit is already so, and nothing changes.".into());
            // After another change, the same call must run again.
            cx.touched([organization.0]);
            return Ok(after);
        }
        let sql = "INSERT INTO brand_kits VALUES ($org, $1) ON CONFLICT (organization_id) DO UPDATE SET kit = $1";
        cx.tx.run(sql, &[&Json(&after)])?;
        // So that its logo and fonts do not count as unused.
        let keys = keys(&after);
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        content::set_uses(cx.tx, &[&organization], Stage::Draft, &keys)?;

        let users = |kind: &str| {
            let sql = "SELECT DISTINCT c.id FROM uses u JOIN content c ON c.id = u.user_id
                       WHERE u.organization_id = $org AND u.used_id = $1 AND c.kind = $2 ORDER BY c.id";
            cx.tx.all::<String>(sql, &[&KEY, &kind])
        };
        let (mut changed, scenes) = (users("card")?, users("scene")?);
        content::set_uses(cx.tx, &changed, Stage::Live, &keys)?;
        let posts = changed.len();
        for id in scenes {
            let Followed { name, has_changed, unknown } = follow(cx.tx, &SceneId(id.clone()), &after)?;
            if let Some(color) = unknown.iter().find(|color| is_color_of(&before, color)) {
                let message = format!("The published scene \"{name}\" uses {color}.");
                let hint = "Publish it with another colour first, or keep this one.";
                return Err(Kind::ValidationFailed.because(message, hint).with("id", id));
            }
            changed.extend(has_changed.then_some(id));
        }
        cx.replaced("brand kit", &organization, "Brand kit");
        cx.went_live(changed.iter().map(String::as_str));
        let scenes = count_of(changed.len() - posts, "published scene");
        cx.describe(format!(
            "Change the brand kit, and with it {scenes}: {}.",
            differences(&before, &after).join(", ")
        ));
        Ok(after)
    }
}

fn is_color_of(kit: &Brand, written: &str) -> bool {
    written.strip_prefix(Brand::PREFIX).and_then(|name| kit.color(name)).is_some()
}

impl UpdateBrandKit {
    fn colors_after(&self, before: &Brand) -> Result<BTreeMap<String, Color>> {
        let mut colors = before.colors.clone();
        let is_standard = |name: &str| Brand::standard().colors.contains_key(name);
        for name in &self.remove_colors {
            if is_standard(name) || !before.colors.contains_key(name) {
                let message = format!("\"{}\" is no colour that was added to the kit.", shortened(name));
                return Err(Error::invalid("removeColors", message, "The five standard colours can only be changed."));
            }
            colors.remove(name);
        }
        for (name, color) in &self.colors {
            if !Brand::is_color_name(name) {
                let hint =
                    "Use up to 24 small letters, digits and hyphens, such as \"sea-green\"; not heading, body or logo.";
                return Err(Error::invalid(
                    "colors",
                    format!("A colour cannot be called \"{}\".", shortened(name)),
                    hint,
                ));
            }
            if !color.is_opaque() {
                let message = format!("The colour \"{name}\" lets what lies behind it show through.");
                return Err(Error::invalid(
                    &format!("colors/{name}"),
                    message,
                    "Give an opaque one, and widgets an `opacity`.",
                ));
            }
            colors.insert(name.clone(), *color);
            if colors.len() > MOST_COLORS {
                let message = format!("A brand kit has at most {MOST_COLORS} colours.");
                return Err(Error::invalid("colors", message, "Remove some with `removeColors`."));
            }
        }
        Ok(colors)
    }

    fn logo_after(&self, cx: &Context, before: &Brand) -> Result<Option<String>> {
        let Some(id) = &self.logo_id else { return Ok(before.logo_id.clone().filter(|_| !self.remove_logo)) };
        if self.remove_logo {
            return Err(Error::invalid(
                "removeLogo",
                "A logo cannot be both set and removed.",
                "Give only one of the two.",
            ));
        }
        let fault = match Lookup::of(cx.tx, [&**id], cx.now)?.get(id) {
            Ok(item) if item.kind == MediaKind::Image => return Ok(Some(id.to_string())),
            Ok(item) => format!("is {}", item.kind.in_words()),
            Err(fault) => fault,
        };
        Err(Error::invalid("logoId", format!("Media {id} {fault}."), "Give the id of a picture from list_media."))
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(40).collect()
}

/// The family as it spells itself.
fn font(cx: &Context, field: &str, wanted: Option<&str>) -> Result<Option<String>> {
    let Some(wanted) = wanted.map(str::trim) else { return Ok(None) };
    let (fonts, uploaded) = (&cx.services.studio.fonts, media::uploaded_families(cx.tx, cx.now)?);
    let families = [uploaded, fonts.families()].concat();
    match families.iter().find(|family| family.eq_ignore_ascii_case(wanted)) {
        Some(family) => Ok(Some(family.clone())),
        None if fonts.has_family(wanted) => Ok(Some(wanted.into())),
        None => {
            let hint = placard_scene::suggestion(wanted, &families.iter().map(String::as_str).collect::<Vec<_>>());
            Err(Error::invalid(field, format!("There is no font \"{wanted}\"."), hint))
        }
    }
}

/// Each change in a few words, for whoever approves it.
fn differences(before: &Brand, after: &Brand) -> Vec<String> {
    let set = after.colors.iter().filter(|(name, color)| before.colors.get(*name) != Some(*color));
    let removed = before.colors.keys().filter(|name| !after.colors.contains_key(*name));
    let others = [
        (after.heading_font != before.heading_font).then(|| format!("headings in {}", after.heading_font)),
        (after.body_font != before.body_font).then(|| format!("body text in {}", after.body_font)),
        (after.logo_id != before.logo_id)
            .then(|| if after.logo_id.is_some() { "a new logo" } else { "no logo" }.into()),
    ];
    let colors = set.map(|(name, color)| format!("{name} {color}")).chain(removed.map(|name| format!("no {name}")));
    colors.chain(others.into_iter().flatten()).collect()
}

struct Followed {
    name: String,
    /// Whether screens are to show something else.
    has_changed: bool,
    /// The names in its published version that the kit lacks.
    unknown: Vec<String>,
}

/// Gives a scene the kit's values. It is not validated again, as it plays on without media that has gone.
fn follow(tx: Tx, id: &SceneId, kit: &Brand) -> Result<Followed> {
    let scene = Scene::get(tx, id)?;
    let applied = |written: Value| kit.applied_to(&written).map_err(Error::internal);
    let (draft, _) = applied(scene.document(tx, scene.version)?)?;
    let uses = uses_after(tx, id, Stage::Draft, &draft)?;
    content::set_uses(tx, &[id], Stage::Draft, &uses.iter().map(String::as_str).collect::<Vec<_>>())?;

    let Some(Published { version, anchor, body: Body::Scene(shown) }) = content::published(tx, id)? else {
        return Ok(Followed { name: scene.name, has_changed: false, unknown: Vec::new() });
    };
    let (document, unknown) = applied(scene.document(tx, version)?)?;
    let has_changed = document != shown;
    if has_changed {
        let uses = uses_after(tx, id, Stage::Live, &document)?;
        content::publish(tx, id, &Published { version, anchor, body: Body::Scene(document) }, &uses)?;
    }
    Ok(Followed { name: scene.name, has_changed, unknown: unknown.into_iter().map(|unknown| unknown.name).collect() })
}

/// What a scene uses at one stage, with the media and fonts that its document has now.
fn uses_after(tx: Tx, id: &SceneId, stage: Stage, document: &Document) -> Result<Vec<String>> {
    let sql = "SELECT used_id FROM uses WHERE organization_id = $org AND user_id = $1 AND stage = $2
               AND substr(used_id, 1, 4) NOT IN ('med_', 'font')";
    let others = tx.all::<String>(sql, &[id, &Json(stage)])?;
    Ok(document.used_ids().map(str::to_owned).chain(media::font_keys(document)).chain(others).collect())
}

/// Gives a scene that comes back from the recycle bin the kit as it is now.
pub fn catch_up(cx: &mut Context, id: &str) -> Result<()> {
    let sql = "SELECT EXISTS (SELECT 1 FROM uses WHERE organization_id = $org AND user_id = $1 AND used_id = $2)";
    if cx.tx.one::<bool>(sql, &[&id, &KEY])?
        && let Some(name) = follow(cx.tx, &SceneId(id.into()), &kit(cx.tx)?)?.unknown.first()
    {
        cx.warn(format!("It uses {name}, which the brand kit does not have. A stand-in shows until that is mended."));
    }
    Ok(())
}
