use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Write},
    ops::Range,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncSeekExt},
    task::{JoinHandle, spawn_blocking},
};

use super::{blocks::Source, disk};
use crate::model::{Error, NodeId, Readable, Result, SpoolId, SpoolRef};

/// The directory that holds the only copy of what is not yet stored.
pub struct Spool {
    pub node: NodeId,
    dir: PathBuf,
    /// Files of uploads in progress, which no row refers to yet.
    owned: Mutex<HashSet<SpoolId>>,
}

impl Spool {
    pub fn open(dir: PathBuf, node: NodeId) -> io::Result<Arc<Self>> {
        disk::create_dir(&dir)?;
        Ok(Arc::new(Self { node, dir, owned: Mutex::default() }))
    }

    /// The file's id, if it is in this spool and not another node's.
    pub fn own(&self, file: SpoolRef) -> Option<SpoolId> {
        (file.node == self.node).then_some(file.id)
    }

    /// The blob's spool copy, if it should have one here.
    pub fn source(&self, content: &Readable) -> Option<Source> {
        let file = content.blob.spool_file().and_then(|file| self.own(file));
        let file = file.map(|id| Source::File(self.path(id)));
        file.or_else(|| content.bytes.clone().map(Source::Memory))
    }

    fn path(&self, id: SpoolId) -> PathBuf {
        self.dir.join(id.to_string())
    }

    /// Blocks.
    pub(super) fn create(self: &Arc<Self>) -> io::Result<(SpoolFile, File)> {
        let id = SpoolId::generate();
        self.owned.lock().insert(id);
        let claim = SpoolFile { spool: self.clone(), id, kept: AtomicBool::new(false) };
        Ok((claim, File::create_new(self.path(id))?))
    }

    /// The file of a resumable upload, which outlives the claim. Blocks.
    pub(super) fn reopen(self: &Arc<Self>, id: SpoolId) -> io::Result<(SpoolFile, File)> {
        self.owned.lock().insert(id);
        let claim = SpoolFile { spool: self.clone(), id, kept: AtomicBool::new(true) };
        Ok((claim, File::options().write(true).create(true).truncate(false).open(self.path(id))?))
    }

    /// Makes the file's name durable. Blocks.
    pub(super) fn sync(&self) -> io::Result<()> {
        disk::sync_dir(&self.dir)
    }

    pub async fn holds(&self, file: SpoolRef, size: u64) -> bool {
        let Some(id) = self.own(file) else { return false };
        tokio::fs::metadata(self.path(id)).await.is_ok_and(|it| it.is_file() && it.len() == size)
    }

    /// For another node, which checks the bytes itself.
    pub async fn read_unchecked(
        &self,
        id: SpoolId,
        range: Range<u64>,
    ) -> io::Result<impl AsyncRead + use<>> {
        let mut file = tokio::fs::File::open(self.path(id)).await?;
        file.seek(io::SeekFrom::Start(range.start)).await?;
        Ok(file.take(range.end.saturating_sub(range.start)))
    }

    /// The free bytes on its disk, and all.
    pub fn space(&self) -> io::Result<(u64, u64)> {
        disk::space(&self.dir)
    }

    /// Refuses bytes that would leave less than `floor`, or than a tenth of a small disk.
    pub fn check_space(&self, more: u64, floor: u64) -> Result<()> {
        let (free, all) = self.space()?;
        if free.saturating_sub(more) < floor.min(all / 10) { Err(Error::DiskFull) } else { Ok(()) }
    }

    /// A file that cannot be removed is an orphan, which the nightly task tries again.
    pub async fn remove(self: &Arc<Self>, ids: Vec<SpoolId>) {
        if !ids.is_empty() {
            let _ = self.start_removing(ids).await;
        }
    }

    fn start_removing(self: &Arc<Self>, ids: Vec<SpoolId>) -> JoinHandle<()> {
        let spool = self.clone();
        spawn_blocking(move || {
            for id in ids {
                if let Err(error) = disk::remove_if_present(&spool.path(id)) {
                    tracing::warn!(%id, %error, "cannot remove a spool file");
                }
            }
        })
    }

    /// The files that no upload owns. Any row that refers to one has already been sent for commit.
    pub async fn unowned(self: &Arc<Self>) -> Result<HashSet<SpoolId>> {
        let spool = self.clone();
        spawn_blocking(move || {
            let mut ids = HashSet::new();
            for entry in fs::read_dir(&spool.dir)? {
                ids.extend(entry?.file_name().to_string_lossy().parse::<SpoolId>().ok());
            }
            Ok(&ids - &spool.owned.lock())
        })
        .await?
    }

    /// A file for passing use. It has no name, so it goes when it is closed.
    pub async fn scratch(&self) -> Result<File> {
        let dir = self.dir.clone();
        Ok(spawn_blocking(|| tempfile::tempfile_in(dir)).await??)
    }

    /// Fails unless the disk takes a write.
    pub async fn probe(&self) -> Result<()> {
        let mut file = self.scratch().await?;
        Ok(spawn_blocking(move || file.write_all(b"probe")).await??)
    }
}

/// An upload's claim on a file in the spool. Dropping it deletes the file, unless it was kept.
pub struct SpoolFile {
    spool: Arc<Spool>,
    id: SpoolId,
    kept: AtomicBool,
}

impl SpoolFile {
    pub fn place(&self) -> SpoolRef {
        SpoolRef { node: self.spool.node, id: self.id }
    }

    pub(super) fn keep(&self) {
        self.kept.store(true, Ordering::Release);
    }
}

impl Drop for SpoolFile {
    fn drop(&mut self) {
        self.spool.owned.lock().remove(&self.id);
        if !*self.kept.get_mut() {
            self.spool.start_removing(vec![self.id]);
        }
    }
}
