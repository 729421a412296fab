//! Vines on outer walls. They often hang in the next chunk, so they are a feature.

use super::assets::STOREY;
use super::compass::Side;
use super::fixed_blocks::FixedBlocks;
use crate::{Feature, FeatureContext, GenerateError};

/// How far in from a chunk's edge a wall is looked for.
const DEEPEST_WALL: i32 = 3;

/// With the chance that one starts in a column of a storey.
pub(super) struct Vines(pub(super) f64);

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
        let chance = self.0 * if building.is_ruin { 4.0 } else { 1.0 };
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
                    if registry.opacity(context.block(at(y, depth))) < 15 && y == top {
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
