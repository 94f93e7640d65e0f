//! Finding what there is to push.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use walkdir::{DirEntry, WalkDir};

use super::tally::Tally;
use crate::model::FileName;

pub struct Local {
    pub path: PathBuf,
    /// On the drive, below the folder that is pushed to.
    pub folder_path: String,
    pub name: FileName,
    pub size: u64,
    pub modified_at: DateTime<Utc>,
}

/// What operating systems and Office leave lying about, and an unfinished pull.
fn is_litter(name: &str) -> bool {
    let names = [".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx"];
    names.contains(&&*name.to_lowercase())
        || ["~$", "._", ".~lock.", super::pull::PARTIAL].iter().any(|start| name.starts_with(start))
}

/// The files, and the paths of all the folders. Blocks.
pub fn walk(root: &Path, tally: &Tally) -> (Vec<Local>, Vec<String>) {
    let (mut files, mut folders, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                tally.expect(0);
                tally.failed(error.path().unwrap_or(root).display(), &error);
                continue;
            }
        };
        let (kind, shown) = (entry.file_type(), entry.path().display());
        let found = match is_litter(&entry.file_name().to_string_lossy()) {
            true => None,
            // A link could lead anywhere, and so publish what was never meant to be.
            false if !kind.is_file() && !kind.is_dir() => {
                tally.note("skipped", &shown, "it is a link or a special file");
                None
            }
            false => Some(describe(root, &entry, &mut taken)),
        };
        match found {
            Some(Ok(it)) if kind.is_dir() => {
                folders.push(format!("{}/{}", it.folder_path, it.name))
            }
            Some(Ok(file)) => {
                tally.expect(file.size);
                files.push(file);
            }
            left_out => {
                tally.expect(0);
                match left_out.and_then(Result::err) {
                    Some(why) => tally.failed(shown, why),
                    None => tally.skipped(0),
                }
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            }
        }
    }
    (files, folders)
}

fn describe(
    root: &Path,
    entry: &DirEntry,
    taken: &mut HashSet<(String, FileName)>,
) -> Result<Local> {
    let mut names = Vec::new();
    for part in entry.path().strip_prefix(root)? {
        names.push(FileName::parse(part.to_str().context("its name is not UTF-8")?)?);
    }
    let name = names.pop().context("it has no name")?;
    let folder_path = Vec::from_iter(names.iter().map(FileName::as_str)).join("/");
    // Names that differ only in composition or outer spaces are one on the drive, and would replace
    // each other at every run.
    let is_own = taken.insert((folder_path.clone(), name.clone()));
    ensure!(is_own || entry.file_type().is_dir(), "another file there has nearly the same name");
    let about = entry.metadata()?;
    let (size, modified_at) = (about.len(), about.modified()?.into());
    Ok(Local { path: entry.path().to_owned(), folder_path, name, size, modified_at })
}
