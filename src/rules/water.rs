//! Water, with Minecraft's levels: 0 is a source, 1 to 7 flow away from it, and 8 falls.

use crate::{BlockPos, BlockState, Context, Error, Registry};

pub(super) const DELAY_TICKS: u32 = 5;
const SOURCE: usize = 0;
const SHALLOWEST: usize = 7;
const FALLING: usize = 8;
const SIDES: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
/// Plants that stand in water, and so count as sources.
const SUBMERGED: [&str; 4] =
    ["minecraft:seagrass", "minecraft:tall_seagrass", "minecraft:kelp", "minecraft:kelp_plant"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    /// Air, or a plant that water washes away.
    Open,
    Water(usize),
    Closed,
}

#[derive(Clone, Copy)]
pub(super) struct Water {
    levels: [BlockState; 16],
}

impl Water {
    pub(super) fn new() -> Result<Self, Error> {
        let mut levels = [BlockState::AIR; 16];
        for (level, state) in levels.iter_mut().enumerate() {
            *state = BlockState::vanilla(&format!("water[level={level}]"))?;
        }
        Ok(Self { levels })
    }

    pub(super) fn is(&self, state: BlockState) -> bool {
        self.levels.contains(&state)
    }

    fn cell(&self, registry: &Registry, state: BlockState) -> Cell {
        if let Some(level) = self.levels.iter().position(|level| *level == state) {
            return Cell::Water(level.min(FALLING));
        }
        match state {
            _ if state.is_air() => Cell::Open,
            _ if registry.is_solid(state) => Cell::Closed,
            _ => match &*registry.name(state) {
                name if SUBMERGED.contains(&name) => Cell::Water(SOURCE),
                name if name == "minecraft:lava" || !name.starts_with("minecraft:") => Cell::Closed,
                _ => Cell::Open,
            },
        }
    }

    pub(super) fn flow(&self, pos: BlockPos, state: BlockState, context: &mut Context<'_>) {
        let cell = |pos| Some(self.cell(context.registry(), context.block(pos)?));
        let [Some(west), Some(east), Some(north), Some(south)] =
            SIDES.map(|(x, z)| cell(pos.offset(x, 0, z)))
        else {
            // The missing chunk may hold what feeds this block, or room for it to flow into.
            context.schedule_block_tick(pos, DELAY_TICKS);
            return;
        };
        let sides = [west, east, north, south];
        let [above, below] = [1, -1].map(|dy| cell(pos.offset(0, dy, 0)).unwrap_or(Cell::Closed));
        let Cell::Water(level) = self.cell(context.registry(), state) else { return };
        let mut set = |pos, state| context.set_blocks_if_unchanged(&[(pos, state)]);
        let fed = if level == SOURCE { Some(SOURCE) } else { fed_level(above, below, sides) };
        if fed != Some(level) {
            set(pos, fed.map_or(BlockState::AIR, |level| self.levels[level]));
        } else if below == Cell::Open {
            set(pos.offset(0, -1, 0), self.levels[FALLING]);
        } else if level != SHALLOWEST && (level == SOURCE || below == Cell::Closed) {
            for ((x, z), _) in SIDES.into_iter().zip(sides).filter(|(_, side)| *side == Cell::Open)
            {
                set(pos.offset(x, 0, z), self.levels[level % FALLING + 1]);
            }
        }
    }
}

/// The level that its neighbours give a block that is not a source. `None` if it runs dry.
fn fed_level(above: Cell, below: Cell, sides: [Cell; 4]) -> Option<usize> {
    let sources = sides.iter().filter(|side| **side == Cell::Water(SOURCE)).count();
    if sources >= 2 && matches!(below, Cell::Closed | Cell::Water(SOURCE)) {
        return Some(SOURCE);
    }
    if let Cell::Water(_) = above {
        return Some(FALLING);
    }
    let from_sides = sides.into_iter().filter_map(|side| match side {
        Cell::Water(level) => Some(level % FALLING + 1),
        _ => None,
    });
    from_sides.min().filter(|level| *level <= SHALLOWEST)
}
