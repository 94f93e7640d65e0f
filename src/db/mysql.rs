//! Connecting to MySQL or MariaDB, and what has to be asked of such a server.

use std::time::Duration;

use sea_orm::DatabaseConnection;
use sqlx::{
    ConnectOptions, Connection, Executor, MySqlConnection,
    mysql::{MySqlConnectOptions, MySqlPoolOptions},
};
use tokio::time::{sleep, timeout};

use super::Db;
use crate::model::{Error, Result};

const WAIT: Duration = Duration::from_secs(10);

/// The pool for reading and the pool for writing.
pub(super) async fn connect(
    options: MySqlConnectOptions,
) -> sqlx::Result<(DatabaseConnection, DatabaseConnection)> {
    // A pool would keep trying, and then report only that it had run out of time.
    open(&options).await?.close().await?;
    let pool = |size| {
        MySqlPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(WAIT)
            .test_before_acquire(false)
            // Only a connection that has lain idle is worth a round trip to check.
            .before_acquire(|connection, about| {
                let idle = about.idle_for > Duration::from_millis(500);
                Box::pin(async move { Ok(!idle || connection.ping().await.is_ok()) })
            })
            .after_connect(|connection, _| {
                // A read under an organization's lock must see all that was committed before it.
                let level = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED";
                Box::pin(async move { connection.execute(level).await.map(drop) })
            })
            .connect_lazy_with(options.clone())
    };
    Ok((pool(16).into(), pool(2).into()))
}

async fn open(options: &MySqlConnectOptions) -> sqlx::Result<MySqlConnection> {
    timeout(WAIT, options.connect()).await.map_err(std::io::Error::from)?
}

impl Db {
    fn mysql(&self) -> Option<&sqlx::MySqlPool> {
        let is_mysql = self.writes.get_database_backend() == sea_orm::DbBackend::MySql;
        is_mysql.then(|| self.writes.get_mysql_connection_pool())
    }

    /// Says so if the server answers a commit before that is on its disk.
    pub async fn durability_gap(&self) -> Result<Option<&'static str>> {
        let Some(pool) = self.mysql() else { return Ok(None) };
        let durable = "SELECT CAST(@@innodb_flush_log_at_trx_commit IN (1, 3) AS SIGNED)";
        let durable: i64 =
            sqlx::query_scalar(durable).fetch_one(pool).await.map_err(Error::internal)?;
        Ok((durable == 0).then_some(
            "innodb_flush_log_at_trx_commit is not 1, so a power cut at the database can lose answered uploads",
        ))
    }

    /// Keeps other servers off the database for as long as the returned future runs. Each would
    /// take the other's spool files for lost. SQLite's file is guarded by the data directory's lock.
    pub async fn lock_for_serving(&self) -> Result<impl Future<Output = ()> + use<>> {
        let mut held = None;
        if let Some(options) = self.mysql().map(sqlx::Pool::connect_options) {
            held = Some((take_lock(&options).await.map_err(Error::internal)?, options));
        }
        Ok(async move {
            let Some((mut connection, options)) = held else { return };
            loop {
                sleep(Duration::from_secs(5)).await;
                if !matches!(timeout(WAIT, connection.ping()).await, Ok(Ok(()))) {
                    match take_lock(&options).await {
                        Ok(again) => connection = again,
                        Err(error) => tracing::warn!(%error, "cannot lock the database again"),
                    }
                }
            }
        })
    }
}

async fn take_lock(options: &MySqlConnectOptions) -> anyhow::Result<MySqlConnection> {
    let mut connection = open(options).await?;
    // So that the lock of a machine that has lost power runs out soon.
    connection.execute("SET SESSION wait_timeout = 30").await?;
    let lock = "SELECT CAST(GET_LOCK(LEFT(CONCAT('satchel:', DATABASE()), 64), 2) AS SIGNED)";
    let taken: Option<i64> = sqlx::query_scalar(lock).fetch_one(&mut connection).await?;
    anyhow::ensure!(taken == Some(1), "another server is using this database (database.url)");
    Ok(connection)
}
