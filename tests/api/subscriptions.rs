use tokio::io::AsyncWriteExt;

use crate::support::*;

const STATUS: &str = "subscription($id: ID!) { uploadStatus(fileId: $id) { status revision } }";
const EVENTS: &str = "subscription($after: String) { fileEvents(after: $after) { cursor kind fileId file { name } } }";
const PROGRESS: &str = "subscription($key: String) {
    uploadProgress(key: $key) { key index name fileId phase bytesDone bytesTotal } }";

async fn now(client: &Client) -> Value {
    json!({ "after": client.list(json!({})).await["eventCursor"] })
}

/// The last report of each file.
fn outcome(reports: &Value) -> Value {
    let by_index = reports.items().iter().map(|it| (it["index"].as_u64(), it.clone()));
    by_index.collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
}

#[tokio::test]
async fn upload_status_tells_each_change_and_completes() {
    let (server, client) = start();
    let outage = server.take_store_away();
    let (file, doomed) = (client.upload("a", b"a").await, client.upload("b", b"b").await);
    let mut watching = client.subscribe(STATUS, json!({ "id": file["id"] })).await;
    let mut watching_doomed = client.subscribe(STATUS, json!({ "id": doomed["id"] })).await;
    for socket in [&mut watching, &mut watching_doomed] {
        assert_eq!(socket.take(1).await, json!([{ "status": "QUEUED", "revision": 1 }]));
    }
    client.destroy(&doomed).await;
    assert_eq!(watching_doomed.next().await, None);

    drop(outage);
    let rest =
        json!([{ "status": "STORING", "revision": 2 }, { "status": "STORED", "revision": 3 }]);
    assert_eq!(watching.until_complete().await, rest);
    let mut late = client.subscribe(STATUS, json!({ "id": file["id"] })).await;
    assert_eq!(late.until_complete().await, json!([rest[1]]));
    assert_eq!(
        client.subscribe(STATUS, json!({ "id": doomed["id"] })).await.error_code().await,
        "NOT_FOUND"
    );
}

#[tokio::test]
async fn file_events_come_in_order_and_resume_across_a_restart() {
    let (mut server, mut client) = start();
    let mut live = client.subscribe(EVENTS, now(&client).await).await;
    let file = client.store("a", b"a").await;
    let stored = live.take(3).await;
    assert_eq!(stored.each("/kind"), json!(["CREATED", "STATUS_CHANGED", "STATUS_CHANGED"]));
    client.rename(&file, "b").await;
    let renamed = live.next().await.unwrap();
    assert_eq!((renamed["kind"].text(), renamed["file"]["name"].text()), ("RENAMED", "b"));

    client.change("deleteFiles", &[&file]).await;
    client.change("restoreFiles", &[&file]).await;
    server.restart(&mut client);
    client.destroy(&file).await;
    let missed =
        client.subscribe(EVENTS, json!({ "after": renamed["cursor"] })).await.take(4).await;
    assert_eq!(missed.each("/kind"), json!(["TRASHED", "RESTORED", "TRASHED", "PURGED"]));
    assert_eq!((&missed[3]["fileId"], &missed[3]["file"]), (&file["id"], &Value::Null));
}

#[tokio::test]
async fn without_a_cursor_file_events_start_from_now() {
    let (_server, client) = start();
    let file = client.store("a", b"a").await;
    let mut events = client.subscribe(EVENTS, json!({})).await;
    let keep_renaming = async {
        for round in 0.. {
            client.rename(&file, &format!("{round}")).await;
        }
    };
    tokio::select! {
        event = events.next() => assert_eq!(event.unwrap()["kind"], "RENAMED"),
        () = keep_renaming => unreachable!(),
    }
}

#[tokio::test]
async fn a_status_change_reaches_every_file_of_its_content_from_any_cursor() {
    for copies in [3, 700] {
        let (server, client) = start();
        let (start, outage) = (now(&client).await, server.take_store_away());
        let file = client.upload("a", b"a").await;
        let mut ids = vec![file["id"].clone()];
        ids.extend(
            client.copies(&file, &vec!["b"; copies]).await.each("/file/id").items().to_vec(),
        );
        drop(outage);
        client.wait_for(&file, "STORED").await;
        let late = client.copies(&file, &["made after the change"]).await.each("/file/id");

        let expected = [&ids, &ids, &ids, late.items()].concat();
        let all = client.subscribe(EVENTS, start).await.take(expected.len()).await;
        assert_eq!(all.each("/fileId").items(), expected);
        for at in [ids.len() + 1, 2 * ids.len() - 1, 3 * ids.len() - 1] {
            let mut resumed = client.subscribe(EVENTS, json!({ "after": all[at]["cursor"] })).await;
            assert_eq!(resumed.take(expected.len() - at - 1).await.items(), &all.items()[at + 1..]);
        }
    }
}

