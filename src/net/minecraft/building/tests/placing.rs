//! Where one block goes, and which way round.

use super::super::Click;
use super::scene::{EAST, NORTH, SOUTH, Scene, WEST, at, click, floor};
use crate::{Face, Facing, Vector};

/// What `item` becomes at the origin, when put on the neighbour whose `face` looks at the origin.
#[track_caller]
fn assert_placed(item: &str, face: Face, facing: Facing, expected: &str) {
    let beside = face.beside(at([0, 0, 0]));
    let holder = [-beside.x, -beside.y, -beside.z];
    let mut scene = Scene::with(&[(holder, "dirt")]);
    scene.place(item, Click { facing, ..click(holder, face) });
    scene.assert([0, 0, 0], expected);
}

#[test]
fn grass_is_replaced_and_a_flower_is_not() {
    let mut scene = Scene::with(&[([0, 0, 0], "short_grass"), ([2, 0, 0], "poppy")]);
    scene.place("stone", click([0, 0, 0], Face::East));
    scene.assert([0, 0, 0], "stone");
    assert_eq!(scene.place("stone", floor(2, 0, NORTH)), None);
    scene.place("stone", click([2, 0, 0], Face::East));
    scene.assert([3, 0, 0], "stone");
}

#[test]
fn only_a_source_waterlogs() {
    let mut scene = Scene::with(&[([0, 0, 0], "water"), ([2, 0, 0], "water[level=1]")]);
    scene.place("campfire", floor(0, 0, NORTH));
    scene.place("conduit", floor(2, 0, NORTH));
    scene.assert([0, 0, 0], "campfire[lit=false,waterlogged=true]");
    scene.assert([2, 0, 0], "conduit[waterlogged=false]");
}

#[test]
fn blocks_turn_by_the_player_or_by_the_face() {
    let down = Facing::new(90.0, 80.0);
    assert_placed("oak_log", Face::East, WEST, "oak_log[axis=x]");
    assert_placed("chain", Face::South, NORTH, "chain[axis=z]");
    assert_placed("furnace", Face::Up, down, "furnace[facing=east]");
    assert_placed("furnace", Face::Up, Facing::new(-630.0, 0.0), "furnace[facing=east]");
    assert_placed("piston", Face::Up, down, "piston[facing=up]");
    assert_placed("observer", Face::Up, down, "observer[facing=down]");
    assert_placed("crafter", Face::Up, down, "crafter[orientation=up_west]");
    assert_placed("anvil", Face::Up, NORTH, "anvil[facing=east]");
    assert_placed("repeater", Face::Up, NORTH, "repeater[facing=south]");
    assert_placed("hopper", Face::East, NORTH, "hopper[facing=west]");
    assert_placed("end_rod", Face::Down, NORTH, "end_rod[facing=down]");
    assert_placed("red_shulker_box", Face::East, NORTH, "red_shulker_box[facing=east]");
    assert_placed("rail", Face::Up, EAST, "rail[shape=east_west]");
    assert_placed("oak_leaves", Face::Up, EAST, "oak_leaves[persistent=true]");
    assert_placed("oak_stairs", Face::Down, EAST, "oak_stairs[facing=east,half=top]");
    assert_placed("oak_trapdoor", Face::East, NORTH, "oak_trapdoor[facing=east]");
    assert_placed("oak_trapdoor", Face::Down, NORTH, "oak_trapdoor[facing=south,half=top]");
}

#[test]
fn mounted_blocks_suit_the_floor_the_wall_or_the_ceiling() {
    assert_placed("torch", Face::Up, WEST, "torch");
    assert_placed("soul_torch", Face::East, WEST, "soul_wall_torch[facing=east]");
    assert_placed("oak_sign", Face::Up, Facing::new(45.0, 0.0), "oak_sign[rotation=10]");
    assert_placed("oak_sign", Face::East, WEST, "oak_wall_sign[facing=east]");
    assert_placed("red_banner", Face::East, WEST, "red_wall_banner[facing=east]");
    assert_placed("zombie_head", Face::Up, WEST, "zombie_head[rotation=4]");
    assert_placed("skeleton_skull", Face::East, WEST, "skeleton_wall_skull[facing=east]");
    assert_placed("oak_hanging_sign", Face::Down, WEST, "oak_hanging_sign[rotation=12]");
    let askew = Facing::new(70.0, 0.0);
    assert_placed("oak_hanging_sign", Face::East, askew, "oak_wall_hanging_sign[facing=north]");
    assert_placed("ladder", Face::East, WEST, "ladder[facing=east]");
    assert_placed("ladder", Face::Up, WEST, "air");
    assert_placed("lever", Face::Down, WEST, "lever[face=ceiling,facing=west]");
    assert_placed("oak_button", Face::East, SOUTH, "oak_button[face=wall,facing=east]");
    assert_placed("lantern", Face::Down, WEST, "lantern[hanging=true]");
    assert_placed("vine", Face::East, WEST, "vine[west=true]");
}

