//! Hubs, and the highways between them.

use std::sync::Arc;

use chunkloom_actors::model::hash;
use serde::{Deserialize, Serialize};

use super::{Planner, area_of, corners};
use crate::ChunkPos;
use crate::worldgen::cities::assets::STOREY;
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::Decision;

/// The search for a hub ends after this many samples, or when this many of them are in a city.
const MAX_SAMPLES: i32 = 16;
const MAX_TOWNS: usize = 3;

/// The most central of some samples in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::worldgen::cities) struct Hub {
    pub(in crate::worldgen::cities) chunk: ChunkPos,
    /// The height of its street.
    pub(super) y: i32,
}

/// One straight part of a highway, from its north-west chunk to its south-east one.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    first: ChunkPos,
    last: ChunkPos,
    /// The end of its highway that it leads to.
    pub(super) hub: ChunkPos,
    pub(super) y: i32,
}

impl Stretch {
    fn touches(self, first: ChunkPos, last: ChunkPos) -> bool {
        self.first.x <= last.x
            && first.x <= self.last.x
            && self.first.z <= last.z
            && first.z <= self.last.z
    }

    /// The sides by which it leaves `chunk`.
    pub(super) fn sides(self, chunk: ChunkPos) -> Sides {
        let has = |chunk| self.touches(chunk, chunk);
        Sides::of(|side: Side| has(chunk) && has(side.from(chunk, 1)))
    }
}

impl Planner {
    pub(in crate::worldgen::cities) fn hub(&self, cell: ChunkPos) -> Option<Hub> {
        self.hubs.get(cell, || {
            let Some(plan_store) = self.world.plan_store.get() else { return self.find_hub(cell) };
            let key = format!("hub/{:016x}/{}/{}", self.signature(), cell.x, cell.z);
            let noted = plan_store
                .read(&key)
                .and_then(|note| rmp_serde::from_slice::<Option<Hub>>(&note).ok());
            let is_in_cell = |hub: Hub| {
                area_of(hub.chunk, self.world.profile.hub_cell) == cell
                    && self.world.height.contains(hub.y)
            };
            noted.filter(|hub| hub.is_none_or(is_in_cell)).unwrap_or_else(|| {
                let hub = self.find_hub(cell);
                plan_store.write(&key, rmp_serde::to_vec(&hub).unwrap_or_default());
                hub
            })
        })
    }

    /// A hash of all that a hub depends on.
    fn signature(&self) -> u64 {
        let text = format!(
            "{} {} {}",
            self.world.version as u32,
            self.world.profile.describe(),
            self.assets.fingerprint
        );
        hash::combine(self.world.seeds.0, hash::of_bytes(text.as_bytes()))
    }

    fn find_hub(&self, cell: ChunkPos) -> Option<Hub> {
        if self.world.is_version_1() {
            return self.find_hub_in_version_1(cell);
        }
        let (side, step) = (self.world.profile.hub_cell, self.world.profile.hub_sample);
        let first = corners(cell, side).0;
        let mut random = self.world.seeds.random(Decision::Hub, cell);
        let across = (side - 1 - step / 2) / step + 1;
        let mut offset = || step / 2 + step * random.between(0, across - 1);
        let samples =
            (0..MAX_SAMPLES.min(across * across)).map(|_| first.offset(offset(), offset()));
        let towns = samples.filter_map(|chunk| Some((chunk, self.town(chunk)?))).take(MAX_TOWNS);
        let (chunk, town) = towns.max_by(|one, other| one.1.factor.total_cmp(&other.1.factor))?;
        Some(Hub { chunk, y: town.y })
    }

    /// How many cells a highway can span.
    fn reach(&self) -> i32 {
        (self.world.profile.highway_max_length - 1) / self.world.profile.hub_cell + 1
    }

    /// The highways that may cross `cell`, each as its two hubs. They are linked if both pick
    /// the other among the nearest that are a highway's length away.
    pub(in crate::worldgen::cities) fn links(&self, cell: ChunkPos) -> Vec<[Hub; 2]> {
        let profile = &self.world.profile;
        let reach = self.reach();
        if profile.hub_links == 0 {
            return Vec::new();
        }
        let cells = cell.offset(-2 * reach, -2 * reach).up_to(cell.offset(2 * reach, 2 * reach));
        let hubs: Vec<_> = cells.filter_map(|cell| self.hub(cell)).collect();
        let picks = |hub: &Hub| {
            let length = |other: &Hub| {
                (hub.chunk.x - other.chunk.x).abs() + (hub.chunk.z - other.chunk.z).abs()
            };
            let lengths = profile.highway_min_length..=profile.highway_max_length;
            let mut others: Vec<_> =
                hubs.iter().copied().filter(|it| lengths.contains(&length(it))).collect();
            others.sort_unstable_by_key(|it| (length(it), it.chunk));
            others.truncate(profile.hub_links as usize);
            (*hub, others)
        };
        // Only these have all their candidates in the list.
        let near = hubs
            .iter()
            .filter(|it| area_of(it.chunk, profile.hub_cell).distance(cell) <= reach as u32);
        let picks: Vec<_> = near.map(picks).collect();
        let pairs =
            picks.iter().flat_map(|(hub, others)| others.iter().map(|other| [*hub, *other]));
        let is_mutual =
            |[hub, other]: &[Hub; 2]| picks.iter().any(|it| it.0 == *other && it.1.contains(hub));
        pairs.filter(|[hub, other]| hub.chunk < other.chunk).filter(is_mutual).collect()
    }

    /// The stretches that cross the chunks from `first` to `last`. Some may come twice.
    pub(super) fn stretches(&self, first: ChunkPos, last: ChunkPos) -> Vec<Stretch> {
        let side = self.world.profile.hub_cell;
        let in_cell = |cell| -> Arc<[Stretch]> {
            let (first, last) = corners(cell, side);
            let links = self.links(cell);
            links
                .into_iter()
                .flat_map(|link| self.route(link))
                .filter(|it| it.touches(first, last))
                .collect()
        };
        let cells = area_of(first, side).up_to(area_of(last, side));
        let all = cells.flat_map(|cell| self.highways.get(cell, || in_cell(cell)).to_vec());
        all.filter(|it| it.touches(first, last)).collect()
    }

    /// An L, a storey above the higher of its hubs' streets.
    fn route(&self, [one, other]: [Hub; 2]) -> [Stretch; 2] {
        let (from, to) = (one.chunk, other.chunk);
        let mut random = self.world.seeds.random(Decision::Highway, from.offset(to.x, to.z));
        let bend = if random.chance(0.5) {
            ChunkPos::new(from.x, to.z)
        } else {
            ChunkPos::new(to.x, from.z)
        };
        let y = one.y.max(other.y) + STOREY;
        [from, to].map(|end| Stretch {
            first: ChunkPos::new(end.x.min(bend.x), end.z.min(bend.z)),
            last: ChunkPos::new(end.x.max(bend.x), end.z.max(bend.z)),
            hub: end,
            y,
        })
    }
}
