//! The tables, as `migrations/` leaves them.

macro_rules! entity {
    ($module:ident, $table:tt, { $($key:ident: $key_type:ty),+ }, { $($field:tt)* }) => {
        pub mod $module {
            use sea_orm::entity::prelude::*;

            use crate::model;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model {
                $(#[sea_orm(primary_key, auto_increment = false)] pub $key: $key_type,)+
                $($field)*
            }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

entity!(instance, "instance", { one: i32 }, {
    pub id: model::DatabaseId,
    pub link_secret: Vec<u8>,
    pub index_generation: i32,
    /// When the last nightly task was due that a node took on.
    pub nightly_at: model::Timestamp,
    /// No bytes are removed before this, while a backup runs.
    pub hold_until: model::Timestamp,
});

entity!(node, "nodes", { id: model::NodeId }, {
    pub url: Option<String>,
    pub seen_at: Option<model::Timestamp>,
    pub draining: bool,
});

entity!(organization, "organizations", { id: model::OrganizationId }, {
    pub name: String,
    pub path: String,
    pub disabled: bool,
    pub quota: Option<i64>,
    pub used_bytes: i64,
    pub live_files: i64,
    pub trashed_files: i64,
    pub epoch: model::Epoch,
    pub head: i64,
    pub tree_seq: i64,
    pub tree_purge_seq: i64,
    pub revocations: i64,
});

entity!(actor, "actors", { id: model::ActorId }, {
    pub organization: model::OrganizationId,
    pub kind: model::ActorKind,
    pub name: String,
    pub role: model::Role,
    pub username: Option<String>,
    pub password_hash: Option<String>,
    pub expires_at: Option<model::Timestamp>,
    pub removed: bool,
});

entity!(credential, "credentials", { id: model::CredentialId }, {
    pub organization: model::OrganizationId,
    pub kind: model::CredentialKind,
    pub actor: model::ActorId,
    pub role: model::Role,
    /// Of its secret. A share link has none: its token is its id, signed.
    pub hash: Option<model::Sha256>,
    pub parent: Option<Vec<u8>>,
    pub passcode_hash: Option<String>,
    pub expires_at: Option<model::Timestamp>,
});

entity!(blob, "blobs", { id: model::BlobId }, {
    pub organization: model::OrganizationId,
    pub sha256: model::Sha256,
    pub size: i64,
    pub crc32: i64,
    pub object_key: String,
    pub status: model::Status,
    pub failure: Option<String>,
    pub revision: i32,
    pub spooled: bool,
    /// Null while spooled means that the bytes are in `spooled_contents`.
    pub spool_file: Option<model::SpoolId>,
    pub spool_node: Option<model::NodeId>,
    pub block_sums: Vec<u8>,
});

entity!(spooled_content, "spooled_contents", { blob_id: model::BlobId }, {
    pub bytes: Vec<u8>,
});

entity!(resumable, "resumables", { id: model::SpoolId }, {
    pub organization: model::OrganizationId,
    pub actor: model::ActorId,
    pub node: model::NodeId,
    /// Its length, until it is finished.
    pub reserved: i64,
    pub expires_at: model::Timestamp,
    pub json: Vec<u8>,
    pub digester: Vec<u8>,
});

entity!(folder, "folders", { organization: model::OrganizationId, id: model::FolderId }, {
    pub parent: model::FolderId,
    pub name: String,
    pub updated_at: model::Timestamp,
    pub trashed_at: Option<model::Timestamp>,
    /// The head of the log after its last change.
    pub seq: i64,
});

entity!(version, "versions", { organization: model::OrganizationId, id: model::VersionId }, {
    pub file_id: model::FileId,
    pub blob_id: model::BlobId,
    pub uploader: model::ActorId,
    pub modified_at: model::Timestamp,
});

entity!(file, "files", { organization: model::OrganizationId, id: model::FileId }, {
    pub folder: model::FolderId,
    pub blob_id: model::BlobId,
    pub name: String,
    pub sort_key: Vec<u8>,
    /// The blob's, repeated here for the index that orders by it.
    pub size: i64,
    pub edits: i32,
    pub blob_seq: i64,
    pub uploader: model::ActorId,
    pub modified_at: model::Timestamp,
    pub updated_at: model::Timestamp,
    /// Whether `trashed_at` is set, as a value that an index can start with.
    pub trashed: bool,
    pub trashed_at: Option<model::Timestamp>,
});

entity!(event, "events", { organization: model::OrganizationId, seq: i64 }, {
    pub at: model::Timestamp,
    /// A blob's id in a change of status, which has the last two columns and no others.
    pub subject: Vec<u8>,
    pub subject_kind: Option<model::SubjectKind>,
    pub action: Option<model::Action>,
    pub actor: Option<model::ActorId>,
    pub name: Option<String>,
    pub detail: Option<String>,
    pub status: Option<model::Status>,
    pub revision: Option<i32>,
});

entity!(job, "jobs", { id: model::JobId }, {
    pub organization: model::OrganizationId,
    /// Set in a job that stores, null in one that removes.
    pub blob_id: Option<model::BlobId>,
    pub object_key: Option<String>,
    pub spool_file: Option<model::SpoolId>,
    pub size: i64,
    /// Null if any node can do it.
    pub node: Option<model::NodeId>,
    pub created_at: model::Timestamp,
    pub run_at: model::Timestamp,
    pub lease: Option<model::LeaseId>,
    pub lessee: Option<model::NodeId>,
    pub failures: i32,
});

entity!(receipt, "receipts", { request: model::Sha256, place: i32 }, {
    pub organization: model::OrganizationId,
    pub name: String,
    pub sha256: Option<model::Sha256>,
    pub file_id: Option<model::FileId>,
    pub outcome: Option<model::UploadOutcome>,
    pub expires_at: model::Timestamp,
});

entity!(selection, "selections", { id: model::SelectionId }, {
    pub organization: model::OrganizationId,
    pub expires_at: model::Timestamp,
    pub json: Vec<u8>,
});
