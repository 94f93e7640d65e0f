//! Excel exports and ZIPs. `tests/clients` also reads them with other programs.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};

use crate::support::*;

pub async fn rows(client: &Client, selection: Value, more: &str) -> Vec<Vec<Data>> {
    let bytes = client.bytes(&client.bundle("exportFiles", selection, more).await["url"]).await;
    let (_, cells) = Xlsx::new(Cursor::new(bytes)).unwrap().worksheets().remove(0);
    cells.rows().map(<[Data]>::to_vec).collect()
}

pub async fn unzip(client: &Client, link: &Value) -> Vec<(String, Vec<u8>)> {
    // From the front, without the directory, as strict streaming readers do.
    let (mut bytes, mut entries) = (Cursor::new(client.bytes(&link["url"]).await), Vec::new());
    while let Some(mut entry) = zip::read::read_zipfile_from_stream(&mut bytes).unwrap() {
        let mut content = Vec::new();
        entry.read_to_end(&mut content).unwrap();
        entries.push((String::from_utf8(entry.name_raw().to_vec()).unwrap(), content));
    }
    assert_eq!(zip::ZipArchive::new(bytes).unwrap().len(), entries.len());
    entries
}

#[tokio::test]
async fn an_export_keeps_text_as_text_and_times_in_the_zone() {
    let (_server, client) = start();
    let names = ["=1+1", "007", "2030-01-02", "@a", "<b>&amp;_x0041_.TXT", "期末😀.pdf"];
    let first = client.store("unticked", b"abc").await;
    let files = client.copies(&first, &names).await;
    let selection = json!({ "ids": files.each("/file/id") });
    let rows = rows(&client, selection, r#"timeZone: "Asia/Shanghai" locale: "zh-CN""#).await;

    assert_eq!(rows[0][0], "文件名");
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(|row| row[0].clone())),
        names.map(|it| Data::String(it.into()))
    );
    assert_eq!(
        rows[6][1..4],
        [Data::String("pdf".into()), Data::Float(3.0), Data::String("已存储".into())]
    );
    assert_eq!(rows[6][6], *sha256(b"abc"));
    let created =
        chrono::DateTime::parse_from_rfc3339(files[5]["file"]["createdAt"].text()).unwrap();
    let days = (created.timestamp_millis() as f64 / 1000.0 + 8.0 * 3600.0) / 86_400.0 + 25_569.0;
    let Data::DateTime(cell) = rows[6][4] else { panic!("not a date: {:?}", rows[6][4]) };
    assert!((cell.as_f64() - days).abs() < 1.0 / 86_400.0);
}

#[tokio::test]
async fn a_filter_takes_all_its_pages() {
    let (_server, client) = start();
    let first = client.store("other.txt", b"abc").await;
    for batch in 0..3 {
        let names: Vec<_> = (0..700).map(|at| format!("试卷 {}.doc", 700 * batch + at)).collect();
        client.copies(&first, &names).await;
    }
    assert_eq!(rows(&client, json!({ "filter": {} }), "").await.len(), 1 + 2101);
    assert_eq!(rows(&client, json!({ "filter": { "search": "nothing" } }), "").await.len(), 1);

    let selection = json!({ "filter": { "search": "sj", "pinyin": true } });
    let entries = unzip(&client, &client.bundle("archiveFiles", selection, "").await).await;
    assert!(
        entries
            .into_iter()
            .eq((0..2100).rev().map(|at| (format!("试卷 {at}.doc"), b"abc".to_vec())))
    );
}

#[tokio::test]
async fn a_zip_holds_each_file_whole_under_its_own_name() {
    let (server, client) = start();
    let (large, small) = (content(1, LARGE), content(2, SMALL));
    let stored = client.store("教案.doc", &large).await;
    let _outage = server.take_store_away();
    let more =
        client.upload_all(&[("教案.DOC", &small), ("a:b", b""), ("deleted later", b"x")]).await;
    let ids = [&stored, &more[0]["file"], &stored, &more[1]["file"], &more[2]["file"]]
        .map(|it| &it["id"]);
    let link = client.bundle("archiveFiles", json!({ "ids": ids }), "").await;
    client.change("deleteFiles", &[&more[2]["file"]]).await;

    let expected = [("教案.doc", large), ("教案 (2).DOC", small), ("a_b", vec![])];
    assert!(unzip(&client, &link).await == expected.map(|(name, bytes)| (name.to_owned(), bytes)));
}

#[tokio::test]
async fn a_zip_with_a_damaged_file_does_not_complete() {
    let (server, client) = start();
    let file = client.store("a", &content(1, LARGE)).await;
    let link = client.bundle("archiveFiles", json!({ "filter": {} }), "").await;
    server.tamper(&file, with_last_bit_flipped);
    let old_protocol = client.get(link["url"].text()).version(reqwest::Version::HTTP_10);
    assert_eq!(old_protocol.send().await.unwrap().status(), 505);
    assert!(client.fetch(&link["url"]).await.bytes().await.is_err());
}

#[tokio::test]
async fn bad_selections() {
    let (_server, client) = start_with(&[("limits.archive_files", "1")]);
    let files = client.upload_all(&[("a", b"a"), ("b", b"b"), ("c", b"c")]).await;
    client.change("deleteFiles", &[&files[0]["file"]]).await;
    let (trashed, id) = (&files[0]["file"]["id"], &files[1]["file"]["id"]);
    for (mutation, selection, more, code) in [
        ("exportFiles", json!({}), "", json!("INVALID_INPUT")),
        ("exportFiles", json!({ "ids": [] }), "", json!("INVALID_INPUT")),
        ("exportFiles", json!({ "ids": [id], "filter": {} }), "", json!("INVALID_INPUT")),
        ("exportFiles", json!({ "ids": [id, "x"] }), "", json!("NOT_FOUND")),
        ("exportFiles", json!({ "ids": vec![id; 10_000] }), "", Value::Null),
        ("exportFiles", json!({ "ids": vec![id; 10_001] }), "", json!("TOO_LARGE")),
        ("exportFiles", json!({ "ids": [id] }), "timeZone: \"Mars\"", json!("INVALID_INPUT")),
        ("exportFiles", json!({ "ids": [id] }), "locale: \"fr\"", json!("INVALID_INPUT")),
        ("exportFiles", json!({ "ids": [trashed] }), "", Value::Null),
        ("archiveFiles", json!({ "ids": [trashed] }), "", json!("CONFLICT")),
        ("archiveFiles", json!({ "filter": { "trashed": true } }), "", json!("CONFLICT")),
        ("archiveFiles", json!({ "filter": {} }), "", json!("TOO_LARGE")),
    ] {
        let result = client.bundle(mutation, selection, more).await;
        assert_eq!(result["error"]["code"], code, "{result}");
        assert_eq!(result["url"].is_string(), code.is_null());
    }
}
