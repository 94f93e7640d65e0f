//! Three nodes behind a round-robin proxy, with clients at work while things are killed and cut.
//! `FAULTS` and `FAULT_SEED` make a longer or another run.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures::{SinkExt, StreamExt, future::join_all};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use reqwest::{Method, RequestBuilder, Response};
use tokio::{
    net::{TcpListener, TcpStream},
    task::{JoinSet, block_in_place},
    time::{sleep, timeout},
};
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};

use super::nodes::cluster;
use crate::support::*;

/// Long enough for any service to start again.
const OUTAGE: Duration = Duration::from_secs(240);

#[derive(Default)]
struct Proxy {
    targets: Mutex<Vec<String>>,
    connections: Mutex<JoinSet<()>>,
}

impl Proxy {
    /// Gives its address. It does not look whether a node is up.
    async fn start(self: Arc<Self>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            for turn in 0.. {
                let mut from = listener.accept().await.unwrap().0;
                let target = self.targets.lock().unwrap()[turn % 3]["http://".len()..].to_owned();
                let mut connections = self.connections.lock().unwrap();
                while connections.try_join_next().is_some() {}
                connections.spawn(async move {
                    if let Ok(mut to) = TcpStream::connect(target).await {
                        let _ = tokio::io::copy_bidirectional(&mut from, &mut to).await;
                    }
                });
            }
        });
        base
    }
}

/// Repeats a request until it is answered by a node that can serve it.
async fn insist<T>(
    request: impl Fn() -> RequestBuilder,
    read: impl AsyncFn(Response) -> Option<T>,
) -> T {
    let start = Instant::now();
    loop {
        if let Ok(response) = request().send().await {
            assert_ne!(response.status(), 500);
            if response.status() != 503
                && let Some(value) = read(response).await
            {
                return value;
            }
        }
        assert!(start.elapsed() < OUTAGE, "no answer to {:?}", request());
        sleep(Duration::from_millis(100)).await;
    }
}

async fn ask(request: impl Fn() -> RequestBuilder) -> Value {
    let read = async |response: Response| response.json::<Value>().await.ok();
    only_field(
        insist(request, async |it| {
            read(it).await.filter(|it| !it.to_string().contains("UNAVAILABLE"))
        })
        .await,
    )
}

fn bytes_of(seed: u64) -> Vec<u8> {
    content(
        seed,
        [SMALL, 90_000, SMALL, 300_000, 1_200_000][seed as usize % 5]
            * if seed % 97 == 4 { 8 } else { 1 },
    )
}

/// What a client has been told of a file.
struct Known {
    id: Value,
    seed: u64,
    name: String,
    trashed: bool,
}

async fn by_tus(client: &Client, name: &str, bytes: &[u8]) -> Value {
    let creation = || client.tus_creation(bytes.len(), &[("filename", name)]);
    let upload = insist(creation, async |it| Some(format!("/{}", header(&it, "location")))).await;
    loop {
        let head = insist(|| client.tus(Method::HEAD, &upload), async |it| Some(it)).await;
        if head.headers().contains_key("satchel-file-id") {
            return header(&head, "satchel-file-id").into();
        }
        let offset: usize = header(&head, "upload-offset").parse().unwrap();
        let piece = bytes[offset..bytes.len().min(offset + bytes.len() / 2 + 1)].to_vec();
        let _ = client.tus_patch(&upload, offset).body(piece).send().await;
    }
}

