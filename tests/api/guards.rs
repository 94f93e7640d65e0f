//! Requests that are malformed, or that ask for too much.

use futures::SinkExt;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn costly_queries_are_refused_on_both_transports() {
    let (_server, client) = start();
    let doubling = repeat(25, |n| format!("fragment F{n} on Query {{ ...F{0} ...F{0} }}", n + 1))
        + "fragment F25 on Query { __typename }";
    let chain = repeat(1500, |n| format!("fragment F{n} on Query {{ ...F{} }}", n + 1));
    let brackets = "[".repeat(30_000);
    let no_variables = [
        (format!("{{ ...F0 }} {doubling}"), "limits.query_fields"),
        (format!("{{ __typename }} {doubling}"), "limits.query_fields"),
        (format!("{{ ...F0 }} {chain}"), "nested"),
        ("{ ...A } fragment A on Query { ...A }".to_owned(), "nested"),
        (format!("{{ file(id: {brackets}) }}"), "nested"),
        (format!("query($a: {brackets}) {{ a }}"), "nested"),
        (format!("{{ file(id: [\"\"\" \" {brackets}) }}"), "not closed"),
        ("{a".repeat(20_000), "nested"),
        (format!("{{ __typename }} #{}", "x".repeat(64 << 10)), "limits.query_text"),
        (format!("{{ {} }}", repeat(3000, |n| format!("a{n}: __typename"))), "limits.query_fields"),
        (
            format!("{{ {} }}", repeat(50, |n| format!("a{n}: files {{ totalCount }}"))),
            "limits.query_cost",
        ),
        (
            format!(
                "{{ files(first: 1000) {{ nodes {{ {} }} }} }}",
                repeat(300, |n| format!("a{n}: name"))
            ),
            "limits.query_cost",
        ),
        (
            format!("{{ files(first: 1000) {{ nodes {{ {}: name }} }} }}", "a".repeat(60_000)),
            "limits.query_cost",
        ),
        (
            format!(
                "{{ __schema {{ types {{ {} name {} }} }} }}",
                "fields { type { ".repeat(8),
                "} } ".repeat(8)
            ),
            "limits.query_cost",
        ),
        ("query($a: [Nope] = [1]) { __typename }".to_owned(), "Unknown type"),
        (
            "subscription { a: fileEvents { kind } b: fileEvents { kind } }".to_owned(),
            "exactly one",
        ),
    ];
    let copies = format!(
        "query($id: ID!) {{ {} }}",
        repeat(100, |n| format!("a{n}: file(id: $id) {{ id }}"))
    );
    let batch = "mutation($ids: [ID!]!) { deleteFiles(ids: $ids) { error { code } } }".to_owned();
    let cases =
        no_variables.into_iter().map(|(query, expected)| (query, json!({}), expected)).chain([
            (copies, json!({ "id": "x".repeat(1 << 20) }), "at each use"),
            (
                "subscription($a: String) { fileEvents(after: $a) { kind } }".to_owned(),
                json!({ "a": "x".repeat(1 << 20) }),
                "subscription's variables",
            ),
            (
                format!(
                    "{{ files(first: 1000) {{ edges {{ {} }} }} }}",
                    repeat(20, |n| format!("a{n}: cursor"))
                ),
                json!({}),
                "limits.query_cost",
            ),
            (batch, json!({ "ids": vec!["x"; 1001] }), "limits.batch_items"),
        ]);
    for (query, variables, expected) in cases {
        assert_has(client.error(&query, variables.clone()).await, expected);
        assert_has(client.subscribe(&query, variables).await.message().await, expected);
    }
    let in_strings = format!(
        "{{ files(filter: {{ search: \"\\\"{0}\" }}) {{ totalCount }} }} # {0}",
        "{".repeat(99)
    );
    assert_eq!(client.call(&in_strings, json!({})).await["totalCount"], 0);
}

