use std::collections::{HashMap, HashSet};

use sea_orm::{
    ColumnTrait, DbErr, EntityTrait, QueryFilter, QueryResult, QuerySelect, UpdateMany,
    sea_query::{Expr, ExprTrait, Order, Query, SelectStatement},
};

use super::{
    CHUNK, Sql, Tx,
    blobs::{BLOB_COLUMNS, read_blob, select_blobs},
    entities::{
        blob,
        file::{self, Column},
    },
};
use crate::model::{
    BlobId, Event, EventKind, File, FileId, FileName, OrganizationId, Result, Timestamp,
    text::sort_key,
};

const FILE_COLUMNS: [Column; 6] = [
    Column::Id,
    Column::Name,
    Column::Edits,
    Column::CreatedSeq,
    Column::UpdatedAt,
    Column::TrashedAt,
];
/// The number of columns that [`read_file`] expects at the start of a row.
pub(super) const FILE_WIDTH: usize = BLOB_COLUMNS.len() + FILE_COLUMNS.len();

/// Selects the organization's files with their blobs.
pub(super) fn select_files(organization: OrganizationId) -> SelectStatement {
    let same_blob = Expr::col((blob::Entity, blob::Column::Id)).equals(Column::BlobId);
    select_blobs()
        .columns(FILE_COLUMNS.map(|column| (file::Entity, column)))
        .from(file::Entity)
        .inner_join(blob::Entity, same_blob)
        .and_where(Column::Organization.eq(organization))
        .take()
}

pub(super) fn read_file(organization: OrganizationId, row: &QueryResult) -> Result<File, DbErr> {
    let at = BLOB_COLUMNS.len();
    Ok(File {
        blob: read_blob(row)?,
        organization,
        id: row.try_get_by_index(at)?,
        name: FileName::stored(row.try_get_by_index(at + 1)?),
        edits: row.try_get_by_index(at + 2)?,
        created_seq: row.try_get_by_index(at + 3)?,
        updated_at: row.try_get_by_index(at + 4)?,
        trashed_at: row.try_get_by_index(at + 5)?,
    })
}

impl Sql<'_> {
    pub async fn files(
        &self,
        organization: OrganizationId,
        ids: &[FileId],
    ) -> Result<HashMap<FileId, File>> {
        let mut files = HashMap::with_capacity(ids.len());
        for ids in ids.chunks(CHUNK) {
            let mut select = select_files(organization);
            select.and_where(Column::Id.is_in(ids.iter().copied()));
            let found = self.rows(&select, |row| read_file(organization, row)).await?;
            files.extend(found.into_iter().map(|file| (file.id, file)));
        }
        Ok(files)
    }

    pub async fn file(&self, organization: OrganizationId, id: FileId) -> Result<Option<File>> {
        Ok(self.files(organization, &[id]).await?.remove(&id))
    }

    /// The files of the blobs, by blob and then by id.
    pub async fn files_of_blobs(
        &self,
        organization: OrganizationId,
        blobs: &[BlobId],
        after: Option<FileId>,
        limit: usize,
    ) -> Result<Vec<File>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let mut select = select_files(organization);
        select
            .and_where(Column::BlobId.is_in(blobs.iter().copied()))
            .and_where_option(after.map(|id| Column::Id.gt(id)))
            .order_by(Column::BlobId, Order::Asc)
            .order_by((file::Entity, Column::Id), Order::Asc)
            .limit(limit as u64);
        self.rows(&select, |row| read_file(organization, row)).await
    }

    /// Those of the blobs that some file still has.
    pub async fn blobs_in_use(
        &self,
        organization: OrganizationId,
        blobs: &[BlobId],
    ) -> Result<HashSet<BlobId>> {
        let mut used = HashSet::new();
        for blobs in blobs.chunks(CHUNK) {
            let a_file = Query::select()
                .expr(Expr::value(1))
                .from(file::Entity)
                .and_where(Column::Organization.eq(organization))
                .and_where(Expr::col(Column::BlobId).equals((blob::Entity, blob::Column::Id)))
                .take();
            let ids = blob::Entity::find()
                .select_only()
                .column(blob::Column::Id)
                .filter(blob::Column::Id.is_in(blobs.iter().copied()))
                .filter(Expr::exists(a_file));
            used.extend(ids.into_tuple::<BlobId>().all(&self.0).await?);
        }
        Ok(used)
    }

    /// Files that have been in the trash since before `time`, from the id `after` on.
    pub async fn trashed_before(
        &self,
        organization: OrganizationId,
        time: Timestamp,
        after: Option<FileId>,
        limit: usize,
    ) -> Result<Vec<FileId>> {
        let mut select = Query::select();
        select
            .column(Column::Id)
            .from(file::Entity)
            .and_where(Column::Organization.eq(organization))
            .and_where(Column::Trashed.eq(true))
            .and_where(Column::TrashedAt.lt(time))
            .and_where_option(after.map(|id| Column::Id.gt(id)))
            .order_by(Column::Id, Order::Asc)
            .limit(limit as u64);
        self.rows(&select, |row| row.try_get_by_index(0)).await
    }
}

