use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_quota_is_exact_under_concurrent_uploads() {
    let (server, client) = start();
    server.run(&["org", "quota", "School", "10 kB"]);
    let contents: Vec<_> = (0..40).map(|seed| content(seed, 1000)).collect();
    let results = join_all(contents.iter().map(|bytes| client.put_with("new/a", bytes, ""))).await;
    let (kept, refused): (Vec<_>, Vec<_>) = results.iter().partition(|it| it["error"].is_null());
    assert!(refused.iter().all(|it| it["error"]["code"] == "QUOTA_EXCEEDED"));
    assert_eq!(
        (kept.len(), client.query("viewer { organization { usedBytes quotaBytes } }").await),
        (10, json!({ "organization": { "usedBytes": 10_000, "quotaBytes": 10_000 } }))
    );

    // What needs no room still works, and a refusal leaves no folder behind.
    let file = &kept[0]["file"];
    client.put("empty", b"").await;
    client.put("again", &client.bytes(&file["downloadUrl"]).await).await;
    client.done(format!("copyFiles(ids: [{}])", file["id"])).await;
    assert_eq!(client.put_with("other/a", b"x", "").await["error"]["code"], "QUOTA_EXCEEDED");
    assert_eq!(client.replace("new/a", b"x").await["error"]["code"], "QUOTA_EXCEEDED");
    assert_eq!(client.paths("folders", "").await, ["new"]);

    client.change("deleteFiles", &[&kept[1]["file"]]).await;
    assert_eq!(client.put_with("a", b"x", "").await["error"]["code"], "QUOTA_EXCEEDED");
    client.done("emptyTrash").await;
    client.put("a", &content(99, 1000)).await;
    server.run(&["org", "quota", "School", "none"]);
    client.put("a", b"x").await;
    assert_eq!(server.other_organization().put("a", &content(1, 20_000)).await["size"], 20_000);
}

#[tokio::test]
async fn a_known_size_is_refused_before_its_bytes() {
    let (server, client) = start();
    server.run(&["org", "quota", "School", "3MiB"]);
    let start = [batch_preamble(1), part("name=\"0\"; filename=\"a\"", content(1, 1000))].concat();
    let mut stream = client.begin_upload(1 << 30, &start).await;
    assert_has(read_answer(&mut stream).await, "QUOTA_EXCEEDED");
    let claim = json!([{ "name": "a", "sha256": sha256(b"a"), "size": 4 << 20 }]);
    assert_eq!(client.instant(claim).await[0]["error"]["code"], "QUOTA_EXCEEDED");
    let refused = client.tus_creation(4 << 20, &[("filename", "a")]).send().await.unwrap();
    assert_eq!(
        (refused.status().as_u16(), header(&refused, "satchel-error-code")),
        (413, "QUOTA_EXCEEDED")
    );

    // A repeat gets its first answer, although that is what filled the quota.
    let (repeating, bytes) = (client.with_idempotency_key("k"), content(2, LARGE));
    let waiting = client.tus_create(LARGE, &[("filename", "b")]).await;
    assert_eq!(
        client.tus_creation(LARGE, &[("filename", "c")]).send().await.unwrap().status(),
        413
    );
    let first = repeating.upload("a", &bytes).await;
    assert_eq!(repeating.upload("a", &bytes).await["id"], first["id"]);

    // An upload that is overtaken can be finished once there is room.
    let other = content(3, LARGE);
    client.tus_send(&waiting, 0, &other[..1000]).await;
    assert_eq!(client.tus_send(&waiting, 1000, &other[1000..]).await.status(), 413);
    client.destroy(&first).await;
    assert_eq!(client.tus_offset(&waiting).await, 1000);
    let done = client.tus_send(&waiting, 1000, &other[1000..]).await;
    client
        .assert_content(
            &client.file(&json!({ "id": header(&done, "satchel-file-id") })).await,
            &other,
        )
        .await;
}

#[tokio::test]
async fn the_files_of_one_request_count_together() {
    let (server, client) = start();
    server.run(&["org", "quota", "School", "5MiB"]);
    let body = batch(&[
        ("a", &content(1, LARGE)),
        ("b", &content(2, LARGE)),
        ("c", &content(3, 2 * LARGE)),
    ]);
    let mut stream = client.begin_upload(body.len(), &body[..2 * LARGE + 5000]).await;
    assert_has(read_answer(&mut stream).await, "QUOTA_EXCEEDED");
    assert_eq!(client.names(json!({})).await, json!(["b", "a"]));
}
