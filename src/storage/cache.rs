//! A size-bounded directory of what can be had again. The least recently used goes first.
//!
//! Nothing in it is synced, and a write that fails is simply not kept: readers check what they get.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::disk;
use crate::model::{Blob, BlobId};

/// Every file counts as at least this, which bounds their number too.
const LEAST_SIZE: u64 = 64 << 10;

/// What is kept of a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Whole,
    Block(u64),
    Thumbnail,
}

type Key = (BlobId, Piece);

fn file_name((blob, piece): Key) -> String {
    match piece {
        Piece::Whole => format!("{blob}.whole"),
        Piece::Block(index) => format!("{blob}.{index}"),
        Piece::Thumbnail => format!("{blob}.thumbnail"),
    }
}

fn key_of(file_name: &str) -> Option<Key> {
    let (blob, piece) = file_name.split_once('.')?;
    let piece = match piece {
        "whole" => Piece::Whole,
        "thumbnail" => Piece::Thumbnail,
        index => Piece::Block(index.parse().ok()?),
    };
    Some((blob.parse().ok()?, piece))
}

#[derive(Default)]
struct Index {
    /// The size and the last use of each.
    entries: BTreeMap<Key, (u64, u64)>,
    by_use: BTreeMap<u64, Key>,
    size: u64,
    clock: u64,
}

impl Index {
    fn remove(&mut self, key: Key) -> Option<u64> {
        let (size, used) = self.entries.remove(&key)?;
        self.by_use.remove(&used);
        self.size -= size;
        Some(size)
    }

    fn insert(&mut self, key: Key, size: u64) {
        self.remove(key);
        let size = size.max(LEAST_SIZE);
        self.clock += 1;
        self.size += size;
        self.entries.insert(key, (size, self.clock));
        self.by_use.insert(self.clock, key);
    }

    fn evict_to(&mut self, size: u64) -> Vec<Key> {
        let mut evicted = Vec::new();
        while self.size > size
            && let Some(&oldest) = self.by_use.values().next()
        {
            self.remove(oldest);
            evicted.push(oldest);
        }
        evicted
    }
}

pub struct Cache {
    dir: PathBuf,
    capacity: u64,
    index: Mutex<Index>,
}

impl Cache {
    /// Blocks.
    pub fn open(dir: PathBuf, capacity: u64) -> io::Result<Arc<Self>> {
        disk::create_dir(&dir)?;
        let mut found = Vec::new();
        for entry in fs::read_dir(&dir)? {
            let entry = entry?;
            let (name, about) = (entry.file_name(), entry.metadata()?);
            match key_of(&name.to_string_lossy()) {
                Some(key) => found.push((about.modified()?, key, about.len())),
                None if name.to_string_lossy().starts_with(".tmp") => {
                    fs::remove_file(entry.path())?
                }
                None => {}
            }
        }
        found.sort_unstable();
        let mut index = Index::default();
        found.into_iter().for_each(|(_, key, size)| index.insert(key, size));
        let excess = index.evict_to(capacity);
        let cache = Self { dir, capacity, index: Mutex::new(index) };
        cache.delete(excess);
        Ok(Arc::new(cache))
    }

    /// Where the piece is, if it is kept. This counts as a use.
    pub(super) fn find(&self, blob: BlobId, piece: Piece) -> Option<PathBuf> {
        let mut index = self.index.lock();
        let size = index.remove((blob, piece))?;
        index.insert((blob, piece), size);
        Some(self.dir.join(file_name((blob, piece))))
    }

    pub async fn get(&self, blob: BlobId, piece: Piece) -> Option<Bytes> {
        tokio::fs::read(self.find(blob, piece)?).await.ok().map(Bytes::from)
    }

    /// Whether it was kept.
    pub async fn put(self: &Arc<Self>, blob: BlobId, piece: Piece, bytes: Bytes) -> bool {
        let (dir, size) = (self.dir.clone(), bytes.len() as u64);
        let write = move |path: &Path| {
            let mut file = tempfile::NamedTempFile::new_in(dir)?;
            file.write_all(&bytes)?;
            file.persist(path).map(drop).map_err(Into::into)
        };
        self.admit((blob, piece), size, write).await
    }

    /// Keeps a spool file, without copying it.
    pub(super) async fn link_whole(self: &Arc<Self>, blob: &Blob, file: PathBuf) {
        let link = move |path: &Path| {
            disk::remove_if_present(path).and_then(|()| fs::hard_link(file, path))
        };
        self.admit((blob.id, Piece::Whole), blob.size, link).await;
    }

    async fn admit(
        self: &Arc<Self>,
        key: Key,
        size: u64,
        create: impl FnOnce(&Path) -> io::Result<()> + Send + 'static,
    ) -> bool {
        // One piece that pushed out all the others would do more harm than good.
        if size > self.capacity / 2 {
            return false;
        }
        let cache = self.clone();
        let admit = move || {
            create(&cache.dir.join(file_name(key)))?;
            let mut index = cache.index.lock();
            index.insert(key, size);
            let evicted = index.evict_to(cache.capacity);
            drop(index);
            cache.delete(evicted);
            io::Result::Ok(())
        };
        matches!(spawn_blocking(admit).await, Ok(Ok(())))
    }

    /// Removes every piece of the blobs.
    pub async fn forget(self: &Arc<Self>, blobs: &[BlobId]) {
        let mut keys = Vec::new();
        for &blob in blobs {
            let mut index = self.index.lock();
            let pieces = index.entries.range((blob, Piece::Whole)..=(blob, Piece::Thumbnail));
            let pieces: Vec<Key> = pieces.map(|(key, _)| *key).collect();
            keys.extend(pieces.into_iter().filter(|key| index.remove(*key).is_some()));
        }
        if !keys.is_empty() {
            let cache = self.clone();
            let _ = spawn_blocking(move || cache.delete(keys)).await;
        }
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        let mut blobs: Vec<_> = self.index.lock().entries.keys().map(|(blob, _)| *blob).collect();
        blobs.dedup();
        blobs
    }

    fn delete(&self, keys: Vec<Key>) {
        for key in keys {
            if let Err(error) = disk::remove_if_present(&self.dir.join(file_name(key))) {
                tracing::warn!(%error, "cannot remove a cached file");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_least_recently_used_goes_first_and_a_restart_keeps_the_bound() {
        let (dir, blob) = (tempfile::tempdir().unwrap(), BlobId::generate());
        let cache = Cache::open(dir.path().into(), 3 * LEAST_SIZE).unwrap();
        let kept = |cache: &Cache| {
            Vec::from_iter((0..4).filter(|&at| cache.find(blob, Piece::Block(at)).is_some()))
        };
        for index in 0..4 {
            assert!(cache.put(blob, Piece::Block(index), "bytes".into()).await);
            assert_eq!(cache.get(blob, Piece::Block(0)).await.unwrap(), "bytes");
        }
        assert_eq!(kept(&cache), [0, 2, 3]);
        assert!(!cache.put(blob, Piece::Whole, vec![0; 2 * LEAST_SIZE as usize].into()).await);

        let smaller = Cache::open(dir.path().into(), 2 * LEAST_SIZE).unwrap();
        assert_eq!((kept(&smaller).len(), fs::read_dir(&dir).unwrap().count()), (2, 2));
        smaller.forget(&[blob]).await;
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 0);
    }
}
