use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter,
    sea_query::{Expr, ExprTrait, Query, SelectStatement},
};

use super::{
    CHUNK, Sql, Tx,
    blobs::{BLOB_COLUMNS, read_blob, select_blobs},
    entities::{
        blob,
        version::{self, Column},
    },
    padded,
};
use crate::model::{
    BlobId, FileId, OrganizationId, Result, Timestamp, Version, VersionId, first_id_at,
};

fn select_versions(organization: OrganizationId) -> SelectStatement {
    let columns = [Column::Id, Column::FileId, Column::Uploader, Column::ModifiedAt];
    select_blobs()
        .columns(columns.map(|column| (version::Entity, column)))
        .from(version::Entity)
        .inner_join(
            blob::Entity,
            Expr::col((blob::Entity, blob::Column::Id)).equals(Column::BlobId),
        )
        .and_where(Column::Organization.eq(organization))
        .take()
}

impl Sql<'_> {
    async fn read_versions(&self, select: &SelectStatement) -> Result<Vec<Version>> {
        let at = BLOB_COLUMNS.len();
        self.rows(select, |row| {
            Ok(Version {
                blob: read_blob(row)?,
                id: row.try_get_by_index(at)?,
                file: row.try_get_by_index(at + 1)?,
                uploader: row.try_get_by_index(at + 2)?,
                modified_at: row.try_get_by_index(at + 3)?,
            })
        })
        .await
    }

    pub async fn version(&self, of: OrganizationId, id: VersionId) -> Result<Option<Version>> {
        Ok(self.read_versions(select_versions(of).and_where(Column::Id.eq(id))).await?.pop())
    }

    /// By file, and newest first.
    pub async fn versions_of(&self, of: OrganizationId, files: &[FileId]) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        for files in files.chunks(CHUNK) {
            let these = Column::FileId.is_in(padded(files.iter().copied()));
            versions.extend(self.read_versions(select_versions(of).and_where(these)).await?);
        }
        versions.sort_unstable_by_key(|it| (it.file, std::cmp::Reverse(it.id)));
        Ok(versions)
    }

    pub async fn versions_of_blob(&self, of: OrganizationId, blob: BlobId) -> Result<Vec<Version>> {
        self.read_versions(select_versions(of).and_where(Column::BlobId.eq(blob))).await
    }

    /// Those of the files that have more versions than `most`.
    pub async fn with_versions_over(
        &self,
        of: OrganizationId,
        files: &[FileId],
        most: usize,
    ) -> Result<Vec<FileId>> {
        let mut found = Vec::new();
        for files in files.chunks(CHUNK) {
            let mut select = Query::select();
            select
                .column(Column::FileId)
                .from(version::Entity)
                .and_where(Column::Organization.eq(of))
                .and_where(Column::FileId.is_in(padded(files.iter().copied())))
                .group_by_col(Column::FileId)
                .and_having(Expr::col(Column::Id).count().gt(most as i64));
            found.extend(self.rows(&select, |row| row.try_get_by_index::<FileId>(0)).await?);
        }
        Ok(found)
    }

    /// Some of those that were replaced before `time`.
    pub async fn old_versions(&self, of: OrganizationId, time: Timestamp) -> Result<Vec<Version>> {
        let old = Column::Id.lt(VersionId(first_id_at(time)));
        self.read_versions(select_versions(of).and_where(old).limit(CHUNK as u64)).await
    }
}

impl Tx<'_> {
    pub async fn insert_versions(&self, versions: &[Version]) -> Result<()> {
        let row = |it: &Version| version::Model {
            organization: self.organization.id,
            id: it.id,
            file_id: it.file,
            blob_id: it.blob.id,
            uploader: it.uploader,
            modified_at: it.modified_at,
        };
        self.insert::<version::Entity>(versions.iter().map(row).collect()).await
    }

    pub async fn delete_versions(&self, versions: &[Version]) -> Result<()> {
        for versions in versions.chunks(CHUNK) {
            version::Entity::delete_many()
                .filter(Column::Organization.eq(self.organization.id))
                .filter(Column::Id.is_in(versions.iter().map(|it| it.id)))
                .exec(self.txn)
                .await?;
        }
        Ok(())
    }
}
