//! `chunkloom map`.

use std::process::ExitCode;

use super::args::MapArgs;
use super::{CliError, accept, builder_for, files, output};
use crate::BlockPos;
use crate::engine::Parts;
use crate::format::text::printable;
use crate::observe::map::{self, MapRequest, MapSummary, eye_level, isometric};
use crate::scenario::{Scenario, ScenarioError};

pub(super) fn map(args: &MapArgs) -> Result<ExitCode, CliError> {
    if args.isometric && args.radius > isometric::MAX_RADIUS {
        return Err(CliError::input(
            format!("--isometric draws a radius of {} chunks at most", isometric::MAX_RADIUS),
            "lower --radius, or leave out --isometric",
        ));
    }
    let scenario = accept(scenario(args)?)?;
    let builder = args.folders.apply_to(builder_for(&scenario, &args.dimension, &args.threads)?);
    files::check("--png", &args.png, &scenario.files)?;
    let size = draw(&builder.parts()?, args)?;
    let file = printable(&args.png.to_string_lossy());
    let name = &args.dimension;
    let BlockPos { x, z, .. } = args.from.map_or(args.center, |(feet, _)| feet.block());
    output::print(&format_args!("{file}: the {name} around {x},{z}, in {size}\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn scenario(args: &MapArgs) -> Result<Scenario, ScenarioError> {
    let mut overrides = args.overrides.texts();
    // A base may have dimensions of its own. Nothing is generated, so any generator will do.
    let declared = format!("dimensions.'{}'.generator=terrain", args.dimension);
    match (&args.scenario, &args.folders.world) {
        (Some(path), _) => Scenario::load(path, &overrides),
        (None, Some(world)) => Scenario::of_world(Some(world), &overrides),
        (None, None) => {
            overrides.insert(0, &declared);
            Scenario::of_world(None, &overrides)
        }
    }
}

/// With a world folder or a base it draws what is stored, and leaves the rest empty. It returns
/// the size and the scale, in words.
fn draw(parts: &Parts, args: &MapArgs) -> Result<String, CliError> {
    let store = parts.open_to_read()?;
    let chunks = parts.source(&*store, &args.dimension)?;
    let source = |pos| match args.folders.is_empty() {
        true => chunks.fetch(pos).map(|fetched| Some(fetched.stored.chunk)),
        false => match store.load(&args.dimension, pos) {
            Ok(lookup) => Ok(lookup.stored.map(|stored| stored.chunk)),
            Err(error) => Err(error.to_string()),
        },
    };
    let centre = [args.center.x, args.center.z];
    let threads = args.threads.count();
    let request = MapRequest { centre, radius: args.radius, threads };
    let bar = output::progress(0, "chunks");
    let progress = |done, total| output::advance(&bar, done, total);
    // The picture is whole before the file is touched, so a failure leaves an older one as it was.
    let mut png = Vec::new();
    let registry = parts.registry();
    let height = chunks.height;
    let drawn = if let Some((feet, facing)) = args.from {
        let view = eye_level::Viewpoint { feet, facing, radius: args.radius, threads };
        eye_level::draw(view, height, registry, source, &mut png)
            .map(|()| format!("{}x{} pixels at eye level", eye_level::WIDTH, eye_level::HEIGHT))
    } else if args.isometric {
        isometric::draw(request, height, registry, source, progress, &mut png)
            .map(|it| format!("{}x{} pixels, {} to a block", it.width, it.height, it.block_width))
    } else {
        let drawn = map::draw(request, registry, source, progress, &mut png);
        drawn.map(|MapSummary { side, blocks_per_pixel }| {
            format!("{side}x{side} pixels at 1:{blocks_per_pixel}")
        })
    };
    bar.finish_and_clear();
    let drawn = drawn.map_err(|error| CliError::Fault(error.to_string()))?;
    files::save(&args.png, &png)?;
    Ok(drawn)
}
