//! Grass and crops, which change in random ticks.

use chunkloom_actors::sim::game::BlockHandler;

use super::states;
use super::water::Water;
use crate::{BlockPos, BlockState, Context, Error};

pub(super) const CROPS: [&str; 4] = ["wheat", "carrots", "potatoes", "beetroots"];
const SPREAD_TRIES: usize = 4;

/// Grass dies under an opaque block or water, and otherwise spreads to bare dirt nearby.
pub(super) fn grass() -> Result<impl BlockHandler, Error> {
    let [grass, dirt] = states(["grass_block", "dirt"])?;
    let water = Water::new()?;
    Ok(move |pos: BlockPos, _: BlockState, context: &mut Context<'_>| {
        let is_covered = |context: &Context<'_>, pos: BlockPos| {
            let above = context.block(pos.offset(0, 1, 0)).filter(|above| !above.is_air());
            above.is_some_and(|above| context.registry().opacity(above) == 15 || water.is(above))
        };
        if is_covered(context, pos) {
            context.set_block(pos, dirt);
            return;
        }
        for _ in 0..SPREAD_TRIES {
            let mut step = || context.random().between(-1, 1);
            let near = pos.offset(step(), step(), step());
            if context.block(near) == Some(dirt) && !is_covered(context, near) {
                context.set_block(near, grass);
            }
        }
    })
}

/// A crop grows by one stage in every third random tick on farmland, and half as fast elsewhere.
pub(super) fn crop() -> impl BlockHandler {
    |pos: BlockPos, state: BlockState, context: &mut Context<'_>| {
        let registry = context.registry();
        let soil = context.block(pos.offset(0, -1, 0)).map(|soil| registry.name(soil));
        let odds = if soil.as_deref() == Some("minecraft:farmland") { 3 } else { 6 };
        let age = registry.property(state, "age").and_then(|age| age.parse::<u8>().ok());
        let older = age.and_then(|age| registry.with(state, "age", &(age + 1).to_string()));
        if let Some(older) = older
            && context.random().below(odds) == 0
        {
            context.set_block(pos, older);
        }
    }
}
