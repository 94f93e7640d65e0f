//! How the model's values are kept in columns.

use sea_orm::{
    ColIdx, DbErr, QueryResult, TryFromU64, TryGetError, TryGetable, Value,
    sea_query::{ArrayType, ColumnType, Nullable, ValueType, ValueTypeErr},
};
use uuid::Uuid;

use crate::model::*;

macro_rules! stored_as {
    ($type:ty, $column:ty, $write:expr, $read:expr) => {
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                let write: fn($type) -> $column = $write;
                write(value).into()
            }
        }

        impl ValueType for $type {
            fn try_from(value: Value) -> Result<Self, ValueTypeErr> {
                let read: fn($column) -> Option<Self> = $read;
                read(<$column as ValueType>::try_from(value)?).ok_or(ValueTypeErr)
            }

            fn type_name() -> String {
                stringify!($type).to_owned()
            }

            fn array_type() -> ArrayType {
                <$column>::array_type()
            }

            fn column_type() -> ColumnType {
                <$column>::column_type()
            }
        }

        impl TryGetable for $type {
            fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
                <Self as ValueType>::try_from(<$column>::try_get_by(row, index)?.into())
                    .map_err(|_| DbErr::Type(format!("not a {}", stringify!($type))).into())
            }
        }

        impl Nullable for $type {
            fn null() -> Value {
                <$column>::null()
            }
        }

        impl TryFromU64 for $type {
            fn try_from_u64(_: u64) -> Result<Self, DbErr> {
                Err(DbErr::ConvertFromU64(stringify!($type)))
            }
        }
    };
}

macro_rules! ids {
    ($($type:ident),*) => {$(
        stored_as!($type, Vec<u8>, |id| id.0.into(), |it| Uuid::from_slice(&it).ok().map($type));
    )*};
}

pub trait Numbered: Copy + 'static {
    const ALL: &[Self];
}

/// The numbers are stored: add new ones, change none.
macro_rules! numbered {
    ($type:ident { $($variant:ident = $number:literal),* }) => {
        impl Numbered for $type {
            const ALL: &[Self] = &[$($type::$variant),*];
        }

        stored_as!(
            $type,
            i32,
            |value| match value { $($type::$variant => $number),* },
            |number| match number { $($number => Some($type::$variant),)* _ => None }
        );
    };
}

ids!(
    OrganizationId,
    ActorId,
    CredentialId,
    FolderId,
    FileId,
    VersionId,
    BlobId,
    SpoolId,
    JobId,
    LeaseId,
    SelectionId,
    Epoch,
    DatabaseId,
    NodeId
);
stored_as!(Sha256, Vec<u8>, |hash| hash.0.into(), |bytes| bytes.try_into().ok().map(Sha256));
stored_as!(Timestamp, i64, |time| time.0, |millis| Some(Timestamp(millis)));
numbered!(Role { Admin = 1, Editor = 2, Viewer = 3 });
numbered!(Status { Queued = 1, Storing = 2, Stored = 3, Failed = 4 });
numbered!(ActorKind { Person = 1, ApiKey = 2, AppUser = 3 });
numbered!(CredentialKind {
    ApiKey = 1, Token = 2, Session = 3, Invitation = 4, FileShare = 5, FolderShare = 6
});
numbered!(UploadOutcome { Created = 1, Skipped = 2, Replaced = 3, Unchanged = 4 });
numbered!(SubjectKind {
    File = 1, Folder = 2, Person = 3, ApiKey = 4, Token = 5, ShareLink = 6, Organization = 7
});
numbered!(Action {
    Created = 1, Renamed = 2, Moved = 3, Replaced = 4, Trashed = 5, Restored = 6, Purged = 7,
    Retried = 8, VersionRestored = 9, VersionPurged = 10, Joined = 11, SignedIn = 12,
    SignedOut = 13, PasswordChanged = 14, ResetIssued = 15, RoleChanged = 16, Revoked = 17,
    Exported = 18, Archived = 19, QuotaChanged = 20, Disabled = 21, Enabled = 22
});
