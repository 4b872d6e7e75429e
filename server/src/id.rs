//! Ids: a prefix that tells the kind, and a ULID, so that ids of one kind sort by age.

use std::{fmt, ops::Deref};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::{Cell, Param};

/// A new id with this prefix.
pub fn generate(prefix: &str) -> String {
    static GENERATOR: Mutex<ulid::Generator> = Mutex::new(ulid::Generator::new());
    let ulid = GENERATOR.lock().generate().unwrap_or_else(|overflow| overflow.commit_overflow_increment());
    format!("{prefix}_{ulid}")
}

/// Whether a text has the shape of an id.
pub fn is_id(text: &str) -> bool {
    text.split_once('_').is_some_and(|(prefix, rest)| prefix.len() == 3 && ulid::Ulid::from_string(rest).is_ok())
}

macro_rules! ids {
    ($($name:ident $(= $prefix:literal)?),* $(,)?) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub struct $name(#[schemars(length(min = 1, max = 64))] pub String);

        $(impl $name {
            pub fn generate() -> Self {
                Self(generate($prefix))
            }
        })?

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self)
            }
        }

        impl Param for $name {
            fn cell(&self) -> Cell<'_> {
                self.0.cell()
            }
        }
    )*};
}

ids! {
    AccountId = "acc",
    AlertId = "alr",
    AuditId = "aud",
    CampaignId = "cmp",
    CommandId = "cmd",
    ContentId,
    CorrelationId = "req",
    CredentialId = "key",
    DataSourceId = "dat",
    DeliveryId = "dlv",
    DisplayId = "dsp",
    EventId = "evt",
    GroupId = "grp",
    InvitationId = "inv",
    LocationId = "loc",
    MediaId = "med",
    MuteId = "mut",
    OrganizationId = "org",
    OutageId = "out",
    PanelStateId = "pnl",
    PasskeyId = "psk",
    PersonId = "per",
    PlaylistId = "pls",
    ReviewId = "rev",
    ReceiverId,
    SceneId = "scn",
    ScheduleId = "sch",
    SendingId = "snd",
    TakeoverId = "tko",
    TemplateId = "emt",
}
