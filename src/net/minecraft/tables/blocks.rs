//! What a chunk's packet must know of each block.

use std::sync::LazyLock;

use crate::Registry;

/// States with a lower id are Minecraft's own.
pub(crate) const VANILLA_STATES: u32 = 26_684;

/// The kinds of block entity, in the order of their numbers.
const BLOCK_ENTITIES: &str = "furnace chest trapped_chest ender_chest jukebox dispenser dropper sign \
    hanging_sign mob_spawner piston brewing_stand enchanting_table end_portal beacon skull \
    daylight_detector hopper comparator banner structure_block end_gateway command_block shulker_box \
    bed conduit barrel smoker blast_furnace lectern bell jigsaw campfire beehive sculk_sensor \
    calibrated_sculk_sensor sculk_catalyst sculk_shrieker chiseled_bookshelf brushable_block \
    decorated_pot crafter trial_spawner vault";

/// Blocks whose names end like this have the block entity of that kind. The first match holds.
const ENDINGS: [(&str, &str); 14] = [
    ("_hanging_sign", "hanging_sign"),
    ("_sign", "sign"),
    ("_skull", "skull"),
    ("_head", "skull"),
    ("_banner", "banner"),
    ("_bed", "bed"),
    ("_shulker_box", "shulker_box"),
    ("_command_block", "command_block"),
    ("_campfire", "campfire"),
    ("spawner", "mob_spawner"),
    ("moving_piston", "piston"),
    ("bee_nest", "beehive"),
    ("suspicious_sand", "brushable_block"),
    ("suspicious_gravel", "brushable_block"),
];

const FLUIDS: [&str; 7] =
    ["water", "lava", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"];

#[derive(Clone, Copy)]
pub(crate) struct BlockTraits {
    pub(crate) is_air: bool,
    pub(crate) is_fluid: bool,
    /// Whether it counts for the heightmap `MOTION_BLOCKING`.
    pub(crate) stops_rain: bool,
    /// The number of its kind of block entity.
    pub(crate) block_entity: Option<u8>,
}

static TRAITS: LazyLock<Vec<BlockTraits>> = LazyLock::new(|| {
    let registry = Registry::default();
    let states: Vec<_> = (0..VANILLA_STATES).filter_map(|id| registry.state(id)).collect();
    let mut all = Vec::new();
    for block in states.chunk_by(|one, other| registry.is_same_block(*one, *other)) {
        let name = registry.name(block[0]);
        let name = super::short(&name);
        let block_entity = block_entity_of(name);
        all.extend(block.iter().map(|state| {
            let is_fluid =
                FLUIDS.contains(&name) || registry.property(*state, "waterlogged") == Some("true");
            let stops_rain = is_fluid || registry.is_solid(*state);
            BlockTraits { is_air: state.is_air(), is_fluid, stops_rain, block_entity }
        }));
    }
    all
});

impl BlockTraits {
    /// `id` is below [`VANILLA_STATES`].
    #[inline]
    pub(crate) fn of(id: u32) -> Self {
        TRAITS[id as usize]
    }
}

pub(crate) fn block_entity_number(kind: &str) -> Option<u8> {
    BLOCK_ENTITIES.split(' ').position(|it| it == super::short(kind)).map(|it| it as u8)
}

fn block_entity_of(block: &str) -> Option<u8> {
    if matches!(block, "piston" | "piston_head") {
        return None;
    }
    block_entity_number(block).or_else(|| {
        block_entity_number(ENDINGS.iter().find(|(ending, _)| block.ends_with(ending))?.1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_block_entity_has_a_block() {
        let kinds: std::collections::BTreeSet<_> =
            TRAITS.iter().filter_map(|it| it.block_entity).collect();
        assert_eq!(Vec::from_iter(kinds), Vec::from_iter(0..44));
        let blocks = ["oak_wall_sign", "oak_hanging_sign", "red_bed", "piston_head", "bedrock"];
        assert_eq!(blocks.map(block_entity_of), [Some(7), Some(8), Some(24), None, None]);
    }
}
