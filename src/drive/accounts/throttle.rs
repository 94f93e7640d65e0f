//! Limits on guessing. They are kept in memory, by each server for itself.

use std::{
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use lru::LruCache;
use parking_lot::Mutex;

use crate::model::{ErrorCode, Sha256, Verdict};

/// Filling it, to push a key out, takes as many slow hashes.
const KEYS: NonZeroUsize = NonZeroUsize::new(200_000).unwrap();

/// Allows `burst` wrong guesses for a key, and then one for each `interval`.
pub struct Throttle {
    burst: u32,
    interval: Duration,
    /// When each key's guesses will all have been forgiven.
    debts: Mutex<LruCache<Sha256, Instant>>,
}

impl Throttle {
    pub fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, debts: Mutex::new(LruCache::sparse(KEYS)) }
    }

    pub fn check(&self, key: Sha256, now: Instant) -> Verdict<()> {
        let debt = self.debts.lock().get(&key).map_or(Duration::ZERO, |until| *until - now);
        let wait = debt.saturating_sub(self.interval * (self.burst - 1));
        if !wait.is_zero() {
            let seconds = wait.as_secs_f32().ceil();
            let why = format!("Too many wrong tries. Try again in {seconds} seconds.");
            return Err(ErrorCode::RateLimited.because(why));
        }
        Ok(())
    }

    /// A guess is charged before it is checked, and refunded if it was right.
    pub fn charge(&self, key: Sha256, now: Instant) {
        let mut debts = self.debts.lock();
        let until = debts.get_or_insert_mut(key, || now);
        *until = now.max(*until) + self.interval;
    }

    pub fn refund(&self, key: Sha256) {
        if let Some(until) = self.debts.lock().get_mut(&key) {
            *until -= self.interval;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_and_then_one_guess_an_interval() {
        let minute = Duration::from_secs(60);
        let (throttle, key, start) = (Throttle::new(3, minute), Sha256([1; 32]), Instant::now());
        let allowed = |now| {
            (0..10)
                .filter(|_| throttle.check(key, now).map(|()| throttle.charge(key, now)).is_ok())
                .count()
        };
        assert_eq!(allowed(start), 3);
        assert!(throttle.check(Sha256([2; 32]), start).is_ok());
        assert_eq!(allowed(start + minute), 1);
        throttle.refund(key);
        assert_eq!(allowed(start + minute), 1);
        assert_eq!(allowed(start + 100 * minute), 3);
    }
}