#[tokio::test]
async fn a_cursor_from_another_log_has_expired_and_nonsense_is_invalid() {
    let (server, client) = start();
    let foreign = now(&server.other_organization()).await;
    assert_eq!(client.subscribe(EVENTS, foreign).await.error_code().await, "CURSOR_EXPIRED");
    assert_eq!(
        client.subscribe(EVENTS, json!({ "after": "x" })).await.error_code().await,
        "INVALID_INPUT"
    );
}

#[tokio::test]
async fn subscribers_that_do_not_read_hold_up_nobody_and_miss_nothing() {
    let (_server, client) = start();
    let file = client.store("a", b"a").await;
    let (start, mut slow) = (now(&client).await, client.socket().await);
    for id in 0..12 {
        slow.start(&id.to_string(), EVENTS, start.clone()).await;
    }
    // Far more than the socket's buffers take.
    let created = client.copies(&file, &vec!["长".repeat(255); 1000]).await.each("/file/id");
    client.store("b", b"b").await;

    let mut seen = vec![Vec::new(); 12];
    while seen.iter().any(|ids| ids.len() < 1000) {
        let message = slow.message().await;
        let id: usize = message["id"].text().parse().unwrap();
        seen[id].push(message["payload"]["data"]["fileEvents"]["fileId"].clone());
    }
    assert!(seen.iter().all(|ids| ids[..1000] == *created.items()));
}

#[tokio::test]
async fn subscribers_that_join_during_a_stream_of_changes_each_get_every_one_once() {
    let (_server, client) = start();
    let file = client.store("a", b"a").await;
    let (mut created, mut subscribers) = (Vec::new(), Vec::new());
    for round in 0..40 {
        let start = now(&client).await;
        // Some are more than one reading of the log takes.
        let names = vec!["b"; [1, 1, 3, 450, 1][round % 5]];
        let (socket, copies) =
            tokio::join!(client.subscribe(EVENTS, start), client.copies(&file, &names));
        subscribers.push((created.len(), socket));
        created.extend(copies.each("/file/id").items().to_vec());
    }
    for (first, mut socket) in subscribers.into_iter().step_by(3) {
        assert_eq!(
            socket.take(created.len() - first).await.each("/fileId").items(),
            &created[first..]
        );
    }
}

#[tokio::test]
async fn a_subscriber_whose_key_is_revoked_is_told_of_nothing_later() {
    let (_server, admin) = start();
    let (file, key) = (admin.store("a", b"a").await, admin.new_key("VIEWER").await);
    let mut revoked = key.subscribe(EVENTS, now(&admin).await).await;
    let mut kept = admin.subscribe(EVENTS, now(&admin).await).await;
    // By the last of these, both have caught up and are served together.
    for name in ["b", "c", "d"] {
        admin.rename(&file, name).await;
        assert_eq!(revoked.next().await.unwrap()["file"]["name"], name);
        assert_eq!(kept.next().await.unwrap()["file"]["name"], name);
    }
    admin.done(format!("revokeApiKey(id: {})", key.id().await)).await;
    admin.rename(&file, "secret").await;
    assert_eq!(revoked.error_code().await, "UNAUTHENTICATED");
    assert_eq!(kept.next().await.unwrap()["file"]["name"], "secret");
}

