use std::{
    io::{Write, stdout},
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use anyhow::Result;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{logging, settings::Loaded};
use crate::{
    app::App,
    config::Settings,
    drive::accounts::organizations::{self, Created},
};

pub async fn run(loaded: Loaded) -> Result<()> {
    let settings = Arc::new(loaded.resolved.settings.clone());
    let (level, _flush_at_exit) = logging::start(&settings.log)?;
    let stopping = stop_on_signal()?;
    allow_many_open_files();
    let (live, nacos) = (watch::Sender::new(settings.clone()), loaded.nacos.clone());
    let app = App::start(live.subscribe(), nacos).await?;
    tokio::spawn(loaded.follow(live, level));

    let address = app.address()?;
    // Only now that nothing else can fail, because the key is shown just once.
    if settings.database.is_embedded() && organizations::list(&app.db).await?.is_empty() {
        let created = organizations::create(&app.db, "My organization", None).await?;
        writeln!(stdout(), "{}", welcome(&base_url(&settings, address), created))?;
    }
    writeln!(stdout(), "Listening on http://{address}")?;
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "ready");
    app.run(stopping).await;
    Ok(())
}

/// Where to send people, for a server that listens at `address`.
pub fn base_url(settings: &Settings, mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    settings.public_url.as_ref().map_or_else(|| format!("http://{address}"), ToString::to_string)
}

fn welcome(base: &str, Created { api_key: key, setup_path, .. }: Created) -> String {
    format!(
        r#"Created "My organization". These are shown only this once.

Choose a username and a password for its first admin:

  {base}{setup_path}

Its admin key, for programs:

  {key}

With that, open the drive or the GraphQL playground:

  {base}/#key={key}
  {base}/playground#key={key}

Or upload a file:

  echo 'Hello, Satchel' | curl {base}/graphql \
    -H 'Authorization: Bearer {key}' \
    -F 'operations={{"query":"mutation($f:Upload!){{uploadFile(file:$f){{file{{id name status downloadUrl}}}}}}","variables":{{"f":null}}}}' \
    -F 'map={{"0":["variables.f"]}}' \
    -F '0=@-;filename=hello.txt'
"#
    )
}

/// The first signal starts a graceful shutdown. A second ends the process, which loses nothing.
fn stop_on_signal() -> Result<CancellationToken> {
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let mut signals = [tokio::signal::windows::ctrl_c()?];

    let stopping = CancellationToken::new();
    let token = stopping.clone();
    tokio::spawn(async move {
        futures::future::select_all(signals.iter_mut().map(|it| Box::pin(it.recv()))).await;
        token.cancel();
        futures::future::select_all(signals.iter_mut().map(|it| Box::pin(it.recv()))).await;
        std::process::exit(1);
    });
    Ok(stopping)
}

/// The usual soft limit of 1,024 is less than a busy server's sockets and files.
fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum.or(Some(10_240));
        let _ = setrlimit(Resource::Nofile, limit);
    }
}
