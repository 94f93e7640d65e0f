//! How a caller's changes reach the writer.

use tracing::Instrument;

use super::Drive;
use crate::{
    db::{Change, Db, Tx},
    model::{ActorId, Caller, Error, OrganizationId, Result, Verdict},
};

/// The rows that long work takes at a time, between which others get their turn.
pub(super) const STEP: usize = 500;

impl Drive {
    pub(super) async fn write<C: Change>(&self, caller: &Caller, change: C) -> Result<C::Outcome> {
        write_as(&self.db, caller.organization, Some(caller.actor), change).await
    }
}

/// The change may refuse with an `Err` before it has written anything. That spoils no other.
pub(super) async fn write_as<C: Change>(
    db: &Db,
    organization: OrganizationId,
    actor: Option<ActorId>,
    change: C,
) -> Result<C::Outcome> {
    Ok(db.write(organization, By { actor, change }).await??)
}

struct By<C> {
    actor: Option<ActorId>,
    change: C,
}

impl<C: Change> Change for By<C> {
    type Outcome = Verdict<C::Outcome>;

    fn rows(&self) -> usize {
        self.change.rows()
    }

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Self::Outcome> {
        let head = tx.organization.head;
        tx.actor = self.actor;
        let result = self.change.apply(tx).await;
        tx.actor = None;
        if tx.organization.head == head { Error::verdict(result) } else { result.map(Ok) }
    }
}

/// For work of many commits, which should not stop halfway because its client has gone.
pub(super) async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work.in_current_span()).await?
}
