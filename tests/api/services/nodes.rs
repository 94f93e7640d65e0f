//! Several nodes on one database and bucket.

use std::{fs, thread};

use futures::future::join_all;
use tokio::io::AsyncWriteExt;

use crate::{bundles::unzip, support::*};

/// They start together, on an empty database.
pub async fn cluster<const N: usize>(settings: &[(&str, &str)]) -> ([Server; N], [Client; N]) {
    let model = Server::on(PRODUCTION, settings);
    let mut nodes = [(); N].map(|()| model.sibling());
    thread::scope(|scope| nodes.iter_mut().for_each(|node| drop(scope.spawn(|| node.start()))));
    let key = model.create_organization("School");
    let clients = nodes.each_ref().map(|node| node.client(&key));
    join_all(clients.iter().map(Client::wait_until_ready)).await;
    (nodes, clients)
}

#[tokio::test]
#[ignore = "needs the services"]
async fn any_node_serves_what_only_one_holds() {
    let (nodes, [a, b, c]) = cluster(&[]).await;
    a.store("first", b"first").await;
    let (outage, bytes) = (nodes[0].take_store_away(), content(1, LARGE));
    let file = a.upload("held by a", &bytes).await;
    b.assert_content(&file, &bytes).await;
    let range = c.get(file["downloadUrl"].text()).header("Range", "bytes=1048570-1048600");
    assert_eq!(range.send().await.unwrap().bytes().await.unwrap(), bytes[1_048_570..=1_048_600]);
    b.done(format!("copyFiles(ids: [{}])", file["id"])).await;

    let (upload, resumed) =
        (b.tus_create(LARGE, &[("filename", "by tus")]).await, content(2, LARGE));
    assert_eq!(a.tus_send(&upload, 0, &resumed[..1000]).await.status(), 204);
    assert_eq!(
        (c.tus_offset(&upload).await, c.tus_send(&upload, 5, b"x").await.status().as_u16()),
        (1000, 409)
    );
    assert_eq!(c.tus_send(&upload, 1000, &resumed[1000..]).await.status(), 204);
    assert_eq!(nodes.each_ref().map(|node| node.spool_files().len()), [1, 1, 0]);
    let entries = unzip(&c, &a.bundle("archiveFiles", json!({ "filter": {} }), "").await).await;
    assert!(entries.into_iter().map(|(_, bytes)| bytes).eq([
        resumed,
        bytes.clone(),
        bytes.clone(),
        b"first".into()
    ]));

    // A damaged copy is not passed on, and uploading to another node repairs it.
    flip_bit(&nodes[0].spool_files()[0], 5);
    assert_eq!(b.fetch(&file["downloadUrl"]).await.status(), 503);
    c.upload("repair", &bytes).await;
    drop(outage);
    b.assert_content(&b.wait_for(&file, "STORED").await, &bytes).await;
    eventually("the spools are empty", async || nodes.iter().all(|it| it.spool_files().is_empty()))
        .await;
    nodes[1].run(&["check", "--rehash"]);
}

