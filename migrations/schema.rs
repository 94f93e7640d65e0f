//! Building blocks that mean the same on both databases.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

pub type Name = &'static str;

pub fn id(name: Name) -> ColumnDef {
    ColumnDef::new(name).binary_len(16).not_null().take()
}

pub fn hash(name: Name) -> ColumnDef {
    ColumnDef::new(name).binary_len(32).not_null().take()
}

/// Also for times, which are milliseconds since 1970.
pub fn long(name: Name) -> ColumnDef {
    ColumnDef::new(name).big_integer().not_null().take()
}

pub fn int(name: Name) -> ColumnDef {
    ColumnDef::new(name).integer().not_null().take()
}

pub fn flag(name: Name) -> ColumnDef {
    ColumnDef::new(name).boolean().not_null().take()
}

pub fn text(name: Name, chars: u32) -> ColumnDef {
    ColumnDef::new(name).string_len(chars).not_null().take()
}

pub fn bytes(name: Name) -> ColumnDef {
    ColumnDef::new(name).custom("mediumblob").not_null().take()
}

pub fn optional(name: Name, like: impl Fn(Name) -> ColumnDef) -> ColumnDef {
    let kind = like(name).get_column_type().cloned().expect("every helper sets a type");
    ColumnDef::new_with_type(name, kind).null().take()
}

pub struct TableDef {
    pub name: Name,
    pub columns: Vec<ColumnDef>,
    pub key: &'static [Name],
    pub unique: &'static [&'static [Name]],
    pub indexes: &'static [&'static [Name]],
    /// SQLite leaves rows without this column out of the indexes.
    pub indexed_if_set: Option<Name>,
    /// SQLite stores other tables in the order of their key, as MySQL stores all.
    pub large_rows: bool,
}

impl TableDef {
    pub fn new(name: Name, key: &'static [Name], columns: Vec<ColumnDef>) -> Self {
        Self {
            name,
            columns,
            key,
            unique: &[],
            indexes: &[],
            indexed_if_set: None,
            large_rows: false,
        }
    }

    pub async fn create(self, manager: &SchemaManager<'_>) -> Result<(), DbErr> {
        let is_sqlite = manager.get_database_backend() == DbBackend::Sqlite;
        let mut table = Table::create();
        table.table(self.name).if_not_exists().primary_key(&mut index(self.key));
        for column in &self.columns {
            table.col(column.clone());
        }
        if !is_sqlite {
            table.engine("InnoDB").character_set("utf8mb4").collate("utf8mb4_bin");
        } else if !self.large_rows {
            table.extra("WITHOUT ROWID");
        }
        manager.create_table(table).await?;

        for columns in self.unique.iter().chain(self.indexes) {
            let name = self.index_name(columns);
            if !manager.has_index(self.name, &name).await? {
                let mut index = index(columns);
                if self.unique.contains(columns) {
                    index.unique();
                }
                if let Some(column) = self.indexed_if_set.filter(|_| is_sqlite) {
                    index.and_where(Expr::col(column).is_not_null());
                }
                manager.create_index(index.name(name).table(self.name).take()).await?;
            }
        }
        if is_sqlite {
            manager.get_connection().execute_unprepared(&self.statistics()).await?;
        }
        Ok(())
    }

    fn index_name(&self, columns: &[Name]) -> String {
        format!("{}_by_{}", self.name, columns.join("_"))
    }

    /// Left alone, SQLite takes an organization to have ten rows, and reads them all rather than
    /// use an index. Fixed figures give every drive the plans of a large one from its first day.
    fn statistics(&self) -> String {
        // So many that even a list of a thousand values leaves only a small part of them.
        const ROWS: u64 = 1_000_000_000_000_000;
        let row = |index: &str, columns: &'static [Name]| {
            // How many rows are left once each further column is given.
            let mut left = vec![ROWS];
            for (at, column) in columns.iter().enumerate() {
                let share = match *column {
                    "organization" => 1,
                    "trashed" | "kind" | "status" | "subject_kind" => 100,
                    "actor" | "action" => 1000,
                    _ => 1_000_000,
                };
                left.push(left[at].div_ceil(share));
            }
            if columns == self.key || self.unique.contains(&columns) {
                left[columns.len()] = 1;
            }
            let left = Vec::from_iter(left.iter().map(u64::to_string)).join(" ");
            format!("('{}', '{index}', '{left} noskipscan')", self.name)
        };
        let others = self.unique.iter().chain(self.indexes);
        let others = others.map(|columns| row(&self.index_name(columns), columns));
        // The key goes by the table's name.
        let rows = Vec::from_iter([row(self.name, self.key)].into_iter().chain(others)).join(", ");
        // The first ANALYZE creates the table of statistics, and the second loads it.
        format!(
            "ANALYZE sqlite_schema; INSERT INTO sqlite_stat1 VALUES {rows}; ANALYZE sqlite_schema"
        )
    }
}

fn index(columns: &[Name]) -> IndexCreateStatement {
    let mut index = Index::create();
    for &column in columns {
        index.col(column);
    }
    index
}
