//! The one writer. Changes that wait while it commits share the next transaction, and so one sync.

use std::{
    any::Any, collections::BTreeMap, mem, panic::AssertUnwindSafe, sync::Arc, time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use sea_orm::{DatabaseConnection, DatabaseTransaction};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, timeout_at},
};

use super::{Tx, connect, folders::Trees, tx::Effects};
use crate::{
    broker::Broker,
    model::{Error, OrganizationId, Result},
};

/// A transaction takes no more changes once it has this many rows.
const ROWS_PER_COMMIT: usize = 2000;
/// For a whole transaction. A connection that has gone silent would otherwise stop every write.
const DEADLINE: Duration = Duration::from_secs(30);

/// A change to one organization's rows. It may be applied again after a rollback.
///
/// An `Err` rolls back its neighbours too, which are then tried alone. An ordinary refusal
/// therefore belongs in the outcome.
pub trait Change: Send + Sync + 'static {
    type Outcome: Send + 'static;

    fn rows(&self) -> usize {
        1
    }

    fn apply(&self, tx: &mut Tx<'_>) -> impl Future<Output = Result<Self::Outcome>> + Send;
}

/// A [`Change`] that can share its statements with others of its type.
pub trait Mergeable: Sized + Send + Sync + 'static {
    type Outcome: Send + 'static;

    fn rows(&self) -> usize;

    /// One outcome for each change, in order.
    fn apply_all(
        changes: &[Self],
        tx: &mut Tx<'_>,
    ) -> impl Future<Output = Result<Vec<Self::Outcome>>> + Send;
}

impl<C: Change> Mergeable for C {
    type Outcome = C::Outcome;

    fn rows(&self) -> usize {
        Change::rows(self)
    }

    async fn apply_all(changes: &[Self], tx: &mut Tx<'_>) -> Result<Vec<Self::Outcome>> {
        let mut outcomes = Vec::new();
        for change in changes {
            outcomes.push(change.apply(tx).await?);
        }
        Ok(outcomes)
    }
}

/// Waiting changes of one type, with that type erased.
trait Group: Any + Send {
    fn rows(&self) -> usize;
    /// Takes over the other's changes if they are of the same type.
    fn absorb(&mut self, other: &mut dyn Group) -> bool;
    fn apply<'a>(&'a mut self, tx: &'a mut Tx<'_>) -> BoxFuture<'a, Result<()>>;
    fn split(self: Box<Self>) -> Vec<Box<dyn Group>>;
    fn answer(self: Box<Self>, result: &Result<()>);
}

struct Waiting<C: Mergeable> {
    changes: Vec<C>,
    replies: Vec<oneshot::Sender<Result<C::Outcome>>>,
    outcomes: Vec<C::Outcome>,
}

impl<C: Mergeable> Waiting<C> {
    fn one(change: C, reply: oneshot::Sender<Result<C::Outcome>>) -> Box<dyn Group> {
        Box::new(Self { changes: vec![change], replies: vec![reply], outcomes: Vec::new() })
    }
}

impl<C: Mergeable> Group for Waiting<C> {
    fn rows(&self) -> usize {
        self.changes.iter().map(|change| change.rows().max(1)).sum()
    }

    fn absorb(&mut self, other: &mut dyn Group) -> bool {
        let Some(other) = (other as &mut dyn Any).downcast_mut::<Self>() else { return false };
        self.changes.append(&mut other.changes);
        self.replies.append(&mut other.replies);
        true
    }

    fn apply<'a>(&'a mut self, tx: &'a mut Tx<'_>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            self.outcomes = C::apply_all(&self.changes, tx).await?;
            Ok(())
        })
    }

    fn split(self: Box<Self>) -> Vec<Box<dyn Group>> {
        let pairs = self.changes.into_iter().zip(self.replies);
        pairs.map(|(change, reply)| Self::one(change, reply)).collect()
    }

    fn answer(self: Box<Self>, result: &Result<()>) {
        drop(self.changes);
        let mut outcomes = self.outcomes.into_iter();
        for reply in self.replies {
            if let Some(answer) = result.clone().map(|()| outcomes.next()).transpose() {
                let _ = reply.send(answer);
            }
        }
    }
}

/// Ordered, so that every writer takes the organizations' locks in the same order.
type Batch = BTreeMap<OrganizationId, Vec<Box<dyn Group>>>;

pub struct Writer(mpsc::UnboundedSender<(OrganizationId, Box<dyn Group>)>);

/// What a commit goes to.
pub(super) struct Outlets {
    pub writes: DatabaseConnection,
    pub broker: Arc<Broker>,
    pub trees: Arc<Trees>,
}

impl Writer {
    pub(super) fn start(outlets: Outlets) -> Self {
        let (sender, mut waiting) = mpsc::unbounded_channel::<(_, Box<dyn Group>)>();
        tokio::spawn(async move {
            while let Some(first) = waiting.recv().await {
                let (mut batch, mut rows, mut next) = (Batch::new(), 0, Some(first));
                while let Some((organization, mut group)) = next {
                    rows += group.rows();
                    let groups = batch.entry(organization).or_default();
                    if !groups.iter_mut().any(|earlier| earlier.absorb(&mut *group)) {
                        groups.push(group);
                    }
                    next = (rows < ROWS_PER_COMMIT).then(|| waiting.try_recv().ok()).flatten();
                }
                settle(&outlets, batch).await;
            }
        });
        Self(sender)
    }

