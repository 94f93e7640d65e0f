//! Connecting to MySQL or MariaDB, and what has to be asked of such a server.

use std::time::Duration;

use sea_orm::DatabaseConnection;
use sqlx::{
    ConnectOptions, Connection, Executor, MySqlConnection,
    mysql::{MySqlConnectOptions, MySqlPoolOptions},
};
use tokio::time::timeout;

use super::Db;
use crate::model::{Error, Result};

pub(super) const WAIT: Duration = Duration::from_secs(10);
/// Has the server end a connection that it no longer hears from, and so free its locks.
pub(super) const SHORT_LIVED: &str = "SET SESSION wait_timeout = 30";

/// A table that seems small would be joined through a buffer, which loses an index's order and so
/// sorts a whole drive for one page. Each server runs only its own comment.
const JOIN_IN_ORDER: &str = "SET SESSION /*M! join_cache_level = 0 */ \
    /*!80000 optimizer_switch = 'block_nested_loop=off' */";

/// The pool for reading and the pool for writing.
pub(super) async fn connect(
    options: MySqlConnectOptions,
) -> sqlx::Result<(DatabaseConnection, DatabaseConnection)> {
    let options = options.statement_cache_capacity(super::connect::STATEMENTS);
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
                Box::pin(async move {
                    connection.execute(level).await?;
                    connection.execute(JOIN_IN_ORDER).await?;
                    connection.execute(SHORT_LIVED).await.map(drop)
                })
            })
    };
    // The pool's own check of a returned connection would wait for a silent one without end.
    let writes = pool(4).after_release(|connection, _| {
        Box::pin(async move {
            timeout(WAIT, connection.ping()).await.map_err(std::io::Error::from)?.map(|()| true)
        })
    });
    Ok((
        pool(16).connect_lazy_with(options.clone()).into(),
        writes.connect_lazy_with(options).into(),
    ))
}

pub(super) async fn open(options: &MySqlConnectOptions) -> sqlx::Result<MySqlConnection> {
    timeout(WAIT, options.connect()).await.map_err(std::io::Error::from)?
}

impl Db {
    pub(super) fn mysql(&self) -> Option<&sqlx::MySqlPool> {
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
            "innodb_flush_log_at_trx_commit is not 1, so a power cut at the database can lose \
             answered uploads",
        ))
    }
}
