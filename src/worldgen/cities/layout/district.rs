//! The plan of one area: its pins, its main roads and its multi-chunk buildings.

use std::cmp::Reverse;
use std::sync::Arc;

use super::survey::Survey;
use super::{LandUse, Lot, Planner, Structure, Town, corners};
use crate::worldgen::cities::assets::{Design, Pinned};
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::Decision;
use crate::{ChunkPos, Random};

/// How many places are tried for each multi-chunk building.
const PLACES_TRIED: usize = 6;

/// One area of `multi_area` chunks each way. No multi-chunk building crosses its border, unless
/// it is pinned.
pub(super) struct District {
    pub(super) first: ChunkPos,
    pub(super) last: ChunkPos,
    pub(super) lots: Vec<Lot>,
}

impl District {
    pub(super) fn plan(planner: &Planner, area: ChunkPos) -> Self {
        let (first, last) = corners(area, planner.side_for(planner.world.profile.multi_area));
        let survey = &Survey::new(planner, first, last);
        let lot =
            |chunk| Lot { town: survey.town(chunk), decks: survey.decks(chunk), ..Lot::default() };
        let mut district = Self { first, last, lots: first.up_to(last).map(lot).collect() };
        district.place_pins(planner);
        if planner.world.is_version_1() {
            district.lay_roads(planner, |chunk, along| planner.bridge_in_version_1(chunk, along));
            district.place_multi_chunk_buildings(planner, area);
            district.fill_blocks_in_version_1(planner);
        } else {
            district.place_ramps(survey);
            district.lay_roads(planner, |chunk, along| survey.bridge(chunk, along));
            district.place_multi_chunk_buildings(planner, area);
            district.fill_blocks(survey);
        }
        district
    }

    pub(super) fn index(&self, chunk: ChunkPos) -> Option<usize> {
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
    fn lay_roads(&mut self, planner: &Planner, bridge: impl Fn(ChunkPos, Side) -> Option<LandUse>) {
        for (chunk, lot) in self.first.up_to(self.last).zip(&mut self.lots) {
            let lines = planner.road_lines(chunk);
            if lot.is_vacant() && (lines.count() > 0 || !lot.decks.is_empty()) {
                lot.what = LandUse::Road;
            } else if lot.town.is_none() {
                lot.what = lines
                    .iter()
                    .take(lines.count() as usize / 2)
                    .find_map(|along| bridge(chunk, along))
                    .unwrap_or_default();
            }
        }
    }

    /// Whether a building from `first` to `last` might touch another of the same `design`. Each
    /// district keeps them off its west and north edges, so none touch across a border.
    fn may_have_twin(&self, design: &Design, first: ChunkPos, last: ChunkPos) -> bool {
        let is_twin =
            |index: usize| self.lots[index].structure().is_some_and(|it| it.name == design.name);
        let mut around =
            first.offset(-1, -1).up_to(last.offset(1, 1)).filter_map(|it| self.index(it));
        first.x == self.first.x || first.z == self.first.z || around.any(is_twin)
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
        let tried = random.between(profile.multi_min, profile.multi_max) as u32;
        let tried = (tried * planner.side_for(profile.multi_area).pow(2) as u32)
            .div_ceil(profile.multi_area.pow(2) as u32);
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
                let last = design.grid.last(first, front);
                if !planner.world.is_version_1() && self.may_have_twin(design, first, last) {
                    return None;
                }
                let lots =
                    first.up_to(last).map(|it| self.index(it).map(|index| &self.lots[index]));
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
}

pub(super) fn any_side(random: &mut Random) -> Side {
    Side::ALL[random.below(4) as usize]
}

impl Planner {
    pub(super) fn allows(&self, design: &Design) -> bool {
        design.floors().0 <= self.world.profile.max_floors
    }

    /// The sides by which the grid of main roads leaves `chunk`.
    pub(super) fn road_lines(&self, chunk: ChunkPos) -> Sides {
        let is_line = |at: i32| at.rem_euclid(self.world.profile.road_spacing) == 0;
        Sides::of(|side| is_line(if side.is_east_or_west() { chunk.z } else { chunk.x }))
    }
}
