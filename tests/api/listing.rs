//! Lists and search, against a naive model of them.

use std::collections::HashSet;

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::support::*;

/// What names are made of: as written, folded, in pinyin and in initials.
const PIECES: [[&str; 4]; 16] = [
    ["数", "数", "shu", "s"],
    ["学", "学", "xue", "x"],
    ["试", "试", "shi", "s"],
    ["卷", "卷", "juan", "j"],
    ["a", "a", "a", "a"],
    ["S", "s", "s", "s"],
    ["Ａ", "a", "a", "a"],
    ["Ü", "ü", "ü", "ü"],
    ["U\u{308}", "ü", "ü", "ü"],
    ["%", "%", "%", "%"],
    ["_", "_", "_", "_"],
    ["*", "*", "*", "*"],
    ["（", "(", "(", "("],
    ["1", "1", "1", "1"],
    ["２", "2", "2", "2"],
    ["😀", "😀", "😀", "😀"],
];

pub fn spell(rng: &mut StdRng, most: usize) -> [String; 4] {
    let pieces: Vec<_> =
        (0..rng.random_range(1..=most)).map(|_| PIECES.choose(rng).unwrap()).collect();
    [0, 1, 2, 3].map(|form| pieces.iter().map(|piece| piece[form]).collect())
}

pub fn new_name(rng: &mut StdRng) -> [String; 4] {
    let extension = *["", ".PDF", ".pdf", ".doc"].choose(rng).unwrap();
    let [written, forms @ ..] = spell(rng, 5);
    let [a, b, c] = forms.map(|form| form + &extension.to_lowercase());
    [written + extension, a, b, c]
}

struct Known {
    file: Value,
    name: [String; 4],
}

/// Files of three sizes, of which one stays QUEUED.
async fn populate(server: &Server, client: &Client, rng: &mut StdRng) -> (Vec<Known>, Outage) {
    let mut sources = vec![client.store("x", b"1").await, client.store("x", b"22").await];
    let outage = server.take_store_away();
    sources.push(client.upload("x", b"333").await);
    let names: Vec<_> = (0..120).map(|_| new_name(rng)).collect();
    let input = |name: &[String; 4]| {
        let source = sources.choose(rng).unwrap();
        json!({ "name": name[0], "sha256": source["sha256"], "size": source["size"] })
    };
    let files = client.instant(names.iter().map(input).collect()).await.each("/file");
    for source in &sources {
        client.destroy(source).await;
    }
    (
        files.items().iter().cloned().zip(names).map(|(file, name)| Known { file, name }).collect(),
        outage,
    )
}

async fn change_something(client: &Client, known: &mut Vec<Known>, rng: &mut StdRng) {
    let at = rng.random_range(0..known.len());
    let Known { file, name } = &mut known[at];
    match rng.random_range(0..5) {
        0 => *file = client.change("deleteFiles", &[file]).await[0]["file"].take(),
        1 => *file = client.change("restoreFiles", &[file]).await[0]["file"].take(),
        2 => {
            *name = new_name(rng);
            *file = client.rename(file, &name[0]).await["file"].take();
        }
        3 => {
            let name = new_name(rng);
            let file = client.copies(file, &name[..1]).await[0]["file"].take();
            known.push(Known { file, name });
        }
        _ => client.destroy(&known.remove(at).file).await,
    }
}

/// A random filter, and the files that it should match, oldest first.
fn random_filter<'a>(known: &'a [Known], rng: &mut StdRng) -> (Value, Vec<&'a Value>) {
    let (pinyin, trashed) = (rng.random_bool(0.5), rng.random_bool(0.15));
    let mut word = |_| {
        let forms = spell(rng, 2);
        match rng.random_range(0..4) {
            0 | 1 => (forms[0].clone(), forms[1].clone()),
            form => (forms[form].to_uppercase(), forms[form].clone()),
        }
    };
    let mut words: Vec<_> = (0..2).map(&mut word).collect();
    words.truncate(*[0, 0, 1, 1, 1, 2].choose(rng).unwrap());
    let extension = rng.random_bool(0.2).then(|| *["pdf", ""].choose(rng).unwrap());
    let status = rng.random_bool(0.2).then(|| *["QUEUED", "STORED"].choose(rng).unwrap());
    let mut time =
        || rng.random_bool(0.15).then(|| known.choose(rng).unwrap().file["updatedAt"].text());
    let (after, before) = (time(), time());

    let matches = |Known { file, name }: &&Known| {
        let forms = &name[1..if pinyin { 4 } else { 2 }];
        words.iter().all(|(_, word)| forms.iter().any(|form| form.contains(word)))
            && file["trashedAt"].is_string() == trashed
            && extension.is_none_or(|it| file["extension"] == it)
            && status.is_none_or(|it| file["status"] == it)
            && after.is_none_or(|it| file["updatedAt"].text() > it)
            && before.is_none_or(|it| file["updatedAt"].text() < it)
    };
    let filter = json!({
        "search": Vec::from_iter(words.iter().map(|it| &*it.0)).join("\u{3000} "),
        "pinyin": pinyin,
        "trashed": trashed,
        "extensions": extension.map(|it| [format!(".{}", it.to_uppercase())]),
        "status": status.map(|it| [it, "FAILED"]),
        "updatedAfter": after,
        "updatedBefore": before,
    });
    (filter, known.iter().filter(matches).map(|it| &it.file).collect())
}

