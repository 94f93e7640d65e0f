//! Folders. Their rows are read only to keep each organization's [`Tree`] in memory.

use std::{mem, num::NonZeroUsize, sync::Arc};

use lru::LruCache;
use parking_lot::Mutex;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    CHUNK, Sql, Tx,
    entities::folder::{self, Column},
};
use crate::model::{
    Action, Epoch, FileName, Folder, FolderId, Organization, OrganizationId, Result, Tree,
};

const ORGANIZATIONS: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

/// Each tree is the rows as they were at one moment, no earlier than the event with its number.
pub(super) struct Trees(Mutex<LruCache<(OrganizationId, Epoch), (i64, Tree)>>);

impl Trees {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(ORGANIZATIONS)))
    }

    /// No older than `organization`, and so exact under its lock.
    pub async fn of(&self, sql: &Sql<'_>, organization: &Organization) -> Result<Tree> {
        let known = self.0.lock().get(&(organization.id, organization.epoch)).cloned();
        // A purged folder leaves no row to catch up by.
        let known = known.filter(|(seq, _)| *seq >= organization.tree_purge_seq);
        let (seq, mut tree) = known.unwrap_or_else(|| (0, Tree::new(organization.id)));
        if seq < organization.tree_seq {
            // One statement, so that no move is seen by halves.
            let changed = folder::Entity::find()
                .filter(Column::Organization.eq(organization.id))
                .filter(Column::Seq.gt(seq));
            for row in changed.all(&sql.0).await? {
                let folder::Model { id, parent, name, updated_at, trashed_at, .. } = row;
                let name = FileName::stored(name);
                tree.put(Arc::new(Folder { id, parent, name, updated_at, trashed_at }));
            }
            self.remember(organization, tree.clone());
        }
        Ok(tree)
    }

    pub fn remember(&self, organization: &Organization, tree: Tree) {
        let (key, mut trees) = ((organization.id, organization.epoch), self.0.lock());
        if trees.peek(&key).is_none_or(|(seq, _)| *seq < organization.tree_seq) {
            trees.put(key, (organization.tree_seq, tree));
        }
    }
}

impl Tx<'_> {
    /// Logs the change and puts it in the tree. The row is written at the end.
    pub fn save_folder(&mut self, folder: Folder, action: Action) -> Arc<Folder> {
        let detail = match action {
            Action::Renamed => self.tree.get(folder.id).map(|old| old.name.to_string()),
            _ => Some(self.tree.path(folder.parent)),
        };
        let folder = Arc::new(Folder { updated_at: self.now, ..folder });
        self.organization.tree_seq = self.log(action, folder.id, folder.name.as_str(), detail);
        self.changed_folders.insert(folder.id);
        self.tree.put(folder.clone());
        folder
    }

    /// They must be empty, and come after their own subfolders.
    pub async fn delete_folders(&mut self, ids: &[FolderId]) -> Result<()> {
        for &id in ids {
            let folder = self.tree.folder(id)?.clone();
            let place = Some(self.tree.path(folder.parent));
            self.organization.tree_seq = self.log(Action::Purged, id, folder.name.as_str(), place);
            self.organization.tree_purge_seq = self.organization.tree_seq;
            self.tree.remove(id);
        }
        for ids in ids.chunks(CHUNK) {
            folder::Entity::delete_many()
                .filter(Column::Organization.eq(self.organization.id))
                .filter(Column::Id.is_in(ids.iter().copied()))
                .exec(self.txn)
                .await?;
        }
        self.revoke_dependents(&Vec::from_iter(ids.iter().map(|id| id.0))).await
    }

    pub(super) async fn write_folders(&mut self) -> Result<()> {
        let changed = mem::take(&mut self.changed_folders);
        let rows = changed.into_iter().filter_map(|id| self.tree.get(id)).map(|it| folder::Model {
            organization: self.organization.id,
            id: it.id,
            parent: it.parent,
            name: it.name.to_string(),
            updated_at: it.updated_at,
            trashed_at: it.trashed_at,
            seq: self.organization.tree_seq,
        });
        let rows = rows.collect();
        self.upsert::<folder::Entity>(rows).await
    }
}