#[test]
fn a_torch_stands_on_a_fence_but_not_on_a_bottom_slab() {
    let mut scene = Scene::with(&[([0, 0, 0], "oak_fence"), ([2, 0, 0], "oak_slab")]);
    scene.place("torch", click([0, 0, 0], Face::Up));
    scene.assert([0, 1, 0], "torch");
    assert_eq!(scene.place("torch", click([2, 0, 0], Face::Up)), None);
}

#[test]
fn slabs_merge_from_their_own_face_and_from_a_neighbour() {
    let mut scene = Scene::with(&[([0, 0, 0], "oak_slab[waterlogged=true]")]);
    scene.place("oak_slab", click([0, 0, 0], Face::Up));
    scene.assert([0, 0, 0], "oak_slab[type=double]");
    let high = Click { cursor: Vector::new(1.0, 0.8, 0.5), ..click([0, 0, 0], Face::East) };
    scene.place("oak_slab", high);
    scene.assert([1, 0, 0], "oak_slab[type=top]");
    assert_eq!(scene.place("stone_slab", floor(1, 0, NORTH)), None);
    scene.place("oak_slab", floor(1, 0, NORTH));
    scene.assert([1, 0, 0], "oak_slab[type=double]");
}

#[test]
fn snow_and_candles_stack_up_to_their_limits() {
    let mut scene = Scene::with(&[([0, -1, 0], "grass_block"), ([2, 0, 0], "candle")]);
    scene.place("snow", floor(0, 0, NORTH));
    for _ in 0..8 {
        scene.place("snow", click([0, 0, 0], Face::Up));
        scene.place("candle", click([2, 0, 0], Face::Up));
    }
    scene.assert([0, -1, 0], "grass_block[snowy=true]");
    scene.assert([0, 0, 0], "snow[layers=8]");
    scene.assert([0, 1, 0], "snow[layers=1]");
    scene.assert([2, 0, 0], "candle[candles=4]");
}

#[test]
fn seeds_need_farmland_and_the_harvest_places_nothing() {
    let mut scene = Scene::with(&[([0, -1, 0], "farmland")]);
    assert_eq!(scene.place("wheat", floor(0, 0, NORTH)), None);
    assert_eq!(scene.place("wheat_seeds", floor(1, 0, NORTH)), None);
    scene.place("wheat_seeds", floor(0, 0, NORTH));
    scene.assert([0, 0, 0], "wheat");
    assert_placed("sweet_berries", Face::Up, WEST, "sweet_berry_bush");
    assert_placed("string", Face::Up, WEST, "tripwire");
}

#[test]
fn beds_and_tall_plants_fill_two_places() {
    let mut scene = Scene::with(&[([3, -1, 0], "dirt")]);
    let changes = scene.place("red_bed", floor(0, 0, EAST)).unwrap();
    assert_eq!(changes[0].0, at([0, 0, 0]));
    scene.assert([0, 0, 0], "red_bed[facing=east,part=foot]");
    scene.assert([1, 0, 0], "red_bed[facing=east,part=head]");
    scene.place("peony", floor(3, 0, EAST));
    scene.assert([3, 1, 0], "peony[half=upper]");
    assert_eq!(scene.place("red_bed", floor(2, 0, EAST)), None);
    assert_eq!(scene.place("red_bed", floor(15, 0, EAST)), None);
}

#[test]
fn a_door_needs_room_and_a_floor() {
    let mut scene = Scene::with(&[([0, 1, 0], "stone")]);
    assert_eq!(scene.place("oak_door", floor(0, 0, NORTH)), None);
    assert_eq!(scene.place("oak_door", click([0, 1, 0], Face::East)), None);
}

#[test]
fn a_door_hangs_on_the_clicked_side_unless_it_mirrors_another() {
    let mut scene = Scene::default();
    let on_the_right = |x| Click { cursor: Vector::new(0.9, 1.0, 0.5), ..floor(x, 0, NORTH) };
    scene.place("oak_door", on_the_right(1));
    scene.place("oak_door", on_the_right(0));
    scene.assert([1, 0, 0], "oak_door[facing=north,half=lower,hinge=right]");
    scene.assert([0, 1, 0], "oak_door[facing=north,half=upper,hinge=left]");
}
