//! The overworld from afar: its highest ground, with water, snow and trees.

use chunkloom_actors::model::BlockPos;
use chunkloom_actors::ports::TileDraft;

use super::grid::Grid;
use crate::worldgen::SEA_LEVEL;
use crate::worldgen::column::{self, Column};
use crate::worldgen::fast_path::{self, Canopy};
use crate::worldgen::fields::lattice::RISE;
use crate::worldgen::terrain::land::LandSample;
use crate::worldgen::terrain::overworld::{self, NOISE_LIMIT, Overworld};

/// What the nodes around a column say of it.
struct Blended {
    top: i32,
    slope: f32,
    patch: f32,
    roof: f32,
    climate: [f32; 8],
    random_bits: u64,
}

impl Blended {
    /// With whether a tree could stand on it.
    #[inline]
    fn column(&self) -> (Column, bool) {
        let Self { top, slope, patch, roof, climate, random_bits } = *self;
        let habitat = overworld::habitat(climate, random_bits, top);
        let column = Column { top, slope, habitat, patch, random_bits, is_dry: false };
        (column, overworld::bears_trees(&column, roof))
    }
}

impl Overworld {
    pub(in crate::worldgen) fn sample(&self, draft: &mut TileDraft<'_>) {
        let grid = Grid::new(draft);
        let sites = self.land.sites(grid.nodes().map(|at| (at.x, at.z)));
        let climates: Vec<_> = sites.iter().map(|site| site.climate.to_array()).collect();
        let grounds = self.grounds(&grid, &sites);
        // A wide column stands for the tallest that it covers, which on a slope is at its edge.
        let lift = 0.6 * (grid.width - 1) as f32;
        let blend = |at: BlockPos, lift: f32| {
            let weights = grid.weights(at);
            let ([height, patch, roof], slope) = (weights.blend(&grounds), weights.slope(&grounds));
            let (top, climate) = ((height + lift * slope) as i32, weights.blend(&climates));
            let random_bits = column::random_bits(self.seed, at);
            Blended { top, slope, patch, roof, climate, random_bits }
        };
        let mut canopy = Canopy::new(grid.corner, grid.width, self.tree_seed, |at| {
            let (column, is_fertile) = blend(at, 0.0).column();
            is_fertile.then_some(column)
        });
        for z in 0..TileDraft::SIDE {
            // Blending has no branches, so the processor does several columns at once.
            let row: [_; TileDraft::SIDE] = std::array::from_fn(|x| blend(grid.middle(x, z), lift));
            for (x, (column, is_fertile)) in row.iter().map(Blended::column).enumerate() {
                let crown = canopy.over(x, z, &column, is_fertile);
                fast_path::set_column(draft, (x, z), &column, crown, SEA_LEVEL);
            }
        }
    }

    /// For each node, the height at which the rock ends, its patch and its cave roof.
    fn grounds(&self, grid: &Grid, sites: &[LandSample]) -> Vec<[f32; 3]> {
        let mut grounds: Vec<_> = sites.iter().map(|it| [it.height, it.patch, it.roof]).collect();
        // The levels between which 3D noise can put a site's surface.
        let span = |site: &LandSample| {
            let level =
                |sign: f32| (site.height + sign * NOISE_LIMIT * site.ruggedness) as i32 / RISE;
            (level(-1.0) - 1, level(1.0) + 1)
        };
        for patch in grid.patches() {
            let spans = patch.nodes().map(|(_, node)| span(&sites[node]));
            let (lowest, highest) =
                spans.fold((i32::MAX, i32::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
            let noise = patch.sample(&self.crags, lowest * RISE, (highest - lowest + 1) as usize);
            for (lane, node) in patch.nodes() {
                let site = &sites[node];
                let (low, high) = span(&sites[node]);
                let density = |level: i32| {
                    let noise = noise[(level - lowest) as usize][lane];
                    overworld::density(site.height, site.ruggedness, (level * RISE) as f32, noise)
                };
                if let Some(level) = (low..high).rfind(|level| density(*level) > 0.0) {
                    let (below, above) = (density(level), density(level + 1));
                    grounds[node][0] = RISE as f32 * (level as f32 + below / (below - above));
                }
            }
        }
        grounds
    }
}
