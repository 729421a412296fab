//! Results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use serde::Serialize;

use super::CliError;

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
    let _ = writeln!(io::stderr(), "{text}");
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
