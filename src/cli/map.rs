//! `chunkloom map`.

use std::path::Path;
use std::process::ExitCode;

use chunkloom_actors::world::Square;
use indicatif::ProgressBar;

use super::args::MapArgs;
use super::{CliError, accept, output};
use crate::scenario::text::{printable, suggestion};
use crate::scenario::{DimensionSpec, Scenario};

pub(super) fn map(args: &MapArgs) -> Result<ExitCode, CliError> {
    let scenario = accept(Scenario::load(&args.scenario, &args.overrides.texts())?)?;
    let spec = scenario.dimension(&args.dimension).ok_or_else(|| {
        let cause = format!("the scenario has no dimension `{}`", args.dimension);
        CliError::input(cause, suggestion(args.dimension.name(), &scenario.dimension_names()))
    })?;
    check_destination(&args.png)?;
    let area = Square::new(args.center.chunk(), args.radius as i32);
    let side = u64::from(2 * args.radius + 1);
    let progress = output::progress(side * side, "chunks");
    let drawn = draw(scenario.seed(), &spec, area, args.threads.count(), &args.png, &progress);
    progress.finish_and_clear();
    drawn?;
    let (file, name) = (printable(&args.png.to_string_lossy()), &spec.dimension);
    let (x, z) = (args.center.x, args.center.z);
    output::print(&format_args!("{file}: {side}x{side} chunks of {name} around {x},{z}\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// Catches a mistyped path before the work rather than after it.
fn check_destination(png: &Path) -> Result<(), CliError> {
    let folder = png.parent().filter(|folder| !folder.as_os_str().is_empty());
    let why = match folder {
        _ if png.is_dir() => "it is a folder",
        Some(folder) if !folder.is_dir() => "its folder does not exist",
        _ => return Ok(()),
    };
    let cause = format!("cannot write {}: {why}", png.display());
    Err(CliError::input(cause, "give --png the name of a file in a folder that exists"))
}

/// Draws `area` into the file `png`. `progress` counts chunks.
fn draw(
    _seed: u64,
    _spec: &DimensionSpec,
    _area: Square,
    _threads: usize,
    _png: &Path,
    _progress: &ProgressBar,
) -> Result<(), CliError> {
    Err(CliError::Fault("this build has no map renderer".to_owned()))
}
