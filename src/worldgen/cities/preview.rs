//! The fast path: skylines, streets, highways and spheres over the landscape's own samples.
//!
//! It has no damage but the tops of ruins, and the land does not slope to meet a city.

use std::ops::RangeInclusive;

use chunkloom_actors::ports::drafted;

use super::assets::{AIR, KEEP, Material, Palette, STOREY, Symbol, WALL};
use super::compass::Sides;
use super::draw::{DECK_MARGIN, MONORAIL_MARGIN};
use super::layout::{LandUse, LocalPlans, Lot, Planner, Structure};
use super::profile::Kind;
use super::seeds::Decision;
use crate::{BlockPos, BlockState, ChunkPos, TileDraft};

type Run = (RangeInclusive<i32>, BlockState);

/// A wider column covers too many chunks to plan each, and gets a typical building.
const WIDEST_PLANNED: i32 = 16;

pub(super) fn overlay(planner: &Planner, draft: &mut TileDraft<'_>) {
    let plans = LocalPlans::new(planner);
    let width = draft.column_width();
    let side = TileDraft::SIDE;
    let across = (16 / width).max(1) as usize;
    let starts = || (0..side).step_by(across);
    let mut built = Vec::new();
    let mut runs = Vec::new();
    for (first_x, first_z) in starts().flat_map(|z| starts().map(move |x| (x, z))) {
        let (west, north) = draft.corner(first_x, first_z);
        let chunk = BlockPos::new(west + (width - 1) / 2, 0, north + (width - 1) / 2).chunk();
        let lot = if width <= WIDEST_PLANNED {
            plans.lot(chunk)
        } else {
            Lot { town: planner.town(chunk), ..Lot::default() }
        };
        let sphere = planner.world.spheres.of(chunk);
        if lot.is_wild() && lot.town.is_none() && sphere.is_none() {
            continue;
        }
        let links = if lot.is_street() || matches!(lot.what, LandUse::Bridge { .. }) {
            plans.street_links(chunk, &lot)
        } else {
            Sides::default()
        };
        let view = ChunkPreview { planner, chunk, lot: &lot, links, width };
        for (x, z) in (first_z..first_z + across)
            .flat_map(|z| (first_x..first_x + across).map(move |x| (x, z)))
        {
            let (west, north) = draft.corner(x, z);
            let at = BlockPos::new(west + width / 2, 0, north + width / 2);
            built.clear();
            view.column(at, &mut built);
            if let Some((sphere, shell)) = sphere.and_then(|it| Some((it, it.shell(at.x, at.z)?))) {
                let y = sphere.centre.y;
                let glass = usual(&planner.style.roadworks.glass);
                built.push((y + shell.start()..=y + shell.end(), glass));
                built.extend(
                    (planner.world.profile.kind == Kind::Space)
                        .then(|| (y - shell.end()..=y - shell.start(), glass)),
                );
            }

            // Of levelled land, only a roof far above and the rock below are left.
            let (biome, land) = drafted(draft, z * side + x);
            runs.clear();
            match lot.pad() {
                None => runs.extend_from_slice(land),
                Some(y) => {
                    runs.extend(
                        land.iter().filter(|it| *it.0.start() > planner.ceiling()).cloned(),
                    );
                    let rock =
                        land.last().map(|(heights, block)| (*heights.start().min(&y)..=y, *block));
                    runs.extend(rock);
                }
            }
            built.append(&mut runs);
            built.sort_by_key(|(heights, _)| -heights.end());
            draft.set_column(x, z, biome, built.iter().cloned());
        }
    }
}

/// A material's commonest block.
fn usual(material: &Material) -> BlockState {
    material.0.iter().max_by_key(|(weight, _)| weight).map_or(BlockState::AIR, |it| it.1.states[0])
}

fn block(palette: &Palette, symbol: Symbol) -> BlockState {
    palette
        .materials
        .get(usize::from(symbol))
        .and_then(Option::as_ref)
        .map_or(BlockState::AIR, usual)
}

