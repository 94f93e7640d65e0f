//! Runs the search indexer whenever a log has moved.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    broker::Broker,
    db::Db,
    drive::Drive,
    search::{Elastic, Indexer},
};

/// How often the logs and the index are looked at without a hint.
const POLL: Duration = Duration::from_secs(2);
/// The wait after a hint, in which changes gather into one request.
const GATHER: Duration = Duration::from_millis(200);

pub async fn run(elastic: Arc<Elastic>, db: Arc<Db>, broker: Arc<Broker>, drive: Arc<Drive>) {
    let mut indexer = Indexer::new(elastic.clone(), db);
    loop {
        let leads = drive.leads();
        if !indexer.round(leads).await {
            sleep(POLL).await;
            continue;
        }
        if !leads && elastic.is_awaited() {
            sleep(GATHER / 4).await;
            continue;
        }
        let gathered = async {
            broker.events_announced().await;
            sleep(GATHER).await;
        };
        tokio::select! {
            () = elastic.wanted() => {}
            () = gathered => {}
            () = sleep(if indexer.is_building() { GATHER } else { POLL }) => {}
        }
    }
}
