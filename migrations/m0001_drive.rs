//! There are no foreign keys: every write holds its organization's lock and checks for itself.

use sea_orm_migration::prelude::*;

use super::schema::{TableDef, bytes, flag, hash, id, int, long, optional, text};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in accounts().into_iter().chain(contents()).chain(activity()) {
            table.create(manager).await?;
        }
        Ok(())
    }
}

fn accounts() -> [TableDef; 3] {
    let instance = vec![
        int("one"),
        id("id"),
        hash("link_secret"),
        int("index_generation"),
        optional("node", id),
    ];
    let organizations = vec![
        id("id"),
        text("name", 255),
        text("path", 200),
        flag("disabled"),
        long("used_bytes"),
        long("live_files"),
        long("trashed_files"),
        id("epoch"),
        long("head"),
    ];
    let api_keys = vec![id("id"), id("organization"), hash("hash"), int("role")];
    [
        TableDef::new("instance", &["one"], instance),
        TableDef { unique: &[&["path"]], ..TableDef::new("organizations", &["id"], organizations) },
        TableDef { unique: &[&["hash"]], ..TableDef::new("api_keys", &["id"], api_keys) },
    ]
}

fn contents() -> [TableDef; 3] {
    let blobs = vec![
        id("id"),
        id("organization"),
        hash("sha256"),
        long("size"),
        long("crc32"),
        text("object_key", 300),
        int("status"),
        optional("failure", |name| text(name, 1000)),
        int("revision"),
        flag("spooled"),
        optional("spool_file", id),
        bytes("block_sums"),
    ];
    let files = vec![
        id("organization"),
        id("id"),
        id("blob_id"),
        text("name", 255),
        ColumnDef::new("sort_key").var_binary(1024).not_null().take(),
        long("size"),
        int("edits"),
        long("created_seq"),
        long("updated_at"),
        flag("trashed"),
        optional("trashed_at", long),
    ];
    [
        TableDef {
            unique: &[&["organization", "sha256"]],
            indexes: &[&["status", "organization"]],
            ..TableDef::new("blobs", &["id"], blobs)
        },
        TableDef {
            large_rows: true,
            ..TableDef::new("spooled_contents", &["blob_id"], vec![id("blob_id"), bytes("bytes")])
        },
        TableDef {
            indexes: &[
                &["organization", "blob_id", "id"],
                &["organization", "trashed", "id"],
                &["organization", "trashed", "updated_at", "id"],
                &["organization", "trashed", "sort_key", "id"],
                &["organization", "trashed", "size", "id"],
            ],
            ..TableDef::new("files", &["organization", "id"], files)
        },
    ]
}

fn activity() -> [TableDef; 4] {
    let events = vec![
        id("organization"),
        long("seq"),
        long("at"),
        int("kind"),
        id("subject"),
        optional("status", int),
        optional("revision", int),
    ];
    let jobs = vec![
        id("id"),
        id("organization"),
        optional("blob_id", id),
        optional("object_key", |name| text(name, 300)),
        optional("spool_file", id),
        long("size"),
        long("run_at"),
        optional("lease", id),
        int("failures"),
    ];
    let receipts = vec![
        hash("request"),
        int("place"),
        id("organization"),
        text("name", 255),
        optional("sha256", hash),
        optional("file_id", id),
        long("expires_at"),
    ];
    let selections = vec![id("id"), id("organization"), long("expires_at"), bytes("json")];
    [
        TableDef::new("events", &["organization", "seq"], events),
        TableDef { indexes: &[&["run_at"]], ..TableDef::new("jobs", &["id"], jobs) },
        TableDef {
            indexes: &[&["organization", "expires_at"]],
            ..TableDef::new("receipts", &["request", "place"], receipts)
        },
        TableDef {
            indexes: &[&["organization", "expires_at"]],
            large_rows: true,
            ..TableDef::new("selections", &["id"], selections)
        },
    ]
}
