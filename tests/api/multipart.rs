//! The multipart transport: as clients really send it, and broken.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::io::AsyncWriteExt;

use crate::support::*;

#[tokio::test]
async fn a_file_gets_the_name_that_the_person_saw() {
    let (_server, client) = start();
    let long = "卷".repeat(251) + ".pdf";
    for (parameter, expected) in [
        ("filename=\"期末试卷（二）.pdf\"", json!("期末试卷（二）.pdf")),
        ("filename=\"say %22hi%22 😀.txt\"", json!("say \"hi\" 😀.txt")),
        ("filename=\"say \\\"hi\\\".txt\"", json!("say \"hi\".txt")),
        ("filename=\"100%25; name=x.txt\"", json!("100%25; name=x.txt")),
        ("filename=\"U\u{308}bung.docx\"", json!("Übung.docx")),
        ("filename=\"C:\\docs\\a.doc\"", json!("a.doc")),
        ("filename=\"../a.doc\"", json!("a.doc")),
        ("filename=plain.txt", json!("plain.txt")),
        ("filename=\"=?utf-8?B?5Y23LnR4dA==?=\"; filename*=utf-8''%E5%8D%B7.txt", json!("卷.txt")),
        (&format!("filename=\"{long}\""), json!(long)),
        (&format!("filename=\"a{long}\""), Value::Null),
        ("filename=\"docs/\"", Value::Null),
        ("other=1", Value::Null),
    ] {
        let body =
            [&batch_preamble(1), &part(&format!("name=\"0\"; {parameter}"), "x"), END].concat();
        let result = &only_field(answer(client.multipart(body)).await.1)[0];
        assert_eq!(result["file"]["name"], expected, "{parameter}");
        assert_eq!(result["error"]["code"] == "INVALID_NAME", expected.is_null());
    }
}

#[tokio::test]
async fn one_part_can_fill_two_variables_and_parts_can_come_in_any_order() {
    let (_server, client) = start();
    let query = "mutation($f: [Upload!]!) { uploadFiles(files: $f) { file { id name } } }";
    let map = json!({ "x": ["variables.f.2", "variables.f.0"], "y": ["variables.f.1"] });
    let body = [
        preamble(query, json!({ "f": [null, null, null] }), map),
        part("name=y; filename=y", "y"),
        part("name=x; filename=x", content(1, LARGE)),
        END.into(),
    ];
    let results = only_field(answer(client.multipart(body.concat())).await.1);
    assert_eq!(results.each("/file/name"), json!(["x", "y", "x"]));
    assert_ne!(results[0]["file"]["id"], results[2]["file"]["id"]);
}

#[tokio::test]
async fn a_body_may_arrive_in_any_pieces() {
    let (_server, client) = start();
    // Holds near misses of the boundary.
    let bytes = [&b"\r\n--cut-her\r\n--\r"[..], &content(1, 300)].concat().repeat(200);
    let body = batch(&[("a", &bytes), ("b", b"")]);
    let (mut rng, mut pieces, mut rest) = (StdRng::seed_from_u64(4), Vec::new(), &body[..]);
    while !rest.is_empty() {
        let most = if pieces.len() < 400 || rest.len() < 400 { 3 } else { 150 };
        let piece = rest.split_off(..rng.random_range(1..=most).min(rest.len())).unwrap();
        pieces.push(Ok::<_, std::io::Error>(piece.to_vec()));
    }
    let chunked = reqwest::Body::wrap_stream(futures::stream::iter(pieces));
    let results = only_field(answer(client.multipart(chunked)).await.1);
    assert_eq!(results.each("/file/sha256"), json!([sha256(&bytes), sha256(b"")]));
}

