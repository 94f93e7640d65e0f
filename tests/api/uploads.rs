use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn every_size_is_stored_and_comes_back_whole() {
    let (server, client) = start();
    for size in [0, 1, 32 << 10, (32 << 10) + 1, (1 << 20) - 1, 1 << 20, LARGE, 20 << 20] {
        let bytes = content(size as u64, size);
        let file = client.upload("Lesson.PPTX", &bytes).await;
        assert_eq!((&file["size"], &file["sha256"]), (&json!(size), &json!(sha256(&bytes))));
        assert_eq!((file["status"].text(), file["extension"].text()), ("QUEUED", "pptx"));
        assert_has(&file["contentType"], "presentationml");
        client.assert_content(&file, &bytes).await;

        let stored = client.wait_for(&file, "STORED").await;
        assert!(stored["revision"].as_i64() > file["revision"].as_i64());
        assert_eq!(stored["updatedAt"], file["updatedAt"]);
        assert_has(&stored["storageKey"], "/pptx/");
        assert!(server.store().read(stored["storageKey"].text()) == bytes);
        client.assert_content(&stored, &bytes).await;
    }
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
}

#[tokio::test]
async fn a_full_batch_keeps_its_order() {
    let (_server, client) = start();
    // More small contents than one request may hold in memory.
    let files: Vec<_> = (0..1000).map(|at| (format!("{at}.txt"), content(at, 9000))).collect();
    let parts: Vec<_> = files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
    let results = client.upload_all(&parts).await;

    assert_eq!(results.each("/file/name"), Value::from_iter(files.iter().map(|it| &*it.0)));
    assert_eq!(
        results.each("/file/sha256"),
        Value::from_iter(files.iter().map(|it| sha256(&it.1)))
    );
    let stored = json!({ "filter": { "status": ["STORED"] }, "first": 0 });
    eventually("all are stored", async || client.list(stored.clone()).await["totalCount"] == 1000)
        .await;
    client.assert_content(&results[999]["file"], &files[999].1).await;
}

#[tokio::test]
async fn a_failed_item_spoils_no_other() {
    let (server, client) = start_with(&[("limits.file_size", "1MiB")]);
    let (fits, too_large) = (content(1, 1 << 20), content(2, (1 << 20) + 1));
    let files =
        [("a", &b"a"[..]), (" ", &fits[1..]), ("c", &too_large), ("d", &fits), ("e", &too_large)];
    let results = client.upload_all(&files).await;

    assert_eq!(results.each("/file/name"), json!(["a", null, null, "d", null]));
    assert_eq!(
        results.each("/error/code"),
        json!([null, "INVALID_NAME", "TOO_LARGE", null, "TOO_LARGE"])
    );
    assert_has(&results[2]["error"]["message"], "1 MiB (limits.file_size)");
    let settled = async || server.spool_files().is_empty() && server.objects().len() == 2;
    eventually("only the two are kept", settled).await;
}

#[tokio::test]
async fn the_name_and_sha256_arguments() {
    let (server, client) = start();
    let bytes = content(1, LARGE);
    let upload = async |name: &str, hash: &str| {
        let query = "mutation($f: Upload!, $n: String, $h: String) { uploadFile(file: $f, name: $n, sha256: $h)";
        let variables = json!({ "f": null, "n": name, "h": hash });
        let start = preamble(
            &format!("{query} {} }}", result_fields()),
            variables,
            json!({ "x": ["variables.f"] }),
        );
        let body = [&start, &part("name=\"x\"", &bytes), END].concat();
        only_field(answer(client.multipart(body)).await.1)
    };
    assert_eq!(upload("a", &sha256(b"other")).await["error"]["code"], "CHECKSUM_MISMATCH");
    assert_eq!(upload("a", "xyz").await["error"]["code"], "INVALID_INPUT");
    assert_eq!(upload("../a", &sha256(&bytes)).await["error"]["code"], "INVALID_NAME");
    server.assert_no_bytes_left().await;
    assert_eq!(upload("b.doc", &sha256(&bytes).to_uppercase()).await["file"]["name"], "b.doc");
}

