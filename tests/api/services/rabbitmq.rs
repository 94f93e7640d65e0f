use std::fs;

use lapin::{Channel, Connection, options::*, types::FieldTable};

use crate::support::*;

const VHOST: &str = "school%2F%E4%B8%80";

async fn channel(url: &str) -> (Connection, Channel) {
    let connection = Connection::connect(url, Default::default()).await.unwrap();
    let channel = connection.create_channel().await.unwrap();
    (connection, channel)
}

/// A queue that gets a copy of every message with the routing key.
async fn overhear(channel: &Channel, key: &str) -> String {
    let (queue, options) =
        (unique_name(), QueueDeclareOptions { exclusive: true, ..Default::default() });
    channel.queue_declare(queue.as_str().into(), options, FieldTable::default()).await.unwrap();
    let bind = channel.queue_bind(
        queue.as_str().into(),
        "satchel.jobs".into(),
        key.into(),
        Default::default(),
        FieldTable::default(),
    );
    bind.await.unwrap();
    queue
}

/// Takes messages until one holds `part`.
async fn message_with(channel: &Channel, queue: &str, part: &str) -> Value {
    let mut found = Value::Null;
    eventually(part, async || {
        let message =
            channel.basic_get(queue.into(), BasicGetOptions { no_ack: true }).await.unwrap();
        let Some(message) = message else { return false };
        found = serde_json::from_slice(&message.data).unwrap();
        found.to_string().contains(part)
    })
    .await;
    found
}

fn blob_id(file: &Value) -> &str {
    file["storageKey"].text().rsplit('/').next().unwrap()
}

#[tokio::test]
#[ignore = "needs the services"]
async fn jobs_go_over_tls_through_any_virtual_host_and_a_deleted_queue_comes_back() {
    let url = format!("amqps://satchel:{PASSWORD}@127.0.0.1:15671/{VHOST}");
    let (server, client) =
        start_on("", &[("broker.url", &url), ("broker.ca_file", &service_file("ca.pem"))]);
    let node = fs::read_to_string(server.path("data/node-id")).unwrap().trim().to_owned();
    let (_connection, channel) = channel(&format!("{RABBITMQ}{VHOST}")).await;
    let overheard = overhear(&channel, &node).await;
    let file = client.store("a", b"a").await;
    assert_eq!(
        message_with(&channel, &overheard, "jobs").await,
        json!({ "jobs": [blob_id(&file)] })
    );

    channel.queue_delete(format!("satchel.jobs.{node}").into(), Default::default()).await.unwrap();
    let connections = || server.log().matches("connected to the broker").count();
    eventually("it connects again", async || connections() == 2).await;
    message_with(&channel, &overheard, blob_id(&client.store("b", b"b").await)).await;

    let stray = channel.basic_publish(
        "satchel.jobs".into(),
        node.into(),
        Default::default(),
        b"\"stray\"",
        Default::default(),
    );
    stray.await.unwrap();
    message_with(&channel, "satchel.dead", "stray").await;
}

#[tokio::test]
#[ignore = "needs the services"]
async fn an_unreadable_spool_file_ends_as_a_dead_letter_and_uploading_again_repairs_it() {
    let (server, client) = start_on(PRODUCTION, &[]);
    let outage = server.take_store_away();
    let bytes = content(1, LARGE);
    let file = client.upload("a", &bytes).await;
    // Unreadable even for root.
    let spooled = server.spool_files().remove(0);
    fs::remove_file(&spooled).unwrap();
    fs::create_dir(&spooled).unwrap();

    // The letter has to wait for the broker.
    let down = take_down("rabbitmq");
    drop(outage);
    assert_has(&client.wait_for(&file, "FAILED").await["failure"], "cannot be read");
    drop(down);
    client.wait_until_ready().await;
    let (_connection, channel) = channel(&format!("{RABBITMQ}%2F")).await;
    let letter = message_with(&channel, "satchel.dead", blob_id(&file)).await;
    assert_eq!((&letter["tries"], &letter["objectKey"]), (&json!(5), &file["storageKey"]));

    client.upload("again", &bytes).await;
    client.wait_for(&file, "STORED").await;
    assert!(server.store().read(file["storageKey"].text()) == bytes);
}