pub fn random_order(rng: &mut StdRng) -> Value {
    let field = ["CREATED_AT", "UPDATED_AT", "NAME", "SIZE"].choose(rng).unwrap();
    json!({ "field": field, "direction": (["ASC", "DESC"].choose(rng).unwrap()) })
}

#[tokio::test]
async fn filters_orders_and_pages_agree_with_the_model() {
    let (server, client) = start();
    let rng = &mut StdRng::seed_from_u64(5);
    let (mut known, _outage) = populate(&server, &client, rng).await;
    let mut paged = 0;
    for _ in 0..200 {
        change_something(&client, &mut known, rng).await;
        let ((filter, mut expected), order) = (random_filter(&known, rng), random_order(rng));
        match order["field"].text() {
            "UPDATED_AT" => expected.sort_by_key(|file| file["updatedAt"].text()),
            "SIZE" => expected.sort_by_key(|file| file["size"].as_u64()),
            "NAME" => {
                // The order of names has its own test. Here a filter must only leave it alone.
                let all = json!({ "filter": { "trashed": filter["trashed"] }, "orderBy": { "field": "NAME" }, "first": 1000 });
                let all = client.list(all).await["nodes"].each("/id");
                expected.sort_by_key(|file| all.items().iter().position(|id| *id == file["id"]));
            }
            _ => {}
        }
        if order["direction"] == "DESC" {
            expected.reverse();
        }
        let ids: Vec<_> = expected.iter().map(|file| file["id"].clone()).collect();
        let mut request = json!({ "filter": filter, "orderBy": order });
        request["first"] = json!(1000);
        let all = client.list(request.clone()).await;
        assert_eq!(all["nodes"].each("/id").items(), ids, "{request}");
        if ids.len() < 2 {
            continue;
        }

        paged += 1;
        let (size, offset, at) =
            (rng.random_range(0..8), rng.random_range(0..3), rng.random_range(0..ids.len()));
        let cursor = rng.random_bool(0.7).then(|| &all["edges"][at]["cursor"]);
        request["offset"] = json!(offset);
        let window = if rng.random_bool(0.5) {
            (request["first"], request["after"]) = (json!(size), json!(cursor));
            let start = ids.len().min(cursor.map_or(0, |_| at + 1) + offset);
            start..ids.len().min(start + size)
        } else {
            (request["first"], request["last"], request["before"]) =
                (Value::Null, json!(size), json!(cursor));
            let end = cursor.map_or(ids.len(), |_| at).saturating_sub(offset);
            end.saturating_sub(size)..end
        };
        let page = client.list(request.clone()).await;
        assert_eq!(page["nodes"].each("/id").items(), &ids[window.clone()], "{request}");
        assert_eq!(page["totalCount"], ids.len(), "{request}");
        assert_eq!(page["pageInfo"]["hasPreviousPage"], window.start > 0, "{request}");
        assert_eq!(page["pageInfo"]["hasNextPage"], window.end < ids.len(), "{request}");
    }
    assert!(paged > 80, "only {paged} filters matched enough");
}

#[tokio::test]
async fn paging_while_files_change_repeats_and_skips_none() {
    let (server, client) = start();
    let rng = &mut StdRng::seed_from_u64(6);
    let (mut known, _outage) = populate(&server, &client, rng).await;
    for round in 0..12 {
        // With a condition the search engine answers, and without one the database.
        let filter = json!({ "status": (round % 2 == 0).then_some(["QUEUED", "STORED"]) });
        let [size, cursor, edge, more] = match round % 3 {
            0 => ["last", "before", "startCursor", "hasPreviousPage"],
            _ => ["first", "after", "endCursor", "hasNextPage"],
        };
        let mut request = json!({ "filter": filter, "orderBy": random_order(rng), size: 9 });
        let before = client.list(json!({ "first": 1000 })).await["nodes"].clone();
        let mut seen = Vec::new();
        loop {
            let page = client.list(request.clone()).await;
            seen.extend(page["nodes"].each("/id").items().to_vec());
            if page["pageInfo"][more] == false {
                break;
            }
            request[cursor] = page["pageInfo"][edge].clone();
            change_something(&client, &mut known, rng).await;
        }
        let is_untouched = |old: &&Value| {
            known
                .iter()
                .any(|it| it.file["id"] == old["id"] && it.file["revision"] == old["revision"])
        };
        for file in before.items().iter().filter(is_untouched) {
            assert_eq!(seen.iter().filter(|id| **id == file["id"]).count(), 1, "{request}");
        }
    }
}

