//! The crowns of a tile's trees.

use chunkloom_actors::model::BlockPos;
use chunkloom_actors::model::hash::Random;
use chunkloom_actors::ports::TileDraft;
use rustc_hash::FxHashMap;

use super::Run;
use crate::worldgen::blocks::Block;
use crate::worldgen::column::Column;
use crate::worldgen::habitat::{self, Species};
use crate::worldgen::trees::{self, REACH, SPACING, Tree};

/// Under wider columns there are too many trees to grow each.
const WIDEST_WITH_REAL_TREES: i32 = 2;
/// About how wide a crown is, in blocks.
const CROWN_WIDTH: i32 = 4;

pub(in crate::worldgen) enum Canopy {
    /// What the chunks' own trees put in each column.
    Grown(Vec<Option<Crown>>),
    /// A column has a typical crown, as often as a real one would reach into it.
    Typical { spots: u32, crowns: FxHashMap<Species, Crown> },
}

/// The tree blocks of one column, as more of the highest.
#[derive(Clone, Copy)]
pub(in crate::worldgen) struct Crown {
    bottom: i32,
    top: i32,
    block: Block,
}

impl Crown {
    fn add(crown: &mut Option<Self>, y: i32, block: Block) {
        let crown = crown.get_or_insert(Self { bottom: y, top: y, block });
        crown.bottom = crown.bottom.min(y);
        if y > crown.top {
            crown.top = y;
            crown.block = block;
        }
    }

    /// The top half of a tree of `species` whose foot is at y=0.
    fn typical(species: Species) -> Self {
        let mut crown = None;
        Tree::specimen(species).blocks(|[_, y, _], block| Self::add(&mut crown, y, block));
        let crown = crown.expect("every tree has blocks");
        Self { bottom: crown.top / 2, ..crown }
    }
}

impl Canopy {
    /// For the tile at `corner` whose columns are `width` blocks wide.
    /// `ground` describes the column at a block, if a tree could stand there.
    pub(in crate::worldgen) fn new(
        corner: BlockPos,
        width: i32,
        seed: u64,
        ground: impl Fn(BlockPos) -> Option<Column>,
    ) -> Self {
        if width > WIDEST_WITH_REAL_TREES {
            let spots = ((width + CROWN_WIDTH) / SPACING).pow(2) as u32;
            return Self::Typical { spots, crowns: FxHashMap::default() };
        }
        let mut crowns = vec![None; TileDraft::SIDE.pow(2)];
        let blocks = TileDraft::SIDE as i32 * width;
        let squares = || (-REACH..blocks + REACH).step_by(SPACING as usize);
        for square in squares().flat_map(|z| squares().map(move |x| corner.offset(x, 0, z))) {
            let Some(tree) = trees::in_square(seed, square, &ground) else { continue };
            let foot = tree.foot.offset(-corner.x, 0, -corner.z);
            tree.blocks(|[dx, dy, dz], block| {
                let (x, z) = (foot.x + dx, foot.z + dz);
                if (0..blocks).contains(&x) && (0..blocks).contains(&z) {
                    let [x, z] = [x, z].map(|it| (it >> width.trailing_zeros()) as usize);
                    Crown::add(&mut crowns[z * TileDraft::SIDE + x], foot.y + dy, block);
                }
            });
        }
        Self::Grown(crowns)
    }

    /// What is above the ground of the column at `x`, `z`. `is_fertile` says whether a tree
    /// could stand on it.
    #[inline]
    pub(in crate::worldgen) fn over(
        &mut self,
        x: usize,
        z: usize,
        ground: &Column,
        is_fertile: bool,
    ) -> Option<Run> {
        let crown = match self {
            Self::Grown(crowns) => crowns[z * TileDraft::SIDE + x]?,
            Self::Typical { .. } if !is_fertile => return None,
            Self::Typical { spots, crowns } => {
                let mut random = Random::new(ground.random_bits);
                let odds = ground.habitat.trees;
                let chance: u32 = odds.iter().map(|(_, chance)| chance).sum();
                let expected = (chance * *spots) as f32 / 1000.0 / trees::thinning(ground);
                // About the chance that none of the spots has a tree.
                if random.chance(f64::from(1.0 / (1.0 + expected + 0.6 * expected * expected))) {
                    return None;
                }
                let species = habitat::pick(odds, random.below(chance))?;
                let crown = *crowns.entry(species).or_insert_with(|| Crown::typical(species));
                let foot = ground.top + 1;
                Crown { bottom: foot + crown.bottom, top: foot + crown.top, ..crown }
            }
        };
        (crown.top > ground.top)
            .then(|| (crown.bottom.max(ground.top + 1)..=crown.top, crown.block.state()))
    }
}
