//! The loop that takes jobs and runs them.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    broker::Broker,
    config,
    drive::{Drive, LEASE_TIME, Lease, Leased},
    metrics::METRICS,
    model::{OrganizationId, Result},
};

/// How often the queue is looked at without a hint.
const POLL: Duration = Duration::from_secs(5);
/// The least time between two leases that are not full, in which a stream of uploads gathers into one.
const GATHER: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Runs until `stop`, and then until the jobs in hand are done.
pub async fn run(
    drive: Arc<Drive>,
    broker: Arc<Broker>,
    settings: config::Jobs,
    stop: CancellationToken,
) {
    let mut runner = Runner {
        drive,
        broker,
        settings,
        running: JoinSet::new(),
        leases: Vec::new(),
        last: None,
        pause: None,
        gathered: Instant::now(),
    };
    while stop.run_until_cancelled(runner.step()).await.is_some() {}
    while runner.running.join_next().await.is_some() {}
}

struct Runner {
    drive: Arc<Drive>,
    broker: Arc<Broker>,
    settings: config::Jobs,
    running: JoinSet<Result<()>>,
    leases: Vec<Weak<Lease>>,
    /// Organizations take turns, and this one had the last.
    last: Option<OrganizationId>,
    /// The last pause, while the store or the database is failing.
    pause: Option<Duration>,
    gathered: Instant,
}

impl Runner {
    /// Starts one lease, or waits until there may be reason to.
    async fn step(&mut self) {
        sleep_until(self.gathered).await;
        let (workers, running) = (self.settings.workers.get(), self.running.len());
        let mut wait = POLL;
        if running < if self.pause.is_some() { 1 } else { 2 * workers } {
            // As many workers again are kept for organizations that have none, so that one's
            // large files do not keep another's waiting.
            self.leases.retain(|lease| lease.strong_count() > 0);
            let leases =
                self.leases.iter().filter_map(Weak::upgrade).filter(|_| running >= workers);
            let served: Vec<_> = leases.flat_map(|lease| lease.organizations()).collect();
            match self.lease(&served).await {
                Ok(Leased::Jobs(lease)) => {
                    if lease.is_full() {
                        wait = Duration::ZERO;
                    } else {
                        self.gathered = Instant::now() + GATHER;
                    }
                    let lease = Arc::new(lease);
                    self.last = lease.organizations().pop().or(self.last);
                    self.leases.push(Arc::downgrade(&lease));
                    self.running.spawn(perform(self.drive.clone(), lease));
                }
                Ok(Leased::NoneUntil(Some(due))) => wait = wait.min(due.time_left()),
                Ok(Leased::NoneUntil(None)) => {}
                Err(error) => return self.note(Err(error)).await,
            }
        }
        tokio::select! {
            biased;
            Some(ended) = self.running.join_next() => {
                self.note(ended.unwrap_or_else(|panic| Err(panic.into()))).await;
            }
            _ = timeout(wait, self.broker.jobs_announced()) => {}
        }
    }

    async fn lease(&self, except: &[OrganizationId]) -> Result<Leased> {
        // A lease that could not be settled would otherwise hold its jobs until it ran out.
        if self.pause.is_some() && self.running.is_empty() {
            self.drive.break_leases().await?;
        }
        self.drive.lease_jobs(self.last, except).await
    }

    /// After a fault that is no job's own, the whole queue pauses, for longer each time.
    async fn note(&mut self, result: Result<()>) {
        let Err(error) = result else {
            if self.pause.take().is_some() {
                tracing::info!("the job queue runs again");
            }
            return;
        };
        let pause =
            self.pause.map_or(self.settings.retry_delay, |last| LONGEST_PAUSE.min(2 * last));
        tracing::warn!(%error, ?pause, "the job queue is paused");
        METRICS.store_outages.inc();
        self.pause = Some(pause);
        sleep(pause).await;
    }
}

async fn perform(drive: Arc<Drive>, lease: Arc<Lease>) -> Result<()> {
    let renew = async {
        loop {
            sleep(LEASE_TIME / 3).await;
            if let Err(error) = drive.renew(&lease).await {
                tracing::warn!(%error, "cannot renew a lease");
            }
        }
    };
    tokio::select! {
        result = drive.perform(&lease) => result,
        never = renew => never,
    }
}
