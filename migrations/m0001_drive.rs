//! There are no foreign keys: every write holds its organization's lock and checks for itself.

use sea_orm_migration::prelude::*;

use super::schema::{Name, TableDef, bytes, flag, hash, id, int, long, optional, text};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in accounts().into_iter().chain(contents()).chain(names()).chain(activity()) {
            table.create(manager).await?;
        }
        Ok(())
    }
}

fn short(name: Name) -> ColumnDef {
    text(name, 255)
}

fn accounts() -> [TableDef; 5] {
    let instance = vec![
        int("one"),
        id("id"),
        hash("link_secret"),
        int("index_generation"),
        long("nightly_at"),
        long("hold_until"),
    ];
    let nodes = vec![id("id"), optional("url", short), optional("seen_at", long), flag("draining")];
    let organizations = vec![
        id("id"),
        short("name"),
        text("path", 200),
        flag("disabled"),
        optional("quota", long),
        long("used_bytes"),
        long("live_files"),
        long("trashed_files"),
        id("epoch"),
        long("head"),
        long("tree_seq"),
        long("tree_purge_seq"),
        long("revocations"),
    ];
    let actors = vec![
        id("id"),
        id("organization"),
        int("kind"),
        short("name"),
        int("role"),
        optional("username", short),
        optional("password_hash", short),
        optional("expires_at", long),
        flag("removed"),
    ];
    let credentials = vec![
        id("id"),
        id("organization"),
        int("kind"),
        id("actor"),
        int("role"),
        optional("hash", hash),
        optional("parent", id),
        optional("passcode_hash", short),
        optional("expires_at", long),
    ];
    [
        TableDef::new("instance", &["one"], instance),
        TableDef::new("nodes", &["id"], nodes),
        TableDef { unique: &[&["path"]], ..TableDef::new("organizations", &["id"], organizations) },
        TableDef {
            unique: &[&["username"]],
            indexes: &[&["organization", "kind"]],
            ..TableDef::new("actors", &["id"], actors)
        },
        TableDef {
            unique: &[&["hash"]],
            indexes: &[&["organization", "kind"], &["actor"], &["parent"]],
            ..TableDef::new("credentials", &["id"], credentials)
        },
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
        optional("spool_node", id),
        optional("spool_file", id),
        bytes("block_sums"),
    ];
    let resumables = vec![
        id("id"),
        id("organization"),
        id("actor"),
        id("node"),
        long("reserved"),
        long("expires_at"),
        bytes("json"),
        bytes("digester"),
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
            indexes: &[&["organization", "expires_at"]],
            large_rows: true,
            ..TableDef::new("resumables", &["id"], resumables)
        },
    ]
}

fn names() -> [TableDef; 3] {
    let folders = vec![
        id("organization"),
        id("id"),
        id("parent"),
        short("name"),
        long("updated_at"),
        optional("trashed_at", long),
        long("seq"),
    ];
    let files = vec![
        id("organization"),
        id("id"),
        id("folder"),
        id("blob_id"),
        short("name"),
        ColumnDef::new("sort_key").var_binary(1024).not_null().take(),
        long("size"),
        int("edits"),
        long("blob_seq"),
        id("uploader"),
        long("modified_at"),
        long("updated_at"),
        flag("trashed"),
        optional("trashed_at", long),
    ];
    let versions = vec![
        id("organization"),
        id("id"),
        id("file_id"),
        id("blob_id"),
        id("uploader"),
        long("modified_at"),
    ];
    [
        TableDef {
            indexes: &[&["organization", "seq"]],
            ..TableDef::new("folders", &["organization", "id"], folders)
        },
        TableDef {
            indexes: &[
                &["organization", "blob_id", "id"],
                &["organization", "trashed", "id"],
                &["organization", "trashed", "updated_at", "id"],
                &["organization", "trashed", "sort_key", "id"],
                &["organization", "trashed", "size", "id"],
                &["organization", "folder", "trashed", "sort_key", "id"],
            ],
            ..TableDef::new("files", &["organization", "id"], files)
        },
        TableDef {
            indexes: &[&["organization", "file_id"], &["organization", "blob_id"]],
            ..TableDef::new("versions", &["organization", "id"], versions)
        },
    ]
}

fn activity() -> [TableDef; 4] {
    let events = vec![
        id("organization"),
        long("seq"),
        long("at"),
        id("subject"),
        optional("subject_kind", int),
        optional("action", int),
        optional("actor", id),
        optional("name", short),
        optional("detail", short),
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
        optional("node", id),
        long("created_at"),
        long("run_at"),
        optional("lease", id),
        optional("lessee", id),
        int("failures"),
    ];
    let receipts = vec![
        hash("request"),
        int("place"),
        id("organization"),
        short("name"),
        optional("sha256", hash),
        optional("file_id", id),
        optional("outcome", int),
        long("expires_at"),
    ];
    let selections = vec![id("id"), id("organization"), long("expires_at"), bytes("json")];
    [
        TableDef {
            indexes: &[
                &["organization", "at", "seq"],
                &["organization", "subject", "at", "seq"],
                &["organization", "actor", "at", "seq"],
                &["organization", "action", "subject_kind", "at", "seq"],
            ],
            indexed_if_set: Some("action"),
            ..TableDef::new("events", &["organization", "seq"], events)
        },
        TableDef {
            indexes: &[&["run_at"], &["organization", "run_at"]],
            ..TableDef::new("jobs", &["id"], jobs)
        },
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
