//! The object store as a directory, with one file for each object key.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use tokio::{sync::mpsc, task::spawn_blocking};
use walkdir::WalkDir;

use super::{
    Fault, ObjectStore, Outcome, Put, Unfinished,
    blocks::{Blocks, IN_SPOOL, Reader, Source},
    disk,
    store::{IN_STORE, Objects},
};
use crate::model::{DatabaseId, Readable};

/// Holds the replacement for an object until it is whole, as `BLOB_ID.RANDOM`.
const INCOMING: &str = ".incoming";

pub struct LocalStore {
    root: PathBuf,
}

impl LocalStore {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let root = self.root.clone();
        spawn_blocking(move || work(&root)).await?.map_err(Fault::of_store)
    }
}

#[async_trait]
impl ObjectStore for LocalStore {
    async fn owner(&self) -> Outcome<Option<DatabaseId>> {
        self.run(|root| disk::read_id(root, disk::OWNER_FILE)).await
    }

    async fn set_owner(&self, database: DatabaseId) -> Outcome {
        self.run(move |root| {
            disk::create_dir(root).and_then(|()| disk::write_id(root, disk::OWNER_FILE, database))
        })
        .await
    }

    async fn put(&self, puts: Vec<Put>) -> Vec<Outcome> {
        let count = puts.len();
        let outcomes = self.run(move |root| {
            let mut changed = Changed::default();
            let outcomes = puts.iter().map(|put| put_one(root, put, &mut changed)).collect();
            changed.sync().map(|()| outcomes)
        });
        outcomes.await.unwrap_or_else(|fault| vec![Err(fault); count])
    }

    fn read(&self, content: Arc<Readable>, blocks: Range<u64>) -> Blocks {
        let source = Source::File(self.root.join(&content.blob.object_key));
        Reader::new(content, source, IN_STORE).stream(blocks)
    }

    fn list(&self, dir: &str) -> Objects {
        let (root, dir) = (self.root.clone(), self.root.join(dir));
        let (sender, mut objects) = mpsc::channel(1024);
        spawn_blocking(move || {
            for entry in WalkDir::new(dir) {
                let object = entry.and_then(|entry| {
                    let parts = entry.path().strip_prefix(&root).unwrap_or(entry.path()).iter();
                    let key = Vec::from_iter(parts.map(|it| it.to_string_lossy())).join("/");
                    Ok(Some((key, entry.metadata()?.len())).filter(|_| entry.file_type().is_file()))
                });
                let object = match object.map_err(io::Error::from) {
                    // Not made yet, or removed meanwhile.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                    other => other.map_err(Fault::of_store).transpose(),
                };
                if object.is_some_and(|object| sender.blocking_send(object).is_err()) {
                    break;
                }
            }
        });
        stream::poll_fn(move |context| objects.poll_recv(context)).boxed()
    }

    async fn remove(&self, keys: Vec<String>) -> Outcome {
        self.run(move |root| {
            let mut changed = Changed::default();
            for path in keys.iter().map(|key| root.join(key)) {
                disk::remove_if_present(&path)?;
                changed.dirs.extend(path.parent().filter(|dir| dir.is_dir()).map(Path::to_owned));
            }
            changed.sync()
        })
        .await
    }

    async fn unfinished(&self, _: &HashSet<String>) -> Outcome<Vec<Unfinished>> {
        let unfinished = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (blob, upload) = name.split_once('.')?;
            Some(Unfinished { blob: blob.parse().ok()?, key: blob.into(), upload: upload.into() })
        };
        // The directory is not there until something has been replaced.
        let entries =
            |root: &Path| fs::read_dir(root.join(INCOMING)).into_iter().flatten().flatten();
        self.run(move |root| Ok(entries(root).filter_map(unfinished).collect())).await
    }

    async fn abandon(&self, Unfinished { key, upload, .. }: Unfinished) -> Outcome {
        self.remove(vec![format!("{INCOMING}/{key}.{upload}")]).await
    }
}

fn put_one(root: &Path, put: &Put, changed: &mut Changed) -> Outcome {
    let blob = &put.content.blob;
    let target = root.join(&blob.object_key);
    let dir = target.parent().unwrap_or(root);
    if !changed.dirs.contains(dir) {
        disk::create_dir(dir).map_err(Fault::of_store)?;
        changed.dirs.insert(dir.to_owned());
    }
    if !target.exists() {
        return place(put, &target).map(|file| changed.files.push(file));
    }
    // What is there may be good and in use.
    disk::create_dir(&root.join(INCOMING)).map_err(Fault::of_store)?;
    let incoming = root.join(INCOMING).join(format!("{}.{}", blob.id, rand::random::<u64>()));
    let replaced = place(put, &incoming).and_then(|file| {
        file.sync_all().and_then(|()| fs::rename(&incoming, &target)).map_err(Fault::of_store)
    });
    // A rename leaves both names when they are links to one file.
    disk::remove_if_present(&incoming).map_err(Fault::of_store)?;
    replaced
}

/// Gives the content a new name: a link to the spool file where the disk allows, or else a copy.
fn place(put: &Put, target: &Path) -> Outcome<File> {
    let mut reader = Reader::new(put.content.clone(), put.source.clone(), IN_SPOOL);
    let linked = matches!(&put.source, Source::File(path) if fs::hard_link(path, target).is_ok());
    let file = if linked { File::open(target) } else { File::create_new(target) };
    let mut file = file.map_err(Fault::of_store)?;
    // A link is that very file, so checking the one checks the other.
    reader.drain(|block| {
        put.progress.fetch_add(block.len() as u64, Relaxed);
        if linked { Ok(()) } else { file.write_all(block).map_err(Fault::of_store) }
    })?;
    disk::release_pages(&file, 0..put.content.blob.size);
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
