use std::{fmt, str::FromStr};

use uuid::Uuid;

use super::{BlobId, Epoch, ErrorCode, FileId, Organization, Status, UserError, token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Created,
    Renamed,
    StatusChanged,
    Trashed,
    Restored,
    Purged,
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    File(EventKind, FileId),
    /// Logged once, however many files share the blob.
    Status {
        blob: BlobId,
        status: Status,
        revision: i32,
    },
}

/// A place in an organization's log: just after event `seq`.
#[derive(Clone, Copy, Debug)]
pub struct EventCursor {
    pub epoch: Epoch,
    pub seq: i64,
    /// A status event is delivered once for each file. This is the last file it has reached.
    pub within: Option<FileId>,
}

impl EventCursor {
    pub fn head_of(organization: &Organization) -> Self {
        Self { epoch: organization.epoch, seq: organization.head, within: None }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (epoch, rest) = bytes.split_first_chunk()?;
        let (seq, rest) = rest.split_first_chunk()?;
        let within = match rest {
            [] => None,
            id => Some(FileId(Uuid::from_slice(id).ok()?)),
        };
        let seq = i64::from_be_bytes(*seq);
        (seq >= i64::from(within.is_some())).then_some(Self {
            epoch: Epoch(Uuid::from_bytes(*epoch)),
            seq,
            within,
        })
    }
}

impl fmt::Display for EventCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let within = self.within.as_ref().map_or(&[][..], |id| id.0.as_bytes());
        f.write_str(&token::encode(&[self.epoch.0.as_bytes(), &self.seq.to_be_bytes(), within]))
    }
}

impl FromStr for EventCursor {
    type Err = UserError;

    fn from_str(text: &str) -> Result<Self, UserError> {
        token::decode(text).as_deref().and_then(Self::from_bytes).ok_or_else(|| {
            ErrorCode::InvalidInput
                .because("Not an event cursor. Pass a list's eventCursor or an event's cursor.")
        })
    }
}
