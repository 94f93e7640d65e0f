//! Word that there is something new in the database: a job, or an event.
//!
//! The rows are the truth and their readers also poll, so a lost message only costs time.

mod rabbitmq;

use std::collections::HashMap;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{Notify, watch};

pub use self::rabbitmq::RabbitMq;
use crate::model::{JobId, OrganizationId};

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
}

impl Broker {
    pub fn new(rabbitmq: Option<RabbitMq>) -> Self {
        Self { rabbitmq, ..Self::default() }
    }

    /// Keeps RabbitMQ connected, if there is one. It never ends then.
    pub async fn run(&self) {
        if let Some(rabbitmq) = &self.rabbitmq {
            rabbitmq.run(&self.jobs).await;
        }
    }

    /// `None` without RabbitMQ.
    pub fn health(&self) -> Option<Result<(), String>> {
        self.rabbitmq.as_ref().map(RabbitMq::health)
    }

    /// Never waits. While RabbitMQ is away, the jobs are delivered in process.
    pub fn announce_jobs(&self, jobs: Vec<JobId>) {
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
        self.any_log.notify_one();
        if let Some(log) = self.logs.lock().get(&organization) {
            log.send_replace(());
        }
    }

    pub fn watch_events(&self, organization: OrganizationId) -> watch::Receiver<()> {
        self.logs.lock().entry(organization).or_default().subscribe()
    }

    /// For the one reader that follows every organization's log.
    pub async fn events_announced(&self) {
        self.any_log.notified().await;
    }
}
