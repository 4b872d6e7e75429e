//! The screens' own door: check-ins, blobs and captures. It goes round the operation pipeline, on budgets of its own.

mod holding;
mod measurements;
mod programs;
mod strangers;
mod streams;
mod upkeep;

use std::{net::IpAddr, num::NonZeroU32, sync::Arc};

use bytes::Bytes;
use placard_program::{
    BlobHash, BlobRef, Crop, Rotation,
    checkin::{Capture, ScreenKind},
};
use serde::Deserialize;
pub use streams::Stream;

use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::{Kind, Result},
    fleet,
    id::{DisplayId, OrganizationId},
    presence::Report,
    programs::repertoire,
    rate::Budget,
    secret,
    services::Services,
};

const CHECK_INS: NonZeroU32 = NonZeroU32::new(1200).unwrap();
const CAPTURES: NonZeroU32 = NonZeroU32::new(300).unwrap();

pub struct Screens {
    pub services: Arc<Services>,
    pub upkeep: upkeep::Upkeep,
    programs: programs::Programs,
    strangers: strangers::Strangers,
    check_ins: Budget<String>,
    captures: Budget<String>,
}

/// Who makes a request.
pub struct Screen {
    secret_hash: String,
    address: IpAddr,
}

impl Screen {
    pub fn new(bearer: Option<&str>, address: IpAddr) -> Result<Self> {
        let is_secret = |text: &&str| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        let missing = || {
            Kind::Unauthenticated
                .because("A screen sends its secret as a bearer token.", "Make one of 64 hexadecimal digits.")
        };
        Ok(Self { secret_hash: secret::hash(bearer.filter(is_secret).ok_or_else(missing)?), address })
    }
}

/// The display that a screen holds.
#[derive(Clone, Deserialize)]
pub struct Held {
    id: DisplayId,
    organization_id: OrganizationId,
    name: String,
    kind: ScreenKind,
    rotation: Option<Rotation>,
    volume: u8,
    crop: Option<Crop>,
    revision: u64,
    on_trial_since: Option<Time>,
}

impl Held {
    fn find(tx: Tx, secret_hash: &str) -> Result<Option<Self>> {
        let sql = "SELECT d.id, d.organization_id, d.name, d.kind, d.rotation, d.volume, d.crop, d.revision,
                     l.on_trial_since
                   FROM displays d LEFT JOIN links l ON l.display_id = d.id WHERE d.secret_hash = $1";
        tx.find(sql, &[&secret_hash])
    }

    fn scope(&self) -> Scope {
        Scope { organization: self.organization_id.clone(), pin: None }
    }
}

impl Screens {
    pub fn new(services: Arc<Services>) -> Self {
        Self {
            upkeep: upkeep::Upkeep::new(services.clone()),
            programs: programs::Programs::new(services.clone()),
            strangers: strangers::Strangers::new(services.clone()),
            check_ins: Budget::new(CHECK_INS, "check-ins a minute for one screen"),
            captures: Budget::new(CAPTURES, "captures a minute for one screen"),
            services,
        }
    }

    pub async fn display_of(&self, screen: &Screen) -> Result<Held> {
        let hash = screen.secret_hash.clone();
        let held = self.services.db.read(move |tx| Held::find(tx, &hash)).await?;
        held.ok_or_else(|| {
            Kind::Unauthenticated.because("This screen belongs to no display.", "Check in for a pairing code.")
        })
    }

    /// A blob of the display's own program.
    pub async fn blob(&self, display: &Held, hash: BlobHash) -> Result<BlobRef> {
        let blob = match self.programs.blob_sent_to(&display.id, hash) {
            Some(blob) => Some(blob),
            // The program was sent before a restart, or long ago.
            None => {
                self.services.presence.save_news().await?;
                let id = display.id.clone();
                let report =
                    self.services.db.read(move |tx| tx.find("SELECT report FROM displays WHERE id = $1", &[&id]));
                let report: Report = report.await?.flatten().unwrap_or_default();
                self.programs.build(display, &report.capabilities).await?;
                self.programs.blob_sent_to(&display.id, hash)
            }
        };
        blob.ok_or_else(|| Kind::NotFound.because("This display's program has no such file.", "Check in again."))
    }

    pub async fn capture(&self, display: Held, mut capture: Capture, file: Bytes) -> Result<()> {
        self.captures.spend(&display.id.0)?;
        [&mut capture.revision, &mut capture.content_id]
            .into_iter()
            .chain(&mut capture.visit_id)
            .for_each(holding::clip);
        repertoire::to_content_id(&mut capture.content_id);
        fleet::captures::store(&self.services, display.scope(), display.id, capture, file).await
    }
}
