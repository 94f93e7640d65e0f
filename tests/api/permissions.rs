//! Every root field and route, tried by every kind of caller.

use reqwest::Method;

use self::Open::*;
use crate::support::*;

/// Whom a thing is open to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Open {
    Anyone,
    Members,
    Editors,
    Admins,
    ApiKeys,
    People,
}

/// Words in capitals after `@` stand for the ids and tokens of [`fixture`]. Signing out is last.
const TABLE: &[(Open, &str)] = &[
    (Anyone, "{ invitation(token: @INVITATION) { name } }"),
    (Anyone, "{ shared(token: @TOKEN) { files { name } !E } }"),
    (Anyone, "mutation { unlockShare(token: @TOKEN, passcode: \"\") { !E } }"),
    (Anyone, "mutation { signIn(username: \"viewer\", password: \"correct horse\") { !E } }"),
    (
        Anyone,
        "mutation { acceptInvitation(token: @INVITATION, username: @PERSON, password: @PERSON) { !E } }",
    ),
    (Members, "{ viewer { name organization { name } } }"),
    (Members, "{ server { maxFileSize } }"),
    (Members, "{ file(id: @FILE) { path versions { id } } }"),
    (Members, "{ files { nodes { path } } }"),
    (Members, "{ files(filter: { folder: { id: @FOLDER, below: true } }) { nodes { path } } }"),
    (Members, "{ filesAt(folderId: @FOLDER, paths: [\"secret\"]) { path } }"),
    (Members, "{ folder(id: @FOLDER) { path } }"),
    (Members, "{ folders(filter: { folder: { id: @FOLDER } }) { nodes { path } } }"),
    (Members, "mutation { exportFiles(selection: { ids: [@FILE] }) { !E } }"),
    (Members, "mutation { archiveFiles(selection: { folderIds: [@FOLDER] }) { !E } }"),
    (Members, "subscription { uploadStatus(fileId: @FILE) { path } }"),
    // Refused for its key, which shows that the caller was let in.
    (Members, "subscription { uploadProgress(key: \"\") { name } }"),
    (Members, "subscription { fileEvents(after: @CURSOR) { folder { path } } }"),
    (Editors, "mutation($f: Upload!) { uploadFile(file: $f, folderId: @FOLDER) { !E } }"),
    (Editors, "mutation($f: Upload!) { uploadFiles(files: [$f], folderId: @FOLDER) { !E } }"),
    (
        Editors,
        "mutation { instantUpload(folderId: @FOLDER, files: [{ name: \"a\", size: 3, sha256: @HASH }]) { !E } }",
    ),
    (Editors, "mutation { renameFile(id: @FILE, name: \"a\") { !E } }"),
    (Editors, "mutation { moveFiles(ids: [@FILE]) { !E } }"),
    (Editors, "mutation { copyFiles(ids: [@FILE]) { !E } }"),
    (Editors, "mutation { deleteFiles(ids: [@FILE]) { !E } }"),
    (Editors, "mutation { restoreFiles(ids: [@BINNED]) { !E } }"),
    (Editors, "mutation { purgeFiles(ids: [@BINNED]) { !E } }"),
    (Editors, "mutation { retryFiles(ids: [@FILE]) { !E } }"),
    (Editors, "mutation { moveMatchingFiles(filter: { folder: { id: @FOLDER } }) { count !E } }"),
    (Editors, "mutation { deleteMatchingFiles(filter: { folder: { id: @FOLDER } }) { count !E } }"),
    (Editors, "mutation { restoreMatchingFiles(filter: { folder: { id: @BIN } }) { count !E } }"),
    (Editors, "mutation { purgeMatchingFiles(filter: { folder: { id: @BIN } }) { count !E } }"),
    (Editors, "mutation { emptyTrash { !E } }"),
    (Editors, "mutation { createFolder(name: \"a\", parentId: @FOLDER) { !E } }"),
    (Editors, "mutation { ensureFolders(paths: [\"a\"], parentId: @FOLDER) { !E } }"),
    (Editors, "mutation { renameFolder(id: @FOLDER, name: @FOLDER) { !E } }"),
    (Editors, "mutation { moveFolders(ids: [@FOLDER]) { !E } }"),
    (Editors, "mutation { copyFolders(ids: [@FOLDER]) { !E } }"),
    (Editors, "mutation { deleteFolders(ids: [@FOLDER]) { !E } }"),
    (Editors, "mutation { restoreFolders(ids: [@BIN]) { !E } }"),
    (Editors, "mutation { purgeFolders(ids: [@BIN]) { !E } }"),
    (Editors, "mutation { restoreVersion(id: @VERSION) { !E } }"),
    (Editors, "mutation { purgeVersion(id: @VERSION) { !E } }"),
    (Editors, "{ shareLinks(fileId: @FILE) { nodes { file { path } } } }"),
    (Editors, "mutation { createShareLink(fileId: @FILE) { !E } }"),
    (Editors, "mutation { createShareLink(folderId: @FOLDER) { !E } }"),
    (Editors, "mutation { revokeShareLink(id: @SHARE) { !E } }"),
    (Admins, "{ people { nodes { name } } }"),
    (Admins, "{ apiKeys { nodes { name } } }"),
    (Admins, "{ auditTrail(filter: { subjectId: @FILE }) { nodes { subjectName } } }"),
    (Admins, "mutation { invitePerson(name: \"a\", role: ADMIN) { !E } }"),
    (Admins, "mutation { resetPassword(personId: @PERSON) { !E } }"),
    (Admins, "mutation { updatePerson(id: @PERSON, role: ADMIN) { !E } }"),
    (Admins, "mutation { removePerson(id: @PERSON) { !E } }"),
    (Admins, "mutation { createApiKey(name: \"a\", role: ADMIN) { !E } }"),
    (Admins, "mutation { revokeApiKey(id: @KEY) { !E } }"),
    (ApiKeys, "mutation { createToken(user: \"a\", role: VIEWER) { !E } }"),
    (
        People,
        "mutation { changePassword(current: \"correct horse\", new: \"correct horse\") { !E } }",
    ),
    (People, "mutation { signOut { !E } }"),
];

