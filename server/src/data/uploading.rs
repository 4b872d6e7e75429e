//! Sources that are uploaded files. The file is kept, to be read again with other options or on a later day.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    NOUN, Source,
    formats::{Options, past_limit},
    origin::{self, Origin},
    store::{self, New, Settings},
};
use crate::{
    error::{Error, Result},
    id::DataSourceId,
    operation::{Call, Change, Class, Context, Name, Permission, Spec},
};

async fn receive(call: &Call, options: Options) -> Result<New> {
    let (services, limit) = (&call.services, call.services.limits.max_data_bytes);
    let upload = call.file.as_ref().ok_or_else(|| Error::internal("an upload came with no file"))?;
    if upload.blob.bytes > limit {
        return Err(past_limit("The file", limit, "bytes"));
    }
    let reading = origin::read(services, tokio::fs::read(&upload.path).await?, None, None, &options).await?;
    if !call.is_preview {
        services.blobs.put_file(&upload.path, upload.blob).await?;
    }
    Ok(New { origin: Origin::Upload(upload.blob), options, refresh_seconds: None, reading })
}

/// Creates a data source from a CSV, XLSX, JSON, RSS, Atom or iCalendar file, sent as the body or as a multipart form.
#[derive(Deserialize, JsonSchema)]
pub struct CreateDataSourceFromFile {
    /// What people call it. A multipart upload's file name serves if this is left out.
    name: Name,
    /// What scenes call it, such as `menu`. Left out, it is made from the name.
    #[schemars(length(max = 200))]
    key: Option<String>,
    #[serde(flatten)]
    options: Options,
    #[serde(skip)]
    new: Option<New>,
}

impl Change for CreateDataSourceFromFile {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "create_data_source_from_file",
        "Upload a data source",
        "POST /v1/data-files",
        Some(Permission::DataCreate),
    )
    .taking_file();
    type Output = Source;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        self.new = Some(receive(call, self.options.clone()).await?);
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Source> {
        Settings::create(cx, (&self.name, self.key.as_deref()), self.new.expect("it was prepared"))
    }
}

/// Gives a data source the values of a new file, on every screen that shows it. One that was fetched no longer is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceDataFile {
    /// The source's id or key.
    data_source_id: DataSourceId,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    #[serde(flatten)]
    options: Options,
    #[serde(skip)]
    new: Option<New>,
}

impl Change for ReplaceDataFile {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "replace_data_file",
        "Replace a data source's file",
        "PUT /v1/data-sources/{dataSourceId}/file",
        Some(Permission::DataUpdate),
    )
    .taking_file()
    .destructive();
    type Output = Source;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let id = self.data_source_id.clone();
        let earlier = call.read(move |tx| Settings::get(tx, &id, None)).await?.options;
        self.new = Some(receive(call, self.options.clone().over(earlier)).await?);
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Source> {
        let old = Settings::get(cx.tx, &self.data_source_id, self.expected_version)?;
        let New { origin, options, refresh_seconds, reading } = self.new.expect("it was prepared");
        cx.replaced(NOUN, &old.id, &old.name);
        store::edited(cx, &old)?;
        cx.describe(format!("Replace the values of \"{}\" with those of a file.", old.name));
        if !matches!(old.origin, Origin::Upload(_)) {
            cx.warn(format!("Its values are then no longer {}.", old.origin.in_words()));
        }
        Settings { origin, options, refresh_seconds, kind: reading.kind, ..old }.save(cx, Some(reading))
    }
}
