//! Walks as a player can: steps of one block, ladders and doors, with two blocks of headroom. It
//! never jumps down further than it can climb back.

use rustc_hash::FxHashSet;

use super::super::compass::Side;
use super::shapes::{Shape, beside, shape};
use super::*;

pub(super) struct Walker<'a> {
    pub(super) blocks: &'a Blocks,
    pub(super) climbs_ladders: bool,
}

impl Walker<'_> {
    fn shape(&self, pos: BlockPos) -> Option<&'static Shape> {
        self.blocks.at(pos).map(shape)
    }

    fn is_open(&self, pos: BlockPos) -> bool {
        self.shape(pos).is_some_and(|it| it.height.is_none() && !it.is(&["water", "lava"]))
    }

    fn is_ladder(&self, pos: BlockPos) -> bool {
        self.climbs_ladders && self.shape(pos).is_some_and(|it| &*it.name == "ladder")
    }

    /// The height of the feet of someone who stands in the block `pos`, if anyone can.
    pub(super) fn footing(&self, pos: BlockPos) -> Option<f64> {
        let below = pos.offset(0, -1, 0);
        if !self.is_open(pos) || !self.is_open(pos.offset(0, 1, 0)) {
            return None;
        }
        match self.shape(below)?.height {
            Some(height) if height <= 1.0 => Some(f64::from(below.y) + height),
            _ => (self.is_ladder(pos) || self.is_ladder(below)).then_some(pos.y.into()),
        }
    }

    /// Every place that it can stand in, in the chunks that it `may_enter`.
    pub(super) fn walk(
        &self,
        starts: impl IntoIterator<Item = BlockPos>,
        may_enter: impl Fn(ChunkPos) -> bool,
    ) -> FxHashSet<BlockPos> {
        let mut open: Vec<_> =
            starts.into_iter().filter_map(|pos| Some((pos, self.footing(pos)?))).collect();
        let mut reached: FxHashSet<_> = open.iter().map(|it| it.0).collect();
        while let Some((pos, feet)) = open.pop() {
            let steps = Side::ALL
                .into_iter()
                .flat_map(|side| [0, 1, -1].map(|up| beside(pos, side).offset(0, up, 0)));
            let rungs = [(pos, 1), (pos.offset(0, -1, 0), -1)]
                .into_iter()
                .filter(|it| self.is_ladder(it.0));
            for next in steps.chain(rungs.map(|(_, up)| pos.offset(0, up, 0))) {
                if reached.contains(&next) || !may_enter(next.chunk()) {
                    continue;
                }
                let lower = if next.y < pos.y { next } else { pos };
                let has_headroom = || next.y == pos.y || self.is_open(lower.offset(0, 2, 0));
                if let Some(footing) =
                    self.footing(next).filter(|it| (it - feet).abs() <= 1.0 && has_headroom())
                {
                    reached.insert(next);
                    open.push((next, footing));
                }
            }
        }
        reached
    }
}
