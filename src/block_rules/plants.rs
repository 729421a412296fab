//! What each plant grows on, and the plants that grow in columns.

use super::block::Block;
use super::direction::HORIZONTAL;
use super::draft::Draft;
use super::faces::is_sturdy;
use crate::{BlockPos, Face};

/// Plants that grow in columns: the tip, the rest, and the way that they grow.
const COLUMNS: [(&str, &str, Face); 4] = [
    ("kelp", "kelp_plant", Face::Up),
    ("twisting_vines", "twisting_vines_plant", Face::Up),
    ("weeping_vines", "weeping_vines_plant", Face::Down),
    ("cave_vines", "cave_vines_plant", Face::Down),
];

fn column(block: Block<'_>) -> Option<(&'static str, &'static str, Face)> {
    COLUMNS.into_iter().find(|(tip, stem, _)| [*tip, *stem].contains(&block.name()))
}

/// The way that `plant` grows, if it is kelp or a vine that grows in a column.
pub(crate) fn growth(plant: Block<'_>) -> Option<Face> {
    column(plant).map(|(.., growth)| growth)
}

pub(crate) fn is_same_column(plant: Block<'_>, other: Block<'_>) -> bool {
    column(plant) == column(other)
}

/// `plant` as the tip of its column or as part of the stem, whichever it now is.
pub(crate) fn tip_or_stem<'a>(plant: Block<'a>, pos: BlockPos, draft: &Draft<'a>) -> Block<'a> {
    let Some((tip, stem, growth)) = column(plant) else { return plant };
    let Some(next) = draft.beside(pos, growth) else { return plant };
    let name = if is_same_column(plant, next) { stem } else { tip };
    if name == plant.name() {
        return plant;
    }
    plant.turned_into(name).with_flag("berries", plant.flag("berries"))
}

/// Whether `plant` can stand on `soil`. `None` if it is no plant that needs soil.
pub(crate) fn grows_on(plant: Block<'_>, soil: Block<'_>) -> Option<bool> {
    let ground = soil.name();
    let is_earth = is_dirt(ground) || ground == "farmland";
    let is_sand = matches!(ground, "sand" | "red_sand" | "suspicious_sand");
    Some(match plant.name() {
        "wheat"
        | "carrots"
        | "potatoes"
        | "beetroots"
        | "torchflower_crop"
        | "pitcher_crop"
        | "melon_stem"
        | "pumpkin_stem"
        | "attached_melon_stem"
        | "attached_pumpkin_stem" => ground == "farmland",
        "nether_wart" => ground == "soul_sand",
        "cactus" => is_sand || ground == "cactus",
        "sugar_cane" => is_sand || is_dirt(ground) || ground == "sugar_cane",
        "dead_bush" => {
            let is_terracotta = ground.ends_with("terracotta") && !ground.contains("glazed");
            is_sand || is_dirt(ground) || is_terracotta
        }
        "bamboo" | "bamboo_sapling" => {
            is_sand || is_dirt(ground) || matches!(ground, "gravel" | "bamboo" | "bamboo_sapling")
        }
        "crimson_fungus" | "warped_fungus" | "crimson_roots" | "warped_roots"
        | "nether_sprouts" => is_earth || ground.ends_with("_nylium") || ground == "soul_soil",
        "wither_rose" => is_earth || matches!(ground, "netherrack" | "soul_sand" | "soul_soil"),
        "brown_mushroom" | "red_mushroom" => soil.is_opaque(),
        "seagrass" | "tall_seagrass" => is_sturdy(soil, Face::Up) && ground != "magma_block",
        "lily_pad" | "frogspawn" => soil.holds_water() || matches!(ground, "ice" | "frosted_ice"),
        "azalea" | "flowering_azalea" | "mangrove_propagule" | "small_dripleaf" => {
            is_earth || ground == "clay"
        }
        "big_dripleaf" | "big_dripleaf_stem" => {
            is_earth || ground == "clay" || ground.starts_with("big_dripleaf")
        }
        name if is_land_plant(name) => is_earth,
        _ => return None,
    })
}

fn is_dirt(name: &str) -> bool {
    matches!(name, "dirt" | "coarse_dirt" | "rooted_dirt" | "grass_block" | "podzol" | "mycelium")
        || matches!(name, "moss_block" | "mud" | "muddy_mangrove_roots")
}

fn is_land_plant(name: &str) -> bool {
    match name {
        "short_grass" | "tall_grass" | "fern" | "large_fern" | "sweet_berry_bush" => true,
        "dandelion" | "poppy" | "blue_orchid" | "allium" | "azure_bluet" | "oxeye_daisy" => true,
        "cornflower" | "lily_of_the_valley" | "torchflower" | "pink_petals" => true,
        "sunflower" | "lilac" | "rose_bush" | "peony" | "pitcher_plant" => true,
        _ if name.starts_with("potted_") => false,
        _ => name.ends_with("_sapling") || name.ends_with("_tulip"),
    }
}

/// Whether `plant` has the water or the room that it needs to be planted at `pos`.
pub(crate) fn can_be_planted(plant: Block<'_>, pos: BlockPos, draft: &Draft<'_>) -> bool {
    let around = |pos| HORIZONTAL.into_iter().filter_map(move |side| draft.beside(pos, side));
    let is_in_water = || draft.get(pos).is_some_and(Block::holds_water);
    match plant.name() {
        "kelp" | "seagrass" => is_in_water(),
        "lily_pad" | "frogspawn" => !is_in_water(),
        "cactus" => !around(pos).any(Block::is_firm),
        "sugar_cane" => {
            let below = Face::Down.beside(pos);
            draft.get(below).is_some_and(|it| it.name() == "sugar_cane")
                || around(below).any(|it| it.holds_water() || it.name() == "water")
        }
        _ => true,
    }
}
