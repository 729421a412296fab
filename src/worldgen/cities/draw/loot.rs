//! What chests hold and spawners spawn, by how dangerous their place is.

use super::Scene;
use super::brush::Brush;
use crate::worldgen::cities::assets::STOREY;
use crate::worldgen::cities::layout::{LandUse, Structure};
use crate::{BlockEntity, Tag};

/// Climbing this many floors is as dangerous as going down one cellar.
const FLOORS_A_LEVEL: i32 = 3;

/// `guarded` are the storeys that have a guard, with 0 for the ground floor.
pub(super) fn fill(scene: &Scene<'_>, guarded: &[i32], brush: &mut Brush<'_, '_>) {
    brush.fill_holders(|pos, mut random, by_danger| {
        let danger = match &scene.lot.what {
            LandUse::Building(building) => danger(building, pos.y, guarded),
            _ => 0,
        };
        let entity = &by_danger[danger.min(by_danger.len() - 1)];
        if !entity.data.contains_key("LootTable") || random.chance(scene.world.profile.loot_chance)
        {
            return entity.clone();
        }
        let mut empty: BlockEntity = entity.clone();
        empty.data = [("Items".to_owned(), Tag::List(Vec::new()))].into();
        empty
    });
}

fn danger(building: &Structure, y: i32, guarded: &[i32]) -> usize {
    let storey = (y - building.y).div_euclid(STOREY);
    let remoteness = if storey < 0 { -storey } else { storey / FLOORS_A_LEVEL };
    remoteness as usize
        + usize::from(guarded.contains(&storey))
        + usize::from(building.crumbles_at.is_some())
}