    pub async fn write<C: Mergeable>(
        &self,
        organization: OrganizationId,
        change: C,
    ) -> Result<C::Outcome> {
        let (reply, answer) = oneshot::channel();
        // A failure drops `reply`, which shows below.
        let _ = self.0.send((organization, Waiting::one(change, reply)));
        answer.await.map_err(Error::internal)?
    }
}

enum Failure {
    /// The database cannot be reached, or did not say what became of the commit.
    Final(Error),
    RolledBack(Error),
}

/// Commits the batch. If it is rolled back, each change succeeds or fails alone.
async fn settle(outlets: &Outlets, mut batch: Batch) {
    let result = match commit(outlets, &mut batch).await {
        Ok(()) => Ok(()),
        Err(Failure::Final(error)) => Err(error),
        Err(Failure::RolledBack(_)) => {
            for (organization, groups) in mem::take(&mut batch) {
                for single in groups.into_iter().flat_map(Group::split) {
                    let mut alone = Batch::from([(organization, vec![single])]);
                    let result = commit(outlets, &mut alone).await;
                    answer(
                        alone,
                        &result.map_err(|(Failure::Final(e) | Failure::RolledBack(e))| e),
                    );
                }
            }
            return;
        }
    };
    answer(batch, &result);
}

fn answer(batch: Batch, result: &Result<()>) {
    batch.into_values().flatten().for_each(|group| group.answer(result));
}

/// Runs the transaction again, a few times, if it loses a deadlock.
async fn commit(outlets: &Outlets, batch: &mut Batch) -> Result<(), Failure> {
    for pause in [1, 10, 100, 1000] {
        match commit_once(outlets, batch).await {
            Err(Failure::RolledBack(Error::Internal(cause))) if cause.is::<connect::Deadlock>() => {
                tracing::info!("retrying after a deadlock");
                sleep(Duration::from_millis(pause)).await;
            }
            result => return result,
        }
    }
    commit_once(outlets, batch).await
}

async fn commit_once(
    Outlets { writes, broker, trees }: &Outlets,
    batch: &mut Batch,
) -> Result<(), Failure> {
    let deadline = Instant::now() + DEADLINE;
    let txn = by(deadline, connect::begin(writes)).await.map_err(Failure::Final)?;
    let applied = AssertUnwindSafe(by(deadline, apply(&txn, trees, batch))).catch_unwind().await;
    let panicked = |_| Err(Error::internal(anyhow::anyhow!("a change panicked")));
    let effects = match applied.unwrap_or_else(panicked) {
        Ok(effects) => effects,
        // Trying each change alone would only wait that long again.
        Err(error @ Error::Unavailable(_)) if Instant::now() >= deadline => {
            return Err(Failure::Final(error));
        }
        Err(error) => {
            // If this fails too, the connection is closed, which also rolls back.
            let _ = by(deadline, txn.rollback()).await;
            return Err(Failure::RolledBack(error));
        }
    };
    let result = by(deadline, txn.commit()).await;
    if let Err(Error::DiskFull) = result {
        return Err(Failure::RolledBack(Error::DiskFull));
    }
    for (organization, effects) in effects {
        effects.unless_rolled_back.into_iter().for_each(|action| action());
        if let (Ok(()), Some((organization, tree))) = (&result, effects.new_tree) {
            trees.remember(&organization, tree);
        }
        if effects.log_moved {
            broker.announce_events(organization);
        }
        if !effects.new_jobs.is_empty() {
            broker.announce_jobs(effects.new_jobs);
        }
    }
    result.map_err(Failure::Final)
}

async fn by<T, E: Into<Error>>(
    deadline: Instant,
    step: impl Future<Output = Result<T, E>>,
) -> Result<T> {
    timeout_at(deadline, step).await.map_err(|_| connect::away())?.map_err(Into::into)
}

async fn apply(
    txn: &DatabaseTransaction,
    trees: &Trees,
    batch: &mut Batch,
) -> Result<Vec<(OrganizationId, Effects)>> {
    let mut effects = Vec::new();
    for (&organization, groups) in batch {
        let mut tx = Tx::lock(txn, organization, trees).await?;
        for group in groups {
            group.apply(&mut tx).await?;
        }
        effects.push((organization, tx.finish().await?));
    }
    Ok(effects)
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;
    use crate::{
        db::Db,
        model::{Action, FileId},
    };

    /// Logs an event, and then ends as it is told.
    struct Probe(fn() -> Result<()>);

    impl Change for Probe {
        type Outcome = i64;

        async fn apply(&self, tx: &mut Tx<'_>) -> Result<i64> {
            let seq = tx.log(Action::Created, FileId::generate(), "a", None);
            self.0().map(|()| seq)
        }
    }

    #[tokio::test]
    async fn a_change_that_fails_spoils_no_other_and_leaves_no_gap() {
        let dir = tempfile::tempdir().unwrap();
        let db =
            Db::open(&Default::default(), &dir.path().join("db"), Arc::default()).await.unwrap();
        let id = OrganizationId::generate();
        db.create_organization(id, "a", "a", Probe(|| Ok(()))).await.unwrap();

        let endings: [fn() -> Result<()>; 5] =
            [|| Ok(()), || Err(Error::DiskFull), || Ok(()), || panic!("on purpose"), || Ok(())];
        let results = join_all(endings.map(|ending| db.write(id, Probe(ending)))).await;

        let numbers: Vec<_> = results.into_iter().map(Result::ok).collect();
        assert_eq!(numbers, [Some(2), None, Some(3), None, Some(4)]);
        let logged = db.read().events(id, 1..=10, 10).await.unwrap();
        assert_eq!(logged.iter().map(|(seq, _)| *seq).collect::<Vec<_>>(), [1, 2, 3, 4]);
    }
}
