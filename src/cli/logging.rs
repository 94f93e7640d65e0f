use std::io::{IsTerminal, Write, stderr};

use anyhow::{Context, Result};
use tracing_appender::{
    non_blocking::{NonBlockingBuilder, WorkerGuard},
    rolling::{RollingFileAppender, Rotation},
};
use tracing_subscriber::{Layer, Registry, filter::Targets, fmt, prelude::*};

use crate::config::{Log, LogFormat};

/// Libraries that say a lot at levels where Satchel says little. `log.level` can override these.
const QUIET: &str = "sqlx=error,sea_orm=warn,sea_orm_migration=warn";

/// Logs to standard error, and to daily files if asked. Dropping the result flushes them.
pub fn start(settings: &Log) -> Result<Vec<WorkerGuard>> {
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
    let filter: Targets = format!("{QUIET},{}", settings.level).parse().context("log.level")?;
    let (layers, guards): (Vec<_>, _) = outputs.into_iter().unzip();
    tracing_subscriber::registry().with(layers).with(filter).init();
    Ok(guards)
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
