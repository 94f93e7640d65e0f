//! Times folder operations on a large drive, while someone else keeps uploading.
//!
//!     cargo bench --bench folders [-- FILES]

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/api/support/mod.rs"]
mod support;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use support::*;

const FILES_PER_FOLDER: usize = 40;

/// Three levels below `top`, with every file in a leaf.
async fn fill(client: &Client, files: usize) {
    let source = client.store("source", b"source").await;
    let input = |at: usize| {
        let folder = at / FILES_PER_FOLDER;
        json!({
            "name": format!("第{}课 试卷 {at}.pdf", at % 37),
            "folderPath": format!("top/grade {}/class {}/unit {folder}", folder % 10, folder % 100),
            "sha256": source["sha256"],
            "size": source["size"],
        })
    };
    let query = "mutation($f: [InstantUploadInput!]!) { instantUpload(files: $f) { outcome } }";
    for start in (0..files).step_by(1000) {
        let batch = Value::from_iter((start..files.min(start + 1000)).map(input));
        let results = client.call(query, json!({ "f": batch })).await;
        assert!(results.items().iter().all(|result| result["outcome"] == "CREATED"));
    }
}

/// Prints how long the work took, and the slowest upload that was made meanwhile.
async fn time(what: &str, other: &Client, work: impl Future<Output = ()>) {
    let (start, took) = (Instant::now(), Cell::new(None));
    let uploading = async {
        let mut slowest = Duration::ZERO;
        while took.get().is_none() {
            let start = Instant::now();
            other.put("inbox/a", &content(rand::random(), 4096)).await;
            slowest = slowest.max(start.elapsed());
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        slowest
    };
    let working = async {
        work.await;
        took.set(Some(start.elapsed()));
    };
    let (slowest, ()) = tokio::join!(uploading, working);
    let took = took.get().unwrap_or_default();
    println!("{what:44} {:>8} ms {:>8} ms", took.as_millis(), slowest.as_millis());
}

#[tokio::main]
async fn main() {
    let files = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(200_000);
    let (mut server, mut client) = start_with(&[("log.level", "warn")]);
    let key = client.new_key("EDITOR").await.key;
    println!("{:44} {:>11} {:>11}", format!("{files} files"), "took", "an upload");
    time("Create them, by instant upload", &server.client(&key), fill(&client, files)).await;
    // So that nothing is in memory yet.
    server.restart(&mut client);
    client.http = reqwest::Client::builder().no_proxy().build().unwrap();

    let (top, other) = (client.folder("top").await, client.folder("other").await);
    let (class, unit) = ("top/grade 7/class 7", "top/grade 7/class 7/unit 7");
    let (class, unit) = (client.folder(class).await, client.folder(unit).await);
    let page = |filter: String, order: &str| {
        let arguments = format!("filter: {{ {filter} }}, orderBy: {{ field: {order} }}");
        format!(
            "{{ folders({arguments}) {{ totalCount nodes {{ name }} }}
                files({arguments}) {{ totalCount nodes {{ {FILE} path uploader {{ name }} }} }} }}"
        )
    };
    let change = |call: String| format!("mutation {{ {call} {{ error {{ message }} }} }}");
    let below = format!("folder: {{ id: {top}, below: true }}");
    for (what, operation) in [
        ("List a folder of files, by name", page(format!("folder: {{ id: {unit} }}"), "NAME")),
        ("The same by size", page(format!("folder: {{ id: {unit} }}"), "SIZE")),
        ("List a folder of folders", page(format!("folder: {{ id: {class} }}"), "NAME")),
        ("Move the top folder", change(format!("moveFolders(ids: [{top}], parentId: {other})"))),
        ("Trash it", change(format!("deleteFolders(ids: [{top}])"))),
        ("List the trash", page("trashed: true, trashedDirectly: true".into(), "NAME")),
        ("Restore it", change(format!("restoreFolders(ids: [{top}])"))),
        ("Search below it, the first time", page(format!("{below}, search: \"7课\""), "NAME")),
        ("Search below it again", page(format!("{below}, search: \"卷 1\""), "NAME")),
        ("Copy it", change(format!("copyFolders(ids: [{top}])"))),
        (
            "Trash its files by filter",
            change(format!("deleteMatchingFiles(filter: {{ {below} }})")),
        ),
        ("Restore them by filter", change("restoreMatchingFiles(filter: {})".into())),
        ("Trash it again", change(format!("deleteFolders(ids: [{top}])"))),
        ("Purge it", change(format!("purgeFolders(ids: [{top}])"))),
        (
            "Find one folder's entries in the audit trail",
            format!("{{ auditTrail(filter: {{ subjectId: {top} }}) {{ nodes {{ action }} }} }}"),
        ),
    ] {
        time(what, &server.client(&key), async {
            let told = answer(client.request(&operation, json!({}))).await.1.to_string();
            assert!(!told.contains("message"), "{told}");
        })
        .await;
    }
}
