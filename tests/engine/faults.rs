//! Panics, failures and hangs stay where they happen.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use chunkloom::internals::tune;
use chunkloom::{BlockPos, Clock, Context, Entity, Event, Events, RegionId, TaskError};

use crate::support::*;

/// Waits until the region at `pos` has ticked `ticks` more times.
async fn ticks_on(world: &World, pos: BlockPos, ticks: u64) {
    world.outcome(world.at(OVERWORLD, pos).after(ticks, |_| ()).unwrap()).await.unwrap();
}

/// Returns whether the region has halted by it.
async fn fail(world: &World, pos: BlockPos) -> bool {
    let mut failures = world.subscribe_to(|it| matches!(it, Event::RegionFailed { .. }));
    world.run_at(pos, |context| context.fail_region("on purpose")).await;
    match guarded(failures.next()).await {
        Some((_, Event::RegionFailed { reason, halted, .. })) if reason == "on purpose" => halted,
        other => panic!("{other:?}"),
    }
}

/// Waits until the watchdog names `region`. On a loaded machine it may name others too.
async fn named_as_hung(events: &mut Events, region: RegionId) {
    while !matches!(guarded(events.next()).await.unwrap(),
        (_, Event::RegionHung { region: named, .. }) if named == region)
    {}
}

#[tokio::test]
async fn panic_in_a_task_undoes_what_it_asked_for_and_nothing_else() {
    let world = World::start(flat()).await;
    let mut events = world.subscribe_to(|it| matches!(it, Event::CallPanicked { .. }));
    let (log, sent) = Log::pair();
    world.put(HOME.offset(1, 0, 0), "glass");
    let doomed = world.at(OVERWORLD, HOME).run(move |context| {
        context.set_block(HOME, block("glass"));
        context.global().run(move |_| sent.push(())).unwrap();
        context.fail_region("undone too");
        panic!("oops");
    });
    world.put(HOME.offset(2, 0, 0), "glass");
    world.ticks(3).await;

    assert_eq!(doomed.unwrap().await, Err::<(), _>(TaskError::Panicked("oops".into())));
    for (x, expected) in (0..).zip(["air", "glass", "glass"]) {
        assert_eq!(world.get(HOME.offset(x, 0, 0)).await, block(expected));
    }
    assert_eq!((log.all().len(), world.statistics().restarts), (0, 0));
    let heard = drain(&mut events);
    assert!(matches!(&heard[..], [Event::CallPanicked { chunk, reason, .. }]
        if *chunk == HOME.chunk() && reason == "oops"));
}

#[tokio::test]
async fn panic_in_a_global_background_or_entity_task_ends_only_that_task() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let doomed: [chunkloom::TaskHandle<()>; 3] = [
        world.global().every(1, |_| panic!("oops")).unwrap(),
        world.background().run(async { panic!("oops") }).unwrap(),
        ann.tasks().every(1, |_, _| panic!("oops")).unwrap(),
    ];
    for task in doomed {
        assert_eq!(world.outcome(task).await, Err(TaskError::Panicked("oops".into())));
    }
    assert_eq!(world.place_of(ann.id()).await.1, HOME.foot());
    assert_eq!(world.outcome(world.global().run(|_| 7).unwrap()).await, Ok(7));
}

