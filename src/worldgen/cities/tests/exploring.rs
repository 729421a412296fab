//! What makes a city worth exploring: rooms, light, loot, danger, age and variety.

use std::collections::BTreeSet;

use chunkloom_actors::model::light::{Light, chunk_light};

use super::super::assets::{AIR, STOREY};
use super::super::layout::LandUse;
use super::shapes::shape;
use super::*;
use crate::{BlockEntity, Street, Tag};

/// The built-in loot, from the poorest. Any other table is a village's.
const LOOT: [&str; 5] = [
    "abandoned_mineshaft",
    "simple_dungeon",
    "stronghold_corridor",
    "ancient_city",
    "end_city_treasure",
];

/// The chunks of the buildings in the most built-up area near the origin.
fn buildings(fixture: &Fixture, radius: i32) -> Blocks {
    let middle = fixture.best_area(radius, |_, site| usize::from(site.building.is_some()));
    fixture.chunks(
        square(middle, radius)
            .filter(|it| fixture.cities.site(*it).building.is_some_and(|it| it.floors > 0)),
    )
}

fn count(blocks: &Blocks, endings: &[&str]) -> usize {
    let registry = Registry::default();
    let is_wanted: Vec<_> =
        (0..).map_while(|id| registry.state(id)).map(|it| shape(it).is(endings)).collect();
    blocks.all(50..130).filter(|(_, state)| is_wanted[state.id() as usize]).count()
}

#[test]
fn intact_rooms_are_lit_and_furnished_to_fit_their_building() {
    let fixture = Fixture::new(
        "default",
        &[&UNDAMAGED[..], &[("building_chance", 0.7), ("city_chance", 0.05)]].concat(),
    );
    let planner = fixture.cities.planner();
    let blocks = buildings(&fixture, 13);
    let mut contents = BTreeMap::<_, BTreeSet<_>>::new();
    let mut faults = Vec::new();
    for (pos, chunk) in &blocks.0 {
        let LandUse::Building(building) = LocalPlans::new(&planner).lot(*pos).what else {
            continue;
        };
        let mut light = Light::new(std::slice::from_ref(chunk), 1, &fixture.registry);
        light.add_blocks(|_| 0);
        let light = chunk_light(&light, 0, chunk);
        for y in (-building.cellars..building.floors).map(|storey| building.y + STOREY * storey + 1)
        {
            let places = || crate::worldgen::canvas::columns().map(|(x, z)| pos.block(x, y, z));
            let indoors: Vec<_> = places()
                .filter(|at| building.piece(*pos).unwrap().symbol(at.x & 15, y, at.z & 15) == AIR)
                .collect();
            let is_empty = |at: &&BlockPos| chunk.block(**at).unwrap().is_air();
            let is_dark =
                |at: &&BlockPos| light.at(**at).is_some_and(|it| it.block == 0 && it.sky < 15);
            let dark = indoors.iter().filter(is_empty).filter(is_dark).count();
            faults.extend(
                (dark * 20 > indoors.len()).then(|| {
                    format!("{} has {dark} dark places at {:?}", building.name, indoors[0])
                }),
            );
            let added = indoors
                .iter()
                .filter(|at| !is_empty(at))
                .map(|at| shape(chunk.block(*at).unwrap()).name.clone());
            contents
                .entry(building.name.clone())
                .or_default()
                .extend(added.filter(|_| y > building.y));
        }
    }
    assert_no_faults(&faults);
    let has = |building: &str, ending| contents[building].iter().any(|it| it.ends_with(ending));
    assert!(
        has("tenement", "_bed")
            && has("tenement", "smoker")
            && !has("tenement", "smooth_quartz_slab")
    );
    assert!(has("office", "smooth_quartz_slab") && !has("office", "smoker"));
    assert!(has("library", "lectern") && has("warehouse", "anvil"));
}

#[test]
fn loot_gets_better_with_depth_and_beside_spawners() {
    let numbers = [
        &UNDAMAGED[..],
        &[("building_chance", 0.7), ("max_cellars", 4.0), ("railway_spacing", 0.0)],
    ]
    .concat();
    let fixture = Fixture::new("default", &numbers);
    let mut worths = BTreeMap::<_, Vec<_>>::new();
    for (pos, chunk) in &buildings(&fixture, 8).0 {
        let street = fixture.cities.site(*pos).ground_y.unwrap();
        let storey = |at: BlockPos| (at.y - street).div_euclid(STOREY);
        let spawners: Vec<_> = chunk
            .block_entities()
            .filter(|it| it.1.id == "minecraft:mob_spawner")
            .map(|it| storey(it.0))
            .collect();
        for (at, entity) in chunk.block_entities().filter(|it| storey(it.0) <= 0) {
            let Some(Tag::String(table)) = entity.data.get("LootTable") else { continue };
            let worth = LOOT.iter().position(|it| table.ends_with(it)).map_or(0, |index| index + 1);
            worths
                .entry((-storey(at), spawners.contains(&storey(at))))
                .or_default()
                .push(worth as f64);
        }
    }
    let mean = |depth, is_guarded| {
        let all = &worths[&(depth, is_guarded)];
        all.iter().sum::<f64>() / all.len() as f64
    };
    for depth in 1..=3 {
        assert!(
            mean(depth - 1, false) < mean(depth, false) && mean(depth, false) < mean(depth, true),
            "{depth}: {worths:?}"
        );
    }
}

