//! The event log as an engine reads it: which files have changed, and how they are now.

use std::collections::BTreeMap;

use crate::{
    db::{Db, Listed},
    model::{Event, FileId, Organization, Result},
};

/// Files as they are now; `None` for one that is gone.
pub type Changes = BTreeMap<FileId, Option<Listed>>;

/// The changes of up to `limit` events after `seq`, and the number of the last of those events.
/// Rows are read after the head was, so they are never older. Applying one twice is harmless.
/// It fails with `CursorExpired` if the log has been trimmed past `seq`.
pub async fn after(
    db: &Db,
    organization: &Organization,
    seq: i64,
    limit: usize,
) -> Result<(Changes, i64)> {
    let events = db.read().events(organization.id, seq + 1..=organization.head, limit).await?;
    let last = events.last().map_or(organization.head, |(last, _)| *last);
    let mut changes = Changes::new();
    for (_, event) in events {
        if let Event::Done(_, subject) = event {
            changes.extend(subject.file().map(|file| (file, None)));
        }
    }
    let files = db.read().listed(organization.id, &Vec::from_iter(changes.keys().copied())).await?;
    changes.extend(files.into_iter().map(|file| (file.id, Some(file))));
    Ok((changes, last))
}
