//! A person's own account: accepting an invitation, signing in and out, changing the password.

use std::{net::IpAddr, ops::RangeInclusive, time::Duration};

use super::{
    Secret,
    credentials::{in_force, issue},
    passwords::Lock,
    people::person,
};
use crate::{
    db::{Change, Tx},
    drive::{
        Drive,
        writes::{Author, write_as},
    },
    model::{
        Account, Action, Actor, Caller, Credential, CredentialKind, Error, ErrorCode, Organization,
        Result, UserError, Verdict, parse_label, text::fold,
    },
};

const PASSWORD_CHARS: RangeInclusive<usize> = 8..=256;
const MAX_USERNAME_CHARS: usize = 100;
const SESSION_LIFE: Duration = Duration::from_hours(24);
const REMEMBERED_LIFE: Duration = Duration::from_hours(30 * 24);

pub struct SignedIn {
    pub caller: Caller,
    pub cookie: Secret,
    /// Whether the cookie is to outlast the browser's closing.
    pub remember: bool,
}

pub struct Acceptance {
    pub password: String,
    /// These two are for a first invitation. A reset leaves them as they are.
    pub username: Option<String>,
    pub name: Option<String>,
}

/// Letter case and width make no difference.
pub(super) fn parse_username(text: &str) -> Verdict<String> {
    let text = text.trim();
    let is_plain = |c: char| c.is_alphanumeric() || "._-+@".contains(c);
    let folded = (text.len() <= 4 * MAX_USERNAME_CHARS).then(|| fold(text));
    let fits = |it: &String| (1..=MAX_USERNAME_CHARS).contains(&it.chars().count());
    folded.filter(|it| fits(it) && it.chars().all(is_plain)).ok_or_else(|| {
        ErrorCode::InvalidInput.because(format!(
            "A username needs 1 to {MAX_USERNAME_CHARS} letters, digits or any of . _ - + @."
        ))
    })
}

fn wrong_password() -> UserError {
    ErrorCode::Forbidden.because("The username or the password is wrong.")
}

fn spent_invitation() -> UserError {
    ErrorCode::NotFound.because("This link has been used or has expired. Ask for a new one.")
}

impl Drive {
    pub async fn sign_in(
        &self,
        from: IpAddr,
        username: &str,
        password: &str,
        remember: bool,
    ) -> Result<SignedIn> {
        let username = parse_username(username).unwrap_or_default();
        let found = self.db.read().person_named(&username).await?;
        let person = self.check_password(from, &username, password, found).await?;
        self.open_session(person, remember).await
    }

    async fn open_session(&self, person: Actor, remember: bool) -> Result<SignedIn> {
        let (organization, author) = (person.organization, Author::Person(person.id));
        write_as(&self.db, organization, author, Open { person, remember }).await
    }

    async fn check_password(
        &self,
        from: IpAddr,
        username: &str,
        password: &str,
        person: Option<Actor>,
    ) -> Result<Actor> {
        let hash = person.as_ref().and_then(|it| Some(&*it.account.as_ref()?.password_hash));
        let is_right = self.passwords.check(Lock::Account(username), from, password, hash).await?;
        Ok(person.filter(|_| is_right).ok_or_else(wrong_password)?)
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        self.write(caller, Close(own_session(caller)?)).await
    }

    /// Ends the person's other sessions.
    pub async fn change_password(
        &self,
        caller: &Caller,
        from: IpAddr,
        current: &str,
        new: &str,
    ) -> Result<()> {
        let session = own_session(caller)?;
        let found = self.db.read().actor(caller.organization, caller.actor).await?;
        let username = found.as_ref().and_then(Actor::username).unwrap_or_default().to_owned();
        self.check_password(from, &username, current, found).await?;
        let password_hash = self.passwords.hash("password", new, PASSWORD_CHARS).await?;
        let account = Account { username, password_hash };
        self.write(caller, SetAccount { by: session, account, name: None }).await.map(drop)
    }

