//! Deleting a source, and restoring it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{NOUN, Source, refreshing, store};
use crate::{
    db::Bundle,
    error::Result,
    id::DataSourceId,
    operation::{Change, Class, Context, Permission::DataDelete, Spec},
    recycle_bin::{BinKind, Deleted, Discard},
};

/// Moves a data source to the recycle bin, and frees its key. Scenes that use it play on without its values.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteDataSource {
    /// The source's id or key.
    data_source_id: DataSourceId,
    /// Its version as you saw it. If it has changed since, nothing is deleted.
    expected_version: Option<u32>,
}

impl Change for DeleteDataSource {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_data_source",
        "Delete a data source",
        "DELETE /v1/data-sources/{dataSourceId}",
        Some(DataDelete),
    )
    .destructive();
    type Output = Deleted<Source>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let source = Source::get_at(cx.tx, &self.data_source_id, self.expected_version)?;
        let (id, name, aliases) = (source.id.clone(), source.name.clone(), &store::names(&source.key));
        cx.replaced(NOUN, &id, &name);
        store::goes_live(cx, &source.key)?;
        Discard { aliases, ..Discard::new(BinKind::DataSource, &id, &name) }.finish(cx, source)
    }
}

/// Puts a source back, and fetches it again. If another has its key by now, that one keeps it.
pub fn restore(cx: &mut Context, id: &str, mut rows: Bundle) -> Result<()> {
    for key in rows.column("data_sources", "key") {
        let old = key.as_str().unwrap_or_default().to_owned();
        let new = if store::is_taken(cx.tx, &old)? { store::free_key(cx.tx, &old)? } else { old.clone() };
        if new != old {
            cx.warn(format!("Another source has the key {old} now, so this one gets the key {new}."));
        }
        store::goes_live(cx, &new)?;
        *key = new.into();
    }
    rows.put_back(cx.tx)?;
    refreshing::start(cx, DataSourceId(id.into()))
}
