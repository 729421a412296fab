//! The colour of every block from above, worked out from the words in its name.

use chunkloom_actors::model::{BlockState, Registry, hash};

/// Red, green and blue.
pub(crate) type Rgb = [u8; 3];

/// How a block looks from above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paint {
    /// It cannot be seen.
    Clear,
    Plain(Rgb),
    /// Its colour is the biome's.
    Grass,
    /// The biome's foliage colour, at this percentage of its brightness.
    Foliage(u8),
    /// Water, or something that lives only in it.
    Water,
}

/// The colours that a biome gives to what has none of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tints {
    pub(crate) grass: Rgb,
    pub(crate) foliage: Rgb,
    pub(crate) water: Rgb,
}

const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

const fn plain(hex: u32) -> Paint {
    Paint::Plain(rgb(hex))
}

/// The first rule with a phrase in the name wins, so the particular comes before the general.
const RULES: &[(&str, Paint)] = &[
    ("air barrier structure_void moving_piston", Paint::Clear),
    ("potted flower_pot decorated_pot", plain(0x8a4b35)),
    ("cauldron hopper anvil chain grindstone spawner vault heavy_core", plain(0x48484c)),
    ("dried_kelp", plain(0x323b27)),
    ("water bubble_column seagrass kelp", Paint::Water),
    ("lava", plain(0xe8701c)),
    // Plants.
    ("cherry_leaves pink_petals spore_blossom peony pink_tulip", plain(0xeaaec8)),
    ("spruce_leaves", plain(0x355c42)),
    ("birch_leaves", plain(0x6e9648)),
    ("dark_oak_leaves", Paint::Foliage(78)),
    ("leaves vine lily_pad", Paint::Foliage(100)),
    ("grass fern sugar_cane", Paint::Grass),
    ("dead_bush hanging_roots cocoa", plain(0x8a6a3a)),
    ("dead", plain(0x837c78)),
    ("tube_coral cornflower", plain(0x4a68d6)),
    ("brain_coral", plain(0xd05ca0)),
    ("bubble_coral allium lilac", plain(0xb070d0)),
    ("wither_rose wither_skeleton dragon", plain(0x241f24)),
    ("fire_coral poppy red_tulip rose_bush red_mushroom tnt", plain(0xc43a32)),
    ("horn_coral dandelion sunflower sponge hay_block wheat bell", plain(0xdcc444)),
    ("blue_orchid pitcher", plain(0x48a4d0)),
    ("azure_bluet white_tulip oxeye_daisy lily_of_the_valley", plain(0xdde6cc)),
    ("sapling propagule azalea moss dripleaf cactus berry", plain(0x568030)),
    ("melon pumpkin_stem carrots potatoes beetroots cave_vines pickle", plain(0x6f9630)),
    ("pumpkin jack_o_lantern orange_tulip torchflower honey honeycomb", plain(0xd88626)),
    ("mushroom_stem bone skeleton egg cake target frogspawn", plain(0xdcd6c2)),
    ("mushroom", plain(0x977252)),
    ("slime creeper zombie", plain(0x70b45c)),
    // The nether and the end.
    ("soul_fire soul_torch soul_wall_torch soul_lantern soul_campfire", plain(0x48c8d0)),
    ("soul", plain(0x544034)),
    ("warped_wart twisting_vines nether_sprouts", plain(0x16968c)),
    ("warped", plain(0x2b6c64)),
    ("nether_wart weeping_vines", plain(0x9c1818)),
    ("crimson", plain(0x872430)),
    ("nether_portal crying_obsidian respawn_anchor", plain(0x50149c)),
    ("red_nether_brick red_nether_bricks", plain(0x560c10)),
    ("nether_brick nether_bricks", plain(0x36191e)),
    ("netherrack nether", plain(0x70383a)),
    ("magma", plain(0xa4481c)),
    ("netherite ancient_debris", plain(0x4c4040)),
    ("blackstone coal_block tinted_glass", plain(0x2e2930)),
    ("basalt bedrock", plain(0x535258)),
    ("end_stone end_portal_frame", plain(0xdcdea4)),
    ("obsidian end_portal end_gateway ender_chest enchanting_table", plain(0x1c142c)),
    ("purpur shulker chorus_flower amethyst", plain(0xa67cb0)),
    ("chorus", plain(0x603c64)),
    ("sculk", plain(0x0e2630)),
    ("sea_lantern end_rod beacon conduit", plain(0xbcdcd4)),
    ("redstone_lamp glowstone shroomlight froglight lantern torch candle", plain(0xf0c470)),
    ("fire campfire", plain(0xe89830)),
    // Rock, metal and soil.
    ("deepslate_tile deepslate_tiles", plain(0x38383a)),
    ("deepslate", plain(0x4c4c52)),
    ("ore", plain(0x88847e)),
    ("dark_prismarine", plain(0x345c4c)),
    ("oxidized prismarine", plain(0x54a088)),
    ("weathered glow_lichen", plain(0x6c9a70)),
    ("exposed", plain(0xa27e68)),
    ("copper lightning_rod", plain(0xc06c50)),
    ("gold light_weighted", plain(0xf4d040)),
    ("iron_bars", plain(0x8a8c8a)),
    ("iron heavy_weighted", plain(0xd4d4d4)),
    ("diamond", plain(0x64e8e0)),
    ("emerald", plain(0x2cc858)),
    ("lapis", plain(0x20448c)),
    ("redstone", plain(0xac1c0c)),
    ("snow cobweb", plain(0xe0e6ee)),
    ("ice", plain(0xa8c6ee)),
    ("glass", plain(0xa4d0e4)),
    ("quartz", plain(0xe8e2da)),
    ("calcite diorite", plain(0xcacac8)),
    ("red_sand red_sandstone", plain(0xbc7038)),
    ("sand sandstone", plain(0xdccf9e)),
    ("granite dripstone", plain(0x926c5a)),
    ("terracotta", plain(0x9a5e44)),
    ("mossy", plain(0x6e7a5e)),
    ("tuff", plain(0x6c6e66)),
    ("gravel", plain(0x8a8480)),
    ("clay", plain(0xa0a6b2)),
    ("mycelium", plain(0x706268)),
    ("podzol farmland", plain(0x654a26)),
    ("dirt_path packed_mud mud_brick mud_bricks", plain(0x94784c)),
    ("mud muddy", plain(0x4a443e)),
    ("dirt", plain(0x866446)),
    ("smooth_stone", plain(0xa0a0a0)),
    ("cobblestone cracked", plain(0x787878)),
    ("stone andesite lodestone stonecutter furnace smoker", plain(0x868686)),
    ("dispenser dropper observer piston crafter repeater comparator lever", plain(0x707070)),
    ("rail brewing_stand", plain(0x84786a)),
    ("brick bricks", plain(0x985c4c)),
    // Wood, and what is made of it.
    ("dark_oak", plain(0x442c16)),
    ("spruce barrel composter jukebox note_block", plain(0x6c5030)),
    ("birch scaffolding bee_nest beehive", plain(0xc4b27a)),
    ("jungle", plain(0xa07452)),
    ("acacia", plain(0xa85a32)),
    ("cherry", plain(0xe0b0aa)),
    ("mangrove", plain(0x763630)),
    ("bamboo", plain(0xc2ae52)),
    ("oak log wood planks chest table bookshelf lectern loom ladder", plain(0xa08250)),
    ("daylight_detector tripwire_hook head", plain(0x84745c)),
    ("command_block structure_block jigsaw", plain(0x8c7090)),
];

