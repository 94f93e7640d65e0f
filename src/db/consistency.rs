//! What must hold between the tables. Each rule is one statement, so it sees one moment.

use sea_orm::{ConnectionTrait, Statement};

use super::Sql;
use crate::model::{OrganizationId, Result};

/// Each gives a number that should be zero, for the organization `o`.
const RULES: [(&str, &str); 8] = [
    ("used bytes are off by", "o.used_bytes - (SELECT COALESCE(SUM(size), 0) FROM blobs WHERE organization = o.id)"),
    ("the count of files is off by", "o.live_files - (SELECT COUNT(*) FROM files WHERE organization = o.id AND trashed = 0)"),
    ("the count of trashed files is off by", "o.trashed_files - (SELECT COUNT(*) FROM files WHERE organization = o.id AND trashed = 1)"),
    (
        "files whose content has no row:",
        "SELECT COUNT(*) FROM files f WHERE f.organization = o.id
            AND NOT EXISTS (SELECT 1 FROM blobs b WHERE b.id = f.blob_id)",
    ),
    (
        "versions whose content has no row:",
        "SELECT COUNT(*) FROM versions v WHERE v.organization = o.id
            AND NOT EXISTS (SELECT 1 FROM blobs b WHERE b.id = v.blob_id)",
    ),
    (
        "files whose folder has no row:",
        "SELECT COUNT(*) FROM files f WHERE f.organization = o.id
            AND f.folder <> X'00000000000000000000000000000000'
            AND NOT EXISTS (SELECT 1 FROM folders d WHERE d.organization = f.organization AND d.id = f.folder)",
    ),
    (
        "contents that no file has:",
        "SELECT COUNT(*) FROM blobs b WHERE b.organization = o.id
            AND NOT EXISTS (SELECT 1 FROM files f WHERE f.organization = b.organization AND f.blob_id = b.id)
            AND NOT EXISTS (SELECT 1 FROM versions v WHERE v.organization = b.organization AND v.blob_id = b.id)",
    ),
    (
        "queued contents that have no job:",
        "SELECT COUNT(*) FROM blobs b WHERE b.organization = o.id AND b.status IN (1, 2)
            AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = b.id)",
    ),
];

impl Sql<'_> {
    /// A line for each rule that is broken.
    pub async fn inconsistencies(&self, of: OrganizationId) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for (what, number) in RULES {
            let sql =
                format!("SELECT CAST(({number}) AS SIGNED) FROM organizations o WHERE o.id = ?");
            let statement =
                Statement::from_sql_and_values(self.0.get_database_backend(), sql, [of.into()]);
            for row in self.0.query_all_raw(statement).await? {
                let number: i64 = row.try_get_by_index(0)?;
                found.extend((number != 0).then(|| format!("{what} {number}")));
            }
        }
        Ok(found)
    }
}
