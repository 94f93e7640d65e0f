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
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use super::throttle::Throttle;
use crate::model::{Error, ErrorCode, Result, Sha256};

/// Each takes a core and 19 MiB.
const AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 4096;

pub struct Passwords {
    turns: Arc<Semaphore>,
    /// The tight limit is for one address, so that a prankster there locks out nobody elsewhere.
    from_one_address: Throttle,
    from_anywhere: Throttle,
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
            from_one_address: Throttle::new(10, Duration::from_secs(60)),
            from_anywhere: Throttle::new(100, Duration::from_secs(10)),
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
        let hash = self.in_turn(move || Argon2::default().hash_password(text.as_bytes())).await?;
        Ok(hash.map_err(Error::internal)?.to_string())
    }

    /// `lock` names what is being opened. Without a hash it takes just as long to say no.
    pub async fn check(
        &self,
        lock: &[u8],
        from: IpAddr,
        guess: &str,
        hash: Option<&str>,
    ) -> Result<bool> {
        let wide = Sha256::of(&[lock]);
        let narrow = Sha256::of(&[&wide.0, from.to_string().as_bytes()]);
        self.from_one_address.charge(narrow, Instant::now())?;
        self.from_anywhere
            .charge(wide, Instant::now())
            .inspect_err(|_| self.from_one_address.refund(narrow))?;

        let (guess, hash) = (normalized(guess), hash.and_then(|it| PasswordHash::new(it).ok()));
        let is_right = self.in_turn(move || match hash {
            Some(hash) => Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok(),
            None => {
                let _ = std::hint::black_box(Argon2::default().hash_password(guess.as_bytes()));
                false
            }
        });
        let is_right = is_right.await;
        if !matches!(is_right, Ok(false)) {
            self.from_one_address.refund(narrow);
            self.from_anywhere.refund(wide);
        }
        is_right
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let busy = |_| ErrorCode::RateLimited.because("Too many are signing in. Try again soon.");
        let turn = timeout(LONGEST_WAIT, self.turns.clone().acquire_owned()).await.map_err(busy)?;
        // The turn goes along, because the work does not stop when the client does.
        Ok(spawn_blocking(move || (work(), turn)).await?.0)
    }
}
