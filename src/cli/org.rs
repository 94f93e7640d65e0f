use std::io::{Write, stdout};

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use crate::{app, config::Settings, db::Db, drive::accounts, model::Organization};

#[derive(Subcommand)]
pub enum Command {
    /// Create an organization and print its admin key, once
    Create {
        name: String,
        /// Where its files go in the object store [default: its id]
        #[arg(long)]
        path: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the organizations
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Give an organization another name
    Rename {
        /// Its id or name
        organization: String,
        name: String,
    },
    /// Stop an organization's keys and links from working; its files are kept
    Disable {
        /// Its id or name
        organization: String,
    },
    /// Undo `disable`
    Enable {
        /// Its id or name
        organization: String,
    },
    /// Print a new admin key, for when one is lost or has leaked
    Key {
        /// Its id or name
        organization: String,
        /// Revoke all its other keys, with their links
        #[arg(long)]
        revoke_others: bool,
    },
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    let db = app::open_database(settings).await?;
    let output = execute(command, &db).await;
    db.close().await?;
    Ok(writeln!(stdout(), "{}", output?)?)
}

async fn execute(command: Command, db: &Db) -> Result<String> {
    let find = async |text: &str| accounts::find(db, text).await.map(|found| found.id);
    Ok(match command {
        Command::Create { name, path, json } => {
            let (created, key) = accounts::create(db, &name, path.as_deref()).await?;
            if json {
                let mut fields = as_json(&created);
                fields["apiKey"] = key.into();
                fields.to_string()
            } else {
                let Organization { id, name, .. } = created;
                format!("Created {name} ({id}). Its admin key is shown only this once:\n{key}")
            }
        }
        Command::List { json: true } => {
            accounts::list(db).await?.iter().map(as_json).collect::<Value>().to_string()
        }
        Command::List { json: false } => table(&accounts::list(db).await?),
        Command::Rename { organization, name } => {
            accounts::rename(db, find(&organization).await?, &name).await?;
            "Renamed.".to_owned()
        }
        Command::Disable { organization } => {
            accounts::set_disabled(db, find(&organization).await?, true).await?;
            "Disabled.".to_owned()
        }
        Command::Enable { organization } => {
            accounts::set_disabled(db, find(&organization).await?, false).await?;
            "Enabled.".to_owned()
        }
        Command::Key { organization, revoke_others } => {
            accounts::issue_key(db, find(&organization).await?, revoke_others).await?
        }
    })
}

fn as_json(it: &Organization) -> Value {
    json!({
        "id": it.id,
        "name": it.name,
        "path": it.path,
        "disabled": it.disabled,
        "files": it.live_files,
        "usedBytes": it.used_bytes,
    })
}

fn table(organizations: &[Organization]) -> String {
    let line = |[id, state, files, used, name]: [&str; 5]| {
        format!("{id:36}  {state:8}  {files:>9}  {used:>10}  {name}")
    };
    let mut lines = vec![line(["ID", "STATE", "FILES", "USED", "NAME"])];
    for it in organizations {
        let state = if it.disabled { "disabled" } else { "enabled" };
        let used = bytesize::ByteSize(it.used_bytes as u64).to_string();
        lines.push(line([&it.id.to_string(), state, &it.live_files.to_string(), &used, &it.name]));
    }
    lines.join("\n")
}