/// One chunk from afar.
struct ChunkPreview<'a> {
    planner: &'a Planner,
    chunk: ChunkPos,
    lot: &'a Lot,
    links: Sides,
    width: i32,
}

impl ChunkPreview<'_> {
    fn column(&self, at: BlockPos, runs: &mut Vec<Run>) {
        let x = at.x & 15;
        let z = at.z & 15;
        let town = self.lot.town.as_ref();
        let works = &town.map_or(&self.planner.style, |town| &town.style).roadworks;
        for deck in &self.lot.decks {
            let margin = if deck.is_monorail { MONORAIL_MARGIN } else { DECK_MARGIN };
            let is_on = deck.sides.covers(x, z, margin.min(8 - self.width.min(8) / 2));
            runs.extend(
                is_on.then(|| (deck.y..=deck.y, usual(&self.planner.style.roadworks.road))),
            );
        }
        let margin = self.lot.margin();
        let is_road = self.links.count() > 0 && self.links.covers(x, z, margin);
        match &self.lot.what {
            LandUse::Bridge { y, .. } if self.links.covers(x, z, 1) => {
                runs.push((y - 1..=*y, usual(&works.road)))
            }
            LandUse::Park(structure)
            | LandUse::Building(structure)
            | LandUse::Scattered(structure) => self.structure(structure, at, runs),
            _ if self.width > WIDEST_PLANNED => runs.extend(self.typical_building()),
            _ => {}
        }
        if let Some(town) = town.filter(|_| !matches!(self.lot.what, LandUse::Park(_))) {
            runs.push((
                town.y..=town.y,
                usual(if is_road { &works.road } else { &works.pavement }),
            ));
        }
    }

    fn structure(&self, structure: &Structure, at: BlockPos, runs: &mut Vec<Run>) {
        let Some(piece) = structure.piece(self.chunk) else { return };
        let limit = self.planner.world.ruin_top(structure, at);
        let blocks = |(x, z): (i32, i32)| {
            let column = piece.column(x, z).skip_while(move |(y, _)| *y > limit);
            column
                .take_while(|(y, _)| *y >= structure.y)
                .filter(|(_, symbol)| *symbol != KEEP && *symbol != AIR)
        };
        // A wide column stands for the tallest that it covers, so that a mast shows from afar.
        let span = |middle: i32| {
            ((middle & 15) - self.width / 2..)
                .take(self.width as usize)
                .step_by((self.width as usize / 4).max(1))
        };
        let places = span(at.z).flat_map(|z| span(at.x).map(move |x| (x, z)));
        let Some((x, z)) = places.max_by_key(|place| blocks(*place).next().map(|(y, _)| y)) else {
            return;
        };
        let from_edge = x.min(z).min(15 - x).min(15 - z);
        let is_hidden = structure.floors > 0 && (from_edge > structure.setback || self.width > 2);
        for (index, (y, symbol)) in blocks((x, z)).enumerate() {
            let state = block(&structure.palette, symbol);
            match runs.last_mut() {
                Some((heights, last)) if *last == state && *heights.start() == y + 1 => {
                    *heights = y..=*heights.end()
                }
                _ if index > 0 && is_hidden && y < structure.eaves() => {
                    return runs.push((
                        structure.y + 1..=structure.eaves().min(limit) - 1,
                        block(&structure.palette, WALL),
                    ));
                }
                _ => runs.push((y..=y, state)),
            }
        }
    }

    fn typical_building(&self) -> Option<Run> {
        let town = self.lot.town.as_ref()?;
        let world = &self.planner.world;
        let profile = &world.profile;
        let mut random = world.seeds.random(Decision::Lot, self.chunk);
        let palette = town.style.palettes.pick(random.bits())?;
        let floors = (town.factor.min(1.0) * profile.max_floors as f32) as i32;
        let top = (town.y + STOREY * floors.max(profile.min_floors)).min(town.ceiling);
        random
            .chance(2.0 * profile.building_chance)
            .then(|| (town.y + 1..=top, block(palette, WALL)))
    }
}