/// Gives the files that should be left, and for each file the changes that were answered.
async fn work(
    client: &Client,
    lane: u64,
    done: &AtomicBool,
    count: &AtomicUsize,
) -> (Vec<Known>, Vec<(Value, &'static str)>) {
    let (mut rng, mut files, mut changes) =
        (StdRng::seed_from_u64(lane), Vec::<Known>::new(), Vec::new());
    for seed in (lane * 1_000_000..).take_while(|_| !done.load(Relaxed)) {
        let (dice, at) =
            (rng.random_range(0..10), files.len().saturating_sub(rng.random_range(1..6)));
        let change = async |call: String| {
            ask(|| client.request(&format!("mutation {{ {call} {{ __typename }} }}"), json!({})))
                .await
        };
        match (dice, files.get_mut(at)) {
            (0, Some(file)) => {
                file.name = format!("卷 renamed {seed}");
                change(format!("renameFile(id: {}, name: {:?})", file.id, file.name)).await;
                changes.push((file.id.clone(), "RENAMED"));
            }
            (1 | 2, Some(file)) if file.trashed => {
                change(format!("purgeFiles(ids: [{}])", file.id)).await;
                changes.push((files.remove(at).id, "PURGED"));
            }
            (1 | 2, Some(file)) => {
                change(format!("deleteFiles(ids: [{}])", file.id)).await;
                file.trashed = true;
                changes.push((file.id.clone(), "TRASHED"));
            }
            (3 | 4, Some(file)) if !file.trashed => {
                let query = format!("{{ file(id: {}) {{ downloadUrl }} }}", file.id);
                let link = ask(|| client.request(&query, json!({}))).await["downloadUrl"].take();
                let got =
                    insist(|| client.get(link.text()), async |it| it.bytes().await.ok()).await;
                assert!(
                    got == bytes_of(file.seed),
                    "wrong bytes for {}: {:?}",
                    file.id,
                    got.slice(..got.len().min(200))
                );
            }
            _ => {
                // Some contents come from several clients at once.
                let (name, seed) =
                    (format!("卷 {seed}"), if dice == 5 { seed % 1_000_000 / 8 } else { seed });
                let (bytes, keyed) =
                    (bytes_of(seed), client.with_idempotency_key(&hex::encode(&name)));
                let id = match dice {
                    6 => by_tus(client, &name, &bytes).await,
                    _ => ask(|| keyed.multipart(batch(&[(&name, &bytes)]))).await[0]["file"]["id"]
                        .take(),
                };
                assert!(id.is_string());
                changes.push((id.clone(), "CREATED"));
                files.push(Known { id, seed, name, trashed: false });
            }
        }
        count.fetch_add(1, Relaxed);
        sleep(Duration::from_millis(100)).await;
    }
    (files, changes)
}

/// Follows the log through every break, until the folder that marks the end.
async fn follow(client: &Client, mut after: Value) -> Vec<(Value, String)> {
    let mut seen = Vec::new();
    loop {
        let session = async {
            let url = format!("{}/graphql", client.base.replace("http", "ws")).parse().unwrap();
            let request = ClientRequestBuilder::new(url).with_sub_protocol("graphql-transport-ws");
            let mut socket =
                tokio_tungstenite::client_async(request, client.connect().await).await.ok()?.0;
            let init = json!({ "type": "connection_init", "payload": { "authorization": format!("Bearer {}", client.key) } });
            socket.send(Message::text(init.to_string())).await.ok()?;
            socket.next().await?.ok()?;
            let query =
                format!("subscription {{ fileEvents(after: {after}) {{ cursor kind fileId }} }}");
            let start = json!({ "type": "subscribe", "id": "1", "payload": { "query": query } });
            socket.send(Message::text(start.to_string())).await.ok()?;
            loop {
                let message =
                    timeout(OUTAGE, socket.next()).await.expect("the log fell silent")?.ok()?;
                let Message::Text(text) = message else { continue };
                assert!(!text.contains("EXPIRED") && !text.contains("INTERNAL"), "{text}");
                let event = text.parse::<Value>().unwrap()["payload"]["data"]["fileEvents"].take();
                after = event["cursor"].as_str()?.into();
                match event["kind"].text() {
                    _ if event["fileId"].is_null() => return Some(()),
                    "STATUS_CHANGED" => {}
                    kind => seen.push((event["fileId"].clone(), kind.to_owned())),
                }
            }
        };
        if session.await.is_some() {
            return seen;
        }
        sleep(Duration::from_millis(100)).await;
    }
}

/// Gives how many of each kind there were. A service stays down while other faults go on.
async fn wreak(
    nodes: &mut [Server; 3],
    proxy: &Proxy,
    count: &AtomicUsize,
) -> HashMap<&'static str, usize> {
    let (mut rng, mut kinds) = (StdRng::seed_from_u64(number_in("FAULT_SEED", 1)), HashMap::new());
    let mut down = None;
    for turn in 0..number_in("FAULTS", 14) {
        let (before, start) = (count.load(Relaxed), Instant::now());
        while count.load(Relaxed) < before + 10 && start.elapsed() < Duration::from_secs(2) {
            sleep(Duration::from_millis(rng.random_range(1..60))).await;
        }
        let (dice, at) = (rng.random_range(0..40), rng.random_range(0..3));
        let drawn = match dice {
            ..18 => "node",
            18..30 => "connections",
            30..34 => "s3",
            34..37 => "mysql",
            37..39 => "rabbitmq",
            _ => "opensearch",
        };
        // Even a short run has each kind.
        let first = ["node", "opensearch", "connections", "mysql", "rabbitmq", "s3"];
        let kind = first.get(turn as usize).copied().unwrap_or(drawn);
        *kinds.entry(kind).or_default() += 1;
        let pause = Duration::from_millis(rng.random_range(0..1000));
        block_in_place(|| match kind {
            "connections" => proxy.connections.lock().unwrap().abort_all(),
            "node" => {
                nodes[at].kill();
                std::thread::sleep(pause);
                nodes[at].start();
                proxy.targets.lock().unwrap()[at].clone_from(&nodes[at].base);
            }
            // No node starts without it.
            "mysql" => drop((take_down(kind), std::thread::sleep(pause))),
            service => {
                drop(down.take());
                down = Some(take_down(service));
            }
        });
        if rng.random_bool(0.4) {
            block_in_place(|| drop(down.take()));
        }
    }
    block_in_place(|| drop(down));
    kinds
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn every_answered_operation_survives() {
    let (mut nodes, [direct, ..]) =
        cluster::<3>(&[("nightly.schedule", "*/7 * * * * *"), ("log.level", "warn")]).await;
    let proxy = Arc::new(Proxy::default());
    *proxy.targets.lock().unwrap() = nodes.iter().map(|node| node.base.clone()).collect();
    let mut client = Client::new(&proxy.clone().start().await, &direct.key);
    // Each request on a connection of its own, and so to the next node.
    client.http = reqwest::Client::builder()
        .no_proxy()
        .pool_max_idle_per_host(0)
        .timeout(PATIENCE)
        .build()
        .unwrap();
    let start = client.list(json!({})).await["eventCursor"].take();

    let (done, count) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let wreaking = {
        let (done, count, runtime) =
            (done.clone(), count.clone(), tokio::runtime::Handle::current());
        std::thread::spawn(move || {
            let kinds = runtime.block_on(wreak(&mut nodes, &proxy, &count));
            done.store(true, Relaxed);
            (nodes, kinds)
        })
    };
    let working = async {
        let lanes = join_all((1..=4).map(|lane| work(&client, lane, &done, &count))).await;
        ask(|| {
            client.request("mutation { ensureFolders(paths: [\"end\"]) { __typename } }", json!({}))
        })
        .await;
        lanes
    };
    let (lanes, followers) =
        tokio::join!(working, join_all([0; 2].map(|_| follow(&client, start.clone()))));
    let (nodes, kinds) = wreaking.join().unwrap();

    // Each subscriber saw each answered change once, in each client's order, and no other.
    assert_eq!(followers[0], followers[1]);
    assert_eq!(followers[0].len(), lanes.iter().map(|(_, changes)| changes.len()).sum::<usize>());
    for (_, changes) in &lanes {
        let own: HashSet<_> = changes.iter().map(|(id, _)| id).collect();
        let seen = followers[0].iter().filter(|(id, _)| own.contains(id));
        assert!(
            seen.map(|(id, kind)| (id, &**kind)).eq(changes.iter().map(|(id, kind)| (id, *kind)))
        );
    }

    let (client, files) =
        (nodes[0].client(&client.key), Vec::from_iter(lanes.iter().flat_map(|(files, _)| files)));
    let total = async |filter: Value| {
        client.list(json!({ "filter": filter, "first": 0 })).await["totalCount"].take()
    };
    for trashed in [false, true] {
        let expected = files.iter().filter(|file| file.trashed == trashed).count();
        // A lease that a killed node had is waited out.
        let start = Instant::now();
        while total(json!({ "trashed": trashed, "status": ["STORED"] })).await != expected {
            assert!(start.elapsed() < OUTAGE, "not all is stored");
            sleep(Duration::from_millis(500)).await;
        }
        let search = json!({ "filter": { "trashed": trashed, "search": "卷" }, "first": 0 });
        eventually("Elasticsearch answers", async || {
            client.list(search.clone()).await["engine"] == "ELASTICSEARCH"
        })
        .await;
        assert_eq!(client.list(search).await["totalCount"], expected);
    }
    for known in &files {
        let file = client.file(&json!({ "id": known.id })).await;
        assert_eq!(
            (file["name"].text(), file["trashedAt"].is_string()),
            (&*known.name, known.trashed)
        );
        assert_eq!(file["sha256"], sha256(&bytes_of(known.seed)));
        if !known.trashed {
            client.assert_content(&file, &bytes_of(known.seed)).await;
        }
    }
    assert_has(nodes[1].run(&["check", "--rehash"]), "All is well");
    println!("{kinds:?}: {} operations, {} files left", count.load(Relaxed), files.len());
}
