//! Locks between processes: for serving, and for changing the schema.

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use sea_orm::{DatabaseConnection, DbBackend};
use sqlx::{Connection, Executor, MySqlConnection, mysql::MySqlConnectOptions};
use tokio::time::{sleep, timeout};

use super::{
    Db,
    mysql::{SHORT_LIVED, WAIT, open},
};
use crate::model::{Error, NodeId, Result};

const IN_USE: &str = "another server is using this database (database.url). Several nodes need MySQL \
    and S3, and each a data directory of its own";
const MIGRATION_SECONDS: u32 = 3600;

impl Db {
    fn lock_sqlite(&self) -> Result<Option<File>> {
        if self.mysql().is_some() {
            return Ok(None);
        }
        let options = self.writes.get_sqlite_connection_pool().connect_options();
        let file = File::create(options.get_filename().with_added_extension("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Err(Error::Unavailable(IN_USE.into())),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// For as long as the returned future runs, keeps off any other server that has this node's
    /// id, or without one any other at all.
    pub async fn lock_for_serving(
        &self,
        node: Option<NodeId>,
    ) -> Result<impl Future<Output = ()> + use<>> {
        let name = node.map(|id| id.to_string()).unwrap_or_default();
        let (mut held, file) = (None, self.lock_sqlite()?);
        if let Some(options) = self.mysql().map(sqlx::Pool::connect_options) {
            held = Some((take_lock(&options, &name, 2).await.map_err(Error::internal)?, options));
        }
        Ok(async move {
            let _file = file;
            let Some((mut connection, options)) = held else { return std::future::pending().await };
            loop {
                sleep(Duration::from_secs(5)).await;
                if !matches!(timeout(WAIT, connection.ping()).await, Ok(Ok(()))) {
                    match take_lock(&options, &name, 2).await {
                        Ok(again) => connection = again,
                        Err(error) => tracing::warn!(%error, "cannot lock the database again"),
                    }
                }
            }
        })
    }
}

/// It lasts until it is dropped. SQLite's is the data directory's.
pub(super) async fn lock_for_migrating(
    writes: &DatabaseConnection,
) -> Result<Option<MySqlConnection>> {
    if writes.get_database_backend() != DbBackend::MySql {
        return Ok(None);
    }
    let options = writes.get_mysql_connection_pool().connect_options();
    let mut held =
        take_lock(&options, "schema", MIGRATION_SECONDS).await.map_err(Error::internal)?;
    // It lies idle for as long as a migration takes.
    held.execute("SET SESSION wait_timeout = 3600").await.map_err(Error::internal)?;
    Ok(Some(held))
}

async fn take_lock(
    options: &MySqlConnectOptions,
    name: &str,
    wait: u32,
) -> anyhow::Result<MySqlConnection> {
    let mut connection = open(options).await?;
    connection.execute(SHORT_LIVED).await?;
    let lock =
        "SELECT CAST(GET_LOCK(LEFT(CONCAT('satchel:', ?, ':', DATABASE()), 64), ?) AS SIGNED)";
    let taken: Option<i64> =
        sqlx::query_scalar(lock).bind(name).bind(wait).fetch_one(&mut connection).await?;
    anyhow::ensure!(taken == Some(1), IN_USE);
    Ok(connection)
}
