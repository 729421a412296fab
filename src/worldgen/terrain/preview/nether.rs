//! The nether from afar: its roof, every floor under that, and the sea of lava.

use chunkloom_actors::ports::TileDraft;

use super::grid::Grid;
use super::rocks;
use crate::worldgen::blocks::Block::*;
use crate::worldgen::fast_path::Canopy;
use crate::worldgen::fields::curve;
use crate::worldgen::fields::lattice::RISE;
use crate::worldgen::terrain::nether::{self, HEADROOM, LAVA_TOP, LEVELS, Nether, ROOF, SOLIDITY};

impl Nether {
    pub(in crate::worldgen::terrain) fn sample(&self, draft: &mut TileDraft<'_>) {
        let grid = Grid::new(draft);
        let climates: Vec<_> = grid.nodes().map(|at| self.climate(at)).collect();
        let solidity: [_; LEVELS] =
            std::array::from_fn(|it| curve(&SOLIDITY, (it as i32 * RISE) as f32));
        let density = grid.density::<LEVELS>(&self.rock, |_, level, noise| noise + solidity[level]);
        let mut canopy = Canopy::new(grid.corner, grid.width, self.tree_seed, |at| {
            let weights = grid.weights(at);
            let top = fungus_floor(rocks(&weights.blend(&density)))?;
            Some(self.column(at, weights.blend(&climates), top))
        });
        let mut stack = Vec::new();
        let mut runs = Vec::new();
        for (x, z, at) in grid.columns() {
            let weights = grid.weights(at);
            let column = |top| self.column(at, weights.blend(&climates), top);
            stack.clear();
            stack.extend(rocks(&weights.blend(&density)));
            let wooded = fungus_floor(stack.iter().copied());
            runs.push((ROOF..=ROOF, Bedrock.state()));
            let mut ceiling = ROOF;
            for &(bottom, top) in &stack {
                if top < LAVA_TOP {
                    runs.push((top + 1..=LAVA_TOP, Lava.state()));
                } else if top < ROOF {
                    let floor = column(top);
                    let crown = (wooded == Some(top)).then(|| canopy.over(x, z, &floor, true));
                    runs.extend(crown.flatten().filter(|(heights, _)| *heights.end() < ceiling));
                    runs.push((top..=top, nether::top_block(&floor).state()));
                }
                // A floor of bare netherrack is one run with the rock under it.
                let rock = Netherrack.state();
                runs.pop_if(|last| *last == (top..=top, rock));
                runs.push((bottom..=top, rock));
                ceiling = bottom;
            }
            draft.set_column(x, z, column(0).habitat.biome(), runs.drain(..));
        }
    }
}

/// The lowest floor that has room for a fungus.
fn fungus_floor(rocks: impl Iterator<Item = (i32, i32)>) -> Option<i32> {
    let mut ceiling = ROOF;
    let mut lowest = None;
    for (bottom, top) in rocks {
        if nether::FUNGUS_FLOORS.contains(&top) && top + HEADROOM < ceiling {
            lowest = Some(top);
        }
        ceiling = bottom;
    }
    lowest
}
