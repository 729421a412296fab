//! The nodes at which a tile's noise is sampled, and the interpolation from them to its columns.

use chunkloom_actors::model::BlockPos;
use chunkloom_actors::ports::TileDraft;

use crate::worldgen::fields::lattice::{Level, ROW, STEP};
use crate::worldgen::fields::{Volume, lerp};

/// Covers a tile and one step around it, where trees stand that reach in.
pub(super) struct Grid {
    /// The tile's north-west block.
    pub(super) corner: BlockPos,
    /// Of a column, in blocks.
    pub(super) width: i32,
    step: i32,
    side: usize,
}

/// A place among the four nodes around it.
#[derive(Clone, Copy)]
pub(super) struct NodeWeights {
    nodes: [usize; 4],
    east: f32,
    south: f32,
    step: f32,
}

impl Grid {
    pub(super) fn new(draft: &TileDraft<'_>) -> Self {
        let (x, z) = draft.corner(0, 0);
        let width = draft.column_width();
        let step = STEP.max(2 * width);
        let side = TileDraft::SIDE * width as usize / step as usize + 3;
        Self { corner: BlockPos::new(x, 0, z), width, step, side }
    }

    /// Row by row.
    pub(super) fn nodes(&self) -> impl Iterator<Item = BlockPos> {
        (0..self.side).flat_map(move |z| (0..self.side).map(move |x| self.node(x, z)))
    }

    fn node(&self, x: usize, z: usize) -> BlockPos {
        self.corner.offset((x as i32 - 1) * self.step, 0, (z as i32 - 1) * self.step)
    }

    /// Each column's `x` and `z` in the tile, and the block in its middle.
    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, usize, BlockPos)> {
        let all =
            (0..TileDraft::SIDE.pow(2)).map(|it| (it % TileDraft::SIDE, it / TileDraft::SIDE));
        all.map(move |(x, z)| (x, z, self.middle(x, z)))
    }

    #[inline]
    pub(super) fn middle(&self, x: usize, z: usize) -> BlockPos {
        let middle = |column: usize| column as i32 * self.width + self.width / 2;
        self.corner.offset(middle(x), 0, middle(z))
    }

    #[inline]
    pub(super) fn weights(&self, at: BlockPos) -> NodeWeights {
        let (x, z) = (at.x - self.corner.x + self.step, at.z - self.corner.z + self.step);
        let shift = self.step.trailing_zeros();
        let step = self.step as f32;
        let node = (z >> shift) as usize * self.side + (x >> shift) as usize;
        let [east, south] = [x, z].map(|it| (it & (self.step - 1)) as f32 / step);
        NodeWeights {
            nodes: [node, node + 1, node + self.side, node + self.side + 1],
            east,
            south,
            step,
        }
    }

    /// The squares of nodes that a [`Volume`] samples at once.
    pub(super) fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        let starts = || (0..self.side).step_by(ROW);
        starts().flat_map(move |z| starts().map(move |x| Patch { grid: self, x, z }))
    }

    /// For each node, `rule(node, level, noise)` on the `N` levels from y=0 up.
    pub(super) fn density<const N: usize>(
        &self,
        volume: &Volume,
        rule: impl Fn(usize, usize, f32) -> f32,
    ) -> Vec<[f32; N]> {
        let mut density = vec![[0.0; N]; self.side * self.side];
        for patch in self.patches() {
            let noise = patch.sample(volume, 0, N);
            for (lane, node) in patch.nodes() {
                density[node] = std::array::from_fn(|level| rule(node, level, noise[level][lane]));
            }
        }
        density
    }
}

pub(super) struct Patch<'a> {
    grid: &'a Grid,
    x: usize,
    z: usize,
}

impl Patch<'_> {
    /// Each node's index in a [`Level`] and in the grid.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        let side = self.grid.side;
        (0..ROW * ROW).filter_map(move |lane| {
            let (x, z) = (self.x + lane % ROW, self.z + lane / ROW);
            (x < side && z < side).then_some((lane, z * side + x))
        })
    }

    pub(super) fn sample(&self, volume: &Volume, bottom: i32, count: usize) -> Vec<Level> {
        let first = self.grid.node(self.x, self.z).offset(0, bottom, 0);
        volume.sample_from(first, self.grid.step, count)
    }
}

impl NodeWeights {
    /// Interpolates several values at once, given those at every node.
    #[inline]
    pub(super) fn blend<const N: usize>(self, values: &[[f32; N]]) -> [f32; N] {
        let [a, b, c, d] = self.nodes.map(|node| &values[node]);
        std::array::from_fn(|i| {
            lerp(lerp(a[i], b[i], self.east), lerp(c[i], d[i], self.east), self.south)
        })
    }

    /// How much the first of the values changes in one block, in its steepest direction.
    #[inline]
    pub(super) fn slope<const N: usize>(self, values: &[[f32; N]]) -> f32 {
        let [a, b, c, d] = self.nodes.map(|node| values[node][0]);
        let (east, south) = (lerp(b - a, d - c, self.south), lerp(c - a, d - b, self.east));
        (east * east + south * south).sqrt() / self.step
    }
}
