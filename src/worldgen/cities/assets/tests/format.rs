//! What valid files mean.

use super::{load, part};
use crate::worldgen::cities::Version;
use crate::worldgen::cities::assets::{AIR, Assets, Files, KEEP, Pinned, Variant, WALL};
use crate::{BlockState, ChunkPos, Registry, Tag};

fn state(text: &str) -> BlockState {
    BlockState::vanilla(text).unwrap()
}

/// What a palette makes of `value`.
fn variant(value: &str) -> Variant {
    let palette = format!("inherit = 'common'\nblocks.'#' = {value}");
    let assets = load(&[("palettes/p", &palette), ("styles/s", "palettes.p = 1")]).unwrap();
    let palette = assets.styles["s"].palettes.pick(0).unwrap();
    palette.materials[usize::from(WALL)].as_ref().unwrap().pick(0).unwrap().clone()
}

#[test]
fn the_example_in_the_docs_loads() {
    let blocks = include_str!("../../../../../docs/city-assets.md").split("```toml\n# ").skip(1);
    let files: Files = blocks
        .filter_map(|block| block.split_once("```")?.0.split_once('\n'))
        .map(|(path, text)| (path.to_owned(), text.to_owned()))
        .collect();
    let assets = Assets::load(&files, Version::LATEST, &Registry::default()).unwrap();
    assert_eq!((files.len(), assets.pins[0].chunk), (7, ChunkPos::new(2, -1)));
    let Pinned::Building(design, palette) = &assets.pins[0].what else { panic!("no building") };
    let layers = &design.grid.pieces[0].grounds.pick(0).unwrap().layers;
    assert_eq!((layers.len(), &layers[1][5 * 16 + 2..][..3]), (6, &[KEEP, WALL, AIR][..]));
    assert_eq!(palette.damaged[&state("bricks")], state("cobblestone"));
    assert_eq!(assets.styles["village"].buildings.0.len(), 3);
}

#[test]
fn states_turn_clockwise() {
    let cases = [
        ("oak_stairs[facing=west,shape=inner_left]", "oak_stairs[facing=north,shape=inner_left]"),
        ("oak_log[axis=x]", "oak_log[axis=z]"),
        ("oak_sign[rotation=14]", "oak_sign[rotation=2]"),
        ("vine[north=true,west=true]", "vine[east=true,north=true]"),
        ("rail[shape=north_east]", "rail[shape=south_east]"),
        ("rail[shape=east_west]", "rail[shape=north_south]"),
        ("rail[shape=ascending_south]", "rail[shape=ascending_west]"),
        ("crafter[orientation=up_north]", "crafter[orientation=up_east]"),
        ("oak_leaves", "oak_leaves[persistent=true]"),
    ];
    for (before, after) in cases {
        assert_eq!(variant(&format!("'{before}'")).states[1], state(after), "{before}");
    }
}

#[test]
fn fences_and_walls_connect() {
    let fence = variant("'oak_fence'").connected.unwrap();
    assert_eq!(fence[0b0011], state("oak_fence[north=true,east=true]"));
    let wall = variant("'brick_wall'").connected.unwrap();
    assert_eq!(wall[0b1010], state("brick_wall[east=low,west=low,up=false]"));
    assert_eq!(wall[0b0100], state("brick_wall[south=low,up=true]"));
    assert!(variant("'vine'").connected.is_none());
}

#[test]
fn chests_and_signs_have_block_entities() {
    let chest =
        variant("{ block = 'chest', loot = 'chests/igloo_chest' }").entities.unwrap()[0].clone();
    assert_eq!(chest.id, "minecraft:chest");
    assert_eq!(chest.data["LootTable"], Tag::String("minecraft:chests/igloo_chest".into()));
    let sign =
        variant("{ block = 'oak_wall_sign', text = ['a \"b\"'] }").entities.unwrap()[0].clone();
    let Tag::Compound(front) = &sign.data["front_text"] else { panic!("no front") };
    let lines = [r#""a \"b\"""#, r#""""#, r#""""#, r#""""#].map(|it| Tag::String(it.into()));
    assert_eq!((&*sign.id, &front["messages"]), ("minecraft:sign", &Tag::List(lines.into())));
    assert_eq!(variant("'red_bed'").entities.unwrap()[0].id, "minecraft:bed");
    assert!(variant("'piston_head'").entities.is_none());
}

#[test]
fn a_style_changes_what_it_inherits() {
    let style = "inherit = 'desert'\nbuildings.office = 0\nparks.p = 7\nroadworks.road = 'mud'";
    let assets = load(&[("styles/s", style), ("parts/p", &part("#", 1))]).unwrap();
    let (heir, parent) = (&assets.styles["s"], &assets.styles["desert"]);
    assert_eq!(heir.buildings.0.len(), parent.buildings.0.len() - 1);
    assert_eq!(heir.parks.0.len(), parent.parks.0.len() + 1);
    assert_eq!((heir.parent.as_deref(), heir.biomes.len()), (Some("desert"), 0));
    assert_eq!(heir.roadworks.road.pick(0).unwrap().states[0], state("mud"));
    assert_eq!(heir.roadworks.post.pick(0).unwrap().states[0], state("sandstone_wall"));
}
