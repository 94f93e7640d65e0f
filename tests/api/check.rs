use std::fs;

use crate::support::*;

#[tokio::test]
async fn damage_is_named_and_can_then_be_repaired() {
    let (server, client) = start();
    let contents = [1, 2, 3, 4].map(|seed| content(seed, LARGE));
    let mut files = Vec::new();
    for (name, bytes) in ["top/missing", "short", "flipped", "whole"].into_iter().zip(&contents) {
        files.push(client.wait_for(&client.put(name, bytes).await, "STORED").await);
    }
    client.wait_for(&client.replace("short", b"newer").await["file"], "STORED").await;
    assert_has(server.run(&["check", "--rehash"]), "Checked 5 contents");
    server.tamper(&files[0], |_| None);
    server.tamper(&files[1], |bytes| Some(bytes[..LARGE - 1].to_vec()));
    server.tamper(&files[2], with_last_bit_flipped);

    let by_size = server.fail(&["check"]);
    assert_has(
        &by_size,
        &format!("DAMAGED       School: top/missing ({}): ", files[0]["id"].text()),
    );
    assert_has(&by_size, &format!("short ({}), an old version", files[1]["id"].text()));
    assert_has(by_size, "found 2 problems");
    let by_hash = server.fail(&["check", "--rehash"]);
    assert!(
        by_hash.contains("School: flipped") && by_hash.contains("found 3 problems"),
        "{by_hash}"
    );

    for bytes in &contents[..3] {
        client.store("again", bytes).await;
    }
    server.run(&["check", "--rehash"]);
    client.assert_content(&files[0], &contents[0]).await;
}

#[tokio::test]
async fn orphans_are_deleted_only_on_request_and_nothing_else_ever() {
    let (mut server, mut client) = start();
    let file = client.store("a.pdf", b"a").await;
    let (dir, _) = file["storageKey"].text().rsplit_once('/').unwrap();
    let (orphan, foreign) = (format!("{dir}/{}", uuid::Uuid::now_v7()), format!("{dir}/notes.txt"));
    for key in [&orphan, &foreign] {
        server.store().write(key, Some(b"?".to_vec()));
    }
    let upload = client.tus_create(4, &[("filename", "paused")]).await;
    client.tus_send(&upload, 0, b"12").await;
    let left = server.path("data/uploads").join(uuid::Uuid::now_v7().to_string());
    fs::write(&left, "may be arriving").unwrap();

    let report = server.fail(&["check"]);
    assert!(
        report.contains(&format!("ORPHAN        {orphan}")) && report.contains("found 1 "),
        "{report}"
    );
    assert_eq!(server.objects().len(), 3);
    assert_has(server.run(&["check", "--delete-orphans"]), &orphan);
    assert!(left.exists() && server.objects().len() == 2);

    server.kill();
    assert_has(server.fail(&["check"]), "in the spool");
    server.run(&["check", "--delete-orphans"]);
    assert!(!left.exists());
    server.restart(&mut client);
    assert_eq!(client.tus_send(&upload, 2, b"34").await.status(), 204);
    assert_has(Server::new(&[]).fail(&["check"]), "has no database");
}

#[tokio::test]
async fn a_store_that_is_away_condemns_nothing_and_wrong_totals_are_found() {
    let (server, client) = start_on("", &[]);
    let file = client.store("a", b"a").await;
    let outage = server.take_store_away();
    assert_has(server.fail(&["check", "--rehash"]), "store is not available");
    drop(outage);
    assert_eq!(client.file(&file).await["status"], "STORED");

    let url = format!("sqlite:{}", server.path("data/satchel.db").display());
    let mut sql = <sqlx::SqliteConnection as sqlx::Connection>::connect(&url).await.unwrap();
    sqlx::query("DELETE FROM files").execute(&mut sql).await.unwrap();
    let report = server.fail(&["check"]);
    assert!(report.contains("files is off by 1") && report.contains("no file has: 1"), "{report}");
}
