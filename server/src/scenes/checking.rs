//! Validation against this server's media and fonts.

use std::borrow::Cow;

use placard_render::Fonts;
use placard_scene::{Brand, Catalog, Document, Finding, Validation};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    db::{Json, Tx},
    error::{Error, Result},
    media::{self, Lookup},
    operation::{CHECKED_LATER, Call, Class, Permission, Query, Spec},
    services::Services,
};

/// A scene document as someone wrote it, right or wrong.
#[derive(Serialize, Deserialize)]
pub struct Written(pub Value);

impl JsonSchema for Written {
    fn schema_name() -> Cow<'static, str> {
        "Document".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut schema = Schema::try_from(placard_scene::schema::document()).expect("a schema is an object");
        schema.remove("$schema");
        schema.insert(CHECKED_LATER.into(), true.into());
        schema
    }
}

/// A document with no blocking finding.
pub struct Accepted {
    pub document: Document,
    pub findings: Vec<Finding>,
}

struct Library<'a> {
    media: Lookup,
    fonts: &'a Fonts,
    uploaded_families: Vec<String>,
    playlists: Vec<String>,
    brand: Brand,
    uninstalled_apps: Vec<String>,
    taps: super::taps::Targets,
}

impl Catalog for Library<'_> {
    fn media_fault(&self, media_id: &str) -> Option<String> {
        self.media.get(media_id).err()
    }

    fn media_kind(&self, media_id: &str) -> Option<placard_scene::MediaKind> {
        self.media.get(media_id).ok().map(|item| item.kind)
    }

    fn media_pages(&self, media_id: &str) -> Option<u32> {
        self.media.get(media_id).ok()?.pages
    }

    fn has_playlist(&self, playlist_id: &str) -> bool {
        self.playlists.iter().any(|id| id == playlist_id)
    }

    fn tap_fault(&self, content_id: &str) -> Option<placard_scene::TapFault> {
        self.taps.faults.get(content_id).cloned()
    }

    fn has_too_many_tap_targets(&self) -> bool {
        self.taps.are_too_many
    }

    fn brand(&self) -> &Brand {
        &self.brand
    }

    fn is_installed(&self, app_id: &str) -> bool {
        !self.uninstalled_apps.iter().any(|id| id == app_id)
    }

    fn has_font(&self, font_family: &str) -> bool {
        let is_uploaded = |name| self.uploaded_families.iter().any(|family| family.eq_ignore_ascii_case(name));
        self.fonts.has_family(font_family) || Fonts::names_in(font_family).any(is_uploaded)
    }

    fn font_families(&self) -> Vec<String> {
        [self.uploaded_families.clone(), self.fonts.families()].concat()
    }
}

/// The document, or else its findings, of which one blocks it.
pub fn check(tx: Tx, services: &Services, written: &Value) -> Result<Result<Accepted, Validation>> {
    let now = services.clock.now();
    let sql = "SELECT id FROM content WHERE organization_id = $org AND kind = 'playlist'
               AND id IN (SELECT value FROM $each($1))";
    let library = Library {
        playlists: tx.all(sql, &[&Json(placard_scene::playlist_ids(written))])?,
        media: Lookup::of(tx, placard_scene::media_ids(written), now)?,
        taps: super::taps::Targets::of(tx, written, now, services.limits.scene())?,
        fonts: &services.studio.fonts,
        brand: super::brand::kit(tx)?,
        uninstalled_apps: super::apps::uninstalled(tx)?,
        uploaded_families: media::uploaded_families(tx, now)?,
    };
    let checked = placard_scene::validate(written, &library, services.limits.scene());
    Ok(match checked.document {
        Some(document) => Ok(Accepted { document, findings: checked.validation.findings }),
        None => Err(checked.validation),
    })
}

pub fn accept(tx: Tx, services: &Services, written: &Value) -> Result<Accepted> {
    check(tx, services, written)?.map_err(|validation| Error::blocked(&validation))
}

/// Checks a scene document without saving it, and reports every finding with its remedy, including what is measured
/// on its picture: overflow, small text, contrast, covered widgets. BLOCKING findings must be mended; WARNING ones are
/// advice. Next, look at it with render_scene, or save it with create_scene.
#[derive(Deserialize, JsonSchema)]
pub struct ValidateScene {
    /// The scene document.
    document: Written,
}

impl Query for ValidateScene {
    const SPEC: Spec =
        Spec::new(Class::Read, "validate_scene", "Check a scene", "POST /v1/validations", Some(Permission::SceneView))
            .tool();
    type Output = Validation;

    async fn answer(self, call: &Call) -> Result<Validation> {
        super::measuring::validation(call, |_| Ok(self.document.0)).await
    }
}
