//! Creates, changes and deletes emergency templates. None of it touches an emergency that is under way.

use placard_scene::{Color, graphics};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Severity,
    templates::{Scoped, Template},
};
use crate::{
    audiences::{self, Audience},
    content, displays,
    error::{Error, Kind, Result},
    id::{ContentId, TemplateId},
    operation::{Change, Class, Context, Name, Permission::EmergencyManage, Spec},
    programs::{
        cards::{self, Paragraphs},
        claims, ownership,
    },
};

const KIND: &str = "emergency_template";

/// What can be said of a template besides its name.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fields {
    /// Of two emergencies on one display, the more severe wins. A new template is `severe` unless told otherwise.
    severity: Option<Severity>,
    /// A few words in large type, as plain text. Without one, the name shows.
    headline: Option<Name>,
    /// What people are to do, as plain text. A line break starts a new line.
    body: Option<Paragraphs>,
    /// The icon, from list_graphics. Without one, a siren.
    #[schemars(length(max = 128))]
    graphic_id: Option<String>,
    /// A CSS colour behind the text. Without one, the severity's: red, amber or blue.
    color: Option<Color>,
    /// A published scene, a media item or a playlist to show, such as an escape plan. The text shows wherever it cannot.
    content_id: Option<ContentId>,
    /// The displays that keep it at hand, and show it unless a target is given. With no field, every display.
    scope: Option<Audience>,
}

impl Fields {
    fn save_into(self, mut template: Template, cx: &mut Context) -> Result<Scoped> {
        let Self { severity, headline, body, graphic_id, color, content_id, scope } = self;
        if let Some(id) = graphic_id.as_ref().filter(|id| graphics::outline(id).is_none()) {
            let message = format!("There is no graphic \"{id}\".");
            return Err(Error::invalid("graphicId", message, "Find one with list_graphics."));
        }
        if let Some(id) = &content_id {
            content::playable(cx.tx, id)?;
        }
        if let Some(scope) = scope.or_else(|| (template.version == 0).then(Audience::default)) {
            let before = audiences::set(cx.tx, &template.id, &displays::checked_audience(cx.tx, cx.caller, scope)?)?;
            cx.went_live(before.iter().map(|id| &**id));
        }
        template.severity = severity.unwrap_or(template.severity);
        template.headline = headline.map(|headline| headline.to_string()).or(template.headline);
        template.body = body.map_or(template.body, |body| body.tidy());
        template.graphic_id = graphic_id.or(template.graphic_id);
        template.color = color.or(template.color);
        template.content_id = content_id.or(template.content_id);
        template.save(cx.tx, cx.now)?;
        cards::too_wordy(&template.card()).into_iter().for_each(|warning| cx.warn(warning));
        cx.went_live([&*template.id]);
        template.scoped(cx.tx)
    }
}

/// A template that the caller may change.
fn editable(cx: &Context, id: &TemplateId) -> Result<Template> {
    let template = Template::get(cx.tx, id)?;
    if ownership::is_callers(cx.tx, id)? {
        return Ok(template);
    }
    let message = format!("The template \"{}\" belongs to more than this credential's location.", template.name);
    Err(Kind::PermissionDenied.because(message, "Create a template for this location."))
}

/// Creates an emergency template. The displays in its scope fetch it now, so that it shows at once when it is needed.
/// Next, try it with trigger_emergency and `drill: true`.
#[derive(Deserialize, JsonSchema)]
pub struct CreateEmergencyTemplate {
    /// What people call it, such as "Gas leak".
    name: Name,
    #[serde(flatten)]
    fields: Fields,
}

impl Change for CreateEmergencyTemplate {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "create_emergency_template",
        "Create an emergency template",
        "POST /v1/emergency-templates",
        Some(EmergencyManage),
    );
    type Output = Scoped;

    fn run(self, cx: &mut Context) -> Result<Scoped> {
        let (template, name) = (Template::new(&self.name, Severity::default()), self.name);
        cx.created(KIND, &template.id, &name);
        cx.describe(format!("Create the emergency template \"{name}\". Its displays fetch it, and do not show it."));
        self.fields.save_into(template, cx)
    }
}

/// Changes an emergency template. An emergency that is under way stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateEmergencyTemplate {
    /// The template.
    template_id: TemplateId,
    /// The `version` that was read. If it has changed since, nothing is done.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    #[serde(flatten)]
    fields: Fields,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    Headline,
    Body,
    GraphicId,
    Color,
    ContentId,
}

impl Change for UpdateEmergencyTemplate {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_emergency_template",
        "Change an emergency template",
        "PATCH /v1/emergency-templates/{templateId}",
        Some(EmergencyManage),
    )
    .destructive();
    type Output = Scoped;

    fn run(self, cx: &mut Context) -> Result<Scoped> {
        let mut template = editable(cx, &self.template_id)?;
        Error::unless_version(&template.name, template.version, self.expected_version, "get_emergency_template")?;
        cx.replaced(KIND, &template.id, &template.name);
        cx.describe(format!("Change the emergency template \"{}\". Nothing on screen changes.", template.name));
        template.name = self.name.map_or(template.name, |name| name.to_string());
        for field in self.clear {
            match field {
                Clearable::Headline => template.headline = None,
                Clearable::Body => template.body = None,
                Clearable::GraphicId => template.graphic_id = None,
                Clearable::Color => template.color = None,
                Clearable::ContentId => template.content_id = None,
            }
        }
        self.fields.save_into(template, cx)
    }
}

/// Deletes an emergency template. An emergency that is under way stays until it is ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteEmergencyTemplate {
    /// The template.
    template_id: TemplateId,
}

impl Change for DeleteEmergencyTemplate {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_emergency_template",
        "Delete an emergency template",
        "DELETE /v1/emergency-templates/{templateId}",
        Some(EmergencyManage),
    )
    .destructive();
    type Output = Template;

    fn run(self, cx: &mut Context) -> Result<Template> {
        let template = editable(cx, &self.template_id)?;
        let Template { id, name, .. } = &template;
        cx.tx.run("DELETE FROM emergency_templates WHERE organization_id = $org AND id = $1", &[id])?;
        claims::set(cx.tx, id, &[])?;
        content::remove(cx.tx, &cards::id_for(id))?;
        let displays = audiences::remove(cx.tx, id)?;
        cx.went_live(displays.iter().map(|id| &**id));
        cx.replaced(KIND, id, name);
        cx.describe(format!("Delete the emergency template \"{name}\". Nothing on screen changes."));
        Ok(template)
    }
}
