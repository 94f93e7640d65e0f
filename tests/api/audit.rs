use crate::support::*;

/// Each entry as a line, oldest first.
async fn trail(client: &Client, filter: &str) -> Vec<String> {
    let (mut lines, mut after) = (Vec::new(), Value::Null);
    loop {
        let page = client.query(format!(
            "auditTrail(first: 3, after: {after}, filter: {{ {filter} }}) {{ pageInfo {{ hasNextPage endCursor }}
                nodes {{ actor {{ name }} action subjectType subjectName detail }} }}"
        ));
        let page = page.await;
        for it in page["nodes"].items() {
            let words = [
                &it["actor"]["name"],
                &it["action"],
                &it["subjectType"],
                &it["subjectName"],
                &it["detail"],
            ];
            lines.insert(0, words.map(|word| word.as_str().unwrap_or("-")).join(" "));
        }
        if page["pageInfo"]["hasNextPage"] == false {
            return lines;
        }
        after = page["pageInfo"]["endCursor"].clone();
    }
}

#[tokio::test]
async fn the_trail_tells_who_did_what_after_both_are_gone() {
    let (server, client) = start();
    let teacher = client.new_person("teacher", "EDITOR").await;
    let (person, file) = (teacher.id().await, teacher.put("exams/draft", b"1").await);
    teacher.replace("exams/draft", b"2").await;
    teacher.rename(&file, "final").await;
    teacher
        .done(format!("moveFiles(ids: [{}], folderId: {})", file["id"], client.folder("old").await))
        .await;
    let link = teacher
        .mutate(format!("createShareLink(fileId: {}) {{ shareLink {{ id }} }}", file["id"]))
        .await;
    teacher.done("exportFiles(selection: { filter: {} })").await;
    teacher.refusal("createFolder(name: \"old\")").await;
    client.destroy(&file).await;
    client.done(format!("removePerson(id: {person})")).await;
    server.run(&["org", "quota", "School", "1kB"]);

    let all = [
        "- CREATED ORGANIZATION School -",
        "- CREATED API_KEY Admin key ADMIN",
        "- CREATED PERSON Administrator ADMIN",
        "Admin key CREATED PERSON teacher EDITOR",
        "teacher JOINED PERSON teacher -",
        "teacher SIGNED_IN PERSON teacher -",
        "teacher CREATED FOLDER exams ",
        "teacher CREATED FILE draft exams",
        "teacher REPLACED FILE draft exams",
        "teacher RENAMED FILE final draft",
        "Admin key CREATED FOLDER old ",
        "teacher MOVED FILE final old",
        &format!("teacher CREATED SHARE_LINK final {}", link["shareLink"]["id"].text()),
        "teacher EXPORTED ORGANIZATION School ",
        "Admin key TRASHED FILE final old",
        "Admin key PURGED FILE final old",
        "Admin key REVOKED PERSON teacher -",
        "- QUOTA_CHANGED ORGANIZATION School 1000",
    ];
    assert_eq!(trail(&client, "").await, all);
    let filter = format!("actorId: {person}, actions: [CREATED, MOVED], subjectTypes: [FILE]");
    assert_eq!(trail(&client, &filter).await, [all[7], all[11]]);
    let filter = "actions: [RENAMED, CREATED, RENAMED], subjectTypes: [FOLDER, FILE]";
    assert_eq!(trail(&client, filter).await, [all[6], all[7], all[9], all[10]]);
    assert_eq!(trail(&client, &format!("subjectId: {}", file["id"])).await.len(), 7);
    let filter = format!("subjectId: {}, actions: [MOVED, PURGED]", file["id"]);
    assert_eq!(trail(&client, &filter).await, [all[11], all[15]]);
    let last = &client.query("auditTrail(first: 1) { nodes { at } }").await["nodes"][0]["at"];
    assert_eq!(trail(&client, &format!("before: {last}")).await, all[..17]);
    assert!(trail(&client, &format!("after: {last}")).await.is_empty());
    assert_has(
        client.error("{ auditTrail(after: \"x\") { __typename } }", json!({})).await,
        "cursor",
    );
}

#[tokio::test]
async fn those_behind_a_trimmed_log_are_told_or_start_afresh() {
    let (server, client) =
        start_with(&[("nightly.schedule", "* * * * * *"), ("audit.retention", "1s")]);
    let file = client.store("before", b"a").await;
    let old = client.list(json!({ "filter": { "search": "before" } })).await["eventCursor"].take();
    client.rename(&file, "after").await;
    eventually("the log is trimmed", async || trail(&client, "").await.is_empty()).await;

    let query = format!("subscription {{ fileEvents(after: {old}) {{ kind }} }}");
    assert_eq!(client.subscribe(&query, json!({})).await.error_code().await, "CURSOR_EXPIRED");
    let mut current = client.follow("kind").await;
    client.copies(&file, &["after all"]).await;
    assert_eq!(current.next().await.unwrap()["kind"], "CREATED");
    assert_eq!(client.names(json!({ "search": "after" })).await, json!(["after all", "after"]));
    assert!(!server.log().contains("ERROR"));
}
