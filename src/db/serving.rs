//! One server at a time on a database.

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use sqlx::{Connection, Executor, MySqlConnection, mysql::MySqlConnectOptions};
use tokio::time::{sleep, timeout};

use super::{
    Db,
    mysql::{SHORT_LIVED, WAIT, open},
};
use crate::model::{Error, Result};

const IN_USE: &str = "another server is using this database (database.url)";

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

    /// Keeps other servers off the database for as long as the returned future runs. Each would
    /// take the other's spool files for lost.
    pub async fn lock_for_serving(&self) -> Result<impl Future<Output = ()> + use<>> {
        let (mut held, file) = (None, self.lock_sqlite()?);
        if let Some(options) = self.mysql().map(sqlx::Pool::connect_options) {
            held = Some((take_lock(&options).await.map_err(Error::internal)?, options));
        }
        Ok(async move {
            let _file = file;
            let Some((mut connection, options)) = held else { return std::future::pending().await };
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
    connection.execute(SHORT_LIVED).await?;
    let lock = "SELECT CAST(GET_LOCK(LEFT(CONCAT('satchel:', DATABASE()), 64), 2) AS SIGNED)";
    let taken: Option<i64> = sqlx::query_scalar(lock).fetch_one(&mut connection).await?;
    anyhow::ensure!(taken == Some(1), IN_USE);
    Ok(connection)
}