#[tokio::test]
async fn a_broken_request_gets_a_clear_answer_and_leaves_nothing() {
    let (server, client) = start();
    let file = |name: &str| part(&format!("name=\"{name}\"; filename=\"a\""), content(1, 700_000));
    let query = "mutation($f: Upload!) { uploadFile(file: $f) { file { id } } }";
    let with_map = |map| preamble(query, json!({ "f": null }), map);
    let with_query = |query| preamble(query, json!({ "f": null }), json!({ "0": ["variables.f"] }));
    let operations = part("name=operations", json!({ "query": query }).to_string());
    let cases = [
        (vec![], "Expected the field \\\"operations"),
        (vec![file("0"), batch_preamble(1)], "Expected the field \\\"operations"),
        (vec![operations.clone(), file("0")], "Expected the field \\\"map"),
        (vec![part("name=operations", "{")], "not valid JSON"),
        (vec![operations, part("name=map", "[1]")], "map is not"),
        (vec![batch_preamble(2), file("0")], "is in map but was not sent"),
        (vec![batch_preamble(1), file("0"), file("1")], "is not in map"),
        (vec![batch_preamble(2), file("0"), file("0")], "sent twice"),
        (vec![with_map(json!({ "0": ["variables.g"] })), file("0")], "is not in operations"),
        (vec![with_map(json!({ "0": ["variables.f", "variables.f"] })), file("0")], "given twice"),
        (vec![with_map(json!({ "0": [] })), file("0")], "no path"),
        (vec![with_map(json!({}))], "multipart file part"),
        (vec![with_query("mutation($f: Upload!) { __typename }"), file("0")], "not used"),
        (vec![with_query("{ __typename }"), file("0")], "must hold a mutation"),
        (vec![batch_preamble(1001)], "limits.batch_items"),
        (vec![part("name=operations", vec![b' '; 5 << 20])], "limits.json_body"),
        (vec![batch_preamble(1), part(&"x".repeat(3 << 20), "")], "headers are over"),
        (vec![vec![b'x'; 3 << 20]], "no boundary"),
    ];
    for (parts, expected) in cases {
        let request = client.multipart([&parts.concat(), END].concat());
        let (status, answer) =
            answer(request.header("Accept", "application/graphql-response+json")).await;
        assert_has(&answer["errors"], expected);
        assert!(matches!(status, 400 | 413), "{status} for {expected}");
    }
    let unfinished = [batch_preamble(2), file("0"), file("1")].concat();
    assert_eq!(answer(client.multipart(unfinished)).await.0, 400);

    assert_eq!(client.list(json!({})).await["totalCount"], 0);
    server.assert_no_bytes_left().await;
}

#[tokio::test]
async fn a_request_cut_short_creates_no_file() {
    let (server, client) = start();
    let body = batch(&[("a", &content(1, LARGE)), ("b", &content(2, LARGE))]);
    for sent in [body.len() - LARGE / 2, body.len() - END.len(), body.len() - 1] {
        let stream = client.begin_upload(body.len(), &body[..sent]).await;
        eventually("both are arriving", async || server.spool_files().len() == 2).await;
        drop(stream);
        server.assert_no_bytes_left().await;
    }
    assert_eq!(client.list(json!({})).await["totalCount"], 0);
}

#[tokio::test]
async fn a_stalled_upload_is_given_up() {
    let (server, client) = start_with(&[("limits.idle_time", "500ms")]);
    let body = batch(&[("a", &content(1, LARGE))]);
    let mut stream = client.begin_upload(body.len(), &body[..LARGE / 2]).await;
    assert_has(read_answer(&mut stream).await, "limits.idle_time");
    server.assert_no_bytes_left().await;
}

#[tokio::test]
async fn a_hopeless_upload_is_refused_before_its_bytes() {
    let (server, client) = start();
    let head = &part("name=0; filename=a", "first bytes");
    let misspelt = "mutation($f: Upload!) { uploadFile(file: $f) { file { nmae } } }";
    let misspelt = preamble(misspelt, json!({ "f": null }), json!({ "0": ["variables.f"] }));
    for (client, length, start, expected) in [
        (&server.client(""), 1 << 30, vec![], "HTTP/1.1 401"),
        (&server.client("wrong"), 1 << 30, vec![], "HTTP/1.1 401"),
        (&client, 1 << 30, [misspelt, head.clone()].concat(), "nmae"),
        (&client, 101 << 30, [batch_preamble(1), head.clone()].concat(), "limits.file_size"),
    ] {
        let mut stream = client.begin_upload(length, &start).await;
        assert_has(read_answer(&mut stream).await, expected);
    }
    server.assert_no_bytes_left().await;
}

#[tokio::test]
async fn a_client_that_sends_everything_first_still_hears_the_refusal() {
    let (server, _) = start();
    let body = batch(&[("a", &content(1, 16 << 20))]);
    let mut stream = server.client("wrong").begin_upload(body.len(), &[]).await;
    stream.write_all(&body).await.unwrap();
    assert_has(read_answer(&mut stream).await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn an_upload_cannot_be_made_up() {
    let (_server, client) = start();
    let query = "mutation($f: Upload!) { uploadFile(file: $f) { file { id } } }";
    for value in [json!("#__graphql_file__:0"), json!(0), json!([0, 0, 0, 0, 0, 0, 0, 0])] {
        assert_has(client.error(query, json!({ "f": value })).await, "Upload");
    }
}
