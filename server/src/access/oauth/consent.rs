//! A person's consent: the locations to choose from, and the grant that comes of it.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Authorization, Resource, clients};
use crate::{
    access::{
        credentials::{self, Rights},
        locations,
    },
    db::{Json, Tx},
    error::{Error, Result},
    id::{CorrelationId, LocationId},
    operation::{
        Area, Caller, Change, Class, Context, CredentialKind, Door, Entry, Level, Permission::AppConnect, Pipeline,
        Request, Spec,
    },
    secret,
    services::Services,
};

const CODE_LIFE: Duration = Duration::from_secs(60);
/// More than this are searched rather than scrolled.
const OFFERED: usize = 40;

/// A location, with the name of the one above it to tell it from its namesakes.
#[derive(Deserialize)]
pub struct Place {
    pub id: LocationId,
    pub name: String,
    pub parent: Option<String>,
}

pub struct Places {
    /// The first that match, the highest in the tree first.
    pub found: Vec<Place>,
    /// How many match.
    pub count: usize,
    pub chosen: Option<Place>,
}

/// The locations whose name, whose parent's name or whose external id fits `search`.
pub async fn places(services: &Services, caller: &Caller, search: &str, chosen: Option<LocationId>) -> Result<Places> {
    let search = search.trim().to_lowercase();
    let read = move |tx: Tx| {
        let columns = "l.id, l.name, p.name AS parent";
        let from =
            "locations l LEFT JOIN locations p ON p.id = l.parent_id WHERE l.organization_id = $org AND $within(l.id)";
        // Unlike LIKE, this gives no character of the search a meaning.
        let names = "coalesce(p.name_key, '') || ' ' || l.name_key";
        let fits = format!("($1 = '' OR replace({names}, $1, '') <> {names} OR lower(l.external_id) = $1)");
        let order = "CASE WHEN l.name_key = $1 OR lower(l.external_id) = $1 THEN 0 ELSE 1 END,
                     (SELECT max(distance) FROM location_tree WHERE location_id = l.id), coalesce(p.name_key, ''), l.name_key";
        Ok(Places {
            found: tx.all(
                &format!("SELECT {columns} FROM {from} AND {fits} ORDER BY {order} LIMIT $2"),
                &[&search, &OFFERED],
            )?,
            count: tx.one(&format!("SELECT count(*) FROM {from} AND {fits}"), &[&search])?,
            chosen: tx.find(&format!("SELECT {columns} FROM {from} AND l.id = $1"), &[&chosen])?,
        })
    };
    services.read(&caller.scope, read).await
}

/// Grants an app these rights in the caller's organization, and gives the address that takes its code to it.
pub async fn allow(
    pipeline: &Pipeline,
    caller: &Arc<Caller>,
    id: CorrelationId,
    asked: &Authorization,
    rights: Rights,
) -> Result<Url> {
    let code = secret::token("plx");
    let grant = ConnectApp {
        name: asked.app.clone(),
        client_id: asked.client_id.clone(),
        redirect_uri: asked.back.address.to_string(),
        resource: asked.resource,
        challenge: asked.challenge.clone(),
        code_hash: secret::hash(&code),
        level: rights.level,
        areas: rights.areas,
        location_id: rights.pin,
    };
    let input = serde_json::from_value(serde_json::to_value(grant)?)?;
    pipeline.run(&Entry::change::<ConnectApp>(), Request::new(caller.clone(), id, Door::Portal, input)).await?;
    Ok(asked.back.with_code(&code))
}

/// It goes through the pipeline but is not in the table, since no door but the consent page may grant.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ConnectApp {
    name: String,
    client_id: String,
    redirect_uri: String,
    resource: Resource,
    challenge: String,
    code_hash: String,
    level: Level,
    areas: BTreeSet<Area>,
    location_id: Option<LocationId>,
}

impl Change for ConnectApp {
    const SPEC: Spec =
        Spec::new(Class::Act, "connect_app", "Connect an app", "POST /oauth/authorize", Some(AppConnect));
    type Output = ();

    fn run(self, cx: &mut Context) -> Result<()> {
        let rights = for_app(cx, self.level, &self.areas, self.location_id)?;
        let id =
            credentials::add(cx.tx, (CredentialKind::Grant, &cx.caller.account, &self.name), &rights, None, cx.now)?;
        cx.tx.run(
            "INSERT INTO oauth_grants VALUES ($1, $org, $2, $3, $4, $5, $6, NULL, $7, $8)",
            &[
                &id,
                &self.client_id,
                &self.redirect_uri,
                &Json(self.resource),
                &self.challenge,
                &self.code_hash,
                &secret::token("salt"),
                &(cx.now + CODE_LIFE),
            ],
        )?;
        clients::keep(cx.server_tx, &self.client_id, cx.now)?;
        cx.exempt_from_review();
        cx.created("app", &id, &self.name);
        cx.describe(format!("Connect \"{}\" {}.", self.name, in_words(&rights)));
        Ok(())
    }
}

/// What an app gets of what was chosen for it: no administration, and no more than the caller has now.
pub(super) fn for_app(cx: &Context, level: Level, areas: &BTreeSet<Area>, pin: Option<LocationId>) -> Result<Rights> {
    let areas = &(areas & &cx.caller.areas) & &Area::OF_SIGNAGE.into();
    if areas.is_empty() {
        let hint = "Give at least one of scenes, programs, media, displays and reports that you have yourself.";
        return Err(Error::invalid("areas", "The app would have no area.", hint));
    }
    Ok(Rights { level: level.min(cx.caller.level), areas, pin: locations::chosen(cx, pin)? })
}

/// For the audit log.
pub(super) fn in_words(Rights { level, areas, pin }: &Rights) -> String {
    let areas: Vec<_> = areas.iter().map(|area| area.title()).collect();
    let within = pin.as_ref().map(|pin| format!(", within {pin}")).unwrap_or_default();
    format!("at the {} level, for {}{within}", level.name(), areas.join(", "))
}