type Fixture = Vec<(&'static str, Value)>;

/// New things to act on. Each has "secret" in its name.
async fn fixture(owner: &Client) -> Fixture {
    let top = format!("secret {}", rand::random::<u64>());
    let cursor = owner.query("files(first: 0) { eventCursor }").await["eventCursor"].take();
    let file = owner.put(&format!("{top}/secret"), b"old").await;
    owner.replace(&format!("{top}/secret"), b"new").await;
    let binned = owner.put(&format!("{top}/secret bin/secret"), b"new").await;
    let bin = owner.folder(&format!("{top}/secret bin")).await;
    owner.done(format!("deleteFolders(ids: [{bin}])")).await;
    let share = format!("createShareLink(fileId: {}) {{ shareLink {{ id url }} }}", file["id"]);
    let share = &owner.mutate(share).await["shareLink"];
    let key = owner.mutate("createApiKey(name: \"secret\", role: VIEWER) { apiKey { id } }").await;
    let invited = owner.invite("secret", "VIEWER").await;
    vec![
        ("@FILE", file["id"].clone()),
        ("@FOLDER", owner.folder(&top).await),
        ("@BINNED", binned["id"].clone()),
        ("@BIN", bin),
        ("@VERSION", owner.versions(&file).await[0]["id"].clone()),
        ("@SHARE", share["id"].clone()),
        ("@PERSON", invited["person"]["id"].clone()),
        ("@KEY", key["apiKey"]["id"].clone()),
        ("@TOKEN", token_in(&share["url"])),
        ("@INVITATION", token_in(&invited["url"])),
        ("@HASH", sha256(b"new").into()),
        ("@CURSOR", cursor),
    ]
}

async fn attempt(client: &Client, template: &str, fixture: &Fixture) -> String {
    let filled = fixture
        .iter()
        .fold(template.to_owned(), |text, (word, value)| text.replace(word, &value.to_string()));
    let operation = filled.replace("!E", "error { code message }");
    if operation.starts_with("subscription") {
        let mut socket = client.open_socket("graphql-transport-ws").await;
        socket.greet(&client.key).await;
        if socket.message().await["closed"] == 4403 {
            return "UNAUTHENTICATED".into();
        }
        socket.start("1", &operation, json!({})).await;
        return socket.message().await.to_string();
    }
    let request = if operation.contains("Upload!") {
        let start = preamble(&operation, json!({ "f": null }), json!({ "0": ["variables.f"] }));
        client.multipart([&start, &part("name=\"0\"; filename=\"a\"", "a"), END].concat())
    } else {
        client.request(&operation, json!({}))
    };
    answer(request).await.1.to_string()
}

struct Cast {
    _server: Server,
    owner: Client,
    /// Nobody, a share link, an invitation and a revoked key.
    strangers: Vec<Client>,
    members: Vec<(Client, &'static [Open])>,
    other_admin: Client,
}

async fn cast() -> Cast {
    let (server, owner) = start();
    let (revoked, things) = (owner.new_key("ADMIN").await, fixture(&owner).await);
    owner.done(format!("revokeApiKey(id: {})", revoked.id().await)).await;
    let mut strangers = vec![owner.nobody(), revoked];
    for (_, token) in things.iter().filter(|(word, _)| ["@TOKEN", "@INVITATION"].contains(word)) {
        let mut as_cookie = owner.nobody();
        as_cookie.cookie = Some(format!("satchel_session={}", token.text()));
        strangers.extend([server.client(token.text()), as_cookie]);
    }
    let members: Vec<(_, &[Open])> = vec![
        (owner.new_person("viewer", "VIEWER").await, &[Members, People]),
        (owner.new_person("editor", "EDITOR").await, &[Members, Editors, People]),
        (owner.new_person("admin", "ADMIN").await, &[Members, Editors, Admins, People]),
        (owner.new_key("VIEWER").await, &[Members, ApiKeys]),
        (owner.new_key("EDITOR").await, &[Members, Editors, ApiKeys]),
        (owner.new_key("ADMIN").await, &[Members, Editors, Admins, ApiKeys]),
        (owner.new_token("user: \"v\", role: VIEWER").await, &[Members]),
        (owner.new_token("user: \"e\", role: EDITOR").await, &[Members, Editors]),
    ];
    Cast { other_admin: server.other_organization(), _server: server, owner, strangers, members }
}

#[tokio::test]
async fn every_root_field_is_in_the_table() {
    let (_server, client) = start();
    let roots =
        "{ __schema { queryType { ...F } mutationType { ...F } subscriptionType { ...F } } }
        fragment F on __Type { fields { name } }";
    for root in client.nobody().call(roots, json!({})).await.as_object().unwrap().values() {
        for name in root["fields"].each("/name").items() {
            let is_root = |row: &str| {
                row.split("{ ").nth(1).unwrap().split([' ', '(']).next() == name.as_str()
            };
            assert!(TABLE.iter().any(|(_, row)| is_root(row)), "{name} is not in the table");
        }
    }
}

#[tokio::test]
async fn each_root_field_is_open_to_just_whom_it_should_be() {
    let Cast { _server, owner, strangers, members, other_admin } = &cast().await;
    let last_deed = async || owner.query("auditTrail(first: 1) { nodes { id } }").await;
    for &(open, row) in TABLE {
        let things = fixture(owner).await;
        let assert_allowed = async |client: &Client| {
            let changes = row.starts_with("mutation") && !row.contains("signIn");
            let things = if changes { &fixture(owner).await } else { &things };
            let told = attempt(client, row, things).await;
            let refusals = ["UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND", "INTERNAL"];
            let ran = !told.contains("\"errors\"") || told.contains("Idempotency-Key");
            assert!(ran && !refusals.iter().any(|code| told.contains(code)), "{row}: {told}");
        };
        if open == Anyone {
            for client in [&strangers[0], &members[0].0, other_admin] {
                assert_allowed(client).await;
            }
            continue;
        }

        let before = last_deed().await;
        for stranger in strangers {
            assert_has(attempt(stranger, row, &things).await, "UNAUTHENTICATED");
        }
        for (member, _) in members.iter().filter(|(_, allowed)| !allowed.contains(&open)) {
            let told = attempt(member, row, &things).await;
            assert!(told.contains("FORBIDDEN") && !told.contains("secret"), "{row}: {told}");
        }
        // Another organization's things are told apart from nothing at all in no way.
        let unknown = |(word, value): &(_, Value)| match value.text().parse::<uuid::Uuid>() {
            Ok(_) => (*word, json!(uuid::Uuid::now_v7())),
            Err(_) => (*word, value.clone()),
        };
        let told = attempt(other_admin, row, &things).await;
        assert_eq!(told, attempt(other_admin, row, &things.iter().map(unknown).collect()).await);
        assert!(!told.contains("secret"), "{row}: {told}");
        assert_eq!(last_deed().await, before, "{row}");

        for (member, _) in members.iter().filter(|(_, allowed)| allowed.contains(&open)) {
            assert_allowed(member).await;
        }
    }
}

#[tokio::test]
async fn each_route_is_open_to_just_whom_it_should_be() {
    let Cast { _server, owner, strangers, members, other_admin } = &cast().await;
    let link = owner.put("a", b"a").await["downloadUrl"].take();
    let (forged, upload) =
        (format!("{}A", link.text()), owner.tus_create(2, &[("filename", "a")]).await);
    // For each caller, the status of starting a tus upload, and of touching the owner's.
    let strangers = strangers.iter().map(|client| (client, 401, 401));
    let members = members.iter().map(|(client, allowed)| match allowed.contains(&Editors) {
        true => (client, 201, 404),
        false => (client, 403, 403),
    });
    for (client, starting, touching) in strangers.chain(members).chain([(other_admin, 201, 404)]) {
        let page = if cfg!(feature = "web") { 200 } else { 404 };
        for (request, status) in [
            (client.to(Method::GET, "/healthz"), 200),
            (client.to(Method::GET, "/readyz"), 200),
            (client.to(Method::GET, "/metrics"), 401),
            (
                client.to(Method::GET, &format!("{}/0/1", link.text().replace("download", "node"))),
                403,
            ),
            (client.to(Method::GET, "/"), page),
            (client.to(Method::GET, "/playground"), page),
            (client.to(Method::GET, link.text()), 200),
            (client.to(Method::GET, &forged), 403),
            (client.to(Method::OPTIONS, "/tus"), 204),
            (client.tus_creation(1, &[("filename", "a")]), starting),
            (client.tus(Method::HEAD, &upload), touching),
            (client.tus_patch(&upload, 0).body("a"), touching),
            (client.tus(Method::DELETE, &upload), touching),
        ] {
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), status, "{response:?}");
        }
    }
    assert_eq!(owner.tus_offset(&upload).await, 0);
}
