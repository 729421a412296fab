//! What the main roads leave becomes buildings, side streets and parks, with a way from the
//! street to a door of every building.

use std::sync::Arc;

use super::district::{District, any_side};
use super::survey::{Look, Survey};
use super::{LandUse, Lot, Structure};
use crate::ChunkPos;
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::seeds::Decision;

/// What a lot is going to be.
#[derive(Clone)]
enum Parcel {
    /// It is outside the city.
    Outside,
    Street,
    /// A side street, if it comes to lead to another.
    Lane,
    Park {
        is_reached: bool,
    },
    Building(Look),
    /// A piece of a building that is planned already.
    Built(Arc<Structure>),
}

struct Parcels<'a> {
    district: &'a mut District,
    survey: &'a Survey<'a>,
    all: Vec<Parcel>,
}

impl District {
    pub(super) fn fill_blocks(&mut self, survey: &Survey<'_>) {
        let world = &survey.planner.world;
        let parcel = |(chunk, lot): (ChunkPos, &Lot)| match &lot.what {
            LandUse::Building(structure) => Parcel::Built(structure.clone()),
            _ if lot.is_street() => Parcel::Street,
            _ if !lot.is_vacant() => Parcel::Outside,
            _ => match survey.look(chunk) {
                Some(look) => Parcel::Building(look),
                None if world
                    .seeds
                    .random(Decision::Park, chunk)
                    .chance(world.profile.park_chance) =>
                {
                    Parcel::Park { is_reached: false }
                }
                None => Parcel::Lane,
            },
        };
        let all = self.first.up_to(self.last).zip(&self.lots).map(parcel).collect();
        let mut parcels = Parcels { district: self, survey, all };
        parcels.spread();
        while parcels.clear_one_shut_in() {
            parcels.spread();
        }
        parcels.build();
    }
}

