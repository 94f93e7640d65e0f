//! Sending a blob: in one request, or in parts side by side. Each carries its own checksum.

use std::{ops::Range, sync::atomic::Ordering::Relaxed};

use aws_sdk_s3::types::{CompletedMultipartUpload, CompletedPart};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use md5::{Digest, Md5};
use tokio::{sync::SemaphorePermit, task::spawn_blocking};

use super::S3Store;
use crate::storage::{
    Fault, Outcome, Put, Source,
    blocks::{IN_SPOOL, Reader},
};

pub const MEMORY_KIB: u32 = 48 << 10;
const BLOCKS_PER_PART: u64 = 8;
const MOST_PARTS: u64 = 10_000;
const PARTS_AT_ONCE: usize = 4;

/// Bytes with their `Content-MD5`, which the store checks before it accepts them. That header is
/// signed, so the bytes need not be hashed a second time for the signature.
pub struct Payload {
    bytes: Bytes,
    md5: String,
}

impl From<Vec<u8>> for Payload {
    fn from(bytes: Vec<u8>) -> Self {
        Self { md5: BASE64_STANDARD.encode(Md5::digest(&bytes)), bytes: bytes.into() }
    }
}

impl S3Store {
    pub(super) async fn put_blob(&self, put: &Put) -> Outcome {
        let (key, blocks) = (self.key(&put.content.blob.object_key), put.content.blocks());
        if blocks.end <= BLOCKS_PER_PART {
            let (payload, _memory) = self.load(put, blocks).await?;
            return self.put_object(&key, payload).await;
        }
        let create = self.client.create_multipart_upload().bucket(&self.bucket).key(&key);
        let upload = self.call(0, create.send()).await?.upload_id;
        let upload = upload.ok_or_else(|| Fault::of_store("it gave no upload id"))?;
        let outcome = self.put_parts(put, &key, &upload).await;
        if outcome.is_err() {
            // If this fails too, the nightly task finds the parts.
            let _ = self.abort(&key, &upload).await;
        }
        outcome
    }

    pub(super) async fn put_object(&self, key: &str, Payload { bytes, md5 }: Payload) -> Outcome {
        let size = bytes.len() as u64;
        let put = self.client.put_object().bucket(&self.bucket).key(key).content_md5(md5);
        self.call(size, put.body(bytes.into()).customize().disable_payload_signing().send())
            .await?;
        Ok(())
    }

    async fn put_parts(&self, put: &Put, key: &str, upload: &str) -> Outcome {
        let blocks = put.content.blocks().end;
        let per_part = BLOCKS_PER_PART.max(blocks.div_ceil(MOST_PARTS));
        let send = |part: u64| async move {
            let own = part * per_part..blocks.min((part + 1) * per_part);
            let (Payload { bytes, md5 }, _memory) = self.load(put, own).await?;
            let (number, size) = (part as i32 + 1, bytes.len() as u64);
            let request = self.client.upload_part().bucket(&self.bucket).key(key).upload_id(upload);
            let request = request.part_number(number).content_md5(md5).body(bytes.into());
            let sent =
                self.call(size, request.customize().disable_payload_signing().send()).await?;
            put.progress.fetch_add(size, Relaxed);
            Outcome::Ok(CompletedPart::builder().part_number(number).set_e_tag(sent.e_tag).build())
        };
        let parts = stream::iter(0..blocks.div_ceil(per_part)).map(send).buffered(PARTS_AT_ONCE);
        let parts = CompletedMultipartUpload::builder().set_parts(Some(parts.try_collect().await?));

        let complete = self.client.complete_multipart_upload().bucket(&self.bucket).key(key);
        // Joining the parts takes some stores minutes.
        let allowance = put.content.blob.size.min(8 << 20);
        self.call(allowance, complete.upload_id(upload).multipart_upload(parts.build()).send())
            .await?;
        Ok(())
    }

    /// Reads and checks the blocks, once there is memory for them.
    async fn load(&self, put: &Put, blocks: Range<u64>) -> Outcome<(Payload, SemaphorePermit<'_>)> {
        let size = put.content.bytes_of(blocks.clone()).count();
        let memory = self.memory.acquire_many(MEMORY_KIB.min((size >> 10) as u32)).await;
        let mut reader = Reader::new(put.content.clone(), put.source.clone(), IN_SPOOL);
        let read = move || {
            let mut bytes = Vec::with_capacity(size);
            for index in blocks {
                bytes.extend_from_slice(&reader.block(index)?);
            }
            Outcome::Ok(Payload::from(bytes))
        };
        let payload = match put.source {
            Source::Memory(_) => read()?,
            Source::File(_) | Source::Backup(_) => spawn_blocking(read).await??,
        };
        Ok((payload, memory.map_err(Fault::of_store)?))
    }
}
