//! Which block an item places.

use crate::Registry;
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;

/// Items, and the blocks of another name that they place.
const RENAMED: [(&str, &str); 15] = [
    ("beetroot_seeds", "beetroots"),
    ("carrot", "carrots"),
    ("cocoa_beans", "cocoa"),
    ("fire_charge", "fire"),
    ("flint_and_steel", "fire"),
    ("glow_berries", "cave_vines"),
    ("melon_seeds", "melon_stem"),
    ("pitcher_pod", "pitcher_crop"),
    ("potato", "potatoes"),
    ("pumpkin_seeds", "pumpkin_stem"),
    ("redstone", "redstone_wire"),
    ("string", "tripwire"),
    ("sweet_berries", "sweet_berry_bush"),
    ("torchflower_seeds", "torchflower_crop"),
    ("wheat_seeds", "wheat"),
];

/// The default state of the block that `item` places.
pub(super) fn block_of<'a>(item: &str, registry: &'a Registry) -> Option<Block<'a>> {
    match RENAMED.iter().find(|(name, _)| *name == item) {
        Some((_, block)) => Block::named(registry, block),
        None => Block::named(registry, item).filter(|block| has_own_item(*block)),
    }
}

fn has_own_item(block: Block<'_>) -> bool {
    let name = block.name();
    match name {
        "pitcher_plant" | "chorus_plant" => true,
        "soul_fire" | "nether_portal" | "end_portal" | "end_gateway" | "frosted_ice" => false,
        "piston_head" | "moving_piston" | "powder_snow" | "tall_seagrass" => false,
        "bamboo_sapling" | "big_dripleaf_stem" => false,
        _ if block.state.is_air() || block.is_fluid() => false,
        // The item called `wheat` is the harvest.
        _ if RENAMED.iter().any(|(_, block)| *block == name) => false,
        _ => {
            !["potted_", "attached_"].iter().any(|start| name.starts_with(start))
                && !["_plant", "_cauldron", "candle_cake"].iter().any(|end| name.ends_with(end))
                && !name.contains("wall_")
        }
    }
}

/// The block that the same item places against a wall, if that is another one.
pub(super) fn wall_variant(block: Block<'_>) -> Option<Block<'_>> {
    let ending = match block.family() {
        Family::Torch => "torch",
        Family::Sign => "sign",
        Family::HangingSign => "hanging_sign",
        Family::Banner => "banner",
        Family::Head if block.name().ends_with("skull") => "skull",
        Family::Head => "head",
        Family::Coral => "fan",
        _ => return None,
    };
    let start = block.name().strip_suffix(ending)?;
    Some(block.turned_into(&format!("{start}wall_{ending}")))
}
