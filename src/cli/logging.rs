use std::io::{IsTerminal, Write, stderr};

use anyhow::{Context, Result};
use tracing_appender::{
    non_blocking::{NonBlockingBuilder, WorkerGuard},
    rolling::{RollingFileAppender, Rotation},
};
use tracing_subscriber::{
    Layer, Registry,
    filter::{LevelFilter, Targets},
    fmt,
    prelude::*,
    reload,
};

use crate::config::{Log, LogFormat};

/// Libraries that say a lot at levels where Satchel says little. `log.level` can override these.
const QUIET: [&str; 3] = ["sqlx", "sea_orm", "sea_orm_migration"];
/// These write credentials or whole settings into their logs, so no setting turns them on. What
/// goes wrong in them, Satchel reports itself.
const SILENCED: [&str; 9] = [
    "nacos_sdk",
    "lapin",
    "amq_protocol",
    "aws_",
    "h2",
    "hyper",
    "reqwest",
    "tonic",
    "tungstenite",
];

fn filter(settings: &Log) -> Targets {
    let given: Targets = settings.level.to_string().parse().unwrap_or_default();
    let allowed =
        given.iter().filter(|(target, _)| !SILENCED.iter().any(|it| target.starts_with(it)));
    Targets::new()
        .with_default(given.default_level().unwrap_or(LevelFilter::INFO))
        .with_targets(QUIET.map(|target| (target, LevelFilter::ERROR)))
        .with_targets(SILENCED.map(|target| (target, LevelFilter::OFF)))
        .with_targets(allowed.map(|(target, level)| (target.to_owned(), level)))
}

/// Changes what is logged, while the server runs.
pub struct LogLevel(reload::Handle<Targets, Registry>);

impl LogLevel {
    pub fn set(&self, settings: &Log) {
        let _ = self.0.reload(filter(settings));
    }
}

/// Logs to standard error, and to daily files if asked. Dropping the guards flushes them.
pub fn start(settings: &Log) -> Result<(LogLevel, Vec<WorkerGuard>)> {
    let mut outputs = vec![output(settings.format, stderr(), stderr().is_terminal())];
    if let Some(dir) = &settings.dir {
        let context = || format!("cannot write logs to {} (log.dir)", dir.display());
        std::fs::create_dir_all(dir).with_context(context)?;
        let files = RollingFileAppender::builder()
            .rotation(Rotation::DAILY)
            .filename_prefix("satchel")
            .filename_suffix("log")
            .max_log_files(settings.keep_files.get())
            .build(dir)
            .with_context(context)?;
        outputs.push(output(settings.format, files, false));
    }
    let (filter, handle) = reload::Layer::new(filter(settings));
    let (layers, guards): (Vec<_>, _) = outputs.into_iter().unzip();
    let subscriber = tracing_subscriber::registry().with(filter.and_then(layers));
    tracing::subscriber::set_global_default(subscriber)?;
    Ok((LogLevel(handle), guards))
}

/// Written by a thread of its own, so that a slow terminal or disk holds up no request.
fn output(
    format: LogFormat,
    to: impl Write + Send + 'static,
    colours: bool,
) -> (Box<dyn Layer<Registry> + Send + Sync>, WorkerGuard) {
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(16_384).finish(to);
    let layer = fmt::layer().with_writer(writer).with_ansi(colours);
    let layer = match format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
    };
    (layer, guard)
}
