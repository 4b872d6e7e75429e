//! Deleting a scene.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Scene;
use crate::{
    error::Result,
    id::SceneId,
    operation::{Change, Class, Context, Permission::SceneDelete, Spec},
    recycle_bin::{BinKind, Deleted, Discard},
};

/// Moves a scene with all its versions to the recycle bin. What uses it plays on without it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteScene {
    /// The scene.
    scene_id: SceneId,
    /// The draft's version as you saw it. If it has changed since, nothing is deleted.
    expected_version: Option<u32>,
}

impl Change for DeleteScene {
    const SPEC: Spec =
        Spec::new(Class::Act, "delete_scene", "Delete a scene", "DELETE /v1/scenes/{sceneId}", Some(SceneDelete))
            .destructive();
    type Output = Deleted<Scene>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let (id, scene) = (&self.scene_id, Scene::get_at(cx.tx, &self.scene_id, self.expected_version)?);
        cx.replaced("scene", id, &scene.name);
        Discard::new(BinKind::Scene, id, &scene.name.clone()).finish(cx, scene)
    }
}
