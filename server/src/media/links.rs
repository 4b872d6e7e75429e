//! Upload URLs: each takes one file, from someone who has no credential.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, State, arrival::Arrival, editing, files::FileId, labels::Labels};
use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::{Error, Kind, Result},
    id::{MediaId, OrganizationId},
    incoming::Upload,
    jobs::{Job, Queue},
    operation::{Change, Class, Context, Name, Permission, Spec, replay},
    secret,
    services::Services,
};

pub const LAPSES: Queue<Lapse> = Queue::new("upload links", 1);
const LIFE: Duration = Duration::from_hours(24);
/// Nearly 130 bits.
const CODE_LENGTH: usize = 26;

/// Makes a link that takes one file for the media library, within a day. Use it for a photo, video or document that
/// someone has at hand: give them the link, which opens an upload page on a phone or computer. `curl -T FILE URL` works
/// too. Next, call get_media with `waitSeconds` until its `state` is `ready`.
#[derive(Deserialize, JsonSchema)]
pub struct CreateUploadUrl {
    /// What people call the file. The upload page shows it.
    name: Name,
    #[serde(flatten)]
    labels: Labels,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issued {
    media_id: MediaId,
    upload_url: String,
    /// When the link stops working.
    link_expires_at: Time,
}

impl Change for CreateUploadUrl {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "create_upload_url",
        "Make an upload link",
        "POST /v1/media/upload-urls",
        Some(Permission::MediaCreate),
    )
    .tool();
    type Output = Issued;

    fn run(self, cx: &mut Context) -> Result<Issued> {
        let media_id = self.labels.create(cx, &self.name)?;
        let file = FileId::add(cx.tx, &media_id, State::AwaitingUpload, cx.now)?;
        super::vetting::sponsor(cx, &file)?;
        let (code, link_expires_at) = (secret::code(CODE_LENGTH), cx.now + LIFE);
        cx.tx.run(
            "INSERT INTO upload_links VALUES ($1, $org, $2, $3, $4, $5)",
            &[&secret::hash(&code), &media_id, &file.file_version, &cx.caller.credential, &link_expires_at],
        )?;
        LAPSES.start(cx, &Lapse { file }, link_expires_at)?;
        cx.describe(format!("Make a link that uploads \"{}\" to the media library.", self.name));
        editing::changed(cx, &media_id)?;
        Ok(Issued { media_id, upload_url: cx.services.url(&format!("u/{code}")), link_expires_at })
    }
}

/// A link that still waits for its file.
#[derive(Deserialize)]
pub struct Link {
    /// The item's name.
    pub name: String,
    code_hash: String,
    organization_id: OrganizationId,
    media_id: MediaId,
    file_version: u32,
}

fn spent() -> Error {
    Kind::NotFound.because("This upload link has been used, or has expired.", "Ask for a new one.")
}

impl Link {
    pub async fn find(services: &Services, code: &str) -> Result<Self> {
        let sql = "SELECT l.*, m.name FROM upload_links l JOIN media m ON m.id = l.media_id
                   WHERE l.code_hash = $1 AND l.expires_at > $2";
        let (hash, now) = (secret::hash(&secret::as_issued(code)), services.clock.now());
        services.db.read(move |tx| tx.find(sql, &[&hash, &now])).await?.ok_or_else(spent)
    }

    /// Takes the file. One that is refused leaves the link as it was.
    pub async fn take(self, services: &Services, upload: &Upload) -> Result<Receipt> {
        let Self { code_hash, organization_id: organization, media_id, file_version, .. } = self;
        let (scope, arrival) = (Scope { organization, pin: None }, Arrival::store(services, upload).await?);
        let spend = move |tx: Tx, file: &FileId| {
            let sql = "DELETE FROM upload_links WHERE organization_id = $org AND code_hash = $1";
            replay::outdate(tx, &[&file.media_id])?;
            if tx.run(sql, &[&code_hash])? == 0 { Err(spent()) } else { Ok(true) }
        };
        arrival.attach_later(services, &scope, FileId { media_id: media_id.clone(), file_version }, spend).await?;
        let Item { id, state, failure, .. } = super::converted(services, &scope, &media_id, arrival.patience()).await?;
        Ok(Receipt { media_id: id, state, failure })
    }
}

/// What the sender of a file is told.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    media_id: MediaId,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Lapse {
    file: FileId,
}

impl Job for Lapse {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let id = self.file.media_id.clone();
        let lapse = move |tx: Tx, _| {
            tx.run("DELETE FROM upload_links WHERE organization_id = $org AND media_id = $1", &[&self.file.media_id])?;
            let failure = "no file came before its upload link expired".into();
            Ok(self.file.read(tx, "state")? == Some(State::AwaitingUpload) && self.file.conclude(tx, Err(failure))?)
        };
        super::change(services, scope, &id, lapse).await
    }
}
