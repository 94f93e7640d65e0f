//! Uploads that meet a file of their name, and the versions that they leave.

use crate::support::*;

#[tokio::test]
async fn an_overwritten_paper_comes_back() {
    let (server, client) = start();
    let (paper, mistake) = (content(1, LARGE), content(2, SMALL));
    let first =
        client.put_with("exam.pdf", &paper, "modifiedAt: \"2020-01-01T00:00:00Z\"").await["file"]
            .take();
    let first = client.wait_for(&first, "STORED").await;
    let mut events = client.follow("kind").await;
    for (bytes, mode, outcome) in [(&mistake, "SKIP", "SKIPPED"), (&paper, "REPLACE", "UNCHANGED")]
    {
        let result = client.put_with("exam.pdf", bytes, &format!("ifExists: {mode}")).await;
        assert_eq!(
            (result["outcome"].text(), &result["file"]["revision"]),
            (outcome, &first["revision"])
        );
    }
    let unknown = format!("{{ name: \"exam.pdf\", size: 1, sha256: {:?} }}", sha256(b"?"));
    client.done(format!("instantUpload(ifExists: SKIP, files: [{unknown}])")).await;

    let teacher = client.new_person("teacher", "EDITOR").await.with_idempotency_key("k");
    for _ in 0..2 {
        let result = teacher.replace("exam.pdf", &mistake).await;
        assert_eq!((result["outcome"].text(), &result["file"]["id"]), ("REPLACED", &first["id"]));
        assert!(result["file"]["revision"].as_i64() > first["revision"].as_i64());
        assert_eq!(result["file"]["uploader"]["name"], "teacher");
    }
    assert_eq!(
        events.take(3).await.each("/kind"),
        json!(["REPLACED", "STATUS_CHANGED", "STATUS_CHANGED"])
    );
    client.assert_content(&first, &mistake).await;
    let versions = client.versions(&first).await;
    assert_eq!(versions.each("/modifiedAt"), json!(["2020-01-01T00:00:00.000Z"]));
    client.assert_content(&versions[0], &paper).await;

    let restore = format!(
        "restoreVersion(id: {}) {{ file {{ modifiedAt uploader {{ name }} }} }}",
        versions[0]["id"]
    );
    let restored = client.mutate(restore).await;
    assert_eq!(
        restored["file"],
        json!({ "modifiedAt": "2020-01-01T00:00:00.000Z", "uploader": { "name": "Admin key" } })
    );
    assert_eq!(events.next().await.unwrap()["kind"], "REPLACED");
    client.assert_content(&first, &paper).await;
    assert_eq!(
        client.versions(&first).await.each("/uploader/name"),
        json!(["teacher", "Admin key"])
    );
    let by_size = client
        .list(json!({ "filter": { "search": "exam" }, "orderBy": { "field": "SIZE" } }))
        .await;
    assert_eq!(
        by_size["edges"],
        client.list(json!({ "orderBy": { "field": "SIZE" } })).await["edges"]
    );

    client.change("deleteFiles", &[&first]).await;
    assert_eq!(client.fetch(&versions[0]["downloadUrl"]).await.status(), 404);
    client.change("purgeFiles", &[&first]).await;
    server.assert_no_bytes_left().await;
}

#[tokio::test]
async fn versions_are_kept_by_number_and_by_age() {
    let (mut server, mut client) = start_with(&[("versions.per_file", "2")]);
    let contents: Vec<_> = (0..5).map(|seed| content(seed, 100)).collect();
    // All in one request, in which each replaces the one before.
    let query = "mutation($f: [Upload!]!) { uploadFiles(files: $f, ifExists: REPLACE) { outcome file { id } } }";
    let map = (0..5).map(|at| (at.to_string(), json!([format!("variables.f.{at}")])));
    let mut body = preamble(query, json!({ "f": vec![Value::Null; 5] }), map.collect());
    body.extend(
        (0..5).flat_map(|at| part(&format!("name=\"{at}\"; filename=\"a\""), &contents[at])),
    );
    let results = only_field(answer(client.multipart([&body, END].concat())).await.1);
    assert_eq!(
        results.each("/outcome"),
        json!(["CREATED", "REPLACED", "REPLACED", "REPLACED", "REPLACED"])
    );
    let file = &results[0]["file"];
    assert_eq!(
        client.versions(file).await.each("/sha256"),
        json!([sha256(&contents[3]), sha256(&contents[2])])
    );
    assert_eq!(client.used_bytes().await, 300);

    server.set("nightly.schedule", "* * * * * *");
    server.restart(&mut client);
    eventually("a night passes", async || server.log().contains("nightly task done")).await;
    assert_eq!(client.used_bytes().await, 300);
    server.set("versions.retention", "1ms");
    server.restart(&mut client);
    eventually("only the file is left", async || {
        client.used_bytes().await == 100 && server.objects().len() == 1
    })
    .await;
    client.assert_content(&client.file(file).await, &contents[4]).await;
}

#[tokio::test]
async fn the_same_bytes_repair_a_file_even_when_they_are_skipped() {
    let (server, client) = start();
    for mode in ["SKIP", "REPLACE"] {
        let bytes = content(mode.len() as u64, LARGE);
        let file = client.store(mode, &bytes).await;
        server.tamper(&file, |_| None);
        client.fetch(&file["downloadUrl"]).await;
        client.wait_for(&file, "FAILED").await;
        let copy = client
            .mutate(format!("copyFiles(ids: [{}]) {{ file {{ status }} }}", file["id"]))
            .await;
        assert_eq!(copy[0]["file"]["status"], "FAILED");
        client.put_with(mode, &bytes, &format!("ifExists: {mode}")).await;
        client.assert_content(&client.wait_for(&file, "STORED").await, &bytes).await;
        assert_eq!(client.versions(&file).await, json!([]));
    }
}
