use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    connection::FileFilter,
    error::{Result, UserError},
    file::FileResult,
    paging::int,
    scalars::{given_folder, given_ids},
    scope::Scope,
};
use crate::{
    drive::{Bulk, Tally},
    model::given_id,
};

#[derive(Default)]
pub struct EditMutation;

#[Object]
impl EditMutation {
    /// Takes the whole name, extension included.
    async fn rename_file(&self, ctx: &Context<'_>, id: ID, name: String) -> Result<FileResult> {
        let scope = Scope::of(ctx)?;
        FileResult::one(scope.drive.rename(&scope.caller, given_id(&id), &name).await, &scope)
    }

    /// Files of the same name that are already there stay.
    async fn move_files(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        folder_id: Option<ID>,
    ) -> Result<Vec<FileResult>> {
        let (scope, to) = (Scope::of(ctx)?, given_folder(folder_id));
        Ok(FileResult::all(
            scope.drive.move_files(&scope.caller, given_ids(&ids), to).await?,
            &scope,
        ))
    }

    /// Gives the copies, which have no versions. No bytes move, and no quota is used.
    async fn copy_files(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        folder_id: Option<ID>,
    ) -> Result<Vec<FileResult>> {
        let (scope, to) = (Scope::of(ctx)?, given_folder(folder_id));
        Ok(FileResult::all(
            scope.drive.copy_files(&scope.caller, given_ids(&ids), to).await?,
            &scope,
        ))
    }

    /// Moves files to the trash, whatever their status. It keeps them 30 days unless set otherwise.
    async fn delete_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let results = scope.drive.trash(&scope.caller, given_ids(&ids)).await?;
        Ok(FileResult::all(results, &scope))
    }

    /// Takes files out of the trash. If their folder is still there, they get a new one at its path.
    async fn restore_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let results = scope.drive.restore(&scope.caller, given_ids(&ids)).await?;
        Ok(FileResult::all(results, &scope))
    }

    /// Removes trashed files for good. Each result holds the file as it last was.
    async fn purge_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        Ok(FileResult::all(scope.drive.purge(&scope.caller, given_ids(&ids)).await?, &scope))
    }

    /// Queues FAILED files again.
    async fn retry_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        Ok(FileResult::all(scope.drive.retry(&scope.caller, given_ids(&ids)).await?, &scope))
    }

    /// `moveFiles` for all that a filter matches.
    async fn move_matching_files(
        &self,
        ctx: &Context<'_>,
        filter: FileFilter,
        folder_id: Option<ID>,
    ) -> Result<BulkResult> {
        change_matching(ctx, filter, Bulk::Move(given_folder(folder_id))).await
    }

    /// `deleteFiles` for all that a filter matches.
    async fn delete_matching_files(
        &self,
        ctx: &Context<'_>,
        filter: FileFilter,
    ) -> Result<BulkResult> {
        change_matching(ctx, filter, Bulk::Trash).await
    }

    /// `restoreFiles` for all that a filter matches in the trash.
    async fn restore_matching_files(
        &self,
        ctx: &Context<'_>,
        filter: FileFilter,
    ) -> Result<BulkResult> {
        change_matching(ctx, filter, Bulk::Restore).await
    }

    /// `purgeFiles` for all that a filter matches in the trash.
    async fn purge_matching_files(
        &self,
        ctx: &Context<'_>,
        filter: FileFilter,
    ) -> Result<BulkResult> {
        change_matching(ctx, filter, Bulk::purge()).await
    }

    /// Purges every file and folder in the trash.
    async fn empty_trash(&self, ctx: &Context<'_>) -> Result<BulkResult> {
        let scope = Scope::of(ctx)?;
        Ok(scope.drive.empty_trash(scope.caller).await?.into())
    }
}

async fn change_matching(ctx: &Context<'_>, filter: FileFilter, bulk: Bulk) -> Result<BulkResult> {
    let scope = Scope::of(ctx)?;
    Ok(scope.drive.change_matching(scope.caller, filter.try_into()?, bulk).await?.into())
}

/// The outcome of a change to many files. It is made in steps, and goes on if the client leaves.
#[derive(SimpleObject)]
pub struct BulkResult {
    /// The files that it was done for.
    count: i32,
    /// What stopped it there.
    error: Option<UserError>,
}

impl From<Tally> for BulkResult {
    fn from((count, error): Tally) -> Self {
        Self { count: int(count), error: error.map(Into::into) }
    }
}
