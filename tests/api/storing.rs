//! Background storing, and what faults do to it.

use std::fs;

use crate::support::*;

#[tokio::test]
async fn an_outage_of_the_store_fails_nothing_and_logs_nothing() {
    let (server, client) = start();
    let outage = server.take_store_away();
    let bytes = content(1, LARGE);
    let file = client.upload("a", &bytes).await;
    let cursor = client.list(json!({})).await["eventCursor"].clone();
    // More pauses than a job has tries.
    eventually("it keeps trying", async || server.log().matches("is paused").count() > 6).await;

    let (status, health) = answer(client.get("/readyz")).await;
    assert_eq!(
        (status, health["status"].text(), health["parts"]["store"].text()),
        (200, "degraded", "failing")
    );
    assert_eq!(client.file(&file).await["status"], "QUEUED");
    assert_eq!(client.list(json!({})).await["eventCursor"], cursor);
    client.assert_content(&file, &bytes).await;

    drop(outage);
    client.wait_for(&file, "STORED").await;
    assert_eq!(answer(client.get("/readyz")).await.1["status"], "ready");
}

#[tokio::test]
async fn a_damaged_spool_file_fails_after_five_tries_and_can_be_retried() {
    let (server, client) = start();
    let outage = server.take_store_away();
    let bytes = content(1, LARGE);
    let (file, healthy) = (client.upload("a", &bytes).await, client.upload("b", b"b").await);
    let twin = client.copies(&file, &["twin"]).await[0]["file"].clone();
    let spooled = server.spool_files().remove(0);
    flip_bit(&spooled, LARGE - 1);
    let query = "subscription($id: ID!) { uploadStatus(fileId: $id) { status } }";
    let mut statuses = client.subscribe(query, json!({ "id": file["id"] })).await;
    assert_eq!(statuses.take(1).await[0]["status"], "QUEUED");
    drop(outage);

    let statuses = statuses.until_complete().await.each("/status");
    assert_eq!(statuses.items().iter().filter(|status| *status == "STORING").count(), 5);
    assert_eq!(statuses.items().last().unwrap(), "FAILED");
    assert_has(&client.file(&file).await["failure"], "damaged");
    assert_eq!(client.names(json!({ "status": ["FAILED"] })).await, json!(["twin", "a"]));
    assert_eq!(client.copies(&file, &["c"]).await[0]["error"]["code"], "CONTENT_UNKNOWN");
    client.wait_for(&healthy, "STORED").await;

    flip_bit(&spooled, LARGE - 1);
    let retried = client.change("retryFiles", &[&file, &twin, &healthy]).await;
    assert_eq!(retried.each("/file/status"), json!(["QUEUED", "QUEUED", null]));
    assert_eq!(retried[2]["error"]["code"], "CONFLICT");
    assert_eq!(client.wait_for(&twin, "STORED").await["failure"], Value::Null);
    client.assert_content(&twin, &bytes).await;
}

#[tokio::test]
async fn duplicate_bytes_replace_a_spool_file_that_has_gone() {
    let (server, client) = start();
    let outage = server.take_store_away();
    let bytes = content(1, LARGE);
    let first = client.upload("a", &bytes).await;
    fs::remove_file(&server.spool_files()[0]).unwrap();
    assert_eq!(client.copies(&first, &["b"]).await[0]["error"]["code"], "CONTENT_UNKNOWN");

    client.upload("b", &bytes).await;
    drop(outage);
    client.assert_content(&client.wait_for(&first, "STORED").await, &bytes).await;
    assert_eq!(client.used_bytes().await, LARGE);
}

#[tokio::test]
async fn a_damaged_object_is_never_served_whole_and_uploading_again_repairs_it() {
    let (server, client) = start();
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [(usize, Damage); 4] = [
        (SMALL, with_last_bit_flipped),
        (LARGE, with_last_bit_flipped),
        (LARGE, |bytes| Some(bytes[..1 << 20].into())),
        (LARGE, |_| None),
    ];
    for (seed, (size, damage)) in (0..).zip(damages) {
        let bytes = content(seed, size);
        let file = client.store("a", &bytes).await;
        server.tamper(&file, damage);

        let response = client.fetch(&file["downloadUrl"]).await;
        assert!(response.status() == 503 || response.bytes().await.is_err());
        assert_has(&client.wait_for(&file, "FAILED").await["failure"], "object store");
        let zip = client.bundle("archiveFiles", json!({ "filter": {} }), "").await;
        assert_has(&zip["error"]["message"], "FAILED");

        assert_eq!(client.upload("again", &bytes).await["storageKey"], file["storageKey"]);
        client.assert_content(&client.wait_for(&file, "STORED").await, &bytes).await;
    }
    assert_eq!(server.objects().len(), 4);
}

#[tokio::test]
async fn a_retry_finds_an_object_that_was_put_back() {
    let (server, client) = start();
    let file = client.store("a", b"precious").await;
    server.tamper(&file, |_| None);

    let outage = server.take_store_away();
    assert_eq!(client.fetch(&file["downloadUrl"]).await.status(), 503);
    assert_eq!(client.file(&file).await["status"], "STORED", "an absent store proves nothing");
    drop(outage);
    assert_eq!(client.fetch(&file["downloadUrl"]).await.status(), 503);
    assert_eq!(client.file(&file).await["status"], "FAILED");

    server.store().write(file["storageKey"].text(), Some(b"precious".into()));
    client.change("retryFiles", &[&file]).await;
    client.assert_content(&client.wait_for(&file, "STORED").await, b"precious").await;
}

#[tokio::test]
async fn the_store_can_be_on_another_file_system() {
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    let (server, client) = start_on("", &[("store.dir", elsewhere.path().to_str().unwrap())]);
    let bytes = content(1, LARGE);
    let file = client.store("a", &bytes).await;
    assert!(fs::read(elsewhere.path().join(file["storageKey"].text())).unwrap() == bytes);
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
    client.assert_content(&file, &bytes).await;
}

#[tokio::test]
async fn a_store_that_refuses_writes_shows_as_failing() {
    let (server, client) = start_on("", &[]);
    let id = client.call("{ viewer { organization { id } } }", json!({})).await;
    let obstacle = server.path("data/objects").join(id["organization"]["id"].text());
    fs::write(&obstacle, "where its directory should be").unwrap();
    let file = client.upload("a", b"a").await;
    eventually("it shows", async || {
        answer(client.get("/readyz")).await.1["parts"]["store"] == "failing"
    })
    .await;

    fs::remove_file(obstacle).unwrap();
    client.wait_for(&file, "STORED").await;
    client.wait_until_ready().await;
}
