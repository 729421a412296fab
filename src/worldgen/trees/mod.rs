//! Trees, as plans that every chunk under them works out alike and draws its own piece of.
//!
//! Each square of 4x4 blocks has one spot where a tree may stand. Whether it does, and its shape,
//! follow from the seed, the spot and the ground there, never from blocks already drawn.

mod shapes;

use chunkloom_actors::world::hash::Random;
use chunkloom_actors::world::{BlockPos, ChunkPos};

use super::blocks::Block;
use super::canvas::Canvas;
use super::column::{self, Column};
use super::habitat;

/// How far a tree spreads from its spot, in blocks.
pub(super) const REACH: i32 = 4;
const SPACING: i32 = 4;

/// A kind of tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Species {
    Oak,
    GreatOak,
    SwampOak,
    DarkOak,
    Birch,
    Spruce,
    GreatSpruce,
    Jungle,
    GreatJungle,
    Bush,
    Acacia,
    Cherry,
    CrimsonFungus,
    WarpedFungus,
    Chorus,
}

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
        let mut random = Random::new(column::luck(seed, chunk.block(x, 0, z)));
        let (x, z) = (x + random.between(0, SPACING - 1), z + random.between(0, SPACING - 1));
        let column = ground(x, z)?;
        // Woods thin out into glades where the ground is patchy.
        let thinning = 1.0 + 2.0 * (-column.patch - 0.8).max(0.0);
        let species =
            habitat::pick(column.habitat.trees, (random.below(1000) as f32 * thinning) as u32)?;
        Some(Tree { species, foot: chunk.block(x, column.top + 1, z), seed: random.bits() })
    })
}

impl Tree {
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