    /// Whom a link is for, while it can be used.
    pub async fn invitation(&self, token: &str) -> Result<Option<(Actor, Organization)>> {
        Ok(self.open_invitation(token).await?.map(|(_, person, school)| (person, school)))
    }

    async fn open_invitation(&self, token: &str) -> Result<Option<(Caller, Actor, Organization)>> {
        let found = self.find_secret(token.trim(), &[CredentialKind::Invitation]).await?;
        let Some(Ok(standing)) = found.map(in_force) else { return Ok(None) };
        let caller = standing.credential.caller;
        let person = self.db.read().actor(caller.organization, caller.actor).await?;
        Ok(person.map(|person| (caller, person, standing.organization.clone())))
    }

    /// Ends the person's sessions, and starts a new one.
    pub async fn accept_invitation(&self, token: &str, given: Acceptance) -> Result<SignedIn> {
        let (by, person, _) = self.open_invitation(token).await?.ok_or_else(spent_invitation)?;
        let (username, name) = match person.account {
            Some(account) => (account.username, None),
            None => (
                parse_username(given.username.as_deref().unwrap_or_default())?,
                given.name.as_deref().map(parse_label).transpose()?,
            ),
        };
        let password_hash =
            self.passwords.hash("password", &given.password, PASSWORD_CHARS).await?;
        let account = Account { username, password_hash };
        // The link is checked under the lock, so it works once even when it is used twice at once.
        let person = match self.write(&by, SetAccount { by, account, name }).await {
            Err(Error::Unauthenticated(_)) => Err(spent_invitation().into()),
            other => other,
        };
        self.open_session(person?, false).await
    }
}

fn own_session(caller: &Caller) -> Verdict<Caller> {
    match caller.kind {
        CredentialKind::Session => Ok(*caller),
        _ => Err(ErrorCode::Forbidden.because("This is for a person who has signed in.")),
    }
}

struct Open {
    /// As they were when the password was checked.
    person: Actor,
    remember: bool,
}

impl Change for Open {
    type Outcome = SignedIn;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<SignedIn> {
        let now = tx.read().actor(tx.organization.id, self.person.id).await?;
        let person =
            now.filter(|it| it.account == self.person.account).ok_or_else(wrong_password)?;
        if tx.organization.disabled {
            return Err(ErrorCode::Forbidden.because("This organization is disabled.").into());
        }
        let life = if self.remember { REMEMBERED_LIFE } else { SESSION_LIFE };
        let session = Credential::of(&person, CredentialKind::Session, Some(tx.now + life));
        let cookie = issue(&session, tx).await?;
        tx.log(Action::SignedIn, person.subject(), &person.name, None);
        Ok(SignedIn { caller: session.caller, cookie, remember: self.remember })
    }
}

struct Close(Caller);

impl Change for Close {
    type Outcome = ();

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<()> {
        let person = person(self.0.actor, tx).await?;
        tx.revoke(self.0.credential).await?;
        tx.log(Action::SignedOut, person.subject(), &person.name, None);
        Ok(())
    }
}

struct SetAccount {
    /// The person's session or invitation.
    by: Caller,
    account: Account,
    name: Option<String>,
}

impl Change for SetAccount {
    type Outcome = Actor;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Actor> {
        let mut person = person(self.by.actor, tx).await?;
        let is_new = person.account.replace(self.account.clone()).is_none();
        person.name = self.name.clone().unwrap_or(person.name);
        tx.update_actor(&person).await?;
        tx.revoke_all_of(person.id, CredentialKind::Invitation, None).await?;
        tx.revoke_all_of(person.id, CredentialKind::Session, Some(self.by.credential)).await?;
        let action = if is_new { Action::Joined } else { Action::PasswordChanged };
        tx.log(action, person.subject(), &person.name, None);
        Ok(person)
    }
}
