//! The thin transaction type through which features reach the database.
//!
//! Their SQL must mean the same on PostgreSQL. Beside `$1`, `$2` and so on, it can use:
//!
//! | | |
//! |---|---|
//! | `$org` | The organization's id |
//! | `$within(COLUMN)` | Whether the location in that column lies in the caller's subtree |
//! | `$each($1)` | The texts of a [`Json`] list, as a table with the column `value` |

use std::borrow::Cow;

use rusqlite::{CachedStatement, Connection, types::ValueRef};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::row::Row;
use crate::{
    error::{Error, Result},
    id::{LocationId, OrganizationId},
};

/// Tables whose rows belong to a location.
const LOCATED: [&str; 2] = ["displays", "locations"];

/// The part of the data that a caller may see.
#[derive(Clone, Debug)]
pub struct Scope {
    pub organization: OrganizationId,
    /// The root of the location subtree, for a pinned credential.
    pub pin: Option<LocationId>,
}

/// A transaction. Once it is bound to a scope, it refuses any statement that leaves the scope out.
#[derive(Clone, Copy)]
pub struct Tx<'a> {
    pub(super) connection: &'a Connection,
    scope: Option<&'a Scope>,
    is_whole_organization: bool,
}

impl<'a> Tx<'a> {
    pub(super) fn new(connection: &'a Connection) -> Self {
        Self { connection, scope: None, is_whole_organization: false }
    }

    pub fn within(self, scope: &'a Scope) -> Self {
        Self { scope: Some(scope), is_whole_organization: false, ..self }
    }

    /// Sees past the caller's location subtree, as effects and seat counts must.
    pub fn whole_organization(self) -> Self {
        Self { is_whole_organization: true, ..self }
    }

    /// Runs a statement, and counts the rows that it changed.
    pub fn run(self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        Ok(self.prepare(sql, params)?.raw_execute()?)
    }

    /// Every row: as a struct by column names, as a tuple, or as its first column.
    pub fn all<T: DeserializeOwned>(self, sql: &str, params: &[&dyn Param]) -> Result<Vec<T>> {
        let mut statement = self.prepare(sql, params)?;
        let (mut rows, mut found) = (statement.raw_query(), Vec::new());
        while let Some(row) = rows.next()? {
            found.push(T::deserialize(Row(row)).map_err(|error| Error::internal(format!("{error} in: {sql}")))?);
        }
        Ok(found)
    }

    pub fn find<T: DeserializeOwned>(self, sql: &str, params: &[&dyn Param]) -> Result<Option<T>> {
        Ok(self.all(sql, params)?.into_iter().next())
    }

    /// The row of a query that always has one.
    pub fn one<T: DeserializeOwned>(self, sql: &str, params: &[&dyn Param]) -> Result<T> {
        self.find(sql, params)?.ok_or_else(|| Error::internal(format!("no row from: {sql}")))
    }

    fn prepare(self, sql: &str, params: &[&dyn Param]) -> Result<CachedStatement<'a>> {
        if self.scope.is_some() && !self.is_scoped(sql) {
            return Err(Error::internal(format!("a statement leaves out the caller's scope: {sql}")));
        }
        let pin = self.scope.filter(|_| !self.is_whole_organization).and_then(|scope| scope.pin.as_ref());
        let mut statement = self.connection.prepare_cached(&expanded(sql, pin.is_some()))?;
        for index in 1..=statement.parameter_count() {
            let param: Option<&dyn Param> = match statement.parameter_name(index).unwrap_or_default() {
                "$org" => self.scope.map(|scope| &scope.organization as _),
                "$pin" => pin.map(|pin| pin as _),
                name => name[1..].parse().ok().and_then(|number: usize| params.get(number - 1).copied()),
            };
            let cell = param.ok_or_else(|| Error::internal(format!("a parameter has no value in: {sql}")))?.cell();
            let value = match &cell {
                Cell::Null => ValueRef::Null,
                Cell::Integer(number) => ValueRef::Integer(*number),
                Cell::Text(text) => ValueRef::Text(text.as_bytes()),
            };
            statement.raw_bind_parameter(index, value)?;
        }
        Ok(statement)
    }

    fn is_scoped(self, sql: &str) -> bool {
        let words = || sql.split_whitespace();
        let mut pairs = words().zip(words().skip(1));
        let is_located =
            pairs.any(|(verb, table)| matches!(verb, "FROM" | "JOIN" | "UPDATE") && LOCATED.contains(&table));
        sql.contains("$org") && (!is_located || self.is_whole_organization || sql.contains("$within("))
    }
}

fn expanded(sql: &str, is_pinned: bool) -> String {
    let mut sql = sql.replace("$each(", "json_each(");
    while let Some((before, (column, after))) =
        sql.split_once("$within(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        let subtree = format!("{column} IN (SELECT location_id FROM location_tree WHERE ancestor_id = $pin)");
        sql = format!("{before}{}{after}", if is_pinned { &subtree } else { "TRUE" });
    }
    sql
}

/// A value on its way into a statement.
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
}

/// What can be a statement's parameter.
pub trait Param {
    fn cell(&self) -> Cell<'_>;
}

/// A parameter as serde writes it: a word or number as itself, and a list or object as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> Param for Json<T> {
    fn cell(&self) -> Cell<'_> {
        match serde_json::to_value(&self.0).expect("stored values have text keys") {
            Value::Null => Cell::Null,
            Value::String(word) => Cell::Text(word.into()),
            other => other.as_i64().map_or_else(|| Cell::Text(other.to_string().into()), Cell::Integer),
        }
    }
}

impl Param for str {
    fn cell(&self) -> Cell<'_> {
        Cell::Text(self.into())
    }
}

impl Param for String {
    fn cell(&self) -> Cell<'_> {
        self.as_str().cell()
    }
}

impl<T: Param + ?Sized> Param for &T {
    fn cell(&self) -> Cell<'_> {
        T::cell(self)
    }
}

impl<T: Param> Param for Option<T> {
    fn cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Null, T::cell)
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Param for $integer {
            fn cell(&self) -> Cell<'_> {
                Cell::Integer(i64::try_from(*self).unwrap_or(i64::MAX))
            }
        }
    )*};
}

integers!(bool, u32, u64, usize);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_transaction_refuses_a_statement_that_leaves_out_its_scope() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(super::super::MIGRATIONS[0]).unwrap();
        let scope = Scope { organization: OrganizationId::generate(), pin: None };
        let tx = Tx::new(&connection).within(&scope);
        let count = |tx: Tx, from: &str| tx.one::<u32>(&format!("SELECT count(*) FROM {from}"), &[]).ok();
        assert_eq!(count(tx, "scenes"), None);
        assert_eq!(count(tx, "scenes WHERE organization_id = $org"), Some(0));
        assert_eq!(count(tx, "displays WHERE organization_id = $org"), None);
        assert_eq!(count(tx, "displays WHERE organization_id = $org AND $within(location_id)"), Some(0));
        assert_eq!(count(tx.whole_organization(), "displays WHERE organization_id = $org"), Some(0));
    }
}