/// Names that the words in them would mislead about.
const EXCEPTIONS: &[(&str, Paint)] =
    &[("light", Paint::Clear), ("tripwire", Paint::Clear), ("bamboo", plain(0x6c9c28))];

/// The colour of wool, of concrete and of terracotta.
const DYES: [(&str, [u32; 3]); 16] = [
    ("white_", [0xe8ecec, 0xcfd5d6, 0xd2b2a1]),
    ("light_gray_", [0x8e8e86, 0x7d7d73, 0x876b62]),
    ("gray_", [0x3e4448, 0x373a3e, 0x3a2a24]),
    ("black_", [0x16161a, 0x101216, 0x251710]),
    ("brown_", [0x724828, 0x603c20, 0x4d3324]),
    ("red_", [0xa02822, 0x8e2121, 0x8f3d2f]),
    ("orange_", [0xf07614, 0xe06101, 0xa25426]),
    ("yellow_", [0xf8c628, 0xf1af15, 0xba8523]),
    ("lime_", [0x70b81a, 0x5ea918, 0x687635]),
    ("green_", [0x546e1c, 0x495b24, 0x4c532a]),
    ("cyan_", [0x168a90, 0x157788, 0x575b5b]),
    ("light_blue_", [0x3aaed8, 0x2489c7, 0x716c8a]),
    ("blue_", [0x343a9c, 0x2d2f8f, 0x4a3c5b]),
    ("purple_", [0x7a2aac, 0x64209c, 0x764656]),
    ("magenta_", [0xbc44b4, 0xa9309f, 0x96586d]),
    ("pink_", [0xec8cac, 0xd6658f, 0xa24e4f]),
];
const DYED: &str = "wool carpet bed banner concrete terracotta glass shulker candle";

/// Grass, foliage and water, by the words in a biome's name.
const TINTS: &[(&str, [u32; 3])] = &[
    ("swamp", [0x667440, 0x4c6630, 0x4a7468]),
    ("warm", [0x84b050, 0x4c8c30, 0x38a4d0]),
    ("lukewarm", [0x84b050, 0x4c8c30, 0x3890d0]),
    ("meadow cherry", [0x80b468, 0x549444, 0x3878c8]),
    ("frozen snowy grove cold ice peaks", [0x7ca484, 0x4c7c58, 0x3868b8]),
    ("jungle mushroom", [0x5ca43c, 0x30862a, 0x3880cc]),
    ("badlands desert savanna", [0xb0aa58, 0x788c2c, 0x3884cc]),
    ("taiga windswept stony", [0x6e9c64, 0x48804a, 0x3870c0]),
    ("dark_forest", [0x548838, 0x3c7c2c, 0x3878c8]),
    ("forest", [0x6ca64c, 0x408430, 0x3878c8]),
];
const TEMPERATE: [u32; 3] = [0x88b258, 0x4c8c30, 0x3878c8];