#[tokio::test]
async fn equal_contents_are_held_once() {
    let (server, client) = start();
    let bytes = content(1, LARGE);
    let files = join_all((0..8).map(|_| client.upload("same.pdf", &bytes))).await;
    client.wait_for(&files[0], "STORED").await;

    let later = client.upload("other.doc", &bytes).await;
    assert_eq!(later["status"], "STORED");
    assert!(
        files.iter().all(|it| it["storageKey"] == later["storageKey"] && it["id"] != later["id"])
    );
    assert_eq!(client.used_bytes().await, LARGE);
    assert_eq!(server.objects().len(), 1);
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
}

#[tokio::test]
async fn instant_upload_needs_the_hash_and_size_of_held_content() {
    let (server, client) = start();
    let _outage = server.take_store_away();
    let bytes = content(1, LARGE);
    let hash = &client.upload("first.mp4", &bytes).await["sha256"];
    let results = client
        .instant(json!([
            { "name": "copy.mp4", "sha256": hash, "size": LARGE },
            { "name": "a", "sha256": hash, "size": LARGE + 1 },
            { "name": "a", "sha256": sha256(b"unknown"), "size": 5_u64 << 30 },
            { "name": "a", "sha256": "12", "size": 1 },
            { "name": "a/b", "sha256": hash, "size": LARGE },
            { "name": "a", "sha256": hash, "size": 101_u64 << 30 },
        ]))
        .await;
    let unknown = "CONTENT_UNKNOWN";
    let codes = json!([null, unknown, unknown, "INVALID_INPUT", "INVALID_NAME", "TOO_LARGE"]);
    assert_eq!(results.each("/error/code"), codes);
    assert_eq!(results[0]["file"]["status"], "QUEUED");
    client.assert_content(&results[0]["file"], &bytes).await;
}

#[tokio::test]
async fn a_repeated_request_finds_its_files_again() {
    let (mut server, mut client) = start();
    let large = content(1, LARGE);
    let files = [("a.txt", &b"a"[..]), ("b.bin", &large), ("", b"refused")];
    let keyed = client.with_idempotency_key("first");
    let answers = join_all((0..6).map(|_| keyed.upload_all(&files))).await;
    let ids = answers[0].each("/file/id");
    assert!(answers.iter().all(|answer| answer.each("/file/id") == ids));

    server.restart(&mut client);
    let keyed = client.with_idempotency_key("\"first\"");
    assert_eq!(keyed.upload_all(&files).await.each("/file/id"), ids);
    assert_eq!(client.names(json!({})).await, json!(["b.bin", "a.txt"]));

    let changed =
        keyed.upload_all(&[("a.txt", b"other"), ("c.bin", &large), ("now.txt", b"c")]).await;
    assert_eq!(changed.each("/error/code"), json!(["CONFLICT", "CONFLICT", null]));
    client.destroy(&answers[0][0]["file"]).await;
    assert_eq!(keyed.upload_all(&files[..1]).await[0]["error"]["code"], "NOT_FOUND");

    let elsewhere = server.other_organization().with_idempotency_key("first");
    assert_ne!(elsewhere.upload("a.txt", b"a").await["id"], ids[0]);
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
}

#[tokio::test]
async fn a_repeated_instant_upload_finds_its_files_again() {
    let (_server, client) = start();
    let (file, keyed) = (client.upload("a", b"a").await, client.with_idempotency_key("k"));
    let first = keyed.copies(&file, &["b", "b"]).await.each("/file/id");
    assert_ne!(first[0], first[1]);
    assert_eq!(keyed.copies(&file, &["b", "b"]).await.each("/file/id"), first);
    assert_eq!(client.list(json!({})).await["totalCount"], 3);
}

#[tokio::test]
async fn a_mutation_that_is_written_twice_takes_effect_once() {
    let (_server, client) = start();
    let file = client.upload("a", b"a").await;
    let query = "mutation($f: [InstantUploadInput!]!, $yes: Boolean! = true) {
        instantUpload(files: $f) { file { name } } ...More @include(if: $yes) }
        fragment More on Mutation { instantUpload(files: $f) { file { size } } }";
    let results = client
        .call(query, json!({ "f": [{ "name": "b", "sha256": file["sha256"], "size": 1 }] }))
        .await;
    assert_eq!(results, json!([{ "file": { "name": "b", "size": 1 } }]));
    assert_eq!(client.names(json!({})).await, json!(["b", "a"]));
}
