use std::{
    ops::{Add, Sub},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970: a number, so that every database keeps and compares it alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn now() -> Self {
        Self::floor(Utc::now())
    }

    pub fn floor(time: DateTime<Utc>) -> Self {
        Self(time.timestamp_millis())
    }

    pub fn ceil(time: DateTime<Utc>) -> Self {
        let rest = time.timestamp_subsec_nanos() % 1_000_000;
        Self(time.timestamp_millis() + i64::from(rest > 0))
    }

    /// Zero once it has passed.
    pub fn time_left(self) -> Duration {
        Duration::from_millis((self.0 - Self::now().0).try_into().unwrap_or(0))
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}