#[tokio::test]
async fn progress_follows_one_request_whenever_it_is_opened() {
    let (server, client) = start();
    let (key, outage) = (json!({ "key": "k" }), server.take_store_away());
    let mut before = client.subscribe(PROGRESS, key.clone()).await;
    client.with_idempotency_key("another").upload("not this one", b"x").await;

    let body = batch(&[("a", &content(1, LARGE)), (" ", b"refused"), ("c", b"c")]);
    let mut upload =
        client.with_idempotency_key("k").begin_upload(body.len(), &body[..LARGE / 2]).await;
    let mut during = client.subscribe(PROGRESS, key.clone()).await;
    for socket in [&mut before, &mut during] {
        let mut report = Value::Null;
        while report["bytesDone"].as_u64() < Some(LARGE as u64 / 4) {
            report = socket.next().await.unwrap();
            assert_eq!((report["phase"].text(), report["name"].text()), ("RECEIVING", "a"));
            assert_eq!((&report["key"], &report["fileId"]), (&key["key"], &Value::Null));
        }
    }
    upload.write_all(&body[LARGE / 2..]).await.unwrap();
    read_answer(&mut upload).await;
    let mut after = client.subscribe(PROGRESS, key.clone()).await;
    assert_eq!(after.take(3).await.each("/phase"), json!(["QUEUED", "FAILED", "QUEUED"]));
    drop(outage);

    assert_eq!(outcome(&after.until_complete().await).each("/phase"), json!(["DONE", "DONE"]));
    for mut socket in [before, during, client.subscribe(PROGRESS, key).await] {
        let last = outcome(&socket.until_complete().await);
        assert_eq!(last.each("/phase"), json!(["DONE", "FAILED", "DONE"]));
        assert_eq!(last.each("/bytesDone"), json!([LARGE, 0, 1]));
        assert_eq!(client.file(&json!({ "id": last[2]["fileId"] })).await["name"], "c");
    }
}

#[tokio::test]
async fn progress_without_a_key_shows_the_callers_uploads_alone() {
    let (server, client) = start();
    let body = batch(&[("cut short", &content(1, LARGE))]);
    let upload = client.begin_upload(body.len(), &body[..LARGE / 2]).await;
    let mut reports = client.subscribe(PROGRESS, json!({})).await;
    assert_eq!(reports.next().await.unwrap()["phase"], "RECEIVING");
    drop(upload);
    while reports.next().await.unwrap()["phase"] != "FAILED" {}

    server.other_organization().store("foreign", b"a").await;
    let file = client.upload("own", b"a").await;
    loop {
        let report = reports.next().await.unwrap();
        assert_eq!(report["name"], "own");
        if report["phase"] == "DONE" {
            break;
        }
    }
    client.copies(&file, &["instant"]).await;
    let report = reports.next().await.unwrap();
    assert_eq!((report["name"].text(), report["phase"].text()), ("instant", "DONE"));
}

#[tokio::test]
async fn the_older_socket_protocol_and_multipart_http_work_too() {
    let (_server, client) = start();
    let id = json!({ "id": client.store("a", b"a").await["id"] });
    let data = json!({ "data": { "uploadStatus": { "status": "STORED", "revision": 3 } } });

    let mut socket = client.open_socket("graphql-ws").await;
    socket.greet(&client.key).await;
    socket
        .send(
            json!({ "type": "start", "id": "1", "payload": { "query": STATUS, "variables": id } }),
        )
        .await;
    assert_eq!(socket.message().await["type"], "connection_ack");
    assert_eq!(socket.message().await["payload"], data);

    let accept = "multipart/mixed;subscriptionSpec=\"1.0\", application/json";
    let body = client.request(STATUS, id.clone()).header("Accept", accept).send().await.unwrap();
    let mut parts = multer::Multipart::new(body.bytes_stream(), "graphql");
    let part = parts.next_field().await.unwrap().unwrap().text().await.unwrap();
    assert_eq!(part.parse::<Value>().unwrap(), json!({ "payload": data }));
    assert!(parts.next_field().await.unwrap().is_none());
    assert_eq!(answer(client.request(STATUS, id)).await.0, 406);
}

#[tokio::test]
async fn progress_moves_on_to_a_request_that_is_sent_again() {
    let (_server, client) = start();
    let (keyed, key) = (client.with_idempotency_key("k"), json!({ "key": "k" }));
    let body = batch(&[("a", &content(1, LARGE))]);
    let _half_open = keyed.begin_upload(body.len(), &body[..LARGE / 2]).await;
    let mut during = client.subscribe(PROGRESS, key.clone()).await;
    assert_eq!(during.next().await.unwrap()["phase"], "RECEIVING");

    answer(keyed.multipart(body)).await;
    for mut socket in [during, client.subscribe(PROGRESS, key).await] {
        assert_eq!(outcome(&socket.until_complete().await).each("/phase"), json!(["DONE"]));
    }
}
