//! Sky light and block light are Minecraft's.

use chunkloom::{BlockPos, Chunk, ChunkPos, Dimension, Flat, Generator, Random, Registry, Terrain};
use chunkloom_actors::model::light::{Light, LightPropertyCache, MAX, has_sky};
use chunkloom_actors::ports::{Scratch, generate};

/// 2x2 chunks from the origin.
struct Scene {
    chunks: Vec<Chunk>,
    registry: Registry,
}

impl Scene {
    fn new(generator: &dyn Generator, dimension: &Dimension) -> Self {
        let registry = Registry::default();
        let height = dimension.height();
        let chunk = |at| {
            let pos = ChunkPos::new(at % 2, at / 2);
            generate(generator, 0, pos, height, &registry, &mut Scratch::default()).unwrap()
        };
        Self { chunks: (0..4).map(chunk).collect(), registry }
    }

    fn set(&mut self, x: i32, y: i32, z: i32, block: &str) {
        let state = self.registry.block(block).unwrap();
        self.chunks[(z / 16 * 2 + x / 16) as usize].set_block(BlockPos::new(x, y, z), state);
    }

    fn light(&self, x: i32, y: i32, z: i32) -> [u8; 2] {
        Light::new(&self.chunks, 2, &self.registry).at(x, y - self.chunks[0].height().min_y(), z)
    }

    /// Spreads each brightness in turn, one block at a time.
    fn assert_matches_a_plain_flood_fill(&self) {
        let height = self.chunks[0].height();
        let mut properties = LightPropertyCache::new(&self.registry);
        let tall = height.max_y() + 1 - height.min_y();
        let place = |cell: usize| [cell % 32, cell / 1024, cell / 32 % 32].map(|it| it as i32);
        let properties_of_block = |[x, y, z]: [i32; 3]| {
            let pos = BlockPos::new(x, y + height.min_y(), z);
            properties.of(self.chunks[(z / 16 * 2 + x / 16) as usize].block(pos).unwrap())
        };
        let cells: Vec<_> = (0..tall as usize * 1024).map(place).map(properties_of_block).collect();
        let mut plain: Vec<_> = cells.iter().map(|it| [0, it.emission]).collect();
        for cell in (0..cells.len()).rev().filter(|_| has_sky(height)) {
            if plain.get(cell + 1024).is_none_or(|above| above[0] == MAX) {
                plain[cell][0] = MAX - cells[cell].opacity;
            }
        }
        for (kind, level) in (0..2).flat_map(|kind| (2..=MAX).rev().map(move |it| (kind, it))) {
            for cell in 0..cells.len() {
                if plain[cell][kind] != level {
                    continue;
                }
                for (axis, step) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                    let mut next = place(cell);
                    next[axis] += step;
                    if (0..[32, tall, 32][axis]).contains(&next[axis]) {
                        let next = (next[1] * 1024 + next[2] * 32 + next[0]) as usize;
                        let offered = level.saturating_sub(cells[next].opacity.max(1));
                        plain[next][kind] = plain[next][kind].max(offered);
                    }
                }
            }
        }
        let light = Light::new(&self.chunks, 2, &self.registry);
        for (cell, expected) in plain.into_iter().enumerate() {
            let [x, y, z] = place(cell);
            assert_eq!(light.at(x, y, z), expected, "at {x}, {y} from the bottom, {z}");
        }
    }
}

#[test]
fn a_torch_beside_a_border_lights_the_next_chunks_until_it_is_taken_away() {
    let mut scene = Scene::new(&Flat, &Dimension::OVERWORLD);
    scene.set(15, 64, 15, "torch");
    let places =
        [(15, 64, 15), (16, 64, 15), (17, 66, 17), (28, 64, 15), (29, 64, 15), (15, 62, 15)];
    assert_eq!(places.map(|(x, y, z)| scene.light(x, y, z)[1]), [14, 13, 8, 1, 0, 0]);
    scene.set(16, 64, 15, "stone");
    assert_eq!(scene.light(17, 64, 15), [15, 10]);
    scene.set(15, 64, 15, "air");
    assert_eq!(scene.light(15, 64, 16), [15, 0]);
}

#[test]
fn a_roof_shades_by_the_distance_to_its_edge_or_to_a_hole() {
    let mut scene = Scene::new(&Flat, &Dimension::OVERWORLD);
    (0..21 * 21).for_each(|at| scene.set(6 + at % 21, 100, 6 + at / 21, "stone"));
    let places = [(16, 101, 16), (5, 64, 16), (6, 64, 16), (16, 64, 16), (17, 99, 16)];
    assert_eq!(places.map(|(x, y, z)| scene.light(x, y, z)[0]), [15, 15, 14, 4, 5]);
    scene.set(15, 100, 16, "glass");
    assert_eq!(scene.light(16, 64, 16)[0], 14);
}

#[test]
fn only_what_is_lit_gives_light_and_the_end_has_no_sky() {
    let mut scene = Scene::new(&Flat, &Dimension::END);
    for (block, beside) in [
        ("furnace[lit=true]", 12),
        ("furnace[lit=false]", 0),
        ("redstone_lamp[lit=true]", 14),
        ("campfire[lit=true]", 14),
        ("campfire[lit=false]", 0),
        ("red_candle[lit=true,candles=3]", 8),
    ] {
        scene.set(3, 64, 3, block);
        assert_eq!(scene.light(4, 64, 3), [0, beside], "{block}");
    }
}

#[test]
fn light_is_that_of_a_plain_flood_fill() {
    let blocks = ["stone", "stone", "air", "water", "oak_leaves", "glass", "torch", "magma_block"];
    for dimension in [Dimension::OVERWORLD, Dimension::NETHER] {
        let mut scene = Scene::new(&Terrain::new(3, &dimension), &dimension);
        scene.assert_matches_a_plain_flood_fill();
        let mut random = Random::new(1);
        let height = dimension.height();
        for _ in 0..150 {
            let [x, z] = [(); 2].map(|()| random.between(0, 31));
            let y = random.between(height.min_y() - 20, height.max_y() + 20);
            let block = blocks[random.below(8) as usize];
            let side = random.between(1, 20);
            for at in 0..if block == "torch" { 1 } else { side * side } {
                let y = y.clamp(height.min_y(), height.max_y());
                scene.set((x + at % side) % 32, y, (z + at / side) % 32, block);
            }
        }
        scene.assert_matches_a_plain_flood_fill();
    }
}
