//! The end from afar: islands with their keels, chorus plants and the pillars.

use chunkloom_actors::model::BlockPos;
use chunkloom_actors::ports::TileDraft;

use super::grid::Grid;
use super::rocks;
use crate::worldgen::blocks::Block::*;
use crate::worldgen::column::{self, Column};
use crate::worldgen::fast_path::Canopy;
use crate::worldgen::fields::lattice::RISE;
use crate::worldgen::terrain::end::{self, End, LEVELS};

impl End {
    pub(in crate::worldgen::terrain) fn sample(&self, draft: &mut TileDraft<'_>) {
        let grid = Grid::new(draft);
        let sites: Vec<[f32; 2]> = grid.nodes().map(|at| self.site(at).into()).collect();
        let density = grid.density::<LEVELS>(&self.crags, |node, level, noise| {
            end::density(sites[node][0], (level as i32 * RISE) as f32 - sites[node][1], noise)
        });
        let describe = |at: BlockPos, top| {
            let habitat = end::habitat(at, grid.weights(at).blend(&sites)[0]);
            Column {
                top,
                slope: 0.0,
                habitat,
                patch: 0.0,
                random_bits: column::random_bits(self.seed, at),
                is_dry: false,
            }
        };
        let mut canopy = Canopy::new(grid.corner, grid.width, self.seed, |at| {
            let (_, top) = rocks(&grid.weights(at).blend(&density)).next()?;
            Some(describe(at, top))
        });
        for (x, z, at) in grid.columns() {
            let levels = grid.weights(at).blend(&density);
            let mut rocks = rocks(&levels).peekable();
            let top = rocks.peek().map(|(_, top)| *top);
            let column = describe(at, top.unwrap_or(0));
            let pillar = self.pillars.iter().find_map(|pillar| pillar.heights(at, grid.width / 2));
            let above = match pillar {
                Some(heights) => Some((heights, Obsidian.state())),
                None => canopy.over(x, z, &column, top.is_some()),
            };
            let rocks = rocks.map(|(bottom, top)| (bottom..=top, EndStone.state()));
            draft.set_column(x, z, column.habitat.biome(), above.into_iter().chain(rocks));
        }
    }
}
