//! Upper bounds on chunks, in time that does not depend on the length of the run.
//!
//! A view `w` chunks wide that travels `d` chunks, counted along the axes, covers at most
//! `(w + 1) * (w + 1 + d)` of them. Players are taken not to share any.

use std::collections::BTreeMap;

use super::{Chunks, held_ticks, loaded_chunk_kb};
use crate::scenario::Scenario;
use crate::scenario::script::{Arrival, Bot, Goal, Motion, Plan, Spot, Track, Waypoint};

const BLOCKS_PER_CHUNK: f64 = 16.0;

struct ChunkBound {
    width: f64,
    delay_ticks: u64,
    duration_ticks: u64,
    /// By how much the loaded chunks may change in each tick.
    changes: BTreeMap<u64, f64>,
    touched: f64,
    /// The least and greatest x and z of anything, in blocks.
    extent: [(f64, f64); 2],
}

pub(super) fn chunks(scenario: &Scenario) -> Chunks {
    let mut bound = ChunkBound {
        width: f64::from(2 * scenario.world.view_distance + 1),
        delay_ticks: scenario.world.unload_delay_ticks,
        duration_ticks: scenario.duration_ticks(),
        changes: BTreeMap::new(),
        touched: 0.0,
        extent: [(f64::MAX, f64::MIN); 2],
    };
    for motion in &scenario.program.motions {
        match motion {
            Motion::Track(track) => bound.track(track),
            Motion::Bot(bot) => bound.bot(bot),
        }
    }
    for event in &scenario.program.events {
        let Some((min, max)) = event.action.corners() else { continue };
        let area = f64::from(max.x - min.x + 1) * f64::from(max.z - min.z + 1);
        bound.add(event.tick, event.tick + held_ticks(&event.action), area, area);
        for corner in [min, max].map(|chunk| chunk.block(0, 0, 0)) {
            bound.cover(Spot::on_surface(corner.x.into(), corner.z.into()), 0.0);
        }
    }
    let sides = bound.extent.map(|(min, max)| (max - min).max(0.0) / BLOCKS_PER_CHUNK);
    let room: f64 = sides.iter().map(|side| side + bound.width + 1.0).product();
    let touched = bound.touched.min(room * scenario.dimensions.len() as f64);
    let levels = bound.changes.values().scan(0.0, |level, change| {
        *level += change;
        Some(*level)
    });
    let peak = levels.fold(0.0, f64::max).min(touched) as u64;
    let kb = scenario.dimensions.iter().map(|spec| loaded_chunk_kb(&spec.generator)).max();
    Chunks { peak, peak_kb: peak.saturating_mul(kb.unwrap_or(0)), touched: touched as u64 }
}

impl ChunkBound {
    fn add(&mut self, start: u64, end: u64, at_once: f64, in_all: f64) {
        if start < self.duration_ticks {
            *self.changes.entry(start).or_default() += at_once.ceil();
            *self.changes.entry(end + self.delay_ticks).or_default() -= at_once.ceil();
            self.touched += in_all.ceil();
        }
    }

    fn cover(&mut self, spot: Spot, range: f64) {
        for ((min, max), at) in self.extent.iter_mut().zip([spot.x, spot.z]) {
            *min = min.min(at - range);
            *max = max.max(at + range);
        }
    }

    /// The chunks that one view covers in travelling `blocks`.
    fn swept(&self, blocks: f64) -> f64 {
        match blocks {
            0.0 => self.width * self.width,
            _ => (self.width + 1.0) * (self.width + 1.0 + blocks / BLOCKS_PER_CHUNK),
        }
    }

    fn track(&mut self, track: &Track) {
        let last_tick = track.leave_tick.unwrap_or(u64::MAX).min(self.duration_ticks);
        let mut stretches = track.points.chunk_by(|_, to| to.arrival == Arrival::Walk).peekable();
        while let Some(stretch) = stretches.next() {
            let end = match stretches.peek().map(|next| &next[0]) {
                Some(next) if next.arrival == Arrival::Teleport => next.tick(),
                Some(_) => stretch[stretch.len() - 1].tick() + 1,
                None => last_tick,
            };
            if stretch[0].tick() <= last_tick {
                self.stretch(stretch, end.min(last_tick));
            }
        }
    }

    fn stretch(&mut self, points: &[Waypoint], end: u64) {
        let mut length = 0.0;
        let mut speed = 0.0_f64;
        self.cover(points[0].spot(), 0.0);
        for (from, to) in points.iter().zip(&points[1..]) {
            if from.tick() >= end {
                break;
            }
            let leg = along_axes(from.spot(), to.spot());
            length += leg;
            speed = speed.max(leg / (to.tick() - from.tick()) as f64);
            self.cover(to.spot(), 0.0);
        }
        let trail = length.min(speed * self.delay_ticks as f64);
        self.add(points[0].tick(), end, self.swept(trail), self.swept(length));
    }

    fn bot(&mut self, bot: &Bot) {
        let ticks = self.duration_ticks.saturating_sub(bot.join_tick());
        let speed = bot.plans.iter().map(|plan| plan.blocks_per_tick).fold(0.0, f64::max);
        let travel = |ticks: u64| speed * ticks as f64 * std::f64::consts::SQRT_2;
        let most = match bot.plans[..] {
            [Plan { goal, .. }] => {
                let yard = (self.width + 1.0 + 2.0 * goal.range() / BLOCKS_PER_CHUNK).powi(2);
                let way = self.swept(along_axes(bot.home, goal.end(bot.home)));
                if goal.range() > 0.0 { yard + way - self.swept(0.0) } else { way }
            }
            _ => f64::INFINITY,
        };
        let [at_once, in_all] =
            [ticks.min(self.delay_ticks), ticks].map(|ticks| self.swept(travel(ticks)).min(most));
        self.add(bot.join_tick(), self.duration_ticks, at_once, in_all);
        self.cover(bot.home, 0.0);
        for plan in &bot.plans {
            match plan.goal {
                Goal::Away(_) => self.cover(bot.home, travel(ticks)),
                goal => self.cover(goal.end(bot.home), goal.range()),
            }
        }
    }
}

fn along_axes(from: Spot, to: Spot) -> f64 {
    (to.x - from.x).abs() + (to.z - from.z).abs()
}
