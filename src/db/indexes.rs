//! Telling MySQL which index to read. Its own choice goes by statistics that are the same for a
//! large organization as for a small one, and it often reads a whole drive for one page.
//! SQLite is sent no hint: its statistics are fixed by the migrations.

use sea_orm::sea_query::{
    SelectStatement,
    extension::mysql::{IndexHintScope, MySqlSelectStatementExt},
};

#[derive(Clone, Copy)]
pub(super) enum Index {
    Key,
    FilesByBlob,
    FilesByCreation,
    FilesByUpdate,
    FilesByName,
    FilesBySize,
    FilesByFolder,
    BlobsByContent,
    EventsByTime,
    EventsBySubject,
    EventsByActor,
    EventsByAction,
}

impl Index {
    /// For the table that `select` is from.
    pub fn force(self, select: &mut SelectStatement) -> &mut SelectStatement {
        let name = match self {
            Self::Key => "PRIMARY",
            Self::FilesByBlob => "files_by_organization_blob_id_id",
            Self::FilesByCreation => "files_by_organization_trashed_id",
            Self::FilesByUpdate => "files_by_organization_trashed_updated_at_id",
            Self::FilesByName => "files_by_organization_trashed_sort_key_id",
            Self::FilesBySize => "files_by_organization_trashed_size_id",
            Self::FilesByFolder => "files_by_organization_folder_trashed_sort_key_id",
            Self::BlobsByContent => "blobs_by_organization_sha256",
            Self::EventsByTime => "events_by_organization_at_seq",
            Self::EventsBySubject => "events_by_organization_subject_at_seq",
            Self::EventsByActor => "events_by_organization_actor_at_seq",
            Self::EventsByAction => "events_by_organization_action_subject_kind_at_seq",
        };
        select.force_index(name, IndexHintScope::All)
    }
}
