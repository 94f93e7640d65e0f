//! Following the event log. A follower holds only its position, so a slow one costs no memory.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures::Stream;
use tokio::{sync::watch, time::timeout};

use super::{Drive, accounts::View};
use crate::model::{
    Action, BlobId, Caller, Error, ErrorCode, Event, EventCursor, File, FileId, Folder,
    Organization, Result, Subject, Tree, UserError,
};

/// How often a follower looks without a hint, which is also how soon it learns of an expired credential.
pub(super) const POLL: Duration = Duration::from_secs(5);
const EVENTS_AT_ONCE: usize = 200;
const FILES_AT_ONCE: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    Created,
    Renamed,
    Moved,
    Replaced,
    StatusChanged,
    Trashed,
    Restored,
    Purged,
}

impl EventKind {
    /// `None` for what only the audit trail shows.
    fn of(action: Action, subject: Subject) -> Option<Self> {
        let kind = match action {
            Action::Created => Self::Created,
            Action::Renamed => Self::Renamed,
            Action::Moved => Self::Moved,
            Action::Replaced | Action::VersionRestored => Self::Replaced,
            Action::Trashed => Self::Trashed,
            Action::Restored => Self::Restored,
            Action::Purged => Self::Purged,
            _ => return None,
        };
        (subject.file().is_some() || subject.folder().is_some()).then_some(kind)
    }
}

pub struct FileEvent {
    pub cursor: EventCursor,
    pub kind: EventKind,
    pub subject: Subject,
    /// The one or the other, as it is now.
    pub file: Option<File>,
    pub folder: Option<Arc<Folder>>,
}

pub(super) struct LogWatch {
    drive: Arc<Drive>,
    caller: Caller,
    hints: watch::Receiver<()>,
}

impl LogWatch {
    pub fn new(drive: &Arc<Drive>, caller: Caller) -> Self {
        Self { drive: drive.clone(), caller, hints: drive.broker.watch_events(caller.organization) }
    }

    /// The organization, with the head of its log, provided that the caller may still see it.
    pub async fn look(&mut self) -> Result<View> {
        loop {
            self.hints.mark_unchanged();
            match self.drive.view(&self.caller).await {
                // A subscription outlasts an outage of the database.
                Err(Error::Unavailable(_)) => self.wait().await,
                Ok(view) if view.standing.credential.caller.role != self.caller.role => {
                    let why = "Your role has changed. Subscribe again.";
                    return Err(ErrorCode::Forbidden.because(why).into());
                }
                view => return view,
            }
        }
    }

    /// Waits until the log may have moved since the last look.
    pub async fn wait(&mut self) {
        let _ = timeout(POLL, self.hints.changed()).await;
    }

    /// Waits for the head to pass the cursor, and gives it with the folders.
    async fn head_past(&mut self, cursor: EventCursor) -> Result<(i64, Tree)> {
        loop {
            let view = self.look().await?;
            let Organization { epoch, head, .. } = *view.organization();
            if epoch != cursor.epoch || head < cursor.seq {
                return Err(Error::CursorExpired);
            }
            if head > cursor.seq {
                return Ok((head, view.tree));
            }
            self.wait().await;
        }
    }
}

impl Drive {
    /// Every change to the organization's files and folders after the cursor, or else from now.
    pub async fn file_events(
        self: &Arc<Self>,
        caller: Caller,
        after: Option<&str>,
    ) -> Result<impl Stream<Item = Result<FileEvent>> + use<>> {
        let (drive, id, mut log) = (self.clone(), caller.organization, LogWatch::new(self, caller));
        let start = match after {
            Some(cursor) => cursor.parse()?,
            None => EventCursor::head_of(log.look().await?.organization()),
        };
        // An event that was delivered for only some of its files is read again.
        let seq = start.seq - i64::from(start.within.is_some());
        let mut position = EventCursor { seq, within: None, ..start };
        Ok(try_stream! {
            loop {
                let (head, tree) = log.head_past(position).await?;
                let range = position.seq + 1..=head;
                let events = drive.db.read().events(id, range, EVENTS_AT_ONCE).await?;
                let subjects = drive.subjects_of(&tree, &events).await?;
                for (seq, event) in events {
                    position.seq = seq;
                    let blob = match event {
                        Event::Status { blob, .. } => blob,
                        Event::Done(action, subject) => {
                            let Some(kind) = EventKind::of(action, subject) else { continue };
                            let file = subject.file().and_then(|id| subjects.files.get(&id).cloned());
                            let folder = subject.folder().and_then(|id| tree.get(id).cloned());
                            yield FileEvent { cursor: position, kind, subject, file, folder };
                            continue;
                        }
                    };
                    let after = start.within.filter(|_| seq == start.seq);
                    for await file in drive.sharers(&tree, blob, after, &subjects) {
                        let file = file?;
                        if file.blob_seq < seq {
                            let cursor = EventCursor { within: Some(file.id), ..position };
                            let (kind, subject) = (EventKind::StatusChanged, file.id.into());
                            yield FileEvent { cursor, kind, subject, file: Some(file), folder: None };
                        }
                    }
                }
            }
        })
    }

