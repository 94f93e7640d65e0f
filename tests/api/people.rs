//! Invitations, passwords, the cookie, roles and removal.

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_new_organization_is_set_up_by_a_link_that_works_once() {
    let (server, client) = start();
    let created: Value = server.run(&["org", "create", "一中", "--json"]).parse().unwrap();
    let (nobody, token) = (client.nobody(), token_in(&created["setupUrl"]));
    let about = format!("invitation(token: {token}) {{ organizationName role username }}");
    assert_eq!(
        nobody.query(&about).await,
        json!({ "organizationName": "一中", "role": "ADMIN", "username": null })
    );
    let accept = |username: &str, password: &str| {
        format!(
            "acceptInvitation(token: {token}, username: {username:?}, password: {}, name: \"校长\")",
            json!(password)
        )
    };
    client.new_person("taken", "VIEWER").await;
    for (username, password, code) in [
        ("head", "short", "INVALID_INPUT"),
        ("head", &"a".repeat(257), "INVALID_INPUT"),
        ("two words", PHRASE, "INVALID_INPUT"),
        ("", PHRASE, "INVALID_INPUT"),
        ("TAKEN", PHRASE, "CONFLICT"),
    ] {
        assert_eq!(nobody.refusal(accept(username, password)).await, code, "{username}");
    }
    let tries = join_all([0; 3].map(|_| nobody.refusal(accept("Head", "pa\u{300}ssword１")))).await;
    assert_eq!(tries.iter().filter(|code| code.is_null()).count(), 1, "{tries:?}");
    assert_eq!(nobody.query(&about).await, Value::Null);

    let head = nobody.sign_in(" ｈｅａｄ ", "pàssword1").await;
    assert_eq!(
        head.query("viewer { name username kind role organization { name } }").await,
        json!({ "name": "校长", "username": "head", "kind": "PERSON", "role": "ADMIN", "organization": { "name": "一中" } })
    );
    assert_eq!(head.put("a", b"a").await["uploader"]["name"], "校长");
}

#[tokio::test]
async fn guessing_learns_nothing_and_is_soon_stopped() {
    let (_server, client) = start();
    client.new_person("teacher", "EDITOR").await;
    let guess = async |username: &str, password: &str, from: &str| {
        let query = format!(
            "mutation {{ signIn(username: {username:?}, password: {password:?}) {{ error {{ code message }} }} }}"
        );
        let request = client.nobody().request(&query, json!({})).header("X-Forwarded-For", from);
        only_field(answer(request).await.1)["error"].take()
    };
    let wrong = guess("teacher", "wrong", "10.0.0.1").await;
    assert_eq!(
        (&wrong["code"], &wrong),
        (&json!("FORBIDDEN"), &guess("unknown", "wrong", "10.0.0.1").await)
    );
    for username in ["teacher", "unknown"] {
        let told = join_all([0; 20].map(|_| guess(username, "wrong", "10.0.0.1"))).await;
        let checked = told.iter().filter(|error| **error == wrong).count();
        assert!((9..=10).contains(&checked), "{told:?}");
    }
    assert_eq!(guess("TEACHER", PHRASE, "10.0.0.9, 10.0.0.1").await["code"], "RATE_LIMITED");
    for _ in 0..12 {
        assert_eq!(guess("teacher", PHRASE, "10.0.0.2").await, Value::Null);
    }
}

#[tokio::test]
async fn the_cookie_counts_only_from_the_apps_own_pages() {
    let (_server, client) = start_with(&[("cors.origins", "*")]);
    let person = client.new_person("teacher", "EDITOR").await;
    let call = format!("signIn(username: \"teacher\", password: {PHRASE:?}");
    let cookie = client.nobody().try_signing_in(&format!("{call})")).await.1.unwrap();
    assert!(cookie.ends_with("; HttpOnly; SameSite=Lax"), "{cookie}");
    let remembered = format!("mutation {{ {call}, remember: true) {{ __typename }} }}");
    let request =
        client.nobody().request(&remembered, json!({})).header("Origin", "https://drive.example");
    let response = request.send().await.unwrap();
    assert_has(header(&response, "set-cookie"), "Max-Age=259");
    assert_has(header(&response, "set-cookie"), "; Secure");
    assert!(!response.headers().contains_key("access-control-allow-credentials"));

    // What another site can make a browser send: the cookie, and no header of its own.
    let (nobody, cookie) = (client.nobody(), person.cookie.clone().unwrap());
    for request in [
        nobody.request("mutation { emptyTrash { count } }", json!({})),
        nobody.multipart(batch(&[("a", b"a")])),
        nobody.get("/graphql?query={viewer{id}}"),
        nobody.tus_creation(1, &[("filename", "a")]),
    ] {
        assert_eq!(request.header("Cookie", &cookie).send().await.unwrap().status(), 401);
    }
    for (origin, is_let_in) in
        [(&*client.base, true), ("http://127.0.0.1:1", false), ("null", false)]
    {
        let mut socket = person.open_socket_from(origin, "graphql-transport-ws").await;
        socket.greet("").await;
        socket.message().await;
        socket.start("1", "{ viewer { id } }", json!({})).await;
        assert_eq!(socket.error_code().await.is_null(), is_let_in, "{origin}");
    }
    let mut socket = nobody.subscribe(&remembered, json!({})).await;
    assert_eq!(socket.error_code().await, "INVALID_INPUT");
}