#[tokio::test]
#[ignore = "needs the services"]
async fn events_progress_searches_and_revocations_cross_nodes() {
    let (nodes, [a, b, c]) = cluster(&[("nightly.schedule", "*/2 * * * * *")]).await;
    let key = a.new_key("EDITOR").await;
    let mut events = nodes[2].client(&key.key).follow("kind").await;
    let query = "subscription { uploadProgress(key: \"k\") { phase bytesDone } }";
    let mut progress = b.subscribe(query, json!({})).await;
    let body = batch(&[("试卷", &content(1, LARGE))]);
    let mut arriving =
        a.with_idempotency_key("k").begin_upload(body.len(), &body[..LARGE / 2]).await;
    while progress.next().await.unwrap()["bytesDone"].as_u64() < Some(500_000) {}
    arriving.write_all(&body[LARGE / 2..]).await.unwrap();
    assert_has(read_answer(&mut arriving).await, "QUEUED");
    assert_eq!(progress.until_complete().await.items().last().unwrap()["phase"], "DONE");
    assert_eq!(events.take(3).await[0]["kind"], "CREATED");

    for (at, client) in [&a, &b, &c].into_iter().enumerate() {
        let search = json!({ "filter": { "search": "卷" } });
        eventually("Elasticsearch answers", async || {
            client.list(search.clone()).await["engine"] == "ELASTICSEARCH"
        })
        .await;
        b.put(&format!("{at}/卷"), b"a").await;
        assert_eq!(client.list(search).await["totalCount"], at + 2);
        assert_eq!(client.paths("folders", "").await.len(), at + 1);
    }
    b.done(format!("revokeApiKey(id: {})", key.id().await)).await;
    while events.error_code().await != "UNAUTHENTICATED" {}

    let lines = |with: &'static str| {
        nodes.iter().flat_map(move |node| {
            Vec::from_iter(node.log().lines().filter(|it| it.contains(with)).map(String::from))
        })
    };
    eventually("nights pass", async || lines("nightly task done").count() >= 9).await;
    let mut nights = Vec::from_iter(
        lines("shared upkeep done").map(|line| line.split("due=").nth(1).unwrap()[..13].to_owned()),
    );
    let count = nights.len();
    nights.sort();
    nights.dedup();
    assert!(count >= 3 && nights.len() == count, "{nights:?}");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_node_is_drained_and_retired_without_loss() {
    let ([mut leaving, staying], [a, b]) = cluster(&[]).await;
    a.store("first", b"first").await;
    let (outage, id) = (staying.take_store_away(), leaving.node_id());
    let file = a.upload("a", &content(1, LARGE)).await;
    let mut drain = staying
        .command()
        .args(["node", "drain", &a.base])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("it is not ready", async || answer(a.get("/readyz")).await.0 == 503).await;
    assert_eq!(answer(a.multipart(batch(&[("b", b"b")]))).await.0, 503);
    a.assert_content(&file, &content(1, LARGE)).await;
    assert_has(staying.run(&["node", "list"]), &format!("{id}  draining        1  {}", a.base));
    assert_has(staying.fail(&["node", "retire", &id, "--lost"]), "stop the node first");
    assert!(drain.try_wait().unwrap().is_none());

    drop(outage);
    assert!(drain.wait().unwrap().success());
    leaving.kill();
    staying.run(&["node", "retire", &id]);
    assert_eq!(staying.run(&["node", "list"]).lines().count(), 2);
    b.assert_content(&file, &content(1, LARGE)).await;
    staying.run(&["check"]);
}

#[tokio::test]
#[ignore = "needs the services"]
async fn the_files_of_a_lost_node_are_named_and_can_be_repaired() {
    let ([mut lost, staying], [a, b]) = cluster(&[]).await;
    a.store("first", b"first").await;
    let (outage, id) = (staying.take_store_away(), lost.node_id());
    let [again, found] = [content(1, LARGE), content(2, LARGE)];
    let files = [
        a.put("top/again", &again).await,
        a.put("found", &found).await,
        a.put("small", b"small").await,
    ];
    let upload = a.tus_create(4, &[("filename", "unfinished")]).await;
    lost.kill();
    drop(outage);
    b.wait_for(&files[2], "STORED").await;

    // While it is only away, nothing is given up.
    assert_eq!(b.fetch(&files[0]["downloadUrl"]).await.status(), 503);
    assert_eq!(b.tus_head(&upload).await.status(), 503);
    assert_has(staying.fail(&["check"]), "UNCHECKED     School: top/again");
    assert_has(staying.fail(&["node", "retire", &id]), "only copy of 2 contents");
    assert_eq!(b.file(&files[0]).await["status"], "QUEUED");

    let report = staying.run(&["node", "retire", &id, "--lost"]);
    assert!(
        report.contains("top/again") && report.contains("found") && !report.contains("small"),
        "{report}"
    );
    assert_eq!(b.file(&files[0]).await["status"], "FAILED");
    assert_eq!(b.tus_head(&upload).await.status(), 404);
    b.store("once more", &again).await;
    b.assert_content(&files[0], &again).await;

    // Its disk turns up after all.
    lost.start();
    b.change("retryFiles", &[&files[1]]).await;
    b.assert_content(&b.wait_for(&files[1], "STORED").await, &found).await;

    let twin = lost.sibling();
    fs::create_dir(twin.path("data")).unwrap();
    fs::write(twin.path("data/node-id"), id).unwrap();
    assert_has(twin.fail(&[]), "another server is using this database");
}
