use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Timestamp;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids! {
    OrganizationId,
    ActorId,
    CredentialId,
    FolderId,
    FileId,
    VersionId,
    BlobId,
    /// The name of a file in the spool directory.
    SpoolId,
    JobId,
    LeaseId,
    SelectionId,
    /// Names one history of an event log. Positions from another history mean nothing in it.
    Epoch,
    DatabaseId,
    /// One server with its data directory.
    NodeId,
}

/// An id holds its time of creation, so the order of ids is the order of creation.
pub fn created_at(id: Uuid) -> Timestamp {
    Timestamp((id.as_u128() >> 80) as i64)
}

/// Comes before every id that is made at that time or later.
pub fn first_id_at(time: Timestamp) -> Uuid {
    Uuid::from_u128((time.0.max(0) as u128) << 80)
}

/// Text that is no id is not an error, only an id that nothing has.
pub fn given_id<Id: From<Uuid>>(text: &str) -> Id {
    text.parse().ok().filter(|id: &Uuid| !id.is_nil()).unwrap_or(Uuid::max()).into()
}

impl From<BlobId> for JobId {
    /// A blob has at most one store job, which goes by the blob's id.
    fn from(blob: BlobId) -> Self {
        Self(blob.0)
    }
}
