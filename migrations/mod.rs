//! The database's schema, for SQLite and MySQL alike.
//!
//! MySQL cannot roll back a change of schema, so every step can be run twice.

mod m0001_drive;
mod schema;

use sea_orm_migration::{MigrationTrait, MigratorTrait};

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_drive::Migration)]
    }
}
