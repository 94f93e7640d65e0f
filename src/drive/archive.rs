//! The ZIP of a selection, written as it is sent.

use std::{mem, sync::Arc};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufWriter};
use tokio_util::io::ReaderStream;

use super::{ByteStream, Drive, archive_names::ArchiveNames, bundles::Pages, zip};

/// Small contents may come along with their rows, so few are read at once.
const FILES_AT_ONCE: usize = 100;
/// Headers and small files are gathered up to this size; larger blocks are sent as they are.
const GATHER: usize = 64 << 10;

impl Drive {
    /// Leaves out files that have been deleted since the link was made.
    pub(super) fn zip(self: &Arc<Self>, mut pages: Pages) -> ByteStream {
        let drive = self.clone();
        let stream = async_stream::try_stream! {
            // On disk, because it grows with the number of files.
            let mut directory = BufWriter::with_capacity(GATHER, tokio::fs::File::from(drive.spool.scratch().await?));
            let (mut names, mut out, mut record) = (ArchiveNames::default(), Vec::new(), Vec::new());
            let (mut entries, mut offset) = (0, 0);
            while let Some(page) = pages.try_next().await? {
                for files in page.chunks(FILES_AT_ONCE) {
                    let blobs: Vec<_> = files.iter().map(|file| file.blob.id).collect();
                    let contents = drive.db.read().readables(&blobs).await?;
                    for file in files.iter().filter(|file| !file.is_trashed()) {
                        let Some(content) = contents.get(&file.blob.id) else { continue };
                        let (name, size) = (&names.assign(file.name.as_str()), file.blob.size);
                        let entry = zip::Entry { name, size, crc32: file.blob.crc32, modified: file.updated_at, offset };
                        let before = out.len();
                        entry.header(&mut out);
                        (entries, offset) = (entries + 1, offset + (out.len() - before) as u64 + size);
                        record.clear();
                        entry.record(&mut record);
                        directory.write_all(&record).await?;

                        for await block in drive.read_blob(file.organization, content, 0..size) {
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
            yield mem::take(&mut out).into();

            directory.flush().await?;
            let size = directory.stream_position().await?;
            directory.rewind().await?;
            for await records in ReaderStream::with_capacity(directory, GATHER) {
                yield records?;
            }
            zip::end(entries, offset, size, &mut out);
            yield out.into();
        };
        stream.boxed()
    }
}
