//! Reading files. It takes the tree, because a folder in the trash has its files there too.

use std::collections::HashMap;

use sea_orm::{
    ColumnTrait, ConnectionTrait, DbBackend, DbErr, JoinType, QueryResult,
    sea_query::{Expr, ExprTrait, Order, Query, SelectStatement},
};

use super::{
    CHUNK, Sql,
    blobs::{BLOB_COLUMNS, read_blob},
    entities::{
        blob,
        file::{self, Column},
    },
    indexes::Index,
    padded,
};
use crate::model::{
    BlobId, File, FileId, FileName, FolderId, OrganizationId, Result, Timestamp, Tree,
    text::sort_key,
};

const FILE_COLUMNS: [Column; 9] = [
    Column::Id,
    Column::Folder,
    Column::Name,
    Column::Edits,
    Column::BlobSeq,
    Column::Uploader,
    Column::ModifiedAt,
    Column::UpdatedAt,
    Column::TrashedAt,
];
/// The number of columns that [`read_file`] expects at the start of a row.
pub(super) const FILE_WIDTH: usize = BLOB_COLUMNS.len() + FILE_COLUMNS.len();

pub(super) fn from_files(organization: OrganizationId, index: Index) -> SelectStatement {
    let mut select = Query::select();
    index.force(select.from(file::Entity)).and_where(Column::Organization.eq(organization)).take()
}

pub(super) fn select_ids(organization: OrganizationId, index: Index) -> SelectStatement {
    from_files(organization, index).column(Column::Id).take()
}

pub(super) fn read_file(tree: &Tree, row: &QueryResult) -> Result<File, DbErr> {
    let at = BLOB_COLUMNS.len();
    let folder = row.try_get_by_index(at + 1)?;
    let mark: Option<Timestamp> = row.try_get_by_index(at + 8)?;
    Ok(File {
        blob: read_blob(row)?,
        organization: tree.organization,
        id: row.try_get_by_index(at)?,
        folder,
        name: FileName::stored(row.try_get_by_index(at + 2)?),
        edits: row.try_get_by_index(at + 3)?,
        blob_seq: row.try_get_by_index(at + 4)?,
        uploader: row.try_get_by_index(at + 5)?,
        modified_at: row.try_get_by_index(at + 6)?,
        updated_at: row.try_get_by_index(at + 7)?,
        trashed_at: mark.or_else(|| tree.trashed_at(folder)),
        trashed_directly: mark.is_some(),
    })
}

impl Sql<'_> {
    /// Selects the organization's files with their blobs.
    pub(super) fn select_files(&self, of: OrganizationId, index: Index) -> SelectStatement {
        // Where many files share few blobs, MySQL would start from the blobs and sort every file.
        let join = match self.0.get_database_backend() {
            DbBackend::MySql => JoinType::StraightJoin,
            _ => JoinType::InnerJoin,
        };
        let same_blob = Expr::col((blob::Entity, blob::Column::Id)).equals(Column::BlobId);
        from_files(of, index)
            .columns(BLOB_COLUMNS.map(|column| (blob::Entity, column)))
            .columns(FILE_COLUMNS.map(|column| (file::Entity, column)))
            .join(join, blob::Entity, same_blob)
            .take()
    }

    pub async fn files(&self, tree: &Tree, ids: &[FileId]) -> Result<HashMap<FileId, File>> {
        let mut files = HashMap::with_capacity(ids.len());
        for ids in ids.chunks(CHUNK) {
            let mut select = self.select_files(tree.organization, Index::Key);
            select.and_where(Column::Id.is_in(padded(ids.iter().copied())));
            let found = self.rows(&select, |row| read_file(tree, row)).await?;
            files.extend(found.into_iter().map(|file| (file.id, file)));
        }
        Ok(files)
    }

    pub async fn file(&self, tree: &Tree, id: FileId) -> Result<Option<File>> {
        Ok(self.files(tree, &[id]).await?.remove(&id))
    }

    /// For each folder and name, the newest such file that has no trash mark.
    pub async fn files_named(
        &self,
        tree: &Tree,
        wanted: Vec<(FolderId, FileName)>,
    ) -> Result<HashMap<(FolderId, FileName), File>> {
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for (folder, name) in wanted {
            by_folder.entry(folder).or_default().push(sort_key(name.as_str()));
        }
        let mut ids = Vec::new();
        for (folder, keys) in by_folder {
            for keys in keys.chunks(CHUNK) {
                let mut select = from_files(tree.organization, Index::FilesByFolder);
                select
                    .expr(Expr::col(Column::Id).max())
                    .and_where(Column::Folder.eq(folder))
                    .and_where(Column::Trashed.eq(false))
                    .and_where(Column::SortKey.is_in(padded(keys.iter().cloned())))
                    .group_by_col(Column::Name);
                ids.extend(self.rows(&select, |row| row.try_get_by_index::<FileId>(0)).await?);
            }
        }
        let files = self.files(tree, &ids).await?.into_values();
        Ok(files.map(|file| ((file.folder, file.name.clone()), file)).collect())
    }

    /// Any `limit` of the files that are in these folders, trashed or not.
    pub async fn some_files_in(
        &self,
        tree: &Tree,
        folders: &[FolderId],
        limit: usize,
    ) -> Result<Vec<File>> {
        let mut select = select_ids(tree.organization, Index::FilesByFolder);
        select.and_where(Column::Folder.is_in(padded(folders.iter().copied()))).limit(limit as u64);
        let ids = self.rows(&select, |row| row.try_get_by_index(0)).await?;
        Ok(self.files(tree, &ids).await?.into_values().collect())
    }

    /// The files of the blobs, by blob and then by id.
    pub async fn files_of_blobs(
        &self,
        tree: &Tree,
        blobs: &[BlobId],
        after: Option<FileId>,
        limit: usize,
    ) -> Result<Vec<File>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let mut select = self.select_files(tree.organization, Index::FilesByBlob);
        select
            .and_where(Column::BlobId.is_in(padded(blobs.iter().copied())))
            .and_where_option(after.map(|id| Column::Id.gt(id)))
            .order_by(Column::BlobId, Order::Asc)
            .order_by((file::Entity, Column::Id), Order::Asc)
            .limit(limit as u64);
        self.rows(&select, |row| read_file(tree, row)).await
    }

    /// Files whose own trash mark is from before `time`, from the id `after` on.
    pub async fn trashed_before(
        &self,
        organization: OrganizationId,
        time: Timestamp,
        after: Option<FileId>,
        limit: usize,
    ) -> Result<Vec<FileId>> {
        let mut select = select_ids(organization, Index::FilesByCreation);
        select
            .and_where(Column::Trashed.eq(true))
            .and_where(Column::TrashedAt.lt(time))
            .and_where_option(after.map(|id| Column::Id.gt(id)))
            .order_by(Column::Id, Order::Asc)
            .limit(limit as u64);
        self.rows(&select, |row| row.try_get_by_index(0)).await
    }
}
