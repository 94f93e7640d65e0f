//! File system calls that make things durable. They all block.

use std::{
    fs::{self, File},
    io::{self, Write},
    ops::Range,
    path::Path,
};

use crate::model::DatabaseId;

/// Makes the directory's entries durable.
pub fn sync_dir(dir: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(dir)?.sync_all() } else { Ok(()) }
}

/// Creates a directory and its parents, for the owner alone, so that they survive a power cut.
pub fn create_dir(dir: &Path) -> io::Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    let parent = dir.parent().filter(|path| *path != Path::new("")).unwrap_or(Path::new("."));
    create_dir(parent)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)?;
    sync_dir(parent)
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Starts writing the range to the disk and drops what is already there from the page cache, so
/// that the final sync has little left to do and one large file does not evict everything else.
pub fn release_pages(file: &File, range: Range<u64>) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(
        file,
        range.start,
        std::num::NonZero::new(range.end - range.start),
        rustix::fs::Advice::DontNeed,
    );
    #[cfg(not(target_os = "linux"))]
    let _ = (file, range);
}

pub const OWNER_FILE: &str = ".database-id";

/// The database that a directory's bytes belong to, as far as it records one.
pub fn owner(dir: &Path) -> io::Result<Option<DatabaseId>> {
    match fs::read_to_string(dir.join(OWNER_FILE)) {
        Ok(text) => text.trim().parse().map(Some).map_err(io::Error::other),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Records the directory's database. With another one, its bytes would look like orphans.
pub fn bind_to(dir: &Path, database: DatabaseId) -> io::Result<()> {
    match owner(dir)? {
        Some(owner) if owner == database => Ok(()),
        Some(owner) => Err(io::Error::other(format!(
            "it belongs to another database ({owner}), not to this one ({database})"
        ))),
        None => {
            let mut file = tempfile::NamedTempFile::new_in(dir)?;
            writeln!(file, "{database}")?;
            file.as_file().sync_all()?;
            file.persist(dir.join(OWNER_FILE))?;
            sync_dir(dir)
        }
    }
}
