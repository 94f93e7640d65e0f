//! What differs between SQLite and MySQL in connecting, beginning and failing.

use std::{path::Path, sync::Once, time::Duration};

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, RuntimeErr,
    SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use sqlx::{
    Connection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{
    config,
    model::{Error, Result},
};

const WAIT: Duration = Duration::from_secs(30);

/// How many prepared statements a connection keeps. An upload writes five tables, and an insert
/// comes in 39 sizes.
pub(super) const STATEMENTS: usize = 400;

/// The pool for reading and the pool for writing.
pub async fn connect(
    settings: &config::Database,
    embedded: &Path,
) -> Result<(DatabaseConnection, DatabaseConnection)> {
    let pools = match &settings.url {
        None => sqlite(SqliteConnectOptions::new().filename(embedded)).await,
        Some(url) if settings.is_embedded() => {
            sqlite(url.reveal().as_str().parse().map_err(Error::internal)?).await
        }
        Some(url) => {
            super::mysql::connect(url.reveal().as_str().parse().map_err(Error::internal)?).await
        }
    };
    // The text of an sqlx error already holds its cause.
    pools.map_err(|error| Error::internal(anyhow::anyhow!("{error}")))
}

async fn sqlite(
    options: SqliteConnectOptions,
) -> sqlx::Result<(DatabaseConnection, DatabaseConnection)> {
    // SQLite's count of its memory is behind one lock, which sqlx takes twice for every value.
    static CONFIGURE: Once = Once::new();
    // SAFETY: the option takes one int. Every use of SQLite comes through here, after this call.
    CONFIGURE.call_once(|| unsafe {
        libsqlite3_sys::sqlite3_config(libsqlite3_sys::SQLITE_CONFIG_MEMSTATUS, 0);
    });
    let options =
        options.busy_timeout(WAIT).row_buffer_size(1024).statement_cache_capacity(STATEMENTS);
    let for_writing = options
        .clone()
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // A plain sync on macOS stops at the drive's cache.
        .pragma("fullfsync", "ON")
        // Small contents pass through the database, and must not linger there once purged.
        .pragma("secure_delete", "ON")
        // Or a statement that writes many rows first copies each page that it changes to a file.
        .pragma("temp_store", "MEMORY")
        .pragma("cache_size", "-8192")
        // A page that changes many times between two checkpoints is copied once.
        .pragma("wal_autocheckpoint", "16384")
        .pragma("journal_size_limit", "100000000");
    let pool = || {
        SqlitePoolOptions::new().test_before_acquire(false).acquire_timeout(WAIT).max_lifetime(None)
    };
    let writes = pool()
        .max_connections(1)
        .idle_timeout(None)
        // On a full disk SQLite rolls back by itself, while sqlx still counts the transaction.
        .after_release(|connection, _| Box::pin(async { Ok(!connection.is_in_transaction()) }))
        .connect_with(for_writing)
        .await?;
    let readers = pool().max_connections(4).connect_with(options.read_only(true)).await?;
    Ok((readers.into(), writes.into()))
}

/// SQLite has no row locks, so there a transaction takes the one write lock as it begins.
pub async fn begin(writes: &DatabaseConnection) -> Result<DatabaseTransaction> {
    let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
    let options = TransactionOptions { sqlite_transaction_mode, ..Default::default() };
    Ok(writes.begin_with_options(options).await?)
}

pub async fn checkpoint(writes: &DatabaseConnection) -> Result<()> {
    if writes.get_database_backend() == DbBackend::Sqlite {
        writes.execute_unprepared("PRAGMA wal_checkpoint(TRUNCATE)").await?;
    }
    Ok(())
}

/// A transaction that MySQL rolled back to end a deadlock. It can simply be run again.
#[derive(Debug, thiserror::Error)]
#[error("database: deadlock")]
pub struct Deadlock;

pub fn away() -> Error {
    Error::Unavailable("The database is not available (database.url).".into())
}

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        let cause = match &error {
            DbErr::ConnectionAcquire(_) => return away(),
            DbErr::Conn(RuntimeErr::SqlxError(cause))
            | DbErr::Exec(RuntimeErr::SqlxError(cause))
            | DbErr::Query(RuntimeErr::SqlxError(cause)) => Some(&**cause),
            _ => None,
        };
        // SQLite's result codes, and MySQL's SQLSTATEs.
        match cause.and_then(|cause| cause.as_database_error()?.code()).as_deref() {
            Some("13" | "4874") => Self::DiskFull,
            Some("40001") => Self::internal(Deadlock),
            Some("08S01") => away(),
            _ if matches!(cause, Some(sqlx::Error::Io(_))) => away(),
            _ => Self::internal(anyhow::anyhow!("database: {error}")),
        }
    }
}
