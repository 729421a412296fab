//! The rules of a small survival game. They know nothing of regions, threads or sockets.

pub(crate) mod chests;
pub(crate) mod commands;
pub(crate) mod dungeon;
pub(crate) mod gold;
pub(crate) mod health;
pub(crate) mod land;
pub(crate) mod scores;
mod torches;
pub(crate) mod zombies;

use chunkloom::{Audience, Builder, Dimension, Engine, Error, Player, Spot};

pub(crate) const SPAWN: Spot = Spot::surface(8.5, 8.5);

pub(crate) fn install(builder: Builder) -> Builder {
    builder
        .entity_kind(gold::DROP)
        .entity_kind(zombies::ZOMBIE)
        .entity_system(gold::Welcoming)
        .entity_system(gold::PickingUp)
        .entity_system(zombies::Spawning)
        .entity_system(zombies::Hunting)
        .on_scheduled_tick("torch", Some(1), torches::fall)
        .message::<gold::Newcomer>()
        .message::<gold::Payment>()
        .message::<scores::Kill>()
        .message::<dungeon::Finished>()
        .show::<health::Health>(Audience::Viewers)
        .show::<land::Owner>(Audience::Viewers)
        .show::<scores::Scoreboard>(Audience::Viewers)
        .show::<gold::Purse>(Audience::Owner)
        .dimension_template(dungeon::NAMESPACE, |_| dungeon::Vault)
}

/// Lets a player go on where they left off, unless that was in a dungeon that is gone.
pub(crate) async fn join(engine: &Engine, name: &str, view_distance: u32) -> Result<Player, Error> {
    if let Some(last) = engine.last_seen(name).await? {
        match engine
            .join_with_view_distance(name, &last.dimension, last.position, view_distance)
            .await
        {
            Err(Error::UnknownDimension(_)) => {}
            joined => return joined,
        }
    }
    engine.join_with_view_distance(name, &Dimension::OVERWORLD, SPAWN, view_distance).await
}
