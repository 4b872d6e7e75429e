//! Who makes a call, and what they may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spec;
use crate::{
    db::Scope,
    error::{Kind, Result},
    id::{AccountId, CredentialId},
};

/// An authenticated credential.
#[derive(Debug)]
pub struct Caller {
    pub credential: CredentialId,
    pub account: AccountId,
    pub level: Level,
    pub scope: Scope,
    /// Encrypts the results that are kept for retries. It comes from the bearer's secret, which is never stored.
    pub sealing_key: [u8; 32],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Read,
    Manage,
}

macro_rules! permissions {
    ($($permission:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Permission { $($permission),* }

        impl Permission {
            pub const ALL: &[Self] = &[$(Self::$permission),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$permission => $name),* }
            }
        }
    };
}

permissions! {
    SceneView = "scene.view",
    SceneCreate = "scene.create",
    SceneUpdate = "scene.update",
    ScenePublish = "scene.publish",
    MediaView = "media.view",
    MediaCreate = "media.create",
    MediaUpdate = "media.update",
    MediaDelete = "media.delete",
    PlaylistView = "playlist.view",
    PlaylistCreate = "playlist.create",
    PlaylistUpdate = "playlist.update",
    PlaylistDelete = "playlist.delete",
    ScheduleView = "schedule.view",
    ScheduleCreate = "schedule.create",
    ScheduleUpdate = "schedule.update",
    ScheduleDelete = "schedule.delete",
    CampaignView = "campaign.view",
    CampaignManage = "campaign.manage",
    TakeoverView = "takeover.view",
    TakeoverCast = "takeover.cast",
    EmergencyTrigger = "emergency.trigger",
    EmergencyManage = "emergency.manage",
    DisplayView = "display.view",
    DisplayCreate = "display.create",
    DisplayUpdate = "display.update",
    DisplayDelete = "display.delete",
    DisplayCommand = "display.command",
    ProgramAssign = "program.assign",
    LocationView = "location.view",
    LocationCreate = "location.create",
    LocationUpdate = "location.update",
    LocationDelete = "location.delete",
    AuditRead = "audit.read",
    KeyManage = "key.manage",
}

impl Caller {
    pub fn has(&self, permission: Permission) -> bool {
        match permission {
            // These concern the whole organization.
            Permission::AuditRead | Permission::KeyManage => self.level == Level::Manage && self.scope.pin.is_none(),
            _ => self.level == Level::Manage || permission.name().ends_with(".view"),
        }
    }

    pub fn permit(&self, spec: &Spec) -> Result<()> {
        let Some(missing) = spec.permission.filter(|permission| !self.has(*permission)) else { return Ok(()) };
        let message = format!("{} needs the permission {}, which this credential lacks.", spec.name, missing.name());
        let hint = "Ask the organization's owner for a key that has it. whoami lists what this one may do.";
        Err(Kind::PermissionDenied.because(message, hint).with("permission", missing.name()))
    }
}
