//! Movement through given points: a named player's path, or one player's rows of a log.

use super::{DimensionIndex, Outbox, Spot};

pub(in crate::scenario) struct Track {
    /// Not empty, each in a later tick than the last. The first is a [`Arrival::Join`].
    pub(in crate::scenario) points: Vec<Waypoint>,
    /// When the player leaves for good, which is after the first point.
    pub(in crate::scenario) leave_tick: Option<u64>,
}

/// How a player gets to a point from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenario) enum Arrival {
    /// Leaves in the tick after the last point, if there is one, and joins here.
    Join,
    Walk,
    /// Waits, then jumps.
    Teleport,
}

/// A log has millions of these, so they are packed.
#[derive(Clone, Copy, Debug)]
pub(in crate::scenario) struct Waypoint {
    x: f64,
    /// NaN is on the surface.
    y: f64,
    z: f64,
    tick: u32,
    pub(in crate::scenario) dimension: DimensionIndex,
    pub(in crate::scenario) arrival: Arrival,
}

const _: () = assert!(size_of::<Waypoint>() == 32);

impl Waypoint {
    pub(in crate::scenario) fn new(
        tick: u64,
        dimension: DimensionIndex,
        spot: Spot,
        arrival: Arrival,
    ) -> Self {
        let tick = u32::try_from(tick).unwrap_or(u32::MAX);
        Self { x: spot.x, y: spot.y.unwrap_or(f64::NAN), z: spot.z, tick, dimension, arrival }
    }

    pub(in crate::scenario) fn tick(&self) -> u64 {
        self.tick.into()
    }

    pub(in crate::scenario) fn spot(&self) -> Spot {
        Spot { x: self.x, y: (!self.y.is_nan()).then_some(self.y), z: self.z }
    }
}

struct Walk {
    from: Spot,
    to: Spot,
    start_tick: u32,
    ticks: f64,
}

impl Walk {
    #[inline]
    fn spot_at(&self, tick: u64) -> Spot {
        self.from.towards(self.to, f64::from(tick as u32 - self.start_tick) / self.ticks)
    }
}

pub(super) struct Cursor {
    /// The first point that has not been reached.
    next: usize,
    here: Spot,
}

impl Cursor {
    pub(super) fn new(track: &Track) -> Self {
        Self { next: 0, here: track.points[0].spot() }
    }

    /// Acts in `tick`, and returns the tick in which to act next.
    pub(super) fn step(&mut self, track: &Track, tick: u64, out: &mut Outbox<'_>) -> Option<u64> {
        if let Some(goal) = track.points.get(self.next) {
            if goal.tick() == tick {
                self.arrive(goal, out);
            } else if goal.arrival == Arrival::Join {
                out.leave();
                return Some(goal.tick());
            } else if goal.arrival == Arrival::Walk {
                let spot = self.walk(track).spot_at(tick);
                out.walk(&mut self.here, spot);
            }
        }
        if track.leave_tick == Some(tick) {
            out.leave();
            return None;
        }
        let next = track.points.get(self.next).map(|goal| match goal.arrival {
            Arrival::Teleport => goal.tick(),
            Arrival::Walk if goal.spot() == self.here => goal.tick(),
            Arrival::Walk => {
                let chunk = self.here.chunk();
                let mut walk = self.walk(track);
                // Only the chunk counts here.
                walk.from.y = None;
                out.next_move(tick, goal.tick(), |tick| walk.spot_at(tick).chunk() != chunk)
            }
            Arrival::Join => tick + 1,
        });
        next.into_iter().chain(track.leave_tick).min()
    }

    /// The walk to the next point.
    fn walk(&self, track: &Track) -> Walk {
        let (start, goal) = (&track.points[self.next - 1], &track.points[self.next]);
        let ticks = f64::from(goal.tick - start.tick);
        Walk { from: start.spot(), to: goal.spot(), start_tick: start.tick, ticks }
    }

    fn arrive(&mut self, goal: &Waypoint, out: &mut Outbox<'_>) {
        match goal.arrival {
            Arrival::Join => out.join(goal.dimension, goal.spot()),
            Arrival::Walk => out.walk(&mut self.here, goal.spot()),
            Arrival::Teleport => out.teleport(goal.dimension, goal.spot()),
        }
        self.here = goal.spot();
        self.next += 1;
    }
}
