//! `chunkloom advise`.

use std::process::ExitCode;

use super::args::AdviseArgs;
use super::{CliError, files, output};
use crate::scenario::advice::Question;

pub(super) fn advise(args: &AdviseArgs) -> Result<ExitCode, CliError> {
    if let Some(path) = &args.html {
        files::check("--html", path, std::slice::from_ref(&args.log))?;
    }
    let question = Question {
        log: &args.log,
        columns: args.columns.iter().map(String::as_str).collect(),
        overrides: args.overrides.texts(),
        cores: args.cores,
        server: args.server.as_deref(),
        mspt: args.mspt,
        at: args.at.as_deref(),
    };
    let situation = question.read()?;
    for warning in situation.scenario.warnings() {
        output::note(&format_args!("warning: {warning}"));
    }
    let advice = situation.advise()?;
    if args.cores.is_none() {
        output::note(&"note: the cores are this machine's; give the server's with --cores");
    }
    if let Some(path) = &args.html {
        files::save(path, advice.page().as_bytes())?;
    }
    output::result(&advice, args.json).map(|()| ExitCode::SUCCESS)
}
