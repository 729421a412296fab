//! The overworld: from [`Land`] to the blocks of one chunk.

use chunkloom_actors::model::ChunkPos;
use chunkloom_actors::model::hash::{self, Random};
use chunkloom_actors::ports::ChunkDraft;
use pulp::Arch;

use super::caves::Caves;
use super::density::{Density, Materials};
use super::land::{CAVE_ROOF, Land, LandSample};
use crate::worldgen::blocks::Block;
use crate::worldgen::canvas::{self, Canvas};
use crate::worldgen::column::{self, Column};
use crate::worldgen::fields::lattice::{self, ColumnWeights, Level, RISE, ROW};
use crate::worldgen::fields::{Volume, lerp, salted};
use crate::worldgen::grade::Grade;
use crate::worldgen::habitat::{Climate, Habitat};
use crate::worldgen::trees::{self, Tree};
use crate::worldgen::{SEA_LEVEL, ores, plants, surface};

const BOTTOM: i32 = -64;
const MATERIALS: Materials =
    Materials { rock: Block::Stone, fluid: Block::Water, fluid_top: SEA_LEVEL };
/// 3D noise is cut off at this many standard deviations, so that the sky has a known floor.
pub(super) const NOISE_LIMIT: f32 = 2.0;

pub(in crate::worldgen) struct Overworld {
    pub(super) seed: u64,
    pub(super) tree_seed: u64,
    arch: Arch,
    pub(super) land: Land,
    pub(super) crags: Volume,
    caves: Caves,
}

/// The shape of the ground in and around one chunk, before it has any blocks.
pub(super) struct ChunkShape<'a> {
    world: &'a Overworld,
    chunk: ChunkPos,
    pub(super) density: Density,
    climates: [[f32; 8]; ROW * ROW],
    surface: Level,
    roof: Level,
    patch: Level,
}

impl Overworld {
    pub(in crate::worldgen) fn new(seed: u64, arch: Arch) -> Self {
        let crags = Volume::new(arch, salted(seed, "crags"), 52, 30, 2);
        let land = Land::new(seed);
        let caves = Caves::new(seed, arch);
        Self { seed, tree_seed: salted(seed, "trees"), arch, land, crags, caves }
    }

    /// About where the top block of a column is, and what lives there.
    pub(in crate::worldgen) fn ground(&self, x: i32, z: i32) -> (i32, &'static Habitat) {
        let site = self.land.site(x, z);
        (site.height as i32, site.climate.habitat(site.height as i32))
    }

    pub(in crate::worldgen) fn generate(&self, draft: &mut ChunkDraft<'_>, grade: &Grade) {
        let chunk = draft.pos();
        let min_y = draft.height().min_y();
        let chunk_shape = self.chunk_shape(chunk, grade);
        let mut random = Random::new(hash::combine(!self.seed, chunk.bits()));
        let mut columns = Vec::with_capacity(256);
        Canvas::paint(draft, |canvas| {
            let tops = chunk_shape.density.cast(self.arch, MATERIALS, canvas);
            self.caves.carve(chunk, &chunk_shape.density, &chunk_shape.roof, canvas);
            (min_y..BOTTOM).for_each(|y| canvas.fill(y, Block::Deepslate));
            ores::bedrock(canvas, min_y, 1, &mut random);
            for ((x, z), top) in canvas::columns().zip(tops) {
                let column = chunk_shape.column(x, z, top);
                surface::cover(canvas, x, z, &column);
                columns.push(column);
            }
            ores::scatter(canvas, ores::OVERWORLD, &mut random);
            if grade.pad(chunk).is_some() {
                return;
            }
            let trees = chunk_shape.trees().filter(|tree| grade.has_room_for_tree(tree.foot));
            trees.for_each(|tree| tree.draw(canvas, chunk));
            for ((x, z), column) in canvas::columns().zip(&columns) {
                if column.habitat.frozen {
                    surface::snow(canvas, x, z, column);
                }
                plants::grow(canvas, x, z, column);
            }
        });
        draft.set_biome_columns(column::biomes(|x, z| columns[(z * 16 + x) as usize].habitat));
    }

