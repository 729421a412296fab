//! The rules. They know nothing of regions or sockets.

use chunkloom::{
    BlockDef, BlockPos, BlockState, Builder, Context, Data, DataMap, Entity, EntityKind,
    EntitySystem, Error, Position,
};
use serde::{Deserialize, Serialize};

pub(crate) const HIVE: &str = "beehive:hive";
const BEE: EntityKind = EntityKind::new("beehive:bee");
const HATCH_TICKS: u32 = 10;
const SIGHT_BLOCKS: f64 = 16.0;
/// Blocks a tick, along each axis.
const BEE_SPEED: f64 = 0.5;

/// What a player has been brought. It is kept from one visit to the next.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Honey(pub(crate) u32);

impl Data for Honey {
    const KEY: &'static str = "beehive:honey";
}

pub(crate) fn install(mut builder: Builder) -> Result<Builder, Error> {
    let hive = BlockDef::new(HIVE).property("empty", [false, true]).map_colour([230, 180, 40]);
    let full = builder.register_block(hive)?;
    let empty = builder.registry().block(&format!("{HIVE}[empty=true]"))?;
    let hatch = move |pos: BlockPos, state: BlockState, context: &mut Context<'_>| {
        let door = pos.offset(0, 1, 0).foot();
        if state == full && context.spawn(BEE, door, DataMap::default()).is_ok() {
            context.set_block(pos, empty);
        }
    };
    Ok(builder.entity_kind(BEE).entity_system(Flight).on_scheduled_tick(
        HIVE,
        Some(HATCH_TICKS),
        hatch,
    ))
}

/// A bee flies to a player in sight, hands over its honey, and is gone.
struct Flight;

impl EntitySystem for Flight {
    fn name(&self) -> &str {
        "bee flight"
    }

    fn kind(&self) -> EntityKind {
        BEE
    }

    fn tick(&self, bee: &mut Entity, context: &mut Context<'_>) {
        let at = bee.position();
        let mut near = context.entities_near(at, SIGHT_BLOCKS);
        let Some(player) = near.find(|it| it.kind == EntityKind::PLAYER) else { return };
        let to = player.position;
        if at != to {
            let fly = |from: f64, to: f64| to.clamp(from - BEE_SPEED, from + BEE_SPEED);
            return bee.set_position(Position::new(
                fly(at.x, to.x),
                fly(at.y, to.y),
                fly(at.z, to.z),
            ));
        }
        // A system changes only its own entity. Another is changed by a task, in the next tick.
        let gift = context.on_entity(player.id).run(|player, _| {
            player.data_mut().get_or_default::<Honey>().0 += 1;
        });
        if gift.is_ok() {
            context.despawn(bee.id());
        }
    }
}
