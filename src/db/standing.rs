//! Looking up keys, which every request and every subscriber does again and again.
//!
//! Lookups that wait together share one query. It starts after they were all asked for, so the
//! answer is never stale.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use sea_orm::{
    ColumnTrait, Condition, DatabaseConnection, EntityTrait, JoinType, QueryFilter, QuerySelect,
};
use tokio::sync::{mpsc, oneshot};

use super::{
    CHUNK, connect,
    entities::{api_key, organization},
};
use crate::model::{Caller, Error, KeyId, Organization, Result, Sha256};

/// Everyone waits for this one query, so a connection that has gone silent must not hold it.
const PATIENCE: Duration = Duration::from_secs(15);

/// How a key is named: by its secret's hash, or by its id in something already verified.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Credential {
    Hash(Sha256),
    Id(KeyId),
}

/// A key's caller, and its organization as it is now.
pub struct Standing {
    pub caller: Caller,
    pub organization: Organization,
}

type Reply = oneshot::Sender<Result<Option<Arc<Standing>>>>;

pub(super) struct Lookups(mpsc::UnboundedSender<(Credential, Reply)>);

impl Lookups {
    pub fn start(readers: DatabaseConnection) -> Self {
        let (sender, mut asked) = mpsc::unbounded_channel::<(Credential, Reply)>();
        tokio::spawn(async move {
            let mut waiting = Vec::new();
            while asked.recv_many(&mut waiting, CHUNK).await > 0 {
                let wanted = waiting.iter().map(|(credential, _)| *credential).collect();
                let found = tokio::time::timeout(PATIENCE, find(&readers, wanted)).await;
                let found = found.unwrap_or_else(|_| Err(connect::away()));
                for (credential, reply) in waiting.drain(..) {
                    let own = found.as_ref().map(|found| found.get(&credential).cloned());
                    let _ = reply.send(own.map_err(Clone::clone));
                }
            }
        });
        Self(sender)
    }

    pub async fn get(&self, credential: Credential) -> Result<Option<Arc<Standing>>> {
        let (reply, answer) = oneshot::channel();
        // A failure drops `reply`, which shows below.
        let _ = self.0.send((credential, reply));
        answer.await.map_err(Error::internal)?
    }
}

async fn find(
    readers: &DatabaseConnection,
    wanted: HashSet<Credential>,
) -> Result<HashMap<Credential, Arc<Standing>>> {
    let (mut hashes, mut ids) = (Vec::new(), Vec::new());
    for credential in wanted {
        match credential {
            Credential::Hash(hash) => hashes.push(hash),
            Credential::Id(id) => ids.push(id),
        }
    }
    // An empty list in an OR would make the database read the whole table.
    let by_hash = (!hashes.is_empty()).then(|| api_key::Column::Hash.is_in(hashes));
    let by_id = (!ids.is_empty()).then(|| api_key::Column::Id.is_in(ids));
    let any = Condition::any().add_option(by_hash).add_option(by_id);
    let owner = api_key::Entity::belongs_to(organization::Entity)
        .from(api_key::Column::Organization)
        .to(organization::Column::Id);
    let keys = api_key::Entity::find().join(JoinType::InnerJoin, owner.into()).filter(any);

    let mut found = HashMap::new();
    for (key, organization) in keys.select_also(organization::Entity).all(readers).await? {
        let Some(organization) = organization else { continue };
        let caller = Caller { key: key.id, organization: key.organization, role: key.role };
        let standing = Arc::new(Standing { caller, organization: organization.into() });
        found.insert(Credential::Hash(key.hash), standing.clone());
        found.insert(Credential::Id(key.id), standing);
    }
    Ok(found)
}
