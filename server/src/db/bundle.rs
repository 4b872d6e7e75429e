//! Rows taken out of their tables whole, with all that a deletion would cascade to, and put back later.

use rusqlite::{params_from_iter, types::Value as Stored};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tx;
use crate::error::{Error, Result};

/// Rows by table, parents first. Columns go by name, so a migration that only adds some needs no change to a bundle.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bundle(Vec<Rows>);

#[derive(Serialize, Deserialize)]
struct Rows {
    table: String,
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

/// A foreign key.
#[derive(Deserialize)]
struct Reference {
    child: String,
    child_column: String,
    parent: String,
    parent_column: String,
    cascades: bool,
}

fn references(tx: Tx) -> Result<Vec<Reference>> {
    let sql = r#"SELECT t.name AS child, f."from" AS child_column, f."table" AS parent,
                   coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = 1)) AS parent_column,
                   f.on_delete = 'CASCADE' AS cascades
                 FROM sqlite_schema t, pragma_foreign_key_list(t.name) f WHERE t.type = 'table' AND f.seq = 0"#;
    Tx::new(tx.connection).all(sql, &[])
}

impl Bundle {
    /// Deletes the rows that have `id` in one of these tables and columns. The caller has found that id in its scope.
    pub fn take(tx: Tx, places: &[(&str, &str)], id: &str) -> Result<Self> {
        let (mut bundle, references) = (Self::default(), references(tx)?);
        for (table, column) in places {
            let condition = format!("{column} = $1");
            bundle.copy(tx, &references, table, &condition, id)?;
            tx.connection.execute(&format!("DELETE FROM {table} WHERE {condition}"), [id])?;
        }
        Ok(bundle)
    }

    fn copy(&mut self, tx: Tx, references: &[Reference], table: &str, condition: &str, id: &str) -> Result<()> {
        let mut statement = tx.connection.prepare(&format!("SELECT * FROM {table} WHERE {condition}"))?;
        let columns: Vec<String> = statement.column_names().map(Into::into).collect();
        let (mut found, mut rows) = (statement.query([id])?, Vec::new());
        while let Some(row) = found.next()? {
            rows.push((0..columns.len()).map(|index| to_json(row.get(index)?)).collect::<Result<_>>()?);
        }
        if rows.is_empty() {
            return Ok(());
        }
        self.0.push(Rows { table: table.into(), columns, rows });
        for Reference { child, child_column, parent_column, .. } in
            references.iter().filter(|reference| reference.cascades && reference.parent == table)
        {
            let condition = format!("{child_column} IN (SELECT {parent_column} FROM {table} WHERE {condition})");
            self.copy(tx, references, child, &condition, id)?;
        }
        Ok(())
    }

    /// The values of one column.
    pub fn column(&mut self, table: &str, column: &str) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().filter(move |rows| rows.table == table).flat_map(move |Rows { columns, rows, .. }| {
            let index = columns.iter().position(|name| name == column);
            rows.iter_mut().filter_map(move |row| row.get_mut(index?))
        })
    }

    /// Inserts the rows again. Where what a row refers to has gone meanwhile, the row stays out if that deletion would
    /// have taken it along, and else loses the reference.
    pub fn put_back(self, tx: Tx) -> Result<()> {
        let references = references(tx)?;
        for Rows { table, columns, rows } in self.0 {
            let marks = vec!["?"; columns.len()].join(", ");
            let sql = format!("INSERT INTO {table} ({}) VALUES ({marks}) ON CONFLICT DO NOTHING", columns.join(", "));
            let mut insert = tx.connection.prepare(&sql)?;
            'rows: for row in rows {
                let mut row: Vec<_> = row.into_iter().map(from_json).collect();
                for reference in references.iter().filter(|reference| reference.child == table) {
                    let Reference { child_column, parent, parent_column, cascades, .. } = reference;
                    let Some(index) = columns.iter().position(|name| name == child_column) else { continue };
                    let sql = format!("SELECT 1 FROM {parent} WHERE {parent_column} = ?");
                    if row[index] != Stored::Null && !tx.connection.prepare_cached(&sql)?.exists([&row[index]])? {
                        if *cascades {
                            continue 'rows;
                        }
                        row[index] = Stored::Null;
                    }
                }
                insert.execute(params_from_iter(row))?;
            }
        }
        Ok(())
    }
}

fn to_json(value: Stored) -> Result<Value> {
    match value {
        Stored::Null => Ok(Value::Null),
        Stored::Integer(number) => Ok(number.into()),
        Stored::Text(text) => Ok(text.into()),
        Stored::Real(_) | Stored::Blob(_) => Err(Error::internal("a column holds neither text nor a whole number")),
    }
}

fn from_json(value: Value) -> Stored {
    match value {
        Value::String(text) => Stored::Text(text),
        other => other.as_i64().map_or(Stored::Null, Stored::Integer),
    }
}
