//! The report's figures, from the engine's and the process's.

use std::time::{Duration, Instant};

use chunkloom_actors::sim::Survey;
use chunkloom_actors::sim::territory::TicketHolder;

use crate::engine::process::{self, Status};
use crate::observe::units::{megabytes, millis, round_to, seconds};
use crate::scenario::Report;
use crate::scenario::report::{
    ChunkStats, EntityStats, GenerationStats, PlayerState, RegionState, RegionStats, TickStats,
};
use crate::{Position, RegionInfo, Statistics, Summary};

/// `started` is the wall and processor time from before the engine started.
pub(super) fn usage(report: &mut Report, started: (Instant, Option<Duration>)) {
    report.run.wall_s = seconds(started.0.elapsed());
    report.run.cpu_s =
        process::cpu_time().zip(started.1).map(|(now, before)| seconds(now - before));
    report.run.peak_rss_mb = Status::now().peak_resident_bytes().map(megabytes);
}

pub(super) fn fill(report: &mut Report, summary: &Summary) {
    counts(report, &summary.statistics);
    report.digest = summary.digest.map(|digest| format!("{digest:016x}")).unwrap_or_default();
    for player in &summary.players {
        let Position { x, y, z } = player.position;
        let dimension = player.dimension.to_string();
        let state = PlayerState { dimension, x, y, z, tps: player.tps.map(rounded), lod_bytes: 0 };
        report.players.insert(player.name.to_string(), state);
    }
}

/// A hung region cannot hand its players back, so they are where it last said.
pub(super) fn stranded_players(report: &mut Report, survey: &Survey) {
    for region in survey.regions.iter().filter(|it| it.condition.long_tick.is_some()) {
        for TicketHolder { player, x, y, z, .. } in &region.status.holders {
            let [x, y, z] = [x, y, z].map(|it| f64::from(*it));
            let dimension = region.dimension.to_string();
            let state = PlayerState { dimension, x, y, z, ..PlayerState::default() };
            report.players.extend(player.as_ref().map(|name| (name.to_string(), state)));
        }
    }
}

fn rounded(tps: f64) -> f64 {
    round_to(tps, 2)
}

pub(super) fn counts(report: &mut Report, counts: &Statistics) {
    report.run.faults = counts.panics;
    report.run.peak_players = counts.players_peak;
    report.regions = RegionStats {
        created: counts.regions_created,
        merges: counts.merges,
        splits: counts.splits,
        peak: counts.regions_peak,
        at_end: counts.regions,
        restarts: counts.restarts,
        halted: counts.halts,
        hung: counts.hangs,
        most_players: counts.most_players,
    };
    report.ticks = TickStats {
        tps_min: counts.tps_min.map(rounded),
        pause_ms_max: counts.longest_pause.map(millis),
        mspt_p50: counts.tick_time.map(|time| millis(time.p50)),
        mspt_p99: counts.tick_time.map(|time| millis(time.p99)),
        mspt_max: counts.tick_time.map(|time| millis(time.max)),
        late_ms_p99: counts.tick_lateness.map(|late| millis(late.p99)),
    };
    report.chunks = ChunkStats {
        generated: counts.chunks_generated,
        loaded_from_disk: counts.chunks_from_disk,
        saved: counts.chunks_saved,
        skipped_saves: counts.skipped_saves,
        promoted: counts.promoted,
        damaged: counts.chunks_damaged,
        peak_loaded: counts.chunks_peak,
        wait_ms_p99: counts.chunk_wait.map(|wait| millis(wait.p99)),
    };
    report.entities = EntityStats { peak: counts.entities_peak, at_end: counts.entities };
    report.generation = GenerationStats {
        completed: counts.background_completed,
        remote: counts.background_remote,
        skipped: counts.background_skipped,
        failed: counts.background_failed,
        remaining: counts.background_remaining,
        stored: counts.stored_chunks,
        stored_shown: counts.stored_chunks_shown,
        throttled_s: seconds(counts.throttled),
    };
}

pub(super) fn region(region: &RegionInfo) -> RegionState {
    RegionState {
        id: region.id.get(),
        dimension: region.dimension.to_string(),
        players: region.players.iter().map(ToString::to_string).collect(),
        sections: region.sections as u64,
        chunks: region.chunks as u64,
        entities: region.entities as u64,
    }
}
