//! The nether: one great cave over a sea of lava, between a floor and a roof of bedrock.

use std::ops::Range;

use chunkloom_actors::model::hash::{self, Random};
use chunkloom_actors::model::{BlockPos, ChunkPos};
use chunkloom_actors::ports::ChunkDraft;
use pulp::Arch;

use super::density::{Density, Materials};
use crate::worldgen::blocks::Block::{self, *};
use crate::worldgen::canvas::Canvas;
use crate::worldgen::column::{self, Column};
use crate::worldgen::fields::lattice::{self, ColumnWeights, Level, RISE, ROW};
use crate::worldgen::fields::{Field, Volume, curve, salted};
use crate::worldgen::habitat::{Habitat, table};
use crate::worldgen::trees::{self, Tree};
use crate::worldgen::{ores, plants};

pub(super) const ROOF: i32 = 127;
pub(super) const LAVA_TOP: i32 = 31;
const MATERIALS: Materials = Materials { rock: Netherrack, fluid: Lava, fluid_top: LAVA_TOP };
/// By height, how much the noise must overcome to make a gap, in standard deviations.
pub(super) const SOLIDITY: [(f32, f32); 7] =
    [(0.0, 6.0), (16.0, 1.6), (32.0, 0.2), (56.0, -0.85), (88.0, -0.9), (108.0, 0.8), (128.0, 7.0)];
/// The gap that the tallest fungus needs.
pub(super) const HEADROOM: i32 = 12;
pub(super) const FUNGUS_FLOORS: Range<i32> = LAVA_TOP..ROOF - 20;
pub(super) const LEVELS: usize = ((ROOF + 1) / RISE + 1) as usize;

pub(super) struct Nether {
    seed: u64,
    pub(super) tree_seed: u64,
    arch: Arch,
    pub(super) rock: Volume,
    heat: Field,
    growth: Field,
    patches: Field,
}

/// The shape of the rock in and around one chunk, before it has any blocks.
pub(super) struct ChunkShape<'a> {
    world: &'a Nether,
    chunk: ChunkPos,
    density: Density,
    /// Heat, growth and patch.
    climates: [[f32; 3]; ROW * ROW],
}

impl Nether {
    pub(super) fn new(seed: u64, arch: Arch) -> Self {
        Self {
            seed,
            tree_seed: salted(seed, "trees"),
            arch,
            rock: Volume::new(arch, salted(seed, "rock"), 120, 68, 4),
            heat: Field::new(salted(seed, "heat"), 420.0, 3, 0.4),
            growth: Field::new(salted(seed, "growth"), 420.0, 3, 0.4),
            patches: Field::new(salted(seed, "patches"), 18.0, 1, 0.0),
        }
    }

    pub(super) fn generate(&self, draft: &mut ChunkDraft<'_>) {
        let chunk = draft.pos();
        let chunk_shape = self.chunk_shape(chunk);
        let mut random = Random::new(hash::combine(!self.seed, chunk.bits()));
        Canvas::paint(draft, |canvas| {
            chunk_shape.density.cast(self.arch, MATERIALS, canvas);
            ores::bedrock(canvas, 0, 1, &mut random);
            ores::bedrock(canvas, ROOF, -1, &mut random);
            let (floors, ceilings) = faces(canvas);
            let floors: Vec<_> =
                floors.iter().map(|&[x, y, z]| (x, z, chunk_shape.column(x, z, y))).collect();
            floors.iter().for_each(|(x, z, floor)| cover(canvas, *x, *z, floor));
            ores::scatter(canvas, ores::NETHER, &mut random);
            chunk_shape.trees().for_each(|tree| tree.draw(canvas, chunk));
            floors.iter().for_each(|(x, z, floor)| plants::grow(canvas, *x, *z, floor));
            ceilings
                .into_iter()
                .for_each(|[x, y, z]| hang(canvas, x, z, &chunk_shape.column(x, z, y)));
        });
        draft.set_biome_columns(column::biomes(|x, z| chunk_shape.column(x, z, 0).habitat));
    }

