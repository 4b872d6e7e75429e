//! Lists: searched by name, newest first, and continued from the id of the last row.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    db::{Param, Tx},
    error::{Error, Result},
};

/// What every list takes.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Paging {
    /// Text to search for, in any letter case.
    #[schemars(length(max = 200))]
    pub query: Option<String>,
    /// The `nextCursor` of the page before.
    #[schemars(length(max = 200))]
    cursor: Option<String>,
    /// The most items to return; 50 if left out.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page. Null on the last.
    pub next_cursor: Option<String>,
    /// How many match, on all pages together.
    pub total: usize,
}

impl Paging {
    fn limit(&self) -> usize {
        self.limit.unwrap_or(50)
    }

    fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }

    /// One page of items that are already searched and in order.
    pub fn page_of<T>(&self, mut items: Vec<T>, id: fn(&T) -> &str) -> Result<Page<T>> {
        let total = items.len();
        let after = |cursor| items.iter().position(|item| id(item) == cursor).map(|last| last + 1);
        let hint = "Give the `nextCursor` of the page before, with the same filters.";
        let foreign = || Error::invalid("cursor", "The cursor does not belong to this list.", hint);
        let start = self.cursor().map_or(Some(0), after).ok_or_else(foreign)?;
        let items: Vec<_> = items.drain(start..).take(self.limit()).collect();
        let next_cursor = items.last().filter(|_| start + items.len() < total).map(|last| id(last).to_owned());
        Ok(Page { items, next_cursor, total })
    }

    /// One page of `SELECT columns FROM from`. `from` calls its table `t`, and ends with a `WHERE` clause.
    pub fn page<T: DeserializeOwned>(
        &self,
        tx: Tx,
        columns: &str,
        from: &str,
        params: &[&dyn Param],
    ) -> Result<Page<T>> {
        let query = self.query.as_deref().unwrap_or_default().trim();
        let pattern = format!("%{}%", query.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        // Every id sorts before a tilde.
        let (cursor, limit) = (self.cursor().unwrap_or("~"), self.limit());
        let [n1, n2, n3, n4] = [1, 2, 3, 4].map(|n| params.len() + n);
        let params = [params, &[&pattern, &query, &cursor, &limit]].concat();

        let search = if query.is_empty() {
            String::new()
        } else {
            format!("AND (t.name_key LIKE ${n1} ESCAPE '!' OR t.id = ${n2})")
        };
        let rest = format!("FROM {from} {search} AND t.id < ${n3} ORDER BY t.id DESC");
        let last_and_next = tx.all::<String>(&format!("SELECT t.id {rest} LIMIT 2 OFFSET ${n4} - 1"), &params)?;
        Ok(Page {
            items: tx.all(&format!("SELECT {columns} {rest} LIMIT ${n4}"), &params)?,
            next_cursor: <[String; 2]>::try_from(last_and_next).ok().map(|[last, _]| last),
            total: tx.one(&format!("SELECT count(*) FROM {from} {search}"), &params)?,
        })
    }
}
