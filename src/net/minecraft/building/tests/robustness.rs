//! Every block, every state and absurd input. The scene checks each answer as it applies it.

use super::super::Click;
use super::scene::{NORTH, Scene, at, click, floor};
use crate::block_rules::direction::ALL;
use crate::{BlockDef, BlockState, Face, Facing, Position, Registry, Vector};

fn states() -> Vec<BlockState> {
    let registry = Registry::default();
    (0..).map_while(|id| registry.state(id)).collect()
}

#[test]
fn every_block_can_be_tried_as_an_item_on_every_face() {
    let mut scene = Scene::default();
    let dirt = scene.registry.block("dirt").unwrap();
    let mut names: Vec<_> = states().into_iter().map(|it| scene.registry.name(it)).collect();
    names.dedup();
    assert_eq!(names.len(), 1_060);
    for name in names {
        for face in ALL {
            scene.blocks = [(at([0, 5, 0]), dirt)].into_iter().collect();
            let item = name.trim_start_matches("minecraft:");
            if let Some(changes) = scene.place(item, click([0, 5, 0], face)) {
                assert_eq!(changes[0].0, face.beside(at([0, 5, 0])), "{item}");
            }
        }
    }
}

#[test]
fn every_state_can_be_used_built_on_and_broken() {
    let mut scene = Scene::default();
    assert_eq!(states().len(), 26_684);
    for state in states() {
        scene.blocks = [(at([0, 0, 0]), state)].into_iter().collect();
        scene.operate(click([0, 0, 0], Face::Up));
        scene.place("brick_wall", floor(1, 0, NORTH));
        scene.use_bucket("water_bucket", Position::new(0.5, 2.0, 0.5), Facing::new(0.0, 90.0));
        scene.blocks.insert(at([0, 0, 0]), state);
        scene.destroy([0, 0, 0]);
    }
}

#[test]
fn what_is_no_item_of_a_block_places_nothing() {
    let mut scene = Scene::default();
    let items = ["", "é", "stick", "water_bucket", "air", "lava", "mod:gear", "oak_log[axis=x]"];
    for item in items.into_iter().chain(["wall_torch", "piston_head"]) {
        assert_eq!(scene.place(item, floor(0, 0, NORTH)), None, "{item}");
    }
}

#[test]
fn a_registered_block_is_plain_whatever_its_properties() {
    let mut scene = Scene::default();
    let def = BlockDef::new("mod:oak_door").property("waterlogged", [true, false]);
    scene.blocks.insert(at([0, 0, 0]), scene.registry.register(def).unwrap());
    assert_eq!(scene.destroy([0, 0, 0]), Some(vec![(at([0, 0, 0]), BlockState::AIR)]));
}

#[test]
fn absurd_numbers_do_no_harm() {
    let mut scene = Scene::default();
    for far in [i32::MIN, i32::MAX] {
        assert_eq!(scene.place("oak_door", click([far, -1, far], Face::Up)), None);
        assert_eq!(scene.destroy([0, -1, far]), None);
    }
    for number in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, -1e-30] {
        let facing = Facing::new(number, number);
        let cursor = Vector::new(number.into(), number.into(), number.into());
        for item in ["oak_door", "oak_sign", "piston", "oak_slab"] {
            scene.blocks.clear();
            assert!(scene.place(item, Click { cursor, ..floor(0, 0, facing) }).is_some());
        }
        scene.use_bucket("bucket", Position::default(), facing);
        scene.use_bucket("bucket", Position::default() + cursor, NORTH);
    }
}
