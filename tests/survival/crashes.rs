//! Killed at any moment and reopened, the game has all its gold, and no more.

use std::path::Path;
use std::pin::pin;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use chunkloom::internals::{Fault, FaultInjector, simulate};
use chunkloom::{Clock, Engine, Random};
use futures_util::FutureExt;

use crate::{bots, builder};

const WORLD_TO_KILL: &str = "CHUNKLOOM_WORLD_TO_KILL";

/// Runs `script` in the simulator, and crashes after `steps` or when a write is torn.
fn run_simulated<T>(
    (folder, clock, seed): (&Path, Clock, u64),
    (steps, tears_after): (u64, Option<u64>),
    script: impl AsyncFnOnce(&Engine) -> T,
) -> Option<T> {
    let (faults, builder) =
        (Arc::<FaultInjector>::default(), builder().world_folder(folder).clock(clock));
    let (mut simulator, engine) = simulate(builder, seed, faults.clone(), |it| it).unwrap();
    if let Some(writes) = tears_after {
        faults.fail_after(writes, Fault::TearAndDie);
    }
    let mut script = pin!(script(&engine));
    let outcome = (0..steps).find_map(|_| {
        simulator.step();
        script.as_mut().now_or_never()
    });
    // Whatever is dropped from here on must not reach the files.
    faults.fail_after(0, Fault::TearAndDie);
    outcome
}

#[test]
fn a_crash_at_any_step_of_the_simulator_keeps_the_gold() {
    let seeds = std::env::var("CHUNKLOOM_SEEDS").map_or(24, |text| text.parse().unwrap());
    let mut with_rewards = 0;
    for seed in 0..seeds {
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let (random, folder) = (&mut Random::new(seed), folder.path());
        for clock in [Clock::Realtime, Clock::Lockstep, Clock::Realtime] {
            let crash =
                (random.below(40_000).into(), random.chance(0.4).then(|| random.below(300).into()));
            let seed = random.bits();
            run_simulated((folder, clock, seed), crash, async |it| {
                bots::play(it, seed, 9999).await
            });
        }
        println!("seed {seed}");
        let total = run_simulated((folder, Clock::Lockstep, seed), (1_000_000, None), bots::audit);
        with_rewards += u64::from(total.unwrap().unwrap() > 600);
    }
    assert!(with_rewards > seeds / 4, "only {with_rewards} worlds had a dungeon removed");
}

/// It runs itself as the process that is killed.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_killed_process_keeps_the_gold() {
    if let Some(folder) = std::env::var_os(WORLD_TO_KILL) {
        let engine = builder().world_folder(folder).start().await.unwrap();
        let saving = async { while engine.save().await.is_ok() {} };
        tokio::join!(bots::play(&engine, engine.game_time(), 1_000_000), saving).0.unwrap();
        return;
    }
    let (folder, mut game_time) = (tempfile::tempdir().unwrap(), 0);
    for round in 0.. {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "crashes::a_killed_process_keeps_the_gold"])
            .env(WORLD_TO_KILL, folder.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        tokio::time::sleep(Duration::from_millis(400 + 137 * round)).await;
        assert_eq!(child.try_wait().unwrap(), None, "it has ended by itself");
        child.kill().and_then(|()| child.wait()).unwrap();
        let engine = builder().world_folder(folder.path()).start().await.unwrap();
        let has_played = engine.game_time() > game_time + 50;
        bots::audit(&engine).await.unwrap();
        game_time = engine.shutdown().await.unwrap().game_time;
        if round >= 3 && has_played {
            break;
        }
    }
}