#[tokio::test]
async fn malformed_requests() {
    let (server, client) = start();
    let post =
        |kind: &str, body: &str| client.post().header("Content-Type", kind).body(body.to_owned());
    let (json, query) = ("application/json", r#"{"query":"{ __typename }"}"#);
    let large = format!("{query}{}", " ".repeat(4 << 20));
    for (request, status, expected) in [
        (post(json, "{"), 400, "not valid JSON"),
        (post(json, "{}"), 400, "query"),
        (post(json, &format!("[{query}]")), 400, "one operation"),
        (
            post(json, &format!(r#"{{"query":"{{a}}","variables":{{"a":{}}}}}"#, "[".repeat(9999))),
            400,
            "recursion",
        ),
        (post(json, &large), 413, "4 MiB (limits.json_body)"),
        (server.client("").post().header("Content-Type", json).body(large.clone()), 401, "API key"),
        (post("text/plain", query), 415, "Content-Type"),
        (post("multipart/form-data", query), 400, "boundary"),
        (client.get("/graphql"), 400, "playground"),
        (client.get("/graphql?query=mutation{__typename}"), 405, "POST"),
        (
            client.with_idempotency_key(&"k".repeat(256)).multipart(batch(&[])),
            400,
            "Idempotency-Key",
        ),
        (post("application/json; charset=UTF-8", &format!("\u{FEFF}{query}\r\n")), 200, "Query"),
    ] {
        let answer = answer(request).await;
        assert_has(&answer.1, expected);
        assert_eq!(answer.0, status, "{expected}");
    }
}

/// The server's log is checked for panics when it is dropped.
#[tokio::test]
async fn mangled_queries_get_an_answer() {
    let (_server, client) = start();
    client.upload("a", b"a").await;
    let seeds = [
        "query Q ( $f : FileFilter = { search : \"a\" status : [ STORED ] } $n : Int = 1 ) { files ( filter : $f first : $n ) { nodes { ... F } } } fragment F on File { name @include ( if : true ) }",
        "mutation ( $ids : [ ID ! ] ! = [ \"a\" ] ) { deleteFiles ( ids : $ids ) { error { code } } ... on Mutation { instantUpload ( files : [ { name : \"a\" sha256 : \"a\" size : 1 } ] ) { file { id } } } }",
        "query ( $t : String ! = \"File\" ) { __type ( name : $t ) { fields ( includeDeprecated : true ) { name } } }",
    ];
    let odd = [
        "Nope",
        "File",
        "Upload",
        "FileOrder",
        "null",
        "$n",
        "$nope",
        "[ 1 ]",
        "{ }",
        "-1",
        "1e999",
        "99999999999999999999",
        "\"\\uD800\"",
        "\"\"\"\n \u{3000}é\n  卷\"\"\"",
        "@skip",
        "__typename",
        "subscription",
        "[ Nope ]",
        "",
    ];
    let values =
        [json!(null), json!(1.5), json!("a"), json!([[]]), json!({ "a": 1 }), json!(u64::MAX)];
    let rng = &mut StdRng::seed_from_u64(8);
    for _ in 0..3000 {
        let mut words: Vec<_> = seeds.choose(rng).unwrap().split(' ').collect();
        for _ in 0..rng.random_range(1..3) {
            let (at, own) = (rng.random_range(0..words.len()), *words.choose(rng).unwrap());
            words[at] = if rng.random_bool(0.8) { odd.choose(rng).unwrap() } else { own };
        }
        let name = *["f", "n", "ids", "t", "other"].choose(rng).unwrap();
        let (query, variables) = (words.join(" "), json!({ name: values.choose(rng) }));
        let response = client.request(&query, variables.clone()).send().await.unwrap();
        assert!(matches!(response.status().as_u16(), 200 | 406), "{query} {variables}");
    }
}

#[tokio::test]
async fn a_socket_runs_a_limited_number_of_operations() {
    let (_server, client) = start_with(&[("limits.subscriptions_per_socket", "2")]);
    let mut socket = client.socket().await;
    for id in ["1", "2", "3"] {
        socket.start(id, "subscription { fileEvents { kind } }", json!({})).await;
    }
    assert_has(socket.message().await, "limits.subscriptions_per_socket");
    assert_eq!(socket.message().await, json!({ "type": "complete", "id": "3" }));

    socket.send(json!({ "type": "complete", "id": "1" })).await;
    socket.start("4", "{ viewer { role } }", json!({})).await;
    while socket.message().await["payload"]["data"]["viewer"]["role"] != "ADMIN" {}
}

#[tokio::test]
async fn a_socket_is_closed_on_nonsense() {
    let (_server, client) = start();
    for text in
        ["{".to_owned(), json!({ "type": "长".repeat(200) }).to_string(), " ".repeat(5 << 20)]
    {
        let mut socket = client.socket().await;
        let _ = socket.0.send(text.into()).await;
        assert!(!socket.message().await["closed"].is_null());
    }
}

#[tokio::test]
async fn silent_clients_are_dropped_and_quiet_subscribers_are_not() {
    let (_server, client) = start_with(&[("limits.idle_time", "2s")]);
    let mut no_greeting = client.open_socket("graphql-transport-ws").await;
    let (mut deaf, mut quiet) = (client.socket().await, client.socket().await);
    let mut half_a_request = client.connect().await;
    half_a_request.write_all(b"POST /graphql HTTP/1.1\r\n").await.unwrap();

    // Reading answers the server's pings.
    let listening = tokio::time::timeout(std::time::Duration::from_secs(4), quiet.message());
    assert!(listening.await.is_err());
    quiet.start("1", "{ __typename }", json!({})).await;
    assert_eq!(quiet.next().await.unwrap(), "Query");

    assert_eq!(no_greeting.message().await["closed"], 4408);
    assert!(!deaf.message().await["closed"].is_null());
    let mut rest = Vec::new();
    tokio::time::timeout(PATIENCE, half_a_request.read_to_end(&mut rest)).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_subscription_keeps_nothing_that_it_does_not_use() {
    let (server, client) = start();
    let memory = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
        let kib = status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap();
        kib.parse::<u64>().unwrap() << 10
    };
    let (before, pad) = (memory(), json!({ "pad": "x".repeat(1 << 20) }));
    let mut socket = client.socket().await;
    for id in 0..100 {
        let payload = json!({ "query": "subscription { fileEvents { kind } }", "variables": pad, "extensions": pad });
        socket.send(json!({ "type": "subscribe", "id": id.to_string(), "payload": payload })).await;
    }
    socket.start("last", "{ __typename }", json!({})).await;
    socket.next().await;
    assert!(memory() < before + (70 << 20));

    let mut stranger = server.client("").subscribe("{ __typename }", pad).await;
    assert_eq!(stranger.message().await["closed"], 1009);
}

#[tokio::test]
async fn an_omitted_variable_leaves_the_default_and_hides_no_mistake() {
    let (_server, client) = start();
    client.upload("a", b"a").await;
    let query = "query($t: Boolean, $way: OrderDirection, $d: Disposition) {
        files(filter: { trashed: $t }, orderBy: { field: NAME, direction: $way }) { nodes { ...F } } }
        fragment F on File { downloadUrl(disposition: $d) }";
    assert!(client.call(query, json!({})).await["nodes"][0]["downloadUrl"].is_string());

    let misspelt =
        "query($e: [String!]) { files(filter: { serch: \"b\", extensions: $e }) { totalCount } }";
    assert_has(client.error(misspelt, json!({})).await, "serch");
}

#[tokio::test]
async fn a_failed_field_leaves_no_hole_in_a_querys_data() {
    let (_server, client) = start();
    let query = "{ viewer { id } files(after: \"x\") { totalCount } }";
    let (status, answer) = answer(client.request(query, json!({}))).await;
    assert_eq!(
        (status, answer.get("data"), &answer["errors"][0]["path"]),
        (200, Some(&Value::Null), &json!(["files"]))
    );
}
