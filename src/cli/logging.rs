//! The log on standard error.

use std::io::{self, IsTerminal, Write};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use super::args::LogFormat;
use super::output;

/// What an operator wants to read, and every warning.
const USUAL_FILTER: &str = "warn,async_nats=off,chunkloom::cli=info,chunkloom::net::workers=info,\
    chunkloom::net::minecraft=info,chunkloom::scenario::run::log=info,\
    chunkloom_actors::sim::storage=info,chunkloom_actors::sim::lod=info";

pub(super) fn start(format: LogFormat) {
    let own = std::env::var("RUST_LOG").ok().filter(|it| !it.is_empty());
    let filter = own.as_deref().unwrap_or(USUAL_FILTER);
    let builder = tracing_subscriber::fmt()
        .with_target(own.is_some())
        .with_writer(|| AboveProgress)
        .with_span_events(FmtSpan::CLOSE)
        .log_internal_errors(false);
    let filter = |more| EnvFilter::builder().parse_lossy(format!("{filter}{more}"));
    match format {
        LogFormat::Text => {
            builder.with_env_filter(filter("")).with_ansi(io::stderr().is_terminal()).init()
        }
        LogFormat::Json => {
            output::send_notes_to_log();
            builder
                .with_env_filter(filter(",chunkloom::cli::output=info"))
                .json()
                .flatten_event(true)
                .init();
        }
    }
}

/// Standard error, where a line does not run into a progress bar.
struct AboveProgress;

impl Write for AboveProgress {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        output::above_progress(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
