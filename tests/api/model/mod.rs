//! Random operations on Satchel and on a model of it, which must agree after each.

mod drive;

use std::collections::{BTreeSet, HashMap};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use self::drive::{Drive, Node, Parent, QUOTA, Refusal, VERSIONS};
use crate::support::*;

const NAMES: [&str; 4] = ["a", "A", "b", "卷"];

/// A content is known by its length.
fn bytes(size: usize) -> Vec<u8> {
    content(size as u64, size)
}

struct Run {
    client: Client,
    model: Drive,
    /// What Satchel last said of each of the model's things.
    seen: HashMap<usize, Value>,
    rng: StdRng,
}

impl Run {
    fn id(&self, at: Parent) -> Value {
        at.map_or(Value::Null, |at| self.seen[&at]["id"].clone())
    }

    fn pick(&mut self, test: impl Fn(&Node) -> bool) -> Option<Node> {
        Vec::from_iter(self.model.nodes.iter().filter(|it| test(it)))
            .choose(&mut self.rng)
            .copied()
            .cloned()
    }

    fn pick_folder(&mut self) -> Parent {
        self.pick(|it| !it.is_file()).filter(|_| self.rng.random_bool(0.75)).map(|it| it.number)
    }

    /// Does one thing to both. Gives what it was, what the model said and what Satchel said.
    async fn step(&mut self) -> (String, Refusal, Value) {
        let (to, name) = (self.pick_folder(), *NAMES.choose(&mut self.rng).unwrap());
        let (to_id, dice) = (self.id(to), self.rng.random_range(0..100));
        let wants_folder = self.rng.random_bool(0.5);
        let subject = self.pick(|it| {
            if dice >= 88 { it.contents.len() > 1 } else { it.is_file() != wants_folder }
        });
        let Some(it) = subject.filter(|_| dice >= 38) else {
            let (path, size) =
                (*["", "", "a"].choose(&mut self.rng).unwrap(), self.rng.random_range(0..24));
            let mode = *["KEEP_BOTH", "SKIP", "REPLACE", "REPLACE"].choose(&mut self.rng).unwrap();
            let more = format!("folderId: {to_id}, ifExists: {mode}");
            let told = self.client.put_with(&format!("{path}/{name}"), &bytes(size), &more).await;
            return (
                "upload".into(),
                self.model.upload(to, path, name, size, mode),
                told["error"]["code"].clone(),
            );
        };
        let (at, id, is_small) = (it.number, self.id(Some(it.number)), self.model.nodes.len() < 60);
        let (kind, into) = if it.is_file() { ("File", "folderId") } else { ("Folder", "parentId") };
        let version = self.rng.random_range(0..it.contents.len().max(2) - 1);
        let (version_id, model) = (&self.seen[&at]["versions"][version]["id"], &mut self.model);
        let (call, expected) = match dice {
            ..44 => (
                format!("createFolder(name: {name:?}, parentId: {to_id})"),
                model.create_folder(to, name),
            ),
            44..49 => (format!("rename{kind}(id: {id}, name: {name:?})"), model.rename(at, name)),
            49..58 => (format!("move{kind}s(ids: [{id}], {into}: {to_id})"), model.move_to(at, to)),
            58..62 if is_small => {
                (format!("copy{kind}s(ids: [{id}], {into}: {to_id})"), model.copy(at, to))
            }
            58..70 => (format!("delete{kind}s(ids: [{id}])"), model.trash(at)),
            70..78 => (format!("restore{kind}s(ids: [{id}])"), model.restore(at)),
            78..85 => (format!("purge{kind}s(ids: [{id}])"), model.purge(at)),
            85..87 => {
                let matching = model
                    .nodes
                    .iter()
                    .filter(|it| it.is_file() && it.name == "b" && model.is_within(it.parent, to));
                let done = Vec::from_iter(matching.map(|it| it.number))
                    .into_iter()
                    .try_for_each(|at| model.trash(at));
                (
                    format!(
                        "deleteMatchingFiles(filter: {{ search: \"b\", folder: {{ id: {to_id}, below: true }} }})"
                    ),
                    done,
                )
            }
            87 => ("emptyTrash".into(), model.empty_trash()),
            88..96 => {
                (format!("restoreVersion(id: {version_id})"), model.restore_version(at, version))
            }
            _ => (format!("purgeVersion(id: {version_id})"), model.purge_version(at, version)),
        };
        let told = self.client.refusal(&call).await;
        (call, expected, told)
    }

