use std::{
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use futures::future::join_all;
use tokio::task::spawn_blocking;

use crate::support::*;

fn bytes_of(seed: u64) -> Vec<u8> {
    content(seed, if seed % 50 == 7 { 9 << 20 } else { [SMALL, 90_000][seed as usize % 2] })
}

#[tokio::test]
#[ignore = "needs the services"]
async fn each_service_is_killed_in_turn_during_a_stream_of_uploads() {
    let (server, client) = start_on(PRODUCTION, &[("nightly.schedule", "*/5 * * * * *")]);
    let (done, database_is_down, answers) =
        (AtomicBool::new(false), AtomicBool::new(false), AtomicUsize::new(0));
    let keep_uploading = async |lane: u64| {
        let mut files = Vec::new();
        for seed in (lane * 100_000..).take_while(|_| !done.load(Relaxed)) {
            let keyed = client.with_idempotency_key(&seed.to_string());
            let body = batch(&[(&format!("卷{seed}"), &bytes_of(seed))]);
            loop {
                let (status, answer) = answer(keyed.multipart(body.clone())).await;
                if status == 200 {
                    break files.push((seed, only_field(answer)[0]["file"].take()));
                }
                assert!(status == 503 && database_is_down.load(Relaxed), "{status}: {answer}");
            }
            answers.fetch_add(1, Relaxed);
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        files
    };
    let uploads_go_on = async || {
        let before = answers.load(Relaxed);
        eventually("uploads go on", async || answers.load(Relaxed) > before + 20).await;
    };
    let kill_each = async {
        for (service, part) in [
            ("rabbitmq", "broker"),
            ("s3", "store"),
            ("opensearch", "search"),
            ("mysql", "database"),
        ] {
            uploads_go_on().await;
            database_is_down.store(service == "mysql", Relaxed);
            let down = spawn_blocking(move || take_down(service)).await.unwrap();
            let health = async || answer(client.get("/readyz")).await;
            eventually(part, async || health().await.1["parts"][part] == "failing").await;
            assert_eq!(health().await.0, if service == "mysql" { 503 } else { 200 });
            if service != "mysql" {
                uploads_go_on().await;
                let page = client.list(json!({ "filter": { "search": "卷" } })).await;
                assert!(
                    page["totalCount"] != 0
                        && (service != "opensearch" || page["engine"] == "BUILTIN")
                );
            }
            spawn_blocking(|| drop(down)).await.unwrap();
            client.wait_until_ready().await;
        }
        uploads_go_on().await;
        done.store(true, Relaxed);
    };
    let after = json!({ "after": client.list(json!({})).await["eventCursor"] });
    let follow = async {
        let query = "subscription($after: String) { fileEvents(after: $after) { cursor kind } }";
        let (mut events, mut created) = (client.subscribe(query, after).await, 0);
        let mut after = Value::Null;
        while !done.load(Relaxed) || created < answers.load(Relaxed) {
            let Ok(message) = tokio::time::timeout(Duration::from_secs(1), events.message()).await
            else {
                continue;
            };
            let event = &message["payload"]["data"]["fileEvents"];
            if event.is_null() {
                // It was in the middle of a read when the database went.
                assert_has(&message, "UNAVAILABLE");
                client.wait_until_ready().await;
                events = client.subscribe(query, json!({ "after": after })).await;
                continue;
            }
            after = event["cursor"].clone();
            created += usize::from(event["kind"] == "CREATED");
        }
    };
    let files = tokio::join!(join_all((0..3).map(keep_uploading)), kill_each, follow).0.concat();

    let mut keys = Vec::new();
    for (seed, file) in &files {
        keys.push(client.wait_for(file, "STORED").await["storageKey"].text().to_owned());
        assert!(server.store().read(file["storageKey"].text()) == bytes_of(*seed));
    }
    keys.sort();
    assert_eq!(server.objects(), keys);
    let search = json!({ "filter": { "search": "卷" } });
    eventually("it has caught up", async || {
        client.list(search.clone()).await["engine"] == "ELASTICSEARCH"
    })
    .await;
    assert_eq!(client.list(search).await["totalCount"], files.len());
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
}
