//! Calls between nodes, for bytes that only one of them has so far.

use std::{fmt::Display, io, ops::Range, sync::Arc, time::Duration};

use futures::StreamExt;
use reqwest::StatusCode;
use tokio::io::AsyncRead;

use super::{Drive, signer::Claims};
use crate::{
    model::{Error, ErrorCode, NodeId, Readable, Result, SpoolRef, Timestamp, UserError},
    storage::{self, Blocks, Fault, IN_SPOOL},
};

/// The kind of a token that lets one node read one spool file of another.
const NODE: u8 = b'n';
/// It allows for clocks that differ.
const TOKEN_LIFE: Duration = Duration::from_secs(300);
const PATIENCE: Duration = Duration::from_secs(30);

pub fn out_of_reach(why: impl Display) -> Error {
    Error::Unavailable(format!("The node that holds these bytes cannot be reached: {why}."))
}

fn client() -> reqwest::Client {
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    client.connect_timeout(Duration::from_secs(3)).build().unwrap_or_default()
}

impl Drive {
    pub const NODE_PATH: &str = "/node/";

    pub fn peer_client(&self) -> &reqwest::Client {
        self.peer_client.get_or_init(client)
    }

    /// `None` for a node that has been retired.
    pub(super) async fn address_of(&self, id: NodeId) -> Result<Option<String>> {
        let node = self.db.read().node(id).await?;
        node.map(|node| node.url.ok_or_else(|| out_of_reach("it has no node.url"))).transpose()
    }

    /// `None` unless the blob has a copy in another node's spool.
    pub(super) fn read_from_holder(
        self: &Arc<Self>,
        content: &Arc<Readable>,
        blocks: Range<u64>,
    ) -> Option<Blocks> {
        let file = content.blob.spool_file().filter(|file| file.node != self.node())?;
        let (drive, bytes) = (self.clone(), content.bytes_of(blocks.clone()));
        let outage = |error: Error| Fault::Outage(error.to_string());
        let chunks = async_stream::try_stream! {
            let missing = || Fault::of_copy(IN_SPOOL, &io::ErrorKind::NotFound.into());
            let mut answer = drive.ask_holder(file, bytes).await.map_err(outage)?.ok_or_else(missing)?;
            while let Some(chunk) = patiently(answer.chunk()).await.map_err(outage)? {
                yield chunk;
            }
        };
        Some(storage::gather(content.clone(), blocks, chunks.boxed(), IN_SPOOL))
    }

    /// `None` if the file, or the node, is no more.
    async fn ask_holder(
        &self,
        file: SpoolRef,
        bytes: Range<u64>,
    ) -> Result<Option<reqwest::Response>> {
        let Some(base) = self.address_of(file.node).await? else { return Ok(None) };
        let lease = Some((file.node.0.into(), Timestamp::now() + TOKEN_LIFE));
        let token = self.signer.sign(Claims { kind: NODE, subject: file.id.0, lease });
        let url = format!("{base}{}{token}/{}/{}", Self::NODE_PATH, bytes.start, bytes.end);
        let answer = patiently(self.peer_client().get(url).send()).await?;
        match answer.status() {
            StatusCode::OK => Ok(Some(answer)),
            // Not 404, which anything at that address might say.
            StatusCode::GONE => Ok(None),
            other => Err(out_of_reach(format!("it answers {other}"))),
        }
    }

    /// The other end of `ask_holder`. The token names this node, so no other answers in its place.
    pub async fn serve_peer(
        &self,
        token: &str,
        bytes: Range<u64>,
    ) -> Result<Option<impl AsyncRead + use<>>> {
        let is_for_us = |claims: &Claims| {
            let lease = claims.lease.filter(|_| claims.kind == NODE);
            lease.is_some_and(|(node, until)| node.0 == self.node().0 && Timestamp::now() < until)
        };
        let refusal = || -> UserError { ErrorCode::Forbidden.because("This is for other nodes.") };
        let claims = self.signer.verify(token).filter(is_for_us).ok_or_else(refusal)?;
        match self.spool.read_unchecked(claims.subject.into(), bytes).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            other => Ok(Some(other?)),
        }
    }
}

async fn patiently<T>(step: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
    let result = tokio::time::timeout(PATIENCE, step)
        .await
        .map_err(|_| out_of_reach("it does not answer"))?;
    result.map_err(|error| out_of_reach(error.without_url()))
}
