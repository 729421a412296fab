//! From one player's rows, in any order, to joins, walks, teleports and leaves.

use std::cmp::Ordering;
use std::ops::Range;

use chunkloom_actors::model::Dimension;

use super::Options;
use super::times::MS_PER_TICK;
use crate::scenario::script::{Arrival, DimensionIndex, Spot, Track, Waypoint};

/// In a longer time a player can run through a whole section unseen.
const SPARSE_TICKS: u64 = 30 * 20;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) ms: i64,
    pub(super) x: f64,
    /// NaN if the log has no heights.
    pub(super) y: f64,
    pub(super) z: f64,
    pub(super) dimension: DimensionIndex,
    /// Whether the log says that the player leaves after it.
    pub(super) ends_visit: bool,
}

impl Row {
    fn waypoint(&self, tick: i64, arrival: Arrival) -> Waypoint {
        let spot = Spot { x: self.x, y: (!self.y.is_nan()).then_some(self.y), z: self.z };
        Waypoint::new(tick.max(0) as u64, self.dimension, spot, arrival)
    }
}

/// By time, and then by everything else, so that the order of the file does not matter.
pub(super) fn order(a: &Row, b: &Row, dimensions: &[Dimension]) -> Ordering {
    let dimension = |row: &Row| &dimensions[usize::from(row.dimension)];
    a.ms.cmp(&b.ms).then_with(|| {
        let place = a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)).then(a.y.total_cmp(&b.y));
        dimension(a).cmp(dimension(b)).then(place)
    })
}

