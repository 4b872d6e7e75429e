//! Who makes a call, and what they may do.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Area, Door, Level, Permission, Role, Spec};
use crate::{
    db::Scope,
    error::{Error, Kind, Result},
    id::{AccountId, CredentialId},
};

/// An authenticated credential.
#[derive(Clone, Debug)]
pub struct Caller {
    pub credential: CredentialId,
    pub kind: CredentialKind,
    /// The name of the key or the connected app.
    pub app: String,
    pub account: AccountId,
    pub role: Role,
    /// What it was given, but no more than its account's role allows.
    pub level: Level,
    /// Whether a hold keeps it at the propose level, though it was given more.
    pub is_held: bool,
    pub areas: BTreeSet<Area>,
    pub scope: Scope,
    /// Encrypts the results that are kept for retries. It comes from the bearer's secret, which is never stored.
    pub sealing_key: [u8; 32],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CredentialKind {
    /// An API key.
    Key,
    /// What a person granted to an app.
    Grant,
    /// A client that gets its tokens with `client_credentials`.
    Service,
    /// An account's own, for whoever has signed in to it.
    Person,
}

/// Why a caller lacks a permission.
enum Lack {
    Role,
    Area(Area),
    Pin,
    Level(Level),
}

impl Caller {
    /// Whether a program may be acting by itself: a connected app or service client, or any credential over MCP.
    pub fn is_assistant(&self, door: Door) -> bool {
        door == Door::Mcp || matches!(self.kind, CredentialKind::Grant | CredentialKind::Service)
    }

    /// Fails for an assistant, which must not do `what`.
    pub fn refuse_assistant(&self, door: Door, what: &str) -> Result<()> {
        let refusal =
            || Kind::PermissionDenied.because(format!("An assistant cannot {what}."), "Ask a person to do it.");
        if self.is_assistant(door) { Err(refusal()) } else { Ok(()) }
    }

    pub fn has(&self, permission: Permission) -> bool {
        self.lack(permission, permission.level()).is_none()
    }

    pub fn require(&self, permission: Permission, operation: &str) -> Result<()> {
        self.lack(permission, permission.level()).map_or(Ok(()), |lack| Err(self.refusal(lack, permission, operation)))
    }

    pub fn permit(&self, spec: &Spec) -> Result<()> {
        let Some(permission) = spec.permission else { return Ok(()) };
        self.lack(permission, spec.level()).map_or(Ok(()), |lack| Err(self.refusal(lack, permission, spec.name)))
    }

    fn lack(&self, permission: Permission, level: Level) -> Option<Lack> {
        let area = permission.area();
        if self.level < level {
            Some(Lack::Level(level))
        } else if self.role < permission.role() {
            Some(Lack::Role)
        } else if let Some(area) = area.filter(|area| !self.areas.contains(area)) {
            Some(Lack::Area(area))
        } else {
            // Administration concerns the whole organization.
            (area == Some(Area::Administration) && self.scope.pin.is_some()).then_some(Lack::Pin)
        }
    }

    /// How its holder gets a credential with `what`.
    pub fn remedy(&self, what: &str) -> String {
        match self.kind {
            CredentialKind::Grant => format!("Ask the person to connect this app again, with {what}."),
            CredentialKind::Key | CredentialKind::Service => format!("Ask an admin for a credential with {what}."),
            CredentialKind::Person => "Ask an admin of the organization for another role.".into(),
        }
    }

    fn refusal(&self, lack: Lack, permission: Permission, operation: &str) -> Error {
        let name = permission.name();
        let within = permission.area().map(|area| format!(" in the area \"{}\"", area.title())).unwrap_or_default();
        let needs = format!("{operation} needs the permission {name}{within}");
        let another_role = || format!("Ask an admin to give the account the role {}.", permission.role().name());
        let error = match lack {
            // Connecting again would not help, so this is no lack of scope.
            Lack::Level(_) if self.is_held => Kind::PermissionDenied.because(
                format!("{operation} needs the manage level, and assistants are held to the propose level here."),
                "Ask a person to do it.",
            ),
            Lack::Level(level) => {
                let message = format!(
                    "{operation} needs the {} level, and this credential has {}.",
                    level.name(),
                    self.level.name()
                );
                let hint = if self.role.level() < level {
                    another_role()
                } else {
                    self.remedy(&format!("the {} level", level.name()))
                };
                Kind::InsufficientScope.because(message, hint).with("level", level)
            }
            Lack::Role => Kind::PermissionDenied.because(
                format!("{needs}, which an account with the role {} lacks.", self.role.name()),
                another_role(),
            ),
            Lack::Area(area) => Kind::PermissionDenied.because(
                format!("{needs}, which this credential was not given."),
                self.remedy(&format!("\"{}\" switched on", area.title())),
            ),
            Lack::Pin => Kind::PermissionDenied.because(
                format!("{needs}, which no credential that is pinned to a location has."),
                self.remedy("the whole organization"),
            ),
        };
        error.with("permission", name).with("area", permission.area().map(Area::title))
    }
}
