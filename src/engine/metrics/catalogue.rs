//! Every metric that an engine has. `docs/observability.md` lists them.

use std::collections::BTreeMap;
use std::time::Duration;

use chunkloom_actors::Readings;
use chunkloom_actors::ports::Occupancy;
use chunkloom_actors::telemetry::GenerationStatus;

use super::Metrics;
use crate::engine::process::{self, Status};

pub(super) fn collect(readings: &Readings, metrics: &mut Metrics) {
    for group in [ticks, world, generation, workers, traffic, bounds, actors, runtime] {
        group(readings, metrics);
    }
    process(metrics);
}

impl Metrics {
    fn count(&mut self, name: &str, help: &str, count: u64) {
        self.counter(name, help, &[], count as f64);
    }

    fn level(&mut self, name: &str, help: &str, amount: u64) {
        self.gauge(name, help, &[], amount as f64);
    }
}

fn ticks(it: &Readings, out: &mut Metrics) {
    out.count("chunkloom_game_ticks_total", "Game time.", it.game_time);
    out.histogram(
        "chunkloom_tick_duration_seconds",
        "How long regions' ticks take.",
        &[],
        &it.ticks.time,
    );
    out.histogram(
        "chunkloom_tick_lateness_seconds",
        "How late ticks start.",
        &[],
        &it.ticks.lateness,
    );
    // Two systems may have one name.
    let mut phases = BTreeMap::<&str, Duration>::new();
    for (name, time) in it.phases.iter().zip(&it.ticks.phases) {
        *phases.entry(name).or_default() += *time;
    }
    for (phase, time) in phases {
        let name = "chunkloom_tick_phase_seconds_total";
        let help = "Tick time by phase and system.";
        out.counter(name, help, &[("phase", phase)], time.as_secs_f64());
    }
    if let Some(tps) = it.tps_min {
        out.gauge("chunkloom_tps_min", "The slowest region's ticks a second.", &[], tps);
    }
    for (name, pool) in [("tick", it.host.tick_pool), ("generation", it.host.generation_pool)] {
        let labels = &[("pool", name)];
        let busy = pool.busy.as_secs_f64();
        out.gauge("chunkloom_pool_threads", "Threads in a pool.", labels, pool.threads as f64);
        out.counter("chunkloom_pool_busy_seconds_total", "Time spent in jobs.", labels, busy);
        let help = "The share of the last second that a pool's threads were busy.";
        out.gauge("chunkloom_pool_utilisation_ratio", help, labels, pool.utilisation);
    }
}

fn world(it: &Readings, out: &mut Metrics) {
    let counts = &it.statistics;
    out.level("chunkloom_regions", "Regions.", counts.regions);
    out.level("chunkloom_regions_slow", "Regions that do not keep up.", it.slow_regions as u64);
    out.level("chunkloom_regions_halted", "Regions that have halted.", it.halted_regions as u64);
    out.level("chunkloom_regions_hung", "Regions whose tick does not end.", it.hung_regions as u64);
    out.count("chunkloom_region_hangs_total", "Ticks that ran for too long.", counts.hangs);
    out.count("chunkloom_region_starts_total", "Regions started.", counts.regions_created);
    out.count("chunkloom_region_merges_total", "Regions absorbed.", counts.merges);
    out.count("chunkloom_region_splits_total", "Splits.", counts.splits);
    out.count("chunkloom_region_restarts_total", "Restarts after a failure.", counts.restarts);
    out.count("chunkloom_region_halts_total", "Regions that failed too often.", counts.halts);
    out.count("chunkloom_panics_total", "Panics caught in systems and tasks.", counts.panics);
    out.level("chunkloom_players", "Players online.", it.players);
    out.level("chunkloom_entities", "Entities, without players.", counts.entities);
    out.level("chunkloom_chunks_loaded", "Chunks in regions.", counts.chunks_loaded);
    let help = "How long chunks take from coming into view to arriving.";
    out.histogram("chunkloom_chunk_wait_seconds", help, &[], &it.ticks.chunk_wait);
}

