//! The object store as a directory, with one file for each object key.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use tokio::task::spawn_blocking;

use super::{Fault, Reader, Spool, disk, reader::Copy};
use crate::model::{Blob, BlobId, DatabaseId, Readable};

/// Holds the replacement for an object until it is whole.
const INCOMING: &str = ".incoming";

pub struct LocalStore {
    root: PathBuf,
    database: DatabaseId,
}

impl LocalStore {
    /// `used` says that the database has had a store before, which an empty directory cannot be.
    pub fn open(root: PathBuf, database: DatabaseId, used: bool) -> io::Result<Arc<Self>> {
        if used && disk::owner(&root)?.is_none() {
            let why = "it is not the directory that holds this database's files; is it mounted?";
            return Err(io::Error::other(why));
        }
        disk::create_dir(&root)?;
        disk::bind_to(&root, database)?;
        disk::create_dir(&root.join(INCOMING))?;
        for leftover in fs::read_dir(root.join(INCOMING))? {
            fs::remove_file(leftover?.path())?;
        }
        Ok(Arc::new(Self { root, database }))
    }

    /// Tells a store that has gone, such as an unmounted disk, from a missing object. Blocks.
    pub(super) fn check(&self) -> Result<(), Fault> {
        match disk::owner(&self.root).map_err(Fault::of_store)? {
            Some(owner) if owner == self.database => Ok(()),
            _ => Err(Fault::of_store(io::Error::other("its directory is gone or was replaced"))),
        }
    }

    pub(super) fn copy_of(self: &Arc<Self>, blob: &Blob) -> Copy {
        Copy::Store(self.clone(), self.root.join(&blob.object_key))
    }

    pub async fn probe(self: &Arc<Self>) -> Result<(), Fault> {
        self.run(|_| Ok(())).await
    }

    /// Stores the blobs, with a result for each. `Ok` means checked and durable.
    pub async fn put(
        self: &Arc<Self>,
        spool: &Arc<Spool>,
        contents: Vec<Readable>,
    ) -> Result<HashMap<BlobId, Result<(), Fault>>, Fault> {
        let spool = spool.clone();
        self.run(move |store| {
            let mut changed = Changed::default();
            let put = |it: &Readable| (it.blob.id, store.put_one(it, &spool, &mut changed));
            let results = contents.iter().map(put).collect();
            changed.sync().map_err(Fault::of_store)?;
            Ok(results)
        })
        .await
    }

    /// Deletes the objects, durably. One that is not there counts as deleted.
    pub async fn remove(self: &Arc<Self>, keys: Vec<String>) -> Result<(), Fault> {
        self.run(move |store| {
            let mut changed = Changed::default();
            for path in keys.iter().map(|key| store.root.join(key)) {
                disk::remove_if_present(&path).map_err(Fault::of_store)?;
                changed.dirs.extend(path.parent().filter(|dir| dir.is_dir()).map(Path::to_owned));
            }
            changed.sync().map_err(Fault::of_store)
        })
        .await
    }

    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let store = self.clone();
        let task = spawn_blocking(move || store.check().and_then(|()| work(&store)));
        task.await.map_err(|error| Fault::Outage(error.to_string()))?
    }

    fn put_one(
        self: &Arc<Self>,
        content: &Readable,
        spool: &Spool,
        changed: &mut Changed,
    ) -> Result<(), Fault> {
        let Some(source) = Copy::spooled(content, spool) else {
            // A retry with nothing spooled succeeds if someone has put the object back.
            return Reader::of_copies(content, [self.copy_of(&content.blob)]).drain(|_| Ok(()));
        };
        let target = self.root.join(&content.blob.object_key);
        let dir = target.parent().unwrap_or(&self.root);
        if !changed.dirs.contains(dir) {
            disk::create_dir(dir).map_err(Fault::of_store)?;
            changed.dirs.insert(dir.to_owned());
        }
        if !target.exists() {
            return place(content, source, &target).map(|file| changed.files.push(file));
        }
        // What is there may be good and in use, so it is replaced in one step.
        let incoming = self.root.join(INCOMING).join(uuid::Uuid::now_v7().to_string());
        let replaced = place(content, source, &incoming).and_then(|file| {
            file.sync_all().and_then(|()| fs::rename(&incoming, &target)).map_err(Fault::of_store)
        });
        // A rename leaves both names when they are links to one file.
        disk::remove_if_present(&incoming).map_err(Fault::of_store)?;
        replaced
    }
}

/// Gives the content a new name: a link to the spool file where the disk allows, or else a copy.
fn place(content: &Readable, source: Copy, target: &Path) -> Result<File, Fault> {
    let spool_file = match &source {
        Copy::Spool(path) => Some(path.clone()),
        _ => None,
    };
    let mut reader = Reader::of_copies(content, [source]);
    if spool_file.is_some_and(|path| fs::hard_link(path, target).is_ok()) {
        // The link is that very file, so checking the one checks the other.
        reader.drain(|_| Ok(()))?;
        return File::open(target).map_err(Fault::of_store);
    }
    let mut file = File::create_new(target).map_err(Fault::of_store)?;
    reader.drain(|block| file.write_all(block).map_err(Fault::of_store))?;
    disk::release_pages(&file, 0..content.blob.size);
    Ok(file)
}

/// What a batch has written. Syncing it all at the end lets the disk do the work together.
#[derive(Default)]
struct Changed {
    files: Vec<File>,
    dirs: BTreeSet<PathBuf>,
}

impl Changed {
    fn sync(self) -> io::Result<()> {
        self.files.iter().try_for_each(File::sync_all)?;
        self.dirs.iter().try_for_each(|dir| disk::sync_dir(dir))
    }
}
