//! Who made regions merge or split.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Footprint, Holder, Sets};
use crate::settings::RegionSettings;
use crate::world::Square;

/// A split looks this far back for its cause, which bounds the pause.
const MAX_TRAILS_SEARCHED: usize = 1024;

/// Why regions merged or split.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// What happened.
    pub kind: CauseKind,
    /// Who did it, unless it was a task or a hold.
    pub player: Option<Arc<str>>,
    /// Where the ticket came to, or went from: east, in blocks.
    pub x: i32,
    /// South, in blocks.
    pub z: i32,
    /// The nearest other player on each side, where there is one.
    pub others: Vec<Arc<str>>,
}

/// What a ticket did, to merge regions or to split one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CauseKind {
    /// A player joined.
    Joined,
    /// A player moved.
    Moved,
    /// A player teleported.
    Teleported,
    /// A player left.
    Left,
    /// A task, a hold or an entity's teleport took a ticket, or let one go.
    Work,
    /// No single ticket is known to have done it.
    #[default]
    Unknown,
}

impl Cause {
    /// `holder` has taken its place or left it.
    #[doc(hidden)]
    pub fn by(holder: Holder, kind: CauseKind) -> Self {
        let kind = if holder.player.is_some() { kind } else { CauseKind::Work };
        Self { kind, player: holder.player, x: holder.x, z: holder.z, others: Vec::new() }
    }

    fn between<'a>(mut self, sides: impl IntoIterator<Item = &'a [Holder]>) -> Self {
        for side in sides {
            let others = side.iter().filter(|it| it.player.is_some() && it.player != self.player);
            let nearest = others.min_by_key(|it| (it.distance_squared(self.x, self.z), &it.player));
            self.others.extend(nearest.and_then(|it| it.player.clone()));
        }
        self
    }
}

/// Completes the cause of a merge with the players whom it brings together.
pub fn merge_cause(claim: Cause, survivor: &[Holder], absorbed: &[Holder]) -> Cause {
    claim.between([survivor, absorbed])
}

/// The places that a region's tickets have moved away from, each with the last to do so.
///
/// It has at most a few entries for each section that the region owns.
#[derive(Clone, Default)]
pub struct Trails(FxHashMap<Footprint, (u64, Cause)>);

impl Trails {
    /// Notes that a ticket holds `old` until the tick `until`, and `new` in its place.
    pub fn note(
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
    pub fn forget_before(&mut self, now: u64) {
        self.0.retain(|_, (until, _)| *until >= now);
    }

    /// Takes in the trails of a region that is absorbed, whose clock is `clock_change` behind.
    pub fn absorb(&mut self, mut other: Self, clock_change: i64) {
        other
            .0
            .values_mut()
            .for_each(|(until, _)| *until = until.saturating_add_signed(clock_change));
        self.0.extend(other.0);
    }

    /// The cause of a split into `parts`: going back in time, the first trail that joins two.
    pub fn split_cause(&self, settings: &RegionSettings, parts: &[Vec<Holder>]) -> Cause {
        let mut trails: Vec<_> = self.0.iter().collect();
        trails.sort_unstable_by_key(|(footprint, (until, _))| (Reverse(*until), **footprint));
        trails.truncate(MAX_TRAILS_SEARCHED);

        // Sets below `parts.len()` are the parts, and the rest are trails.
        let mut sets = Sets::new(parts.len() + trails.len());
        let in_part = |(part, holders): (usize, &Vec<Holder>)| {
            let footprints = holders.iter().map(|it| (Footprint::of(it.held, settings), part));
            footprints.collect::<FxHashSet<_>>()
        };
        let mut placed: Vec<_> = parts.iter().enumerate().flat_map(in_part).collect();
        for (set, (footprint, (_, cause))) in (parts.len()..).zip(&trails) {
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
        let latest = trails.first().map(|(_, (_, cause))| cause.clone());
        let place = parts.iter().flatten().next().map_or((0, 0), |it| (it.x, it.z));
        let unknown = || Cause { x: place.0, z: place.1, ..Cause::default() };
        latest.unwrap_or_else(unknown).between(parts.iter().take(2).map(Vec::as_slice))
    }
}
