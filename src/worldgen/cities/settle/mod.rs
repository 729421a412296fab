//! Brings drawn blocks to rest, so that nothing hangs or leaks and every state fits its neighbours.
//!
//! [`within`] does all that one chunk can see. [`Borders`] then finishes its rim beside the bases
//! of its neighbours. That second pass never takes away what a neighbour may lean on, so the
//! order of chunks does not matter.

mod kinds;
mod rules;

use chunkloom_actors::model::raw;
use chunkloom_actors::ports::drafted_chunk;
use rustc_hash::FxHashMap;

use self::kinds::Kind;
pub(super) use self::kinds::{is_firm_cube, prepare};
use super::compass::Side;
use crate::block_rules::direction::ALL;
use crate::{
    BlockPos, BlockState, Chunk, ChunkDraft, Feature, FeatureContext, GenerateError, Registry,
};

/// The blocks that one pass works on.
trait Blocks {
    /// `None` if it is not known.
    fn get(&mut self, pos: BlockPos) -> Option<BlockState>;
    fn set(&mut self, pos: BlockPos, state: BlockState);
    /// Whether water that leaks at height `y` runs away. If not, it is dammed.
    fn drains(&self, y: i32) -> bool;
}

/// Settles the blocks at `places`, which run upwards, and whatever in their chunk that disturbs.
fn settle(blocks: &mut impl Blocks, mut places: Vec<BlockPos>, registry: &Registry) {
    // From the top down, since a wall takes its shape from what stands on it.
    while let Some(pos) = places.pop() {
        let Some(old) = blocks.get(pos) else { continue };
        let new = rules::at_rest(old, pos, blocks, registry);
        if new == old {
            continue;
        }
        blocks.set(pos, new);
        if Kind::of(old) != Kind::Joining {
            let around = ALL.into_iter().map(|side| side.beside(pos));
            places.extend(around.filter(|it| it.chunk() == pos.chunk()));
        }
    }
}

fn is_on_rim(pos: BlockPos) -> bool {
    matches!(pos.x & 15, 0 | 15) || matches!(pos.z & 15, 0 | 15)
}

struct OneChunk<'a, 'b> {
    draft: &'a mut ChunkDraft<'b>,
    water_level: Option<i32>,
}

impl Blocks for OneChunk<'_, '_> {
    #[inline]
    fn get(&mut self, pos: BlockPos) -> Option<BlockState> {
        self.draft.block(pos)
    }

    fn set(&mut self, pos: BlockPos, state: BlockState) {
        self.draft.set_block(pos, state);
    }

    fn drains(&self, y: i32) -> bool {
        Some(y) > self.water_level
    }
}

/// Settles `draft` at `heights`, which run upwards, and its soil everywhere. A pond above
/// `water_level` that leaks is drained.
pub(super) fn within(
    draft: &mut ChunkDraft<'_>,
    heights: impl Iterator<Item = i32>,
    water_level: Option<i32>,
) {
    let (chunk, registry) = (drafted_chunk(draft), draft.registry());
    let kinds = Kind::table();
    let mut places = restless_soil(chunk, registry);
    for y in heights.filter(|y| chunk.height().contains(*y)) {
        let subchunk = raw::subchunk(chunk, ((y - chunk.height().min_y()) >> 4) as usize);
        for column in 0..256 {
            let kind = kinds.of(subchunk.get((y & 15) as usize * 256 + column));
            if !matches!(kind, Kind::Inert | Kind::Grass | Kind::Dirt) {
                let pos = chunk.pos().block(column as i32 % 16, y, column as i32 / 16);
                places.extend((kind != Kind::Joining || !is_on_rim(pos)).then_some(pos));
            }
        }
    }
    settle(&mut OneChunk { draft, water_level }, places, registry);
}

/// The grass and dirt of `chunk` that a random tick might change.
fn restless_soil(chunk: &Chunk, registry: &Registry) -> Vec<BlockPos> {
    let kinds = Kind::table();
    let is_soil = |state| matches!(kinds.of(state), Kind::Grass | Kind::Dirt);
    let mut places = Vec::new();
    for (floor, subchunk) in (chunk.height().min_y()..).step_by(16).zip(raw::subchunks(chunk)) {
        for cell in raw::likely_cells(subchunk, is_soil).filter(|cell| is_soil(subchunk.get(*cell)))
        {
            let pos = chunk.pos().block(
                cell as i32 % 16,
                floor + cell as i32 / 256,
                cell as i32 / 16 % 16,
            );
            let above = if cell < 15 * 256 {
                subchunk.get(cell + 256)
            } else {
                chunk.block(pos.offset(0, 1, 0)).unwrap_or_default()
            };
            places.extend(
                (!rules::is_soil_at_rest(subchunk.get(cell), above, registry)).then_some(pos),
            );
        }
    }
    places
}

/// Settles the blocks on a chunk's rim.
pub(super) struct Borders;

struct AmongNeighbours<'a, 'b> {
    context: &'a mut FeatureContext<'b>,
    own: Chunk,
    changes: FxHashMap<BlockPos, BlockState>,
}

impl Blocks for AmongNeighbours<'_, '_> {
    #[inline]
    fn get(&mut self, pos: BlockPos) -> Option<BlockState> {
        if pos.chunk() == self.own.pos() {
            return self.changes.get(&pos).copied().or_else(|| self.own.block(pos));
        }
        let state = self.context.base(pos.chunk())?.block(pos)?;
        if Kind::of(state) != Kind::Stairs {
            return Some(state);
        }
        // Its own chunk may yet turn it into a corner, which a fence would join.
        let around = ALL.map(|side| Some(self.context.block(side.beside(pos))));
        Some(rules::among(state, around, self.context.registry()))
    }

    fn set(&mut self, pos: BlockPos, state: BlockState) {
        self.changes.insert(pos, state);
    }

    fn drains(&self, _: i32) -> bool {
        false
    }
}

impl Feature for Borders {
    fn name(&self) -> &str {
        "borders"
    }

    fn is_local(&self) -> bool {
        true
    }

    fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError> {
        let (chunk, registry) = (context.pos(), context.registry());
        let Some(own) = context.base(chunk).cloned() else { return Ok(()) };
        let is_built = |pos| context.site(pos) != crate::Site::default();
        let is_near_city =
            is_built(chunk) || Side::ALL.iter().any(|it| is_built(it.from(chunk, 1)));
        if !is_near_city {
            return Ok(());
        }
        let places = rim(&own);
        let mut blocks = AmongNeighbours { context, own, changes: FxHashMap::default() };
        settle(&mut blocks, places, registry);
        blocks.changes.into_iter().for_each(|(pos, state)| context.set_block(pos, state));
        Ok(())
    }
}

/// The blocks on the rim of `chunk` that a neighbour may affect, from the bottom up.
fn rim(chunk: &Chunk) -> Vec<BlockPos> {
    let kinds = Kind::table();
    let is_wanted =
        |state| !matches!(kinds.of(state), Kind::Inert | Kind::Grass | Kind::Dirt | Kind::Falling);
    let mut places = Vec::new();
    for (floor, subchunk) in (chunk.height().min_y()..).step_by(16).zip(raw::subchunks(chunk)) {
        if !subchunk.palette().iter().any(|state| is_wanted(*state)) {
            continue;
        }
        for dy in 0..16 {
            for along in 0..15 {
                for (x, z) in Side::ALL.map(|side| side.turn(along, 0)) {
                    if is_wanted(subchunk.get((dy * 256 + z * 16 + x) as usize)) {
                        places.push(chunk.pos().block(x, floor + dy, z));
                    }
                }
            }
        }
    }
    places
}
