//! The servers that `tests/services` runs, and a place of its own in each for every test.

use std::process::Command;

use aws_sdk_s3::config::{BehaviorVersion, Credentials, Region};
use sqlx::{AssertSqlSafe, Connection, Executor};

pub const PASSWORD: &str = "testsecret123";
pub const PRODUCTION: &str = "mysql,rabbitmq,s3,opensearch";
pub const S3: &str = "http://127.0.0.1:19000";
pub const OPENSEARCH: &str = "http://127.0.0.1:19200";
pub const RABBITMQ: &str = "amqp://satchel:testsecret123@127.0.0.1:15673/";

/// The back ends that the suite runs on, such as `mysql,s3`. The other parts are embedded.
pub fn chosen_backends() -> String {
    std::env::var("TEST_BACKENDS").unwrap_or_default()
}

pub fn unique_name() -> String {
    format!("t{}", uuid::Uuid::now_v7().simple())
}

/// Makes a new database or bucket, where the back end needs one, and gives the settings for it.
pub fn settings_for(backend: &str) -> Vec<(&'static str, String)> {
    let name = unique_name();
    match backend {
        "" => vec![],
        "mysql" | "mariadb" => {
            let port = if backend == "mysql" { 13306 } else { 13307 };
            let server = format!("mysql://satchel:{PASSWORD}@127.0.0.1:{port}");
            blocking(async || {
                let mut connection = sqlx::MySqlConnection::connect(&server).await.unwrap();
                connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
            });
            vec![("database.url", format!("{server}/{name}"))]
        }
        "rabbitmq" => vec![("broker.url", RABBITMQ.into())],
        "opensearch" => vec![("elasticsearch.url", OPENSEARCH.into())],
        "s3" => {
            blocking(async || s3().create_bucket().bucket(&name).send().await.unwrap());
            let keys =
                [("s3.access_key", "testkey"), ("s3.secret_key", PASSWORD), ("s3.endpoint", S3)];
            keys.map(|(key, value)| (key, value.into()))
                .into_iter()
                .chain([("s3.bucket", name)])
                .collect()
        }
        _ => panic!("there is no back end named {backend}"),
    }
}

pub fn s3() -> aws_sdk_s3::Client {
    let config = aws_sdk_s3::Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new("us-east-1"))
        .credentials_provider(Credentials::new("testkey", PASSWORD, None, None, "test"))
        .endpoint_url(S3);
    aws_sdk_s3::Client::from_conf(config.build())
}

/// For helpers that are called from `Drop` and from plain tests too.
pub fn blocking<T: Send>(work: impl AsyncFnOnce() -> T + Send) -> T {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(work())).join().unwrap())
}

/// A file that `tests/services` has made, such as `ca.pem`.
pub fn service_file(name: &str) -> String {
    format!("{}/{name}", std::env::var("TEST_SERVICES").expect("run this with tests/run"))
}

/// A service that has been killed. Dropping this starts it again.
pub struct Down(&'static str);

pub fn take_down(service: &'static str) -> Down {
    control("stop", service);
    Down(service)
}

impl Drop for Down {
    fn drop(&mut self) {
        control("start", self.0);
    }
}

fn control(action: &str, service: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/services");
    assert!(Command::new(script).args([action, service]).status().unwrap().success());
}
