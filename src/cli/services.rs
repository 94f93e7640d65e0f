//! `satchel check --services`: tries each back end as the server would use it.

use std::io::{Write, stdout};

use anyhow::{Result, anyhow, bail, ensure};

use super::settings::Loaded;
use crate::{
    app,
    broker::RabbitMq,
    db::Db,
    model::{DatabaseId, NodeId},
    search::Elastic,
    storage::{self, ObjectStore},
};

pub async fn check(loaded: &Loaded) -> Result<()> {
    let (settings, mut failed) = (&loaded.resolved.settings, 0);
    let mut report = |part: &str, result: Result<&str>| match result {
        Ok(what) => writeln!(stdout(), "ok      {part}: {what}"),
        Err(error) => {
            failed += 1;
            writeln!(stdout(), "FAILED  {part}: {error:#}")
        }
    };

    if let Some(nacos) = &loaded.nacos {
        let stale = loaded.stale.as_ref().map_or(Ok(()), |why| Err(anyhow!("{why:#}")));
        report("nacos", stale.and(nacos.probe().await).map(|()| "settings and registry"))?;
    }
    let db = match app::open_database(settings).await {
        Ok(db) => {
            report(
                "database",
                check_database(&db).await.map(|()| "schema, locks and durable commits"),
            )?;
            Some(db)
        }
        Err(error) => report("database", Err(error)).map(|()| None)?,
    };
    let store = check_store(&*app::object_store(settings), db.as_ref()).await;
    report("store", store.map(|()| "put, multipart put, get, ranged get and delete"))?;

    if let Some(rabbitmq) = RabbitMq::new(&settings.broker, NodeId::generate()).transpose() {
        let tried = async { rabbitmq?.exercise().await };
        report("broker", tried.await.map(|()| "declare, publish, confirm and consume"))?;
    }
    if let Some(elastic) = Elastic::new(&settings.elasticsearch, DatabaseId::generate()).transpose()
    {
        let tried = async { elastic?.exercise().await };
        report("search", tried.await.map(|()| "create, index, search and delete"))?;
    }
    ensure!(failed == 0, "{failed} of the services failed");
    Ok(())
}

async fn check_database(db: &Db) -> Result<()> {
    db.outwait_writers().await?;
    db.durability_gap().await?.map_or(Ok(()), |gap| Err(anyhow!(gap)))
}

/// It leaves no mark on the store: only a server takes one as its own.
async fn check_store(store: &dyn ObjectStore, db: Option<&Db>) -> Result<()> {
    let owner = store.owner().await?;
    if let Some(db) = db
        && let Some(why) =
            crate::drive::why_wrong_store(db, owner, db.read().instance().await?.id).await?
    {
        bail!(why);
    }
    storage::exercise(store).await
}
