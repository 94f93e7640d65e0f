//! Satchel: a file drive for organizations, served as a GraphQL API.
//!
//! Imports run one way: `cli`, `client`, `app`, `http`, `graphql`, `worker`, `drive`, `search`, `db`,
//! `storage`, `broker`, `config`, `metrics`, `model`.

mod app;
mod broker;
mod cli;
mod client;
mod config;
mod db;
mod drive;
mod graphql;
mod http;
mod metrics;
mod model;
mod search;
mod storage;
mod worker;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
