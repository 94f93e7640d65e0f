//! Too much at once, stalled clients, a filling disk, and the figures that show them.

use std::fs;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

async fn status(client: &Client) -> u16 {
    client.request("{ viewer { id } }", json!({})).send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn one_organization_gets_half_the_requests_and_no_more() {
    let (server, client) = start_with(&[("limits.requests", "4")]);
    let (other, third) =
        (server.other_organization(), server.client(&server.create_organization("Third")));
    let mut held = Vec::new();
    for (busy, refused, code) in [(&client, &client, 429), (&other, &third, 503)] {
        assert_eq!(status(refused).await, 200);
        for _ in 0..2 {
            held.push(busy.begin_upload(100_000, &batch_preamble(1)).await);
        }
        // Asking could take the place that an upload is about to.
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        let response = refused.request("{ viewer { id } }", json!({})).send().await.unwrap();
        assert_eq!((response.status().as_u16(), header(&response, "retry-after")), (code, "1"));
        assert_has(response.text().await.unwrap(), "limits.requests");
    }
    assert_eq!(client.get("/healthz").send().await.unwrap().status(), 200);
    drop(held);
    eventually("there is room again", async || status(&client).await == 200).await;
}

#[tokio::test]
async fn a_download_that_is_not_read_loses_its_place() {
    let (_server, client) = start_with(&[("limits.downloads", "2"), ("limits.idle_time", "3s")]);
    let (large, small) =
        (client.store("a", &content(1, 30 << 20)).await, client.store("b", b"b").await);
    let mut stalled = client.connect().await;
    let request = format!("GET {} HTTP/1.1\r\nHost: test\r\n\r\n", large["downloadUrl"].text());
    stalled.write_all(request.as_bytes()).await.unwrap();
    stalled.read_u8().await.unwrap();
    assert_eq!(client.fetch(&small["downloadUrl"]).await.status(), 429);
    assert_eq!(status(&client).await, 200);
    eventually("it is cut off", async || client.fetch(&small["downloadUrl"]).await.status() == 200)
        .await;
}

#[tokio::test]
async fn connections_past_the_limit_are_told_so() {
    let (server, client) = start_with(&[("limits.connections", "3")]);
    let sockets = [client.socket().await, client.socket().await, client.socket().await];
    let response = server.client("").get("/healthz").send().await.unwrap();
    assert_eq!(response.status(), 503);
    assert_has(response.text().await.unwrap(), "limits.connections");
    drop(sockets);
    eventually("there is room again", async || status(&client).await == 200).await;
}

#[tokio::test]
async fn uploads_stop_above_the_floor_while_deleting_still_works() {
    let mut server = Server::new(&[]);
    server.wrap("mkdir data && mount -t tmpfs -o size=60m tmpfs data");
    server.start();
    let client = server
        .client(server.greeting.split_whitespace().find(|it| it.starts_with("satchel_")).unwrap());
    let start = [batch_preamble(1), part("name=\"0\"; filename=\"a\"", "a")].concat();
    assert_has(
        read_answer(&mut client.begin_upload(58 << 20, &start[..start.len() - 3]).await).await,
        "507",
    );
    assert_eq!(
        client.tus_creation(58 << 20, &[("filename", "a")]).send().await.unwrap().status(),
        507
    );

    let (paused, bytes) =
        (client.tus_create(LARGE, &[("filename", "paused")]).await, content(0, LARGE));
    let mut files = Vec::new();
    for seed in 1.. {
        match answer(client.multipart(batch(&[("a", &content(seed, 3 << 20))]))).await {
            (200, told) => {
                files.push(client.wait_for(&only_field(told)[0]["file"], "STORED").await)
            }
            (507, _) => break,
            other => panic!("{other:?}"),
        }
    }
    let data = format!("/proc/{}/cwd/data", server.pid());
    fs::write(format!("{data}/filler"), vec![1; 4 << 20]).unwrap();
    assert_eq!(client.tus_send(&paused, 0, &bytes).await.status(), 507);
    for file in &files[..3] {
        client.destroy(file).await;
    }
    // A refused request keeps the bytes that fitted.
    let finish = async || {
        let offset = client.tus_offset(&paused).await;
        client.tus_send(&paused, offset, &bytes[offset..]).await.status() == 204
    };
    eventually("there is room again", finish).await;
}

#[tokio::test]
async fn one_organizations_backlog_does_not_keep_another_waiting() {
    let (mut server, mut client) = start_with(&[("jobs.workers", "1")]);
    let other = server.other_organization();
    client.store("first", b"first").await;
    let outage = server.take_store_away();
    for batch in 0..3 {
        let contents: Vec<_> = (0..500).map(|at| content(500 * batch + at, 100)).collect();
        client.upload_all(&Vec::from_iter(contents.iter().map(|bytes| ("a", &bytes[..])))).await;
    }
    let late = other.upload("late", b"late").await;
    server.kill();
    drop(outage);
    server.restart(&mut client);
    server.client(&other.key).wait_for(&late, "STORED").await;
    let waiting =
        client.list(json!({ "filter": { "status": ["QUEUED", "STORING"] }, "first": 0 })).await;
    assert_ne!(waiting["totalCount"], 0, "it had to wait for the whole backlog");
}

#[tokio::test]
async fn metrics_need_their_token_and_hold_no_names() {
    let (server, client) = start_with(&[("metrics.token", "for-prometheus")]);
    let file = client.store("secret.pdf", &content(1, LARGE)).await;
    client.assert_content(&file, &content(1, LARGE)).await;
    let _outage = server.take_store_away();
    client.upload("secret", &content(2, 1000)).await;
    for key in ["", "for", &client.key] {
        assert_eq!(client.get("/metrics").bearer_auth(key).send().await.unwrap().status(), 401);
    }
    let scrape = async || {
        client
            .get("/metrics")
            .bearer_auth("for-prometheus")
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    };
    eventually("the backlog ages", async || !scrape().await.contains("backlog_age_seconds 0"))
        .await;
    let text = scrape().await;
    for line in [
        "satchel_requests_total{route=\"/download/{token}\",status=\"200\"} 1",
        "satchel_requests_total{route=\"/metrics\",status=\"401\"} 3",
        &format!("satchel_downloaded_bytes_total {LARGE}"),
        &format!("satchel_stored_bytes_total {LARGE}"),
        "satchel_backlog_jobs 1",
        "satchel_backlog_bytes 1000",
        "# EOF",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} is not in {text}");
    }
    let ids = [file["id"].text(), &file["storageKey"].text()[..36]];
    assert!(!["secret", "School", ids[0], ids[1]].iter().any(|name| text.contains(name)));
}
