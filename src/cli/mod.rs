//! The commands.

mod check;
mod logging;
mod org;
mod serve;
mod settings;

use std::{
    io::{Write, stdout},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

use self::settings::Loaded;
use crate::{app, config, graphql};

/// A file drive for organizations, served as a GraphQL API.
///
/// Settings come from satchel.toml, then Nacos, then SATCHEL_* variables, then these flags.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The settings file [default: satchel.toml, if there is one]
    #[arg(long, global = true, env = "SATCHEL_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The address to listen on [default: 127.0.0.1:8000]
    #[arg(long, global = true, value_name = "IP:PORT")]
    listen: Option<String>,
    /// Where the database and the files are kept [default: data]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<String>,
    /// Any setting, such as log.level=debug; may be repeated
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server (the default)
    Serve {
        /// Start on a new data directory although files that are not yet stored are in the old one
        #[arg(long)]
        spool_is_lost: bool,
    },
    /// Manage organizations: their quotas, admins and keys
    #[command(subcommand)]
    Org(org::Command),
    /// Test the set-up
    Check {
        /// Try the database, the object store and every other back end that is set up
        #[arg(long, required = true)]
        services: bool,
    },
    /// Have the server build its Elasticsearch index again, while the old one keeps answering
    Reindex,
    /// Print the settings in force, with secrets masked
    Config,
    /// Print the GraphQL schema
    Schema,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

pub fn run() -> Result<()> {
    let Cli { command, config, listen, data_dir, mut set } = Cli::parse();
    set.extend(listen.map(|value| ("listen".to_owned(), value)));
    set.extend(data_dir.map(|value| ("data_dir".to_owned(), value)));
    let load = || Loaded::new(config.as_deref(), &set);
    let settings = async || load().await.map(|loaded| loaded.resolved.settings);
    block_on(async {
        match command.unwrap_or(Command::Serve { spool_is_lost: false }) {
            Command::Serve { spool_is_lost } => serve::run(load().await?, spool_is_lost).await,
            Command::Org(command) => org::run(command, &settings().await?).await,
            Command::Check { services: _ } => check::services(&load().await?).await,
            Command::Reindex => reindex(&settings().await?).await,
            Command::Config => Ok(write!(stdout(), "{}", config::describe(&settings().await?)?)?),
            Command::Schema => Ok(write!(stdout(), "{}", graphql::sdl())?),
        }
    })
}

async fn reindex(settings: &config::Settings) -> Result<()> {
    ensure!(settings.elasticsearch.url.is_some(), "`elasticsearch.url` is not set");
    app::open_database(settings).await?.ask_for_new_index().await?;
    Ok(writeln!(
        stdout(),
        "The server will build a new index and switch to it; its log says when."
    )?)
}

fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    // A thread may be halfway through checking a large file, which can simply be done again.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}
