//! One organization's files in memory, and how they are kept in step with its log.

use std::{mem, sync::Arc};

use tokio::task::spawn_blocking;

use super::segment::Segment;
use crate::{
    db::Db,
    model::{Epoch, Error, FileId, Organization, Result},
    search::changes::{self, Changes},
};

/// Segments that are not empty, in the order of their ids. A scan keeps its own copy of the list.
type Segments = Arc<Vec<Arc<Segment>>>;

const EVENTS_AT_ONCE: usize = 20_000;

#[derive(Default)]
pub struct Catalog {
    /// It reflects at least the log up to here.
    position: Option<(Epoch, i64)>,
    segments: Segments,
}

impl Catalog {
    pub fn segments(&self) -> Segments {
        self.segments.clone()
    }

    pub fn is_up_to(&self, organization: &Organization) -> bool {
        self.seq_in(organization).is_some_and(|seq| seq >= organization.head)
    }

    fn seq_in(&self, organization: &Organization) -> Option<i64> {
        self.position.filter(|(epoch, _)| *epoch == organization.epoch).map(|(_, seq)| seq)
    }

    pub async fn catch_up(&mut self, db: &Db, organization: &Organization) -> Result<()> {
        match self.follow_log(db, organization).await {
            Err(Error::CursorExpired) => {
                *self = Self::default();
                self.segments = load(db, organization).await?;
                self.position = Some((organization.epoch, organization.head));
                Ok(())
            }
            result => result,
        }
    }

    async fn follow_log(&mut self, db: &Db, organization: &Organization) -> Result<()> {
        let Organization { epoch, head, .. } = *organization;
        // Far enough behind, reading every file is less work than reading the log.
        let too_far = organization.live_files + organization.trashed_files + 1000;
        let near = self.seq_in(organization).filter(|seq| head - seq < too_far);
        let mut seq = near.ok_or(Error::CursorExpired)?;
        while seq < head {
            let (changes, last) = changes::after(db, organization, seq, EVENTS_AT_ONCE).await?;
            seq = last;
            if !changes.is_empty() {
                let segments = self.segments();
                self.segments = spawn_blocking(move || apply(&segments, changes)).await?;
            }
            self.position = Some((epoch, seq));
        }
        Ok(())
    }
}

async fn load(db: &Db, organization: &Organization) -> Result<Segments> {
    let mut segments = Vec::new();
    let mut files = db.read().listed_after(organization.id, None, Segment::CAPACITY).await?;
    while let Some(last) = files.last().map(|file| file.id) {
        // The next rows are read while these are being folded.
        let building = spawn_blocking(move || {
            let mut builder = Builder::default();
            files.iter().for_each(|file| builder.open().push(file));
            builder.finish()
        });
        files = db.read().listed_after(organization.id, Some(last), Segment::CAPACITY).await?;
        segments.extend(building.await?);
    }
    Ok(Arc::new(segments))
}

/// Rebuilds the segments that the changes fall in, and shares the others.
fn apply(segments: &[Arc<Segment>], changes: Changes) -> Segments {
    let mut changes = changes.into_iter().peekable();
    let mut builder = Builder::default();
    for (at, segment) in segments.iter().enumerate() {
        let next_start = segments.get(at + 1).map(|next| next.entries[0].id);
        let falls_here = |id: FileId| next_start.is_none_or(|start| id < start);
        if !changes.peek().is_some_and(|(id, _)| falls_here(*id)) {
            builder.share(segment);
            continue;
        }
        for (index, entry) in segment.entries.iter().enumerate() {
            let mut replaced = false;
            while let Some((id, file)) = changes.next_if(|(id, _)| *id <= entry.id) {
                replaced = id == entry.id;
                file.inspect(|file| builder.open().push(file));
            }
            if !replaced {
                builder.open().copy_from(segment, index);
            }
        }
        while let Some((_, file)) = changes.next_if(|(id, _)| falls_here(*id)) {
            file.inspect(|file| builder.open().push(file));
        }
    }
    changes.filter_map(|(_, file)| file).for_each(|file| builder.open().push(&file));
    Arc::new(builder.finish())
}

#[derive(Default)]
struct Builder {
    done: Vec<Arc<Segment>>,
    current: Segment,
}

impl Builder {
    /// A segment with room for one more.
    fn open(&mut self) -> &mut Segment {
        if self.current.entries.len() == Segment::CAPACITY {
            self.close();
        }
        &mut self.current
    }

    fn close(&mut self) {
        if !self.current.entries.is_empty() {
            self.current.shrink_to_fit();
            self.done.push(Arc::new(mem::take(&mut self.current)));
        }
    }

    fn share(&mut self, segment: &Arc<Segment>) {
        self.close();
        self.done.push(segment.clone());
    }

    fn finish(mut self) -> Vec<Arc<Segment>> {
        self.close();
        self.done
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::StdRng};
    use uuid::Uuid;

    use super::*;
    use crate::{
        db::Listed,
        model::{BlobId, FileName, FolderId, Timestamp},
    };

    #[test]
    fn changes_across_segments_agree_with_a_map() {
        let mut rng = StdRng::seed_from_u64(2);
        let (mut segments, mut expected) = (Segments::default(), BTreeMap::new());
        for round in 0..25 {
            let mut changes = Changes::new();
            for _ in 0..[6000, 1, 3, 40, 900][round % 5] {
                let id = FileId(Uuid::from_u128(rng.random_range(0..20_000)));
                let name = rng.random_bool(0.7).then(|| format!("{round}-{id}"));
                let listed = |name: &String| Listed {
                    id,
                    blob: BlobId(id.0),
                    name: FileName::stored(name.clone()),
                    sort_key: Vec::new(),
                    size: 0,
                    updated_at: Timestamp(0),
                    modified_at: Timestamp(0),
                    folder: FolderId::ROOT,
                    trashed: false,
                };
                changes.insert(id, name.as_ref().map(listed));
                expected.insert(id, name);
            }
            segments = apply(&segments, changes);

            let held = segments.iter().flat_map(|segment| {
                (0..).zip(&segment.entries).map(|(at, entry)| (entry.id, segment.names.get(at)))
            });
            let live =
                expected.iter().filter_map(|(id, name)| Some((*id, name.as_ref()?.as_bytes())));
            assert!(held.eq(live), "round {round}");
        }
        assert!(segments.len() > 2);
    }
}
