//! Example content, put in through the same operations that anyone would call.

use std::{collections::BTreeMap, io::Write, sync::Arc};

use include_dir::{Dir, include_dir};
use placard_program::BlobRef;
use serde_json::{Value, json};

use crate::{
    error::{Error, Result},
    id::CorrelationId,
    operation::{Caller, Door, Outcome, Pipeline, Repeats, Request, Upload},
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
        let mut file = tempfile::NamedTempFile::new_in(&pipeline.services.incoming)?;
        file.write_all(picture.contents())?;
        let upload = Upload { path: file.into_temp_path(), blob: BlobRef::of(picture.contents()) };
        let name = picture.path().file_name().unwrap_or_default().to_string_lossy();
        media.insert(
            picture.path().to_string_lossy(),
            run("upload_media", json!({ "name": name }), Some(upload)).await?,
        );
    }

    let mut files: Vec<_> = DEMO.files().collect();
    files.sort_by_key(|file| file.path());
    let mut first = None;
    for file in files {
        let mut document: Value = serde_json::from_slice(file.contents())?;
        let widgets = document["widgets"].as_array_mut().into_iter().flatten();
        for path in widgets.filter_map(|widget| widget.pointer_mut("/config/mediaId")) {
            *path = media[path.as_str().unwrap_or_default()]["id"].clone();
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
