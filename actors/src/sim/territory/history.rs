//! Who made regions merge or split.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Footprint, TicketHolder, UnionFind};
use crate::model::settings::RegionSettings;
use crate::model::{Cause, CauseKind, Square};

/// A split looks this far back for its cause, which bounds the pause.
const MAX_PLACES_SEARCHED: usize = 1024;

impl TicketHolder {
    /// What to say if taking this place, or leaving it, merges or splits regions.
    pub(crate) fn cause(self, kind: CauseKind) -> Cause {
        let kind = if self.player.is_some() { kind } else { CauseKind::Work };
        Cause { kind, player: self.player, x: self.x, z: self.z, others: Vec::new() }
    }
}

impl Cause {
    /// Adds the nearest other player on each side.
    pub(super) fn between<'a>(
        mut self,
        sides: impl IntoIterator<Item = &'a [TicketHolder]>,
    ) -> Self {
        for side in sides {
            let others = side.iter().filter(|it| it.player.is_some() && it.player != self.player);
            let nearest = others.min_by_key(|it| (it.distance_squared(self.x, self.z), &it.player));
            self.others.extend(nearest.and_then(|it| it.player.clone()));
        }
        self
    }
}

/// The places that a region's tickets have moved away from, each with the last to do so.
///
/// It has at most a few entries for each section that the region owns.
#[derive(Clone, Default)]
pub(crate) struct TicketHistory(FxHashMap<Footprint, (u64, Cause)>);

impl TicketHistory {
    /// Notes that a ticket holds `old` until the tick `until`, and `new` in its place.
    pub(crate) fn note(
        &mut self,
        settings: &RegionSettings,
        (old, new): (Square, Option<Square>),
        until: u64,
        cause: impl FnOnce() -> Cause,
    ) {
        let footprint = Footprint::of(old, settings);
        if !settings.single && new.is_none_or(|new| Footprint::of(new, settings) != footprint) {
            self.0.insert(footprint, (until, cause()));
        }
    }

    /// The region has dropped its dead sections, so what ended before `now` can split it no more.
    pub(crate) fn forget_before(&mut self, now: u64) {
        self.0.retain(|_, (until, _)| *until >= now);
    }

    /// Takes in the places of a region that is absorbed, whose clock is `clock_change` behind.
    pub(crate) fn absorb(&mut self, mut other: Self, clock_change: i64) {
        other
            .0
            .values_mut()
            .for_each(|(until, _)| *until = until.saturating_add_signed(clock_change));
        self.0.extend(other.0);
    }

    /// The cause of a split into `parts`: going back in time, the first place that joins two.
    pub(crate) fn split_cause(
        &self,
        settings: &RegionSettings,
        parts: &[Vec<TicketHolder>],
    ) -> Cause {
        let mut places: Vec<_> = self.0.iter().collect();
        places.sort_unstable_by_key(|(footprint, (until, _))| (Reverse(*until), **footprint));
        places.truncate(MAX_PLACES_SEARCHED);

        // UnionFind below `parts.len()` are the parts, and the rest are places.
        let mut sets = UnionFind::new(parts.len() + places.len());
        let in_part = |(part, holders): (usize, &Vec<TicketHolder>)| {
            let footprints = holders.iter().map(|it| (Footprint::of(it.held, settings), part));
            footprints.collect::<FxHashSet<_>>()
        };
        let mut placed: Vec<_> = parts.iter().enumerate().flat_map(in_part).collect();
        for (set, (footprint, (_, cause))) in (parts.len()..).zip(&places) {
            let linked = placed.iter().filter(|(other, _)| footprint.is_linked(*other, settings));
            let mut roots: Vec<_> = linked.map(|(_, other)| sets.root(*other)).collect();
            roots.sort_unstable();
            roots.dedup();
            let sides: Vec<_> = roots.iter().filter_map(|root| parts.get(*root)).collect();
            if sides.len() > 1 {
                return cause.clone().between(sides.into_iter().map(Vec::as_slice));
            }
            roots.into_iter().for_each(|root| _ = sets.join(root, set));
            placed.push((**footprint, set));
        }

        // They shared only dead sections, or one part has no holder left.
        let latest = places.first().map(|(_, (_, cause))| cause.clone());
        let place = parts.iter().flatten().next().map_or((0, 0), |it| (it.x, it.z));
        let unknown = || Cause { x: place.0, z: place.1, ..Cause::default() };
        latest.unwrap_or_else(unknown).between(parts.iter().take(2).map(Vec::as_slice))
    }
}
