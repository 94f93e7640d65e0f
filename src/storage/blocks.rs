//! Reading a blob, a checked block at a time.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use bytes::{Bytes, BytesMut};
use futures::{StreamExt, stream::BoxStream};
use tokio::task::{spawn_blocking, yield_now};

use super::{Fault, ObjectStore, Outcome, Spool, disk};
use crate::model::{BLOCK_SIZE, Readable};

/// It ends after its first fault.
pub type Blocks = BoxStream<'static, Outcome<Bytes>>;

pub const IN_SPOOL: &str = "on the server's disk";

/// A whole copy of a blob on this machine.
#[derive(Clone)]
pub enum Source {
    Memory(Bytes),
    File(PathBuf),
    /// A file that must not come to share its bytes with the store, as a link to it would.
    Backup(PathBuf),
}

/// The bytes of a range: from the spool, and from the store where that copy is gone or bad.
/// The order matters, because a spool copy is released only after the store has its own.
/// `from_holder` gives blocks of a copy that is in another node's spool.
pub fn read(
    content: Arc<Readable>,
    spool: &Spool,
    store: Arc<dyn ObjectStore>,
    from_holder: impl FnOnce(Range<u64>) -> Option<Blocks>,
    range: Range<u64>,
) -> Blocks {
    let (first, end) = (range.start / BLOCK_SIZE, range.end.div_ceil(BLOCK_SIZE));
    let spooled = spool.source(&content).map(|it| Reader::new(content.clone(), it, IN_SPOOL));
    let blocks = match spooled.map(|it| it.stream(first..end)).or_else(|| from_holder(first..end)) {
        Some(blocks) => or_else(blocks, first, move |at| store.read(content, at..end)),
        None => store.read(content, first..end),
    };
    let cut = move |(index, block): (usize, Outcome<Bytes>)| {
        let start = (first + index as u64) * BLOCK_SIZE;
        let (from, to) = (range.start.saturating_sub(start), range.end - start);
        block.map(|block| block.slice(from as usize..to.min(block.len() as u64) as usize))
    };
    blocks.enumerate().map(cut).boxed()
}

/// Cuts bytes that arrive in any pieces into checked blocks. They are from the copy in `place`.
pub fn gather(
    content: Arc<Readable>,
    indexes: Range<u64>,
    mut chunks: BoxStream<'static, Outcome<Bytes>>,
    place: &'static str,
) -> Blocks {
    let damaged = move || Fault::of_copy(place, &io::ErrorKind::InvalidData.into());
    let stream = async_stream::try_stream! {
        let mut pending = Bytes::new();
        for index in indexes {
            let length = content.bytes_of(index..index + 1).count();
            let mut block = BytesMut::with_capacity(length);
            while block.len() < length {
                if pending.is_empty() {
                    // A broken connection is an error of its own, so the copy itself is short.
                    pending = chunks.next().await.ok_or_else(damaged)??;
                }
                block.extend_from_slice(&pending.split_to(pending.len().min(length - block.len())));
            }
            yield content.confirms(index, &block).then(|| block.freeze()).ok_or_else(damaged)?;
        }
    };
    stream.boxed()
}

/// Goes on with `rest` from the index at which `blocks`, which starts at `first`, fails.
pub(super) fn or_else(
    mut blocks: Blocks,
    first: u64,
    rest: impl FnOnce(u64) -> Blocks + Send + 'static,
) -> Blocks {
    let stream = async_stream::stream! {
        let mut index = first;
        let earlier = loop {
            match blocks.next().await {
                Some(Ok(block)) => yield Ok(block),
                Some(Err(fault)) => break fault,
                None => return,
            }
            index += 1;
        };
        for await block in rest(index) {
            // Only if both copies are known to be bad is the content at fault.
            yield block.map_err(|fault| match earlier {
                Fault::Outage(_) => earlier.clone(),
                Fault::Content(_) => fault,
            });
        }
    };
    stream.boxed()
}

pub(super) struct Reader {
    content: Arc<Readable>,
    source: Source,
    place: &'static str,
    /// Kept open, so that the copy can be released or deleted during a download.
    file: Option<File>,
}

impl Reader {
    pub fn new(content: Arc<Readable>, source: Source, place: &'static str) -> Self {
        Self { content, source, place, file: None }
    }

    /// A block that is in memory is read in place, which saves two changes of thread and leaves it
    /// in this core's cache for sending. The kernel reads ahead of the others.
    pub fn stream(self, indexes: Range<u64>) -> Blocks {
        let stream = async_stream::try_stream! {
            let mut reader = self;
            for index in indexes {
                let block;
                if reader.is_in_memory(index) {
                    yield_now().await;
                    block = reader.block(index);
                } else {
                    (block, reader) = spawn_blocking(move || (reader.block(index), reader)).await?;
                }
                yield block?;
            }
        };
        stream.boxed()
    }

    fn is_in_memory(&self, index: u64) -> bool {
        let Range { start, end } = self.content.bytes_of(index..index + 1);
        match &self.file {
            Some(file) => disk::is_cached(file, start) && disk::is_cached(file, end - 1),
            None => matches!(self.source, Source::Memory(_)),
        }
    }

    /// Hands every block to `take`, leaving few in the page cache. Blocks.
    pub fn drain(&mut self, mut take: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        const WINDOW: u64 = 8;
        for index in self.content.blocks() {
            take(&self.block(index)?)?;
            if let Some(file) = self.file.as_ref().filter(|_| (index + 1) % WINDOW == 0) {
                let end = (index + 1) * BLOCK_SIZE;
                disk::release_pages(file, end - WINDOW * BLOCK_SIZE..end);
            }
        }
        Ok(())
    }

    /// Blocks.
    pub fn block(&mut self, index: u64) -> Outcome<Bytes> {
        let block = self.unchecked(self.content.bytes_of(index..index + 1));
        let block = block.and_then(|block| match self.content.confirms(index, &block) {
            true => Ok(block),
            false => Err(io::ErrorKind::InvalidData.into()),
        });
        block.map_err(|error| Fault::of_copy(self.place, &error))
    }

    fn unchecked(&mut self, range: Range<u64>) -> io::Result<Bytes> {
        let path = match &self.source {
            Source::Memory(bytes) => {
                let within = |at: u64| bytes.len().min(at as usize);
                return Ok(bytes.slice(within(range.start)..within(range.end)));
            }
            Source::File(path) | Source::Backup(path) => path,
        };
        let file = match &mut self.file {
            Some(file) => file,
            closed => closed.insert(File::open(path)?),
        };
        file.seek(SeekFrom::Start(range.start))?;
        let mut block = Vec::with_capacity((range.end - range.start) as usize);
        file.take(range.end - range.start).read_to_end(&mut block)?;
        Ok(block.into())
    }
}