fn generation(it: &Readings, out: &mut Metrics) {
    use GenerationStatus::{Disabled, Idle, Paused, Running, Throttled};
    let counts = &it.statistics;
    out.count(
        "chunkloom_chunks_generated_total",
        "Chunks made for regions.",
        counts.chunks_generated,
    );
    for (generator, times) in &it.generated {
        let name = "chunkloom_generation_chunk_seconds";
        let help = "Time to generate a chunk.";
        out.histogram(name, help, &[("generator", generator)], times);
    }
    let statuses = [
        (Idle, "idle"),
        (Running, "running"),
        (Throttled, "throttled"),
        (Paused, "paused"),
        (Disabled, "disabled"),
    ];
    for (status, label) in statuses {
        let name = "chunkloom_generation_status";
        let help = "1 for what background generation is doing.";
        out.gauge(name, help, &[("status", label)], (status == it.generation_status).into());
    }
    let results = [
        ("completed", counts.background_completed),
        ("skipped", counts.background_skipped),
        ("failed", counts.background_failed),
    ];
    for (result, chunks) in results {
        let name = "chunkloom_generation_chunks_total";
        let help = "Chunks of background batches.";
        out.counter(name, help, &[("result", result)], chunks as f64);
    }
    let name = "chunkloom_generation_chunks_per_second";
    let help = "The recent background rate.";
    out.gauge(name, help, &[], counts.background_rate);
    let name = "chunkloom_generation_remaining_chunks";
    let help = "Background chunks still to make.";
    out.level(name, help, counts.background_remaining);
    let name = "chunkloom_lod_stored_chunks";
    let help = "Stored chunks, by whether distant terrain has their tiles.";
    let shown = counts.stored_chunks_shown;
    out.gauge(name, help, &[("tile", "ready")], shown as f64);
    out.gauge(name, help, &[("tile", "missing")], (counts.stored_chunks - shown) as f64);
    let eta = counts.background_eta.map_or(f64::INFINITY, |eta| eta.as_secs_f64());
    let eta = if counts.background_remaining == 0 { 0.0 } else { eta };
    out.gauge("chunkloom_generation_eta_seconds", "How long those will take.", &[], eta);
    out.level(
        "chunkloom_generation_batches_in_flight",
        "Batches being made.",
        it.batches_in_flight,
    );
    let name = "chunkloom_generation_throttled_seconds_total";
    let help = "Time held back by slow regions.";
    out.counter(name, help, &[], counts.throttled.as_secs_f64());
}

fn workers(it: &Readings, out: &mut Metrics) {
    let Some(reading) = &it.workers else { return };
    let working = reading.workers.iter().filter(|it| it.is_working).count();
    out.level("chunkloom_workers", "Workers that take batches.", working as u64);
    out.level(
        "chunkloom_worker_batches_in_flight",
        "Batches ordered from them.",
        reading.in_flight,
    );
    out.count("chunkloom_worker_batches_lost_total", "Orders that were lost.", reading.lost);
    for worker in &reading.workers {
        let labels = &[("worker", &*worker.name)];
        out.counter(
            "chunkloom_worker_chunks_total",
            "Chunks that a worker made.",
            labels,
            worker.chunks as f64,
        );
        out.gauge("chunkloom_worker_chunks_per_second", "Its recent rate.", labels, worker.rate);
    }
}

fn traffic(it: &Readings, out: &mut Metrics) {
    let counts = &it.statistics;
    out.level("chunkloom_lod_clients", "Clients of distant terrain.", it.lod_clients);
    out.count("chunkloom_lod_sent_bytes_total", "Bytes sent to them.", counts.lod_bytes);
    out.count("chunkloom_lod_sent_messages_total", "Messages sent to them.", counts.lod_messages);
    out.histogram("chunkloom_storage_save_seconds", "How long saves take.", &[], &it.saves);
    let help = "For how long the save that is under way has run.";
    out.gauge("chunkloom_storage_saving_seconds", help, &[], it.saving_time.as_secs_f64());
    let events = [
        ("saved", counts.chunks_saved),
        ("loaded", counts.chunks_from_disk),
        ("damaged", counts.chunks_damaged),
        ("not_saved", counts.skipped_saves),
        ("promoted", counts.promoted),
    ];
    for (event, chunks) in events {
        let name = "chunkloom_storage_chunks_total";
        let help = "Chunks, by what storage did.";
        out.counter(name, help, &[("event", event)], chunks as f64);
    }
}

