//! `docker-compose.yml`, as far as it can be tried without running its containers.

use std::process::Command;

use super::nacos::{ADDRESS, Console, server_reading};
use crate::support::*;

fn services() -> Value {
    let mut compose = Command::new(std::env::var("TEST_COMPOSE").unwrap());
    compose.current_dir(env!("CARGO_MANIFEST_DIR")).env("STACK_PASSWORD", PASSWORD);
    let output = compose.args(["config", "--format", "json"]).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["services"].take()
}

#[test]
#[ignore = "needs the services"]
fn images_are_pinned_and_only_the_consoles_are_published_on_loopback() {
    let mut published = Vec::new();
    for (name, service) in services().as_object().unwrap() {
        if let Some(image) = service["image"].as_str() {
            assert!(image.split_once(':').unwrap().1.matches(['.', '-']).count() >= 2, "{image}");
            let is_whole = service["healthcheck"].is_object() && service["volumes"].is_array();
            assert!(is_whole || name.starts_with("create-"), "{name}");
        }
        let ports = service["ports"].as_array().into_iter().flatten();
        published
            .extend(ports.map(|it| format!("{name} {}:{}", it["host_ip"].text(), it["target"])));
    }
    published.sort();
    assert_eq!(
        published,
        ["nacos 127.0.0.1:8848", "rabbitmq 127.0.0.1:15672", "satchel 127.0.0.1:8000"]
    );
}

#[tokio::test]
#[ignore = "needs the services"]
async fn satchel_accepts_its_environment_and_its_document() {
    let services = services();
    let document = services["create-document"]["environment"]["DOCUMENT"].text();
    Console::sign_in().await.publish("satchel.yaml", document).await;

    let mut command = server_reading("satchel.yaml");
    for (name, value) in services["satchel"]["environment"].as_object().unwrap() {
        command.set(name.strip_prefix("SATCHEL_").unwrap(), value.text());
    }
    let printed = command.run(&["config", "--set", &format!("nacos.server={ADDRESS}")]);
    for line in [
        "database.url = \"mysql://satchel:********@mysql/satchel\"",
        "broker.url = \"amqp://satchel:********@rabbitmq/satchel\"",
        "s3.endpoint = \"http://minio:9000/\"",
        "s3.secret_key = \"********\"",
        "elasticsearch.url = \"http://opensearch:9200/\"",
        "nacos.advertise_addr = \"satchel:8000\"",
    ] {
        assert_has(&printed, line);
    }
}
