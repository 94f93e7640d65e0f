use std::time::Duration;

use super::{NodeId, Timestamp};

/// How often a running node says so.
pub const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Node {
    pub id: NodeId,
    /// Where other nodes reach it.
    pub url: Option<String>,
    /// `None` after an orderly stop.
    pub seen_at: Option<Timestamp>,
    pub draining: bool,
}

impl Node {
    pub fn is_running(&self) -> bool {
        self.seen_at.is_some_and(|time| Timestamp::now() < time + 3 * HEARTBEAT)
    }
}
