//! Credentials, and the wall between organizations.

use crate::support::*;

#[tokio::test]
async fn a_socket_with_a_wrong_key_is_closed() {
    let (_server, client) = start();
    let mut socket = client.open_socket("graphql-transport-ws").await;
    socket.greet("wrong").await;
    assert_eq!(
        socket.message().await,
        json!({ "closed": 4403, "reason": "This API key or token is not valid." })
    );
}

#[tokio::test]
async fn another_organizations_file_looks_like_no_file() {
    let (server, owner) = start();
    let file = owner.store("secret.pdf", b"secret").await;
    let (other, absent) = (server.other_organization(), json!({ "id": uuid::Uuid::now_v7() }));
    let try_all = async |file: &Value| {
        let mut answers = vec![other.file(file).await, other.rename(file, "mine").await];
        for mutation in ["deleteFiles", "restoreFiles", "purgeFiles", "retryFiles"] {
            answers.push(other.change(mutation, &[file]).await);
        }
        for mutation in ["exportFiles", "archiveFiles"] {
            answers.push(other.bundle(mutation, json!({ "ids": [file["id"]] }), "").await);
        }
        let status = "subscription($id: ID!) { uploadStatus(fileId: $id) { id } }";
        answers.push(other.subscribe(status, json!({ "id": file["id"] })).await.message().await);
        answers
    };
    let answers = try_all(&file).await;
    assert_eq!(answers, try_all(&absent).await);
    assert!(
        answers[0].is_null() && answers[1..].iter().all(|it| it.to_string().contains("NOT_FOUND"))
    );
    assert_eq!(owner.file(&file).await["revision"], file["revision"]);

    assert_eq!(other.names(json!({})).await, json!([]));
    assert_eq!(other.names(json!({ "search": "secret" })).await, json!([]));
    assert_eq!(other.copies(&file, &["guess"]).await[0]["error"]["code"], "CONTENT_UNKNOWN");
    let own = other.upload("same bytes.pdf", b"secret").await;
    assert_eq!(own["status"], "QUEUED");
    other.destroy(&own).await;
    owner.assert_content(&file, b"secret").await;
}

#[tokio::test]
async fn disabling_or_revoking_stops_keys_links_and_subscriptions() {
    let (server, client) = start();
    let file = client.store("a", b"a").await;
    let after = json!({ "after": client.list(json!({})).await["eventCursor"] });
    let query = "subscription($after: String) { fileEvents(after: $after) { kind } }";
    let (mut events, mut idle) = (client.subscribe(query, after).await, client.socket().await);
    let assert_shut_out = async || {
        assert_eq!(answer(client.request("{ viewer { id } }", json!({}))).await.0, 401);
        assert_eq!(client.fetch(&file["downloadUrl"]).await.status(), 403);
    };

    let new = server.client(server.run(&["org", "key", "School"]).trim());
    new.rename(&file, "b").await;
    assert_eq!(events.next().await.unwrap()["kind"], "RENAMED");
    server.run(&["org", "disable", "School"]);
    assert_shut_out().await;
    server.run(&["org", "enable", "School"]);
    client.assert_content(&file, b"a").await;

    let newest = server.client(server.run(&["org", "key", "School", "--revoke-others"]).trim());
    newest.rename(&file, "c").await;
    assert_shut_out().await;
    assert_eq!(events.error_code().await, "UNAUTHENTICATED");
    idle.start("1", "{ viewer { id } }", json!({})).await;
    assert_eq!(idle.error_code().await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn cross_origin_access_is_off_unless_origins_are_set() {
    let (mut server, mut client) = start();
    let allowed = async |client: &Client, origin: &str| {
        let preflight =
            client.http.request(reqwest::Method::OPTIONS, format!("{}/graphql", client.base));
        let preflight = preflight.header("Access-Control-Request-Method", "POST");
        let mut verdicts = Vec::new();
        for request in [preflight, client.request("{ __typename }", json!({}))] {
            let response = request.header("Origin", origin).send().await.unwrap();
            verdicts.push(response.headers().contains_key("access-control-allow-origin"));
        }
        verdicts
    };
    assert_eq!(allowed(&client, "https://app.example").await, [false; 2]);
    server.set("cors.origins", "http://localhost:5173, https://APP.example/");
    server.restart(&mut client);
    assert_eq!(allowed(&client, "https://app.example").await, [true; 2]);
    assert_eq!(allowed(&client, "https://other.example").await, [false; 2]);
}