pub(super) struct Builder<'a> {
    options: &'a Options,
    dimensions: &'a [Dimension],
    /// From tick 0 to the end of the window.
    played: Range<i64>,
    /// Of the whole log.
    latest_ms: i64,
    /// Rows that put a player in a second place at one time.
    pub(super) clashes: u64,
    /// Rows that follow the last within `gap`, and those that do not.
    continued: u64,
    rejoined: u64,
    /// Those that follow within `gap`, and yet after [`SPARSE_TICKS`].
    far_apart: u64,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        options: &'a Options,
        dimensions: &'a [Dimension],
        played: Range<i64>,
        latest_ms: i64,
    ) -> Self {
        Self {
            options,
            dimensions,
            played,
            latest_ms,
            clashes: 0,
            continued: 0,
            rejoined: 0,
            far_apart: 0,
        }
    }

    pub(super) fn last_tick(&self) -> u64 {
        self.tick(self.latest_ms.min(self.played.end)) as u64
    }

    /// Whether players are mostly seen once, and then not again within `gap`.
    pub(super) fn is_mostly_joins(&self) -> bool {
        self.rejoined > self.continued
            || (self.continued == 0 && self.last_tick() > self.options.gap_ticks)
    }

    /// Why the log is too sparse to show how players group, if it is.
    pub(super) fn sparseness(&self) -> Option<String> {
        if self.is_mostly_joins() {
            let remedy = self.options.setting("gap", "5m");
            return Some(format!(
                "most rows are more than `gap` apart, so players join for one tick; try {remedy}"
            ));
        }
        let why =
            "most of a player's rows are more than 30 s apart; log a position every few seconds";
        (self.far_apart * 2 > self.continued).then(|| why.to_owned())
    }

    /// `None` if the player is never online in the window.
    pub(super) fn track(
        &mut self,
        mut rows: Vec<Row>,
        mark_gaps: impl FnOnce(&mut [Row]),
    ) -> Option<Track> {
        rows.sort_unstable_by(|a, b| order(a, b, self.dimensions));
        rows.dedup_by(|a, b| order(a, b, self.dimensions).is_eq());
        mark_gaps(&mut rows);
        self.clashes += rows.windows(2).filter(|pair| pair[0].ms == pair[1].ms).count() as u64;
        let after = rows.pop_if(|row| row.ms >= self.played.end);
        let last = *rows.last()?;
        let mut points = self.points(&rows);
        let rejoined = points.iter().skip(1).filter(|it| it.arrival == Arrival::Join).count();
        self.rejoined += rejoined as u64;
        self.continued += points.len().saturating_sub(1 + rejoined) as u64;
        let is_far = |pair: &&[Waypoint]| {
            pair[1].arrival != Arrival::Join && pair[1].tick() - pair[0].tick() > SPARSE_TICKS + 20
        };
        self.far_apart += points.windows(2).filter(is_far).count() as u64;
        let tick = self.tick(last.ms);
        let gap = self.options.gap_ticks;
        let onward = after.filter(|after| self.arrival(&last, after) != Arrival::Join);
        // Whoever was heard from near the end of the log was still online when it ended.
        if onward.is_none() && (last.ends_visit || self.tick(self.latest_ms).abs_diff(tick) > gap) {
            return Some(Track { leave_tick: Some(points.last()?.tick() + 1), points });
        }
        let at = |tick| onward.map_or(last, |goal| self.between(&last, &goal, tick));
        if points.is_empty() {
            points.push(at(0).waypoint(0, Arrival::Join));
        }
        let end = self.last_tick() as i64;
        if onward.is_some() && tick.max(0) < end {
            points.push(at(end).waypoint(end, Arrival::Walk));
        }
        let leave_tick = self.options.window.is_none().then(|| tick as u64 + gap + 1);
        Some(Track { points, leave_tick })
    }

    /// The points from tick 0 on. `rows` are in order, and may start before it.
    fn points(&self, rows: &[Row]) -> Vec<Waypoint> {
        let mut points = Vec::with_capacity(rows.len() + 1);
        let mut previous = None;
        for same_tick in rows.chunk_by(|a, b| self.tick(a.ms) == self.tick(b.ms)) {
            let row = &same_tick[same_tick.len() - 1];
            let from = previous.replace(row);
            let tick = self.tick(row.ms);
            let arrival = from.map_or(Arrival::Join, |from| self.arrival(from, row));
            if let Some(from) =
                from.filter(|_| points.is_empty() && tick > 0 && arrival != Arrival::Join)
            {
                points.push(self.between(from, row, 0).waypoint(0, Arrival::Join));
            }
            if tick >= 0 {
                points.push(row.waypoint(tick, if tick == 0 { Arrival::Join } else { arrival }));
            }
        }
        points
    }

    /// Where a player is in `tick`, after the row `from` and until the row `to`.
    fn between(&self, from: &Row, to: &Row, tick: i64) -> Row {
        if self.arrival(from, to) != Arrival::Walk {
            return *from;
        }
        let (start, end) = (self.tick(from.ms), self.tick(to.ms));
        let fraction = (tick - start) as f64 / (end - start) as f64;
        // Rounding must not carry a player past the edge of the world.
        let blend = |a: f64, b: f64| (a + (b - a) * fraction).max(a.min(b)).min(a.max(b));
        Row { x: blend(from.x, to.x), y: blend(from.y, to.y), z: blend(from.z, to.z), ..*from }
    }

    fn tick(&self, ms: i64) -> i64 {
        const TICK: i64 = MS_PER_TICK as i64;
        (ms - self.played.start + TICK / 2).div_euclid(TICK)
    }

    fn arrival(&self, from: &Row, to: &Row) -> Arrival {
        let rise = if to.y.is_nan() { 0.0 } else { to.y - from.y };
        let (dx, dz) = (to.x - from.x, to.z - from.z);
        let distance = (dx * dx + rise * rise + dz * dz).sqrt();
        let reach = self.options.teleport_speed * (to.ms - from.ms) as f64 / 1000.0;
        if from.ends_visit || self.tick(to.ms).abs_diff(self.tick(from.ms)) > self.options.gap_ticks
        {
            Arrival::Join
        } else if from.dimension != to.dimension || distance > reach {
            Arrival::Teleport
        } else {
            Arrival::Walk
        }
    }
}