    /// The file as it is now, then at each change of status, until that is final or it is purged.
    pub async fn upload_status(
        self: &Arc<Self>,
        caller: Caller,
        id: FileId,
    ) -> Result<impl Stream<Item = Result<File>> + use<>> {
        let (drive, mut log) = (self.clone(), LogWatch::new(self, caller));
        let mut position = EventCursor::head_of(log.look().await?.organization());
        let mut shown = self.file(&caller, id).await?.ok_or_else(UserError::no_such_file)?;
        Ok(try_stream! {
            yield shown.clone();
            while !shown.blob.status.is_final() {
                let (head, _) = log.head_past(position).await?;
                let events = drive.db.read().events_of(&shown, position.seq + 1..=head).await?;
                position.seq = head;
                if events.is_empty() {
                    continue;
                }
                let Some(now) = drive.file(&caller, id).await? else { break };
                if now.blob.id != shown.blob.id {
                    shown = now;
                    yield shown.clone();
                    continue;
                }
                for (_, event) in events {
                    // The status is the log's, as the row may already have gone on to the next.
                    if let Event::Status { status, revision, .. } = event
                        && revision > shown.blob.revision
                        && !shown.blob.status.is_final()
                    {
                        shown = now.clone();
                        (shown.blob.status, shown.blob.revision) = (status, revision);
                        yield shown.clone();
                    }
                }
            }
        })
    }

    async fn subjects_of(&self, tree: &Tree, events: &[(i64, Event)]) -> Result<Subjects> {
        let (mut files, mut blobs) = (Vec::new(), Vec::new());
        for (_, event) in events {
            match *event {
                Event::Done(_, subject) => files.extend(subject.file()),
                Event::Status { blob, .. } => blobs.push(blob),
            }
        }
        let sql = self.db.read();
        let shared = sql.files_of_blobs(tree, &blobs, None, FILES_AT_ONCE).await?;
        let by_blob = (shared.len() < FILES_AT_ONCE).then(|| {
            let groups = shared.chunk_by(|a, b| a.blob.id == b.blob.id);
            groups.map(|files| (files[0].blob.id, files.to_vec())).collect()
        });
        Ok(Subjects { files: sql.files(tree, &files).await?, by_blob })
    }

    /// The files of a blob, by id.
    fn sharers<'a>(
        &'a self,
        tree: &'a Tree,
        blob: BlobId,
        mut after: Option<FileId>,
        subjects: &'a Subjects,
    ) -> impl Stream<Item = Result<File>> + 'a {
        try_stream! {
            if let Some(by_blob) = &subjects.by_blob {
                for file in by_blob.get(&blob).into_iter().flatten() {
                    if Some(file.id) > after {
                        yield file.clone();
                    }
                }
                return;
            }
            loop {
                let files = self.db.read().files_of_blobs(tree, &[blob], after, FILES_AT_ONCE).await?;
                let Some(last) = files.last() else { break };
                after = Some(last.id);
                for file in files {
                    yield file;
                }
            }
        }
    }
}

/// The files that a run of events is about.
struct Subjects {
    files: HashMap<FileId, File>,
    /// `None` when the blobs have too many files to read at once.
    by_blob: Option<HashMap<BlobId, Vec<File>>>,
}