/// Each of these also keeps the organization's counts and, but for `insert_files`, logs the change.
impl Tx<'_> {
    pub async fn insert_files(&mut self, files: Vec<File>) -> Result<()> {
        self.organization.live_files += files.len() as i64;
        let row = |file: &File| file::Model {
            organization: file.organization,
            id: file.id,
            blob_id: file.blob.id,
            name: file.name.to_string(),
            sort_key: sort_key(file.name.as_str()),
            size: file.blob.size as i64,
            edits: file.edits,
            created_seq: file.created_seq,
            updated_at: file.updated_at,
            trashed: false,
            trashed_at: None,
        };
        self.insert::<file::Entity>(files.iter().map(row).collect()).await
    }

    pub async fn rename_file(&mut self, id: FileId, name: &FileName) -> Result<()> {
        self.edit(&[id], EventKind::Renamed)
            .col_expr(Column::Name, Expr::value(name.as_str()))
            .col_expr(Column::SortKey, Expr::value(sort_key(name.as_str())))
            .exec(self.txn)
            .await?;
        Ok(())
    }

    /// The files must exist and be on the other side.
    pub async fn set_trashed(&mut self, ids: &[FileId], trashed: bool) -> Result<()> {
        let (kind, sign) =
            if trashed { (EventKind::Trashed, 1) } else { (EventKind::Restored, -1) };
        self.organization.trashed_files += sign * ids.len() as i64;
        self.organization.live_files -= sign * ids.len() as i64;
        for ids in ids.chunks(CHUNK) {
            self.edit(ids, kind)
                .col_expr(Column::Trashed, Expr::value(trashed))
                .col_expr(Column::TrashedAt, Expr::value(trashed.then_some(self.now)))
                .exec(self.txn)
                .await?;
        }
        Ok(())
    }

    /// The files must be in the trash.
    pub async fn delete_files(&mut self, ids: &[FileId]) -> Result<()> {
        self.organization.trashed_files -= ids.len() as i64;
        for ids in ids.chunks(CHUNK) {
            let these = self.logged(ids, EventKind::Purged);
            file::Entity::delete_many().filter(these).exec(self.txn).await?;
        }
        Ok(())
    }

    fn edit(&mut self, ids: &[FileId], kind: EventKind) -> UpdateMany<file::Entity> {
        file::Entity::update_many()
            .filter(self.logged(ids, kind))
            .col_expr(Column::Edits, Expr::col(Column::Edits).add(1))
            .col_expr(Column::UpdatedAt, Expr::value(self.now))
    }

    /// Logs an event for each file, and gives the condition that picks their rows.
    fn logged(&mut self, ids: &[FileId], kind: EventKind) -> Expr {
        for &id in ids {
            self.log(Event::File(kind, id));
        }
        Column::Organization.eq(self.organization.id).and(Column::Id.is_in(ids.iter().copied()))
    }
}
