//! Cities in running engines.

use chunkloom::{Builder, ChunkPos, Cities, CityProfile, Dimension, Engine, Rule, Spot};

use crate::support::*;

fn with_cities(builder: Builder, seed: i64, dimension: &Dimension, profile: &str) -> Builder {
    let profile = CityProfile::named(profile).unwrap();
    let cities = Cities::new(seed, dimension, profile, None, builder.registry()).unwrap();
    builder.seed(seed).generator(dimension.clone(), cities)
}

/// The digests of some chunks around the first building east of the origin.
async fn downtown(engine: &Engine, dimension: &Dimension) -> Vec<u64> {
    let mut row = (0..500).map(|x| ChunkPos::new(x, 1));
    let middle = row.find(|pos| engine.site(dimension, *pos).unwrap().building.is_some()).unwrap();
    let mut digests = Vec::new();
    for pos in middle.offset(-1, -1).up_to(middle.offset(1, 1)) {
        digests
            .push(guarded(engine.chunk(dimension, pos)).await.unwrap().digest(engine.registry()));
    }
    digests
}

async fn alone(seed: i64, dimension: &Dimension, profile: &str) -> Vec<u64> {
    let world = World::start(with_cities(flat(), seed, dimension, profile)).await;
    let digests = downtown(&world, dimension).await;
    world.shutdown().await.unwrap();
    digests
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_dimensions_generate_at_once_as_each_does_alone() {
    let builder = with_cities(with_cities(flat(), 1, OVERWORLD, "default"), 1, NETHER, "cavern");
    let world = World::start(builder).await;
    let together = tokio::join!(downtown(&world, OVERWORLD), downtown(&world, NETHER));
    assert_eq!(together, (alone(1, OVERWORLD, "default").await, alone(1, NETHER, "cavern").await));
}

#[tokio::test]
async fn opening_worlds_a_b_a_gives_the_same_a_twice() {
    let first = alone(1, OVERWORLD, "default").await;
    for (seed, profile) in [(2, "default"), (1, "space")] {
        assert_ne!(alone(seed, OVERWORLD, profile).await, first);
        assert_eq!(alone(1, OVERWORLD, "default").await, first);
    }
}

#[tokio::test]
async fn a_reload_takes_edited_assets_and_keeps_the_old_ones_if_they_are_not_valid() {
    let (folder, builder) = (tempfile::tempdir().unwrap(), flat());
    let profile = CityProfile::named("space").unwrap();
    let cities =
        Cities::new(0, OVERWORLD, profile, Some(folder.path()), builder.registry()).unwrap();
    let world = World::start(builder.generator(Dimension::OVERWORLD, cities)).await;
    let before = downtown(&world, OVERWORLD).await;

    std::fs::create_dir(folder.path().join("styles")).unwrap();
    let style = include_str!("../../src/worldgen/cities/assets/builtin/styles/default.toml");
    let pave = |block: &str| {
        let edited = style.replace("gray_concrete", block);
        std::fs::write(folder.path().join("styles/default.toml"), edited).unwrap();
    };
    pave("gold_blok");
    let refusal = world.reload_assets().await.unwrap_err().to_string();
    assert!(refusal.contains("default.toml") && refusal.contains("gold_block"), "{refusal}");
    world.clear_caches().await.unwrap();
    assert_eq!(downtown(&world, OVERWORLD).await, before);

    pave("gold_block");
    world.reload_assets().await.unwrap();
    assert_ne!(downtown(&world, OVERWORLD).await, before);
}

#[tokio::test]
async fn ticks_change_nothing_that_was_generated() {
    for (seed, profile) in
        [(2, "default"), (3, "floating"), (4, "cavern"), (5, "space"), (6, "sphere")]
    {
        let builder =
            Engine::builder().rules([Rule::Water, Rule::FallingBlocks, Rule::Plants]).world(|it| {
                it.view_distance = 4;
                it.simulation_distance = 4;
                it.random_tick_speed = 256;
            });
        let world = World::start(with_cities(builder, seed, OVERWORLD, profile)).await;
        let mut row = (0..500).map(|x| ChunkPos::new(-x, -4));
        let middle = row.find(|pos| world.site(OVERWORLD, *pos).unwrap().is_park).unwrap();
        let digests = async || {
            let mut digests = Vec::new();
            for pos in middle.offset(-3, -3).up_to(middle.offset(3, 3)) {
                digests.push(
                    guarded(world.chunk(OVERWORLD, pos)).await.unwrap().digest(world.registry()),
                );
            }
            digests
        };
        let generated = digests().await;
        let at = middle.block(8, 0, 8);
        world.join("ann", OVERWORLD, Spot::surface(at.x.into(), at.z.into())).await.unwrap();
        world.step(60).await.unwrap();
        assert_eq!(digests().await, generated, "{profile}");
    }
}
