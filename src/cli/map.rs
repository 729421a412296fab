//! `chunkloom map`.

use std::cell::RefCell;
use std::path::Path;
use std::process::ExitCode;

use chunkloom_actors::ports::{Scratch, generate};

use super::args::MapArgs;
use super::{CliError, accept, output};
use crate::observe::map::{self, MapRequest, MapSummary};
use crate::scenario::text::{printable, suggestion};
use crate::scenario::{DimensionSpec, GeneratorKind, Scenario};
use crate::{Flat, Generator, Registry, Terrain};

pub(super) fn map(args: &MapArgs) -> Result<ExitCode, CliError> {
    let scenario = accept(Scenario::load(&args.scenario, &args.overrides.texts())?)?;
    let spec = scenario.dimension(&args.dimension).ok_or_else(|| {
        let cause = format!("the scenario has no dimension `{}`", args.dimension);
        CliError::input(cause, suggestion(args.dimension.name(), &scenario.dimension_names()))
    })?;
    check_destination(&args.png)?;
    let MapSummary { side, blocks_per_pixel } = draw(scenario.seed() as i64, &spec, args)?;
    let (file, name) = (printable(&args.png.to_string_lossy()), &spec.dimension);
    let (x, z) = (args.center.x, args.center.z);
    output::print(&format_args!(
        "{file}: the {name} around {x},{z}, in {side}x{side} pixels at 1:{blocks_per_pixel}\n"
    ))?;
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

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

fn draw(seed: i64, spec: &DimensionSpec, args: &MapArgs) -> Result<MapSummary, CliError> {
    let generator: Box<dyn Generator> = match spec.generator {
        GeneratorKind::Flat => Box::new(Flat),
        GeneratorKind::Terrain => Box::new(Terrain::new(seed, &spec.dimension)),
    };
    let (registry, height) = (Registry::default(), spec.dimension.height());
    let source = |pos| {
        SCRATCH
            .with_borrow_mut(|scratch| generate(&*generator, seed, pos, height, &registry, scratch))
    };
    let (centre, threads) = ([args.center.x, args.center.z], args.threads.count());
    let request = MapRequest { centre, radius: args.radius, threads };
    let bar = output::progress(0, "chunks");
    let progress = |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    };
    // The picture is whole before the file is touched, so a failure leaves an older one as it was.
    let mut png = Vec::new();
    let drawn = map::draw(request, &registry, source, progress, &mut png);
    bar.finish_and_clear();
    let drawn = drawn.map_err(|error| CliError::Fault(error.to_string()))?;
    let cannot_write =
        |error| CliError::Fault(format!("cannot write {}: {error}", args.png.display()));
    std::fs::write(&args.png, png).map_err(cannot_write)?;
    Ok(drawn)
}
