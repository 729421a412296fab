//! What each chunk of one area is: a street, a park, a building, or left wild.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Planner, Structure, Town, corners};
use crate::worldgen::cities::assets::{Design, Grid, Pinned, STOREY};
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::Decision;
use crate::{ChunkPos, Random};

/// How many places are tried for each multi-chunk building.
const PLACES_TRIED: usize = 6;

#[derive(Clone, Default)]
pub(in crate::worldgen::cities) enum LandUse {
    #[default]
    Wild,
    /// A main road, and a side street.
    Road,
    Lane,
    /// A main road that runs to the side `along` and from its opposite.
    Bridge {
        along: Side,
        y: i32,
    },
    Park(Arc<Structure>),
    Building(Arc<Structure>),
    Scattered(Arc<Structure>),
}

/// A highway or a monorail in one chunk.
#[derive(Clone, Copy)]
pub(in crate::worldgen::cities) struct Deck {
    pub(in crate::worldgen::cities) y: i32,
    pub(in crate::worldgen::cities) sides: Sides,
    pub(in crate::worldgen::cities) is_monorail: bool,
}

#[derive(Clone, Default)]
pub(in crate::worldgen::cities) struct Lot {
    pub(in crate::worldgen::cities) town: Option<Town>,
    pub(in crate::worldgen::cities) what: LandUse,
    /// From the lowest up. Highways at one height are one deck.
    pub(in crate::worldgen::cities) decks: Vec<Deck>,
}

impl Lot {
    pub(in crate::worldgen::cities) fn is_wild(&self) -> bool {
        matches!(self.what, LandUse::Wild) && self.decks.is_empty()
    }

    /// Whether it is in a city, and has no use yet.
    fn is_vacant(&self) -> bool {
        self.town.is_some() && matches!(self.what, LandUse::Wild)
    }

    /// The height to which its ground is levelled, if it is.
    pub(in crate::worldgen::cities) fn pad(&self) -> Option<i32> {
        match &self.what {
            LandUse::Scattered(structure) if !structure.is_afloat => Some(structure.y),
            _ => self.town.as_ref().map(|town| town.y),
        }
    }

    pub(in crate::worldgen::cities) fn structure(&self) -> Option<&Arc<Structure>> {
        match &self.what {
            LandUse::Park(structure)
            | LandUse::Building(structure)
            | LandUse::Scattered(structure) => Some(structure),
            _ => None,
        }
    }

    /// The height of its street, if that can run towards `side`.
    pub(in crate::worldgen::cities) fn street_y(&self, side: Side) -> Option<i32> {
        match self.what {
            LandUse::Road | LandUse::Lane => self.pad(),
            LandUse::Bridge { along, y } => {
                (along.is_east_or_west() == side.is_east_or_west()).then_some(y)
            }
            _ => None,
        }
    }
}

/// One area of `multi_area` chunks each way. No multi-chunk building crosses its border, unless
/// it is pinned.
pub(super) struct District {
    first: ChunkPos,
    last: ChunkPos,
    lots: Vec<Lot>,
}

impl District {
    pub(super) fn plan(planner: &Planner, area: ChunkPos) -> Self {
        let (first, last) = corners(area, planner.world.profile.multi_area);
        let (centres, stretches) = (planner.centres(first, last), planner.stretches(first, last));
        let lot = |chunk| {
            let mut decks = Vec::<Deck>::new();
            let highways = stretches.iter().map(|it| Deck {
                y: it.y,
                sides: it.sides(chunk),
                is_monorail: false,
            });
            let y = planner.world.profile.ground_level + STOREY;
            let monorail =
                Deck { y, sides: planner.world.spheres.monorail(chunk), is_monorail: true };
            for deck in highways.chain([monorail]).filter(|deck| deck.sides.count() > 0) {
                match decks.iter_mut().find(|it| it.y == deck.y) {
                    Some(level) => level.sides = level.sides.union(deck.sides),
                    None => decks.push(deck),
                }
            }
            decks.sort_by_key(|deck| deck.y);
            Lot { town: planner.town_among(chunk, &centres), what: LandUse::Wild, decks }
        };
        let mut district = Self { first, last, lots: first.up_to(last).map(lot).collect() };
        district.place_pins(planner);
        district.lay_roads(planner);
        district.place_multi_chunk_buildings(planner, area);
        district.fill_blocks(planner);
        district
    }

