//! One point of every chart: what an engine did between two readings.

use std::time::{Duration, Instant};

use chunkloom_actors::Readings;
use serde::Serialize;

use super::units::{megabytes, rounded};
use crate::engine::process::{self, Status};
use crate::{Engine, Metrics, Statistics};

#[derive(Clone, Default, Serialize)]
pub(crate) struct Sample {
    pub(super) tick: u64,
    wall_s: Option<f64>,
    tps_min: Option<f64>,
    mspt_mean: Option<f64>,
    mspt_max: Option<f64>,
    late_ms_p99: Option<f64>,
    utilisation: Option<f64>,
    regions: u64,
    players: u64,
    entities: u64,
    chunks: u64,
    generated_per_s: Option<f64>,
    generation_remaining: Option<u64>,
    lod_bytes_per_s: Option<f64>,
    cpu_cores: Option<f64>,
    rss_mb: Option<f64>,
    /// These are there if the engine has a gateway.
    #[serde(skip_serializing_if = "Option::is_none")]
    clients: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    client_bytes_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway_cores: Option<f64>,
}

impl Sample {
    /// The size of the world, and nothing else.
    pub(crate) fn counts(tick: u64, counts: &Statistics, players: u64) -> Self {
        let regions = counts.regions;
        let entities = counts.entities;
        let chunks = counts.chunks_loaded;
        Self { tick, regions, players, entities, chunks, ..Self::default() }
    }

    /// What one reading shows by itself, with no rates.
    pub(super) fn levels(tick: u64, now: &Readings) -> Self {
        Self {
            tps_min: now.tps_min.map(rounded),
            generation_remaining: Some(now.statistics.background_remaining),
            rss_mb: Status::now().resident_bytes().map(megabytes),
            ..Self::counts(tick, &now.statistics, now.players)
        }
    }

    /// One sample for this one's time and the `earlier` one's. It keeps the worse of each
    /// extreme, so that a stall stays visible however long the run.
    pub(super) fn with(self, earlier: &Self) -> Self {
        let both = |own: Option<f64>, other: Option<f64>, pick: fn(f64, f64) -> f64| {
            own.into_iter().chain(other).reduce(pick).map(rounded)
        };
        Self {
            tps_min: both(self.tps_min, earlier.tps_min, f64::min),
            mspt_mean: both(self.mspt_mean, earlier.mspt_mean, f64::midpoint),
            mspt_max: both(self.mspt_max, earlier.mspt_max, f64::max),
            late_ms_p99: both(self.late_ms_p99, earlier.late_ms_p99, f64::max),
            utilisation: both(self.utilisation, earlier.utilisation, f64::midpoint),
            generated_per_s: both(self.generated_per_s, earlier.generated_per_s, f64::midpoint),
            lod_bytes_per_s: both(self.lod_bytes_per_s, earlier.lod_bytes_per_s, f64::midpoint),
            cpu_cores: both(self.cpu_cores, earlier.cpu_cores, f64::midpoint),
            client_bytes_per_s: both(
                self.client_bytes_per_s,
                earlier.client_bytes_per_s,
                f64::midpoint,
            ),
            gateway_cores: both(self.gateway_cores, earlier.gateway_cores, f64::midpoint),
            ..self
        }
    }
}

pub(super) struct Sampler {
    began: Instant,
    last: (Instant, Option<Duration>, Readings),
    /// What a gateway has added, at that time.
    added: Metrics,
}

impl Sampler {
    pub(super) fn new(engine: &Engine) -> Self {
        Self { began: Instant::now(), last: read(engine), added: engine.own_metrics() }
    }

    /// What has happened since the last call.
    pub(super) fn take(&mut self, engine: &Engine, tick: u64) -> Sample {
        let (then, cpu_before, before) = std::mem::replace(&mut self.last, read(engine));
        let (at, cpu, now) = &self.last;
        let rate = |amount: f64| Some(rounded(amount / (*at - then).as_secs_f64().max(1e-6)));
        let millis = |time: Duration| rounded(time.as_secs_f64() * 1e3);
        let generated = |it: &Readings| {
            it.generated.values().map(|it| it.count()).sum::<u64>()
                + it.statistics.background_remote
        };
        let ticks = now.ticks.time.since(&before.ticks.time);
        let counts = &now.statistics;
        let busy = now.host.tick_pool.busy.saturating_sub(before.host.tick_pool.busy).as_secs_f64();
        let cpu = cpu.zip(cpu_before).map(|(now, before)| now.saturating_sub(before));
        let added_before = std::mem::replace(&mut self.added, engine.own_metrics());
        let added_rate = |name| rate(self.added.value(name, &[])? - added_before.value(name, &[])?);
        Sample {
            clients: self.added.value("chunkloom_minecraft_players", &[]),
            client_bytes_per_s: added_rate("chunkloom_minecraft_sent_bytes_total"),
            gateway_cores: added_rate("chunkloom_minecraft_busy_seconds_total"),
            wall_s: Some(rounded((*at - self.began).as_secs_f64())),
            mspt_mean: ticks.mean().map(millis),
            mspt_max: ticks.quantile(1.0).max(now.long_tick).map(millis),
            late_ms_p99: now
                .ticks
                .lateness
                .since(&before.ticks.lateness)
                .quantile(0.99)
                .map(millis),
            utilisation: rate(busy / engine.kernel().options().threads as f64)
                .map(|it| it.min(1.0)),
            generated_per_s: rate((generated(now) - generated(&before)) as f64),
            lod_bytes_per_s: rate((counts.lod_bytes - before.statistics.lod_bytes) as f64),
            cpu_cores: cpu.and_then(|cpu| rate(cpu.as_secs_f64())),
            ..Sample::levels(tick, now)
        }
    }
}

fn read(engine: &Engine) -> (Instant, Option<Duration>, Readings) {
    (Instant::now(), process::cpu_time(), engine.kernel().readings())
}
