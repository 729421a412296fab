//! Blocks that join their neighbours, and part from them again.

use super::super::Click;
use super::scene::{EAST, NORTH, SOUTH, Scene, WEST, click, floor};
use crate::Face;

#[test]
fn stairs_make_corners_and_straighten_again() {
    let mut scene = Scene::default();
    scene.place("oak_stairs", floor(0, 0, NORTH));
    scene.place("stone_stairs", floor(0, -1, WEST));
    scene.assert([0, 0, 0], "oak_stairs[facing=north,shape=outer_left]");
    scene.destroy([0, 0, -1]);
    scene.assert([0, 0, 0], "oak_stairs[facing=north]");
    scene.place("oak_stairs", floor(0, 1, EAST));
    scene.assert([0, 0, 0], "oak_stairs[facing=north,shape=inner_right]");
    scene.place("oak_stairs", floor(1, 0, NORTH));
    scene.assert([0, 0, 0], "oak_stairs[facing=north]");
}

#[test]
fn fences_join_their_own_kind_gates_and_full_faces() {
    let mut scene = Scene::with(&[([0, 0, -1], "nether_brick_fence"), ([0, 0, 1], "mod:gear")]);
    scene.place("oak_fence", floor(0, 0, NORTH));
    scene.place("birch_fence", floor(1, 0, NORTH));
    scene.place("oak_fence_gate", floor(-1, 0, NORTH));
    scene.place("pumpkin", floor(2, 0, NORTH));
    scene.assert([0, 0, 0], "oak_fence[east=true,south=true,west=true]");
    scene.assert([1, 0, 0], "birch_fence[west=true]");
    scene.destroy([0, 0, 0]);
    scene.assert([1, 0, 0], "birch_fence");
}

#[test]
fn an_arm_towards_an_unloaded_chunk_stays() {
    let mut scene = Scene::with(&[([15, 0, 0], "glass_pane[east=true]")]);
    scene.place("iron_bars", floor(14, 0, NORTH));
    scene.assert([15, 0, 0], "glass_pane[east=true,west=true]");
}

#[test]
fn a_straight_wall_has_a_post_only_to_carry_something() {
    let mut scene = Scene::default();
    for x in 0..3 {
        scene.place("brick_wall", floor(x, 0, NORTH));
    }
    scene.assert([0, 0, 0], "brick_wall[east=low,up=true]");
    scene.assert([1, 0, 0], "brick_wall[east=low,west=low,up=false]");
    scene.place("torch", click([1, 0, 0], Face::Up));
    scene.assert([1, 0, 0], "brick_wall[east=low,west=low,up=true]");
    scene.destroy([1, 1, 0]);
    scene.place("stone", click([1, 0, 0], Face::Up));
    scene.assert([1, 0, 0], "brick_wall[east=tall,west=tall,up=false]");
    scene.place("oak_fence_gate", floor(3, 0, NORTH));
    scene.assert([3, 0, 0], "oak_fence_gate[in_wall=true]");
}

#[test]
fn chests_pair_up_and_split_again() {
    let mut scene = Scene::default();
    for x in 0..3 {
        scene.place("chest", floor(x, 0, SOUTH));
    }
    scene.assert([0, 0, 0], "chest[facing=north,type=left]");
    scene.assert([1, 0, 0], "chest[facing=north,type=right]");
    scene.assert([2, 0, 0], "chest[facing=north,type=single]");
    scene.destroy([0, 0, 0]);
    scene.assert([1, 0, 0], "chest[facing=north,type=single]");
}

#[test]
fn sneaking_joins_only_the_clicked_chest() {
    let mut scene = Scene::with(&[([0, 0, 0], "chest")]);
    scene.place("chest", Click { is_sneaking: true, ..floor(1, 0, SOUTH) });
    scene.assert([0, 0, 0], "chest");
    scene.place("chest", Click { is_sneaking: true, ..click([0, 0, 0], Face::West) });
    scene.assert([-1, 0, 0], "chest[facing=north,type=left]");
    scene.assert([0, 0, 0], "chest[facing=north,type=right]");
}

#[test]
fn redstone_wire_is_a_cross_until_it_has_a_neighbour() {
    let mut scene = Scene::with(&[([1, 0, 0], "stone")]);
    scene.place("redstone", floor(0, 0, NORTH));
    scene.assert([0, 0, 0], "redstone_wire[north=side,south=side,east=side,west=side]");
    scene.place("redstone", click([1, 0, 0], Face::Up));
    scene.assert([0, 0, 0], "redstone_wire[east=up,west=side]");
    scene.assert([1, 1, 0], "redstone_wire[east=side,west=side]");
}
