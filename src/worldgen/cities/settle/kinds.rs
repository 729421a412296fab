//! Minecraft's block states, sorted by what they need in order to rest.

use std::sync::LazyLock;

use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::{halves, support};
use crate::{BlockState, BoundingBox, Position, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It needs nothing, or is not Minecraft's.
    Inert,
    /// Fences, panes, bars and walls.
    Joining,
    Stairs,
    /// It has a support, or another half.
    Attached,
    /// Random ticks turn these two into each other.
    Grass,
    Dirt,
    Falling,
    /// Water, lava, and the plants that stand in water.
    Fluid,
}

pub(super) struct Kinds {
    by_state: Box<[Kind]>,
    pub(super) bare_grass: BlockState,
}

static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    let registry = Registry::default();
    let states = (0..).map_while(|id| registry.state(id));
    Kinds {
        by_state: states.map(|state| classify(Block::new(&registry, state))).collect(),
        bare_grass: BlockState::vanilla("grass_block").expect("Minecraft has this block"),
    }
});

/// Builds the table now, so that the first chunk does not wait for it.
pub(in crate::worldgen::cities) fn prepare() {
    LazyLock::force(&KINDS);
}

impl Kinds {
    #[inline]
    pub(super) fn of(&self, state: BlockState) -> Kind {
        self.by_state.get(state.id() as usize).copied().unwrap_or(Kind::Inert)
    }

    pub(super) fn is_vanilla(&self, state: BlockState) -> bool {
        (state.id() as usize) < self.by_state.len()
    }
}

impl Kind {
    #[inline]
    pub(super) fn table() -> &'static Kinds {
        &KINDS
    }

    #[inline]
    pub(super) fn of(state: BlockState) -> Self {
        KINDS.of(state)
    }
}

fn classify(block: Block<'_>) -> Kind {
    match (block.family(), block.name()) {
        (Family::Fence | Family::Pane | Family::Wall, _) => Kind::Joining,
        (Family::Stairs, _) => Kind::Stairs,
        (Family::Gate | Family::Multiface, _) => Kind::Attached,
        (_, "water" | "lava" | "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass") => Kind::Fluid,
        (_, "grass_block") => Kind::Grass,
        (_, "dirt") => Kind::Dirt,
        (_, "sand" | "red_sand" | "gravel") => Kind::Falling,
        (_, name) if name.ends_with("_concrete_powder") || name.ends_with("anvil") => Kind::Falling,
        // Its shape also follows blocks that share no face with it.
        (_, "redstone_wire") => Kind::Inert,
        _ if support::supporting_side(block).or(halves::other_side(block)).is_some() => {
            Kind::Attached
        }
        _ => Kind::Inert,
    }
}

/// Whether `state` is a whole block that is still one once it has settled.
pub(in crate::worldgen::cities) fn is_firm_cube(state: BlockState, registry: &Registry) -> bool {
    let whole =
        BoundingBox { min: Position::new(0.0, 0.0, 0.0), max: Position::new(1.0, 1.0, 1.0) };
    registry.collision_boxes(state) == [whole]
}
