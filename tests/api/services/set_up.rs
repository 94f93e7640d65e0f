//! Wrong settings, and `satchel check --services`.

use super::nacos;
use crate::support::*;

const WRONG: &str = "wrongsecret456";

fn check(server: &Server) -> (bool, String) {
    let output = server.command().args(["check", "--services"]).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn everything() -> Server {
    let nacos = [
        ("nacos.server", nacos::ADDRESS),
        ("nacos.username", "satchel"),
        ("nacos.password", PASSWORD),
    ];
    Server::on(PRODUCTION, &nacos)
}

#[test]
#[ignore = "needs the services"]
fn the_check_tries_every_back_end_and_leaves_nothing() {
    let server = everything();
    let (passed, report) = check(&server);
    assert!(passed, "{report}");
    for part in ["database", "store", "broker", "search", "nacos"] {
        assert_has(&report, &format!("ok      {part}:"));
    }
    assert_eq!(server.objects(), [""; 0]);
}

#[test]
#[ignore = "needs the services"]
fn a_wrong_setting_is_named_and_no_secret_is_shown() {
    let mut server = everything();
    let database = server.setting("database.url").unwrap().to_owned();
    for (key, value) in [
        ("database.url", database.replace(PASSWORD, WRONG)),
        ("database.url", database.replace("13306", "1")),
        ("database.url", database + "x"),
        ("broker.url", RABBITMQ.replace(PASSWORD, WRONG)),
        ("broker.url", format!("{RABBITMQ}absent")),
        ("broker.url", RABBITMQ.replace("amqp", "amqps").replace("15673", "15671")),
        ("s3.endpoint", "http://127.0.0.1:1".into()),
        ("s3.endpoint", OPENSEARCH.into()),
        ("s3.bucket", "absent".into()),
        ("s3.access_key", "absent".into()),
        ("s3.secret_key", WRONG.into()),
        ("elasticsearch.url", format!("http://satchel:{WRONG}@127.0.0.1:1")),
        ("elasticsearch.url", "https://127.0.0.1:19243".into()),
        ("elasticsearch.url", S3.into()),
        ("nacos.server", "127.0.0.1:1".into()),
        ("nacos.password", WRONG.into()),
    ] {
        server.set(key, &value);
        let (passed, report) = check(&server);
        let failure = report.lines().find(|line| line.starts_with("FAILED")).unwrap_or(&report);
        assert!(!passed && failure.contains(key), "{key} = {value}: {report}");
        assert!(!report.contains(WRONG) && !report.contains(PASSWORD), "{report}");
        server.settings.pop();
    }
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_server_with_wrong_credentials_takes_uploads_and_logs_no_secret_at_any_level() {
    let mut server = everything();
    let key = server.create_organization("School");
    for (key, value) in [
        ("log.level", "trace,nacos_sdk=trace,lapin::io_loop=trace"),
        ("broker.url", &RABBITMQ.replace(PASSWORD, WRONG)),
        ("s3.secret_key", WRONG),
        ("elasticsearch.url", "https://127.0.0.1:19243"),
        ("elasticsearch.ca_file", &service_file("ca.pem")),
        ("elasticsearch.api_key", WRONG),
    ] {
        server.set(key, value);
    }
    server.start();
    let client = server.client(&key);
    client.assert_content(&client.upload("a", b"a").await, b"a").await;

    let failing = "failing";
    let parts = json!({ "database": "ok", "spool": "ok", "nacos": "ok", "store": failing, "broker": failing, "search": failing });
    assert_eq!(
        answer(client.get("/readyz")).await,
        (200, json!({ "status": "degraded", "parts": parts }))
    );
    for setting in ["broker.url", "s3.secret_key", "elasticsearch.api_key"] {
        eventually(setting, async || server.log().contains(setting)).await;
    }
    for secret in [WRONG, PASSWORD, &client.key] {
        assert!(!server.log().contains(secret));
    }
}

#[tokio::test]
#[ignore = "needs the services"]
async fn an_empty_or_foreign_bucket_is_refused_at_the_start() {
    let (mut server, client) = start_on("mysql,s3", &[]);
    let (foreign, _) = start_on("s3", &[]);
    client.store("a", b"a").await;
    server.kill();
    for (bucket, why) in
        [(Server::on("s3", &[]), "not the one that holds"), (foreign, "another database")]
    {
        server.set("s3.bucket", bucket.setting("s3.bucket").unwrap());
        assert_has(server.fail(&[]), "(s3.bucket)");
        assert_has(check(&server).1, why);
    }
}
