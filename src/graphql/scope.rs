//! What resolvers work with: the request's session, and loaders for related objects.

use std::{collections::HashMap, hash::Hash, net::IpAddr, sync::Arc};

use async_graphql::Context;
use dataloader::{BatchFn, cached::Loader};
use futures::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::error::Result;
use crate::{
    drive::{Drive, PageRequest, Part, Transfer},
    model::{
        self, Actor, ActorId, Caller, Error, File, FileId, Organization, OrganizationId, Timestamp,
        Tree, Version,
    },
};

/// What the transport knows of a request.
pub struct Session {
    pub caller: Option<Caller>,
    pub address: IpAddr,
    /// Set for a caller's mutation.
    pub transfer: Option<Transfer>,
    /// The file parts, by their place.
    pub parts: Vec<Part>,
    /// Set where the answer can carry a cookie.
    pub cookie: Option<CookieSlot>,
}

pub type CookieSlot = Arc<Mutex<Option<CookieChange>>>;

pub enum CookieChange {
    /// Without a time, it goes when the browser is closed.
    Set {
        value: String,
        until: Option<Timestamp>,
    },
    Clear,
}

impl Session {
    pub fn new(caller: Option<Caller>, address: IpAddr) -> Self {
        Self { caller, address, transfer: None, parts: Vec::new(), cookie: None }
    }

    pub(super) fn of<'a>(ctx: &Context<'a>) -> &'a Self {
        ctx.data_unchecked()
    }
}

/// For the few root fields that need no credential.
pub fn drive_of<'a>(ctx: &Context<'a>) -> &'a Arc<Drive> {
    ctx.data_unchecked()
}

/// Lives as long as one root field's result or one event, so what its loaders cache is never stale.
///
/// Its reads are boxed, because the library gives every field of a type the room of the largest.
pub struct Scope {
    pub drive: Arc<Drive>,
    pub caller: Caller,
    tree: OnceCell<Tree>,
    organizations: Related<OrganizationId, Organization>,
    actors: Related<ActorId, Actor>,
    files: Related<FileId, File>,
    versions: Related<FileId, Vec<Version>>,
}

impl Scope {
    /// Every other root field starts here, so none answers without a credential.
    pub fn of(ctx: &Context<'_>) -> Result<Arc<Self>> {
        let caller = Session::of(ctx).caller.ok_or_else(Error::no_credential)?;
        Ok(Self::new(drive_of(ctx).clone(), caller))
    }

    pub fn renewed(&self) -> Arc<Self> {
        Self::new(self.drive.clone(), self.caller)
    }

    pub fn new(drive: Arc<Drive>, caller: Caller) -> Arc<Self> {
        Arc::new(Self {
            drive,
            caller,
            tree: OnceCell::new(),
            organizations: Related::new(|drive, caller, ids| {
                async move {
                    let found = drive.organizations(caller, ids).await?;
                    Ok(found.into_iter().map(|it| (it.id, it)).collect())
                }
                .boxed()
            }),
            actors: Related::new(|drive, caller, ids| {
                async move {
                    Ok(drive.actors(caller, ids).await?.into_iter().map(|it| (it.id, it)).collect())
                }
                .boxed()
            }),
            files: Related::new(|drive, caller, ids| drive.files(caller, ids).boxed()),
            versions: Related::new(|drive, caller, ids| {
                async move {
                    let all = drive.versions(caller, ids).await?;
                    let groups = all.chunk_by(|a, b| a.file == b.file);
                    Ok(groups.map(|own| (own[0].file, own.to_vec())).collect())
                }
                .boxed()
            }),
        })
    }

    /// It is read on first use, and so after the root field has done its work.
    pub async fn tree(&self) -> Result<&Tree> {
        Ok(self.tree.get_or_try_init(|| self.drive.tree(&self.caller)).boxed().await?)
    }

    pub async fn organization(&self, id: OrganizationId) -> Result<Organization> {
        self.organizations.load(self, id).await?.ok_or_else(|| missing("an organization"))
    }

    pub async fn actor(&self, id: ActorId) -> Result<Actor> {
        self.actors.load(self, id).await?.ok_or_else(|| missing("an actor"))
    }

    pub async fn file(&self, id: FileId) -> Result<Option<File>> {
        self.files.load(self, id).await
    }

    pub async fn versions(&self, id: FileId) -> Result<Vec<Version>> {
        Ok(self.versions.load(self, id).await?.unwrap_or_default())
    }
}

fn missing(what: &str) -> super::error::Failure {
    Error::internal(anyhow::anyhow!("a row names {what} that does not exist")).into()
}

type Fetch<K, V> =
    for<'a> fn(&'a Drive, &'a Caller, &'a [K]) -> BoxFuture<'a, model::Result<HashMap<K, V>>>;
type Loaded<V> = model::Result<Option<V>>;

trait Key: Copy + Eq + Hash + std::fmt::Debug + Send + Sync {}
impl<K: Copy + Eq + Hash + std::fmt::Debug + Send + Sync> Key for K {}

/// A loader that is set up on first use, since most scopes use none.
struct Related<K: Key, V: Clone + Send> {
    fetch: Fetch<K, V>,
    loader: std::sync::OnceLock<Loader<K, Loaded<V>, Batch<K, V>>>,
}

impl<K: Key, V: Clone + Send> Related<K, V> {
    fn new(fetch: Fetch<K, V>) -> Self {
        Self { fetch, loader: std::sync::OnceLock::new() }
    }

    async fn load(&self, scope: &Scope, key: K) -> Result<Option<V>> {
        let loader = self.loader.get_or_init(|| {
            let batch =
                Batch { drive: scope.drive.clone(), caller: scope.caller, fetch: self.fetch };
            Loader::new(batch).with_max_batch_size(PageRequest::MAX_SIZE)
        });
        Ok(loader.try_load(key).boxed().await??)
    }
}

struct Batch<K, V> {
    drive: Arc<Drive>,
    caller: Caller,
    fetch: Fetch<K, V>,
}

impl<K: Key, V: Clone + Send> BatchFn<K, Loaded<V>> for Batch<K, V> {
    async fn load(&mut self, keys: &[K]) -> HashMap<K, Loaded<V>> {
        let found = (self.fetch)(&self.drive, &self.caller, keys).await;
        let own = |key| found.as_ref().map(|all| all.get(key).cloned()).map_err(Clone::clone);
        keys.iter().map(|key| (*key, own(key))).collect()
    }
}