#[tokio::test]
async fn names_sort_as_people_sort_them() {
    let (_server, client) = start();
    let sorted = [
        "2.doc",
        "10.doc",
        "安全.doc",
        "Biology.doc",
        "第2课.doc",
        "第10课.doc",
        "数学.doc",
        "音乐.doc",
    ];
    let mut shuffled = sorted;
    shuffled.shuffle(&mut StdRng::seed_from_u64(7));
    client.upload_all(&shuffled.map(|name| (name, &b""[..]))).await;
    for filter in [json!({}), json!({ "search": "doc", "engine": "ELASTICSEARCH" })] {
        let page = client.list(json!({ "filter": filter, "orderBy": { "field": "NAME" } })).await;
        assert_eq!(page["nodes"].each("/name"), json!(sorted));
    }
    assert_eq!(
        client.names(json!({ "search": "yinyue", "pinyin": true })).await,
        json!(["音乐.doc"])
    );
    assert_eq!(client.names(json!({ "search": "yinyue" })).await, json!([]));
    assert_eq!(client.names(json!({ "search": "\\" })).await, json!([]));
}

#[tokio::test]
async fn search_is_right_from_the_first_request_after_a_restart() {
    let (mut server, mut client) = start();
    let source = client.upload("a", b"a").await;
    // More than the engine keeps in one segment.
    let query =
        "mutation($f: [InstantUploadInput!]!) { instantUpload(files: $f) { error { code } } }";
    for batch in 0..9 {
        let input = |at| json!({ "name": format!("卷{}", 1000 * batch + at), "sha256": source["sha256"], "size": 1 });
        client.call(query, json!({ "f": Value::from_iter((0..1000).map(input)) })).await;
    }
    server.restart(&mut client);

    let expected: Vec<_> =
        (0..9000).rev().map(|at| format!("卷{at}")).filter(|it| it.contains("77")).collect();
    let query =
        "query($after: String) { files(filter: { search: \"77\" }, first: 40, after: $after) {
        nodes { name } pageInfo { endCursor } } }";
    let mut after = Value::Null;
    for names in expected.chunks(40) {
        let page = client.call(query, json!({ "after": after })).await;
        assert_eq!(page["nodes"].each("/name"), json!(names));
        after = page["pageInfo"]["endCursor"].clone();
    }
    let page = client
        .list(
            json!({ "filter": { "search": "卷" }, "orderBy": { "field": "NAME" }, "offset": 5000 }),
        )
        .await;
    assert_eq!((&page["totalCount"], page["nodes"][0]["name"].text()), (&json!(9000), "卷5000"));
    assert_eq!(page["nodes"].items().len(), 50);
}

#[tokio::test]
async fn bad_paging_arguments() {
    let (_server, client) = start();
    client.upload("a", b"a").await;
    let cursor = client.list(json!({})).await["pageInfo"]["endCursor"].clone();
    for (arguments, expected) in [
        ("first: -1", "negative"),
        ("offset: -1", "negative"),
        ("first: 1001", "at most 1000"),
        ("first: 1, last: 1", "not both"),
        ("after: \"nonsense\"", "cursor"),
        (&format!("before: {cursor}, orderBy: {{ field: SIZE }}"), "cursor"),
        (&format!("filter: {{ search: \"{}\" }}", "a".repeat(600)), "at most 510"),
        ("filter: { updatedAfter: \"yesterday\" }", "with its zone"),
    ] {
        assert_has(
            client.error(&format!("{{ files({arguments}) {{ totalCount }} }}"), json!({})).await,
            expected,
        );
    }
    assert_eq!(
        client.list(json!({ "offset": i32::MAX, "filter": { "search": "a" } })).await["nodes"],
        json!([])
    );
}

#[tokio::test]
async fn the_statements_for_a_page_do_not_grow_with_its_length() {
    let (server, client) = start_with(&[("log.level", "info,sqlx=debug"), ("log.format", "json")]);
    let source = client.store("a", b"a").await;
    for folder in 0..20 {
        let user = client.new_token(&format!("user: \"{folder}\", role: EDITOR")).await;
        let input = json!({ "name": "a", "folderPath": folder.to_string(), "sha256": source["sha256"], "size": 1 });
        user.instant(vec![input; 50].into()).await;
    }
    client.names(json!({ "search": "a" })).await;
    for filter in ["{}", "{ search: \"a\" }"] {
        let mut counts = HashSet::new();
        for size in [1, 50, 999] {
            let query = format!(
                "{{ files(first: {size}, filter: {filter}) {{ totalCount
                    nodes {{ {FILE} organization {{ name usedBytes }} uploader {{ name }} folder {{ id }} }}
                    edges {{ node {{ organization {{ id }} }} }} }} }}"
            );
            let id = uuid::Uuid::now_v7().to_string();
            let page = only_field(
                answer(client.request(&query, json!({})).header("X-Request-Id", &id)).await.1,
            );
            assert_eq!(page["nodes"].each("/organization/name"), json!(vec!["School"; size]));

            let lines = |with: &str| {
                server.log().lines().filter(|it| it.contains(&id) && it.contains(with)).count()
            };
            eventually("the request is logged", async || lines("answered") == 1).await;
            counts.insert(lines("\"summary\":\"SELECT"));
        }
        assert!(matches!(Vec::from_iter(&counts)[..], [2..=4]), "{filter}: {counts:?}");
    }
}
