//! Credentials of every kind, and the caller that each stands for.

use std::{collections::BTreeSet, sync::Arc};

use placard_program::BlobHash;
use serde::Deserialize;

use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::{Kind, Result},
    id::{AccountId, CredentialId, LocationId, OrganizationId},
    operation::{Area, Caller, CredentialKind, Door, Level, Role, holds},
    secret,
    services::Services,
};

/// What a credential is given.
#[derive(Clone, Debug)]
pub struct Rights {
    pub level: Level,
    pub areas: BTreeSet<Area>,
    pub pin: Option<LocationId>,
}

impl Rights {
    /// All that the account's role allows, whatever that becomes.
    pub fn full() -> Self {
        Self { level: Level::Manage, areas: Area::all().collect(), pin: None }
    }
}

/// Adds a credential. `bearer` is its secret, for a kind that has one of its own.
pub fn add(
    tx: Tx,
    (kind, account, name): (CredentialKind, &AccountId, &str),
    Rights { level, areas, pin }: &Rights,
    bearer: Option<&str>,
    now: Time,
) -> Result<CredentialId> {
    let (id, hash) = (CredentialId::generate(), bearer.map(secret::hash));
    tx.run(
        "INSERT INTO credentials
           (id, organization_id, account_id, kind, name, name_key, secret_hash, level, areas, location_id, created_at)
         VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        &[&id, account, &Json(kind), &name, &name.to_lowercase(), &hash, &Json(level), &Json(areas), pin, &now],
    )?;
    Ok(id)
}

/// The caller that a credential stands for now, unless it has been revoked. `tx` has no scope.
pub fn caller(tx: Tx, id: &CredentialId, sealing_key: [u8; 32]) -> Result<Option<Caller>> {
    #[derive(Deserialize)]
    struct Row {
        organization_id: OrganizationId,
        account_id: AccountId,
        kind: CredentialKind,
        name: String,
        level: Level,
        areas: BTreeSet<Area>,
        location_id: Option<LocationId>,
        role: Role,
    }
    let sql = "SELECT c.*, a.role FROM credentials c JOIN accounts a ON a.id = c.account_id WHERE c.id = $1";
    Ok(tx.find::<Row>(sql, &[id])?.map(|row| Caller {
        credential: id.clone(),
        kind: row.kind,
        app: row.name,
        account: row.account_id,
        role: row.role,
        level: row.level.min(row.role.level()),
        is_held: false,
        areas: row.areas,
        scope: Scope { organization: row.organization_id, pin: row.location_id },
        sealing_key,
    }))
}

/// The key that a secret gives for sealing.
pub fn sealing_key(bearer: &str) -> [u8; 32] {
    BlobHash::of(format!("sealing {bearer}").as_bytes()).0
}

/// The caller behind a bearer token at a door.
pub async fn authenticate(services: &Services, bearer: Option<&str>, door: Door) -> Result<Arc<Caller>> {
    let hint = "Connect with OAuth, or send `Authorization: Bearer KEY`. The owner's key is in the file owner.key in the \
                server's data folder.";
    let bearer = bearer.ok_or_else(|| Kind::Unauthenticated.because("The request has no credential.", hint))?;
    let (bearer, now) = (bearer.to_owned(), services.clock.now());
    let find = move |tx: Tx| {
        let sql = "SELECT id FROM credentials WHERE secret_hash = $1 AND kind = 'key'";
        let held = match tx.find(sql, &[&secret::hash(&bearer)])? {
            Some(id) => Some((id, sealing_key(&bearer))),
            None => super::oauth::holder(tx, &bearer, door, now)?,
        };
        held.map_or(Ok(None), |(id, key)| caller(tx, &id, key))?
            .map(|caller| holds::apply(tx, caller, door))
            .transpose()
    };
    let wrong = || Kind::Unauthenticated.because("The credential is wrong, has expired or has been revoked.", hint);
    let caller = services.db.read(find).await?.ok_or_else(wrong)?;
    services.last_uses.note(&caller.credential);
    Ok(Arc::new(caller))
}
