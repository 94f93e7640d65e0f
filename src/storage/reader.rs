//! Reading a blob, a checked block at a time.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
use futures::Stream;
use tokio::task::spawn_blocking;

use super::{Fault, LocalStore, Spool};
use crate::model::{BLOCK_SIZE, BlockSums, Readable};

/// One place where a blob's bytes should be.
pub(super) enum Copy {
    Memory(Bytes),
    Spool(PathBuf),
    Store(Arc<LocalStore>, PathBuf),
}

impl Copy {
    pub(super) fn spooled(content: &Readable, spool: &Spool) -> Option<Self> {
        let file = content.blob.spool_file().map(|id| Self::Spool(spool.path(id)));
        file.or_else(|| content.bytes.clone().map(Self::Memory))
    }

    fn fault(&self, error: &io::Error) -> Fault {
        let place = match self {
            Self::Memory(_) | Self::Spool(_) => "on the server's disk",
            Self::Store(store, _) => match store.check() {
                Ok(()) => "in the object store",
                Err(outage) => return outage,
            },
        };
        // Running out of memory or file handles is no verdict on the copy.
        let passing = matches!(error.raw_os_error(), Some(23 | 24))
            || error.kind() == io::ErrorKind::OutOfMemory;
        match error.kind() {
            _ if passing => Fault::Outage(format!("The server is overloaded: {error}.")),
            io::ErrorKind::NotFound => Fault::Content(format!("The copy {place} is missing.")),
            io::ErrorKind::InvalidData => Fault::Content(format!("The copy {place} is damaged.")),
            _ => Fault::Content(format!("The copy {place} cannot be read: {error}.")),
        }
    }
}

/// Reads from the first of a blob's copies, and goes on to the next where that one fails.
pub struct Reader {
    size: u64,
    block_sums: BlockSums,
    copies: VecDeque<Copy>,
    /// Kept open, so that the copy can be released or deleted during a download.
    file: Option<File>,
}

impl Reader {
    pub fn new(content: &Readable, spool: &Spool, store: &Arc<LocalStore>) -> Self {
        // The store comes last: a spool copy is released only after the store has its own.
        let copies =
            Copy::spooled(content, spool).into_iter().chain([store.copy_of(&content.blob)]);
        Self::of_copies(content, copies)
    }

    pub(super) fn of_copies(content: &Readable, copies: impl IntoIterator<Item = Copy>) -> Self {
        Self {
            size: content.blob.size,
            block_sums: content.block_sums.clone(),
            copies: copies.into_iter().collect(),
            file: None,
        }
    }

    /// The bytes of the range. The next block is read while the last is being sent.
    pub fn stream(self, range: Range<u64>) -> impl Stream<Item = Result<Bytes, Fault>> {
        let read = |mut reader: Self, index| spawn_blocking(move || (reader.block(index), reader));
        async_stream::try_stream! {
            let mut at = range.start;
            let mut reading = (at < range.end).then(|| read(self, at / BLOCK_SIZE));
            while let Some(task) = reading.take() {
                let (block, reader) = task.await.map_err(|error| Fault::Outage(error.to_string()))?;
                let start = at - at % BLOCK_SIZE;
                let end = range.end.min(start + BLOCK_SIZE);
                let bytes = block?.slice((at - start) as usize..(end - start) as usize);
                at = end;
                reading = (at < range.end).then(|| read(reader, at / BLOCK_SIZE));
                yield bytes;
            }
        }
    }

    /// Hands every block to `take`, leaving none in the page cache. Blocks.
    pub(super) fn drain(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        const WINDOW: u64 = 8;
        for index in 0..self.size.div_ceil(BLOCK_SIZE) {
            take(&self.block(index)?)?;
            if let Some(file) = self.file.as_ref().filter(|_| (index + 1) % WINDOW == 0) {
                let blocks = index + 1 - WINDOW..index + 1;
                super::disk::release_pages(
                    file,
                    blocks.start * BLOCK_SIZE..blocks.end * BLOCK_SIZE,
                );
            }
        }
        Ok(())
    }

    fn block(&mut self, index: u64) -> Result<Bytes, Fault> {
        let mut verdict = None;
        while let Some(copy) = self.copies.front() {
            match read_block(copy, &mut self.file, self.size, index, &self.block_sums) {
                Ok(block) => return Ok(block),
                Err(error) => match copy.fault(&error) {
                    outage @ Fault::Outage(_) => return Err(outage),
                    damage => verdict.get_or_insert(damage),
                },
            };
            self.copies.pop_front();
            self.file = None;
        }
        Err(verdict.unwrap_or_else(|| Fault::Content("No copy is left.".to_owned())))
    }
}

fn read_block(
    copy: &Copy,
    open: &mut Option<File>,
    size: u64,
    index: u64,
    sums: &BlockSums,
) -> io::Result<Bytes> {
    let start = index * BLOCK_SIZE;
    let length = BLOCK_SIZE.min(size - start);
    let block = match copy {
        Copy::Memory(bytes) => bytes.clone(),
        Copy::Spool(path) | Copy::Store(_, path) => {
            let file = match open {
                Some(file) => file,
                None => open.insert(File::open(path)?),
            };
            file.seek(SeekFrom::Start(start))?;
            let mut block = Vec::with_capacity(length as usize);
            file.take(length).read_to_end(&mut block)?;
            block.into()
        }
    };
    let good = block.len() as u64 == length && sums.confirms(index, &block);
    if good { Ok(block) } else { Err(io::ErrorKind::InvalidData.into()) }
}
