//! The commands.

mod logging;
mod org;
mod serve;

use std::{
    io::{Write, stdout},
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::{config, graphql};

/// A file drive for organizations, served as a GraphQL API.
///
/// Settings come from satchel.toml, then SATCHEL_* variables, then these flags.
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
    Serve,
    /// Manage organizations and their API keys
    #[command(subcommand)]
    Org(org::Command),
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
    let settings = || config::load(config.as_deref(), &set);
    match command.unwrap_or(Command::Serve) {
        Command::Serve => {
            let settings = settings()?;
            let _flush_at_exit = logging::start(&settings.log)?;
            block_on(serve::run(settings))
        }
        Command::Org(command) => block_on(org::run(command, &settings()?)),
        Command::Config => Ok(write!(stdout(), "{}", config::describe(&settings()?)?)?),
        Command::Schema => Ok(write!(stdout(), "{}", graphql::sdl())?),
    }
}

fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    // A thread may be halfway through checking a large file, which can simply be done again.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}
