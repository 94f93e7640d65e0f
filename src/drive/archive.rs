//! The ZIP of a selection, written as it is sent.

use std::{io, mem, sync::Arc};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufWriter};
use tokio_util::io::ReaderStream;

use super::{ByteStream, Drive, archive_names::ArchiveNames, bundles::Pages, zip};
use crate::model::File;

/// Small contents may come along with their rows, so few are read at once.
const FILES_AT_ONCE: usize = 100;
/// Headers and small files are gathered up to this size; larger blocks are sent as they are.
const GATHER: usize = 64 << 10;

impl Drive {
    /// Leaves out files that have been deleted since the link was made.
    pub(super) fn zip(self: &Arc<Self>, mut pages: Pages) -> ByteStream {
        let drive = self.clone();
        let stream = async_stream::try_stream! {
            let (mut directory, mut out) = (Directory::new(drive.spool.scratch().await?), vec![]);
            while let Some(page) = pages.try_next().await? {
                for files in page.chunks(FILES_AT_ONCE) {
                    let blobs: Vec<_> = files.iter().map(|file| file.blob.id).collect();
                    let contents = drive.db.read().readables(&blobs).await?;
                    for file in files.iter().filter(|file| !file.is_trashed()) {
                        let Some(content) = contents.get(&file.blob.id) else { continue };
                        directory.add(file, &mut out).await?;
                        let whole = 0..file.blob.size;
                        for await block in drive.read_blob(file.organization, content, whole) {
                            let block = block?;
                            if block.len() < GATHER {
                                out.extend_from_slice(&block);
                            } else {
                                yield Bytes::from(mem::take(&mut out));
                                yield block;
                            }
                        }
                        if out.len() >= GATHER {
                            yield mem::take(&mut out).into();
                        }
                    }
                }
            }
            yield out.into();

            for await records in directory.finish().await? {
                yield records?;
            }
        };
        stream.boxed()
    }
}

/// The archive's central directory. It is kept on disk, because it grows with the number of files.
struct Directory {
    records: BufWriter<tokio::fs::File>,
    names: ArchiveNames,
    entries: u64,
    /// The length of the archive so far.
    offset: u64,
}

impl Directory {
    fn new(scratch: std::fs::File) -> Self {
        let records = BufWriter::with_capacity(GATHER, scratch.into());
        Self { records, names: ArchiveNames::default(), entries: 0, offset: 0 }
    }

    /// Records the file, and appends its header to `out`. Its bytes must follow.
    async fn add(&mut self, file: &File, out: &mut Vec<u8>) -> io::Result<()> {
        let (name, blob) = (&self.names.assign(file.name.as_str()), &file.blob);
        let (modified, offset) = (file.updated_at, self.offset);
        let entry = zip::Entry { name, size: blob.size, crc32: blob.crc32, modified, offset };
        let (before, mut record) = (out.len(), Vec::new());
        entry.header(out);
        entry.record(&mut record);
        self.entries += 1;
        self.offset += (out.len() - before) as u64 + blob.size;
        self.records.write_all(&record).await
    }

    /// The rest of the archive.
    async fn finish(mut self) -> io::Result<ReaderStream<tokio::fs::File>> {
        let (size, mut end) = (self.records.stream_position().await?, Vec::new());
        zip::end(self.entries, self.offset, size, &mut end);
        self.records.write_all(&end).await?;
        self.records.flush().await?;
        self.records.rewind().await?;
        Ok(ReaderStream::with_capacity(self.records.into_inner(), GATHER))
    }
}
