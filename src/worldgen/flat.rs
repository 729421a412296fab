//! The `flat` generator.

use chunkloom_actors::model::{Biome, HeightRange};
use chunkloom_actors::ports::{ChunkDraft, FastPath, GenerateError, Generator, TileDraft};

use super::blocks::Block;

const GRASS_Y: i32 = 63;

/// Level ground: bedrock at the bottom of the dimension, stone to y=59, dirt to 62, grass at 63.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flat;

/// A dimension that lacks the usual height has its grass at the top of the nearest subchunk.
fn grass_y(height: HeightRange) -> i32 {
    GRASS_Y.clamp(height.min_y() + 15, height.max_y())
}

impl Generator for Flat {
    fn name(&self) -> &str {
        "flat"
    }

    fn recipe(&self) -> Option<Vec<u8>> {
        super::Recipe::Flat.encode()
    }

    fn fast_path(&self) -> FastPath {
        FastPath::Preview
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        let (biome, grass_y) = (Biome::default(), grass_y(draft.height()));
        let grass = Block::Grass.state();
        for z in 0..TileDraft::SIDE {
            for x in 0..TileDraft::SIDE {
                draft.set_column(x, z, biome, [(i32::MIN..=grass_y, grass)]);
            }
        }
        Ok(())
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        let (bottom, grass_y) = (draft.height().min_y(), grass_y(draft.height()));
        let palette = [Block::Bedrock, Block::Stone, Block::Dirt, Block::Grass].map(Block::state);
        draft.fill_layers(bottom, grass_y, Block::Stone.state());
        for floor in [bottom, grass_y - 15] {
            let mut cells = [0; 4096];
            for (y, layer) in (floor..).zip(cells.as_chunks_mut::<256>().0) {
                layer
                    .fill([bottom, grass_y - 4, grass_y - 1].partition_point(|top| *top < y) as u8);
            }
            draft.set_subchunk(floor, &palette, &cells);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use chunkloom_actors::model::{ChunkPos, Dimension, Registry};
    use chunkloom_actors::ports::{Scratch, generate};

    use super::*;

    #[test]
    fn flat_has_its_layers_in_every_dimension() {
        let registry = Registry::default();
        let pos = ChunkPos::new(-3, 9);
        for height in [Dimension::OVERWORLD.height(), Dimension::NETHER.height()] {
            let chunk =
                generate(&Flat, 0, pos, height, &registry, &mut Scratch::default()).unwrap();
            for y in height.min_y()..=height.max_y() {
                let expected = match y {
                    _ if y == height.min_y() => "minecraft:bedrock",
                    ..=59 => "minecraft:stone",
                    60..=62 => "minecraft:dirt",
                    63 => "minecraft:grass_block[snowy=false]",
                    _ => "minecraft:air",
                };
                assert_eq!(registry.describe(chunk.block(pos.block(15, y, 4)).unwrap()), expected);
            }
        }
    }
}
