//! Joining, moving, teleporting and leaving.

use chunkloom::{
    ChunkDraft, ChunkPos, Clock, Dimension, Error, Flat, GenerateError, Generator, Position,
    Presence, Spot, TaskError,
};

use crate::support::*;

#[tokio::test]
async fn teleport_works_to_every_chunk_of_the_buffer_ring_and_just_outside_it() {
    // The region at home owns 3x3 sections: the chunks from -16 to 31.
    let world = World::start(flat().world(|it| it.view_distance = 0)).await;
    let (_stays, ann) = (world.player("stays", HOME).await, world.player("ann", HOME).await);
    for chunk in ChunkPos::new(-17, -17).up_to(ChunkPos::new(32, 32)) {
        for target in [chunk.block(8, 64, 8), HOME] {
            let mut teleport = ann.teleport(OVERWORLD, target.foot()).unwrap();
            let look =
                ann.tasks().run(|ann, it| (ann.position(), it.block(ann.position().block())));
            world.ticks(1).await;
            assert_eq!(teleport.try_take(), Some(Ok(())), "{chunk}");
            assert_eq!(look.unwrap().try_take(), Some(Ok((target.foot(), Some(block("air"))))));
        }
        let regions = world.regions().await.unwrap();
        let shapes: Vec<_> = regions.iter().map(|it| (it.players.len(), it.sections)).collect();
        assert_eq!(shapes, [(2, 9)], "the ring must be the same for the teleport after {chunk}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn teleport_towards_a_player_who_leaves_at_any_step_fails_cleanly() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let mut outcomes = Vec::new();
        // Step 0 is before the request, 1 is right after it, and each further one is a tick later.
        for step in 0..5 {
            let (ann, bob) = (world.player("ann", HOME).await, world.player("bob", AWAY).await);
            if step == 0 {
                bob.leave();
            }
            let teleport = ann.tasks().teleport_to(bob.id()).unwrap();
            world.ticks(step.max(1) - 1).await;
            if step == 4 {
                world.until(|| teleport.is_finished()).await;
            }
            bob.leave();
            let outcome = world.outcome(teleport).await;
            let expected = if outcome.is_ok() { AWAY } else { HOME };
            assert_eq!(world.place_of(ann.id()).await.1, expected.foot(), "{clock:?} {step}");
            assert!(matches!(outcome, Ok(()) | Err(TaskError::TargetGone)), "{outcome:?}");
            outcomes.push(outcome.is_ok());
            ann.leave();
            world.until(|| world.statistics().regions == 0).await;
        }
        assert!(!outcomes[0] && outcomes[4], "{clock:?}: {outcomes:?}");
    }
}

#[tokio::test]
async fn traveller_who_leaves_at_any_step_of_a_teleport_leaves_nothing_behind() {
    let world = World::start(flat()).await;
    let bob = world.player("bob", AWAY).await;
    for ticks in 0..4 {
        let ann = world.player("ann", HOME).await;
        let teleport = ann.tasks().teleport_to(bob.id()).unwrap();
        world.ticks(ticks).await;
        ann.leave();
        let expected = if ticks < 2 { Err(TaskError::TargetGone) } else { Ok(()) };
        assert_eq!(world.outcome(teleport).await, expected);
        world.ticks(2).await;
        let regions = world.regions().await.unwrap();
        assert_eq!(regions.iter().map(|it| it.players.join(",")).collect::<Vec<_>>(), ["bob"]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn reference_to_an_entity_survives_its_teleport() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let _holds = (world.keep(AWAY, 0), world.hold(NETHER, HOME.chunk(), 0).unwrap());
        let ann = world.player("ann", HOME).await;
        for id in [world.spawn(CRATE, HOME).await, ann.id()] {
            world.run_on(id, |entity, _| entity.data_mut().insert(Count(7))).await;
            for (dimension, pos) in [(OVERWORLD, AWAY), (NETHER, HOME)] {
                let teleport = world.on_entity(id).teleport(dimension, pos.foot()).unwrap();
                // Sent before the landing, so it has to follow.
                let found = world.run_on(id, |entity, context| {
                    let count = entity.data().get::<Count>().copied();
                    (context.dimension().clone(), entity.position(), count)
                });
                assert_eq!(found.await, (dimension.clone(), pos.foot(), Some(Count(7))));
                assert_eq!(world.outcome(teleport).await, Ok(()));
            }
        }
        world.until(|| world.statistics().entities == 1).await;
    }
}

/// Flat ground, of which the chunks far to the east wait at a gate.
struct SlowEast(Barrier);

impl Generator for SlowEast {
    fn name(&self) -> &str {
        "slow east"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        if draft.pos().x > HOME.chunk().x + 1 {
            self.0.wait();
        }
        Flat.base(draft)
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn player_is_in_transit_until_the_chunk_at_the_far_end_is_there() {
    for target in [AWAY, HOME.offset(80, 0, 0)] {
        let (mut gate, barrier) = gate();
        let builder = flat().generator(Dimension::OVERWORLD, SlowEast(barrier));
        let world = World::start(builder.clock(Clock::Realtime)).await;
        let ann = world.player("ann", HOME).await;
        assert_eq!(world.presence(ann.id()), Presence::InWorld);

        let teleport = ann.teleport(OVERWORLD, target.foot()).unwrap();
        let task = ann.tasks().run(|ann, _| ann.position()).unwrap();
        gate.reached().await;
        assert_eq!(world.presence(ann.id()), Presence::InTransit);
        assert!(!teleport.is_finished() && !task.is_finished());

        drop(gate);
        assert_eq!(world.outcome(teleport).await, Ok(()));
        assert_eq!(world.presence(ann.id()), Presence::InWorld);
        assert_eq!(world.outcome(task).await, Ok(target.foot()));
    }
}

#[tokio::test]
async fn player_lands_on_the_surface_and_the_last_input_wins() {
    let world = World::start(flat()).await;
    world.put(HOME.offset(0, 20, 0), "stone");
    world.ticks(1).await;
    let Position { x, z, .. } = HOME.foot();
    let ann = world.join("ann", OVERWORLD, Spot::surface(x, z)).await.unwrap();
    assert_eq!(world.presence(ann.id()), Presence::InTransit);
    assert_eq!(world.place_of(ann.id()).await.1, HOME.offset(0, 21, 0).foot());

    ann.move_to(BRIDGE.foot()).unwrap();
    ann.teleport(NETHER, HOME.foot()).unwrap();
    ann.move_to(AWAY.foot()).unwrap();
    assert_eq!(world.place_of(ann.id()).await, (Dimension::NETHER, AWAY.foot()));
}

#[tokio::test]
async fn cancelled_teleport_moves_nobody() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let teleport = ann.teleport(NETHER, AWAY.foot()).unwrap();
    teleport.cancel();
    assert_eq!(world.place_of(ann.id()).await, (Dimension::OVERWORLD, HOME.foot()));
    assert_eq!(teleport.await, Err(TaskError::Cancelled));
}

#[tokio::test]
async fn handle_of_an_earlier_visit_cannot_touch_a_later_one() {
    let world = World::start(flat()).await;
    let first = world.player("ann", HOME).await;
    let twice = world.join("ann", OVERWORLD, HOME.foot()).await;
    assert_eq!(twice.unwrap_err(), Error::AlreadyJoined("ann".into()));

    first.leave();
    let second = world.join("ann", OVERWORLD, AWAY.foot()).await.unwrap();
    let landed = second.tasks().run(|_, _| ()).unwrap();
    assert_eq!(world.outcome(landed).await, Ok(()));
    first.leave();
    assert_eq!(first.move_to(HOME.foot()), Err(Error::PlayerLeft));
    let stale = first.tasks().run(|_, _| ()).unwrap();
    assert_eq!(world.outcome(stale).await, Err(TaskError::TargetGone));
    assert_eq!(world.place_of(first.id()).await.1, AWAY.foot());
}

#[tokio::test]
async fn place_outside_the_world_is_refused() {
    let world = World::start(flat()).await;
    let (ann, moon) = (world.player("ann", HOME).await, "test:moon".parse::<Dimension>().unwrap());
    for x in [f64::NAN, f64::INFINITY, 30_000_001.0] {
        let spot = Spot::surface(x, 0.0);
        assert_eq!(ann.move_to(spot), Err(Error::OutOfBounds));
        assert_eq!(ann.teleport(NETHER, spot).unwrap_err(), Error::OutOfBounds);
        assert_eq!(world.join("bob", OVERWORLD, spot).await.unwrap_err(), Error::OutOfBounds);
    }
    assert_eq!(ann.teleport(&moon, HOME.foot()).unwrap_err(), Error::UnknownDimension(moon));
    let corner = ann.teleport(OVERWORLD, Spot::surface(3e7, -3e7)).unwrap();
    assert_eq!(world.outcome(corner).await, Ok(()));
}
