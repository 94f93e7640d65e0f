//! Job delivery through RabbitMQ: one durable direct exchange, a queue for each node under its id,
//! and a queue of dead letters.

use std::{
    collections::{BTreeMap, VecDeque},
    convert::Infallible,
    mem,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use futures::StreamExt;
use lapin::{
    BasicProperties, Channel, Confirmation, Connection, ConnectionProperties, Consumer,
    ExchangeKind,
    options::{
        BasicAckOptions, BasicPublishOptions, BasicRejectOptions, ExchangeDeclareOptions,
        QueueDeclareOptions,
    },
    tcp::OwnedTLSConfig,
    types::{AMQPValue, FieldTable},
    uri::AMQPUri,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::{Broker, DeadLetter, fanout};
use crate::{
    config,
    model::{DatabaseId, JobId, NodeId},
};

const EXCHANGE: &str = "satchel.jobs";
const DEAD_KEY: &str = "dead";
const DEAD_QUEUE: &str = "satchel.dead";
/// For any one step. A broker that is short of memory or disk just stops answering.
const WAIT: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Of each kind of message, no more than this waits to be sent.
const OUTBOX: usize = 10_000;

/// "Look at these jobs."
#[derive(Serialize, Deserialize)]
struct Announcement {
    jobs: Vec<JobId>,
}

#[derive(Default)]
struct Outbox {
    /// Each with the node that it is for. One that any can do goes to this one.
    jobs: Vec<(Option<NodeId>, JobId)>,
    /// Each stays until the broker has confirmed it.
    dead: VecDeque<DeadLetter>,
}

pub struct RabbitMq {
    uri: AMQPUri,
    /// The URL without its password.
    shown: String,
    ca: Option<String>,
    node: NodeId,
    health: Mutex<Result<(), String>>,
    outbox: Mutex<Outbox>,
    filled: Notify,
}

impl RabbitMq {
    /// `None` unless a URL is set. It does not connect yet.
    pub fn new(settings: &config::Broker, node: NodeId) -> Result<Option<Self>> {
        let Some(url) = &settings.url else { return Ok(None) };
        let mut uri: AMQPUri =
            url.reveal().as_str().parse().map_err(|why| anyhow!("{why} (broker.url)"))?;
        // By the letter a closing slash names the empty virtual host, but nobody means that.
        if uri.vhost.is_empty() {
            "/".clone_into(&mut uri.vhost);
        }
        uri.query.heartbeat.get_or_insert(15);
        let ca = settings.ca_file.as_ref().map(std::fs::read_to_string).transpose();
        Ok(Some(Self {
            uri,
            shown: url.to_string(),
            ca: ca.context("cannot read broker.ca_file")?,
            node,
            health: Mutex::new(Err("not connected yet".to_owned())),
            outbox: Mutex::default(),
            filled: Notify::new(),
        }))
    }

    pub(super) fn health(&self) -> Result<(), String> {
        self.health.lock().clone()
    }

    /// Whether it took them.
    pub(super) fn send_jobs(&self, jobs: Vec<(Option<NodeId>, JobId)>) -> bool {
        let mut outbox = self.outbox.lock();
        let takes = self.health.lock().is_ok() && outbox.jobs.len() < OUTBOX;
        if takes {
            outbox.jobs.extend(jobs);
            self.filled.notify_one();
        }
        takes
    }

    pub(super) fn send_dead_letter(&self, letter: DeadLetter) {
        let mut outbox = self.outbox.lock();
        if outbox.dead.len() < OUTBOX {
            outbox.dead.push_back(letter);
            self.filled.notify_one();
        }
    }

    /// Connects, and connects again after every fault.
    pub(super) async fn run(&self, broker: &Broker, database: DatabaseId) {
        let mut pause = Duration::ZERO;
        loop {
            let Err(error) = self.session(broker, database).await;
            let why = self.explain(&error);
            let before = mem::replace(&mut *self.health.lock(), Err(why.clone()));
            if before.as_ref().err() != Some(&why) {
                tracing::warn!(why, "the broker is not available");
            }
            // What was on its way may be lost.
            broker.jobs.notify_one();
            pause = LONGEST_PAUSE.min(
                if before.is_ok() { Duration::ZERO } else { 2 * pause }
                    + Duration::from_millis(100),
            );
            sleep(pause).await;
        }
    }

    /// Sends a message to a queue of its own and takes it back.
    pub async fn exercise(&self) -> Result<()> {
        let round_trip = async {
            let (_connection, channel) = self.connect().await?;
            let key = NodeId::generate().to_string();
            let temporary = QueueDeclareOptions { exclusive: true, ..Default::default() };
            let mut consumer = consume(&channel, &key, temporary).await?;
            publish(&channel, &key, &Announcement { jobs: Vec::new() }).await?;
            step(async { consumer.next().await.transpose() }).await?.context("no message came back")
        };
        round_trip.await.map(drop).map_err(|error| anyhow!(self.explain(&error)))
    }

    fn explain(&self, error: &anyhow::Error) -> String {
        format!("{} (broker.url): {error}", self.shown)
    }

    async fn connect(&self) -> Result<(Connection, Channel)> {
        let tls = OwnedTLSConfig { identity: None, cert_chain: self.ca.clone() };
        let properties = ConnectionProperties::default().with_connection_name("satchel".into());
        let runtime = lapin::runtime::default_runtime()?;
        let connection =
            step(Connection::connect_uri_with_config(self.uri.clone(), properties, tls, runtime))
                .await?;
        let channel = step(connection.create_channel()).await?;
        step(channel.confirm_select(Default::default())).await?;
        step(channel.basic_qos(100, Default::default())).await?;

        let durable = ExchangeDeclareOptions { durable: true, ..Default::default() };
        step(channel.exchange_declare(
            EXCHANGE.into(),
            ExchangeKind::Direct,
            durable,
            FieldTable::default(),
        ))
        .await?;
        bind(&channel, DEAD_QUEUE, DEAD_KEY, QueueDeclareOptions::durable(), FieldTable::default())
            .await?;
        Ok((connection, channel))
    }

    async fn session(&self, broker: &Broker, database: DatabaseId) -> Result<Infallible> {
        let (_connection, channel) = self.connect().await?;
        let key = self.node.to_string();
        let consumer = consume(&channel, &key, QueueDeclareOptions::durable()).await?;
        let notices = fanout::join(broker, &channel, database, self.node).await?;
        *self.health.lock() = Ok(());
        tracing::info!("connected to the broker");
        tokio::select! {
            failed = receive(consumer, &broker.jobs) => failed,
            failed = notices => failed,
            failed = self.send(&channel) => failed,
        }
    }

    /// Jobs that gather while one message is being confirmed share the next.
    async fn send(&self, channel: &Channel) -> Result<Infallible> {
        loop {
            let (jobs, letter) = {
                let mut outbox = self.outbox.lock();
                (mem::take(&mut outbox.jobs), outbox.dead.front().cloned())
            };
            let mut by_node = BTreeMap::<_, Vec<_>>::new();
            for (node, job) in jobs {
                by_node.entry(node.unwrap_or(self.node)).or_default().push(job);
            }
            for (node, jobs) in by_node {
                let sent = publish(channel, &node.to_string(), &Announcement { jobs }).await;
                // Another node's queue may be gone with it. If it is not, that node also polls.
                if node == self.node {
                    sent?;
                }
            }
            match letter {
                Some(letter) => {
                    publish(channel, DEAD_KEY, &letter).await?;
                    self.outbox.lock().dead.pop_front();
                }
                None => self.filled.notified().await,
            }
        }
    }
}

pub(super) async fn step<T>(call: impl Future<Output = lapin::Result<T>>) -> Result<T> {
    Ok(timeout(WAIT, call).await.context("it does not answer")??)
}

async fn bind(
    channel: &Channel,
    queue: &str,
    key: &str,
    options: QueueDeclareOptions,
    arguments: FieldTable,
) -> Result<()> {
    step(channel.queue_declare(queue.into(), options, arguments)).await?;
    step(channel.queue_bind(
        queue.into(),
        EXCHANGE.into(),
        key.into(),
        Default::default(),
        FieldTable::default(),
    ))
    .await
}

async fn consume(channel: &Channel, key: &str, options: QueueDeclareOptions) -> Result<Consumer> {
    let (queue, mut arguments) = (format!("{EXCHANGE}.{key}"), FieldTable::default());
    arguments.insert("x-dead-letter-exchange".into(), AMQPValue::LongString(EXCHANGE.into()));
    arguments.insert("x-dead-letter-routing-key".into(), AMQPValue::LongString(DEAD_KEY.into()));
    bind(channel, &queue, key, options, arguments).await?;
    step(channel.basic_consume(queue.into(), "".into(), Default::default(), FieldTable::default()))
        .await
}

async fn publish(channel: &Channel, key: &str, message: &(impl Serialize + Sync)) -> Result<()> {
    const PERSISTENT: u8 = 2;
    let properties = BasicProperties::default()
        .with_delivery_mode(PERSISTENT)
        .with_content_type("application/json".into());
    let (mandatory, body) =
        (BasicPublishOptions { mandatory: true, immediate: false }, serde_json::to_vec(message)?);
    let confirm =
        step(channel.basic_publish(EXCHANGE.into(), key.into(), mandatory, &body, properties));
    match step(confirm.await?).await? {
        Confirmation::Ack(None) => Ok(()),
        // Connecting again declares the queue again.
        Confirmation::Ack(Some(_)) => bail!("the queue for {key} is gone"),
        _ => bail!("it did not take a message"),
    }
}

/// A message is acknowledged at once: its jobs stay in the database until they are done, and a
/// delivery that is held for long closes the channel.
async fn receive(mut consumer: Consumer, delivered: &Notify) -> Result<Infallible> {
    loop {
        let delivery = consumer.next().await.context("it closed the queue")??;
        if serde_json::from_slice::<Announcement>(&delivery.data).is_ok() {
            delivered.notify_one();
            step(delivery.ack(BasicAckOptions::default())).await?;
        } else {
            step(delivery.reject(BasicRejectOptions { requeue: false })).await?;
        }
    }
}