    fn index(&self, chunk: ChunkPos) -> Option<usize> {
        let side = self.last.x - self.first.x + 1;
        let x = chunk.x - self.first.x;
        let z = chunk.z - self.first.z;
        ((0..side).contains(&x) && (0..side).contains(&z)).then_some((z * side + x) as usize)
    }

    /// `chunk` must be in the district.
    pub(super) fn lot(&self, chunk: ChunkPos) -> &Lot {
        &self.lots[self.index(chunk).expect("the chunk is in this district")]
    }

    /// Gives a building the chunks that it has here, which all take its level.
    fn build(&mut self, structure: Structure, anchor: &Town) {
        let structure = Arc::new(structure);
        for chunk in structure.first.up_to(structure.last) {
            let Some(index) = self.index(chunk) else { continue };
            self.lots[index].town = Some(anchor.clone());
            self.lots[index].what = LandUse::Building(structure.clone());
        }
    }

    /// A pin makes a town of its chunks, whatever the ground is.
    fn place_pins(&mut self, planner: &Planner) {
        let forced = |chunk| {
            planner.town(chunk).unwrap_or_else(|| {
                planner.town_on(&planner.grounds(chunk), 1.0, planner.style.clone())
            })
        };
        for (first, what) in planner.pins() {
            match (what, self.index(first)) {
                (Pinned::Street, Some(index)) => {
                    self.lots[index].town = Some(forced(first));
                    self.lots[index].what = LandUse::Road;
                }
                (Pinned::Building(design, palette), _) => {
                    let chunks = || first.up_to(design.grid.last(first, Side::North));
                    if chunks().any(|chunk| self.index(chunk).is_some()) {
                        let towns = chunks().map(forced).collect::<Vec<_>>();
                        let mut random = planner.world.seeds.random(Decision::Lot, first);
                        let built = planner.building(
                            (design, palette),
                            (first, Side::North),
                            &towns.iter().collect::<Vec<_>>(),
                            &mut random,
                        );
                        if let Some(structure) = built {
                            self.build(structure, &towns[0]);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Main roads follow a grid, and the streets under highways.
    fn lay_roads(&mut self, planner: &Planner) {
        for (chunk, lot) in self.first.up_to(self.last).zip(&mut self.lots) {
            let lines = planner.road_lines(chunk);
            if lot.is_vacant() && (lines.count() > 0 || !lot.decks.is_empty()) {
                lot.what = LandUse::Road;
            } else if lot.town.is_none() {
                lot.what = lines
                    .iter()
                    .take(lines.count() as usize / 2)
                    .find_map(|along| planner.bridge(chunk, along))
                    .unwrap_or_default();
            }
        }
    }

    fn place_multi_chunk_buildings(&mut self, planner: &Planner, area: ChunkPos) {
        let profile = &planner.world.profile;
        let mut random = planner.world.seeds.random(Decision::Multi, area);
        let vacant: Vec<_> =
            self.first.up_to(self.last).filter(|it| self.lot(*it).is_vacant()).collect();
        let Some(town) = vacant.get(vacant.len() / 2).and_then(|it| self.lot(*it).town.clone())
        else {
            return;
        };
        let tried = random.between(profile.multi_min, profile.multi_max);
        let mut designs: Vec<_> = (0..tried)
            .filter_map(|_| {
                town.style.multi_buildings.pick_if(random.bits(), |it| planner.allows(it))
            })
            .collect();
        designs.sort_by_key(|design| Reverse(design.grid.pieces.len()));
        for design in designs {
            let mut try_a_place = || {
                let first = vacant[random.below(vacant.len() as u32) as usize];
                let front = any_side(&mut random);
                let lots = first
                    .up_to(design.grid.last(first, front))
                    .map(|it| self.index(it).map(|index| &self.lots[index]));
                let towns: Vec<_> = lots
                    .map(|lot| lot.filter(|it| it.is_vacant())?.town.as_ref())
                    .collect::<Option<_>>()?;
                let palette = town.style.palettes.pick(random.bits())?;
                Some((
                    planner.building((design, palette), (first, front), &towns, &mut random)?,
                    towns[0].clone(),
                ))
            };
            if let Some((structure, anchor)) = (0..PLACES_TRIED).find_map(|_| try_a_place()) {
                self.build(structure, &anchor);
            }
        }
    }

    /// What the roads leave gets buildings, then side streets where they lead somewhere, then parks.
    fn fill_blocks(&mut self, planner: &Planner) {
        let profile = &planner.world.profile;
        let mut lanes = Vec::new();
        for (chunk, lot) in
            self.first.up_to(self.last).zip(&mut self.lots).filter(|(_, lot)| lot.is_vacant())
        {
            let (Some(town), mut random) =
                (&lot.town, planner.world.seeds.random(Decision::Lot, chunk))
            else {
                continue;
            };
            let Some(palette) = town.style.palettes.pick(random.bits()) else { continue };
            // It faces a main road, if it is beside one.
            let aim = any_side(&mut random);
            let front = Side::ALL
                .map(|it| it.turned(aim))
                .into_iter()
                .find(|it| planner.road_lines(it.from(chunk, 1)).count() > 0);
            let place = (chunk, front.unwrap_or(aim));
            let design = town.style.buildings.pick_if(random.bits(), |it| planner.allows(it));
            let design = design.filter(|_| random.chance(profile.building_chance));
            let building = design.and_then(|design| {
                planner.building((design, palette), place, &[town], &mut random)
            });
            let park = town
                .style
                .parks
                .pick_if(random.bits(), |it| town.y + it.layers.len() as i32 <= town.ceiling);
            lanes.extend(
                (building.is_none() && !random.chance(profile.park_chance)).then_some(chunk),
            );
            lot.what = match (building, park) {
                (Some(building), _) => LandUse::Building(Arc::new(building)),
                (None, Some(park)) => {
                    let grid = Grid { width: 1, depth: 1, pieces: vec![park] };
                    let stack = |part: &&Arc<_>| vec![(town.y, Arc::clone(part))];
                    LandUse::Park(Arc::new(Structure::new(
                        "park".into(),
                        (chunk, town.y, aim),
                        &grid,
                        palette.clone(),
                        stack,
                    )))
                }
                (None, None) => LandUse::Lane,
            };
        }
        let leads_somewhere = |own: &Self, chunk: ChunkPos| {
            Side::ALL.into_iter().map(|side| side.from(chunk, 1)).any(|near| {
                match own.index(near) {
                    Some(index) => matches!(own.lots[index].what, LandUse::Road | LandUse::Lane),
                    None => planner.road_lines(near).count() > 0,
                }
            })
        };
        while let Some(found) = lanes.iter().position(|chunk| leads_somewhere(self, *chunk)) {
            let index = self.index(lanes.swap_remove(found));
            if let Some(index) = index {
                self.lots[index].what = LandUse::Lane;
            }
        }
    }
}

pub(super) fn any_side(random: &mut Random) -> Side {
    Side::ALL[random.below(4) as usize]
}

impl Planner {
    fn allows(&self, design: &Design) -> bool {
        design.floors().0 <= self.world.profile.max_floors
    }

    /// The sides by which the grid of main roads leaves `chunk`.
    fn road_lines(&self, chunk: ChunkPos) -> Sides {
        let is_line = |at: i32| at.rem_euclid(self.world.profile.road_spacing) == 0;
        Sides::of(|side| is_line(if side.is_east_or_west() { chunk.z } else { chunk.x }))
    }

    /// A bridge, if there is only water or void between two ends of a main road at one level.
    /// Every chunk of it finds the same two ends.
    fn bridge(&self, chunk: ChunkPos, along: Side) -> Option<LandUse> {
        let longest = self.world.profile.bridge_length;
        // Two bridges would both want a crossing, so the one that runs north has it.
        let is_open = |at: ChunkPos| {
            let middle = at.block(8, 0, 8);
            let is_taken = along.is_east_or_west() && self.road_lines(at).count() == 4;
            !is_taken && !self.world.landscape.ground(middle.x, middle.z).is_firm()
        };
        let end = |side: Side| {
            for steps in 1..=longest {
                match self.town(side.from(chunk, steps)) {
                    Some(town) => return Some((steps, town.y)),
                    None if is_open(side.from(chunk, steps)) => {}
                    None => break,
                }
            }
            None
        };
        let (ahead, y) = is_open(chunk).then(|| end(along))??;
        let (behind, other_y) = end(along.opposite())?;
        (y == other_y && ahead + behind - 1 <= longest).then_some(LandUse::Bridge { along, y })
    }
}
