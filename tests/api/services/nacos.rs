use serde_json::Map;

use crate::support::*;

pub const ADDRESS: &str = "127.0.0.1:18848";

/// Another client of Nacos, which speaks its HTTP API.
pub struct Console(reqwest::Client, String);

impl Console {
    pub async fn sign_in() -> Self {
        let mut console =
            Self(reqwest::Client::builder().no_proxy().build().unwrap(), String::new());
        let answer =
            console.post("auth/login", &[("username", "satchel"), ("password", PASSWORD)]).await;
        console.1 = answer["accessToken"].text().to_owned();
        console
    }

    fn url(&self, path: &str, query: &[(&str, &str)]) -> url::Url {
        let query = [query, &[("accessToken", &self.1)]].concat();
        url::Url::parse_with_params(&format!("http://{ADDRESS}/nacos/v1/{path}"), query).unwrap()
    }

    async fn post(&self, path: &str, form: &[(&str, &str)]) -> Value {
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let request = self.0.post(self.url(path, &[])).body(form);
        answer(request.header("Content-Type", "application/x-www-form-urlencoded")).await.1
    }

    pub async fn publish(&self, data_id: &str, text: &str) {
        let form = [("dataId", data_id), ("group", "DEFAULT_GROUP"), ("content", text)];
        assert_eq!(self.post("cs/configs", &form).await, true);
    }

    async fn instances(&self, service: &str) -> Value {
        answer(self.0.get(self.url("ns/instance/list", &[("serviceName", service)]))).await.1["hosts"].take()
    }
}

pub fn server_reading(data_id: &str) -> Server {
    let sign_in = [("nacos.username", "satchel"), ("nacos.password", PASSWORD)];
    Server::on(
        "",
        &[&sign_in[..], &[("nacos.server", ADDRESS), ("nacos.data_id", data_id)]].concat(),
    )
}

#[tokio::test]
#[ignore = "needs the services"]
async fn with_nacos_settings_alone_it_finds_its_back_ends_and_is_found_by_name() {
    let (console, name) = (Console::sign_in().await, unique_name());
    let backends = Server::on("mysql,s3,opensearch", &[("nacos.service_name", &name)]);
    let document: Map<_, _> =
        backends.settings.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
    console.publish(&format!("{name}.json"), &Value::from(document).to_string()).await;
    let mut server = server_reading(&format!("{name}.json"));
    server.settings.retain(|(key, _)| key.starts_with("nacos."));
    let key = server.launch().key;

    eventually("it registers", async || console.instances(&name).await[0].is_object()).await;
    let instance = &console.instances(&name).await[0];
    let client =
        Client::new(&format!("http://{}:{}", instance["ip"].text(), instance["port"]), &key);
    let file = client.store("试卷", b"a").await;
    assert_eq!(backends.store().read(file["storageKey"].text()), b"a");
    assert_has(backends.run(&["org", "list"]), "School");
    eventually("it searches", async || {
        client.list(json!({ "filter": { "search": "卷" } })).await["engine"] == "ELASTICSEARCH"
    })
    .await;

    server.ask_to_stop();
    assert!(server.exit_status().await.success());
    assert_eq!(console.instances(&name).await, json!([]));
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_document_can_be_yaml_toml_or_json_and_lies_between_the_file_and_the_environment() {
    let console = Console::sign_in().await;
    for (extension, text) in [
        ("yaml", "\u{FEFF}limits:\r\n  batch_items: 7\r\n  selection_ids: 7\r\ncors:\r\n"),
        ("conf", "limits.batch_items: 7\nlimits.selection_ids: 7"),
        ("toml", "[limits]\nbatch_items = 7\nselection_ids = 7"),
        ("json", r#"{ "limits": { "batch_items": 7, "selection_ids": "7" } }"#),
    ] {
        let data_id = format!("{}.{extension}", unique_name());
        console.publish(&data_id, text).await;
        let mut server = server_reading(&data_id);
        server.set("limits.selection_ids", "8");
        std::fs::write(
            server.path("satchel.toml"),
            "limits.batch_items = 6\nlimits.query_cost = 6",
        )
        .unwrap();
        for line in ["batch_items = 7", "selection_ids = 8", "query_cost = 6"] {
            assert_has(server.run(&["config"]), line);
        }
    }
    for text in ["s3.secret_key=hunter2", "s3: { secret_key: hunter2", "s3.secret_key: 0123"] {
        console.publish("bad.properties", text).await;
        let complaint = server_reading("bad.properties").fail(&["config"]);
        assert!(complaint.contains("expected") && !complaint.contains("hunter2"), "{complaint}");
    }
    assert_has(server_reading("absent.yaml").fail(&[]), "absent.yaml does not exist");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn changes_apply_live_a_bad_one_is_refused_and_the_snapshot_outlasts_nacos() {
    let (console, name) = (Console::sign_in().await, unique_name());
    let data_id = format!("{name}.yaml");
    let publish = async |rest: &str| {
        console
            .publish(
                &data_id,
                &format!("elasticsearch.url: {OPENSEARCH}\nnacos.service_name: {name}\n{rest}"),
            )
            .await;
    };
    let in_force = async |client: &Client| {
        client
            .call(
                "{ server { maxBatchItems defaultSearchEngine trashRetentionSeconds } }",
                json!({}),
            )
            .await
    };
    publish("").await;
    let mut server = server_reading(&data_id);
    let mut client = server.launch();
    assert_eq!(in_force(&client).await["defaultSearchEngine"], "ELASTICSEARCH");

    publish("limits.batch_items: 2\nsearch.engine: builtin\nlog.level: debug,sqlx=debug\ntrash.retention: 1s").await;
    let expected = json!({ "maxBatchItems": 2, "defaultSearchEngine": "BUILTIN", "trashRetentionSeconds": 2_592_000.0 });
    eventually("the change applies", async || in_force(&client).await == expected).await;
    assert_has(answer(client.multipart(batch(&[("a", &b""[..]); 3]))).await.1, "at most 2 items");
    eventually("the level applies", async || server.log().contains("sqlx::query")).await;
    assert_has(server.log(), "need a restart settings=\"trash.retention\"");

    for (count, bad) in (1..).zip(["limits.batch_itmes: 9", "limits: [", "nacos.server: elsewhere"])
    {
        publish(bad).await;
        eventually("it is refused", async || server.log().matches("is refused").count() == count)
            .await;
        assert_eq!(in_force(&client).await, expected);
    }
    server.restart(&mut client);
    assert_eq!(in_force(&client).await["maxBatchItems"], 2);

    let down = take_down("nacos");
    server.restart(&mut client);
    assert_eq!(in_force(&client).await["trashRetentionSeconds"], 1.0);
    assert_eq!(answer(client.get("/readyz")).await.1["parts"]["nacos"], "failing");
    assert_has(server_reading(&data_id).fail(&[]), "(nacos.server)");

    drop(down);
    let console = Console::sign_in().await;
    eventually("it registers", async || console.instances(&name).await[0].is_object()).await;
    console.publish(&data_id, "limits.batch_items: 3").await;
    eventually("it follows again", async || in_force(&client).await["maxBatchItems"] == 3).await;
    assert!(!server.log().contains(PASSWORD));
}
