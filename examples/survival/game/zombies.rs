//! Zombies spawn in the dark, chase the nearest living player in sight, and hit.

use chunkloom::{
    BlockPos, BoundingBox, Context, Data, DataMap, Entity, EntityId, EntityKind, EntitySystem,
    EntityView, Facing, Position, Recipient, Vector,
};
use serde::{Deserialize, Serialize};

use super::health::{self, Health};
use super::{gold, scores};

pub(crate) const ZOMBIE: EntityKind = EntityKind::new("survival:zombie");
pub(crate) const NIGHT: std::ops::Range<u32> = 13_000..23_000;
const MOST_NEAR_A_PLAYER: usize = 3;
const SIGHT_BLOCKS: f64 = 16.0;
const ARM_BLOCKS: f64 = 1.5;
const SWORD_BLOCKS: f64 = 3.0;
const REST_TICKS: u32 = 20;

#[derive(Default, Serialize, Deserialize)]
struct Rest {
    ticks: u32,
}

impl Data for Rest {
    const KEY: &'static str = "survival:rest";
}

fn body(feet: Position) -> BoundingBox {
    BoundingBox::standing(feet, 0.6, 1.9)
}

fn is_dark(pos: BlockPos, context: &Context<'_>) -> bool {
    let is_night = NIGHT.contains(&context.day_time());
    context.light(pos).is_some_and(|light| light.block == 0 && (is_night || light.sky == 0))
}

pub(crate) struct Spawning;

impl EntitySystem for Spawning {
    fn name(&self) -> &str {
        "zombie spawning"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn tick(&self, player: &mut Entity, context: &mut Context<'_>) {
        let random = context.random();
        let (is_due, bearing) = (random.chance(0.1), Facing::new(random.below(360) as f32, 0.0));
        let pos = (player.position() + bearing.direction() * 10.0).block();
        let zombies = context.entities_near(player.position(), 32.0).filter(|it| it.kind == ZOMBIE);
        if is_due
            && zombies.count() < MOST_NEAR_A_PLAYER
            && context.block(pos.offset(0, -1, 0)).is_some_and(|it| context.registry().is_solid(it))
            && context.collisions(body(pos.foot())).is_some_and(|boxes| boxes.is_empty())
            && is_dark(pos, context)
        {
            context.spawn(ZOMBIE, pos.foot(), DataMap::default().with(Health::FULL)).ok();
        }
    }
}

pub(crate) struct Hunting;

impl EntitySystem for Hunting {
    fn name(&self) -> &str {
        "zombie hunting"
    }

    fn kind(&self) -> EntityKind {
        ZOMBIE
    }

    fn reach(&self) -> u32 {
        2
    }

    fn tick(&self, zombie: &mut Entity, context: &mut Context<'_>) {
        let here = zombie.position();
        let prey = nearest_prey(here, context);
        let ahead = prey.map_or(Vector::ZERO, |it| Vector { y: 0.0, ..it.position - here });
        if prey.is_some() {
            zombie.set_facing(Facing::along(ahead));
        }
        let push = ahead.with_length(0.06) + Vector::new(0.0, -0.3, 0.0);
        let step = context.slide(body(here), zombie.velocity() * 0.6 + push);
        zombie.set_velocity(step);
        zombie.set_position(here + step);

        let rest = zombie.data_mut().get_or_default::<Rest>();
        rest.ticks = rest.ticks.saturating_sub(1);
        if let Some(prey) =
            prey.filter(|it| rest.ticks == 0 && (it.position - here).length() < ARM_BLOCKS)
        {
            rest.ticks = REST_TICKS;
            // A system changes only its own entity. A claim may change another, in this same tick.
            context.claim([prey.id], move |[player], context| {
                if health::strike(player, here, 3, context) {
                    let (half, place) = (*gold::of(player) / 2, player.position());
                    gold::throw(player, half, place, context);
                }
            });
        }
    }
}

fn nearest_prey(from: Position, context: &Context<'_>) -> Option<EntityView> {
    let distance = |it: &EntityView| (it.position - from).length();
    context
        .entities_near(from, SIGHT_BLOCKS)
        .filter(|it| it.kind == EntityKind::PLAYER && health::is_alive(context.entity_data(it.id)))
        .filter(|it| health::is_in_sight(from, it.position, context))
        .min_by(|one, other| distance(one).total_cmp(&distance(other)))
}

pub(crate) fn attack(player: &Entity, target: EntityId, context: &mut Context<'_>) {
    context.claim([player.id(), target], |[player, zombie], context| {
        let (from, to) = (player.position(), zombie.position());
        let can_hit =
            (to - from).length() <= SWORD_BLOCKS && health::is_in_sight(from, to, context);
        if zombie.kind() == ZOMBIE && can_hit && health::strike(zombie, from, 7, context) {
            context.despawn(zombie.id());
            context.send(Recipient::Global, &scores::Kill).ok();
        }
    });
}
