//! One chunk's scheduled block ticks.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::model::BlockPos;

/// The most block ticks that one chunk runs in one tick. The rest wait their turn.
const MAX_PER_TICK: usize = 4096;

/// They count in the chunk's own ticks, so they pause while it is not simulated, and a merge
/// leaves them alone.
#[derive(Default)]
pub(crate) struct BlockTicks {
    clock: u64,
    queue: BTreeSet<(u64, BlockPos)>,
    pending: FxHashSet<BlockPos>,
}

impl BlockTicks {
    /// A block has one pending tick at most, and the first that was asked for stands.
    pub(crate) fn schedule(&mut self, pos: BlockPos, delay_ticks: u32) {
        if self.pending.insert(pos) {
            self.queue.insert((self.clock + u64::from(delay_ticks), pos));
        }
    }

    pub(crate) fn take_due(&mut self, due: &mut Vec<BlockPos>) {
        for _ in 0..MAX_PER_TICK {
            let Some((at, pos)) = self.queue.first().copied() else { break };
            if at > self.clock {
                break;
            }
            self.queue.pop_first();
            self.pending.remove(&pos);
            due.push(pos);
        }
    }

    pub(crate) fn advance(&mut self) {
        self.clock += 1;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Each with what is left of its delay.
    pub(crate) fn remaining(&self) -> Vec<(BlockPos, u32)> {
        self.queue.iter().map(|(at, pos)| (*pos, at.saturating_sub(self.clock) as u32)).collect()
    }
}
