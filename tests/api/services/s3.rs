use std::fs;

use super::tap::Tap;
use crate::support::*;

async fn unfinished_uploads(server: &Server) -> usize {
    let list = s3().list_multipart_uploads().bucket(server.setting("s3.bucket").unwrap());
    list.send().await.unwrap().uploads().len()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn the_wire_keeps_to_the_rules_of_oss() {
    let tap = Tap::to(S3).await;
    let endpoint = format!("http://oss.test:{}", tap.port);
    let mut server = Server::on("s3", &[("s3.endpoint", &endpoint), ("s3.prefix", "/drive/")]);
    let host = format!("{}.oss.test", server.setting("s3.bucket").unwrap());
    fs::write(server.path("hosts"), format!("127.0.0.1 {host}\n")).unwrap();
    server.wrap("mount --bind hosts /etc/hosts");
    let client = server.launch();

    let bytes = content(1, 20 << 20);
    let (small, large) =
        (client.store("a.pdf", b"small").await, client.store("b.mp4", &bytes).await);
    assert!(server.store().read(&format!("drive/{}", large["storageKey"].text())) == bytes);
    server.empty_cache();
    client.assert_content(&large, &bytes).await;
    client.destroy(&small).await;
    client.destroy(&large).await;
    eventually("only the mark is left", async || server.objects() == ["drive/.database-id"]).await;

    let requests = tap.take_requests();
    for request in &requests {
        assert_has(request, &format!("\r\nhost: {host}:"));
        for forbidden in [
            "aws-chunked",
            "x-amz-trailer",
            "x-amz-checksum",
            "x-amz-sdk-checksum",
            "transfer-encoding",
            "?delete",
        ] {
            assert!(!request.contains(forbidden), "{request}");
        }
        if request.starts_with("put") {
            assert_has(request, "\r\ncontent-md5: ");
            assert_has(request, "signedheaders=content-length;content-md5;");
        }
    }
    let count = |part: &str| requests.iter().filter(|it| it.contains(part)).count();
    assert_eq!((count("partnumber="), count("delete /drive/")), (3, 2));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn storing_reports_its_bytes_and_a_crash_leaves_no_parts_behind() {
    let (tap, mut server, mut client) =
        Tap::with_server(&[("nightly.schedule", "* * * * * *")]).await;
    let bytes = content(1, 80 << 20);
    tap.up.allow(Some(60 << 20));
    let file = client.with_idempotency_key("k").upload("a", &bytes).await;
    let query = "subscription { uploadProgress(key: \"k\") { phase bytesDone } }";
    let mut progress = client.subscribe(query, json!({})).await;
    loop {
        let report = progress.next().await.unwrap();
        if report["phase"] == "STORING" && report["bytesDone"] != 0 {
            assert!(report["bytesDone"].as_u64() <= Some(60 << 20));
            break;
        }
    }
    assert_eq!(unfinished_uploads(&server).await, 1);
    let foreign = s3().create_multipart_upload().bucket(server.setting("s3.bucket").unwrap());
    foreign.key(format!("other-drive/org/mp4/{}", uuid::Uuid::now_v7())).send().await.unwrap();

    server.kill();
    tap.up.allow(None);
    server.restart(&mut client);
    let file = client.wait_for(&file, "STORED").await;
    assert!(server.store().read(file["storageKey"].text()) == bytes);
    eventually("the old parts are gone", async || unfinished_uploads(&server).await == 1).await;
    let runs = || server.log().matches("nightly task done").count();
    let before = runs();
    eventually("another run", async || runs() > before + 1).await;
    assert_eq!(unfinished_uploads(&server).await, 1, "another drive's upload stays");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn a_store_that_hangs_is_timed_out_and_tried_again() {
    let (tap, server, client) = Tap::with_server(&[("s3.timeout", "500ms")]).await;
    let stored = client.store("a", b"a").await;
    tap.down.allow(Some(0));
    let queued = client.upload("b", b"b").await;
    let response = client.fetch(&stored["downloadUrl"]).await;
    assert_eq!(response.status(), 503);
    assert_has(response.text().await.unwrap(), "s3.timeout");
    eventually("the queue pauses", async || server.log().contains("is paused")).await;

    tap.down.allow(None);
    client.wait_for(&queued, "STORED").await;
    client.assert_content(&stored, b"a").await;
}
