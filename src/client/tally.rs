//! The progress bars, and the count at the end.

use std::{
    fmt::Display,
    io::{Write, stderr, stdout},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// The bars are drawn on standard error, and only where that is a terminal.
pub struct Tally {
    bars: MultiProgress,
    files: ProgressBar,
    pub bytes: ProgressBar,
    moved: AtomicU64,
    moved_bytes: AtomicU64,
    instant: AtomicU64,
    skipped: AtomicU64,
    failed: AtomicU64,
}

impl Tally {
    pub fn new() -> Result<Self> {
        let bars = MultiProgress::new();
        let bar = |template| {
            ProgressStyle::with_template(template)
                .map(|it| bars.add(ProgressBar::new(0).with_style(it)))
        };
        let files = bar("{wide_bar} {human_pos:>11} / {human_len:11} files          ")?;
        let bytes = bar("{wide_bar} {bytes:>11} / {total_bytes:11} {bytes_per_sec:>15}")?;
        let (moved, moved_bytes, instant, skipped, failed) = Default::default();
        Ok(Self { bars, files, bytes, moved, moved_bytes, instant, skipped, failed })
    }

    pub fn expect(&self, size: u64) {
        self.files.inc_length(1);
        self.bytes.inc_length(size);
    }

    /// Its bytes have been counted on the bar as they went.
    pub fn moved(&self, size: u64) {
        self.moved_bytes.fetch_add(size, Relaxed);
        self.count(&self.moved, 0);
    }

    pub fn instant(&self, size: u64) {
        self.count(&self.instant, size);
    }

    pub fn skipped(&self, size: u64) {
        self.count(&self.skipped, size);
    }

    pub fn failed(&self, what: impl Display, why: impl Display) {
        self.note("failed", what, why);
        self.count(&self.failed, 0);
    }

    pub fn note(&self, verdict: &str, what: impl Display, why: impl Display) {
        // A name must not be able to steer the terminal.
        let line = format!("{verdict}: {what}: {why:#}").replace(char::is_control, "?");
        let _ = self.bars.suspend(|| writeln!(stderr(), "{line}"));
    }

    fn count(&self, kind: &AtomicU64, unmoved: u64) {
        kind.fetch_add(1, Relaxed);
        self.files.inc(1);
        self.bytes.inc(unmoved);
    }

    /// Prints the count, also when `ending` has cut the run short.
    pub fn close(&self, verb: &str, ending: Result<()>) -> Result<()> {
        self.bars.clear()?;
        let [moved, bytes, instant, skipped, failed] =
            [&self.moved, &self.moved_bytes, &self.instant, &self.skipped, &self.failed]
                .map(|it| it.load(Relaxed));
        let instant = if instant > 0 { format!(", instant {instant}") } else { String::new() };
        writeln!(
            stdout(),
            "{verb} {moved} ({}){instant}, skipped {skipped}, failed {failed}.",
            ByteSize(bytes)
        )?;
        ending?;
        ensure!(failed == 0, "{failed} failed. Running it again tries only what is missing");
        Ok(())
    }
}
