//! The four schedulers, their handles, and the limit on waiting tasks.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use chunkloom::{Clock, DataMap, Error, Presence, TaskError, Weather};
use tokio::sync::oneshot;

use crate::support::*;

/// Checks now, delayed, repeating and cancelled on one of the three schedulers that run in ticks.
macro_rules! check_timings {
    ($world:ident, $scheduler:expr, |$($argument:tt),+| $now:expr) => {{
        let start = $world.game_time();
        let now = $scheduler.run(|$($argument),+| $now).unwrap();
        let zero = $scheduler.after(0, |$($argument),+| $now).unwrap();
        let delayed = $scheduler.after(5, |$($argument),+| $now).unwrap();
        let ((beats, beat), (runs, run)) = (Log::pair(), Log::pair());
        let thrice = $scheduler.every(3, move |$($argument),+| stop_at(3, beat.push($now - start)));
        let endless = $scheduler.every(2, move |$($argument),+| stop_at(99, run.push($now - start)));
        let late = runs.clone();
        let cancelled = $scheduler.after(6, move |$($argument),+| late.push($now)).unwrap();
        let endless = endless.unwrap();

        $world.ticks(4).await;
        assert!(!delayed.is_finished());
        cancelled.cancel();
        endless.cancel();
        $world.ticks(12).await;

        assert_eq!((now.await, zero.await, delayed.await), (Ok(start), Ok(start), Ok(start + 4)));
        assert_eq!((thrice.unwrap().await, beats.all()), (Ok(3), vec![2, 5, 8]));
        assert_eq!(cancelled.await, Err(TaskError::Cancelled));
        assert_eq!((endless.await, runs.all()), (Err(TaskError::Cancelled), vec![1, 3]));
    }};
}

fn stop_at(limit: usize, runs: usize) -> ControlFlow<usize> {
    if runs == limit { Break(runs) } else { Continue(()) }
}

#[tokio::test]
async fn place_tasks_run_now_delayed_or_repeating_and_can_be_cancelled() {
    let world = World::start(flat()).await;
    check_timings!(world, world.at(OVERWORLD, HOME), |context| context.game_time());
    assert_eq!(world.statistics().chunks_loaded, 0, "a task that is over keeps no chunk");
}

#[tokio::test]
async fn entity_tasks_run_now_delayed_or_repeating_and_can_be_cancelled() {
    let world = World::start(flat()).await;
    let player = world.player("ann", HOME).await;
    check_timings!(world, player.tasks(), |_, context| context.game_time());
    let id = world.spawn(CRATE, HOME).await;
    check_timings!(world, world.on_entity(id), |_, context| context.game_time());
}

#[tokio::test]
async fn global_tasks_run_now_delayed_or_repeating_and_can_be_cancelled() {
    let world = World::start(flat()).await;
    check_timings!(world, world.global(), |context| context.game_time());
}

#[tokio::test]
async fn background_tasks_run_now_delayed_or_repeating_without_any_tick() {
    let (world, delay) = (World::start(flat()).await, Duration::from_millis(20));
    assert_eq!(guarded(world.background().run(async { 7 }).unwrap()).await, Ok(7));

    let sent = std::time::Instant::now();
    let delayed = world.background().after(delay, async move { sent.elapsed() }).unwrap();
    assert!(guarded(delayed).await.unwrap() >= delay);

    let (log, runs) = Log::pair();
    let thrice =
        world.background().every(delay, move || std::future::ready(stop_at(3, runs.push(()))));
    assert_eq!((guarded(thrice.unwrap()).await, log.all().len()), (Ok(3), 3));
}

#[tokio::test]
async fn cancelling_a_background_task_drops_its_future() {
    let world = World::start(flat()).await;
    let ((started, has_started), (alive, is_dropped)) =
        (oneshot::channel(), oneshot::channel::<()>());
    let task = world.background().run(async move {
        let _alive = alive;
        started.send(()).unwrap();
        std::future::pending::<()>().await;
    });
    let task = task.unwrap();
    guarded(has_started).await.unwrap();
    task.cancel();
    assert_eq!(guarded(task).await, Err(TaskError::Cancelled));
    guarded(is_dropped).await.unwrap_err();
}

#[tokio::test]
async fn work_sent_from_a_tick_arrives_in_the_next_whichever_region_it_is_for() {
    let world = World::start(flat()).await;
    let player = world.player("ann", AWAY).await.id();
    let (sent, handles, background) = world
        .run_at(HOME, move |context| {
            let handles = [
                context.at(OVERWORLD, HOME).run(|it| it.game_time()),
                context.at(NETHER, AWAY).run(|it| it.game_time()),
                context.on_entity(player).run(|_, it| it.game_time()),
                context.global().run(|it| it.game_time()),
            ];
            (context.game_time(), handles, context.background().run(async { 7 }))
        })
        .await;
    for handle in handles {
        assert_eq!(world.outcome(handle.unwrap()).await, Ok(sent + 1));
    }
    assert_eq!(world.outcome(background.unwrap()).await, Ok(7));
}

