//! How mobs come and go.
//!
//! Each player has mobs of its own, so the cap is per player and no region's size shows in it.

use serde::{Deserialize, Serialize};

use crate::{Context, Data, DataMap, Entity, EntityId, EntityKind, EntitySystem, Position};

/// The kind of the built-in mobs. One that is spawned with no data never despawns.
pub const MOB: EntityKind = EntityKind::new("chunkloom:mob");

/// Enough to see the whole of the longest leash.
pub(super) const REACH: u32 = 5;
const LONGEST_LEASH_BLOCKS: f64 = 64.0;
const OWNED_CHECK_TICKS: u64 = 10;
const MOST_SPAWNS_PER_CHECK: usize = 32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Mob {
    /// The player that it spawned for, without whom it despawns.
    pub(super) owner: Option<EntityId>,
    /// The tick in which it last looked for its owner.
    pub(super) checked_tick: u64,
    /// Blocks a tick, along x and z.
    pub(super) heading: [f64; 2],
    pub(super) heading_ticks: u32,
    /// Blocks a tick.
    pub(super) fall_speed: f64,
}

impl Data for Mob {
    const KEY: &'static str = "chunkloom:mob";
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct OwnedMobs {
    mobs: Vec<EntityId>,
    /// The latest mobs that were left behind in a teleport. They have been replaced, so they go
    /// if the player meets them again.
    strays: Vec<EntityId>,
}

impl Data for OwnedMobs {
    const KEY: &'static str = "chunkloom:herd";
}

/// Whether this is one of the ticks, spread by id, in which `entity` does a periodic thing.
pub(super) fn is_turn(entity: &Entity, context: &Context<'_>, period_ticks: u64) -> bool {
    context.tick().wrapping_add(entity.id().as_u128() as u64).is_multiple_of(period_ticks)
}

/// Has `owner` despawn `mob` if it has been replaced. A player remembers only its latest strays, so
/// a mob that has lain still for a while must ask. False if the queue is full.
pub(super) fn check_with_owner(mob: EntityId, owner: EntityId, context: &mut Context<'_>) -> bool {
    let dismiss = move |player: &mut Entity, context: &mut Context<'_>| {
        if !player.data().get::<OwnedMobs>().is_some_and(|owned| owned.mobs.contains(&mob)) {
            context.despawn(mob);
        }
    };
    context.on_entity(owner).run(dismiss).is_ok()
}

pub(super) struct Spawning;

impl EntitySystem for Spawning {
    fn name(&self) -> &str {
        "mob spawning"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn reach(&self) -> u32 {
        REACH
    }

    fn tick(&self, player: &mut Entity, context: &mut Context<'_>) {
        let cap = context.settings().mobs_per_player as usize;
        if cap == 0 || !is_turn(player, context, OWNED_CHECK_TICKS) {
            return;
        }
        let simulated_blocks = f64::from(context.settings().simulation_distance) * 16.0;
        let leash_blocks = simulated_blocks.clamp(16.0, LONGEST_LEASH_BLOCKS);
        let (owner, center) = (player.id(), player.position());
        let OwnedMobs { mobs, strays } = player.data_mut().get_or_default();
        strays.retain(|stray| !context.despawn(*stray));
        mobs.retain(|mob| match context.entity(*mob).map(|mob| mob.position) {
            Some(at) if (at.x - center.x).abs().max((at.z - center.z).abs()) <= leash_blocks => {
                true
            }
            Some(_) => !context.despawn(*mob),
            None => {
                strays.push(*mob);
                false
            }
        });
        strays.drain(..strays.len().saturating_sub(2 * cap));
        for _ in 0..cap.saturating_sub(mobs.len()).min(MOST_SPAWNS_PER_CHECK) {
            mobs.extend(spawn_near(center, leash_blocks * 0.75, owner, context));
        }
    }
}

fn spawn_near(
    center: Position,
    range_blocks: f64,
    owner: EntityId,
    context: &mut Context<'_>,
) -> Option<EntityId> {
    let mut offset = || (context.random().unit() * 2.0 - 1.0) * range_blocks;
    let mut block = Position::new(center.x + offset(), 0.0, center.z + offset()).block();
    let (top, _) =
        context.top_block(block.x, block.z).filter(|_| context.is_simulated(block.chunk()))?;
    block.y = top + 1;
    let mob = Mob { owner: Some(owner), checked_tick: context.tick(), ..Mob::default() };
    let data = DataMap::default().with(mob);
    context.spawn(MOB, block.foot(), data).ok()
}
