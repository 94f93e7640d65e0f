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
    pub node: Option<model::NodeId>,
});

entity!(organization, "organizations", { id: model::OrganizationId }, {
    pub name: String,
    pub path: String,
    pub disabled: bool,
    pub used_bytes: i64,
    pub live_files: i64,
    pub trashed_files: i64,
    pub epoch: model::Epoch,
    pub head: i64,
});

entity!(api_key, "api_keys", { id: model::KeyId }, {
    pub organization: model::OrganizationId,
    pub hash: model::Sha256,
    pub role: model::Role,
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
    pub block_sums: Vec<u8>,
});

entity!(spooled_content, "spooled_contents", { blob_id: model::BlobId }, {
    pub bytes: Vec<u8>,
});

entity!(file, "files", { organization: model::OrganizationId, id: model::FileId }, {
    pub blob_id: model::BlobId,
    pub name: String,
    pub sort_key: Vec<u8>,
    /// The blob's, repeated here for the index that orders by it.
    pub size: i64,
    pub edits: i32,
    pub created_seq: i64,
    pub updated_at: model::Timestamp,
    /// Whether `trashed_at` is set, as a value that an index can start with.
    pub trashed: bool,
    pub trashed_at: Option<model::Timestamp>,
});

entity!(event, "events", { organization: model::OrganizationId, seq: i64 }, {
    pub at: model::Timestamp,
    pub kind: model::EventKind,
    /// A blob's id in a change of status, otherwise a file's.
    pub subject: Vec<u8>,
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
    pub run_at: model::Timestamp,
    pub lease: Option<model::LeaseId>,
    pub failures: i32,
});

entity!(receipt, "receipts", { request: model::Sha256, place: i32 }, {
    pub organization: model::OrganizationId,
    pub name: String,
    pub sha256: Option<model::Sha256>,
    pub file_id: Option<model::FileId>,
    pub expires_at: model::Timestamp,
});

entity!(selection, "selections", { id: model::SelectionId }, {
    pub organization: model::OrganizationId,
    pub expires_at: model::Timestamp,
    pub json: Vec<u8>,
});
