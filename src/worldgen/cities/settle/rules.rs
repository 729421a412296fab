//! What one block becomes, given its neighbours.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Blocks;
use super::kinds::Kind;
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::ALL;
use crate::block_rules::draft::{Draft, Surroundings};
use crate::block_rules::{connections, halves, support};
use crate::{BlockPos, BlockState, Face, Registry};

/// In the order of [`ALL`]. `None` where a neighbour is not known.
type Around = [Option<BlockState>; 6];

const MAX_ANSWERS: usize = 8192;

pub(super) fn at_rest(
    state: BlockState,
    pos: BlockPos,
    blocks: &mut impl Blocks,
    registry: &Registry,
) -> BlockState {
    let mut beside = |side: Face| blocks.get(side.beside(pos));
    let block = || Block::new(registry, state);
    match Kind::of(state) {
        Kind::Inert => state,
        Kind::Joining | Kind::Stairs => {
            // Leaving out what cannot matter lets many more places share an answer.
            let around = ALL.map(|side| if side == Face::Down { None } else { beside(side) });
            among(state, around, registry)
        }
        Kind::Attached => among(state, ALL.map(beside), registry),
        Kind::Grass | Kind::Dirt => match beside(Face::Up) {
            Some(above) if !is_soil_at_rest(state, above, registry) => {
                among(state, ALL.map(|side| (side == Face::Up).then_some(above)), registry)
            }
            _ => state,
        },
        Kind::Falling if beside(Face::Down).is_none_or(|it| registry.is_solid(it)) => state,
        Kind::Falling => match block().name() {
            "sand" => block().turned_into("sandstone").state,
            "red_sand" => block().turned_into("red_sandstone").state,
            _ => block().turned_into("cobblestone").state,
        },
        Kind::Fluid => {
            let is_open = |it: BlockState| {
                it != state && !registry.is_solid(it) && Kind::of(it) != Kind::Fluid
            };
            let leaks = ALL
                .into_iter()
                .filter(|side| *side != Face::Up)
                .filter_map(&mut beside)
                .any(is_open);
            match leaks {
                false if block().is_fluid() => state,
                false => among(state, ALL.map(beside), registry),
                true if blocks.drains(pos.y) => BlockState::AIR,
                true => block().turned_into("cobblestone").state,
            }
        }
    }
}

/// A quick answer for nearly all the soil of a chunk. False if it is not sure.
#[inline]
pub(super) fn is_soil_at_rest(soil: BlockState, above: BlockState, registry: &Registry) -> bool {
    match Kind::of(soil) {
        Kind::Dirt => above == soil || registry.opacity(above) == 15,
        Kind::Grass => above.is_air() && soil == Kind::table().bare_grass,
        _ => true,
    }
}

/// The rules go by names and shapes, which is slow, and a city asks the same again and again.
pub(super) fn among(state: BlockState, around: Around, registry: &Registry) -> BlockState {
    thread_local! {
        static ANSWERS: RefCell<FxHashMap<[u32; 7], BlockState>> = RefCell::default();
    }
    // Other states mean different things in different registries.
    if !around.iter().flatten().all(|it| Kind::table().is_vanilla(*it)) {
        return work_out(state, around, registry);
    }
    let mut key = [state.id(); 7];
    for (id, neighbour) in key.iter_mut().zip(around) {
        *id = neighbour.map_or(u32::MAX, BlockState::id);
    }
    ANSWERS.with_borrow_mut(|answers| {
        if answers.len() == MAX_ANSWERS {
            answers.clear();
        }
        *answers.entry(key).or_insert_with(|| work_out(state, around, registry))
    })
}

fn work_out(state: BlockState, around: Around, registry: &Registry) -> BlockState {
    let pos = BlockPos::new(0, 0, 0);
    let read = |near| ALL.iter().zip(around).find(|(side, _)| side.beside(pos) == near)?.1;
    let world = Surroundings { registry, block: &read };
    let draft = &Draft::new(&world);
    let block = Block::new(registry, state);
    let known = |side: Option<Face>| Some((side?, draft.beside(pos, side?)?));
    let has_lost_half = known(halves::other_side(block))
        .is_some_and(|(side, other)| !halves::are_pair(block, side, other));
    let has_lost_support = known(support::supporting_side(block)).is_some()
        && !support::is_supported(block, pos, draft);
    let is_covered = draft.beside(pos, Face::Up).is_some_and(|it| it.is_opaque() || it.is_fluid());
    let settled = match (block.family(), block.name()) {
        _ if has_lost_half || has_lost_support => block.remains(),
        (Family::Multiface, _) => support::clinging(block, pos, draft),
        (_, "grass_block") if is_covered => block.turned_into("dirt"),
        (_, "dirt") if !is_covered => block.turned_into("coarse_dirt"),
        _ => connections::shaped(block, pos, draft),
    };
    settled.state
}
