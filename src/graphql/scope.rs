//! What resolvers work with: the request's session, and loaders for related objects.

use std::{collections::HashMap, sync::Arc};

use async_graphql::Context;
use dataloader::{BatchFn, cached::Loader};

use super::error::Result;
use crate::{
    drive::{Drive, Part, Transfer},
    model::{self, Caller, Error, Organization, OrganizationId},
};

/// What the transport knows of a request.
#[derive(Default)]
pub struct Session {
    pub caller: Option<Caller>,
    /// Set for a caller's mutation.
    pub transfer: Option<Transfer>,
    /// The file parts, by their place.
    pub parts: Vec<Part>,
}

impl Session {
    pub(super) fn of<'a>(ctx: &Context<'a>) -> &'a Self {
        ctx.data_unchecked()
    }
}

/// Lives as long as one root field's result or one event, so what its loaders cache is never stale.
pub struct Scope {
    pub drive: Arc<Drive>,
    pub caller: Caller,
    organizations: Loader<OrganizationId, model::Result<Organization>, Organizations>,
}

impl Scope {
    /// Every root field starts here, so none answers without a credential.
    pub fn of(ctx: &Context<'_>) -> Result<Arc<Self>> {
        let caller = Session::of(ctx).caller.ok_or_else(Error::no_credential)?;
        Ok(Self::new(ctx.data_unchecked::<Arc<Drive>>().clone(), caller))
    }

    pub fn renewed(&self) -> Arc<Self> {
        Self::new(self.drive.clone(), self.caller)
    }

    fn new(drive: Arc<Drive>, caller: Caller) -> Arc<Self> {
        let organizations = Loader::new(Organizations { drive: drive.clone(), caller });
        Arc::new(Self { drive, caller, organizations })
    }

    pub async fn organization(&self, id: OrganizationId) -> Result<Organization> {
        Ok(self.organizations.try_load(id).await??)
    }
}

struct Organizations {
    drive: Arc<Drive>,
    caller: Caller,
}

impl BatchFn<OrganizationId, model::Result<Organization>> for Organizations {
    async fn load(
        &mut self,
        ids: &[OrganizationId],
    ) -> HashMap<OrganizationId, model::Result<Organization>> {
        match self.drive.organizations(&self.caller, ids).await {
            Ok(found) => found.into_iter().map(|it| (it.id, Ok(it))).collect(),
            Err(error) => ids.iter().map(|id| (*id, Err(error.clone()))).collect(),
        }
    }
}
