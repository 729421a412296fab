//! The sections that a ticket holds, and which tickets are *linked*: the region rules would keep
//! their sections in one region with no other ticket between them.

use std::sync::Arc;

use crate::model::settings::RegionSettings;
use crate::model::{SectionPos, Square};

/// A player, or other work that holds chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TicketHolder {
    /// `None` for a task or a hold.
    pub player: Option<Arc<str>>,
    /// East, in blocks.
    pub x: i32,
    /// Up, in blocks.
    pub y: i32,
    /// South, in blocks.
    pub z: i32,
    /// The chunks that its ticket holds.
    pub held: Square,
}

impl TicketHolder {
    pub(super) fn distance_squared(&self, x: i32, z: i32) -> i64 {
        (i64::from(self.x) - i64::from(x)).pow(2) + (i64::from(self.z) - i64::from(z)).pow(2)
    }
}

/// The sections that a ticket holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Footprint {
    pub(super) first: SectionPos,
    pub(super) last: SectionPos,
}

impl Footprint {
    pub(super) fn of(held: Square, settings: &RegionSettings) -> Self {
        let shift = settings.shift();
        Self { first: shift.section(held.min()), last: shift.section(held.max()) }
    }

    pub(super) fn is_linked(self, other: Self, settings: &RegionSettings) -> bool {
        let gap = |low: i32, high: i32, other_low: i32, other_high: i32| {
            (other_low - high).max(low - other_high)
        };
        let across = gap(self.first.x, self.last.x, other.first.x, other.last.x);
        let down = gap(self.first.z, self.last.z, other.first.z, other.last.z);
        across.max(down) <= link_reach(settings)
    }

    /// The sections that it keeps alive.
    pub(super) fn with_buffer(self, settings: &RegionSettings) -> impl Iterator<Item = SectionPos> {
        let buffer = settings.create_radius();
        let row = move |z| {
            (self.first.x - buffer..=self.last.x + buffer).map(move |x| SectionPos::new(x, z))
        };
        (self.first.z - buffer..=self.last.z + buffer).flat_map(row)
    }
}

/// Each side's buffer, and the distance at which a split's flood fill crosses between them.
pub(super) fn link_reach(settings: &RegionSettings) -> i32 {
    2 * settings.create_radius() + settings.split_radius()
}

/// Which of some numbered things have been joined.
pub(super) struct UnionFind(Vec<usize>);

impl UnionFind {
    pub(super) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub(super) fn root(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    /// False if they were in one set already. The lower root stays the root.
    pub(super) fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
        one != other
    }
}
