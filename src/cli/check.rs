use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use clap::Args;

use crate::{
    app,
    config::Settings,
    drive::{CheckOptions, Finding},
    storage::DataDir,
};

#[derive(Args)]
pub struct Options {
    /// Read every content and check its SHA-256, where otherwise sizes are compared
    #[arg(long)]
    rehash: bool,
    /// Delete the objects that no file has, and such spool files if the server is stopped
    #[arg(long)]
    delete_orphans: bool,
    /// Instead, try the database, the object store and every other back end that is set up
    #[arg(long, conflicts_with_all = ["rehash", "delete_orphans"])]
    pub services: bool,
}

pub async fn run(
    Options { rehash, delete_orphans, .. }: Options,
    settings: &Settings,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (db, drive) = app::open_existing_drive(settings, scratch.path()).await?;
    // Held to the end only to delete: a server that started meanwhile would add to the spool.
    let lock = DataDir::create(&settings.data_dir)?.lock_for_serving();
    let options = CheckOptions { rehash, delete_orphans, server_is_running: lock.is_err() };
    let _lock = lock.ok().filter(|_| delete_orphans);

    let mut problems = 0;
    let report = |finding| {
        problems += usize::from(!matches!(finding, Finding::Orphan { deleted: true, .. }));
        let _ = match finding {
            Finding::Damaged(file, why) => writeln!(stdout(), "DAMAGED       {file}: {why}"),
            Finding::Unchecked(file, why) => writeln!(stdout(), "UNCHECKED     {file}: {why}"),
            Finding::Orphan { place, deleted: false } => {
                writeln!(stdout(), "ORPHAN        {place}")
            }
            Finding::Orphan { place, deleted: true } => writeln!(stdout(), "deleted       {place}"),
            Finding::Inconsistent(what) => writeln!(stdout(), "INCONSISTENT  {what}"),
        };
    };
    let contents = drive.check(options, report).await?;
    db.close().await?;
    ensure!(problems == 0, "checked {contents} contents, and found {problems} problems");
    Ok(writeln!(stdout(), "Checked {contents} contents. All is well.")?)
}
