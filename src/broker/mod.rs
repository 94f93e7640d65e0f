//! Word that there is something new in the database: a job, or an event. Between
//! nodes it also carries byte progress.
//!
//! The rows are the truth and their readers also poll, so a lost message only costs time.

mod fanout;
mod rabbitmq;

use std::collections::HashMap;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{Notify, broadcast, watch};

pub use self::rabbitmq::RabbitMq;
use crate::model::{DatabaseId, JobId, NodeId, OrganizationId};

/// A job that has had all its tries.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeadLetter {
    pub job: JobId,
    pub organization: OrganizationId,
    pub object_key: String,
    pub tries: i32,
    pub failure: String,
}

/// By default it delivers in process.
#[derive(Default)]
pub struct Broker {
    rabbitmq: Option<RabbitMq>,
    jobs: Notify,
    logs: Mutex<HashMap<OrganizationId, watch::Sender<()>>>,
    any_log: Notify,
    fanout: fanout::Fanout,
}

impl Broker {
    pub fn new(rabbitmq: Option<RabbitMq>) -> Self {
        Self { rabbitmq, ..Self::default() }
    }

    /// Keeps RabbitMQ connected, if there is one. It never ends then.
    pub async fn run(&self, database: DatabaseId) {
        if let Some(rabbitmq) = &self.rabbitmq {
            rabbitmq.run(self, database).await;
        }
    }

    /// `None` without RabbitMQ.
    pub fn health(&self) -> Option<Result<(), String>> {
        self.rabbitmq.as_ref().map(RabbitMq::health)
    }

    /// Never waits. While RabbitMQ is away, the jobs are delivered in process.
    pub fn announce_jobs(&self, jobs: Vec<(Option<NodeId>, JobId)>) {
        if !self.rabbitmq.as_ref().is_some_and(|rabbitmq| rabbitmq.send_jobs(jobs)) {
            self.jobs.notify_one();
        }
    }

    /// Also returns for an announcement that came since the last call.
    pub async fn jobs_announced(&self) {
        self.jobs.notified().await;
    }

    pub fn bury(&self, letter: DeadLetter) {
        tracing::error!(job = %letter.job, failure = letter.failure, "a file is FAILED");
        if let Some(rabbitmq) = &self.rabbitmq {
            rabbitmq.send_dead_letter(letter);
        }
    }

    pub fn announce_events(&self, organization: OrganizationId) {
        self.fanout.send(|notice| notice.logs.extend([organization]));
        self.wake_readers(organization);
    }

    fn wake_readers(&self, organization: OrganizationId) {
        self.any_log.notify_one();
        if let Some(log) = self.logs.lock().get(&organization) {
            log.send_replace(());
        }
    }

    /// Without other nodes, nothing is sent to them.
    pub fn set_has_peers(&self, has_peers: bool) {
        self.fanout.set_has_peers(has_peers && self.rabbitmq.is_some());
    }

    pub fn share_progress(&self, report: serde_json::Value) {
        self.fanout.send(|notice| notice.add_progress(report));
    }

    /// What other nodes share from now on.
    pub fn shared_progress(&self) -> broadcast::Receiver<serde_json::Value> {
        self.fanout.progress.subscribe()
    }

    pub fn watch_events(&self, organization: OrganizationId) -> watch::Receiver<()> {
        self.logs.lock().entry(organization).or_default().subscribe()
    }

    /// For the one reader that follows every organization's log.
    pub async fn events_announced(&self) {
        self.any_log.notified().await;
    }
}
