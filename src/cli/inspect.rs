//! `chunkloom inspect`.

use std::fmt;
use std::process::ExitCode;

use serde::Serialize;

use super::args::InspectArgs;
use super::{CliError, output};
use crate::format::text::printable;
use crate::store::{self, Inspection};

pub(super) fn inspect(args: &InspectArgs) -> Result<ExitCode, CliError> {
    let bar = output::progress(0, "files");
    let progress = |done, total| output::advance(&bar, done, total);
    let inspection = store::inspect(&args.world, args.dimension.as_ref(), &args.columns, &progress);
    bar.finish_and_clear();
    let report = InspectionReport(inspection?);
    output::result(&report, args.json)?;
    match report.0.damaged {
        0 => Ok(ExitCode::SUCCESS),
        places => Err(CliError::Fault(format!(
            "the world is damaged, in {places} of its chunks and files"
        ))),
    }
}

#[derive(Serialize)]
struct InspectionReport(Inspection);

impl fmt::Display for InspectionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .lines()
            .iter()
            .try_for_each(|(label, text)| writeln!(f, "{label:>10}  {}", printable(text)))
    }
}
