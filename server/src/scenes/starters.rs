//! Finished scenes that come with the program, to copy and change.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Written;
use crate::{
    error::{Error, Kind, Result},
    operation::{Call, Class, Page, Paging, Permission::SceneView, Query, Spec},
};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../assets/starters");
static ALL: LazyLock<Vec<Starter>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../assets/starters.json")).expect("the list of starters is valid")
});

/// A starter scene's id, from list_starter_scenes.
#[derive(Deserialize, JsonSchema)]
pub struct StarterId(#[schemars(length(min = 1, max = 64))] String);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Starter {
    id: String,
    name: String,
    category: Category,
    orientation: Orientation,
    summary: String,
    /// Whether it takes its colours and fonts from the brand kit.
    branded: bool,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Category {
    Menu,
    Welcome,
    Promotion,
    Directory,
    MeetingRoom,
    Dashboard,
    Notice,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Orientation {
    Landscape,
    Portrait,
}

impl StarterId {
    fn find(&self) -> Result<&'static Starter> {
        ALL.iter().find(|starter| starter.id == self.0).ok_or_else(|| {
            let ids: Vec<_> = ALL.iter().map(|starter| &*starter.id).collect();
            let message = format!("There is no starter scene \"{}\".", self.0);
            Kind::NotFound.because(message, placard_scene::suggestion(&self.0, &ids))
        })
    }

    fn document(&self) -> Result<Written> {
        let file = FILES.get_file(format!("{}.json", self.find()?.id));
        Ok(serde_json::from_slice(file.ok_or_else(|| Error::internal("a starter has no file"))?.contents())?)
    }
}

/// The document that was sent, or else a starter's.
pub fn or_starter(document: Option<Written>, starter: Option<StarterId>) -> Result<Option<Written>> {
    match (document, starter) {
        (Some(_), Some(_)) => {
            Err(Error::invalid("starterId", "Give either document or starterId.", "Give exactly one."))
        }
        (None, Some(starter)) => starter.document().map(Some),
        (document, None) => Ok(document),
    }
}

/// Lists finished designs to start from: menus, welcomes, promotions, directories, room signs, dashboards and notices.
/// Next, give one's id as `starterId` to render_scene to see it, and to create_scene to copy it.
#[derive(Deserialize, JsonSchema)]
pub struct ListStarterScenes {
    #[serde(flatten)]
    paging: Paging,
    /// Only those of this kind.
    category: Option<Category>,
    /// Only those of this shape.
    orientation: Option<Orientation>,
}

impl Query for ListStarterScenes {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_starter_scenes", "List starter scenes", "GET /v1/starter-scenes", Some(SceneView))
            .tool();
    type Output = Page<&'static Starter>;

    async fn answer(self, _: &Call) -> Result<Self::Output> {
        let query = self.paging.query.as_deref().unwrap_or_default().trim().to_lowercase();
        let found = ALL.iter().filter(|starter| {
            self.category.as_ref().is_none_or(|category| *category == starter.category)
                && self.orientation.as_ref().is_none_or(|orientation| *orientation == starter.orientation)
                && [&starter.id, &starter.name, &starter.summary]
                    .iter()
                    .any(|text| text.to_lowercase().contains(&query))
        });
        self.paging.page_of(found.collect(), |starter| &starter.id)
    }
}

/// Gets a starter scene with its document. Next, change that, and save it with create_scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStarterScene {
    /// An id from list_starter_scenes.
    starter_id: StarterId,
}

#[derive(Serialize, JsonSchema)]
pub struct WithDocument {
    #[serde(flatten)]
    starter: &'static Starter,
    document: Written,
}

impl Query for GetStarterScene {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_starter_scene",
        "Get a starter scene",
        "GET /v1/starter-scenes/{starterId}",
        Some(SceneView),
    );
    type Output = WithDocument;

    async fn answer(self, _: &Call) -> Result<WithDocument> {
        Ok(WithDocument { starter: self.starter_id.find()?, document: self.starter_id.document()? })
    }
}
