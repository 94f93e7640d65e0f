use crate::support::*;

fn header(response: &reqwest::Response, name: &str) -> String {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
}

#[tokio::test]
async fn ranges_work_from_the_spool_and_from_the_store() {
    let (server, client) = start();
    for size in [SMALL, LARGE] {
        let bytes = content(1, size);
        let mut outage = Some(server.take_store_away());
        let file = client.upload("a.mp4", &bytes).await;
        for status in ["QUEUED", "STORED"] {
            outage.take_if(|_| status == "STORED");
            client.wait_for(&file, status).await;
            let get =
                |range: &str| client.get(file["downloadUrl"].text()).header("Range", range).send();
            let middle = size / 2;
            for (range, part) in [
                ("bytes=0-0".to_owned(), 0..1),
                ("bytes=0-".to_owned(), 0..size),
                (format!("bytes=7-{middle}"), 7..middle + 1),
                (format!("bytes={middle}-99999999999999999999999"), middle..size),
                ("bytes=-10".to_owned(), size - 10..size),
                ("bytes=-99999999".to_owned(), 0..size),
            ] {
                let response = get(&range).await.unwrap();
                assert_eq!(response.status(), 206, "{range}");
                assert_eq!(
                    header(&response, "content-range"),
                    format!("bytes {}-{}/{size}", part.start, part.end - 1)
                );
                assert!(response.bytes().await.unwrap() == bytes[part], "{range}");
            }
            for range in [&format!("bytes={size}-"), "bytes=-0"] {
                let response = get(range).await.unwrap();
                assert_eq!(
                    (response.status().as_u16(), header(&response, "content-range")),
                    (416, format!("bytes */{size}"))
                );
            }
            for ignored in ["bytes=5-2", "bytes=a-b", "lines=1-2", "bytes=0-1,5-6", "bytes=-"] {
                assert_eq!(get(ignored).await.unwrap().status(), 200, "{ignored}");
            }
        }
    }
}

#[tokio::test]
async fn conditional_requests_and_head() {
    let (_server, client) = start();
    let file = client.upload("a.txt", b"0123456789").await;
    let url = file["downloadUrl"].text();
    let head = client.http.head(format!("{}{url}", client.base)).send().await.unwrap();
    assert_eq!(
        (&*header(&head, "content-length"), &*header(&head, "accept-ranges")),
        ("10", "bytes")
    );
    let (tag, date) = (&*header(&head, "etag"), &*header(&head, "last-modified"));
    let (weak, range) = (&*format!("\"x\", W/{tag}"), ("Range", "bytes=2-"));
    let (past, future) = ("Mon, 01 Jan 2001 00:00:00 GMT", "Sat, 01 Jan 2101 00:00:00 GMT");

    let cases: [(&[(&str, &str)], u16); 14] = [
        (&[("If-None-Match", tag)], 304),
        (&[("If-None-Match", weak), range], 304),
        (&[("If-None-Match", "\"x\""), ("If-Modified-Since", date)], 200),
        (&[("If-Modified-Since", date)], 304),
        (&[("If-Modified-Since", past)], 200),
        (&[("If-Match", tag), ("If-Unmodified-Since", past)], 200),
        (&[("If-Match", weak)], 412),
        (&[("If-Unmodified-Since", past)], 412),
        (&[("If-Unmodified-Since", date)], 200),
        (&[("If-Range", tag), range], 206),
        (&[("If-Range", date), range], 206),
        (&[("If-Range", "\"x\""), range], 200),
        (&[("If-Range", future), range], 200),
        (&[("If-Range", "nonsense"), range], 200),
    ];
    for (headers, status) in cases {
        let request =
            headers.iter().fold(client.get(url), |it, (name, value)| it.header(*name, *value));
        assert_eq!(request.send().await.unwrap().status(), status, "{headers:?}");
    }
}

#[tokio::test]
async fn any_name_is_saved_as_it_is() {
    let (_server, client) = start();
    let name = "期末 \"A\"; 100%'#?&😀.pdf";
    let file = client.rename(&client.upload("a", b"a").await, name).await["file"].clone();
    let disposition = header(&client.fetch(&file["downloadUrl"]).await, "content-disposition");
    let (start, encoded) = disposition.split_once("; filename*=UTF-8''").unwrap();
    assert_eq!(start, "attachment; filename=\"__ _A__ 100_'#?&_.pdf\"");
    assert_eq!(percent_encoding::percent_decode_str(encoded).decode_utf8().unwrap(), name);
}

#[tokio::test]
async fn active_content_is_sandboxed() {
    let (_server, client) = start();
    for (name, sandboxed) in [
        ("a.html", true),
        ("a.svg", true),
        ("a.xml", true),
        ("a", true),
        ("a.pdf", false),
        ("a.mp4", false),
    ] {
        let id = &client.upload(name, b"<script>alert(1)</script>").await["id"];
        let query = "query($id: ID!) { file(id: $id) { downloadUrl(disposition: INLINE) } }";
        let response =
            client.fetch(&client.call(query, json!({ "id": id })).await["downloadUrl"]).await;
        assert!(header(&response, "content-disposition").starts_with("inline;"));
        assert_eq!(header(&response, "x-content-type-options"), "nosniff");
        assert_eq!(
            header(&response, "content-security-policy").starts_with("sandbox;"),
            sandboxed,
            "{name}"
        );
    }
}

#[tokio::test]
async fn links_survive_a_restart_follow_public_url_and_stay_out_of_the_log() {
    let (mut server, mut client) = start();
    let file = client.upload("a", b"a").await;
    server.set("public_url", "https://school.example/drive/");
    server.restart(&mut client);
    client.assert_content(&file, b"a").await;
    assert!(
        client.file(&file).await["downloadUrl"]
            .text()
            .starts_with("https://school.example/drive/download/")
    );

    let link = file["downloadUrl"].text();
    for forged in [&link[..link.len() - 2], &link.replacen("/Y", "/Z", 1), "/download/x"] {
        let response = client.get(forged).send().await.unwrap();
        assert_eq!(response.status(), 403);
        assert_has(response.text().await.unwrap(), "not valid");
    }
    eventually("they are logged", async || server.log().contains("status=403")).await;
    assert!(!server.log().contains(&link[20..60]) && !server.log().contains(&client.key));
}