/// How `state` looks. It searches the rules, so keep the answer.
///
/// A colour that the block was registered with wins. Other namespaces follow Minecraft's rules,
/// so `mod:maple_leaves` is foliage, and a name that fits no rule gets a muted colour of its own.
pub(crate) fn paint(registry: &Registry, state: BlockState) -> Paint {
    let name = registry.name(state);
    let registered = registry.map_colour(state).map(Paint::Plain);
    registered.or_else(|| by_rule(path(&name))).unwrap_or_else(|| {
        let [red, green, blue, ..] = hash::of_bytes(name.as_bytes()).to_le_bytes();
        Paint::Plain([red, green, blue].map(|byte| 104 + byte / 4))
    })
}

/// The tints of the biome called `name`.
pub(crate) fn tints(name: &str) -> Tints {
    let rule = TINTS.iter().find(|(phrases, _)| mentions(path(name), phrases));
    let [grass, foliage, water] = rule.map_or(TEMPERATE, |(_, colours)| *colours).map(rgb);
    Tints { grass, foliage, water }
}

/// `from`, moved `part` of the way to `to`.
pub(crate) fn blend(from: Rgb, to: Rgb, part: f32) -> Rgb {
    std::array::from_fn(|i| {
        (f32::from(from[i]) * (1.0 - part) + f32::from(to[i]) * part + 0.5) as u8
    })
}

fn by_rule(name: &str) -> Option<Paint> {
    if let Some((_, paint)) = EXCEPTIONS.iter().find(|(exact, _)| *exact == name) {
        return Some(*paint);
    }
    let dye = DYES.iter().find(|(prefix, _)| name.starts_with(prefix) && mentions(name, DYED));
    if let Some((_, [wool, concrete, terracotta])) = dye {
        return Some(plain(match name.rsplit('_').next() {
            Some("concrete") => *concrete,
            Some("terracotta") if !mentions(name, "glazed") => *terracotta,
            _ => *wool,
        }));
    }
    RULES.iter().find(|(phrases, _)| mentions(name, phrases)).map(|(_, paint)| *paint)
}

/// Whether `name` has one of the space-separated `phrases` as whole words.
pub(crate) fn mentions(name: &str, phrases: &str) -> bool {
    let name = format!("_{name}_");
    phrases.split(' ').any(|phrase| {
        let is_whole =
            |at: usize| name[..at].ends_with('_') && name[at + phrase.len()..].starts_with('_');
        name.match_indices(phrase).any(|(at, _)| is_whole(at))
    })
}

/// `name` without its namespace.
pub(crate) fn path(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, path)| path)
}

#[cfg(test)]
mod tests {
    use chunkloom_actors::model::BlockDef;

    use super::*;

    #[test]
    fn a_rule_covers_every_minecraft_block() {
        let rows = include_str!("../../actors/data/blocks.tsv")
            .lines()
            .filter(|row| !row.starts_with('#'));
        let names: Vec<_> = rows.filter_map(|row| row.split('\t').next()).collect();
        let with =
            |paint| names.iter().copied().filter(|name| by_rule(name) == paint).collect::<Vec<_>>();
        assert_eq!((names.len(), with(None)), (1060, vec![]));
        let clear = "air moving_piston tripwire barrier light structure_void void_air cave_air";
        assert_eq!(with(Some(Paint::Clear)).join(" "), clear);
        let wet = "water seagrass tall_seagrass kelp kelp_plant bubble_column";
        assert_eq!(with(Some(Paint::Water)).join(" "), wet);
    }

    #[test]
    fn a_block_takes_the_colour_of_its_material() {
        assert_eq!(by_rule("spruce_stairs"), by_rule("spruce_planks"));
        assert_eq!(by_rule("stone_brick_wall"), by_rule("stone"));
        assert_eq!(by_rule("red_sandstone_slab"), by_rule("red_sand"));
        assert_ne!(by_rule("red_sand"), by_rule("red_wool"));
        assert_ne!(by_rule("cyan_terracotta"), by_rule("cyan_concrete"));
        assert_ne!(by_rule("light_blue_wool"), by_rule("blue_wool"));
    }

    #[test]
    fn other_namespaces_get_their_own_colour_a_rule_or_a_fallback() {
        let mut registry = Registry::default();
        let own =
            registry.register(BlockDef::new("game:oak_leaves").map_colour([1, 2, 3])).unwrap();
        assert_eq!(paint(&registry, own), Paint::Plain([1, 2, 3]));
        let foreign = |name| paint(&registry, registry.block(name).unwrap());
        assert_eq!(foreign("mod:maple_leaves[age=2]"), Paint::Foliage(100));
        assert_ne!(foreign("mod:gizmo"), foreign("mod:gadget"));
    }
}
