//! Shutdown stops ticks, lands teleports, runs what is due, and waits for nothing forever.

use std::ops::ControlFlow::Continue;
use std::time::Duration;

use chunkloom::internals::tune;
use chunkloom::{Clock, Context, Dimension, Error, TaskError};

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn shutdown_lands_teleports_and_runs_the_tasks_that_are_due() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let (ann, bob) = (world.player("ann", HOME).await, world.player("bob", HOME).await);
        let due = [
            ann.teleport(NETHER, AWAY.foot()).unwrap(),
            bob.tasks().teleport_to(ann.id()).unwrap(),
            ann.tasks().run(|_, _| ()).unwrap(),
            world.set_block(OVERWORLD, AWAY, block("glass")).unwrap(),
            world.global().run(|_| ()).unwrap(),
        ];
        let chain = world.at(OVERWORLD, HOME).run(|it| it.at(NETHER, HOME).run(|_| 7).unwrap());
        let not_due = [
            ann.tasks().after(100_000, |_, _| ()).unwrap(),
            world.at(OVERWORLD, HOME).after(100_000, |_| ()).unwrap(),
            world.global().after(100_000, |_| ()).unwrap(),
            world.background().run(std::future::pending()).unwrap(),
        ];
        let summary = guarded(world.shutdown()).await.unwrap();

        for (number, task) in due.into_iter().enumerate() {
            assert_eq!(guarded(task).await, Ok(()), "{clock:?}, task {number}");
        }
        assert_eq!(guarded(chain.unwrap().await.unwrap()).await, Ok(7));
        for task in not_due {
            assert_eq!(guarded(task).await, Err(TaskError::ShutDown));
        }
        let places = summary.players.iter().map(|it| (it.dimension.clone(), it.position));
        assert_eq!(places.collect::<Vec<_>>(), vec![(Dimension::NETHER, AWAY.foot()); 2]);
    }
}

#[tokio::test]
async fn shutdown_runs_no_rules_and_ends_work_that_would_go_on_forever() {
    fn again(context: &mut Context<'_>) {
        context.at(OVERWORLD, HOME).run(again).unwrap();
    }
    let ((rules, ruled), (runs, ran)) = (Log::pair(), Log::pair());
    let system = EachChunk(0, move |_: &mut Context<'_>| _ = ruled.push(()));
    let world = World::start(flat().chunk_system(system)).await;
    let _hold = world.keep(HOME, 0);
    world.at(OVERWORLD, HOME).run(again).unwrap();
    let repeating = world.at(OVERWORLD, HOME).every(1, move |_| Continue::<()>(_ = ran.push(())));
    world.ticks(2).await;
    assert_eq!(guarded(world.shutdown()).await.unwrap().game_time, 2);
    assert_eq!((rules.all().len(), runs.all().len()), (2, 3));
    assert_eq!(repeating.unwrap().await, Err(TaskError::ShutDown));
}

#[tokio::test]
async fn every_request_after_a_shutdown_is_refused() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    world.shutdown().await.unwrap();
    let refusals = guarded(async {
        vec![
            world.step(1).await.err(),
            world.reached(100).await.err(),
            world.join("bob", OVERWORLD, HOME.foot()).await.err(),
            world.block(OVERWORLD, HOME).await.err(),
            world.regions().await.err(),
            world.shutdown().await.err(),
            world.hold(OVERWORLD, HOME.chunk(), 0).err(),
            world.background().run(async {}).err(),
            ann.move_to(HOME.foot()).err(),
        ]
    });
    assert_eq!(refusals.await, vec![Some(Error::ShutDown); 9]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn shutdown_does_not_wait_forever_for_a_hung_region() {
    for clock in CLOCKS {
        let builder = tune(flat().clock(clock), |it| it.hang_limit = Duration::from_secs(1));
        let world = World::start(builder).await;
        let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
        let (region, (mut gate, barrier)) = (world.region_at(HOME).await, gate());
        world.at(OVERWORLD, HOME).run(move |_| barrier.wait()).unwrap();
        if clock == Clock::Lockstep {
            let engine = world.0.clone();
            tokio::spawn(async move { engine.step(1).await });
        }
        gate.reached().await;
        let due = world.at(OVERWORLD, AWAY).run(|_| 7).unwrap();

        let error = guarded(world.shutdown()).await.unwrap_err().to_string();
        assert!(error.contains(&format!("region {region} is hung")), "{error}");
        assert_eq!(guarded(due).await, Ok(7), "{clock:?}");
    }
}
