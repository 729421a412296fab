//! Every habitat.

use super::Species::*;
use super::{Habitat, Soil};
use crate::worldgen::blocks::Block::*;

const TURF: Soil = Soil { top: Grass, under: Dirt };
const SAND: Soil = Soil { top: Sand, under: Sandstone };
const MESA: Soil = Soil { top: RedSand, under: Terracotta };
const GRAVEL: Soil = Soil { top: Gravel, under: Gravel };
const ROCK: Soil = Soil { top: Stone, under: Stone };
const SNOW: Soil = Soil { top: Snow, under: Snow };
const END_STONE: Soil = Soil { top: EndStone, under: EndStone };

pub(crate) static WARM_OCEAN: Habitat = Habitat::new("warm_ocean", SAND).plants(&[
    (Seagrass, 120),
    (BrainCoral, 25),
    (TubeCoral, 25),
    (HornCoral, 25),
]);
pub(crate) static LUKEWARM_OCEAN: Habitat =
    Habitat::new("lukewarm_ocean", SAND).patches(Clay).plants(&[(Seagrass, 140), (Kelp, 15)]);
pub(crate) static OCEAN: Habitat =
    Habitat::new("ocean", GRAVEL).patches(Sand).plants(&[(Seagrass, 90), (Kelp, 45)]);
pub(crate) static DEEP_OCEAN: Habitat =
    Habitat::new("deep_ocean", GRAVEL).patches(Clay).plants(&[(Seagrass, 30), (Kelp, 20)]);
pub(crate) static COLD_OCEAN: Habitat =
    Habitat::new("cold_ocean", GRAVEL).plants(&[(Seagrass, 40), (Kelp, 30)]);
pub(crate) static FROZEN_OCEAN: Habitat = Habitat::new("frozen_ocean", GRAVEL).frozen();
pub(crate) static RIVER: Habitat =
    Habitat::new("river", SAND).patches(Clay).plants(&[(Seagrass, 120), (SugarCane, 60)]);
pub(crate) static FROZEN_RIVER: Habitat = Habitat::new("frozen_river", GRAVEL).frozen();
pub(crate) static BEACH: Habitat = Habitat::new("beach", SAND).plants(&[(SugarCane, 15)]);
pub(crate) static SNOWY_BEACH: Habitat = Habitat::new("snowy_beach", SAND).frozen();
pub(crate) static STONY_SHORE: Habitat = Habitat::new("stony_shore", ROCK).patches(Gravel);

pub(crate) static PLAINS: Habitat = Habitat::new("plains", TURF)
    .trees(&[(Oak, 5), (GreatOak, 3)])
    .plants(&[(ShortGrass, 170), (TallGrass, 15), (Poppy, 14)]);
pub(crate) static MEADOW: Habitat = Habitat::new("meadow", TURF)
    .trees(&[(Birch, 4)])
    .plants(&[(ShortGrass, 220), (Cornflower, 50)]);
pub(crate) static FOREST: Habitat = Habitat::new("forest", TURF)
    .trees(&[(Oak, 340), (Birch, 90), (GreatOak, 60)])
    .plants(&[(ShortGrass, 80), (Poppy, 8)]);
pub(crate) static FLOWER_FOREST: Habitat = Habitat::new("flower_forest", TURF)
    .trees(&[(Oak, 90), (Birch, 60), (GreatOak, 20)])
    .plants(&[(Poppy, 200), (ShortGrass, 50)]);
pub(crate) static BIRCH_FOREST: Habitat = Habitat::new("birch_forest", TURF)
    .trees(&[(Birch, 480)])
    .plants(&[(ShortGrass, 90), (LilyOfTheValley, 12)]);
pub(crate) static DARK_FOREST: Habitat = Habitat::new("dark_forest", TURF)
    .trees(&[(DarkOak, 450), (Oak, 120)])
    .plants(&[(ShortGrass, 50), (BrownMushroom, 10)]);
pub(crate) static CHERRY_GROVE: Habitat = Habitat::new("cherry_grove", TURF)
    .trees(&[(Cherry, 170)])
    .plants(&[(PinkPetals, 200), (ShortGrass, 100)]);
pub(crate) static SWAMP: Habitat =
    Habitat::new("swamp", TURF).patches(Mud).trees(&[(SwampOak, 150)]).plants(&[
        (ShortGrass, 100),
        (BlueOrchid, 15),
        (LilyPad, 60),
        (Seagrass, 100),
        (SugarCane, 40),
    ]);
pub(crate) static TAIGA: Habitat = Habitat::new("taiga", TURF).trees(&[(Spruce, 430)]).plants(&[
    (Fern, 90),
    (ShortGrass, 40),
    (SweetBerryBush, 6),
]);
pub(crate) static OLD_GROWTH_SPRUCE_TAIGA: Habitat = Habitat::new("old_growth_spruce_taiga", TURF)
    .patches(Podzol)
    .trees(&[(GreatSpruce, 140), (Spruce, 260)])
    .plants(&[(Fern, 160), (BrownMushroom, 12)]);
