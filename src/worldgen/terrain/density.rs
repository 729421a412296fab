//! A density on the lattice, and the blocks that follow from it: rock wherever it is positive.

use pulp::{Arch, Simd, WithSimd};

use crate::worldgen::blocks::Block;
use crate::worldgen::canvas::Canvas;
use crate::worldgen::fields::lattice::{self, ColumnWeights, Level, RISE, Slab};

/// The density in and around one chunk. Blocks end just below its last level.
pub(super) struct Density {
    pub(super) bottom: i32,
    pub(super) levels: Vec<Level>,
}

/// What a density is turned into.
#[derive(Clone, Copy)]
pub(super) struct Materials {
    pub(super) rock: Block,
    /// Fills every gap up to `fluid_top`. It has nowhere to flow, and so lies still.
    pub(super) fluid: Block,
    pub(super) fluid_top: i32,
}

impl Density {
    /// Turns `noise` into a density with `rule(node, y, noise)`.
    #[inline]
    pub(super) fn shape(
        bottom: i32,
        mut noise: Vec<Level>,
        rule: impl Fn(usize, f32, f32) -> f32,
    ) -> Self {
        for (y, level) in (bottom..).step_by(RISE as usize).zip(&mut noise) {
            for (node, value) in level.iter_mut().enumerate() {
                *value = rule(node, y as f32, *value);
            }
        }
        Self { bottom, levels: noise }
    }

    /// The height of the level at `index`.
    #[inline(always)]
    pub(super) fn height_of(&self, index: usize) -> i32 {
        self.bottom + index as i32 * RISE
    }

    /// Whether [`Self::cast`] puts rock at this place, in whichever chunk holds it.
    pub(super) fn is_solid(&self, at: ColumnWeights, y: i32) -> bool {
        let (index, dy) = ((y - self.bottom).div_euclid(RISE), (y - self.bottom).rem_euclid(RISE));
        match self.levels.get(index as usize..) {
            Some([below, above, ..]) => lattice::upwards(at.of(below), at.of(above), dy) > 0.0,
            _ => false,
        }
    }

    /// The heights of the rock in a column that has a gap above it, from the lowest up.
    pub(super) fn floors(&self, at: ColumnWeights) -> impl DoubleEndedIterator<Item = i32> {
        self.levels.windows(2).enumerate().filter_map(move |(index, pair)| {
            let (below, above) = (at.of(&pair[0]), at.of(&pair[1]));
            let rock = (1..RISE).filter(|dy| lattice::upwards(below, above, *dy) > 0.0);
            (below > 0.0 && above <= 0.0).then(|| self.height_of(index) + rock.count() as i32)
        })
    }

    /// At each node, the height where the density last falls through zero.
    pub(super) fn surface(&self) -> Level {
        std::array::from_fn(|node| {
            let mut pairs =
                self.levels.windows(2).map(|pair| (pair[0][node], pair[1][node])).enumerate();
            pairs.rfind(|(_, (below, _))| *below > 0.0).map_or(0.0, |(index, (below, above))| {
                self.height_of(index) as f32 + RISE as f32 * below / (below - above)
            })
        })
    }

    /// Draws the chunk's rock and fluid, and returns the height of the highest rock in each column.
    pub(super) fn cast(&self, arch: Arch, materials: Materials, canvas: &mut Canvas) -> [i32; 256] {
        arch.dispatch(FillKernel { density: self, materials, canvas })
    }
}

struct FillKernel<'a> {
    density: &'a Density,
    materials: Materials,
    canvas: &'a mut Canvas,
}

impl WithSimd for FillKernel<'_> {
    type Output = [i32; 256];

    // Plain loops, which the compiler vectorises for the instruction set that this is inlined into.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> [i32; 256] {
        let Self { density, materials: Materials { rock, fluid, fluid_top }, canvas } = self;
        // Above the bottom. With 32 bits the loop gets masked stores, which some processors crawl through.
        let mut tops = [0_u16; 256];
        let mut slab = Slab::new();
        for (index, pair) in density.levels.windows(2).enumerate() {
            let floor = density.height_of(index);
            let positive = |level| lattice::inner(level).filter(|value| *value > 0.0).count();
            let solid_nodes = positive(&pair[0]) + positive(&pair[1]);
            if solid_nodes == 0 && floor > fluid_top {
                continue;
            }
            if solid_nodes == 2 * lattice::INNER_NODES {
                (floor..floor + RISE).for_each(|y| canvas.fill(y, rock));
                tops.fill((floor + RISE - 1 - density.bottom) as u16);
                continue;
            }
            slab.load(&density.levels, index);
            for (dy, y) in (0..RISE).zip(floor..) {
                let Some(layer) = canvas.layer(y) else { continue };
                let gap = if y <= fluid_top { fluid } else { Block::Air };
                let height = (y - density.bottom) as u16;
                for column in 0..256 {
                    let is_solid = slab.at(column, dy) > 0.0;
                    layer[column] = if is_solid { rock as u8 } else { gap as u8 };
                    tops[column] = tops[column].max(u16::from(is_solid) * height);
                }
            }
        }
        tops.map(|top| density.bottom + i32::from(top))
    }
}
