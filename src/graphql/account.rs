use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};

use super::{error::Result, scalars::ByteCount, scope::Scope};
use crate::model;

#[derive(Default)]
pub struct ViewerQuery;

#[Object]
impl ViewerQuery {
    /// Whoever the credential stands for.
    async fn viewer(&self, ctx: &Context<'_>) -> Result<Viewer> {
        Ok(Viewer(Scope::of(ctx)?))
    }
}

pub struct Viewer(Arc<Scope>);

/// Whoever a credential stands for.
#[Object]
impl Viewer {
    /// The id of the API key.
    async fn id(&self) -> ID {
        self.0.caller.key.into()
    }

    /// The one organization whose files it can reach.
    async fn organization(&self) -> Result<Organization> {
        Ok(self.0.organization(self.0.caller.organization).await?.into())
    }

    /// What it may do there.
    async fn role(&self) -> Role {
        self.0.caller.role.into()
    }
}

/// What a credential may do.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::Role")]
pub enum Role {
    /// Everything.
    Admin,
    /// Read and change files.
    Editor,
    /// Read files.
    Viewer,
}

/// A school or other body. It can neither see nor infer another's files.
#[derive(SimpleObject)]
pub struct Organization {
    /// Never changes.
    id: ID,
    /// Set by the operator.
    name: String,
    /// Distinct content held, trash included: identical files count once.
    used_bytes: ByteCount,
}

impl From<model::Organization> for Organization {
    fn from(it: model::Organization) -> Self {
        Self { id: it.id.into(), name: it.name, used_bytes: ByteCount(it.used_bytes as u64) }
    }
}
