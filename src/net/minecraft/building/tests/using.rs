//! Doors, gates, levers and buckets.

use super::super::Click;
use super::scene::{NORTH, SOUTH, Scene, click, floor};
use crate::{Face, Facing, Position};

const EYE: Position = Position::new(0.5, 2.6, 0.5);
const DOWN: Facing = Facing::new(0.0, 90.0);

#[test]
fn a_door_opens_and_closes_as_a_whole() {
    let mut scene = Scene::default();
    scene.place("oak_door", floor(0, 0, NORTH));
    scene.operate(click([0, 1, 0], Face::South));
    scene.assert([0, 0, 0], "oak_door[half=lower,open=true]");
    scene.operate(click([0, 0, 0], Face::South));
    scene.assert([0, 1, 0], "oak_door[half=upper,open=false]");
}

#[test]
fn a_gate_opens_away_from_the_player() {
    let mut scene = Scene::with(&[([0, 0, 0], "oak_fence_gate[facing=north]")]);
    scene.operate(Click { facing: SOUTH, ..click([0, 0, 0], Face::North) });
    scene.assert([0, 0, 0], "oak_fence_gate[facing=south,open=true]");
}

#[test]
fn a_hand_moves_a_lever_but_nothing_of_iron() {
    for name in ["iron_door", "iron_trapdoor", "barrel", "mod:oak_door[open=false]"] {
        assert_eq!(Scene::with(&[([0, 0, 0], name)]).operate(click([0, 0, 0], Face::Up)), None);
    }
    let mut scene = Scene::with(&[([0, 0, 0], "lever")]);
    scene.operate(click([0, 0, 0], Face::Up));
    scene.assert([0, 0, 0], "lever[powered=true]");
}

#[test]
fn a_bucket_pours_beside_the_face_that_it_hits() {
    let mut scene = Scene::with(&[([-3, 2, 0], "stone")]);
    scene.use_bucket("lava_bucket", EYE, Facing::new(90.0, 0.0));
    scene.assert([-2, 2, 0], "lava");
    scene.use_bucket("water_bucket", EYE, Facing::new(0.0, 45.0));
    scene.assert([0, 0, 3], "water");
    assert_eq!(scene.use_bucket("water_bucket", EYE, Facing::new(0.0, 20.0)), None);
    assert_eq!(scene.use_bucket("milk_bucket", EYE, DOWN), None);
}

#[test]
fn buckets_fill_and_drain_a_slab() {
    let mut scene = Scene::with(&[([0, 0, 0], "oak_slab")]);
    scene.use_bucket("water_bucket", EYE, DOWN);
    scene.assert([0, 0, 0], "oak_slab[waterlogged=true]");
    scene.use_bucket("bucket", EYE, DOWN);
    scene.assert([0, 0, 0], "oak_slab");
    assert_eq!(scene.use_bucket("bucket", EYE, DOWN), None);
}

#[test]
fn an_empty_bucket_reaches_through_flowing_water_to_a_source() {
    let mut scene = Scene::with(&[([0, 1, 0], "water[level=8]"), ([0, 0, 0], "water")]);
    scene.use_bucket("bucket", EYE, DOWN);
    scene.assert([0, 0, 0], "air");
    scene.assert([0, 1, 0], "water[level=8]");
}
