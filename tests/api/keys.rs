//! API keys and tokens.

use std::time::Duration;

use tokio::io::AsyncWriteExt;

use crate::support::*;

#[tokio::test]
async fn keys_and_tokens_expire_with_their_subscriptions() {
    let (server, admin) = start();
    let create =
        |time: &str| format!("createApiKey(name: \"sync\", role: EDITOR, expiresAt: {time:?})");
    assert_eq!(admin.refusal(create("2020-01-01T00:00:00Z")).await, "INVALID_INPUT");
    let soon = (chrono::Utc::now() + Duration::from_secs(4)).to_rfc3339();
    let made = admin.mutate(format!("{} {{ secret apiKey {{ expiresAt }} }}", create(&soon))).await;
    let key = server.client(made["secret"].text());
    let token = key.mutate("createToken(user: \"7\", role: EDITOR) { token expiresAt }").await;
    assert_eq!(token["expiresAt"], made["apiKey"]["expiresAt"], "a token never outlives its key");
    let brief = admin.new_token("user: \"7\", role: VIEWER, seconds: 3").await;
    let mut events = brief.follow("kind").await;

    assert_eq!(events.error_code().await, "UNAUTHENTICATED");
    for client in [&key, &server.client(token["token"].text()), &brief] {
        eventually("it expires", async || client.is_shut_out().await).await;
    }
    let keys = admin.query("apiKeys { nodes { name } }").await;
    assert_eq!(keys["nodes"].each("/name"), json!(["sync", "Admin key"]));
}

#[tokio::test]
async fn a_token_is_one_user_of_one_key_and_ends_with_it() {
    let (_server, admin) = start();
    let (key, viewer) = (admin.new_key("EDITOR").await, admin.new_key("VIEWER").await);
    for (client, arguments, code) in [
        (&admin, "role: ADMIN", "FORBIDDEN"),
        (&viewer, "role: EDITOR", "FORBIDDEN"),
        (&key, "role: VIEWER, seconds: 86401", "INVALID_INPUT"),
        (&key, "role: VIEWER, name: \" \"", "INVALID_NAME"),
    ] {
        assert_eq!(client.refusal(format!("createToken(user: \"7\", {arguments})")).await, code);
    }
    let arguments = "user: \"7\", name: \"Class 7\", role: EDITOR";
    let (token, renewed) = (key.new_token(arguments).await, key.new_token(arguments).await);
    let others =
        [admin.new_token(arguments).await, key.new_token("user: \"8\", role: EDITOR").await];
    let file = token.with_idempotency_key("k").put("a", b"a").await;
    assert_eq!(file["uploader"]["name"], "Class 7");
    assert_eq!(renewed.with_idempotency_key("k").put("a", b"a").await["id"], file["id"]);
    for other in &others {
        assert_ne!(other.with_idempotency_key("k").put("a", b"a").await["id"], file["id"]);
    }

    admin.wait_for(&file, "STORED").await;
    let mut events = token.follow("kind").await;
    admin.rename(&file, "b").await;
    events.next().await;
    let body = batch(&[("late", &content(1, LARGE))]);
    let mut arriving = token.begin_upload(body.len(), &body[..LARGE / 2]).await;
    // Long enough for the credential to be checked again.
    tokio::time::sleep(Duration::from_millis(1500)).await;
    admin.done(format!("revokeApiKey(id: {})", key.id().await)).await;
    assert_eq!(events.error_code().await, "UNAUTHENTICATED");
    assert!(
        key.is_shut_out().await && renewed.is_shut_out().await && !others[0].is_shut_out().await
    );
    arriving.write_all(&body[LARGE / 2..]).await.unwrap();
    assert_has(read_answer(&mut arriving).await, "UNAUTHENTICATED");
    assert_eq!(admin.names(json!({ "search": "late" })).await, json!([]));
}
