//! Example content, put in through the same operations that anyone would call.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use crate::{
    error::{Error, Result},
    id::{CorrelationId, MediaId},
    incoming::Upload,
    operation::{Caller, Door, Outcome, Pipeline, Repeats, Request},
};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../assets/demo");

/// Adds the example pictures and scenes and a web display that shows the first, and gives that display's reusable link.
pub async fn install(pipeline: &Pipeline, caller: Arc<Caller>) -> Result<String> {
    let run = async |name: &str, input: Value, file: Option<Upload>| {
        // A start that was cut off half way adds nothing twice.
        let repeats = Repeats::ReplayKey(format!("demo {name} {input}"));
        let request =
            Request::new(caller.clone(), CorrelationId::generate(), Door::Cli, serde_json::from_value(input)?);
        let entry = pipeline.find(name).expect("the demo calls operations that exist");
        match pipeline.run(entry, Request { file, repeats, ..request }).await? {
            Outcome::Executed { result, .. } => Ok(result),
            _ => Err(Error::internal(format!("{name} was not executed"))),
        }
    };

    let mut media = BTreeMap::new();
    for picture in DEMO.dirs().flat_map(Dir::files) {
        let bytes = futures::stream::iter([Ok(picture.contents().into())]);
        let upload = Upload::receive(&pipeline.services.blobs, bytes, u64::MAX).await?;
        let name = picture.path().file_name().unwrap_or_default().to_string_lossy();
        let id: MediaId =
            serde_json::from_value(run("upload_media", json!({ "name": name }), upload).await?["id"].take())?;
        crate::media::converted(&pipeline.services, &caller.scope, &id, Duration::MAX).await?;
        media.insert(picture.path().to_string_lossy(), id);
    }

    let mut files: Vec<_> = DEMO.files().collect();
    files.sort_by_key(|file| file.path());
    let mut first = None;
    for file in files {
        let mut document: Value = serde_json::from_slice(file.contents())?;
        let widgets = document["widgets"].as_array_mut().into_iter().flatten();
        for path in widgets.filter_map(|widget| widget.pointer_mut("/config/mediaId")) {
            *path = json!(media[path.as_str().unwrap_or_default()]);
        }
        let stem = file.path().file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("Demo:{}", stem.trim_start_matches(char::is_numeric).replace('-', " "));
        let scene = run("create_scene", json!({ "name": name, "document": document }), None).await?;
        run("publish_scene", json!({ "sceneId": scene["id"] }), None).await?;
        first.get_or_insert(scene["id"].clone());
    }
    let display =
        run("create_web_display", json!({ "name": "Demo browser", "contentId": first, "reusable": true }), None)
            .await?;
    Ok(display["connectionUrl"].as_str().unwrap_or_default().to_owned())
}
