//! Changing files. Each change also keeps the organization's counts.

use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, UpdateMany,
    sea_query::{Expr, ExprTrait},
};

use super::{
    CHUNK, Tx,
    entities::file::{self, Column},
};
use crate::model::{Action, File, FileName, FolderId, Result, text::sort_key};

fn row(file: &File) -> file::Model {
    file::Model {
        organization: file.organization,
        id: file.id,
        folder: file.folder,
        blob_id: file.blob.id,
        name: file.name.to_string(),
        sort_key: sort_key(file.name.as_str()),
        size: file.blob.size as i64,
        edits: file.edits,
        blob_seq: file.blob_seq,
        uploader: file.uploader,
        modified_at: file.modified_at,
        updated_at: file.updated_at,
        trashed: false,
        trashed_at: None,
    }
}

/// The files are as they were read under the lock, each given once.
impl Tx<'_> {
    /// The caller logs it.
    pub async fn insert_files(&mut self, files: impl IntoIterator<Item = &File>) -> Result<()> {
        let rows: Vec<_> = files.into_iter().map(row).collect();
        self.organization.live_files += rows.len() as i64;
        self.insert::<file::Entity>(rows).await
    }

    /// For files that are not in the trash. The caller logs it.
    pub async fn overwrite_files(&self, files: impl IntoIterator<Item = &File>) -> Result<()> {
        self.upsert::<file::Entity>(files.into_iter().map(row).collect()).await
    }

    pub async fn rename_file(&mut self, file: &File, name: &FileName) -> Result<()> {
        self.log(Action::Renamed, file.id, name.as_str(), Some(file.name.to_string()));
        self.edit(&[file])
            .col_expr(Column::Name, Expr::value(name.as_str()))
            .col_expr(Column::SortKey, Expr::value(sort_key(name.as_str())))
            .exec(self.txn)
            .await?;
        Ok(())
    }

    pub async fn move_files(&mut self, files: &[&File], to: FolderId) -> Result<()> {
        self.log_each(files, Action::Moved, Some(to));
        for files in files.chunks(CHUNK) {
            self.edit(files).col_expr(Column::Folder, Expr::value(to)).exec(self.txn).await?;
        }
        Ok(())
    }

    pub async fn trash_files(&mut self, files: &[&File]) -> Result<()> {
        self.log_each(files, Action::Trashed, None);
        self.count_out(files);
        self.organization.trashed_files += files.len() as i64;
        for files in files.chunks(CHUNK) {
            self.edit(files)
                .col_expr(Column::Trashed, Expr::value(true))
                .col_expr(Column::TrashedAt, Expr::value(self.now))
                .exec(self.txn)
                .await?;
        }
        Ok(())
    }

    pub async fn restore_files(&mut self, files: &[&File], to: FolderId) -> Result<()> {
        self.log_each(files, Action::Restored, Some(to));
        self.count_out(files);
        self.organization.live_files += files.len() as i64;
        for files in files.chunks(CHUNK) {
            self.edit(files)
                .col_expr(Column::Folder, Expr::value(to))
                .col_expr(Column::Trashed, Expr::value(false))
                .col_expr(Column::TrashedAt, Expr::value(None::<i64>))
                .exec(self.txn)
                .await?;
        }
        Ok(())
    }

    /// Their share links go with them. Their versions and blobs are left to the caller.
    pub async fn delete_files(&mut self, files: &[&File]) -> Result<()> {
        self.log_each(files, Action::Purged, None);
        self.count_out(files);
        for files in files.chunks(CHUNK) {
            file::Entity::delete_many().filter(self.these(files)).exec(self.txn).await?;
        }
        self.revoke_dependents(&Vec::from_iter(files.iter().map(|file| file.id.0))).await
    }

    fn count_out(&mut self, files: &[&File]) {
        let marked = files.iter().filter(|file| file.trashed_directly).count();
        self.organization.trashed_files -= marked as i64;
        self.organization.live_files -= (files.len() - marked) as i64;
    }

    fn log_each(&mut self, files: &[&File], action: Action, to: Option<FolderId>) {
        for file in files {
            self.log_file(action, file.id, &file.name, to.unwrap_or(file.folder));
        }
    }

    fn edit(&self, files: &[&File]) -> UpdateMany<file::Entity> {
        file::Entity::update_many()
            .filter(self.these(files))
            .col_expr(Column::Edits, Expr::col(Column::Edits).add(1))
            .col_expr(Column::UpdatedAt, Expr::value(self.now))
    }

    fn these(&self, files: &[&File]) -> Expr {
        let ids = files.iter().map(|file| file.id);
        Column::Organization.eq(self.organization.id).and(Column::Id.is_in(ids))
    }
}
