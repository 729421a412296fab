//! How mobs wander, fall, collide and push.

use super::mobs::{MOB, Mob, REACH, check_with_owner, is_turn};
use super::water::Water;
use crate::{BlockPos, Context, Entity, EntityId, EntityKind, EntitySystem, Position};

const HALF_WIDTH_BLOCKS: f64 = 0.3;
const HEIGHT_BLOCKS: f64 = 2.0;
/// The speeds are in blocks a tick.
const WALKING_SPEED: f64 = 0.1;
const PUSH_SPEED: f64 = 0.05;
const SWIMMING_SPEED: f64 = 0.1;
const GRAVITY: f64 = 0.08;
const DRAG: f64 = 0.98;
/// Bounds a mob's cost in a heap.
const MOST_PUSHERS: usize = 8;
const OWNER_CHECK_TICKS: u64 = 20;
/// How far below the world a mob falls before it is gone.
const VOID_DEPTH_BLOCKS: i32 = 64;

pub(super) struct Motion(pub(super) Water);

impl EntitySystem for Motion {
    fn name(&self) -> &str {
        "mob motion"
    }

    fn kind(&self) -> EntityKind {
        MOB
    }

    fn reach(&self) -> u32 {
        REACH
    }

    fn tick(&self, entity: &mut Entity, context: &mut Context<'_>) {
        let (id, mut at) = (entity.id(), entity.position());
        let checks_owner = is_turn(entity, context, OWNER_CHECK_TICKS);
        let mob: &mut Mob = entity.data_mut().get_or_default();
        let is_orphan = checks_owner && mob.owner.is_some_and(|it| context.entity(it).is_none());
        if is_orphan || at.y < f64::from(context.height().min_y() - VOID_DEPTH_BLOCKS) {
            context.despawn(id);
            return;
        }
        if let Some(owner) = mob.owner.filter(|_| checks_owner) {
            let has_lain_still = context.tick().abs_diff(mob.checked_tick) > OWNER_CHECK_TICKS;
            if !has_lain_still || check_with_owner(id, owner, context) {
                mob.checked_tick = context.tick();
            }
        }
        steer(mob, context);
        let push = push_on(id, at, context);
        for step in [[mob.heading[0] + push[0], 0.0], [0.0, mob.heading[1] + push[1]]] {
            if step != [0.0; 2] && !walk(&mut at, step, context) {
                mob.heading_ticks = 0;
            }
        }
        self.fall(mob, &mut at, context);
        entity.set_position(at);
    }
}

impl Motion {
    fn fall(&self, mob: &mut Mob, at: &mut Position, context: &Context<'_>) {
        let feet = at.block();
        let is_water = |pos| context.block(pos).is_some_and(|state| self.0.is(state));
        if is_solid(feet, context) {
            // A block was put where it stands.
            at.y = f64::from(feet.y + 1);
            mob.fall_speed = 0.0;
        } else if is_water(feet) {
            mob.fall_speed = 0.0;
            at.y += if is_water(feet.offset(0, 1, 0)) { SWIMMING_SPEED } else { 0.0 };
        } else {
            mob.fall_speed = (mob.fall_speed + GRAVITY) * DRAG;
            at.y -= mob.fall_speed;
            let mut passed = (at.block().y..feet.y).rev();
            if let Some(floor) =
                passed.find(|y| is_solid(BlockPos::new(feet.x, *y, feet.z), context))
            {
                at.y = f64::from(floor + 1);
                mob.fall_speed = 0.0;
            }
        }
    }
}

/// A mob walks or rests for one to five seconds, and then thinks again.
fn steer(mob: &mut Mob, context: &mut Context<'_>) {
    if mob.heading_ticks == 0 {
        let random = context.random();
        let speed = if random.chance(0.5) { WALKING_SPEED } else { 0.0 };
        mob.heading = [0; 2].map(|_| (random.unit() * 2.0 - 1.0) * speed);
        mob.heading_ticks = 20 + random.below(80);
    }
    mob.heading_ticks -= 1;
}

/// The push along x and z from the entities that overlap this one.
fn push_on(id: EntityId, at: Position, context: &mut Context<'_>) -> [f64; 2] {
    let near = context.entities_near(at, 2.0 * HALF_WIDTH_BLOCKS);
    let touching = near.filter(|it| it.id != id && (it.position.y - at.y).abs() < HEIGHT_BLOCKS);
    let mut push = [0.0; 2];
    for other in touching.take(MOST_PUSHERS) {
        let mut away = [at.x - other.position.x, at.z - other.position.z];
        if away == [0.0; 2] {
            away = [0; 2].map(|_| context.random().unit() - 0.5);
        }
        let length = (away[0] * away[0] + away[1] * away[1]).sqrt().max(1e-9);
        push = [0, 1].map(|axis| push[axis] + away[axis] / length * PUSH_SPEED);
    }
    push
}

/// Takes a step along one axis, up a ledge of one block if need be. False if a wall is in the way.
fn walk(at: &mut Position, [dx, dz]: [f64; 2], context: &Context<'_>) -> bool {
    let lead = |step: f64| if step == 0.0 { 0.0 } else { step + HALF_WIDTH_BLOCKS.copysign(step) };
    let here = at.block();
    let ahead = Position::new(at.x + lead(dx), at.y, at.z + lead(dz)).block();
    let is_free = |pos: BlockPos, dy| !is_solid(pos.offset(0, dy, 0), context);
    if ahead != here && !is_free(ahead, 1) {
        return false;
    }
    let is_ledge = ahead != here && !is_free(ahead, 0);
    if is_ledge && !(is_free(ahead, 2) && is_free(here, 2)) {
        return false;
    }
    (at.x, at.z) = (at.x + dx, at.z + dz);
    if is_ledge && at.block() == ahead {
        at.y = f64::from(ahead.y + 1);
    }
    true
}

/// A chunk that is not loaded is a wall. Above and below the world is open.
fn is_solid(pos: BlockPos, context: &Context<'_>) -> bool {
    match context.block(pos) {
        Some(state) => context.registry().is_solid(state),
        None => context.height().contains(pos.y),
    }
}
