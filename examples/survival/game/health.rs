//! Health, which everyone nearby sees, and blows that take it away.

use chunkloom::{Context, Data, Entity, EntityId, Position, Vector};
use serde::{Deserialize, Serialize};

/// Blocks a tick.
const KNOCKBACK: f64 = 0.8;
const EYE_HEIGHT: Vector = Vector::new(0.0, 1.6, 0.0);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Health(pub(crate) u32);

impl Health {
    pub(crate) const FULL: Self = Self(20);
}

impl Data for Health {
    const KEY: &'static str = "survival:health";
}

/// An event, for the clients that play a sound.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hurt(pub(crate) EntityId);

impl Data for Hurt {
    const KEY: &'static str = "survival:hurt";
}

pub(crate) fn is_alive(health: Option<&Health>) -> bool {
    health.is_some_and(|health| health.0 > 0)
}

pub(crate) fn is_in_sight(from: Position, to: Position, context: &Context<'_>) -> bool {
    context.can_see(from + EYE_HEIGHT, to + EYE_HEIGHT)
}

/// Hurts `victim` and knocks it away from `from`. True if this blow has killed it.
pub(crate) fn strike(
    victim: &mut Entity,
    from: Position,
    damage: u32,
    context: &mut Context<'_>,
) -> bool {
    let Some(Health(health @ 1..)) = victim.data_mut().get_mut() else { return false };
    *health = health.saturating_sub(damage);
    let is_dead = *health == 0;
    // A player's client is told, and the moves that it has made meanwhile are ignored.
    let away = Vector { y: 0.0, ..victim.position() - from };
    victim.set_velocity(away.with_length(KNOCKBACK));
    context.announce(victim.position().block(), &Hurt(victim.id())).ok();
    is_dead
}
