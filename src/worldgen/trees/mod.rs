//! Trees, as plans that every chunk under them works out alike and draws its own piece of.
//!
//! Each square of 4x4 blocks has one spot where a tree may stand. Whether it does, and its shape,
//! follow from the seed, the spot and the ground there, never from blocks already drawn.

mod shapes;

use chunkloom_actors::model::hash::Random;
use chunkloom_actors::model::{BlockPos, ChunkPos};

use super::blocks::Block;
use super::canvas::Canvas;
use super::column::{self, Column};
use super::habitat::{self, Species};

/// How far a tree spreads from its spot, in blocks.
pub(super) const REACH: i32 = 4;
pub(super) const SPACING: i32 = 4;

/// The plan of one tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tree {
    pub(super) species: Species,
    /// The lowest block of the trunk.
    pub(super) foot: BlockPos,
    seed: u64,
}

/// The trees that may reach into `chunk`, in an order that all chunks agree on.
///
/// `ground` describes the column at `x`, `z` from the chunk's corner, up to [`REACH`] outside it,
/// if a tree could stand there.
pub(super) fn plan(
    seed: u64,
    chunk: ChunkPos,
    ground: impl Fn(i32, i32) -> Option<Column>,
) -> impl Iterator<Item = Tree> {
    let corners = || (-REACH..16 + REACH).step_by(SPACING as usize);
    corners().flat_map(move |z| corners().map(move |x| (x, z))).filter_map(move |(x, z)| {
        let corner = chunk.block(0, 0, 0);
        in_square(seed, chunk.block(x, 0, z), |at| {
            ground(at.x.wrapping_sub(corner.x), at.z.wrapping_sub(corner.z))
        })
    })
}

/// The tree of the square whose north-west block is `corner`. `ground` describes the column at
/// a block, if a tree could stand there.
#[inline]
pub(super) fn in_square(
    seed: u64,
    corner: BlockPos,
    ground: impl Fn(BlockPos) -> Option<Column>,
) -> Option<Tree> {
    let mut random = Random::new(column::random_bits(seed, corner));
    let spot = corner.offset(random.between(0, SPACING - 1), 0, random.between(0, SPACING - 1));
    let column = ground(spot)?;
    let roll = random.below(1000) as f32 * thinning(&column);
    let species = habitat::pick(column.habitat.trees, roll as u32)?;
    Some(Tree { species, foot: BlockPos { y: column.top + 1, ..spot }, seed: random.bits() })
}

/// How many times rarer trees are here. Woods thin out into glades where the ground is patchy.
#[inline]
pub(super) fn thinning(column: &Column) -> f32 {
    1.0 + 2.0 * (-column.patch - 0.8).max(0.0)
}

impl Tree {
    /// One tree of `species`, at the origin.
    pub(super) fn specimen(species: Species) -> Self {
        Self { species, foot: BlockPos::new(0, 0, 0), seed: 1 }
    }

    /// Calls `put` with each block and its offset from the foot.
    #[inline]
    pub(super) fn blocks(&self, put: impl FnMut([i32; 3], Block)) {
        shapes::grow(self.species, Random::new(self.seed), put);
    }

    /// Draws the part that lies in `chunk`. Wood pushes through foliage, and both yield to ground.
    pub(super) fn draw(&self, canvas: &mut Canvas, chunk: ChunkPos) {
        let corner = chunk.block(0, 0, 0);
        let (x, y, z) =
            (self.foot.x.wrapping_sub(corner.x), self.foot.y, self.foot.z.wrapping_sub(corner.z));
        canvas.change(x, y - 1, z, |old| if old == Block::Grass { Block::Dirt } else { old });
        self.blocks(|[dx, dy, dz], block| {
            canvas.change(x + dx, y + dy, z + dz, |old| {
                let yields = old == Block::Air || (!block.is_foliage() && old.is_foliage());
                if yields { block } else { old }
            });
        });
    }
}