    pub(super) fn chunk_shape(&self, chunk: ChunkPos, grade: &Grade) -> ChunkShape<'_> {
        let pad = grade.pad(chunk).map(|y| (y as f32 + 0.5, 0.0));
        let mut sites = [LandSample::default(); ROW * ROW];
        for (node, x, z) in lattice::nodes() {
            let at = chunk.block(x, 0, z);
            let mut site = self.land.node(at.x, at.z);
            let (height, wildness) = pad.unwrap_or_else(|| grade.shape(at.x, at.z, site.height));
            if wildness < 1.0 {
                site.height = height;
                site.ruggedness = site.ruggedness * wildness * wildness;
                site.roof = lerp(CAVE_ROOF, site.roof, wildness * wildness);
            }
            sites[node] = site;
        }
        let level = |of: fn(&LandSample) -> f32| -> Level { sites.each_ref().map(of) };
        let (height, ruggedness) = (level(|site| site.height), level(|site| site.ruggedness));
        let peaks = sites.iter().map(|site| site.height + NOISE_LIMIT * site.ruggedness);
        let sky = peaks.fold(SEA_LEVEL as f32, f32::max) as i32;
        let noise = self.crags.sample(chunk, BOTTOM, ((sky - BOTTOM) / RISE + 2) as usize);
        let density = Density::shape(BOTTOM, noise, |node, y, noise| {
            density(height[node], ruggedness[node], y, noise)
        });
        ChunkShape {
            world: self,
            chunk,
            surface: density.surface(),
            density,
            climates: sites.each_ref().map(|site| site.climate.to_array()),
            roof: level(|site| site.roof),
            patch: level(|site| site.patch),
        }
    }
}

impl ChunkShape<'_> {
    /// The trees that may reach into the chunk.
    pub(super) fn trees(&self) -> impl Iterator<Item = Tree> {
        trees::plan(self.world.tree_seed, self.chunk, |x, z| {
            let at = ColumnWeights::new(x, z);
            let column = self.column(x, z, self.density.floors(at).next_back()?);
            bears_trees(&column, at.of(&self.roof)).then_some(column)
        })
    }

    #[inline]
    fn column(&self, x: i32, z: i32, top: i32) -> Column {
        let at = ColumnWeights::new(x, z);
        let random_bits = column::random_bits(self.world.seed, self.chunk.block(x, 0, z));
        let habitat = habitat(at.blend(|node| self.climates[node]), random_bits, top);
        // Beside a sheer drop the nodes' slope is not this column's, which is a ledge or a foot.
        let is_ledge = (top as f32 - at.of(&self.surface)).abs() > 4.0;
        let slope = if is_ledge { 1.0 } else { at.slope(&self.surface) };
        let patch = at.of(&self.patch);
        Column { top, slope, habitat, patch, random_bits, is_dry: false }
    }
}

/// The density at `y` in a site of this `height` and `ruggedness`.
#[inline]
pub(super) fn density(height: f32, ruggedness: f32, y: f32, noise: f32) -> f32 {
    // Noise cuts more than it builds, which gives undercut cliffs and few floating rocks.
    height - y + ruggedness * noise.min(0.5 * noise).clamp(-NOISE_LIMIT, NOISE_LIMIT)
}

/// Habitats mingle over a few blocks, by each column's `random_bits`, and do not meet along a line.
#[inline]
pub(super) fn habitat(climate: [f32; 8], random_bits: u64, top: i32) -> &'static Habitat {
    let mut climate = Climate::from_array(climate);
    let jitter = |byte: u32| f32::from((random_bits >> (8 * byte)) as i8) / 128.0;
    climate.temperature += 0.008 * jitter(0);
    climate.humidity += 0.015 * jitter(1);
    climate.mesa += 0.04 * jitter(2);
    climate.habitat(top)
}

/// Whether a tree could stand on `column`, which has `roof` blocks of rock over any cave.
#[inline]
pub(super) fn bears_trees(column: &Column, roof: f32) -> bool {
    let has_soil = matches!(surface::soil(column).top, Block::Grass | Block::Podzol);
    // Whether a cave takes the ground away is known only inside the chunk, so no tree stands
    // where one could.
    has_soil && roof > CAVE_ROOF / 2.0 && column.top >= SEA_LEVEL
}
