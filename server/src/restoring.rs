//! The operations on the recycle bin.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    data,
    db::Json,
    displays,
    error::{Error, Result},
    id::LocationId,
    media,
    operation::{
        Call, Change, Class, Context, Entry, Page, Paging,
        Permission::{self, *},
        Query, Spec,
    },
    programs,
    recycle_bin::{self, BinKind},
};

/// Content belongs to the whole organization, and a display to its location.
const FROM: &str = "recycle_bin t WHERE t.organization_id = $org AND t.restorable_until > $1
                    AND (t.kind <> 'display' OR $within(t.location_id))";
const COLUMNS: &str =
    "t.id, t.object_id, t.kind, t.name, t.location_id, t.deleted_at, t.deleted_by, t.restorable_until";

pub fn operations() -> Vec<Entry> {
    vec![Entry::query::<ListRecycleBin>(), Entry::change::<RestoreDeleted>(), Entry::change::<PurgeDeleted>()]
}

/// What it takes to see a kind in the bin, and to restore it.
fn permissions(kind: BinKind) -> (Permission, Permission) {
    match kind {
        BinKind::Scene => (SceneView, SceneCreate),
        BinKind::Media => (MediaView, MediaCreate),
        BinKind::Playlist => (PlaylistView, PlaylistCreate),
        BinKind::Schedule => (ScheduleView, ScheduleCreate),
        BinKind::Display => (DisplayView, DisplayCreate),
        BinKind::DataSource => (DataView, DataCreate),
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Binned {
    /// Names this one deletion.
    id: String,
    /// The id that the object had, and has again once it is restored.
    object_id: String,
    kind: BinKind,
    name: String,
    location_id: Option<LocationId>,
    deleted_at: Time,
    /// The account's name.
    deleted_by: String,
    restorable_until: Time,
}

impl Binned {
    fn get(cx: &Context, id: &str) -> Result<Self> {
        let sql = format!("SELECT {COLUMNS} FROM {FROM} AND $2 IN (t.object_id, t.id)");
        cx.tx.find(&sql, &[&cx.now, &id])?.ok_or_else(|| Error::not_found("deleted object", id, "list_recycle_bin"))
    }
}

/// Lists what has been deleted in the last 30 days, the latest first. Next, bring one back with restore_deleted.
#[derive(Deserialize, JsonSchema)]
struct ListRecycleBin {
    #[serde(flatten)]
    paging: Paging,
    /// Only those of this kind.
    kind: Option<BinKind>,
}

impl Query for ListRecycleBin {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_recycle_bin", "List the recycle bin", "GET /v1/recycle-bin", Some(BinView));
    type Output = Page<Binned>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let is_listed =
            |kind: &&BinKind| self.kind.is_none_or(|asked| asked == **kind) && call.caller.has(permissions(**kind).0);
        let (kinds, now) = (Vec::from_iter(BinKind::ALL.iter().filter(is_listed)), call.services.clock.now());
        let from = format!("{FROM} AND t.kind IN (SELECT value FROM $each($2))");
        call.read(move |tx| self.paging.page(tx, COLUMNS, &from, &[&now, &Json(kinds)])).await
    }
}

/// Brings a deleted object back with its id, its history and its uses, so it plays again wherever it did. A display
/// takes a seat, and its screen carries on by itself unless it has been paired as another meanwhile.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RestoreDeleted {
    /// The `objectId` or the `id` from list_recycle_bin.
    #[schemars(length(min = 1, max = 64))]
    deleted_id: String,
}

impl Change for RestoreDeleted {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "restore_deleted",
        "Restore from the recycle bin",
        "POST /v1/recycle-bin/{deletedId}/restore",
        Some(BinRestore),
    );
    type Output = Binned;

    fn run(self, cx: &mut Context) -> Result<Binned> {
        let binned = Binned::get(cx, &self.deleted_id)?;
        let (id, kind) = (&binned.object_id, binned.kind);
        cx.require(permissions(kind).1, &format!("Restoring a {}", kind.noun()))?;
        let rows = recycle_bin::take(cx.tx, id)?;
        match kind {
            BinKind::Scene => rows.put_back(cx.tx).and_then(|()| crate::scenes::brand::catch_up(cx, id))?,
            BinKind::Schedule => rows.put_back(cx.tx)?,
            BinKind::Media => media::restore(cx, id, rows)?,
            BinKind::Playlist => programs::restore_playlist(cx, id, rows)?,
            BinKind::Display => displays::restore(cx, id, rows)?,
            BinKind::DataSource => data::restore(cx, id, rows)?,
        }
        cx.replaced(kind.noun(), id, &binned.name);
        cx.went_live([&**id]);
        cx.describe(format!("Restore the {} \"{}\" from the recycle bin.", kind.noun(), binned.name));
        Ok(binned)
    }
}

/// Deletes an object in the recycle bin for good, before its 30 days are over. Its files leave the disk a day later.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PurgeDeleted {
    /// The `objectId` or the `id` from list_recycle_bin.
    #[schemars(length(min = 1, max = 64))]
    deleted_id: String,
}

impl Change for PurgeDeleted {
    const SPEC: Spec =
        Spec::new(Class::Act, "purge_deleted", "Delete for good", "DELETE /v1/recycle-bin/{deletedId}", Some(BinPurge))
            .destructive();
    type Output = Binned;

    fn run(self, cx: &mut Context) -> Result<Binned> {
        let binned = Binned::get(cx, &self.deleted_id)?;
        recycle_bin::purge(cx.tx, &binned.object_id, cx.now)?;
        cx.replaced(binned.kind.noun(), &binned.object_id, &binned.name);
        cx.describe(format!("Delete the {} \"{}\" for good.", binned.kind.noun(), binned.name));
        Ok(binned)
    }
}
