//! Reading a file's bytes, and what follows when no good copy is left.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use futures::{StreamExt, stream::BoxStream};

use super::Drive;
use crate::{
    db::{Change, Tx},
    model::{Blob, Error, File, OrganizationId, Readable, Result, Status, UserError},
    storage::{self, Fault},
};

/// It ends with an error rather than give a wrong byte or too few.
pub type ByteStream = BoxStream<'static, Result<Bytes>>;

impl Drive {
    /// `range` must lie within the file.
    pub async fn read(self: &Arc<Self>, file: &File, range: Range<u64>) -> Result<ByteStream> {
        let content = self.db.read().readables(&[file.blob.id]).await?.remove(&file.blob.id);
        let content = content.ok_or_else(UserError::no_such_file)?;
        Ok(self.read_blob(file.organization, &content, range))
    }

    pub(super) fn read_blob(
        self: &Arc<Self>,
        organization: OrganizationId,
        content: &Arc<Readable>,
        range: Range<u64>,
    ) -> ByteStream {
        let blocks = storage::read(content.clone(), &self.spool, self.store.clone(), range);
        let (drive, blob) = (self.clone(), content.blob.clone());
        let stream = async_stream::try_stream! {
            for await block in blocks {
                if let Err(Fault::Content(why)) = &block {
                    drive.check_store().await?;
                    tracing::error!(blob = %blob.id, why, "no good copy");
                    let damage = Damaged { seen: blob.clone(), why: why.clone() };
                    drive.db.write(organization, damage).await?;
                }
                yield block?;
            }
        };
        stream.boxed()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Unavailable(match fault {
            Fault::Content(why) => format!("{why} Upload the file again to repair it."),
            Fault::Outage(why) => why,
        })
    }
}

struct Damaged {
    seen: Blob,
    why: String,
}

impl Change for Damaged {
    type Outcome = ();

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<()> {
        let mut blobs = tx.read().blobs(&[self.seen.id]).await?;
        // A later revision may have copies that the reader never tried.
        blobs.retain(|blob| blob.revision == self.seen.revision && blob.status != Status::Failed);
        if !blobs.is_empty() {
            tx.delete_jobs(&[self.seen.id.into()]).await?;
            tx.set_status(&mut blobs, Status::Failed, Some(&self.why)).await?;
        }
        Ok(())
    }
}
