use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    error::{Result, UserError, halves},
    folder::Folder,
    scalars::{given_folder, given_ids},
    scope::Scope,
};
use crate::{
    drive::FolderChange,
    model::{self, Verdict, given_id},
};

#[derive(Default)]
pub struct FolderMutation;

#[Object]
impl FolderMutation {
    /// Here and everywhere, a null parent or folder is the top level.
    async fn create_folder(
        &self,
        ctx: &Context<'_>,
        name: String,
        parent_id: Option<ID>,
    ) -> Result<FolderResult> {
        let (scope, parent) = (Scope::of(ctx)?, given_folder(parent_id));
        FolderResult::new(scope.drive.create_folder(&scope.caller, parent, &name).await, &scope)
    }

    /// The folder at each path, such as `maths/2030`, with whatever is missing created.
    async fn ensure_folders(
        &self,
        ctx: &Context<'_>,
        paths: Vec<String>,
        parent_id: Option<ID>,
    ) -> Result<Vec<FolderResult>> {
        let (scope, parent) = (Scope::of(ctx)?, given_folder(parent_id));
        FolderResult::all(scope.drive.ensure_folders(&scope.caller, parent, &paths).await?, &scope)
    }

    /// CONFLICT if a folder beside it has the name.
    async fn rename_folder(&self, ctx: &Context<'_>, id: ID, name: String) -> Result<FolderResult> {
        let (scope, id) = (Scope::of(ctx)?, given_id(&id));
        FolderResult::new(scope.drive.rename_folder(&scope.caller, id, &name).await, &scope)
    }

    /// CONFLICT for a move into itself, or next to a folder of the same name.
    async fn move_folders(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        parent_id: Option<ID>,
    ) -> Result<Vec<FolderResult>> {
        change(ctx, &ids, FolderChange::Move(given_folder(parent_id))).await
    }

    /// Copies all that is in them and not in the trash. A copy whose name is taken is numbered.
    async fn copy_folders(
        &self,
        ctx: &Context<'_>,
        ids: Vec<ID>,
        parent_id: Option<ID>,
    ) -> Result<Vec<FolderResult>> {
        let (scope, parent) = (Scope::of(ctx)?, given_folder(parent_id));
        let results = scope.drive.copy_folders(scope.caller, given_ids(&ids), parent).await?;
        FolderResult::all(results, &scope)
    }

    /// Moves folders to the trash, with all that is in them.
    async fn delete_folders(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FolderResult>> {
        change(ctx, &ids, FolderChange::Trash).await
    }

    /// Takes folders out of the trash. One whose name has been taken is numbered.
    async fn restore_folders(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FolderResult>> {
        change(ctx, &ids, FolderChange::Restore).await
    }

    /// Removes trashed folders for good, with all that went to the trash with them.
    async fn purge_folders(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<FolderResult>> {
        let scope = Scope::of(ctx)?;
        FolderResult::all(scope.drive.purge_folders(scope.caller, given_ids(&ids)).await?, &scope)
    }
}

async fn change(ctx: &Context<'_>, ids: &[ID], change: FolderChange) -> Result<Vec<FolderResult>> {
    let scope = Scope::of(ctx)?;
    FolderResult::all(
        scope.drive.change_folders(&scope.caller, given_ids(ids), change).await?,
        &scope,
    )
}

/// Exactly one of `folder` and `error` is set.
#[derive(SimpleObject)]
pub struct FolderResult {
    /// The folder after the change, or the copy.
    folder: Option<Folder>,
    /// Why it was not done.
    error: Option<UserError>,
}

impl FolderResult {
    fn new(result: model::Result<Arc<model::Folder>>, scope: &Arc<Scope>) -> Result<Self> {
        let (folder, error) = halves(result)?;
        Ok(Self { folder: folder.map(|folder| Folder::new(folder, scope)), error })
    }

    fn all(verdicts: Vec<Verdict<Arc<model::Folder>>>, scope: &Arc<Scope>) -> Result<Vec<Self>> {
        verdicts.into_iter().map(|it| Self::new(it.map_err(Into::into), scope)).collect()
    }
}
