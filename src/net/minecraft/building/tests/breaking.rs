//! What goes with a block that is broken.

use super::scene::{EAST, NORTH, Scene, at, click, floor};
use crate::{BlockState, Face};

#[test]
fn air_fluids_and_unloaded_places_cannot_be_broken() {
    let mut scene = Scene::with(&[([1, 0, 0], "water"), ([2, 0, 0], "lava[level=2]")]);
    for x in [0, 1, 2, 16] {
        assert_eq!(scene.destroy([x, 0, 0]), None);
    }
}

#[test]
fn water_outlasts_what_stood_in_it() {
    let mut scene = Scene::with(&[
        ([0, 0, 0], "oak_slab[waterlogged=true]"),
        ([2, 0, 0], "kelp_plant"),
        ([2, 1, 0], "kelp_plant"),
        ([2, 2, 0], "kelp"),
    ]);
    scene.destroy([0, 0, 0]);
    scene.assert([0, 0, 0], "water");
    scene.destroy([2, 1, 0]);
    scene.assert([2, 0, 0], "kelp");
    scene.assert([2, 2, 0], "water");
}

#[test]
fn either_half_takes_the_other_with_it() {
    for (item, other) in [("oak_door", [0, 1, 0]), ("lilac", [0, 1, 0]), ("red_bed", [1, 0, 0])] {
        for halves in [[[0, 0, 0], other], [other, [0, 0, 0]]] {
            let mut scene = Scene::with(&[([0, -1, 0], "dirt")]);
            scene.place(item, floor(0, 0, EAST));
            let expected = halves.map(|pos| (at(pos), BlockState::AIR));
            assert_eq!(scene.destroy(halves[0]), Some(expected.to_vec()));
        }
    }
}

#[test]
fn replacing_half_of_tall_grass_removes_the_rest() {
    let mut scene = Scene::with(&[([0, -1, 0], "dirt")]);
    scene.place("tall_grass", floor(0, 0, NORTH));
    assert_eq!(scene.place("red_carpet", click([0, 1, 0], Face::Up)), None);
    scene.place("stone", click([0, 0, 0], Face::East));
    scene.assert([0, 1, 0], "air");
}

#[test]
fn all_that_a_block_held_goes_with_it() {
    let mut scene = Scene::with(&[([0, 5, 0], "stone")]);
    let items = [
        ("oak_door", Face::Up),
        ("lantern", Face::Down),
        ("torch", Face::North),
        ("ladder", Face::South),
        ("oak_sign", Face::West),
        ("vine", Face::East),
    ];
    for (item, face) in items {
        scene.place(item, click([0, 5, 0], face)).unwrap();
    }
    assert_eq!(scene.destroy([0, 5, 0]).unwrap().len(), 8);
    assert!(scene.blocks.values().all(|state| state.is_air()));
}

#[test]
fn a_plant_on_the_wrong_soil_outlasts_changes_beside_it() {
    let mut scene = Scene::with(&[([0, 0, 0], "poppy"), ([1, 0, 0], "stone")]);
    assert_eq!(scene.destroy([1, 0, 0]).unwrap().len(), 1);
}

#[test]
fn a_collapse_is_bounded() {
    let tower: Vec<_> = (0..1_000).map(|y| ([0, y, 0], "red_carpet")).collect();
    assert_eq!(Scene::with(&tower).destroy([0, 0, 0]).unwrap().len(), 513);
}
