//! What one call can see and change, and when.

use chunkloom::{BlockPos, Context, DataMap, Entity, EntityKind, Error, Position};

use crate::support::*;

/// How many chunks to the east the call can read. It must be able to write just as far.
fn reach_of(context: &mut Context<'_>) -> i32 {
    let origin = context.chunk();
    let east = |chunks| origin.offset(chunks, 0).block(0, 100, 0);
    let reach = (1..).find(|chunks| context.block(east(*chunks)).is_none()).unwrap() - 1;
    let (last, beyond, air) = (east(reach), east(reach + 1), block("air"));
    assert!(context.set_block(last, air) && context.is_simulated(last.chunk()));
    assert!(!context.set_block(beyond, air) && !context.is_simulated(beyond.chunk()));
    assert!(!context.fill(last, beyond, air) && !context.schedule_block_tick(beyond, 1));
    assert!(!context.set_blocks_if_unchanged(&[(last, air), (beyond, air)]));
    assert_eq!(context.spawn(CRATE, beyond.foot(), DataMap::default()), Err(Error::OutOfReach));
    reach
}

#[tokio::test]
async fn call_reaches_as_far_as_it_has_declared_though_more_is_loaded() {
    let (log, handler) = Log::pair();
    let system = log.clone();
    let builder = flat()
        .on_scheduled_tick("stone", None, move |_, _, it| _ = handler.push(("block", reach_of(it))))
        .chunk_system(EachChunk(3, move |context: &mut Context<'_>| {
            if context.chunk() == HOME.chunk() && context.tick() == 0 {
                system.push(("system", reach_of(context)));
            }
        }));
    let world = World::start(builder).await;
    let _holds = [0, 1, 2, 3].map(|n| world.keep(HOME.offset(n * 48, 0, 0), 1));
    world.run_at(HOME, |context| context.schedule_block_tick(HOME.offset(0, -9, 0), 1)).await;
    assert_eq!(world.run_at(HOME, reach_of).await, 8);
    assert_eq!(log.all(), [("system", 3), ("block", 1)]);
}

#[tokio::test]
async fn entity_out_of_reach_cannot_be_seen_or_removed_and_a_player_never_can_be_removed() {
    let (world, far) = (World::start(flat()).await, HOME.offset(9 * 16, 0, 0));
    let (ann, _hold) = (world.player("ann", HOME).await.id(), world.keep(far, 0));
    let id = world.spawn(CRATE, far).await;
    let check = move |context: &mut Context<'_>| {
        assert!(context.entity(id).is_none() && !context.despawn(id) && !context.despawn(ann));
        for kind in [EntityKind::PLAYER, EntityKind::new("test:unknown")] {
            let refused = context.spawn(kind, HOME.foot(), DataMap::default());
            assert_eq!(refused, Err(Error::UnknownEntityKind(kind.name())));
        }
        context.entities_near(HOME.foot(), f64::INFINITY).map(|it| it.id).collect::<Vec<_>>()
    };
    assert_eq!(world.run_at(HOME, check).await, [ann]);
}

#[tokio::test]
async fn move_out_of_reach_or_out_of_the_loaded_world_is_undone() {
    let (world, far) = (World::start(flat()).await, HOME.offset(9 * 16, 0, 0));
    let _holds = [world.keep(HOME, 1), world.keep(far, 0)];
    let (id, near) = (world.spawn(CRATE, HOME).await, HOME.offset(16, 0, 0).foot());
    let moved = async |to: Position| {
        world.run_on(id, move |entity, _| entity.set_position(to)).await;
        world.place_of(id).await.1
    };
    for to in [far.foot(), HOME.offset(0, 0, 32).foot(), Position { y: f64::NAN, ..HOME.foot() }] {
        assert_eq!(moved(to).await, HOME.foot());
    }
    assert_eq!(moved(near).await, near);
}

#[tokio::test]
async fn calls_see_the_world_as_their_phase_began_and_the_next_phase_sees_their_work() {
    const MARK: BlockPos = HOME.offset(0, 5, 0);
    let (log, first) = Log::pair();
    let second = log.clone();
    let look = |context: &Context<'_>| {
        (
            context.block(MARK) == Some(block("glass")),
            context.entities_near(HOME.foot(), 1.0).count(),
        )
    };
    let builder = flat()
        .entity_system(Each(CRATE, move |entity: &mut Entity, context: &mut Context<'_>| {
            entity.set_position(HOME.offset(4, 0, 0).foot());
            context.set_block(MARK, block("glass"));
            first.push(look(context));
        }))
        .chunk_system(EachChunk(0, move |it: &mut Context<'_>| _ = second.push(look(it))));
    let world = World::start(builder).await;
    let _hold = world.keep(HOME, 0);
    world
        .run_at(HOME, |it| {
            [(); 2].map(|()| it.spawn(CRATE, HOME.foot(), DataMap::default()).unwrap())
        })
        .await;
    assert_eq!(log.all(), [(false, 2), (false, 2), (true, 0)]);
}
