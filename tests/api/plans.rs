//! SQLite's plans, which a small drive would never show to be slow.

use std::collections::BTreeSet;

use sqlx::{AssertSqlSafe, Connection, Row, SqliteConnection};

use crate::support::*;

const SOUGHT: [&str; 10] = [
    "id", "folder", "trashed", "sort_key", "file_id", "blob_id", "sha256", "subject", "actor",
    "action",
];

#[tokio::test]
async fn no_statement_reads_a_whole_drive_to_find_a_few_rows() {
    let logging = [("log.level", "info,sqlx=debug"), ("log.format", "json")];
    let (server, client) = start_on("", &logging);
    let file = client.wait_for(&client.put("a/b/file", b"1").await, "STORED").await;
    client.put("other", b"1").await;
    client.replace("a/b/file", b"2").await;
    client.versions(&file).await;
    let folder = client.folder("a/b").await;
    for field in ["CREATED_AT", "UPDATED_AT", "MODIFIED_AT", "NAME", "SIZE"] {
        for filter in [json!({}), json!({ "trashed": true }), json!({ "folder": { "id": folder } })]
        {
            let mut request = json!({ "filter": filter, "orderBy": { "field": field } });
            request["after"] = client.list(request.clone()).await["pageInfo"]["endCursor"].take();
            request["offset"] = json!(1);
            client.list(request).await;
        }
    }
    for change in ["copyFolders", "deleteFolders", "purgeFolders"] {
        client.done(format!("{change}(ids: [{folder}])")).await;
    }
    let actor = client.call("{ viewer { id } }", json!({})).await["id"].take();
    for filter in [
        format!("subjectId: {folder}"),
        format!("subjectId: {folder}, actions: [CREATED]"),
        format!("actorId: {actor}"),
        "actions: [PURGED, CREATED]".to_owned(),
    ] {
        let query = format!("{{ auditTrail(filter: {{ {filter} }}) {{ nodes {{ action }} }} }}");
        assert!(!client.call(&query, json!({})).await["nodes"].items().is_empty(), "{filter}");
    }
    server.run(&["check"]);

    let statement = |line: &str| {
        let line: Value = line.parse().ok()?;
        let text = line["db.statement"].as_str()?;
        Some(Vec::from_iter(text.split_whitespace()).join(" "))
    };
    let statements: BTreeSet<_> = server.log().lines().filter_map(statement).collect();
    let path = server.path("data/satchel.db");
    let mut db = SqliteConnection::connect(path.to_str().unwrap()).await.unwrap();
    let mut checked = BTreeSet::new();
    let long_list = format!("IN (?{})", ", ?".repeat(999));
    let statements = statements.iter().filter(|it| it.contains(" WHERE ") && it.contains('?'));
    for sql in statements.flat_map(|it| [it.clone(), it.replace("IN (?)", &long_list)]) {
        let explain = sqlx::raw_sql(AssertSqlSafe(format!("EXPLAIN QUERY PLAN {sql}")));
        let steps = explain.fetch_all(&mut db).await.unwrap();
        let plan = Vec::from_iter(steps.iter().map(|step| step.get::<&str, _>(3))).join("; ");
        for column in SOUGHT {
            if [" = ?", " IN (?"].iter().any(|it| sql.contains(&format!(".\"{column}\"{it}"))) {
                let is_sought =
                    ["(", " "].iter().any(|it| plan.contains(&format!("{it}{column}=?")));
                assert!(is_sought && !plan.contains("SCAN blobs"), "{sql:.2000}\n{plan}");
                checked.insert(column);
            }
        }
    }
    assert_eq!(checked.len(), SOUGHT.len(), "{checked:?}");
}
