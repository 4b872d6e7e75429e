//! Connected apps: what people have granted, and the service clients.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::Json,
    error::{Error, Result},
    id::{AccountId, CredentialId, LocationId},
    operation::{
        Area, Call, Caller, Change, Class, Context, CredentialKind, Level, Page, Paging,
        Permission::{AppConnect, AppManage},
        Query, Spec,
    },
};

const COLUMNS: &str = "t.*, a.name AS connected_by, l.name AS location_name, g.redirect_uri";
/// The apps of the account `$1`, or of all, at the time `$2`. A grant counts once its code has been redeemed.
const FROM: &str = "credentials t JOIN accounts a ON a.id = t.account_id
                    LEFT JOIN oauth_grants g ON g.credential_id = t.id
                    LEFT JOIN locations l ON l.id = t.location_id AND $within(l.id)
                    WHERE t.organization_id = $org AND ($1 IS NULL OR t.account_id = $1)
                      AND (t.kind = 'service' OR (g.family_hash IS NOT NULL AND g.expires_at > $2))";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectedApp {
    pub id: CredentialId,
    /// What it calls itself, or what the admin called a service client.
    pub name: String,
    pub kind: AppKind,
    /// As it was granted. The role of its account may allow less by now.
    pub level: Level,
    pub areas: BTreeSet<Area>,
    pub location_id: Option<LocationId>,
    pub location_name: Option<String>,
    /// Where the browser returned to, when a person connected it.
    pub redirect_uri: Option<String>,
    pub account_id: AccountId,
    /// The name of that account.
    pub connected_by: String,
    pub created_at: Time,
    /// To within a minute.
    pub last_used_at: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AppKind {
    /// A person has connected it on the consent page.
    Grant,
    /// An admin has created it.
    Service,
}

/// The one account whose apps a caller is kept to, unless they may manage all.
fn only(caller: &Caller) -> Option<AccountId> {
    (!caller.has(AppManage)).then(|| caller.account.clone())
}

/// Lists connected apps and service clients, with who connected each and its last use. An admin sees everyone's, and
/// others their own.
#[derive(Deserialize, JsonSchema)]
pub struct ListConnectedApps {
    #[serde(flatten)]
    paging: Paging,
    /// Only those of this kind.
    kind: Option<AppKind>,
}

impl Query for ListConnectedApps {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_connected_apps",
        "List connected apps",
        "GET /v1/connected-apps",
        Some(AppConnect),
    );
    type Output = Page<ConnectedApp>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let (account, now) = (only(&call.caller), call.services.clock.now());
        let from = format!("{FROM} AND ($3 IS NULL OR t.kind = $3)");
        call.read(move |tx| self.paging.page(tx, COLUMNS, &from, &[&account, &now, &Json(self.kind)])).await
    }
}

/// Ends a connected app or a service client, and all its tokens, from its next call on. An admin can end anyone's, and
/// others their own.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DisconnectApp {
    /// Its id, from list_connected_apps.
    connected_app_id: CredentialId,
}

impl Change for DisconnectApp {
    // Not a DELETE, which would need the manage level: a viewer can disconnect too.
    const SPEC: Spec = Spec::new(
        Class::Act,
        "disconnect_app",
        "Disconnect an app",
        "POST /v1/connected-apps/{connectedAppId}/disconnect",
        Some(AppConnect),
    )
    .destructive();
    type Output = ConnectedApp;

    fn run(self, cx: &mut Context) -> Result<ConnectedApp> {
        // That is for people. A key below the manage level changes nothing here.
        if cx.caller.kind != CredentialKind::Person && cx.caller.level < Level::Manage {
            cx.caller.require(AppManage, Self::SPEC.name)?;
        }
        let (id, sql) = (&self.connected_app_id, format!("SELECT {COLUMNS} FROM {FROM} AND t.id = $3"));
        let app = cx.tx.find::<ConnectedApp>(&sql, &[&only(cx.caller), &cx.now, id])?;
        let app = app.ok_or_else(|| Error::not_found("connected app", id, "list_connected_apps"))?;
        cx.tx.run("DELETE FROM credentials WHERE organization_id = $org AND id = $1", &[id])?;
        cx.exempt_from_review();
        cx.replaced("app", id, &app.name);
        cx.describe(format!("Disconnect \"{}\", which {} had connected.", app.name, app.connected_by));
        Ok(app)
    }
}