#[tokio::test]
async fn panic_in_a_system_spares_its_other_calls_and_later_systems() {
    let (log, called) = Log::pair();
    let later = log.clone();
    let builder = flat()
        .entity_system(Each(CRATE, move |entity: &mut Entity, _: &mut Context<'_>| {
            assert!(entity.position() != HOME.foot(), "oops");
            called.push("entity");
        }))
        .chunk_system(EachChunk(0, move |_: &mut Context<'_>| _ = later.push("chunk")));
    let world = World::start(builder).await;
    let mut events = world.subscribe_to(|it| matches!(it, Event::CallPanicked { .. }));
    let _hold = world.keep(HOME, 0);
    let spawn = |it: &mut Context<'_>| {
        [-1, 0, 1].map(|x| it.spawn(CRATE, HOME.offset(x, 0, 0).foot(), Default::default()))
    };
    assert!(world.run_at(HOME, spawn).await.iter().all(Result::is_ok));
    world.ticks(1).await;
    assert_eq!(log.all(), ["entity", "entity", "chunk"].repeat(2));
    assert_eq!((world.statistics().panics, world.statistics().restarts), (2, 0));
    assert!(
        matches!(&drain(&mut events)[0], Event::CallPanicked { name, .. } if name == "each entity")
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn failed_region_restarts_with_its_chunks_entities_and_tasks() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let ann = world.player("ann", HOME).await;
        let (id, region) = (world.spawn(CRATE, HOME).await, world.region_at(HOME).await);
        world.put(HOME.offset(1, 0, 0), "glass");
        let (flag, raised) = Log::pair();
        let waiting = world.at(OVERWORLD, HOME).every(1, move |context| match raised.all().len() {
            0 => Continue(()),
            _ => Break((context.region(), context.block(HOME.offset(1, 0, 0)))),
        });
        assert!(!fail(&world, HOME).await);
        flag.push(());

        assert_eq!(world.outcome(waiting.unwrap()).await, Ok((region, Some(block("glass")))));
        for id in [id, ann.id()] {
            assert_eq!(world.place_of(id).await.1, HOME.foot());
        }
        assert_eq!(world.statistics().restarts, 1);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn three_restarts_halt_a_region_which_stays_readable_while_the_rest_go_on() {
    for clock in CLOCKS {
        let (log, ticked) = Log::pair();
        let note = move |it: &mut Context<'_>| _ = ticked.push(it.chunk());
        let world = World::start(flat().clock(clock).chunk_system(EachChunk(0, note))).await;
        let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
        world.put(HOME, "glass");
        let waiting = world.at(OVERWORLD, HOME).after(100_000, |_| ()).unwrap();
        for halts in [false, false, true] {
            assert_eq!(fail(&world, HOME).await, halts);
        }
        assert_eq!(world.outcome(waiting).await, Err(TaskError::RegionHalted));
        let late = world.set_block(OVERWORLD, HOME, block("stone")).unwrap();
        assert_eq!(world.outcome(late).await, Err(TaskError::RegionHalted));

        let before = log.all().len();
        ticks_on(&world, AWAY, 4).await;
        assert!(log.all().len() > before && !log.all()[before..].contains(&HOME.chunk()));
        assert_eq!(world.get(HOME).await, block("glass"));
        let regions = world.regions().await.unwrap();
        let states: Vec<_> = regions.iter().map(|it| (it.ticking, it.chunks)).collect();
        assert_eq!(states, [(false, 1), (true, 1)], "{clock:?}");
        assert_eq!(guarded(world.shutdown()).await.unwrap().statistics.halts, 1);
    }
}

#[tokio::test]
async fn player_can_teleport_out_of_a_halted_region() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    while !fail(&world, HOME).await {}
    assert_eq!(world.outcome(ann.teleport(OVERWORLD, AWAY.foot()).unwrap()).await, Ok(()));
    assert_eq!(world.place_of(ann.id()).await.1, AWAY.foot());
}

#[tokio::test]
async fn restarts_that_are_far_apart_halt_nothing() {
    let world = World::start(flat()).await;
    let _hold = world.keep(HOME, 0);
    for _ in 0..3 {
        assert!(!fail(&world, HOME).await);
        world.ticks(600).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn regions_are_independent() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    let (failing, (mut gate, barrier)) = (HOME.offset(0, 0, 2048), gate());
    let _holds = [HOME, AWAY, failing].map(|pos| world.keep(pos, 0));
    let hung = world.at(OVERWORLD, HOME).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;
    let panicked = world.at(OVERWORLD, failing).run(|_| panic!("oops")).unwrap();
    world.outcome::<()>(panicked).await.unwrap_err();
    while !fail(&world, failing).await {}

    ticks_on(&world, AWAY, 5).await;
    let ann = world.player("ann", AWAY).await;
    assert_eq!(world.outcome(ann.teleport(NETHER, HOME.foot()).unwrap()).await, Ok(()));
    assert!(!hung.is_finished());
    drop(gate);
    assert_eq!(world.outcome(hung).await, Ok(()));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn watchdog_names_a_hung_region_and_the_pool_makes_up_for_its_thread() {
    let builder = flat().clock(Clock::Realtime).threads(1);
    let world = World::start(tune(builder, |it| it.hang_limit = Duration::from_millis(300))).await;
    let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    let (region, mut events) = (world.region_at(HOME).await, world.subscribe());
    let (mut gate, barrier) = gate();
    world.at(OVERWORLD, HOME).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;

    named_as_hung(&mut events, region).await;
    ticks_on(&world, AWAY, 3).await;
    let regions = guarded(world.regions()).await.unwrap();
    assert!(!regions.iter().find(|it| it.id == region).unwrap().ticking);

    drop(gate);
    ticks_on(&world, HOME, 3).await;
}

/// Only Linux says whether a thread sleeps.
#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ticks_that_sleep_leave_their_threads_to_a_healthy_region() {
    let builder = flat().clock(Clock::Realtime).threads(2);
    let world = World::start(tune(builder, |it| it.hang_limit = Duration::from_secs(3600))).await;
    let sleepers = [AWAY, HOME.offset(0, 0, 2048)];
    let _holds = [HOME, sleepers[0], sleepers[1]].map(|pos| world.keep(pos, 0));
    let mut gates = Vec::new();
    for pos in sleepers {
        let (mut gate, barrier) = gate();
        world.at(OVERWORLD, pos).run(move |_| barrier.wait()).unwrap();
        gate.reached().await;
        gates.push(gate);
    }
    ticks_on(&world, HOME, 5).await;
}
