//! The coarse grid on which noise is sampled, and the interpolation from it to blocks.
//!
//! Nodes are 4 blocks apart across and 8 apart upwards, at the same places in the world for every
//! chunk. A chunk's grid overlaps its neighbours', and every function here does its arithmetic in
//! the same order. So two chunks agree to the bit about a column near their border.

use pulp::Simd;

use super::{lerp, lerp_vectors};

/// Blocks between nodes, across.
pub(crate) const STEP: i32 = 4;
/// Blocks between levels.
pub(crate) const RISE: i32 = 8;
/// How many blocks beyond its chunk a grid can answer for.
pub(crate) const APRON: i32 = STEP;
/// A row has 7 nodes, and is padded to fill a vector.
pub(crate) const ROW: usize = 8;
/// How many nodes of a level lie on or inside the chunk's border.
pub(crate) const INNER_NODES: usize = 25;

/// A value at each node of one height.
pub(crate) type Level = [f32; ROW * ROW];
/// A value for each column of the chunk: `plane[z * 16 + x]`.
pub(crate) type Plane = [f32; 256];

/// Each node's index in a [`Level`], with its `x` and `z` from the chunk's corner.
pub(crate) fn nodes() -> impl Iterator<Item = (usize, i32, i32)> {
    let node = |x: usize, z: usize| (z * ROW + x, offset(x), offset(z));
    (0..49).map(move |index| node(index % 7, index / 7))
}

/// How far from the chunk's corner the node at `index` in a row or column lies.
#[inline(always)]
fn offset(index: usize) -> i32 {
    index as i32 * STEP - APRON
}

/// The values of `level` at the nodes on and inside the chunk's border.
#[inline(always)]
pub(crate) fn inner(level: &Level) -> impl Iterator<Item = f32> {
    level.as_chunks::<ROW>().0[1..6].iter().flat_map(|row| &row[1..6]).copied()
}

/// A column's place among the four nodes around it.
#[derive(Clone, Copy)]
pub(crate) struct ColumnWeights {
    node: usize,
    east: f32,
    south: f32,
}

impl ColumnWeights {
    /// `x` and `z` count from the chunk's corner, and lie in the chunk or its apron.
    #[inline]
    pub(crate) fn new(x: i32, z: i32) -> Self {
        let x = (x + APRON) as usize;
        let z = (z + APRON) as usize;
        let step = STEP as usize;
        let part = |at: usize| (at % step) as f32 / STEP as f32;
        Self { node: z / step * ROW + x / step, east: part(x), south: part(z) }
    }

    #[inline]
    pub(crate) fn of(self, level: &Level) -> f32 {
        self.blend(|node| [level[node]])[0]
    }

    /// Interpolates several values at once, given those at any node.
    #[inline]
    pub(crate) fn blend<const N: usize>(self, at: impl Fn(usize) -> [f32; N]) -> [f32; N] {
        let (a, b) = (at(self.node), at(self.node + 1));
        let (c, d) = (at(self.node + ROW), at(self.node + ROW + 1));
        std::array::from_fn(|i| {
            lerp(lerp(a[i], b[i], self.east), lerp(c[i], d[i], self.east), self.south)
        })
    }

    /// How much `level` changes in one block, in its steepest direction.
    #[inline]
    pub(crate) fn slope(self, level: &Level) -> f32 {
        let (a, b) = (level[self.node], level[self.node + 1]);
        let (c, d) = (level[self.node + ROW], level[self.node + ROW + 1]);
        let (east, south) = (lerp(b - a, d - c, self.south), lerp(c - a, d - b, self.east));
        (east * east + south * south).sqrt() / STEP as f32
    }
}

/// [`ColumnWeights::of`] for every column of the chunk.
#[inline(always)]
pub(crate) fn spread(level: &Level, plane: &mut Plane) {
    const PARTS: [f32; 4] = [0.0, 0.25, 0.5, 0.75];
    let mut rows = [[0.0; 16]; 5];
    for (row, nodes) in rows.iter_mut().zip(&level.as_chunks::<ROW>().0[1..]) {
        for x in 0..16 {
            row[x] = lerp(nodes[x / 4 + 1], nodes[x / 4 + 2], PARTS[x % 4]);
        }
    }
    for (z, row) in plane.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        for x in 0..16 {
            row[x] = lerp(rows[z / 4][x], rows[z / 4 + 1][x], PARTS[z % 4]);
        }
    }
}

/// The blocks from one level up to the next.
pub(crate) struct Slab {
    below: Plane,
    above: Plane,
    /// The index of the level that `above` is of.
    upper: Option<usize>,
}

impl Slab {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { below: [0.0; 256], above: [0.0; 256], upper: None }
    }

    /// Moves to the blocks above `levels[index]`. It must always be given the same `levels`.
    #[inline(always)]
    pub(crate) fn load(&mut self, levels: &[Level], index: usize) {
        match self.upper.replace(index + 1) == Some(index) {
            true => self.below = self.above,
            false => spread(&levels[index], &mut self.below),
        }
        spread(&levels[index + 1], &mut self.above);
    }

    /// The value in `column`, `dy` blocks above the lower level.
    #[inline(always)]
    pub(crate) fn at(&self, column: usize, dy: i32) -> f32 {
        upwards(self.below[column], self.above[column], dy)
    }

    /// The least and the greatest value in the columns that make up the vector at `index`.
    #[inline(always)]
    pub(crate) fn range<S: Simd>(&self, simd: S, index: usize) -> [S::f32s; 2] {
        let (below, above) = (S::as_simd_f32s(&self.below).0, S::as_simd_f32s(&self.above).0);
        [simd.min_f32s(below[index], above[index]), simd.max_f32s(below[index], above[index])]
    }

    /// [`Self::at`] for the columns that make up the vector at `index`.
    #[inline(always)]
    pub(crate) fn vector<S: Simd>(&self, simd: S, index: usize, dy: i32) -> S::f32s {
        let (below, above) = (S::as_simd_f32s(&self.below).0, S::as_simd_f32s(&self.above).0);
        lerp_vectors(simd, below[index], above[index], simd.splat_f32s(dy as f32 / RISE as f32))
    }
}

/// The value `dy` blocks above a level.
#[inline(always)]
pub(crate) fn upwards(below: f32, above: f32, dy: i32) -> f32 {
    lerp(below, above, dy as f32 / RISE as f32)
}
