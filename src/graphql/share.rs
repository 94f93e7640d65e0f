//! Share links as their organization sees them.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    account::Actor,
    error::{Result, UserError, halves},
    file::File,
    folder::Folder,
    paging::{connection, forwards},
    scalars::DateTime,
    scope::Scope,
};
use crate::{
    drive,
    model::{self, created_at, given_id},
};

#[derive(Default)]
pub struct ShareQuery;

#[Object]
impl ShareQuery {
    /// For editors and admins. Those that have not expired, newest first: of one file or folder, or all.
    async fn share_links(
        &self,
        ctx: &Context<'_>,
        file_id: Option<ID>,
        folder_id: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
        offset: Option<i32>,
    ) -> Result<ShareLinkConnection> {
        let (scope, page) = (Scope::of(ctx)?, forwards(first, after, offset));
        let showing = file_id.or(folder_id).map(|id| given_id(&id));
        let listing = scope.drive.share_links(&scope.caller, showing, &page).await?;
        Ok(listing.map(|link| ShareLink { link, scope: scope.clone() }).into())
    }
}

#[derive(Default)]
pub struct ShareMutation;

#[Object]
impl ShareMutation {
    /// Lets anyone with the link read one file, or one folder and all below it. They always get what
    /// is there now, later replacements and additions included. A passcode has 4 to 64 characters.
    async fn create_share_link(
        &self,
        ctx: &Context<'_>,
        file_id: Option<ID>,
        folder_id: Option<ID>,
        expires_at: Option<DateTime>,
        #[graphql(secret)] passcode: Option<String>,
    ) -> Result<ShareLinkResult> {
        let (scope, until) = (Scope::of(ctx)?, expires_at.map(Into::into));
        let shown = (file_id.map(|id| given_id(&id)), folder_id.map(|id| given_id(&id)));
        let made = scope.drive.share(&scope.caller, shown, until, passcode.as_deref()).await;
        ShareLinkResult::new(made, scope)
    }

    /// The download links that its visitors hold end with it.
    async fn revoke_share_link(&self, ctx: &Context<'_>, id: ID) -> Result<ShareLinkResult> {
        let scope = Scope::of(ctx)?;
        ShareLinkResult::new(scope.drive.unshare(&scope.caller, given_id(&id)).await, scope)
    }
}

pub struct ShareLink {
    link: drive::ShareLink,
    scope: Arc<Scope>,
}

/// A link for people outside the organization. It does not work while what it shows is in the trash.
#[Object]
impl ShareLink {
    /// Never changes.
    async fn id(&self) -> ID {
        self.link.id.into()
    }

    /// Its public page. The part after `#share=` is the token for `shared`.
    async fn url(&self) -> &str {
        &self.link.url
    }

    /// Null if it shows a folder.
    async fn file(&self) -> Result<Option<File>> {
        let Some(id) = self.link.file else { return Ok(None) };
        Ok(self.scope.file(id).await?.map(|file| File::new(file, &self.scope)))
    }

    /// Null if it shows a file.
    async fn folder(&self) -> Result<Option<Folder>> {
        let Some(id) = self.link.folder else { return Ok(None) };
        Folder::find(id, &self.scope).await
    }

    /// The passcode itself cannot be shown again.
    async fn has_passcode(&self) -> bool {
        self.link.has_passcode
    }

    /// Who made it.
    async fn creator(&self) -> Result<Actor> {
        Ok(self.scope.actor(self.link.creator).await?.into())
    }

    /// When it was made.
    async fn created_at(&self) -> DateTime {
        created_at(self.link.id.0).into()
    }

    /// Null if it works until it is revoked.
    async fn expires_at(&self) -> Option<DateTime> {
        self.link.expires_at.map(Into::into)
    }
}

connection!(ShareLinkConnection, ShareLink);

/// Exactly one of `shareLink` and `error` is set.
#[derive(SimpleObject)]
pub struct ShareLinkResult {
    /// The link that was made or revoked.
    share_link: Option<ShareLink>,
    /// Why nothing was changed.
    error: Option<UserError>,
}

impl ShareLinkResult {
    fn new(result: model::Result<drive::ShareLink>, scope: Arc<Scope>) -> Result<Self> {
        let (link, error) = halves(result)?;
        Ok(Self { share_link: link.map(|link| ShareLink { link, scope }), error })
    }
}
