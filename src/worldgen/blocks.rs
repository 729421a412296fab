//! The blocks that terrain is made of, numbered so that each fits in a byte.

use std::sync::LazyLock;

use chunkloom_actors::model::BlockState;

macro_rules! blocks {
    ($($name:ident = $spelling:literal,)*) => {
        /// An index into [`PALETTE`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Block {
            $($name,)*
        }

        const BLOCKS: &[Block] = &[$(Block::$name,)*];
        const SPELLINGS: &[&str] = &[$($spelling,)*];
    };
}

blocks! {
    Air = "air",
    Water = "water",
    Lava = "lava",
    Ice = "ice",
    Bedrock = "bedrock",
    Stone = "stone",
    Deepslate = "deepslate",
    Granite = "granite",
    Diorite = "diorite",
    Andesite = "andesite",
    Tuff = "tuff",
    Calcite = "calcite",

    Grass = "grass_block",
    SnowyGrass = "grass_block[snowy=true]",
    Dirt = "dirt",
    CoarseDirt = "coarse_dirt",
    Podzol = "podzol",
    Mud = "mud",
    Clay = "clay",
    Sand = "sand",
    Sandstone = "sandstone",
    RedSand = "red_sand",
    RedSandstone = "red_sandstone",
    Gravel = "gravel",
    SnowLayer = "snow",
    Snow = "snow_block",
    PackedIce = "packed_ice",
    Terracotta = "terracotta",
    OrangeTerracotta = "orange_terracotta",
    YellowTerracotta = "yellow_terracotta",
    RedTerracotta = "red_terracotta",
    BrownTerracotta = "brown_terracotta",
    WhiteTerracotta = "white_terracotta",

    CoalOre = "coal_ore",
    DeepslateCoalOre = "deepslate_coal_ore",
    IronOre = "iron_ore",
    DeepslateIronOre = "deepslate_iron_ore",
    CopperOre = "copper_ore",
    DeepslateCopperOre = "deepslate_copper_ore",
    GoldOre = "gold_ore",
    DeepslateGoldOre = "deepslate_gold_ore",
    RedstoneOre = "redstone_ore",
    DeepslateRedstoneOre = "deepslate_redstone_ore",
    LapisOre = "lapis_ore",
    DeepslateLapisOre = "deepslate_lapis_ore",
    DiamondOre = "diamond_ore",
    DeepslateDiamondOre = "deepslate_diamond_ore",
    EmeraldOre = "emerald_ore",

    // Minecraft lets leaves decay at their default distance, which is 7.
    OakLog = "oak_log",
    OakLeaves = "oak_leaves[distance=1]",
    BirchLog = "birch_log",
    BirchLeaves = "birch_leaves[distance=1]",
    SpruceLog = "spruce_log",
    SpruceLeaves = "spruce_leaves[distance=1]",
    JungleLog = "jungle_log",
    JungleLeaves = "jungle_leaves[distance=1]",
    AcaciaLog = "acacia_log",
    AcaciaLeaves = "acacia_leaves[distance=1]",
    DarkOakLog = "dark_oak_log",
    DarkOakLeaves = "dark_oak_leaves[distance=1]",
    CherryLog = "cherry_log",
    CherryLeaves = "cherry_leaves[distance=1]",

    ShortGrass = "short_grass",
    TallGrass = "tall_grass",
    TallGrassTop = "tall_grass[half=upper]",
    Fern = "fern",
    DeadBush = "dead_bush",
    Dandelion = "dandelion",
    Poppy = "poppy",
    Cornflower = "cornflower",
    OxeyeDaisy = "oxeye_daisy",
    Allium = "allium",
    BlueOrchid = "blue_orchid",
    LilyOfTheValley = "lily_of_the_valley",
    PinkPetals = "pink_petals[flower_amount=3]",
    SweetBerryBush = "sweet_berry_bush[age=3]",
    BrownMushroom = "brown_mushroom",
    Melon = "melon",
    Cactus = "cactus",
    Bamboo = "bamboo",
    BambooTop = "bamboo[leaves=large,stage=1]",
    SugarCane = "sugar_cane",
    LilyPad = "lily_pad",
    Seagrass = "seagrass",
    KelpPlant = "kelp_plant",
    Kelp = "kelp[age=25]",
    BrainCoral = "brain_coral_block",
    TubeCoral = "tube_coral_block",
    HornCoral = "horn_coral_block",

    Netherrack = "netherrack",
    SoulSand = "soul_sand",
    SoulSoil = "soul_soil",
    Basalt = "basalt",
    Blackstone = "blackstone",
    Magma = "magma_block",
    Glowstone = "glowstone",
    NetherQuartzOre = "nether_quartz_ore",
    NetherGoldOre = "nether_gold_ore",
    AncientDebris = "ancient_debris",
    CrimsonNylium = "crimson_nylium",
    CrimsonStem = "crimson_stem",
    NetherWart = "nether_wart_block",
    CrimsonRoots = "crimson_roots",
    WarpedNylium = "warped_nylium",
    WarpedStem = "warped_stem",
    WarpedWart = "warped_wart_block",
    WarpedRoots = "warped_roots",
    Shroomlight = "shroomlight",
    WeepingVinesPlant = "weeping_vines_plant",
    WeepingVines = "weeping_vines",
    Fire = "fire",
    SoulFire = "soul_fire",

    EndStone = "end_stone",
    Obsidian = "obsidian",
    ChorusStem = "chorus_plant[down=true,up=true]",
    ChorusForkX = "chorus_plant[down=true,east=true,west=true]",
    ChorusForkZ = "chorus_plant[down=true,north=true,south=true]",
    ChorusFromEast = "chorus_plant[up=true,east=true]",
    ChorusFromWest = "chorus_plant[up=true,west=true]",
    ChorusFromNorth = "chorus_plant[up=true,north=true]",
    ChorusFromSouth = "chorus_plant[up=true,south=true]",
    ChorusFlower = "chorus_flower[age=5]",
}

/// The state of each [`Block`].
pub(super) static PALETTE: LazyLock<Vec<BlockState>> = LazyLock::new(|| {
    let state = |spelling| BlockState::vanilla(spelling).expect("terrain uses Minecraft's blocks");
    SPELLINGS.iter().copied().map(state).collect()
});

impl Block {
    #[inline]
    pub(super) fn from_cell(cell: u8) -> Self {
        BLOCKS[usize::from(cell)]
    }

    pub(super) fn state(self) -> BlockState {
        PALETTE[self as usize]
    }

    /// Whether things would fall through it.
    #[inline]
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Air | Self::Water | Self::Lava)
    }

    #[inline]
    pub(super) fn is_foliage(self) -> bool {
        use Block::*;
        matches!(self, OakLeaves | BirchLeaves | SpruceLeaves | JungleLeaves | AcaciaLeaves)
            || matches!(self, DarkOakLeaves | CherryLeaves)
            || matches!(self, NetherWart | WarpedWart | Shroomlight)
    }

    /// What takes this block's place where there is nothing under it.
    pub(super) fn firm(self) -> Self {
        match self {
            Self::Sand => Self::Sandstone,
            Self::RedSand => Self::RedSandstone,
            Self::Gravel => Self::Stone,
            other => other,
        }
    }
}