#[tokio::test]
async fn signing_out_or_a_new_password_ends_sessions_links_and_subscriptions() {
    let (_server, client) = start();
    let first = client.new_person("teacher", "EDITOR").await;
    let (second, third) =
        (client.sign_in("teacher", PHRASE).await, client.sign_in("teacher", PHRASE).await);
    let file = first.store("a", b"a").await;
    let mut events = first.follow("kind").await;
    client.rename(&file, "b").await;
    events.next().await;
    first.done("signOut").await;
    assert!(first.is_shut_out().await && !second.is_shut_out().await);
    assert_eq!(events.error_code().await, "UNAUTHENTICATED");
    assert_eq!(client.fetch(&file["downloadUrl"]).await.status(), 403);

    assert_eq!(
        second.refusal("changePassword(current: \"wrong\", new: \"another one\")").await,
        "FORBIDDEN"
    );
    second.done(format!("changePassword(current: {PHRASE:?}, new: \"another one\")")).await;
    assert!(third.is_shut_out().await && !second.is_shut_out().await);

    let reset = format!("resetPassword(personId: {}) {{ url }}", second.id().await);
    let (stale, link) = (client.mutate(&reset).await, client.mutate(&reset).await);
    assert!(
        client
            .query(format!("invitation(token: {}) {{ name }}", token_in(&stale["url"])))
            .await
            .is_null()
    );
    assert!(second.is_shut_out().await);
    // A browser that still has a dead cookie can sign in.
    let old = second.refusal("signIn(username: \"teacher\", password: \"another one\")").await;
    assert_eq!(old, "FORBIDDEN");
    client.accept(&link["url"], "ignored", "a third one").await;
    second.done("signIn(username: \"teacher\", password: \"a third one\")").await;
}

#[tokio::test]
async fn roles_and_removal_take_effect_at_once_but_spare_the_last_admin() {
    let (server, client) = start();
    let (head, deputy) =
        (client.new_person("head", "ADMIN").await, client.new_person("deputy", "ADMIN").await);
    let (head_id, deputy_id) = (head.id().await, deputy.id().await);
    let file = deputy.store("a", b"a").await;
    let kept_link = deputy.mutate("invitePerson(name: \"Spare\", role: ADMIN) { url }").await;
    assert_eq!(head.refusal(format!("resetPassword(personId: {head_id})")).await, "CONFLICT");
    let mut events = deputy.follow("kind").await;
    client.rename(&file, "b").await;
    events.next().await;

    head.done(format!("updatePerson(id: {deputy_id}, role: VIEWER, name: \"Former deputy\")"))
        .await;
    assert_eq!(events.error_code().await, "FORBIDDEN");
    assert_eq!(deputy.rename(&file, "c").await["error"]["code"], "FORBIDDEN");
    assert!(
        client
            .query(format!("invitation(token: {}) {{ name }}", token_in(&kept_link["url"])))
            .await
            .is_null()
    );
    assert_eq!(
        head.refusal(format!("updatePerson(id: {head_id}, role: EDITOR)")).await,
        "CONFLICT"
    );
    assert_eq!(head.refusal(format!("removePerson(id: {head_id})")).await, "CONFLICT");

    let link = server.run(&["org", "admin", "School", "Deputy"]);
    let deputy = client.accept(&link.into(), "", "recovered one").await;
    assert_eq!(deputy.query("viewer { role }").await["role"], "ADMIN");
    head.done(format!("removePerson(id: {deputy_id})")).await;
    assert!(deputy.is_shut_out().await);
    let uploader = head.query(format!("file(id: {}) {{ uploader {{ name }} }}", file["id"])).await;
    assert_eq!(uploader["uploader"]["name"], "Former deputy");

    client.accept(&server.run(&["org", "admin", "School"]).into(), "deputy", PHRASE).await;
    let people = head.query("people { totalCount nodes { username } }").await;
    assert_eq!(people["nodes"].each("/username"), json!([null, "deputy", "head", null]));
    assert_eq!(head.query("people(search: \"DEP\") { totalCount }").await["totalCount"], 1);
    server.other_organization();
    assert_has(server.fail(&["org", "admin", "Other school", "head"]), "no such person");
}

#[tokio::test]
async fn one_address_cannot_try_a_password_on_everyone() {
    let (_server, client) = start_with(&[("trusted_proxies", "10.0.0.0/8")]);
    for at in 0.. {
        let query = format!(
            "mutation {{ signIn(username: \"u{at}\", password: \"a\") {{ error {{ code }} }} }}"
        );
        let request = client
            .request(&query, json!({}))
            .header("X-Forwarded-For", format!("10.0.0.{}", at % 200));
        if only_field(answer(request).await.1)["error"]["code"] == "RATE_LIMITED" {
            return assert!(at >= 300);
        }
        assert!(at < 1000);
    }
}

#[tokio::test]
async fn a_request_that_is_held_open_does_not_outlast_its_credential() {
    let (_server, owner) = start();
    let query = "mutation { createApiKey(name: \"back door\", role: ADMIN) { secret } }";
    let as_json = json!({ "query": "{ people { totalCount } }" }).to_string().into_bytes();
    let as_form = [&preamble(query, json!({}), json!({})), END].concat();
    for (kind, body) in [("application/json", as_json), (MULTIPART, as_form)] {
        let admin = owner.new_key("ADMIN").await;
        let revoke = format!("revokeApiKey(id: {})", admin.id().await);
        let owner = owner.clone();
        let slowly = async_stream::stream! {
            yield Ok::<_, std::io::Error>(body[..5].to_vec());
            tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
            owner.done(revoke).await;
            yield Ok(body[5..].to_vec());
        };
        let request =
            admin.post().header("Content-Type", kind).body(reqwest::Body::wrap_stream(slowly));
        assert_has(answer(request).await.1, "UNAUTHENTICATED");
    }
}