#[test]
fn the_profile_says_how_many_chests_have_loot_and_how_many_storeys_have_spawners() {
    let entities = |loot, spawners| -> Vec<BlockEntity> {
        let fixture = Fixture::new("space", &[("loot_chance", loot), ("spawner_chance", spawners)]);
        buildings(&fixture, 4)
            .0
            .values()
            .flat_map(|chunk| chunk.block_entities().map(|it| it.1.clone()))
            .collect()
    };
    let with = |all: &[BlockEntity], key| all.iter().filter(|it| it.data.contains_key(key)).count();
    let (bare, rich) = (entities(0.0, 0.0), entities(1.0, 1.0));
    assert_eq!((with(&bare, "LootTable"), with(&bare, "SpawnData")), (0, 0));
    assert!(
        with(&bare, "Items") > 20 && with(&rich, "LootTable") > 20 && with(&rich, "SpawnData") > 10
    );
    let spawner = rich.iter().find(|it| it.id == "minecraft:mob_spawner").unwrap();
    let Tag::Compound(data) = &spawner.data["SpawnData"] else { panic!("{spawner:?}") };
    let Tag::Compound(mob) = &data["entity"] else { panic!("{spawner:?}") };
    assert!(matches!(&mob["id"], Tag::String(id) if id.starts_with("minecraft:")));
    assert_eq!(spawner.data["SpawnCount"], Tag::Short(4));
}

#[test]
fn age_moves_rubble_collapse_overgrowth_and_broken_glass_together() {
    let signs = |age| {
        let fixture = Fixture::new("default", &[("age", age), ("city_chance", 0.05)]);
        let middle = fixture.best_area(4, |_, site| usize::from(site.is_city()));
        let blocks =
            fixture.chunks(square(middle, 4).filter(|it| fixture.cities.site(*it).is_city()));
        let ruins = fixture
            .sites(30)
            .filter(|it| it.1.building.as_ref().is_some_and(|it| it.is_ruin))
            .count();
        let glass = count(&blocks, &["glass", "glass_pane"]);
        [
            count(&blocks, &["mossy_cobblestone"]),
            ruins,
            count(&blocks, &["vine", "moss_carpet"]),
            usize::MAX - glass,
        ]
    };
    let [kept, usual, abandoned] = [0.0, 0.5, 1.0].map(signs);
    assert_eq!(kept[1], 0);
    assert!(
        (0..4).all(|sign| kept[sign] < usual[sign] && usual[sign] < abandoned[sign]),
        "{kept:?} {usual:?} {abandoned:?}"
    );
}

#[test]
fn no_two_neighbouring_buildings_have_one_design() {
    // Roads that are far apart let buildings meet across the borders of districts.
    let fixture = Fixture::new(
        "default",
        &[
            ("building_chance", 0.8),
            ("city_chance", 0.05),
            ("road_spacing", 7.0),
            ("multi_min", 5.0),
        ],
    );
    let buildings: BTreeMap<_, _> = fixture
        .sites(40)
        .filter_map(|(pos, site)| Some((pos, site.building.filter(|it| it.floors > 0)?)))
        .collect();
    let mut pairs = 0;
    for (pos, building) in &buildings {
        for other in square(*pos, 1)
            .filter_map(|it| buildings.get(&it))
            .filter(|it| it.first != building.first)
        {
            assert_ne!(building.name, other.name, "at {pos}");
            pairs += 1;
        }
    }
    assert!(pairs > 1000, "{pairs}");
}

#[test]
fn most_main_roads_that_a_river_cuts_have_a_bridge() {
    let (mut gaps, mut bridged) = (0, 0);
    for seed in 1..4 {
        let fixture = Fixture::seeded(seed, "default", &[("city_chance", 0.03)]);
        let planner = fixture.cities.planner();
        let site = |x, z| fixture.cities.site(ChunkPos::new(x, z));
        for (x, z) in (-12..12).flat_map(|road| (-60..60).map(move |z| (road * 5, z))) {
            let Some(length) =
                (1..=5).find(|it| site(x, z + it).is_city()).filter(|_| site(x, z).is_city())
            else {
                continue;
            };
            let is_wet = |step| {
                planner.world.landscape.ground(x * 16 + 8, (z + step) * 16 + 8).is_under_water
            };
            if (1..length).any(is_wet) {
                gaps += 1;
                bridged += usize::from(
                    (1..length).all(|step| site(x, z + step).street == Some(Street::Bridge)),
                );
            }
        }
    }
    assert!(gaps > 20 && bridged * 10 >= gaps * 8, "{bridged} of {gaps}");
}