    /// Ids grow with creation as the model's numbers do, so the two lists match item by item.
    async fn compare(&mut self, context: &str) {
        assert_eq!(self.client.used_bytes().await, self.model.used(), "{context}");
        for (list, more) in
            [("folders", ""), ("files", "sha256 downloadUrl versions { id size downloadUrl }")]
        {
            let mut all = Vec::new();
            for trashed in [false, true] {
                let query = format!(
                    "{list}(first: 200, filter: {{ trashed: {trashed} }}) {{ nodes {{ id path trashedAt {more} }} }}"
                );
                let nodes = self.client.query(query).await["nodes"].take();
                assert!(
                    nodes.items().iter().all(|it| it["trashedAt"].is_string() == trashed),
                    "{context}"
                );
                all.extend(nodes.items().iter().cloned());
            }
            all.sort_by(|a, b| a["id"].text().cmp(b["id"].text()));
            let own = Vec::from_iter(
                self.model.nodes.iter().filter(|it| it.is_file() == (list == "files")),
            );
            let expected = own.iter().map(|it| {
                let (at, hash) =
                    (Some(it.number), it.contents.first().map(|size| sha256(&bytes(*size))));
                json!([self.model.path(at), self.model.is_trashed(at), hash, it.contents.get(1..)])
            });
            let actual = all.iter().map(|it| {
                json!([
                    it["path"],
                    it["trashedAt"].is_string(),
                    it["sha256"],
                    it.get("versions").map(|all| all.each("/size"))
                ])
            });
            assert_eq!(Value::from_iter(actual), Value::from_iter(expected), "{context}");
            self.seen.extend(own.iter().map(|it| it.number).zip(all));
        }
    }

    async fn compare_a_list_and_a_download(&mut self, context: &str) {
        let (top, [below, trashed, directly, files]) =
            (self.pick_folder(), self.rng.random::<[bool; 4]>());
        let filter = format!(
            "folder: {{ id: {}, below: {below} }}, trashed: {trashed}, trashedDirectly: {directly}",
            self.id(top)
        );
        let model = &self.model;
        let matching = model.nodes.iter().filter(|it| {
            let side = if trashed && directly {
                it.marked
            } else {
                model.is_trashed(Some(it.number)) == trashed
            };
            side && it.is_file() == files
                && if below { model.is_within(it.parent, top) } else { it.parent == top }
        });
        let mut expected = Vec::from_iter(matching.map(|it| model.path(Some(it.number))));
        expected.sort();
        assert_eq!(
            self.client.paths(if files { "files" } else { "folders" }, &filter).await,
            expected,
            "{context}: {filter}"
        );

        if let Some(file) =
            self.pick(Node::is_file).filter(|it| !self.model.is_trashed(Some(it.number)))
        {
            let seen = &self.seen[&file.number];
            for (link, size) in
                [seen].into_iter().chain(seen["versions"].items()).zip(file.contents)
            {
                self.client.assert_content(link, &bytes(size)).await;
            }
        }
    }
}

#[tokio::test]
async fn satchel_agrees_with_the_model() {
    let settings =
        [("versions.per_file", &*VERSIONS.to_string()), ("limits.query_cost", "1000000")];
    let mut outcomes = BTreeSet::new();
    for seed in 0..2 {
        let (mut server, client) = start_with(&settings);
        server.run(&["org", "quota", "School", &QUOTA.to_string()]);
        let mut run = Run {
            client,
            model: Drive::default(),
            seen: HashMap::new(),
            rng: StdRng::seed_from_u64(seed),
        };
        for step in 0..300 {
            let (call, expected, told) = run.step().await;
            let context = format!("seed {seed}, step {step}: {call}");
            assert_eq!(told.as_str(), expected.err(), "{context}");
            outcomes.insert((call.split('(').next().unwrap().to_owned(), expected.is_ok()));
            if step == 200 {
                server.restart(&mut run.client);
            }
            run.compare(&context).await;
            run.compare_a_list_and_a_download(&context).await;
        }
    }
    assert!(outcomes.len() >= 26, "too little was tried: {outcomes:?}");
}