impl Parcels<'_> {
    fn chunks(&self) -> impl Iterator<Item = (usize, ChunkPos)> + use<> {
        self.district.first.up_to(self.district.last).enumerate()
    }

    fn y(&self, index: usize) -> Option<i32> {
        self.district.lots[index].pad()
    }

    /// The height of `chunk`, if it is a street.
    fn street(&self, chunk: ChunkPos) -> Option<i32> {
        let planner = self.survey.planner;
        match self.district.index(chunk) {
            Some(index) => self.y(index).filter(|_| matches!(self.all[index], Parcel::Street)),
            None if planner.road_lines(chunk).count() == 0
                || planner.has_pinned_building(chunk) =>
            {
                None
            }
            None => self.survey.town(chunk).map(|town| town.y),
        }
    }

    /// The height of `chunk`, if it is a park that can be walked to from a street.
    fn park(&self, chunk: ChunkPos) -> Option<i32> {
        let index = self.district.index(chunk)?;
        self.y(index).filter(|_| matches!(self.all[index], Parcel::Park { is_reached: true }))
    }

    /// A side by which someone from the street can walk into `chunk`, with no steps. It is the
    /// side of a main road if it can be, and of a park only if it must be.
    fn entrance(&self, index: usize, chunk: ChunkPos) -> Option<Side> {
        let planner = self.survey.planner;
        let aim = any_side(&mut planner.world.seeds.random(Decision::Multi, chunk));
        let rank = |side: Side| {
            let near = side.from(chunk, 1);
            match self.street(near) == self.y(index) {
                true => Some((u8::from(planner.road_lines(near).count() == 0), side)),
                false => (self.park(near) == self.y(index)).then_some((2, side)),
            }
        };
        Side::ALL
            .into_iter()
            .filter_map(|side| rank(side.turned(aim)))
            .min_by_key(|it| it.0)
            .map(|it| it.1)
    }

    /// Grows the streets, and finds the parks that they reach. Only streets have steps, so a park
    /// that no level way reaches becomes a street if one is beside it.
    fn spread(&mut self) {
        loop {
            let mut has_grown = false;
            for (index, chunk) in self.chunks() {
                let is_by_street =
                    || Side::ALL.iter().any(|it| self.street(it.from(chunk, 1)).is_some());
                self.all[index] = match self.all[index] {
                    Parcel::Lane if is_by_street() => Parcel::Street,
                    Parcel::Lane | Parcel::Park { is_reached: false }
                        if self.entrance(index, chunk).is_some() =>
                    {
                        Parcel::Park { is_reached: true }
                    }
                    Parcel::Park { is_reached: false } if is_by_street() => Parcel::Street,
                    _ => continue,
                };
                has_grown = true;
            }
            if !has_grown {
                return;
            }
        }
    }

    /// The lots of the building that has the lot `index`, if there is one that may be cleared.
    fn footprint(&self, index: usize, chunk: ChunkPos) -> Vec<(usize, ChunkPos)> {
        match &self.all[index] {
            Parcel::Building(_) => vec![(index, chunk)],
            Parcel::Built(it)
                if it.first == chunk && !self.survey.planner.has_pinned_building(chunk) =>
            {
                it.first
                    .up_to(it.last)
                    .filter_map(|it| Some((self.district.index(it)?, it)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Makes a park of a building that has no entrance. One beside a street goes first, since its
    /// lot may open the way to others. False if there is none left.
    fn clear_one_shut_in(&mut self) -> bool {
        let footprints = self.chunks().map(|(index, chunk)| self.footprint(index, chunk));
        let has_entrance =
            |lots: &[(usize, ChunkPos)]| lots.iter().any(|it| self.entrance(it.0, it.1).is_some());
        let is_by_street = |lots: &[(usize, ChunkPos)]| {
            lots.iter()
                .any(|it| Side::ALL.iter().any(|side| self.street(side.from(it.1, 1)).is_some()))
        };
        let shut_in: Vec<_> =
            footprints.filter(|lots| !lots.is_empty() && !has_entrance(lots)).collect();
        let first = shut_in.iter().position(|lots| is_by_street(lots));
        let cleared = first.map_or(&shut_in[..], |first| &shut_in[first..=first]);
        for (index, _) in cleared.iter().flatten() {
            self.district.lots[*index].what = LandUse::Wild;
            self.all[*index] = Parcel::Park { is_reached: false };
        }
        !cleared.is_empty()
    }

    fn build(self) {
        let mut entered = Vec::new();
        for (index, chunk) in self.chunks() {
            let what = match &self.all[index] {
                Parcel::Street if self.district.lots[index].is_vacant() => LandUse::Lane,
                Parcel::Outside | Parcel::Street => continue,
                Parcel::Built(structure) => {
                    let entrance =
                        self.entrance(index, chunk).filter(|_| !entered.contains(&structure.first));
                    entered.extend(entrance.map(|_| structure.first));
                    self.district.lots[index].entrance = entrance;
                    continue;
                }
                Parcel::Building(look) => {
                    self.building(look, index, chunk).unwrap_or_else(|| self.green(index, chunk))
                }
                Parcel::Lane | Parcel::Park { .. } => self.green(index, chunk),
            };
            self.district.lots[index].what = what;
        }
    }

    /// It faces its entrance. `None` if it does not fit under the ceiling.
    fn building(&self, look: &Look, index: usize, chunk: ChunkPos) -> Option<LandUse> {
        let planner = self.survey.planner;
        let town = self.district.lots[index].town.as_ref()?;
        let place = (chunk, self.entrance(index, chunk)?);
        let mut random = planner.world.seeds.random(Decision::Lot, chunk);
        let structure =
            planner.building((&look.design, &look.palette), place, &[town], &mut random)?;
        Some(LandUse::Building(Arc::new(structure)))
    }

    /// A park, or a paved lot if the style has none that fits.
    fn green(&self, index: usize, chunk: ChunkPos) -> LandUse {
        let mut random = self.survey.planner.world.seeds.random(Decision::Lot, chunk);
        let park = self.district.lots[index].town.as_ref().and_then(|town| {
            let part = town
                .style
                .parks
                .pick_if(random.bits(), |it| town.y + it.layers.len() as i32 <= town.ceiling)?;
            let palette = town.style.palettes.pick(random.bits())?;
            Some(Structure::park(part, (chunk, town.y, any_side(&mut random)), palette))
        });
        park.map_or(LandUse::Lane, LandUse::Park)
    }
}
