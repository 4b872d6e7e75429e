//! What can be permitted, and what a credential and its account must be to hold each permission.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How far a credential's writes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Read,
    Propose,
    Manage,
}

/// What an account is in its organization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Viewer,
    Editor,
    Admin,
    Owner,
}

/// Permissions are granted an area at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Scenes,
    Programs,
    Media,
    Displays,
    Reports,
    Administration,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Propose => "propose",
            Self::Manage => "manage",
        }
    }
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Viewer, Self::Editor, Self::Admin, Self::Owner];

    pub fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Editor => "editor",
            Self::Admin => "admin",
            Self::Owner => "owner",
        }
    }

    /// The highest level that an account with this role can give.
    pub fn level(self) -> Level {
        if self == Self::Viewer { Level::Read } else { Level::Manage }
    }
}

impl Area {
    /// The areas that an assistant can be granted, which are all but administration.
    pub const OF_SIGNAGE: [Self; 5] = [Self::Scenes, Self::Programs, Self::Media, Self::Displays, Self::Reports];

    /// Every area.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::OF_SIGNAGE.into_iter().chain([Self::Administration])
    }

    /// As the consent page calls it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Scenes => "Scenes",
            Self::Programs => "Playlists & schedules",
            Self::Media => "Media",
            Self::Displays => "Displays & locations",
            Self::Reports => "Reports",
            Self::Administration => "Administration",
        }
    }
}

macro_rules! permissions {
    ($($area:expr => { $($permission:ident = $name:literal, $level:ident, $role:ident;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Permission { $($($permission,)*)* }

        impl Permission {
            pub const ALL: &[Self] = &[$($(Self::$permission,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$permission => $name,)*)* }
            }

            /// `None` for one that comes with any area. Its operations keep to the areas that the caller has.
            pub fn area(self) -> Option<Area> {
                match self { $($(Self::$permission => $area,)*)* }
            }

            /// The lowest level that has it.
            pub fn level(self) -> Level {
                match self { $($(Self::$permission => Level::$level,)*)* }
            }

            /// The lowest role that has it.
            pub fn role(self) -> Role {
                match self { $($(Self::$permission => Role::$role,)*)* }
            }
        }
    };
}

permissions! {
    Some(Area::Scenes) => {
        SceneView = "scene.view", Read, Viewer;
        SceneCreate = "scene.create", Propose, Editor;
        SceneUpdate = "scene.update", Propose, Editor;
        ScenePublish = "scene.publish", Propose, Editor;
        SceneBrand = "scene.brand", Propose, Editor;
        SceneApps = "scene.apps", Propose, Admin;
        SceneDelete = "scene.delete", Manage, Editor;
    }
    Some(Area::Programs) => {
        PlaylistView = "playlist.view", Read, Viewer;
        PlaylistCreate = "playlist.create", Propose, Editor;
        PlaylistUpdate = "playlist.update", Propose, Editor;
        PlaylistDelete = "playlist.delete", Manage, Editor;
        ScheduleView = "schedule.view", Read, Viewer;
        ScheduleCreate = "schedule.create", Propose, Editor;
        ScheduleUpdate = "schedule.update", Propose, Editor;
        ScheduleDelete = "schedule.delete", Manage, Editor;
        CampaignView = "campaign.view", Read, Viewer;
        CampaignManage = "campaign.manage", Manage, Editor;
        ProgramAssign = "program.assign", Propose, Editor;
        TakeoverView = "takeover.view", Read, Viewer;
        TakeoverCast = "takeover.cast", Propose, Editor;
        EmergencyTrigger = "emergency.trigger", Manage, Editor;
        EmergencyManage = "emergency.manage", Manage, Admin;
    }
    Some(Area::Media) => {
        MediaView = "media.view", Read, Viewer;
        MediaCreate = "media.create", Propose, Editor;
        MediaUpdate = "media.update", Propose, Editor;
        MediaDelete = "media.delete", Manage, Editor;
        DataView = "data.view", Read, Viewer;
        DataCreate = "data.create", Propose, Editor;
        DataUpdate = "data.update", Propose, Editor;
        DataDelete = "data.delete", Manage, Editor;
    }
    Some(Area::Displays) => {
        DisplayView = "display.view", Read, Viewer;
        DisplayCreate = "display.create", Propose, Editor;
        DisplayUpdate = "display.update", Propose, Editor;
        DisplayDelete = "display.delete", Manage, Admin;
        DisplayCommand = "display.command", Propose, Editor;
        AlertView = "alert.view", Read, Viewer;
        AlertUpdate = "alert.update", Propose, Editor;
        LocationView = "location.view", Read, Viewer;
        LocationCreate = "location.create", Propose, Admin;
        LocationUpdate = "location.update", Propose, Admin;
        LocationDelete = "location.delete", Manage, Admin;
    }
    Some(Area::Reports) => {
        ReportView = "report.view", Read, Viewer;
    }
    None => {
        ReviewView = "review.view", Read, Viewer;
        ReviewWithdraw = "review.withdraw", Propose, Editor;
        BinView = "bin.view", Read, Viewer;
        BinRestore = "bin.restore", Propose, Editor;
    }
    Some(Area::Administration) => {
        BinPurge = "bin.purge", Manage, Admin;
        ReviewDecide = "review.decide", Manage, Editor;
        HoldManage = "hold.manage", Manage, Admin;
        AuditRead = "audit.read", Manage, Admin;
        NotificationManage = "notification.manage", Manage, Admin;
        WebhookManage = "webhook.manage", Manage, Admin;
        AppConnect = "app.connect", Read, Viewer;
        AppManage = "app.manage", Manage, Admin;
        KeyManage = "key.manage", Manage, Admin;
        AccountManage = "account.manage", Manage, Admin;
        OrganizationManage = "organization.manage", Manage, Admin;
    }
}
