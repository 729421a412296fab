//! From one player's rows, in any order, to joins, walks, teleports and leaves.

use std::cmp::Ordering;

use chunkloom_actors::world::Dimension;

use super::Options;
use super::times::MS_PER_TICK;
use crate::scenario::script::{Arrival, DimensionIndex, Spot, Track, Waypoint};

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) ms: i64,
    pub(super) x: f64,
    /// NaN if the log has no heights.
    pub(super) y: f64,
    pub(super) z: f64,
    pub(super) dimension: DimensionIndex,
}

pub(super) struct Builder<'a> {
    options: &'a Options,
    dimensions: &'a [Dimension],
    earliest_ms: i64,
    latest_ms: i64,
    /// Rows that put a player in a second place at one time.
    pub(super) clashes: u64,
    /// Rows that follow the last within `gap`, and those that do not.
    continued: u64,
    rejoined: u64,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        options: &'a Options,
        dimensions: &'a [Dimension],
        earliest_ms: i64,
        latest_ms: i64,
    ) -> Self {
        Self { options, dimensions, earliest_ms, latest_ms, clashes: 0, continued: 0, rejoined: 0 }
    }

    pub(super) fn last_tick(&self) -> u64 {
        self.tick(self.latest_ms)
    }

    pub(super) fn warning(&self) -> Option<String> {
        (self.rejoined > self.continued).then(|| {
            let remedy = self.options.setting("gap", "5m");
            format!(
                "most rows are more than `gap` apart, so players join for one tick; try {remedy}"
            )
        })
    }

    /// `rows` is not empty.
    pub(super) fn track(&mut self, mut rows: Vec<Row>) -> Track {
        rows.sort_unstable_by(|a, b| self.order(a, b));
        rows.dedup_by(|a, b| self.order(a, b).is_eq());
        self.clashes += rows.windows(2).filter(|pair| pair[0].ms == pair[1].ms).count() as u64;
        let mut points = Vec::with_capacity(rows.len());
        let mut previous = None;
        for same_tick in rows.chunk_by(|a, b| self.tick(a.ms) == self.tick(b.ms)) {
            let row = &same_tick[same_tick.len() - 1];
            let arrival = previous.replace(row).map_or(Arrival::Join, |it| self.arrival(it, row));
            let spot = Spot { x: row.x, y: (!row.y.is_nan()).then_some(row.y), z: row.z };
            points.push(Waypoint::new(self.tick(row.ms), row.dimension, spot, arrival));
        }
        let rejoined = points[1..].iter().filter(|it| it.arrival == Arrival::Join).count();
        self.rejoined += rejoined as u64;
        self.continued += (points.len() - 1 - rejoined) as u64;
        // Whoever was heard from near the end of the log was still online when it ended.
        let (last, gap) = (points[points.len() - 1].tick(), self.options.gap_ticks);
        let silence = if self.last_tick() - last > gap { 0 } else { gap };
        Track { points, leave_tick: Some(last + silence + 1) }
    }

    fn tick(&self, ms: i64) -> u64 {
        (ms.abs_diff(self.earliest_ms) + MS_PER_TICK / 2) / MS_PER_TICK
    }

    /// By time, and then by everything else, so that the order of the file does not matter.
    fn order(&self, a: &Row, b: &Row) -> Ordering {
        let dimension = |row: &Row| &self.dimensions[usize::from(row.dimension)];
        a.ms.cmp(&b.ms).then_with(|| {
            let place = a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)).then(a.y.total_cmp(&b.y));
            dimension(a).cmp(dimension(b)).then(place)
        })
    }

    fn arrival(&self, from: &Row, to: &Row) -> Arrival {
        let rise = if to.y.is_nan() { 0.0 } else { to.y - from.y };
        let (dx, dz) = (to.x - from.x, to.z - from.z);
        let distance = (dx * dx + rise * rise + dz * dz).sqrt();
        let reach = self.options.teleport_speed * (to.ms - from.ms) as f64 / 1000.0;
        if self.tick(to.ms) - self.tick(from.ms) > self.options.gap_ticks {
            Arrival::Join
        } else if from.dimension != to.dimension || distance > reach {
            Arrival::Teleport
        } else {
            Arrival::Walk
        }
    }
}
