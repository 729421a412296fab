//! What the builder refuses, and the scenario runner on a game's own builder.

use chunkloom::{
    BlockDef, Builder, Context, Dimension, Entity, EntityKind, Error, Flat, RunError, Scenario,
};

use crate::support::*;

#[tokio::test]
async fn each_mistake_is_reported_by_name_when_the_engine_starts() {
    let idle = |_: &mut Entity, _: &mut Context<'_>| ();
    let mistakes: [(Builder, &str); 10] = [
        (flat().threads(0), "threads"),
        (flat().world(|it| it.view_distance = 33), "view_distance"),
        (flat().regions(|it| it.max_dead_fraction = f64::NAN), "max_dead_fraction"),
        (flat().entity_kind(CRATE), "test:crate"),
        (flat().entity_kind(EntityKind::PLAYER), "minecraft:player"),
        (flat().entity_kind(EntityKind::new("bee")), "namespace"),
        (flat().entity_system(Each(EntityKind::new("test:bee"), idle)), "test:bee"),
        (flat().chunk_system(EachChunk(9, |_: &mut Context<'_>| ())), "reaches 9"),
        (flat().on_random_tick("test:typo", |_, _, _| ()), "test:typo"),
        (flat().on_scheduled_tick("stoen", None, |_, _, _| ()), "stoen"),
    ];
    for (builder, hint) in mistakes {
        let error = builder.start().await.expect_err(hint).to_string();
        assert!(error.contains(hint), "{error}");
    }
}

#[test]
fn block_that_is_taken_or_malformed_is_refused() {
    let mut builder = flat();
    builder.register_block(BlockDef::new("test:lamp")).unwrap();
    for def in [
        BlockDef::new("test:lamp"),
        BlockDef::new("lamp"),
        BlockDef::new("test:sun").light(16),
        BlockDef::new("test:dial").property("at", [1, 1]),
    ] {
        assert!(matches!(builder.register_block(def.clone()), Err(Error::Block(_))), "{def:?}");
    }
}

#[tokio::test]
async fn dimension_of_the_games_own_can_be_entered() {
    let moon: Dimension = "test:moon".parse().unwrap();
    let world = World::start(flat().generator(moon.clone(), Flat)).await;
    let ann = world.join("ann", &moon, HOME.foot()).await.unwrap();
    assert_eq!(world.place_of(ann.id()).await, (moon, HOME.foot()));
}

const FUSE: &str = r#"
    duration = "10t"
    world = { view_distance = 1 }
    lod.enabled = false
    players.ann.path = [{ at = "0s", x = 0, z = 0 }]
    events = [
      { at = "1t", do = "set_block", pos = [0, 70, 0], block = "test:fuse" },
      { at = "3t", do = "probe", pos = [0, 70, 0] },
      { at = "4t", do = "probe", pos = [0, 70, 0] },
      { at = "4t", do = "probe", pos = [0, 63, 0] },
    ]
"#;

#[tokio::test]
async fn scenario_plays_on_the_games_own_blocks_rules_and_generator() {
    let mut builder = flat();
    builder.register_block(BlockDef::new("test:fuse")).unwrap();
    let burn = |pos, _, context: &mut Context<'_>| _ = context.set_block(pos, block("glass"));
    let builder = builder.on_scheduled_tick("test:fuse", Some(3), burn);
    let report = guarded(Scenario::from_text(FUSE, &[]).unwrap().run(builder)).await.unwrap();
    let probes: Vec<_> = report.probes.iter().map(|probe| probe.block.as_str()).collect();
    assert_eq!(probes, ["test:fuse", "minecraft:glass", "minecraft:grass_block[snowy=false]"]);
}

#[tokio::test]
async fn scenario_that_needs_a_rule_the_game_lacks_is_refused() {
    let scenario = Scenario::from_text("events = [{ do = 'spawn', pos = [0, 0] }]", &[]).unwrap();
    let refused = scenario.run(flat()).await.unwrap_err();
    assert!(matches!(&refused, RunError::Engine(Error::Setup(text)) if text.contains("Mobs")));
}