    pub(super) fn chunk_shape(&self, chunk: ChunkPos) -> ChunkShape<'_> {
        let mut climates = [[0.0; 3]; ROW * ROW];
        for (node, x, z) in lattice::nodes() {
            climates[node] = self.climate(chunk.block(x, 0, z));
        }
        let mut levels: Vec<Level> = self.rock.sample(chunk, 0, LEVELS);
        for (y, level) in (0..).step_by(RISE as usize).zip(&mut levels) {
            let solidity = curve(&SOLIDITY, y as f32);
            level.iter_mut().for_each(|value| *value += solidity);
        }
        ChunkShape { world: self, chunk, density: Density { bottom: 0, levels }, climates }
    }

    /// Heat, growth and patch.
    pub(super) fn climate(&self, at: BlockPos) -> [f32; 3] {
        [&self.heat, &self.growth, &self.patches].map(|field| field.at(at.x.into(), at.z.into()))
    }

    #[inline]
    pub(super) fn column(&self, at: BlockPos, [heat, growth, patch]: [f32; 3], top: i32) -> Column {
        let habitat = habitat(heat + 0.04 * patch, growth - 0.04 * patch);
        Column {
            top,
            slope: 0.0,
            habitat,
            patch,
            random_bits: column::random_bits(self.seed ^ top as u64, at),
            is_dry: false,
        }
    }
}

impl ChunkShape<'_> {
    /// The fungi that may reach into the chunk. Each stands on the lowest floor with room for it.
    pub(super) fn trees(&self) -> impl Iterator<Item = Tree> {
        trees::plan(self.world.tree_seed, self.chunk, |x, z| {
            if self.column(x, z, 0).habitat.trees.is_empty() {
                return None;
            }
            let at = ColumnWeights::new(x, z);
            let has_room =
                |top: &i32| (top + 1..=top + HEADROOM).all(|y| !self.density.is_solid(at, y));
            let top =
                self.density.floors(at).filter(|top| FUNGUS_FLOORS.contains(top)).find(has_room)?;
            Some(self.column(x, z, top))
        })
    }

    fn column(&self, x: i32, z: i32, top: i32) -> Column {
        let climate = ColumnWeights::new(x, z).blend(|node| self.climates[node]);
        self.world.column(self.chunk.block(x, 0, z), climate, top)
    }
}

fn habitat(heat: f32, growth: f32) -> &'static Habitat {
    match (heat, growth) {
        (-0.2.., 0.4..) => &table::CRIMSON_FOREST,
        (_, 0.4..) => &table::WARPED_FOREST,
        (..-0.6, _) => &table::SOUL_SAND_VALLEY,
        (0.7.., _) => &table::BASALT_DELTAS,
        _ => &table::NETHER_WASTES,
    }
}

/// The netherrack that has air above it, and that which has air below it.
fn faces(canvas: &mut Canvas) -> (Vec<[i32; 3]>, Vec<[i32; 3]>) {
    let (mut floors, mut ceilings) = (Vec::with_capacity(512), Vec::with_capacity(512));
    let mut below = [Lava as u8; 256];
    for y in LAVA_TOP..ROOF {
        let Some(layer) = canvas.layer(y) else { break };
        let rows = below.as_chunks::<16>().0.iter().zip(layer.as_chunks::<16>().0);
        for (z, (lower, upper)) in (0..).zip(rows).filter(|(_, (lower, upper))| lower != upper) {
            for (x, pair) in (0..).zip(lower.iter().zip(upper)) {
                if pair == (&(Netherrack as u8), &(Air as u8)) {
                    floors.push([x, y - 1, z]);
                } else if pair == (&(Air as u8), &(Netherrack as u8)) {
                    ceilings.push([x, y, z]);
                }
            }
        }
        below = *layer;
    }
    (floors, ceilings)
}

#[inline]
pub(super) fn top_block(floor: &Column) -> Block {
    match floor.patch > 0.6 {
        true if floor.top <= LAVA_TOP + 1 && floor.habitat.trees.is_empty() => Magma,
        true => floor.habitat.patches,
        false => floor.habitat.soil.top,
    }
}

fn cover(canvas: &mut Canvas, x: i32, z: i32, floor: &Column) {
    let soil = floor.habitat.soil;
    canvas.set(x, floor.top, z, top_block(floor));
    for y in floor.top - 2..floor.top {
        canvas.change(x, y, z, |old| if old == Netherrack { soil.under } else { old });
    }
}

/// Hangs glowstone or a vine from the ceiling block at `ceiling.top`.
fn hang(canvas: &mut Canvas, x: i32, z: i32, ceiling: &Column) {
    let mut random = Random::new(ceiling.random_bits);
    let (length, stem, tip) = if ceiling.patch > 1.85 {
        (random.between(0, 1 + ((ceiling.patch - 1.85) * 10.0) as i32), Glowstone, Glowstone)
    } else if ceiling.habitat.soil.top == CrimsonNylium && random.chance(0.04) {
        (random.between(2, 9), WeepingVinesPlant, WeepingVines)
    } else {
        return;
    };
    let heights = ceiling.top - length..ceiling.top;
    if heights.clone().all(|y| canvas.get(x, y, z) == Air) {
        heights
            .clone()
            .for_each(|y| canvas.set(x, y, z, if y == heights.start { tip } else { stem }));
    }
}
