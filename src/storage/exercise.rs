//! The conformance check of an object store, which `satchel check --services` runs on a real one.

use std::{ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures::TryStreamExt;

use super::{Fault, ObjectStore, Outcome, Put, Source};
use crate::model::{BLOCK_SIZE, Blob, BlobId, Digester, Readable};

/// Tries all that a drive asks of a store, under `.check/`, and removes what it has put.
pub async fn exercise(store: &dyn ObjectStore) -> Result<()> {
    // The last is large enough to be sent in parts.
    for (size, how) in [(0, "put"), (1000, "put"), (9 * BLOCK_SIZE + 1, "multipart put")] {
        let mut bytes = vec![0; size as usize];
        rand::fill(&mut bytes[..]);
        let put = put_of(bytes.into());
        let tried = put_and_get(store, &put, how).await;
        let removed = store.remove(vec![put.content.blob.object_key.clone()]).await;
        tried?;
        removed.context("delete")?;
        let gone = matches!(read(store, &put, put.content.blocks()).await, Err(Fault::Content(_)));
        ensure!(gone || size == 0, "delete: the object is not reported as missing afterwards");
    }
    store.unfinished(&Default::default()).await.context("listing multipart uploads").map(drop)
}

async fn put_and_get(store: &dyn ObjectStore, put: &Put, how: &'static str) -> Result<()> {
    // Twice, since a repair replaces an object.
    for _ in 0..2 {
        store.put(vec![put.clone()]).await.into_iter().collect::<Outcome>().context(how)?;
    }
    let all = put.content.blocks();
    for (blocks, how) in [(all.clone(), "get"), (all.end / 2..all.end, "ranged get")] {
        let expected = put.content.bytes_of(blocks.clone()).count();
        ensure!(read(store, put, blocks).await.context(how)? == expected, "{how}: wrong length");
    }
    Ok(())
}

/// The number of bytes that came, each block of them checked.
async fn read(store: &dyn ObjectStore, put: &Put, blocks: Range<u64>) -> Outcome<usize> {
    let blocks = store.read(put.content.clone(), blocks);
    blocks.try_fold(0, |sum, block| async move { Ok(sum + block.len()) }).await
}

fn put_of(bytes: Bytes) -> Put {
    let mut digester = Digester::default();
    digester.update(&bytes);
    let (digest, id) = (digester.finish(), BlobId::generate());
    let blob = Blob::queued(id, format!(".check/{id}"), &digest, None);
    let content = Arc::new(Readable { blob, block_sums: digest.block_sums, bytes: None });
    Put { content, source: Source::Memory(bytes), progress: Arc::default() }
}
