//! A person's own account. Signing in needs no credential, and gives a cookie.

use async_graphql::{Context, Object, SimpleObject};

use super::{
    account::{Role, Viewer},
    error::{Result, UserError, halves},
    scope::{CookieChange, CookieSlot, Scope, Session, drive_of},
};
use crate::{
    drive::accounts::{Acceptance, SignedIn},
    model::{self, ErrorCode},
};

#[derive(Default)]
pub struct InvitationQuery;

#[Object]
impl InvitationQuery {
    /// Whom an invitation or reset link is for. Null once used or expired. It needs no credential.
    async fn invitation(&self, ctx: &Context<'_>, token: String) -> Result<Option<Invitation>> {
        Ok(drive_of(ctx).invitation(&token).await?.map(|(person, organization)| Invitation {
            organization_name: organization.name,
            username: person.username().map(Into::into),
            role: person.role.into(),
            name: person.name,
        }))
    }
}

/// What the holder of an invitation or reset link is told.
#[derive(SimpleObject)]
pub struct Invitation {
    /// Where they are invited to.
    organization_name: String,
    /// As the admin gave it.
    name: String,
    /// Set if the link resets a password.
    username: Option<String>,
    /// What they may do.
    role: Role,
}

#[derive(Default)]
pub struct SignInMutation;

#[Object]
impl SignInMutation {
    /// Sets an HttpOnly cookie, for a day or with `remember` for 30. It needs no credential.
    async fn sign_in(
        &self,
        ctx: &Context<'_>,
        username: String,
        #[graphql(secret)] password: String,
        #[graphql(default)] remember: bool,
    ) -> Result<SignInResult> {
        let from = Session::of(ctx).address;
        SignInResult::of(ctx, drive_of(ctx).sign_in(from, &username, &password, remember)).await
    }

    /// Sets the password, of 8 to 256 characters, and signs in. `username` and `name` are for a
    /// first invitation; a username is unique among all organizations. It needs no credential.
    async fn accept_invitation(
        &self,
        ctx: &Context<'_>,
        token: String,
        #[graphql(secret)] password: String,
        username: Option<String>,
        name: Option<String>,
    ) -> Result<SignInResult> {
        let given = Acceptance { password, username, name };
        SignInResult::of(ctx, drive_of(ctx).accept_invitation(&token, given)).await
    }

    /// Ends the cookie's session, with its links and subscriptions.
    async fn sign_out(&self, ctx: &Context<'_>) -> Result<Done> {
        let scope = Scope::of(ctx)?;
        let (done, error) = halves(scope.drive.sign_out(&scope.caller).await)?;
        if let (Some(()), Some(slot)) = (done, &Session::of(ctx).cookie) {
            *slot.lock() = Some(CookieChange::Clear);
        }
        Ok(Done { error })
    }

    /// Ends the person's other sessions.
    async fn change_password(
        &self,
        ctx: &Context<'_>,
        #[graphql(secret)] current: String,
        #[graphql(secret)] new: String,
    ) -> Result<Done> {
        let (scope, from) = (Scope::of(ctx)?, Session::of(ctx).address);
        let result = scope.drive.change_password(&scope.caller, from, &current, &new).await;
        Ok(Done { error: halves(result)?.1 })
    }
}

/// Exactly one of `viewer` and `error` is set.
#[derive(SimpleObject)]
pub struct SignInResult {
    /// Who is now signed in.
    viewer: Option<Viewer>,
    /// The same for an unknown username and a wrong password.
    error: Option<UserError>,
}

impl SignInResult {
    async fn of(
        ctx: &Context<'_>,
        signing_in: impl Future<Output = model::Result<SignedIn>>,
    ) -> Result<Self> {
        let no_cookie = || ErrorCode::InvalidInput.because("Sign in by a JSON request over HTTP.");
        let slot: &CookieSlot = Session::of(ctx).cookie.as_ref().ok_or_else(no_cookie)?;
        let (signed_in, error) = halves(signing_in.await)?;
        let viewer = signed_in.map(|SignedIn { caller, cookie, remember }| {
            let until = cookie.expires_at.filter(|_| remember);
            *slot.lock() = Some(CookieChange::Set { value: cookie.text, until });
            Viewer(Scope::new(drive_of(ctx).clone(), caller))
        });
        Ok(Self { viewer, error })
    }
}

/// The result of a change that has nothing to show.
#[derive(SimpleObject)]
pub struct Done {
    /// Null if it was done.
    error: Option<UserError>,
}
