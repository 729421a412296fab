//! The HTML report: one file that needs nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use chunkloom_actors::SavedTerrain;
use chunkloom_actors::model::view::MAX_TILE_LEVEL;
use serde::Serialize;
use serde_json::json;
use tokio::sync::oneshot;

use super::event_log::EventLog;
use super::frame::RunInfo;
use super::map::square::{self, Square};
use super::recording::Recording;
use super::rects::Rect;
use super::web::{REPORT_PAGE, REPORT_SCRIPT, STYLE};
use crate::{Dimension, Engine, Registry};

/// For each dimension: of the whole area, and again of where regions were. Each is some 40 kB.
const MAX_SQUARES: usize = 48;
/// For how long stored land that has no tiles is read. The rest is left empty.
const READING_TIME: Duration = Duration::from_secs(20);

/// Data URLs, by dimension, level, x and z.
pub(crate) type Pictures = BTreeMap<String, String>;

pub(crate) fn report_page(
    (run, report, forecast): (&RunInfo, &impl Serialize, &impl Serialize),
    recording: &Recording,
    event_log: &EventLog,
    pictures: &Pictures,
) -> String {
    let data = json!({
        "run": run,
        "report": report,
        "samples": recording.samples,
        "frames": recording.frames,
        "moments": recording.moments,
        "events": event_log.entries,
        "events_left_out": event_log.left_out,
        "tiles": pictures,
        "forecast": forecast,
    });
    // Only `<` can end a script element, and in JSON it occurs only in strings.
    let data = data.to_string().replace('<', "\\u003c");
    let page = REPORT_PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", REPORT_SCRIPT);
    page.replacen("/*DATA*/", &data, 1)
}

/// Has the land under the regions of `recording` drawn when `engine` shuts down.
pub(crate) fn order_pictures(
    run: &RunInfo,
    recording: &Recording,
    engine: &Engine,
) -> oneshot::Receiver<Pictures> {
    let mut wanted = Vec::new();
    for (index, dimension) in run.dimensions.iter().enumerate() {
        let regions = recording.frames.iter().flat_map(|frame| &frame.regions);
        let rects = regions.filter(|it| it.dimension == *dimension).flat_map(|it| &it.rects);
        let rects: BTreeSet<_> = rects.copied().collect();
        let squares = &finest_cover(surroundings(&rects).iter()) | &finest_cover(rects.iter());
        let squares = squares.into_iter().filter(|it| it.is_in_world());
        wanted.extend(squares.map(|square| (square, index, dimension.clone())));
    }
    // The finest go first, since the time may not be enough for all.
    wanted.sort_unstable();
    let (registry, (reply, answer)) = (engine.kernel().registry().clone(), oneshot::channel());
    engine.kernel().before_closing(move |mut terrain| {
        let (mut pictures, deadline) = (Pictures::new(), Instant::now() + READING_TIME);
        for (square, index, dimension) in wanted {
            match picture(&mut terrain, (&dimension, square), deadline, &registry) {
                Ok(png) => {
                    let name = format!("{index}/{}/{}/{}", square.level, square.x, square.z);
                    let png = BASE64_STANDARD.encode(png);
                    pictures.insert(name, format!("data:image/png;base64,{png}"));
                }
                Err(reason) => tracing::warn!(reason, "the report's map lacks some terrain"),
            }
        }
        reply.send(pictures).ok();
    });
    answer
}

/// A wide picture's worth of land, with all of `rects` in its middle.
fn surroundings(rects: &BTreeSet<Rect>) -> Option<Rect> {
    let ends = |axis: usize| {
        let (low, high) =
            (rects.iter().map(|it| it[axis]), rects.iter().map(|it| it[axis] + it[axis + 2]));
        low.min().zip(high.max())
    };
    let ((west, east), (north, south)) = (ends(0)?, ends(1)?);
    let height = ((south - north) / 4 * 5).max((east - west) / 4 * 3);
    Some([west.midpoint(east) - height, north.midpoint(south) - height / 2, 2 * height, height])
}

/// The squares that cover `rects`, at the finest level at which they are few enough.
fn finest_cover<'a>(rects: impl Iterator<Item = &'a Rect> + Clone) -> BTreeSet<Square> {
    let at_level = |level| {
        let mut squares = BTreeSet::new();
        let span = |from: i32, length: i32| {
            from.div_euclid(Square::blocks(level))
                ..=(from + length - 1).div_euclid(Square::blocks(level))
        };
        for [x, z, width, height] in rects.clone().copied() {
            for square in
                span(z, height).flat_map(|z| span(x, width).map(move |x| Square { level, x, z }))
            {
                if squares.insert(square) && squares.len() > MAX_SQUARES {
                    return None;
                }
            }
        }
        Some(squares)
    };
    (0..=MAX_TILE_LEVEL).find_map(at_level).unwrap_or_default()
}

fn picture(
    terrain: &mut SavedTerrain,
    (dimension, square): (&Dimension, Square),
    deadline: Instant,
    registry: &Registry,
) -> Result<Vec<u8>, String> {
    let pieces = square.tiles().into_iter().map(|key| terrain.tile(dimension, key, deadline));
    let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
    square::draw(&pieces, dimension, registry).map_err(|error| error.to_string())
}
