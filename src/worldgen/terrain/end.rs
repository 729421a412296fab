//! The end: a home island ringed with obsidian pillars, a gulf of void, and then endless islands.

use std::ops::RangeInclusive;

use chunkloom_actors::model::hash::Random;
use chunkloom_actors::model::{BlockPos, ChunkPos};
use chunkloom_actors::ports::ChunkDraft;
use pulp::Arch;

use super::density::{Density, Materials};
use crate::worldgen::blocks::Block;
use crate::worldgen::canvas::{self, Canvas};
use crate::worldgen::column::{self, Column};
use crate::worldgen::fields::lattice::{self, ColumnWeights, Level, ROW};
use crate::worldgen::fields::{Field, Volume, ramp, salted};
use crate::worldgen::habitat::{Habitat, table};
use crate::worldgen::trees::{self, Tree};

const MATERIALS: Materials = Materials { rock: Block::EndStone, fluid: Block::Air, fluid_top: -1 };
/// Enough to hold the highest island.
pub(super) const LEVELS: usize = 15;
const HOME_RADIUS: f32 = 115.0;
const HOME_ALTITUDE: f32 = 56.0;
/// Where the outer islands begin.
const GULF_RADIUS: f32 = 800.0;
/// How much bulk 3D noise can add or take away.
const NOISE_LIMIT: f32 = 0.25;

pub(super) struct End {
    pub(super) seed: u64,
    arch: Arch,
    islands: Field,
    altitude: Field,
    pub(super) crags: Volume,
    pub(super) pillars: [Pillar; 10],
}

pub(super) struct Pillar {
    top: BlockPos,
    radius: i32,
}

/// The shape of the islands in and around one chunk, before they have any blocks.
pub(super) struct ChunkShape<'a> {
    world: &'a End,
    chunk: ChunkPos,
    density: Density,
    bulk: Level,
}

impl End {
    pub(super) fn new(seed: u64, arch: Arch) -> Self {
        let mut random = Random::new(salted(seed, "pillars"));
        let pillars = std::array::from_fn(|index| {
            let (sin, cos) = libm::sincos(index as f64 * std::f64::consts::TAU / 10.0);
            let size = random.between(0, 9);
            let top = BlockPos::new((cos * 42.0) as i32, 78 + 3 * size, (sin * 42.0) as i32);
            Pillar { top, radius: 2 + size / 3 }
        });
        Self {
            seed,
            arch,
            islands: Field::new(salted(seed, "islands"), 210.0, 4, 0.45),
            altitude: Field::new(salted(seed, "altitude"), 330.0, 1, 0.0),
            crags: Volume::new(arch, salted(seed, "crags"), 30, 36, 2),
            pillars,
        }
    }

    pub(super) fn generate(&self, draft: &mut ChunkDraft<'_>) {
        let chunk = draft.pos();
        let chunk_shape = self.chunk_shape(chunk);
        Canvas::paint(draft, |canvas| {
            chunk_shape.density.cast(self.arch, MATERIALS, canvas);
            chunk_shape.trees().for_each(|tree| tree.draw(canvas, chunk));
            self.pillars.iter().for_each(|pillar| pillar.draw(canvas, chunk));
        });
        draft.set_biome_columns(column::biomes(|x, z| chunk_shape.habitat(x, z)));
    }

    pub(super) fn chunk_shape(&self, chunk: ChunkPos) -> ChunkShape<'_> {
        let mut bulk = [-1.0; ROW * ROW];
        let mut altitude = [0.0; ROW * ROW];
        for (node, x, z) in lattice::nodes() {
            (bulk[node], altitude[node]) = self.site(chunk.block(x, 0, z));
        }
        let is_void = bulk.iter().all(|bulk| *bulk < -NOISE_LIMIT);
        let noise = if is_void { Vec::new() } else { self.crags.sample(chunk, 0, LEVELS) };
        let density = Density::shape(0, noise, |node, y, noise| {
            density(bulk[node], y - altitude[node], noise)
        });
        ChunkShape { world: self, chunk, density, bulk }
    }

    /// How thick the island here is, from 0 at its rim to 1.3, and the height of that rim.
    pub(super) fn site(&self, at: BlockPos) -> (f32, f32) {
        let x = f64::from(at.x);
        let z = f64::from(at.z);
        let distance = from_origin(at);
        let noise = self.islands.at(x, z);
        let reach = distance / HOME_RADIUS;
        if distance < GULF_RADIUS / 2.0 {
            return ((1.2 * (1.0 - reach * reach) + 0.25 * noise * reach).min(1.2), HOME_ALTITUDE);
        }
        let bulk = noise - 0.4 - 4.0 * ramp(GULF_RADIUS + 300.0, GULF_RADIUS - 100.0, distance);
        let bulk = if bulk > 0.0 { 1.3 * bulk / (bulk + 0.7) } else { bulk };
        (bulk, 64.0 + 7.0 * self.altitude.at(x, z))
    }
}

impl ChunkShape<'_> {
    /// The chorus plants that may reach into the chunk.
    pub(super) fn trees(&self) -> impl Iterator<Item = Tree> {
        trees::plan(self.world.seed, self.chunk, |x, z| {
            let top = self.density.floors(ColumnWeights::new(x, z)).next_back()?;
            Some(Column {
                top,
                slope: 0.0,
                habitat: self.habitat(x, z),
                patch: 0.0,
                random_bits: 0,
                is_dry: false,
            })
        })
    }

    fn habitat(&self, x: i32, z: i32) -> &'static Habitat {
        habitat(self.chunk.block(x, 0, z), ColumnWeights::new(x, z).of(&self.bulk))
    }
}

/// The density `above` the rim of an island, which is a low dome on a deep keel.
#[inline]
pub(super) fn density(bulk: f32, above: f32, noise: f32) -> f32 {
    let thinning = if above > 0.0 { above / 7.0 } else { -above / 28.0 };
    bulk - thinning + (0.11 * noise).clamp(-NOISE_LIMIT, NOISE_LIMIT)
}

pub(super) fn habitat(at: BlockPos, bulk: f32) -> &'static Habitat {
    match bulk {
        _ if from_origin(at) < GULF_RADIUS => &table::THE_END,
        0.55.. => &table::END_HIGHLANDS,
        0.0.. => &table::END_MIDLANDS,
        _ => &table::SMALL_END_ISLANDS,
    }
}

impl Pillar {
    /// Its heights, if it comes within `margin` blocks of the column `at` along both axes.
    #[inline]
    pub(super) fn heights(&self, at: BlockPos, margin: i32) -> Option<RangeInclusive<i32>> {
        let gap = |a: i32, b: i32| u64::from(a.abs_diff(b).saturating_sub(margin as u32)).pow(2);
        let is_near =
            gap(at.x, self.top.x) + gap(at.z, self.top.z) <= self.radius.pow(2) as u64 + 1;
        is_near.then_some(HOME_ALTITUDE as i32..=self.top.y)
    }

    fn draw(&self, canvas: &mut Canvas, chunk: ChunkPos) {
        if self.top.chunk().distance(chunk) > 1 {
            return;
        }
        for (x, z) in canvas::columns() {
            let heights = self.heights(chunk.block(x, 0, z), 0).into_iter().flatten();
            heights.for_each(|y| canvas.set(x, y, z, Block::Obsidian));
        }
    }
}

fn from_origin(at: BlockPos) -> f32 {
    let (x, z) = (f64::from(at.x), f64::from(at.z));
    (x * x + z * z).sqrt() as f32
}
