use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};

use super::{
    account::Organization,
    error::{Result, UserError},
    scalars::{ByteCount, DateTime, file_id},
    scope::Scope,
};
use crate::{
    drive,
    model::{self, Verdict},
};

#[derive(Default)]
pub struct FileQuery;

#[Object]
impl FileQuery {
    /// Null when the file does not exist or belongs to another organization.
    async fn file(&self, ctx: &Context<'_>, id: ID) -> Result<Option<File>> {
        let scope = Scope::of(ctx)?;
        let file = scope.drive.file(&scope.caller, file_id(&id)).await?;
        Ok(file.map(|file| File::new(file, &scope)))
    }
}

pub struct File {
    file: model::File,
    scope: Arc<Scope>,
}

impl File {
    pub fn new(file: model::File, scope: &Arc<Scope>) -> Self {
        Self { file, scope: scope.clone() }
    }
}

/// A name for a content. Files may share either.
#[Object]
impl File {
    /// Never changes.
    async fn id(&self) -> ID {
        self.file.id.into()
    }

    /// The whole name, extension included.
    async fn name(&self) -> &str {
        self.file.name.as_str()
    }

    /// Grows with every change, status included. Of two copies of a file, keep the higher.
    async fn revision(&self) -> i32 {
        self.file.revision()
    }

    /// Lower case, without the dot; empty when the name has none.
    async fn extension(&self) -> String {
        self.file.name.extension()
    }

    /// The media type that goes with the extension.
    async fn content_type(&self) -> &str {
        self.file.name.content_type()
    }

    /// The length of its content.
    async fn size(&self) -> ByteCount {
        ByteCount(self.file.blob.size)
    }

    /// Lower-case hex, computed by the server.
    #[graphql(name = "sha256")]
    async fn sha256(&self) -> String {
        self.file.blob.sha256.to_string()
    }

    /// Where its bytes are.
    async fn status(&self) -> UploadStatus {
        self.file.blob.status.into()
    }

    /// Why the last attempt to store it failed.
    async fn failure(&self) -> Option<&str> {
        self.file.blob.failure.as_deref()
    }

    /// When it was uploaded.
    async fn created_at(&self) -> DateTime {
        self.file.id.created_at().into()
    }

    /// The last change that a person made. A change of status leaves it alone.
    async fn updated_at(&self) -> DateTime {
        self.file.updated_at.into()
    }

    /// Null unless it is in the trash.
    async fn trashed_at(&self) -> Option<DateTime> {
        self.file.trashed_at.map(Into::into)
    }

    /// Signed, so it works in a link or a video tag, for at least an hour. Null while in the trash.
    async fn download_url(
        &self,
        #[graphql(default_with = "Disposition::Attachment")] disposition: Disposition,
    ) -> Option<String> {
        self.scope.drive.download_url(&self.scope.caller, &self.file, disposition.into())
    }

    /// A picture of at most 400 pixels a side, signed like `downloadUrl`. Null unless the file is a
    /// JPEG, PNG, GIF, WebP or BMP of up to 50 MiB. It gives a 404 for a damaged or enormous image.
    async fn thumbnail_url(&self) -> Option<String> {
        self.scope.drive.thumbnail_url(&self.scope.caller, &self.file)
    }

    /// Its key in the object store. Null except for admins.
    async fn storage_key(&self) -> Option<&str> {
        self.file.storage_key_for(&self.scope.caller)
    }

    /// Its owner.
    async fn organization(&self) -> Result<Organization> {
        Ok(self.scope.organization(self.file.organization).await?.into())
    }
}

/// What a browser does with a download.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "drive::Disposition")]
pub enum Disposition {
    /// Saves it.
    Attachment,
    /// Shows it, if it can. Scripts in it do not run.
    Inline,
}

/// Where a file's bytes are. It can be read, renamed and deleted in every state.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::Status")]
pub enum UploadStatus {
    /// Safe on the server's disk, waiting for the object store.
    Queued,
    /// Being copied to the object store.
    Storing,
    /// The object store holds a checked copy.
    Stored,
    /// Needs a person. Whatever is on the server's disk is kept.
    Failed,
}

/// Exactly one of `file` and `error` is set.
#[derive(SimpleObject)]
pub struct FileResult {
    /// The file after the change.
    file: Option<File>,
    /// Why nothing was changed.
    error: Option<UserError>,
}

impl FileResult {
    pub fn new(verdict: Verdict<model::File>, scope: &Arc<Scope>) -> Self {
        match verdict {
            Ok(file) => Self { file: Some(File::new(file, scope)), error: None },
            Err(error) => Self { file: None, error: Some(error.into()) },
        }
    }

    pub fn all(verdicts: Vec<Verdict<model::File>>, scope: &Arc<Scope>) -> Vec<Self> {
        verdicts.into_iter().map(|verdict| Self::new(verdict, scope)).collect()
    }
}