#[tokio::test]
async fn global_task_sets_the_time_and_the_weather_and_knows_who_is_online() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let online = world.global().run(|context| {
        context.set_day_time(18_000);
        context.set_weather(Weather::Thunder);
        context.players()
    });
    let seen = world.run_at(HOME, |context| (context.day_time(), context.weather())).await;
    assert_eq!(seen, (18_000, Weather::Thunder));
    assert_eq!(online.unwrap().await, Ok(vec![("ann".into(), ann.id())]));
}

#[tokio::test]
async fn task_on_an_entity_that_is_gone_says_so() {
    let world = World::start(flat()).await;
    let (ann, hold) = (world.player("ann", HOME).await, world.keep(AWAY, 0));
    let (despawned, unloaded) = (world.spawn(CRATE, HOME).await, world.spawn(CRATE, AWAY).await);
    let ids = [ann.id(), despawned, unloaded];
    let waiting = ids.map(|id| world.on_entity(id).after(100, |_, _| ()).unwrap());
    world.run_at(HOME, move |context| assert!(context.despawn(despawned))).await;
    ann.leave();
    drop(hold);
    for (id, waiting) in ids.into_iter().zip(waiting) {
        assert_eq!(world.outcome(waiting).await, Err(TaskError::TargetGone));
        assert_eq!(world.presence(id), Presence::Gone);
        let late = world.on_entity(id).run(|_, _| ()).unwrap();
        assert_eq!(world.outcome(late).await, Err(TaskError::TargetGone));
    }
}

#[tokio::test]
async fn full_queue_refuses_at_once_and_takes_work_again_when_there_is_room() {
    let world = World::start(flat().max_tasks(3)).await;
    let ann = world.player("ann", HOME).await;
    let taken = [
        world.at(OVERWORLD, HOME).after(1000, |_| ()).unwrap(),
        world.global().after(1000, |_| ()).unwrap(),
        ann.tasks().after(1000, |_, _| ()).unwrap(),
    ];
    let refusals = [
        world.at(OVERWORLD, HOME).run(|_| ()).err(),
        world.global().run(|_| ()).err(),
        world.background().run(async {}).err(),
        ann.tasks().run(|_, _| ()).err(),
        ann.teleport(NETHER, HOME.foot()).err(),
        world.hold(OVERWORLD, HOME.chunk(), 0).err(),
    ];
    assert_eq!(refusals.to_vec(), vec![Some(Error::QueueFull(3)); 6]);

    taken.iter().for_each(chunkloom::TaskHandle::cancel);
    world.ticks(1).await;
    for _ in 0..3 {
        world.global().run(|_| ()).unwrap();
    }
}

#[tokio::test]
async fn task_that_is_cancelled_on_its_way_gives_its_place_in_the_queue_back() {
    let world = World::start(flat().max_tasks(4)).await;
    let ann = world.player("ann", HOME).await.id();
    // The player's region looks for cancelled tasks a tick before this one reaches it.
    let send = world.global().run(move |context| {
        context.at(OVERWORLD, AWAY).after(1000, |_| ()).unwrap().cancel();
        context.on_entity(ann).after(1000, |_, _| ()).unwrap().cancel();
        context.global().after(1000, |_| ()).unwrap().cancel();
    });
    world.outcome(send.unwrap()).await.unwrap();
    world.ticks(2).await;
    for _ in 0..4 {
        world.global().run(|_| ()).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn handle_finishes_only_when_what_its_task_asked_for_is_done() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    let (_hold, (mut gate, barrier)) = (world.keep(HOME, 0), gate());
    let spawn = world.at(OVERWORLD, HOME).run(|context| {
        context.update_chunk_data(move |_: &mut Count| barrier.wait());
        context.spawn(CRATE, HOME.foot(), DataMap::default()).unwrap()
    });
    let spawn = spawn.unwrap();
    gate.reached().await;
    assert!(!spawn.is_finished(), "the caller would have the id of an entity that is not there");
    drop(gate);
    assert_eq!(world.presence(guarded(spawn).await.unwrap()), Presence::InWorld);
}

#[tokio::test]
#[should_panic(expected = "taken already")]
async fn awaiting_an_outcome_that_was_taken_panics_and_does_not_hang() {
    let world = World::start(flat()).await;
    let mut task = world.global().run(|_| 7).unwrap();
    world.ticks(1).await;
    assert_eq!(task.try_take(), Some(Ok(7)));
    guarded(task).await.ok();
}
