//! Passwords and passcodes: slow to check, on purpose, and so rationed.

use std::{
    net::IpAddr,
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, Instant},
};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use icu_normalizer::ComposingNormalizerBorrowed;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::spawn_blocking,
    time::timeout,
};

use super::throttle::Throttle;
use crate::model::{CredentialId, Error, ErrorCode, Result, Sha256};

/// Each takes a core and 19 MiB.
const AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 4096;

/// What a guess tries to open.
pub enum Lock<'a> {
    Account(&'a str),
    ShareLink(CredentialId),
}

pub struct Passwords {
    turns: Arc<Semaphore>,
    /// The tight limits are for one address, so that a prankster there locks out nobody elsewhere.
    account_from_one_address: Throttle,
    /// A whole class may mistype a passcode.
    link_from_one_address: Throttle,
    lock_from_anywhere: Throttle,
    anything_from_one_address: Throttle,
}

/// One subscriber has a whole IPv6 network.
fn network_of(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits() >> 64 << 64,
    }
}

/// The same, however a keyboard composes it or at whatever width an input method writes it.
fn normalized(password: &str) -> String {
    let password = &password[..password.floor_char_boundary(MOST_BYTES)];
    ComposingNormalizerBorrowed::new_nfkc().normalize(password).into_owned()
}

impl Passwords {
    pub fn new() -> Self {
        Self {
            turns: Arc::new(Semaphore::new(AT_ONCE)),
            account_from_one_address: Throttle::new(10, Duration::from_secs(60)),
            link_from_one_address: Throttle::new(60, Duration::from_secs(60)),
            lock_from_anywhere: Throttle::new(100, Duration::from_secs(10)),
            anything_from_one_address: Throttle::new(300, Duration::from_secs(2)),
        }
    }

    /// `what` names it in a refusal.
    pub async fn hash(
        &self,
        what: &str,
        text: &str,
        chars: RangeInclusive<usize>,
    ) -> Result<String> {
        let text = normalized(text);
        if !chars.contains(&text.chars().count()) {
            let rule = format!("A {what} needs {} to {} characters.", chars.start(), chars.end());
            return Err(ErrorCode::InvalidInput.because(rule).into());
        }
        let turn = self.turn().await?;
        let hash = spawn_blocking(move || (Argon2::default().hash_password(text.as_bytes()), turn));
        Ok(hash.await?.0.map_err(Error::internal)?.to_string())
    }

    /// Without a hash it takes just as long to say no.
    pub async fn check(
        &self,
        lock: Lock<'_>,
        from: IpAddr,
        guess: &str,
        hash: Option<&str>,
    ) -> Result<bool> {
        let (narrow, lock) = match lock {
            Lock::Account(name) => {
                (&self.account_from_one_address, Sha256::of(&[b"a", name.as_bytes()]))
            }
            Lock::ShareLink(id) => {
                (&self.link_from_one_address, Sha256::of(&[b"s", id.0.as_bytes()]))
            }
        };
        let from = network_of(from).to_be_bytes();
        let limits = [
            (narrow, Sha256::of(&[&lock.0, &from])),
            (&self.lock_from_anywhere, lock),
            (&self.anything_from_one_address, Sha256::of(&[&from])),
        ];
        let allowed = || limits.iter().try_for_each(|(it, key)| it.check(*key, Instant::now()));
        // Again in its turn, so that many guesses at once get no further than one after another.
        allowed()?;
        let turn = self.turn().await?;
        allowed()?;
        limits.iter().for_each(|(it, key)| it.charge(*key, Instant::now()));

        let (guess, hash) = (normalized(guess), hash.and_then(|it| PasswordHash::new(it).ok()));
        let is_right = move || match hash {
            Some(hash) => Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok(),
            None => {
                let _ = std::hint::black_box(Argon2::default().hash_password(guess.as_bytes()));
                false
            }
        };
        let (is_right, _turn) = spawn_blocking(move || (is_right(), turn)).await?;
        if is_right {
            limits.iter().for_each(|(it, key)| it.refund(*key));
        }
        Ok(is_right)
    }

    /// It goes along into the work, which does not stop when the client does.
    async fn turn(&self) -> Result<OwnedSemaphorePermit> {
        let busy = |_| ErrorCode::RateLimited.because("Too many are signing in. Try again soon.");
        let turn = timeout(LONGEST_WAIT, self.turns.clone().acquire_owned()).await.map_err(busy)?;
        turn.map_err(Error::internal)
    }
}
