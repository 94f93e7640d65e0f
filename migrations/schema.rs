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
    /// SQLite stores other tables in the order of their key, as MySQL stores all.
    pub large_rows: bool,
}

impl TableDef {
    pub fn new(name: Name, key: &'static [Name], columns: Vec<ColumnDef>) -> Self {
        Self { name, columns, key, unique: &[], indexes: &[], large_rows: false }
    }

    pub async fn create(self, manager: &SchemaManager<'_>) -> Result<(), DbErr> {
        let mut table = Table::create();
        table.table(self.name).if_not_exists().primary_key(&mut index(self.key));
        for column in self.columns {
            table.col(column);
        }
        if manager.get_database_backend() == DbBackend::MySql {
            table.engine("InnoDB").character_set("utf8mb4").collate("utf8mb4_bin");
        } else if !self.large_rows {
            table.extra("WITHOUT ROWID");
        }
        manager.create_table(table).await?;

        for columns in self.unique.iter().chain(self.indexes) {
            let name = format!("{}_by_{}", self.name, columns.join("_"));
            if !manager.has_index(self.name, &name).await? {
                let mut index = index(columns);
                if self.unique.contains(columns) {
                    index.unique();
                }
                manager.create_index(index.name(name).table(self.name).take()).await?;
            }
        }
        Ok(())
    }
}

fn index(columns: &[Name]) -> IndexCreateStatement {
    let mut index = Index::create();
    for &column in columns {
        index.col(column);
    }
    index
}
