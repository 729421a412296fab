//! The memory that a run takes at its peak. The sizes are fitted to measured peaks.

use chunkloom_actors::model::STAGE_CACHE;
use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use super::{Chunks, loaded_chunk_kb};
use crate::Detail;
use crate::scenario::generator::GeneratorSpec;
use crate::scenario::script::Motion;
use crate::scenario::{Action, Scenario};

/// The program, its tables, and the free parts of its threads' huge pages, on two cores.
const PROCESS_KB: u64 = 100_000;
const MOB_KB: u64 = 1;
/// A city's chunk before its features, which is cached unpacked for its neighbours.
const BASE_KB: u64 = 22;
const WAYPOINT_BYTES: u64 = 40;
/// For each chunk that was loaded once: its hash, and its share of those that rules have changed.
const LEFT_CHUNK_BYTES: u64 = 300;
/// For each chunk of a client's view at full detail.
const FULL_CHUNK_BYTES: u64 = 3_300;
/// For each chunk that background generation makes. Its batch's tile is kept.
const TILE_BYTES_PER_CHUNK: u64 = 600;
/// Tiles coarsen with distance, so a horizon of any radius takes about this at most.
const HORIZON_KB: u64 = 2_500;
/// The engine's limits: encoded pieces for other clients, tiles, and changed chunks.
const CACHE_LIMIT_KB: u64 = 134_000;
const TILES_LIMIT_KB: u64 = 1_074_000;
const CHANGED_LIMIT_KB: u64 = 4_295_000;

/// It errs on the high side: all players are online at once, every spawned mob stays, no two
/// horizons overlap, and each edit changes another chunk.
pub(super) fn peak_kb(scenario: &Scenario, chunks: &Chunks, has_folder: bool) -> u64 {
    let program = &scenario.program;
    let mut mobs = program.names.len() as u64 * u64::from(scenario.world.mobs_per_player);
    let (mut edited_chunks, mut waypoints) = (0, 0);
    for event in &program.events {
        match (&event.action, event.action.corners()) {
            (Action::Spawn { count, .. }, _) => mobs += u64::from(*count),
            (Action::SetBlock { .. } | Action::Fill { .. }, Some((min, max))) => {
                edited_chunks +=
                    u64::from(max.x.abs_diff(min.x) + 1) * u64::from(max.z.abs_diff(min.z) + 1);
            }
            _ => {}
        }
    }
    for motion in &program.motions {
        match motion {
            Motion::Track(track) => waypoints += track.points.len() as u64,
            Motion::Bot(bot) if bot.plans.iter().any(|plan| plan.builds) => {
                edited_chunks += program.duration_ticks / TICKS_PER_SECOND
            }
            Motion::Bot(_) => {}
        }
    }
    let left = chunks.touched.saturating_sub(chunks.peak);
    let chunk_kb = scenario.dimensions.iter().map(|it| loaded_chunk_kb(&it.generator)).max();
    let changed_kb = if has_folder { 0 } else { edited_chunks.min(left) * chunk_kb.unwrap_or(0) };
    let cities = scenario
        .dimensions
        .iter()
        .filter(|it| matches!(it.generator, Some(GeneratorSpec::Cities(_))));
    let is_generating = scenario.lod.enabled && program.clients.iter().any(|it| it.has_lod);
    let made = if is_generating { u64::MAX } else { chunks.touched.saturating_mul(2) };
    let bases = made.min((cities.count() * STAGE_CACHE.entries) as u64);
    let parts = [
        bases * BASE_KB,
        PROCESS_KB + mobs * MOB_KB + waypoints * WAYPOINT_BYTES / 1000,
        chunks.peak_kb,
        left.saturating_mul(LEFT_CHUNK_BYTES) / 1000,
        changed_kb.min(CHANGED_LIMIT_KB),
        horizons_kb(scenario, has_folder),
    ];
    parts.into_iter().fold(0, u64::saturating_add)
}

fn horizons_kb(scenario: &Scenario, has_folder: bool) -> u64 {
    let (lod, generation) = (&scenario.lod, &scenario.generation);
    let clients =
        scenario.program.clients.iter().filter(|it| it.has_lod && lod.enabled).count() as u64;
    let disc = |radius: u32| (std::f64::consts::PI * f64::from(radius + 2).powi(2)) as u64;
    let client_kb = match lod.detail {
        Detail::Full => disc(lod.radius.min(generation.radius)) * FULL_CHUNK_BYTES / 1000,
        _ => HORIZON_KB.min(disc(lod.radius) * TILE_BYTES_PER_CHUNK / 1000),
    };
    let generated =
        if generation.enabled && !has_folder { clients * disc(generation.radius) } else { 0 };
    let tiles_kb = (generated * TILE_BYTES_PER_CHUNK / 1000).min(TILES_LIMIT_KB);
    clients * client_kb + (clients * client_kb).min(CACHE_LIMIT_KB) + tiles_kb
}
