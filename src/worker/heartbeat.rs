//! Keeps the node's row fresh, and what it knows of the others.

use std::sync::Arc;

use crate::{drive::Drive, model::HEARTBEAT};

pub async fn run(drive: Arc<Drive>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        if let Err(error) = drive.heartbeat().await {
            tracing::debug!(%error, "cannot record a heartbeat");
        }
    }
}
