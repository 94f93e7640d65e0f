//! Good requests with random damage, for each parser that is ours. None may get an answer that
//! blames the server, hang it, panic it or leave bytes behind. `FUZZ_ROUNDS` and `FUZZ_SEED` make a
//! longer or another run.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use reqwest::{Method, RequestBuilder};

use crate::support::*;

const WORDS: &[&str] = &[
    "\"",
    "\"\"\"",
    "\\",
    "\\u",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "!",
    "$",
    "$f",
    "...",
    "...F",
    "@skip(if: $f)",
    "#",
    "\r\n",
    "\r\n\r\n",
    "--cut-here",
    "--",
    ";",
    "=",
    ",",
    " ",
    ".",
    "/",
    "../",
    "%",
    "%22",
    "\0",
    "-1",
    "0",
    "99999999999999999999",
    "1e999",
    "2147483647",
    "null",
    "true",
    "__typename",
    "__schema",
    "on",
    "filename*=UTF-8''",
    "variables.f.0",
    "长",
    "😀",
    "\u{FEFF}",
];

struct Fuzzer {
    rng: StdRng,
    rounds: u64,
}

impl Fuzzer {
    fn new() -> Self {
        Self {
            rng: StdRng::seed_from_u64(number_in("FUZZ_SEED", 0)),
            rounds: number_in("FUZZ_ROUNDS", 400),
        }
    }

    fn damage(&mut self, good: impl AsRef<[u8]>) -> Vec<u8> {
        let (rng, mut bytes) = (&mut self.rng, good.as_ref().to_vec());
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(start + [0, 1, 2, 8, 60].choose(rng).unwrap());
            let with = match rng.random_range(0..7) {
                0 => vec![],
                1 => vec![rng.random(); end - start],
                2 => vec![0xFF; end - start],
                3 => bytes[start..end].repeat(*[2, 3, 40].choose(rng).unwrap()),
                4 => bytes[rng.random_range(0..=start)..start].to_vec(),
                _ => WORDS.choose(rng).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(start..end, with);
        }
        bytes
    }

    fn damage_text(&mut self, good: &str) -> String {
        String::from_utf8_lossy(&self.damage(good)).into()
    }

    /// Mostly what it stands for, so that the damage gets past the decoding.
    fn damage_token(&mut self, good: &str) -> String {
        match self.rng.random_bool(0.8) {
            true => BASE64_URL_SAFE_NO_PAD
                .encode(self.damage(BASE64_URL_SAFE_NO_PAD.decode(good).unwrap())),
            false => self.damage_text(good),
        }
    }
}

async fn withstands(request: RequestBuilder, input: impl AsRef<[u8]>) -> (u16, String) {
    let input = String::from_utf8_lossy(input.as_ref());
    let response = request.send().await.unwrap_or_else(|error| panic!("{error}: {input:?}"));
    let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
    assert!(status < 500 && !text.contains("\"INTERNAL\""), "{status} {text:.300}: {input:?}");
    (status, text)
}

#[tokio::test]
async fn multipart_bodies() {
    let ((server, client), mut fuzzer) = (start_with(&[("log.level", "warn")]), Fuzzer::new());
    let query = "mutation($f:[Upload!]!){uploadFiles(files:$f){error{code}}}";
    let start = preamble(
        query,
        json!({ "f": [null, null] }),
        json!({ "0": ["variables.f.0"], "1": ["variables.f.1"] }),
    );
    let files = [
        part("name=\"0\"; filename=\"a/卷.pdf\"", "one"),
        part("name=\"1\"; filename*=UTF-8''%E5%8D%B7", "two"),
    ];
    let (good, mut taken) = ([&start, &files.concat(), END].concat(), 0);
    for _ in 0..fuzzer.rounds {
        let body = fuzzer.damage(&good);
        taken += u64::from(withstands(client.multipart(body.clone()), body).await.0 == 200);
    }
    assert!((1..fuzzer.rounds).contains(&taken));
    client.done("deleteMatchingFiles(filter: {})").await;
    client.done("emptyTrash").await;
    server.assert_no_bytes_left().await;
}

