use async_graphql::{Context, InputObject, Object};

use super::{
    error::Result,
    file::FileResult,
    scalars::{ByteCount, Upload},
    scope::{Scope, Session},
};
use crate::{
    drive::{InstantItem, Transfer, UploadItem},
    model::Error,
};

#[derive(Default)]
pub struct UploadMutation;

#[Object]
impl UploadMutation {
    /// `name` replaces the part's file name. `sha256`, when given, is checked against the bytes.
    async fn upload_file(
        &self,
        ctx: &Context<'_>,
        file: Upload,
        name: Option<String>,
        #[graphql(name = "sha256")] sha256: Option<String>,
    ) -> Result<FileResult> {
        let scope = Scope::of(ctx)?;
        let item = UploadItem { name, sha256, ..item(ctx, file) };
        let mut results = scope.drive.upload(transfer(ctx)?, vec![item]).await?;
        Ok(FileResult::new(results.remove(0), &scope))
    }

    /// Like every batch: one result per input, in order, and a failed item spoils no other.
    async fn upload_files(&self, ctx: &Context<'_>, files: Vec<Upload>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let items = files.into_iter().map(|file| item(ctx, file)).collect();
        Ok(FileResult::all(scope.drive.upload(transfer(ctx)?, items).await?, &scope))
    }

    /// Creates files from content that the organization safely holds. Otherwise CONTENT_UNKNOWN.
    async fn instant_upload(
        &self,
        ctx: &Context<'_>,
        files: Vec<InstantUploadInput>,
    ) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let item =
            |InstantUploadInput { name, sha256, size }| InstantItem { name, sha256, size: size.0 };
        let items = files.into_iter().map(item).collect();
        Ok(FileResult::all(scope.drive.instant_upload(transfer(ctx)?, items).await?, &scope))
    }
}

fn transfer<'a>(ctx: &Context<'a>) -> Result<&'a Transfer> {
    Ok(Session::of(ctx).transfer.as_ref().ok_or_else(Error::no_credential)?)
}

/// Only the multipart reader makes an `Upload`, and it has received a part for each.
fn item(ctx: &Context<'_>, Upload(place): Upload) -> UploadItem {
    UploadItem { place, part: Session::of(ctx).parts[place].clone(), name: None, sha256: None }
}

/// A file to create without sending its bytes.
#[derive(InputObject)]
pub struct InstantUploadInput {
    /// The new file's name.
    name: String,
    /// Of the content, in hex.
    #[graphql(name = "sha256")]
    sha256: String,
    /// Of the content.
    size: ByteCount,
}
