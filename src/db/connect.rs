//! What differs between SQLite and MySQL in connecting, beginning and failing.

use std::{path::Path, time::Duration};

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, RuntimeErr,
    SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use sqlx::{
    ConnectOptions, Connection, Executor,
    mysql::{MySqlConnectOptions, MySqlPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{
    config,
    model::{Error, Result},
};

const WAIT: Duration = Duration::from_secs(30);

/// The pool for reading and the pool for writing.
pub async fn connect(
    settings: &config::Database,
    embedded: &Path,
) -> Result<(DatabaseConnection, DatabaseConnection)> {
    let pools = match &settings.url {
        None => sqlite(SqliteConnectOptions::new().filename(embedded)).await,
        Some(url) if url.is_sqlite() => {
            sqlite(url.reveal().parse().map_err(Error::internal)?).await
        }
        Some(url) => mysql(url.reveal().parse().map_err(Error::internal)?).await,
    };
    pools.map_err(Error::internal)
}

async fn sqlite(
    options: SqliteConnectOptions,
) -> sqlx::Result<(DatabaseConnection, DatabaseConnection)> {
    let options = options.busy_timeout(WAIT).row_buffer_size(1024);
    let for_writing = options
        .clone()
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // A plain sync on macOS stops at the drive's cache.
        .pragma("fullfsync", "ON")
        // Small contents pass through the database, and must not linger there once purged.
        .pragma("secure_delete", "ON")
        .pragma("cache_size", "-32768")
        .pragma("wal_autocheckpoint", "8192")
        .pragma("journal_size_limit", "67108864");
    let pool = || {
        SqlitePoolOptions::new().test_before_acquire(false).acquire_timeout(WAIT).max_lifetime(None)
    };
    let writes = pool()
        .max_connections(1)
        .idle_timeout(None)
        // On a full disk SQLite rolls back by itself, and sqlx goes on believing in the transaction.
        .after_release(|connection, _| Box::pin(async { Ok(!connection.is_in_transaction()) }))
        .connect_with(for_writing)
        .await?;
    let readers = pool().max_connections(4).connect_with(options.read_only(true)).await?;
    Ok((readers.into(), writes.into()))
}

async fn mysql(
    options: MySqlConnectOptions,
) -> sqlx::Result<(DatabaseConnection, DatabaseConnection)> {
    // A pool would keep trying, and then report only that it had run out of time.
    options.connect().await?.close().await?;
    let pool = |size| {
        MySqlPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(WAIT)
            .after_connect(|connection, _| {
                // A read under an organization's lock must see all that was committed before it.
                let level = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED";
                Box::pin(async move { connection.execute(level).await.map(drop) })
            })
            .connect_lazy_with(options.clone())
    };
    Ok((pool(16).into(), pool(2).into()))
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

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        const SQLITE_FULL: &str = "13";
        const SQLITE_IOERR_SHMSIZE: &str = "4874";
        if let DbErr::Exec(RuntimeErr::SqlxError(cause))
        | DbErr::Query(RuntimeErr::SqlxError(cause)) = &error
            && let Some(code) = cause.as_database_error().and_then(|cause| cause.code())
            && matches!(&*code, SQLITE_FULL | SQLITE_IOERR_SHMSIZE)
        {
            return Self::DiskFull;
        }
        Self::internal(anyhow::anyhow!("database: {error}"))
    }
}