pub(crate) static SNOWY_TAIGA: Habitat =
    Habitat::new("snowy_taiga", TURF).frozen().trees(&[(Spruce, 330)]);
pub(crate) static SNOWY_PLAINS: Habitat =
    Habitat::new("snowy_plains", TURF).frozen().trees(&[(Spruce, 6)]);
pub(crate) static JUNGLE: Habitat = Habitat::new("jungle", TURF)
    .trees(&[(GreatJungle, 100), (Jungle, 300), (Bush, 380)])
    .plants(&[(ShortGrass, 200), (Fern, 100), (Melon, 3)]);
pub(crate) static BAMBOO_JUNGLE: Habitat = Habitat::new("bamboo_jungle", TURF)
    .patches(Podzol)
    .trees(&[(GreatJungle, 30), (Bush, 200)])
    .plants(&[(Bamboo, 160), (ShortGrass, 150)]);
pub(crate) static SAVANNA: Habitat = Habitat::new("savanna", TURF)
    .patches(CoarseDirt)
    .trees(&[(Acacia, 45)])
    .plants(&[(ShortGrass, 280), (TallGrass, 40)]);
pub(crate) static DESERT: Habitat =
    Habitat::new("desert", SAND).plants(&[(Cactus, 7), (DeadBush, 6)]);
pub(crate) static BADLANDS: Habitat =
    Habitat::new("badlands", MESA).plants(&[(DeadBush, 14), (Cactus, 3)]);

pub(crate) static WINDSWEPT_HILLS: Habitat = Habitat::new("windswept_hills", TURF)
    .patches(Gravel)
    .trees(&[(Spruce, 40), (Oak, 15)])
    .plants(&[(ShortGrass, 70)]);
pub(crate) static TUNDRA: Habitat =
    Habitat::new("meadow", TURF).patches(Gravel).plants(&[(ShortGrass, 90), (Fern, 20)]);
pub(crate) static BUILT_UP: Habitat =
    Habitat::new("plains", Soil { top: Andesite, under: Stone }).patches(Gravel);
pub(crate) static GROVE: Habitat =
    Habitat::new("grove", TURF).frozen().patches(Snow).trees(&[(Spruce, 260)]);
pub(crate) static SNOWY_SLOPES: Habitat = Habitat::new("snowy_slopes", SNOW).frozen();
pub(crate) static JAGGED_PEAKS: Habitat =
    Habitat::new("jagged_peaks", SNOW).frozen().patches(PackedIce);
pub(crate) static STONY_PEAKS: Habitat = Habitat::new("stony_peaks", ROCK).patches(Calcite);

pub(crate) static NETHER_WASTES: Habitat =
    Habitat::new("nether_wastes", Soil { top: Netherrack, under: Netherrack }).plants(&[(Fire, 4)]);
pub(crate) static CRIMSON_FOREST: Habitat =
    Habitat::new("crimson_forest", Soil { top: CrimsonNylium, under: Netherrack })
        .trees(&[(CrimsonFungus, 300)])
        .plants(&[(CrimsonRoots, 130)]);
pub(crate) static WARPED_FOREST: Habitat =
    Habitat::new("warped_forest", Soil { top: WarpedNylium, under: Netherrack })
        .trees(&[(WarpedFungus, 300)])
        .plants(&[(WarpedRoots, 150)]);
pub(crate) static SOUL_SAND_VALLEY: Habitat =
    Habitat::new("soul_sand_valley", Soil { top: SoulSand, under: SoulSoil })
        .patches(SoulSoil)
        .plants(&[(SoulFire, 6)]);
pub(crate) static BASALT_DELTAS: Habitat =
    Habitat::new("basalt_deltas", Soil { top: Basalt, under: Blackstone })
        .patches(Blackstone)
        .plants(&[(Basalt, 130)]);

pub(crate) static THE_END: Habitat = Habitat::new("the_end", END_STONE);
pub(crate) static END_HIGHLANDS: Habitat =
    Habitat::new("end_highlands", END_STONE).trees(&[(Chorus, 110)]);
pub(crate) static END_MIDLANDS: Habitat = Habitat::new("end_midlands", END_STONE);
pub(crate) static SMALL_END_ISLANDS: Habitat = Habitat::new("small_end_islands", END_STONE);

pub(crate) static WASTELAND: Habitat =
    Habitat::new("badlands", Soil { top: CoarseDirt, under: Dirt })
        .patches(Terracotta)
        .plants(&[(DeadBush, 60)]);
pub(crate) static CAVERN: Habitat =
    Habitat::new("dripstone_caves", Soil { top: Tuff, under: Stone })
        .patches(Podzol)
        .plants(&[(BrownMushroom, 60)]);
