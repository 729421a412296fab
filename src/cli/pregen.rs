//! `chunkloom pregen`.

use std::fmt;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chunkloom_actors::model::Area;
use serde::Serialize;

use super::args::{MAX_PREGEN_RADIUS, PregenArgs};
use super::{CliError, accept, builder_for, output, signals};
use crate::MAX_COORDINATE;
use crate::engine::{Pregen, Pregenerated};
use crate::format::text::grouped;
use crate::scenario::Scenario;

pub(super) fn pregen(args: &PregenArgs) -> Result<ExitCode, CliError> {
    let scenario = accept(Scenario::load(&args.scenario, &args.overrides.texts())?)?;
    let area = area(args)?;
    let mut builder =
        builder_for(&scenario, &args.dimension, &args.threads)?.world_folder(&args.world);
    if let Some(base) = &args.base {
        builder = builder.base(base);
    }
    let runtime = signals::runtime()?;
    let stop = Arc::new(AtomicBool::new(false));
    let builder = runtime.block_on(args.nats.apply_to(builder))?;
    let asked = runtime.block_on(async { signals::stop_request() })?;
    let flag = stop.clone();
    runtime.spawn(async move {
        asked.await;
        flag.store(true, Ordering::Relaxed);
    });
    let bar = output::progress(0, "chunks");
    let progress = |done, total| output::advance(&bar, done, total);
    let dimension = &args.dimension;
    let light = args.light;
    let done = Pregen { dimension, area, light, progress: &progress, stop: &stop }.run(builder);
    bar.finish_and_clear();
    output::result(&PregenReport(done?), args.json)?;
    Ok(ExitCode::SUCCESS)
}

fn area(args: &PregenArgs) -> Result<Area, CliError> {
    let area = match (args.rect, args.radius) {
        (Some([one, other]), _) => Area::rectangle(one.chunk(), other.chunk()),
        (None, radius) => Area::disc(args.center.chunk(), radius.unwrap_or_default()),
    };
    let (first, last) = area.bounds();
    if !(first.block(15, 0, 15).is_in_bounds() && last.block(0, 0, 0).is_in_bounds()) {
        let cause = format!(
            "the area reaches past the limit of ±{} blocks",
            grouped(MAX_COORDINATE as u64)
        );
        return Err(CliError::input(cause, "move its centre inwards, or make it smaller"));
    }
    let widest = 2 * MAX_PREGEN_RADIUS + 4;
    if first.distance(last) >= widest {
        let cause =
            format!("the rectangle is wider than the limit of {} chunks", grouped(widest.into()));
        return Err(CliError::input(cause, "make it smaller; its corners are in blocks"));
    }
    Ok(area)
}

#[derive(Serialize)]
struct PregenReport(Pregenerated);

impl fmt::Display for PregenReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Pregenerated {
            chunks,
            generated,
            skipped,
            wall_s,
            chunks_per_s,
            digest,
            damaged,
            remote,
            ..
        } = &self.0;
        let [chunks, generated, skipped, rate] =
            [*chunks, *generated, *skipped, *chunks_per_s as u64].map(grouped);
        writeln!(
            f,
            "    chunks  {chunks} in the area: {generated} generated, {skipped} there already"
        )?;
        if *remote > 0 {
            writeln!(f, "   workers  made {} of them", grouped(*remote))?;
        }
        if *damaged > 0 {
            writeln!(f, "   damaged  {}, set aside and generated anew", grouped(*damaged))?;
        }
        writeln!(f, "      took  {wall_s:.2} s, {rate} chunks a second")?;
        match digest {
            Some(digest) => writeln!(f, "    digest  {digest}"),
            None => writeln!(f, "   stopped  what was generated is saved; run it again to go on"),
        }
    }
}
