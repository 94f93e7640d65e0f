use async_graphql::{Context, ID, Object};

use super::{
    error::Result,
    file::FileResult,
    scalars::{file_id, file_ids},
    scope::Scope,
};

#[derive(Default)]
pub struct EditMutation;

#[Object]
impl EditMutation {
    /// Takes the whole name, extension included.
    async fn rename_file(&self, ctx: &Context<'_>, id: ID, name: String) -> Result<FileResult> {
        let scope = Scope::of(ctx)?;
        Ok(FileResult::new(scope.drive.rename(&scope.caller, file_id(&id), &name).await?, &scope))
    }

    /// Moves files to the trash, whatever their status. It keeps them 30 days unless set otherwise.
    async fn delete_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let results = scope.drive.set_trashed(&scope.caller, file_ids(&ids), true).await?;
        Ok(FileResult::all(results, &scope))
    }

    /// Takes files out of the trash.
    async fn restore_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        let results = scope.drive.set_trashed(&scope.caller, file_ids(&ids), false).await?;
        Ok(FileResult::all(results, &scope))
    }

    /// Removes trashed files for good. Each result holds the file as it last was.
    async fn purge_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        Ok(FileResult::all(scope.drive.purge(&scope.caller, file_ids(&ids)).await?, &scope))
    }

    /// Queues FAILED files again.
    async fn retry_files(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FileResult>> {
        let scope = Scope::of(ctx)?;
        Ok(FileResult::all(scope.drive.retry(&scope.caller, file_ids(&ids)).await?, &scope))
    }
}