#[tokio::test]
async fn queries() {
    let ((_server, client), mut fuzzer) = (start_with(&[("log.level", "warn")]), Fuzzer::new());
    client.put("a/卷", b"a").await;
    let good = [
        "query Q($n: Int = 2, $f: Boolean! = false, $o: FileOrder) { a: files(first: $n, offset: 0, orderBy: $o, \
         filter: { search: \"\"\"卷\"\"\", extensions: [\"\\u0041\"], folder: {} }) { ...F } ... on Query { viewer { id } } } \
         fragment F on FileConnection { totalCount nodes @skip(if: $f) { path versions { id } } } # end",
        "mutation($f: [InstantUploadInput!]! = []) { instantUpload(files: $f) { outcome } \
         ensureFolders(paths: [\"a/b\"]) { folder { breadcrumbs { name } } } }",
        "{ __type(name: \"File\") { fields { name } } folders(first: 1, offset: 0) { totalCount } \
         auditTrail(first: 1, filter: { after: \"2030-01-01T00:00:00Z\" }) { nodes { at } } }",
    ];
    let mut ran = 0;
    for round in 0..fuzzer.rounds as usize {
        let query = fuzzer.damage_text(good[round % 3]);
        let variables = fuzzer.damage(r#"{"n":1,"o":{"field":"NAME"}}"#);
        let variables: Value = serde_json::from_slice(&variables).unwrap_or(json!({}));
        let told =
            withstands(client.request(&query, variables.clone()), format!("{query} {variables}"))
                .await
                .1;
        ran += u64::from(!told.contains("errors"));
    }
    assert!((1..fuzzer.rounds).contains(&ran));
}

#[tokio::test]
async fn cursors() {
    let ((_server, client), mut fuzzer) = (start_with(&[("log.level", "warn")]), Fuzzer::new());
    client.put("a/卷", b"a").await;
    let lists = [
        "files(orderBy: { field: NAME }",
        "files(orderBy: { field: SIZE }, filter: { search: \"卷\" }",
        "files(orderBy: { field: UPDATED_AT }",
        "folders(offset: 0",
        "auditTrail(first: 1",
    ];
    for list in lists {
        let good = client.query(format!("{list}) {{ pageInfo {{ endCursor }} }}")).await;
        for _ in 0..fuzzer.rounds / 5 {
            let cursor = fuzzer.damage_token(good["pageInfo"]["endCursor"].text());
            let query = format!(
                "query($c: String) {{ {list}, after: $c) {{ pageInfo {{ hasPreviousPage }} }} }}"
            );
            withstands(client.request(&query, json!({ "c": cursor })), cursor).await;
        }
    }
    let (good, mut socket) =
        (client.list(json!({})).await["eventCursor"].take(), client.socket().await);
    for round in 0..fuzzer.rounds / 5 {
        let (id, cursor) = (round.to_string(), fuzzer.damage_token(good.text()));
        socket
            .start(
                &id,
                "subscription($c: String) { fileEvents(after: $c) { kind } }",
                json!({ "c": cursor }),
            )
            .await;
        socket.start("probe", "{ viewer { id } }", json!({})).await;
        loop {
            let message = socket.message().await;
            assert!(
                message["closed"].is_null() && !message.to_string().contains("INTERNAL"),
                "{cursor}: {message}"
            );
            if message["id"] == "probe" && message["type"] == "complete" {
                break socket.send(json!({ "type": "complete", "id": id })).await;
            }
        }
    }
}

#[tokio::test]
async fn signed_links() {
    let ((_server, client), mut fuzzer) = (start_with(&[("log.level", "warn")]), Fuzzer::new());
    let file = client.put("a", b"the content").await;
    let share = client
        .mutate(format!("createShareLink(fileId: {}) {{ shareLink {{ url }} }}", file["id"]))
        .await;
    let (link, share) =
        (&file["downloadUrl"].text()["/download/".len()..], token_in(&share["shareLink"]["url"]));
    let visitor = client.nobody();
    for _ in 0..fuzzer.rounds {
        let token = fuzzer.damage_token(link);
        let escaped =
            percent_encoding::utf8_percent_encode(&token, percent_encoding::NON_ALPHANUMERIC);
        let told = withstands(client.get(&format!("/download/{escaped}")), &token).await.1;
        assert_eq!(told == "the content", token == link, "{token}");

        let token = fuzzer.damage_token(share.text());
        let query = "query($t: String!) { shared(token: $t) { files { name } } }";
        let told = withstands(visitor.request(query, json!({ "t": token })), &token).await.1;
        assert_eq!(told.contains("name"), token.trim() == share, "{token}");
    }
}

#[tokio::test]
async fn tus_metadata() {
    let ((_server, client), mut fuzzer) = (start_with(&[("log.level", "warn")]), Fuzzer::new());
    let (hash, mut taken) = (sha256(b""), 0);
    let good = [
        ("filename", "卷.pdf"),
        ("folderPath", "a/b"),
        ("modifiedAt", "2001-02-03T04:05:06+08:00"),
        ("ifExists", "SKIP"),
        ("sha256", &hash),
    ];
    for round in 0..fuzzer.rounds as usize {
        let pairs = good.iter().enumerate().map(|(at, (key, value))| {
            let value =
                if at == round % 6 { fuzzer.damage(value) } else { value.as_bytes().to_vec() };
            format!("{key} {}", base64::prelude::BASE64_STANDARD.encode(value))
        });
        let mut metadata = Vec::from_iter(pairs).join(",").into_bytes();
        if round % 6 == 5 {
            metadata = fuzzer.damage(metadata);
            metadata.retain(|byte| !byte.is_ascii_control());
        }
        let request = client
            .tus(Method::POST, "/tus")
            .header("Upload-Length", 0)
            .header("Upload-Metadata", &metadata[..]);
        taken += u64::from(withstands(request, metadata).await.0 == 201);
    }
    assert!((1..fuzzer.rounds).contains(&taken));
    for bundle in ["exportFiles", "archiveFiles"] {
        client.bytes(&client.bundle(bundle, json!({ "filter": {} }), "").await["url"]).await;
    }
}
