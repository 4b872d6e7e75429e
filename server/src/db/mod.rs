//! The database: SQLite with one writer and several readers, all off the async threads.

mod bundle;
mod row;
mod together;
mod tx;

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
pub use bundle::Bundle;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
pub use tx::{Cell, Json, Param, Scope, Tx};

use crate::{
    error::{Error, Result, blocking},
    turns::Turns,
};

/// The numbered migrations. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_start.sql")];
const READERS: usize = 4;

#[derive(Clone)]
pub struct Db {
    writer: Arc<Pool>,
    readers: Arc<Pool>,
    waiting: together::Waiting,
}

struct Pool {
    idle: Mutex<Vec<Connection>>,
    turns: Turns,
}

/// How a transaction ends when its work succeeds.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Commit,
    RollBack,
}

impl Db {
    /// Opens or creates the database, and brings it up to date.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut writer =
            connect(path, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        migrate(&mut writer)?;
        let readers = (0..READERS).map(|_| connect(path, "PRAGMA query_only = ON")).collect::<Result<_, _>>()?;
        Ok(Self { writer: Pool::new(vec![writer]), readers: Pool::new(readers), waiting: Arc::default() })
    }

    /// Reads from one snapshot.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(Tx) -> Result<T> + Send + 'static) -> Result<T> {
        self.readers.transact(TransactionBehavior::Deferred, Ending::RollBack, work).await
    }

    /// Writes all or nothing, durably.
    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(Tx) -> Result<T> + Send + 'static) -> Result<T> {
        self.write_and(Ending::Commit, work).await
    }

    pub async fn write_and<T: Send + 'static>(
        &self,
        ending: Ending,
        work: impl FnOnce(Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.writer.transact(TransactionBehavior::Immediate, ending, work).await
    }
}

impl Pool {
    fn new(connections: Vec<Connection>) -> Arc<Self> {
        Arc::new(Self { turns: Turns::new(connections.len(), 0), idle: Mutex::new(connections) })
    }

    async fn transact<T: Send + 'static>(
        self: &Arc<Self>,
        behavior: TransactionBehavior,
        ending: Ending,
        work: impl FnOnce(Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.turns.take().await?;
        let pool = self.clone();
        blocking(move || {
            let mut connection = pool.idle.lock().pop().expect("a turn stands for an idle connection");
            // A panic costs its own call, and not the connection.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let transaction = connection.transaction_with_behavior(behavior)?;
                let output = work(Tx::new(&transaction))?;
                if ending == Ending::Commit {
                    transaction.commit()?;
                }
                Ok(output)
            }));
            pool.idle.lock().push(connection);
            drop(turn);
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
        .await
    }
}

fn connect(path: &Path, pragmas: &str) -> anyhow::Result<Connection> {
    let open = || {
        let connection = Connection::open(path)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.set_prepared_statement_cache_capacity(256);
        connection.execute_batch(pragmas).map(|()| connection)
    };
    open().with_context(|| format!("cannot open the database {}", path.display()))
}

fn migrate(connection: &mut Connection) -> anyhow::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)")?;
    let done = Tx::new(&transaction).one::<usize>("SELECT count(*) FROM migrations", &[])?;
    ensure!(done <= MIGRATIONS.len(), "the database was written by a later version of Placard; run that version");
    for (number, sql) in (1_u32..).zip(MIGRATIONS).skip(done) {
        // A table that is marked so is stored in the order of its key, which only SQLite can be told.
        let sql = sql.replace("/* in key order */", "WITHOUT ROWID");
        transaction.execute_batch(&sql).with_context(|| format!("migration {number} failed"))?;
        Tx::new(&transaction).run("INSERT INTO migrations VALUES ($1)", &[&number])?;
    }
    Ok(transaction.commit()?)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        if error.sqlite_error_code() == Some(ErrorCode::DiskFull) { Self::disk_full() } else { Self::internal(error) }
    }
}
