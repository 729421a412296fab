//! The built-in rules. They are handlers and systems like any game's, and see only a `Context`.

mod falling;
mod mob_motion;
mod mobs;
mod plants;
mod water;

use chunkloom_actors::sim::game::Game;

pub use self::mobs::MOB;
use crate::{BlockState, EntityKind, Error};

/// A built-in rule, for [`Builder::rules`](crate::Builder::rules).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Water spreads 7 blocks, falls, and drains when its source goes.
    Water,
    /// Sand and gravel fall, a block a tick.
    FallingBlocks,
    /// Grass spreads to dirt and dies under cover, and crops grow.
    Plants,
    /// Entities of the kind [`MOB`] spawn around players, wander, fall, collide, push each other,
    /// and despawn when their player has gone.
    Mobs,
}

impl Rule {
    /// Every built-in rule, as the command line runs them.
    pub const ALL: &[Self] = &[Self::Water, Self::FallingBlocks, Self::Plants, Self::Mobs];

    pub(crate) fn entity_kind(self) -> Option<EntityKind> {
        (self == Self::Mobs).then_some(MOB)
    }

    pub(crate) fn install(self, game: &mut Game) -> Result<(), Error> {
        match self {
            Self::Water => {
                let water = water::Water::new()?;
                let flow = Box::new(move |pos, state, context: &mut crate::Context<'_>| {
                    water.flow(pos, state, context);
                });
                game.on_scheduled_tick("water", Some(water::DELAY_TICKS), flow)
            }
            Self::FallingBlocks => falling::BLOCKS.iter().try_for_each(|block| {
                game.on_scheduled_tick(block, Some(1), Box::new(falling::fall))
            }),
            Self::Plants => {
                let (grass, find_work) = (Box::new(plants::grass()?), plants::find_grass_work()?);
                game.on_random_tick_near("grass_block", grass, find_work)?;
                let mut crops = plants::CROPS.iter();
                crops.try_for_each(|crop| game.on_random_tick(crop, Box::new(plants::crop())))
            }
            Self::Mobs => {
                game.add_entity_system(Box::new(mobs::Spawning))?;
                game.add_entity_system(Box::new(mob_motion::Motion(water::Water::new()?)))
            }
        }
    }
}

fn states<const N: usize>(names: [&str; N]) -> Result<[BlockState; N], Error> {
    let mut states = [BlockState::AIR; N];
    for (state, name) in states.iter_mut().zip(names) {
        *state = BlockState::vanilla(name)?;
    }
    Ok(states)
}
