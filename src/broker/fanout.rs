//! What each node tells all the others, through a fanout exchange of their database's own.

use std::{
    collections::HashSet,
    convert::Infallible,
    mem,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Context, Result};
use futures::StreamExt;
use lapin::{
    BasicProperties, Channel, ExchangeKind,
    options::{BasicConsumeOptions, ExchangeDeclareOptions, QueueDeclareOptions},
    types::{AMQPValue, FieldTable},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Notify, broadcast};

use super::{Broker, rabbitmq::step};
use crate::model::{DatabaseId, NodeId, OrganizationId};

/// Reports that wait on either side. Each is soon outdated, so the oldest can go.
const REPORTS: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub struct Notice {
    /// The organizations whose logs have moved.
    pub logs: HashSet<OrganizationId>,
    progress: Vec<Value>,
}

impl Notice {
    pub fn add_progress(&mut self, report: Value) {
        self.progress.drain(..(self.progress.len() + 1).saturating_sub(REPORTS));
        self.progress.push(report);
    }
}

pub struct Fanout {
    has_peers: AtomicBool,
    outbox: Mutex<Notice>,
    filled: Notify,
    pub progress: broadcast::Sender<Value>,
}

impl Default for Fanout {
    fn default() -> Self {
        let (has_peers, outbox, filled) = Default::default();
        Self { has_peers, outbox, filled, progress: broadcast::Sender::new(REPORTS) }
    }
}

impl Fanout {
    pub fn set_has_peers(&self, has_peers: bool) {
        self.has_peers.store(has_peers, Relaxed);
    }

    pub fn send(&self, add: impl FnOnce(&mut Notice)) {
        if self.has_peers.load(Relaxed) {
            add(&mut self.outbox.lock());
            self.filled.notify_one();
        }
    }
}

/// Gives what carries notices both ways until the channel fails.
pub(super) async fn join<'a>(
    broker: &'a Broker,
    channel: &'a Channel,
    database: DatabaseId,
    node: NodeId,
) -> Result<impl Future<Output = Result<Infallible>> + 'a> {
    let (exchange, none) = (format!("satchel.nodes.{database}"), FieldTable::default);
    let passing = ExchangeDeclareOptions { auto_delete: true, ..Default::default() };
    step(channel.exchange_declare(exchange.as_str().into(), ExchangeKind::Fanout, passing, none()))
        .await?;
    let (own, mut bounded) =
        (QueueDeclareOptions { exclusive: true, ..Default::default() }, none());
    bounded.insert("x-max-length".into(), AMQPValue::LongInt(1000));
    let queue = step(channel.queue_declare("".into(), own, bounded)).await?.name().clone();
    step(channel.queue_bind(
        queue.clone(),
        exchange.as_str().into(),
        "".into(),
        Default::default(),
        none(),
    ))
    .await?;
    let unacknowledged = BasicConsumeOptions { no_ack: true, ..Default::default() };
    let mut consumer =
        step(channel.basic_consume(queue, "".into(), unacknowledged, none())).await?;

    let fanout = &broker.fanout;
    let receive = async move {
        loop {
            let delivery = consumer.next().await.context("it closed the queue")??;
            let told = serde_json::from_slice::<(NodeId, Notice)>(&delivery.data).ok();
            if let Some((_, notice)) = told.filter(|(from, _)| *from != node) {
                fanout.set_has_peers(true);
                notice.logs.into_iter().for_each(|organization| broker.wake_readers(organization));
                notice.progress.into_iter().for_each(|report| drop(fanout.progress.send(report)));
            }
        }
    };
    // The first, even if it is empty, tells the others that this node is there.
    let send = async move {
        loop {
            let body = serde_json::to_vec(&(node, mem::take(&mut *fanout.outbox.lock())))?;
            let (to, plain) = (exchange.as_str().into(), BasicProperties::default());
            step(
                step(channel.basic_publish(to, "".into(), Default::default(), &body, plain))
                    .await?,
            )
            .await?;
            fanout.filled.notified().await;
        }
    };
    Ok(async {
        tokio::select! {
            failed = receive => failed,
            failed = send => failed,
        }
    })
}
