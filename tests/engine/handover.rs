//! Work is never lost, doubled or mistimed when regions merge, split, unload or run slowly.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use chunkloom::internals::tune;
use chunkloom::{BlockPos, ChunkPos, Clock, Rule, TaskHandle};

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn numbered_tasks_run_once_and_in_order_through_merges_and_splits() {
    for clock in CLOCKS {
        let world = World::start(tune(flat().clock(clock), |it| it.jitter_seed = Some(1))).await;
        let players = [world.player("home", HOME).await, world.player("away", AWAY).await];
        let logs = [(); 4].map(|()| Log::pair().0);
        let (mut handles, mut sent) = (Vec::new(), 0);
        let mut send = || {
            for number in sent..sent + 5 {
                for (pos, log) in [HOME, AWAY].into_iter().zip(logs.clone()) {
                    handles.push(world.at(OVERWORLD, pos).run(move |_| log.push(number)).unwrap());
                }
                for (player, log) in players.iter().zip(logs[2..].iter().cloned()) {
                    handles.push(player.tasks().run(move |_, _| log.push(number)).unwrap());
                }
            }
            sent += 5;
        };
        let mut bridge = None;
        guarded(async {
            while world.statistics().splits < 6 {
                let counts = world.statistics();
                if counts.merges > counts.splits {
                    bridge = None;
                } else if bridge.is_none() {
                    bridge = Some(world.keep(BRIDGE, 0));
                }
                send();
                match clock {
                    Clock::Lockstep => world.ticks(1).await,
                    // Far more often than ticks, so that some are sent in mid hand-over.
                    _ => tokio::time::sleep(Duration::from_millis(1)).await,
                }
            }
        })
        .await;
        for handle in handles {
            world.outcome(handle).await.unwrap();
        }
        for log in logs {
            assert_eq!(log.all(), (0..sent).collect::<Vec<_>>(), "{clock:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tasks_that_one_region_sends_to_another_keep_their_order_through_merges_and_splits() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
        let ((log, received), mut sent) = (Log::pair(), 0);
        let sender = world.at(OVERWORLD, HOME).every(1, move |context| {
            for number in sent..sent + 3 {
                let received = received.clone();
                context.at(OVERWORLD, AWAY).run(move |_| received.push(number)).unwrap();
            }
            sent += 3;
            Continue::<()>(())
        });
        world.until(|| !log.all().is_empty()).await;
        for _ in 0..3 {
            world.split(world.merge().await).await;
        }
        let so_far = log.all().len();
        world.until(|| log.all().len() >= so_far + 6).await;
        assert!(!sender.unwrap().is_finished());
        let log = log.all();
        assert_eq!(log, (0..log.len()).collect::<Vec<_>>(), "{clock:?}");
    }
}

/// Starts a 4-tick timer, and stops its region in the second of those ticks. The log has the
/// region's clock in each, and the timer says how many it found there.
async fn stopped_timer(world: &World, pos: BlockPos) -> (Gate, Log<u64>, TaskHandle<usize>) {
    let ((mut gate, barrier), (log, clocks)) = (gate(), Log::pair());
    let start = move |context: &mut chunkloom::Context<'_>| {
        let seen = clocks.clone();
        let count = move |context: &mut chunkloom::Context<'_>| {
            if clocks.push(context.tick()) == 2 {
                barrier.wait();
            }
            Continue::<()>(())
        };
        context.at(OVERWORLD, pos).every(1, count).unwrap();
        context.at(OVERWORLD, pos).after(4, move |_| seen.all().len()).unwrap()
    };
    let timer = world.run_at(pos, start).await;
    gate.reached().await;
    (gate, log, timer)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn timer_keeps_its_remaining_delay_when_regions_on_different_clocks_merge() {
    // The larger region tends to survive, so this has the older clock win and lose.
    for (slow_radius, fast_radius) in [(0, 8), (8, 0)] {
        let world = World::start(flat().clock(Clock::Realtime)).await;
        let _holds = [world.keep(HOME, slow_radius), world.keep(AWAY, fast_radius)];
        let (slow_gate, slow_clocks, slow_timer) = stopped_timer(&world, HOME).await;
        let ahead = slow_clocks.all()[1] + 8;
        let wait = world
            .at(OVERWORLD, AWAY)
            .every(1, move |it| if it.tick() >= ahead { Break(()) } else { Continue(()) });
        world.outcome(wait.unwrap()).await.unwrap();
        let (fast_gate, fast_clocks, fast_timer) = stopped_timer(&world, AWAY).await;

        let _bridge = world.keep(BRIDGE, 0);
        // The regioniser answers in order, so after this it knows of the bridge.
        world.get(HOME.offset(0, 0, 10_000)).await;
        drop((slow_gate, fast_gate));

        assert_eq!(world.outcome(slow_timer).await, Ok(4));
        assert_eq!(world.outcome(fast_timer).await, Ok(4));
        let (slow, fast) = (slow_clocks.all(), fast_clocks.all());
        assert!(slow[1] + 8 <= fast[1] && slow[2] == fast[2], "{slow:?} and {fast:?} did not meet");
    }
}

#[tokio::test]
async fn block_tick_keeps_its_delay_through_unload_and_reload() {
    let (log, fired) = Log::pair();
    let builder =
        flat().on_scheduled_tick("stone", None, move |_, _, it| _ = fired.push(it.tick()));
    let world = World::start(builder).await;
    let hold = world.keep(HOME, 0);
    world.run_at(HOME, |it| assert!(it.schedule_block_tick(HOME.offset(0, -10, 0), 10))).await;
    world.ticks(3).await;
    drop(hold);
    world.ticks(50).await;
    assert_eq!((world.statistics().chunks_loaded, log.all()), (0, vec![]));

    let (_hold, reloaded) = (world.keep(HOME, 0), world.game_time());
    world.ticks(30).await;
    assert_eq!(log.all(), [reloaded + 6], "4 of its 10 ticks had passed");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn slowed_region_does_the_same_things_per_tick_as_a_fast_one() {
    let builder = flat().clock(Clock::Realtime).rules([Rule::Water, Rule::FallingBlocks]);
    let world = World::start(builder).await;
    let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    let record = |pos: BlockPos, lag: Duration| {
        let (mut frames, mut timer) = (Vec::new(), None);
        world.at(OVERWORLD, pos).every(1, move |context| {
            std::thread::sleep(lag);
            let timer = timer.get_or_insert_with(|| {
                context.set_block(pos, block("water"));
                context.set_block(pos.offset(5, 8, 0), block("sand"));
                context.at(OVERWORLD, pos).after(7, |_| ()).unwrap()
            });
            let slice = (0..6).flat_map(|x| (0..9).map(move |y| pos.offset(x, y, 0)));
            let blocks: Vec<_> = slice.map(|pos| context.block(pos).unwrap()).collect();
            frames.push((blocks, timer.is_finished()));
            if frames.len() == 13 { Break(frames.clone()) } else { Continue(()) }
        })
    };
    let (slow, fast) = (record(HOME, Duration::from_millis(120)), record(AWAY, Duration::ZERO));
    let slow = world.outcome(slow.unwrap()).await.unwrap();
    assert_eq!(slow, world.outcome(fast.unwrap()).await.unwrap());
    assert!(slow.chunk_by(PartialEq::eq).count() >= 10, "too little happened to compare");
}

#[tokio::test]
async fn delay_on_an_entity_keeps_its_length_through_a_merge_a_split_and_a_teleport() {
    let world = World::start(flat()).await;
    let (_home, player) = (world.keep(HOME, 0), world.player("ann", AWAY).await);
    let due = world.game_time() + 19;
    let timer = player.tasks().after(20, |_, context| context.game_time()).unwrap();
    world.split(world.merge().await).await;
    player.teleport(NETHER, ChunkPos::new(0, 0).block(0, 64, 0).foot()).unwrap();
    assert_eq!(world.outcome(timer).await, Ok(due));
}