fn bounds(it: &Readings, out: &mut Metrics) {
    let mut add = |fills: &[Occupancy], label, [used, limit]: [(&str, &str); 2]| {
        for fill in fills {
            let labels = &[(label, fill.name)];
            out.gauge(used.0, used.1, labels, fill.used as f64);
            if let Some(most) = fill.limit {
                out.gauge(limit.0, limit.1, labels, most as f64);
            }
        }
    };
    let used = ("chunkloom_queue_length", "Items in a queue.");
    add(&it.queues, "queue", [used, ("chunkloom_queue_limit", "The most that it takes.")]);
    let used = ("chunkloom_cache_bytes", "The size of a cache.");
    add(&it.caches, "cache", [used, ("chunkloom_cache_limit_bytes", "The most that it takes.")]);
    let used = ("chunkloom_plan_cache_entries", "Entries in a generator's cache.");
    let limit = ("chunkloom_plan_cache_limit", "The most that it takes.");
    add(&it.plan_caches, "cache", [used, limit]);
}

fn actors(it: &Readings, out: &mut Metrics) {
    for actor in &it.host.actors {
        let labels = &[("actor", actor.name)];
        let task = &actor.handlers;
        out.gauge("chunkloom_mailbox_depth", "Messages waiting.", labels, actor.depth as f64);
        out.histogram("chunkloom_mailbox_wait_seconds", "How long they wait.", labels, &actor.wait);
        let mut add = |name, help, value| out.counter(name, help, labels, value);
        add("chunkloom_actor_messages_total", "Messages handled.", task.instrumented_count as f64);
        add("chunkloom_actor_polls_total", "Polls of handlers.", task.total_poll_count as f64);
        add(
            "chunkloom_actor_slow_polls_total",
            "Polls of 50 µs or more.",
            task.total_slow_poll_count as f64,
        );
        add(
            "chunkloom_actor_poll_seconds_total",
            "Time in polls.",
            task.total_poll_duration.as_secs_f64(),
        );
        add(
            "chunkloom_actor_scheduled_seconds_total",
            "Time that woken handlers waited to run.",
            task.total_scheduled_duration.as_secs_f64(),
        );
    }
}

fn runtime(readings: &Readings, out: &mut Metrics) {
    let it = &readings.host.runtime;
    out.level("chunkloom_runtime_workers", "The tokio runtime's threads.", it.workers as u64);
    out.level("chunkloom_runtime_tasks", "Its tasks.", it.tasks as u64);
    out.level("chunkloom_runtime_queue_depth", "Tasks in its shared queue.", it.queue_depth as u64);
    out.count("chunkloom_runtime_parks_total", "Times that a thread went to sleep.", it.parks);
    let name = "chunkloom_runtime_busy_seconds_total";
    let help = "Time that its threads worked.";
    out.counter(name, help, &[], it.busy.as_secs_f64());
}

fn process(out: &mut Metrics) {
    if let Some(time) = process::cpu_time() {
        out.counter("process_cpu_seconds_total", "User and system time.", &[], time.as_secs_f64());
    }
    let status = Status::now();
    let levels = [
        ("process_resident_memory_bytes", "Resident memory.", status.resident_bytes()),
        ("process_threads", "Threads.", status.threads()),
        ("process_open_fds", "Open files and sockets.", process::open_files()),
    ];
    for (name, help, amount) in levels {
        if let Some(amount) = amount {
            out.level(name, help, amount);
        }
    }
}
