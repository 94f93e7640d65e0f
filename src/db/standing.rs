//! Looking up credentials, which every request and every subscriber does again and again.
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
    entities::{credential, organization},
};
use crate::model::{Credential, CredentialId, Error, Organization, Result, Sha256};

/// Everyone waits for this one query, so a connection that has gone silent must not hold it.
const PATIENCE: Duration = Duration::from_secs(15);

/// How a credential is named: by its secret's hash, or by its id in something already verified.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lookup {
    Hash(Sha256),
    Id(CredentialId),
}

/// A credential, and its organization as it is now.
pub struct Standing {
    pub credential: Credential,
    pub organization: Organization,
}

type Reply = oneshot::Sender<Result<Option<Arc<Standing>>>>;

pub(super) struct Lookups(mpsc::UnboundedSender<(Lookup, Reply)>);

impl Lookups {
    pub fn start(readers: DatabaseConnection) -> Self {
        let (sender, mut asked) = mpsc::unbounded_channel::<(Lookup, Reply)>();
        tokio::spawn(async move {
            let mut waiting = Vec::new();
            while asked.recv_many(&mut waiting, CHUNK).await > 0 {
                let wanted = waiting.iter().map(|(lookup, _)| *lookup).collect();
                let found = tokio::time::timeout(PATIENCE, find(&readers, wanted)).await;
                let found = found.unwrap_or_else(|_| Err(connect::away()));
                for (lookup, reply) in waiting.drain(..) {
                    let own = found.as_ref().map(|found| found.get(&lookup).cloned());
                    let _ = reply.send(own.map_err(Clone::clone));
                }
            }
        });
        Self(sender)
    }

    pub async fn get(&self, lookup: Lookup) -> Result<Option<Arc<Standing>>> {
        let (reply, answer) = oneshot::channel();
        // A failure drops `reply`, which shows below.
        let _ = self.0.send((lookup, reply));
        answer.await.map_err(Error::internal)?
    }
}

async fn find(
    readers: &DatabaseConnection,
    wanted: HashSet<Lookup>,
) -> Result<HashMap<Lookup, Arc<Standing>>> {
    let (mut hashes, mut ids) = (Vec::new(), Vec::new());
    for lookup in wanted {
        match lookup {
            Lookup::Hash(hash) => hashes.push(hash),
            Lookup::Id(id) => ids.push(id),
        }
    }
    // An empty list in an OR would make the database read the whole table.
    let by_hash = (!hashes.is_empty()).then(|| credential::Column::Hash.is_in(hashes));
    let by_id = (!ids.is_empty()).then(|| credential::Column::Id.is_in(ids));
    let any = Condition::any().add_option(by_hash).add_option(by_id);
    let owner = credential::Entity::belongs_to(organization::Entity)
        .from(credential::Column::Organization)
        .to(organization::Column::Id);
    let keys = credential::Entity::find().join(JoinType::InnerJoin, owner.into()).filter(any);

    let mut found = HashMap::new();
    for (key, organization) in keys.select_also(organization::Entity).all(readers).await? {
        let Some(organization) = organization else { continue };
        let (id, hash) = (key.id, key.hash);
        let (credential, organization) = (key.into(), organization.into());
        let standing = Arc::new(Standing { credential, organization });
        found.extend(hash.map(|hash| (Lookup::Hash(hash), standing.clone())));
        found.insert(Lookup::Id(id), standing);
    }
    Ok(found)
}
