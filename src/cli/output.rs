//! Results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle, WeakProgressBar};
use parking_lot::Mutex;
use serde::Serialize;

use super::CliError;

static NOTES_GO_TO_LOG: AtomicBool = AtomicBool::new(false);
static LAST_BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Prints `result` for a person, or as one JSON document.
pub(super) fn result(result: &(impl Display + Serialize), json: bool) -> Result<(), CliError> {
    if !json {
        return print(result);
    }
    write(|out| {
        // JSON lets some control characters stand as they are, and a terminal would act on them.
        let text = serde_json::to_string_pretty(result)?;
        let is_raw_control = |c| matches!(c, '\u{7f}'..='\u{9f}');
        let mut rest = text.as_str();
        while let Some((at, control)) = rest.char_indices().find(|(_, c)| is_raw_control(*c)) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(control))?;
            rest = &rest[at + control.len_utf8()..];
        }
        writeln!(out, "{rest}")
    })
}

pub(super) fn print(text: &impl Display) -> Result<(), CliError> {
    write(|out| write!(out, "{text}"))
}

fn write(body: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), CliError> {
    let mut out = BufWriter::new(io::stdout().lock());
    match body(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CliError::Fault(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line on standard error. If that fails there is nowhere left to say so.
pub(super) fn note(text: &impl Display) {
    let text = text.to_string();
    match text.split_once(": ") {
        _ if !NOTES_GO_TO_LOG.load(Ordering::Relaxed) => {
            _ = above_progress(|| writeln!(io::stderr(), "{text}"))
        }
        Some(("error", rest)) => tracing::error!("{rest}"),
        Some(("warning", rest)) => tracing::warn!("{rest}"),
        _ => tracing::info!("{text}"),
    }
}

/// Then every line on standard error has the log's format.
pub(super) fn send_notes_to_log() {
    NOTES_GO_TO_LOG.store(true, Ordering::Relaxed);
}

pub(super) fn above_progress<T>(write: impl FnOnce() -> T) -> T {
    let bar = LAST_BAR.lock().as_ref().and_then(WeakProgressBar::upgrade);
    match bar {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// A bar that counts to `length`. It shows only on a terminal, and clears itself when dropped.
pub(super) fn progress(length: u64, unit: &'static str) -> ProgressBar {
    let template =
        "{bar:32.cyan/dim} {human_pos}/{human_len} {prefix}, {rate} a second, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let style = style.with_key("rate", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        write!(out, "{:.0}", state.per_sec()).ok();
    });
    let bar = ProgressBar::new(length).with_style(style.progress_chars("━╸─"));
    *LAST_BAR.lock() = Some(bar.downgrade());
    bar.with_prefix(unit).with_finish(ProgressFinish::AndClear)
}

/// As [`progress`], for a count whose end is not known.
pub(super) fn counter(unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {human_pos} {prefix}, {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    bar.with_prefix(unit).with_finish(ProgressFinish::AndClear)
}

pub(super) fn advance(bar: &ProgressBar, done: u64, total: u64) {
    bar.set_length(total);
    bar.set_position(done);
}
