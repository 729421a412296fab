//! Vines on outer walls. They often hang in the next chunk, so they are a feature.

use super::Version;
use super::assets::STOREY;
use super::compass::Side;
use super::fixed_blocks::FixedBlocks;
use super::settle;
use crate::{Feature, FeatureContext, GenerateError};

/// How far in from a chunk's edge a wall is looked for.
const DEEPEST_WALL: i32 = 3;

pub(super) struct Vines {
    /// That one starts in a column of a storey.
    pub(super) chance: f64,
    pub(super) version: Version,
}

impl Feature for Vines {
    fn name(&self) -> &str {
        "vines"
    }

    fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError> {
        let (chunk, registry) = (context.pos(), context.registry());
        let site = context.site(chunk);
        let (Some(building), Some(ground)) = (&site.building, site.ground_y) else { return Ok(()) };
        let is_own = |it: crate::ChunkPos| {
            (building.first.x..=building.last.x).contains(&it.x)
                && (building.first.z..=building.last.z).contains(&it.z)
        };
        let chance = self.chance * if building.is_ruin { 4.0 } else { 1.0 };
        for side in Side::ALL.into_iter().filter(|side| !is_own(side.from(chunk, 1))) {
            // A neighbour's rooms may be right behind the wall.
            let neighbour = context.site(side.from(chunk, 1)).building;
            let lowest = neighbour.map_or(ground, |it| it.top_y.max(ground)) + 1;
            for (storey, x) in
                (1..=building.floors as i32).flat_map(|storey| (0..16).map(move |x| (storey, x)))
            {
                if !context.random().chance(chance) {
                    continue;
                }
                let top = ground + STOREY * storey - context.random().between(0, STOREY - 1);
                let at = |y, depth| {
                    let (x, z) = side.turn(x, depth);
                    chunk.block(x, y, z)
                };
                let Some(depth) =
                    (0..=DEEPEST_WALL).find(|it| !context.block(at(top, *it)).is_air())
                else {
                    continue;
                };
                let bottom = lowest.max(top - context.random().between(2, 9));
                for y in (bottom..=top).rev() {
                    let wall = context.block(at(y, depth));
                    let holds = match self.version {
                        Version::One => y < top || registry.opacity(wall) == 15,
                        // What is in the way is not known here, so no vine counts on the one above.
                        Version::Two => settle::is_firm_cube(wall, registry),
                    };
                    if !holds {
                        break;
                    }
                    context.set_block_in_air(
                        at(y, depth - 1),
                        FixedBlocks::get().vine(side.opposite()),
                    );
                }
            }
        }
        Ok(())
    }
}
