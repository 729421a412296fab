//! Grass and crops, which change in random ticks.

use chunkloom_actors::model::{Subchunk, raw};
use chunkloom_actors::sim::game::{BlockHandler, WorkExtent, WorkTest};

use super::states;
use super::water::Water;
use crate::{BlockPos, BlockState, Chunk, Context, Error, Registry};

pub(super) const CROPS: [&str; 4] = ["wheat", "carrots", "potatoes", "beetroots"];
const SPREAD_TRIES: usize = 4;

fn covers(above: BlockState, registry: &Registry, water: &Water) -> bool {
    !above.is_air() && (registry.opacity(above) == 15 || water.is(above))
}

/// Grass dies under an opaque block or water, and otherwise spreads to bare dirt nearby.
pub(super) fn grass() -> Result<impl BlockHandler, Error> {
    let [grass, dirt] = states(["grass_block", "dirt"])?;
    let water = Water::new()?;
    Ok(move |pos: BlockPos, _: BlockState, context: &mut Context<'_>| {
        let is_covered = |context: &Context<'_>, pos: BlockPos| {
            context
                .block(pos.offset(0, 1, 0))
                .is_some_and(|it| covers(it, context.registry(), &water))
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

/// [`grass`] does something only to grass that is covered, and beside dirt that is not.
pub(super) fn find_grass_work() -> Result<WorkTest, Error> {
    let grass = states(["grass_block[snowy=false]", "grass_block[snowy=true]"])?;
    let [dirt] = states(["dirt"])?;
    let water = Water::new()?;
    Ok(Box::new(move |chunk: &Chunk, registry: &Registry| {
        let (subchunks, sky) = (raw::subchunks(chunk), Subchunk::uniform(BlockState::AIR));
        let mut work = WorkExtent::Nowhere;
        for (own, next) in subchunks.iter().zip(subchunks[1..].iter().copied().chain([&sky])) {
            raw::likely_cells(own, |state| grass.contains(&state) || state == dirt).for_each(
                |cell| {
                    let soil = own.get(cell);
                    let above =
                        if cell < 15 * 256 { own.get(cell + 256) } else { next.get(cell % 256) };
                    if grass.contains(&soil) && covers(above, registry, &water) {
                        work = work.max(WorkExtent::Within);
                    } else if soil == dirt && above != dirt && !covers(above, registry, &water) {
                        work = work.max(WorkExtent::around(cell));
                    }
                },
            );
        }
        work
    }))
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
