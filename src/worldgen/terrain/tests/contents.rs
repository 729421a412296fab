//! What terrain promises is really there, and would stay put under the rules of the game.

use chunkloom_actors::model::{BlockPos, BlockState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::worldgen::SEA_LEVEL;
use crate::worldgen::blocks::Block::{self, *};
use crate::worldgen::canvas::columns;
use crate::worldgen::fields::lattice::ColumnWeights;
use crate::worldgen::terrain::Variant;

/// Counts of what some chunks hold.
#[derive(Default)]
struct Census {
    chunks: usize,
    blocks: FxHashMap<BlockState, usize>,
    /// Columns, by the name of their biome.
    biomes: FxHashMap<String, usize>,
    /// Columns of a river's biome with water on top, at sea level.
    river_water: usize,
    highest: i32,
    /// Blocks of air under y=0.
    cave_air: usize,
    /// Fluid with air beside or under it, and sand or gravel with nothing under it.
    unsettled: Vec<BlockPos>,
    /// Subchunks with more than 16 kinds of block.
    wide_palettes: usize,
}

impl Census {
    fn of(world: &World, places: impl Iterator<Item = ChunkPos>) -> Self {
        let mut census = Self::default();
        for chunk in world.chunks(places) {
            census.chunks += 1;
            let top = columns().map(|(x, z)| census.add_column(world, &chunk, x, z)).max().unwrap();
            for floor in (chunk.height().min_y()..=top).step_by(16) {
                census.add_subchunk(&chunk, floor);
            }
        }
        census
    }

    /// Returns the column's height.
    fn add_column(&mut self, world: &World, chunk: &Chunk, x: i32, z: i32) -> i32 {
        let pos = chunk.pos().block(x, SEA_LEVEL, z);
        let (top, state) = chunk.top_block(pos.x, pos.z).unwrap_or((-1, BlockState::AIR));
        let biome = world.registry.biome_name(chunk.biome(pos).unwrap());
        assert!(state != Water.state() || top == SEA_LEVEL, "water at {top} over {pos}");
        self.river_water += usize::from(biome.ends_with("river") && state == Water.state());
        *self.biomes.entry(biome["minecraft:".len()..].to_owned()).or_default() += 1;
        self.highest = self.highest.max(top);
        top
    }

    fn add_subchunk(&mut self, chunk: &Chunk, floor: i32) {
        let fluids = [Water, Lava].map(Block::state);
        let loose = [Sand, RedSand, Gravel].map(Block::state);
        let mut kinds = FxHashSet::default();
        for pos in (floor..floor + 16)
            .flat_map(|y| columns().map(move |(x, z)| chunk.pos().block(x, y, z)))
        {
            let state = chunk.block(pos).unwrap();
            kinds.insert(state);
            *self.blocks.entry(state).or_default() += 1;
            self.cave_air += usize::from(pos.y < 0 && state.is_air());
            let is_air =
                |(dx, dy, dz)| chunk.block(pos.offset(dx, dy, dz)) == Some(BlockState::AIR);
            let is_unsettled = if fluids.contains(&state) {
                [(0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)].into_iter().any(is_air)
            } else {
                let is_open = |under: BlockState| under.is_air() || fluids.contains(&under);
                loose.contains(&state) && chunk.block(pos.offset(0, -1, 0)).is_some_and(is_open)
            };
            self.unsettled.extend(is_unsettled.then_some(pos));
        }
        self.wide_palettes += usize::from(kinds.len() > 16);
    }

    fn assert_has(&self, blocks: &[Block]) {
        for block in blocks {
            assert!(self.blocks.contains_key(&block.state()), "no {block:?}");
        }
    }

    /// The percentage of columns whose biome has `word` in its name.
    fn share(&self, word: &str) -> usize {
        let matching = self.biomes.iter().filter(|(name, _)| name.contains(word));
        100 * matching.map(|(_, count)| count).sum::<usize>() / (256 * self.chunks)
    }
}

#[test]
fn the_overworld_has_all_that_it_promises_near_and_far() {
    let world = World::new(1, &Dimension::OVERWORLD);
    for centre in [ChunkPos::new(0, 0), ChunkPos::new(FAR - 500, 500 - FAR)] {
        let census = Census::of(&world, grid(centre, 10, 50));
        assert!(census.biomes.len() >= 24, "{:?}", census.biomes);
        assert!((20..55).contains(&census.share("ocean")) && census.share("plains") > 5);
        assert!(census.river_water > 500 && census.highest > 180);
        let cave_percent = 100 * census.cave_air / (census.chunks * 64 * 256);
        assert!((4..20).contains(&cave_percent), "{cave_percent}");
        census.assert_has(&[CoalOre, IronOre, CopperOre, GoldOre, LapisOre, EmeraldOre, Lava]);
        census.assert_has(&[DeepslateDiamondOre, DeepslateRedstoneOre, Bedrock, Ice, SnowLayer]);
        census.assert_has(&[OakLog, BirchLog, SpruceLog, JungleLog, AcaciaLog, DarkOakLog]);
        census.assert_has(&[ShortGrass, TallGrassTop, Poppy, Fern, Cactus, Kelp, Seagrass]);
        assert_eq!(census.unsettled, []);
        assert!(census.wide_palettes * 50 < census.chunks, "{}", census.wide_palettes);
    }
}

/// The density says where to look, so that a cave is not taken for one.
#[test]
fn mountains_have_overhangs() {
    let world = World::new(1, &Dimension::OVERWORLD);
    let Variant::Overworld(overworld) = &world.terrain.variant else { unreachable!() };
    let mut overhangs = 0;
    for pos in grid(ChunkPos::new(0, 0), 30, 17) {
        let density = overworld.chunk_shape(pos, &Default::default()).density;
        let floors: Vec<_> = density.floors(ColumnWeights::new(8, 8)).collect();
        if let [.., ledge, brow] = floors[..] {
            let chunk = &world.chunks([pos])[0];
            let is_solid = |y| world.registry.is_solid(chunk.block(pos.block(8, y, 8)).unwrap());
            let gap = (ledge..brow).filter(|y| !is_solid(*y)).count();
            overhangs += usize::from(is_solid(ledge) && gap >= 4 && is_solid(brow));
        }
    }
    assert!(overhangs >= 5, "{overhangs}");
}

#[test]
fn the_origin_is_usually_dry_land() {
    let is_dry = |seed: &i64| {
        let chunk = &World::new(*seed, &Dimension::OVERWORLD).chunks([ChunkPos::new(0, 0)])[0];
        chunk.top_block(0, 0).is_some_and(|(y, _)| y > SEA_LEVEL)
    };
    assert!((0..40).filter(is_dry).count() >= 34);
}

#[test]
fn the_nether_is_a_sealed_cave_with_five_biomes_and_still_lava() {
    let world = World::new(1, &Dimension::NETHER);
    let census = Census::of(&world, grid(ChunkPos::new(-FAR + 200, FAR - 200), 5, 23));
    assert_eq!((census.biomes.len(), census.highest), (5, 127));
    census.assert_has(&[
        Lava,
        Glowstone,
        NetherQuartzOre,
        SoulSand,
        Basalt,
        CrimsonStem,
        WarpedStem,
    ]);
    assert_eq!(census.unsettled, []);
    let chunk = &world.chunks([ChunkPos::new(0, 0)])[0];
    for y in [0, 127] {
        assert!(
            columns().all(|(x, z)| chunk.block(BlockPos::new(x, y, z)) == Some(Bedrock.state()))
        );
    }
}

#[test]
fn the_end_has_a_home_island_then_void_then_more_islands() {
    let world = World::new(1, &Dimension::END);
    let census =
        |x, radius, spacing| Census::of(&world, grid(ChunkPos::new(x, 0), radius, spacing));
    census(0, 2, 1).assert_has(&[EndStone, Obsidian]);
    assert!(census(28, 2, 4).blocks.is_empty());
    census(FAR - 100, 5, 9).assert_has(&[Air, EndStone, ChorusFlower]);
}
