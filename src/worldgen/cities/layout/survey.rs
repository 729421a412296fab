//! What a district may know of the land in and around it, without any other district's plan.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::highways::Stretch;
use super::towns::Centre;
use super::{Deck, LandUse, Planner, Town};
use crate::ChunkPos;
use crate::worldgen::cities::assets::{Design, Palette, STOREY};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::seeds::Decision;

/// How far outside the district its highways are known, in chunks.
pub(super) const MARGIN: i32 = 6;
/// A bridge cuts through a bank of up to this height.
const MAX_BANK: i32 = 4;

/// What a building of one chunk looks like.
#[derive(Clone)]
pub(super) struct Look {
    pub(super) design: Arc<Design>,
    pub(super) palette: Arc<Palette>,
}

pub(super) struct Survey<'a> {
    pub(super) planner: &'a Planner,
    pub(super) stretches: Vec<Stretch>,
    /// Version 1 asks only about the district's own chunks, and adds up all their centres.
    centres: Option<Vec<Centre>>,
    towns: RefCell<FxHashMap<ChunkPos, Option<Town>>>,
    looks: RefCell<FxHashMap<ChunkPos, Option<Look>>>,
}

fn remembered<T: Clone>(
    known: &RefCell<FxHashMap<ChunkPos, T>>,
    chunk: ChunkPos,
    find: impl FnOnce() -> T,
) -> T {
    let found = known.borrow().get(&chunk).cloned();
    found.unwrap_or_else(|| {
        let found = find();
        known.borrow_mut().insert(chunk, found.clone());
        found
    })
}

impl<'a> Survey<'a> {
    pub(super) fn new(planner: &'a Planner, first: ChunkPos, last: ChunkPos) -> Self {
        let is_version_1 = planner.world.is_version_1();
        let margin = if is_version_1 { 0 } else { MARGIN };
        Self {
            planner,
            stretches: planner
                .stretches(first.offset(-margin, -margin), last.offset(margin, margin)),
            centres: is_version_1.then(|| planner.centres(first, last)),
            towns: RefCell::default(),
            looks: RefCell::default(),
        }
    }

    pub(super) fn town(&self, chunk: ChunkPos) -> Option<Town> {
        match &self.centres {
            Some(centres) => self.planner.town_among(chunk, centres.iter().copied()),
            None => remembered(&self.towns, chunk, || self.planner.town(chunk)),
        }
    }

    /// From the lowest up.
    pub(super) fn decks(&self, chunk: ChunkPos) -> Vec<Deck> {
        let world = &self.planner.world;
        let highways = self.stretches.iter().map(|it| Deck {
            y: it.y,
            sides: it.sides(chunk),
            is_monorail: false,
        });
        let y = world.profile.ground_level + STOREY;
        let monorail = Deck { y, sides: world.spheres.monorail(chunk), is_monorail: true };
        let mut decks = Vec::<Deck>::new();
        for deck in highways.chain([monorail]).filter(|deck| deck.sides.count() > 0) {
            match decks.iter_mut().find(|it| it.y == deck.y) {
                Some(level) => level.sides = level.sides.union(deck.sides),
                None => decks.push(deck),
            }
        }
        decks.sort_by_key(|deck| deck.y);
        decks
    }

    /// A bridge at the lower of its ends, if `chunk` is in a gap of a main road that has water or
    /// void in it. Every chunk of the gap comes to the same answer.
    pub(super) fn bridge(&self, chunk: ChunkPos, along: Side) -> Option<LandUse> {
        let longest = self.planner.world.profile.bridge_length;
        let end = |side: Side| {
            (1..=longest).find_map(|steps| Some((steps, self.town(side.from(chunk, steps))?.y)))
        };
        let (ahead, y) = end(along)?;
        let (behind, other_y) = end(along.opposite()).filter(|it| ahead + it.0 - 1 <= longest)?;
        let y = y.min(other_y);
        let gap = || (1 - behind..ahead).map(|steps| along.from(chunk, steps));
        let grounds: Vec<_> = gap().flat_map(|it| self.planner.grounds(it)).collect();
        let is_needed = grounds.iter().any(|it| !it.is_firm());
        let is_low = grounds.iter().all(|it| it.top <= y + MAX_BANK || it.is_thin());
        let is_in_sphere = |it: ChunkPos| self.planner.world.spheres.is_near(it);
        // Two bridges would both want a crossing, so the one that runs north has it.
        let is_taken = |it| {
            along.is_east_or_west()
                && self.planner.road_lines(it).count() == 4
                && self.bridge(it, Side::North).is_some()
        };
        (is_needed && is_low && !gap().any(|it| is_in_sphere(it) || is_taken(it)))
            .then_some(LandUse::Bridge { along, y })
    }

    /// The building that `chunk` gets if it is free, and has a way in.
    ///
    /// Chunks take four turns, by the evenness of their coordinates, so no two neighbours share
    /// one. Each avoids what its neighbours chose in earlier turns.
    pub(super) fn look(&self, chunk: ChunkPos) -> Option<Look> {
        let planner = self.planner;
        let mut random = planner.world.seeds.random(Decision::Look, chunk);
        if !random.chance(planner.world.profile.building_chance)
            || planner.road_lines(chunk).count() > 0
        {
            return None;
        }
        remembered(&self.looks, chunk, || {
            let style = self.town(chunk)?.style;
            let turn = |it: ChunkPos| (it.x & 1, it.z & 1);
            let around = chunk.offset(-1, -1).up_to(chunk.offset(1, 1));
            let taken: Vec<_> = around
                .filter(|it| turn(*it) < turn(chunk))
                .filter_map(|it| self.look(it))
                .collect();
            let bits = random.bits();
            let is_new = |design: &Arc<_>| !taken.iter().any(|it| Arc::ptr_eq(&it.design, design));
            let design = style.buildings.pick_if(bits, |it| planner.allows(it) && is_new(it));
            let design =
                design.or_else(|| style.buildings.pick_if(bits, |it| planner.allows(it)))?;
            let bits = random.bits();
            let is_new =
                |palette: &Arc<_>| !taken.iter().any(|it| Arc::ptr_eq(&it.palette, palette));
            let palette =
                style.palettes.pick_if(bits, is_new).or_else(|| style.palettes.pick(bits))?;
            Some(Look { design: design.clone(), palette: palette.clone() })
        })
    }
}
