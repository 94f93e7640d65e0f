//! The drive's dealings with the object store: whose it is, and what jobs do there.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use futures::TryStreamExt;

use super::{Drive, add_files::blob_of_key};
use crate::{
    model::{BlobId, Error, Job, Readable, Result, Task},
    storage::{Fault, Outcome, Put},
};

impl Drive {
    /// Says why the store is the wrong one, if it is. An error means that it could not be asked.
    ///
    /// A store with no owner becomes ours only while we have nothing stored anywhere. Otherwise it
    /// is an empty bucket or an unmounted disk, in which every file would seem to be lost.
    pub async fn wrong_store(&self) -> Result<Option<String>> {
        match self.store.owner().await? {
            Some(owner) if owner == self.database => {}
            Some(owner) => return Ok(Some(format!("it belongs to another database ({owner})"))),
            None if self.store_seen.load(Relaxed) || self.db.read().relies_on_store().await? => {
                return Ok(Some("it is not the one that holds this database's files".to_owned()));
            }
            None => self.store.set_owner(self.database).await?,
        }
        self.store_seen.store(true, Relaxed);
        Ok(None)
    }

    /// Comes before every batch of writes, and before any conclusion from a missing object.
    pub(super) async fn check_store(&self) -> Result<()> {
        let unusable =
            |why| Err(Error::Unavailable(format!("The object store is not available: {why}.")));
        self.wrong_store().await?.map_or(Ok(()), unusable)
    }

    /// One outcome for each blob.
    pub(super) async fn store_blobs(&self, ids: &[BlobId]) -> Vec<Outcome> {
        let contents = match self.db.read().readables(ids).await {
            Ok(contents) => contents,
            Err(error) => return vec![Err(Fault::Outage(error.to_string())); ids.len()],
        };
        let (mut puts, mut outcomes) = (Vec::new(), HashMap::new());
        for (id, content) in contents {
            match self.spool.source(&content) {
                Some(source) => puts.push(Put { content, source, progress: Arc::default() }),
                None => drop(outcomes.insert(id, self.verify_stored(content).await)),
            }
        }
        let putting: Vec<_> = puts.iter().map(|put| put.content.blob.id).collect();
        let counters = puts.iter().map(|put| put.progress.clone());
        self.storing.lock().extend(putting.iter().copied().zip(counters));
        outcomes.extend(putting.iter().copied().zip(self.store.put(puts).await));
        self.storing.lock().retain(|id, _| !putting.contains(id));
        // A blob that is not there has been purged, and its job with it.
        ids.iter().map(|id| outcomes.remove(id).unwrap_or(Ok(()))).collect()
    }

    /// A retry with nothing spooled succeeds if someone has put the object back.
    async fn verify_stored(&self, content: Arc<Readable>) -> Outcome {
        self.cache.forget(&[content.blob.id]).await;
        let mut blocks = self.store.read(content.clone(), content.blocks());
        while blocks.try_next().await?.is_some() {}
        Ok(())
    }

    pub(super) fn bytes_stored(&self, blob: BlobId) -> u64 {
        self.storing.lock().get(&blob).map_or(0, |bytes| bytes.load(Relaxed))
    }

    pub(super) async fn remove_bytes(&self, jobs: &[Job]) -> Outcome {
        let (mut keys, mut spool_files) = (Vec::new(), Vec::new());
        for job in jobs {
            if let Task::Remove { object_key, spool_file } = &job.task {
                keys.extend(object_key.clone());
                spool_files.extend(*spool_file);
            }
        }
        self.spool.remove(spool_files).await;
        self.cache.forget(&Vec::from_iter(keys.iter().filter_map(|key| blob_of_key(key)))).await;
        if keys.is_empty() { Ok(()) } else { self.store.remove(keys).await }
    }
}
