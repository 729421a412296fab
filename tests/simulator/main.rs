//! Random games in the simulator, which plays all actors on one thread and on virtual time.
//!
//! A seed makes a [`plan`]. A [`session`] runs one engine by a random [`script`] until it shuts down
//! or crashes, and the next opens the same [`disk`]. The [`game`] writes down what happens to it,
//! and the [`checkers`], which share no code with the engine, judge that after every step.
//!
//! `CHUNKLOOM_SEEDS=100000` runs more seeds, from `CHUNKLOOM_FIRST_SEED` on. `CHUNKLOOM_HOURS=24` runs
//! one world for longer.

mod checkers;
mod disk;
mod game;
mod plan;
mod script;
mod session;

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::{LazyLock, Mutex};

use chunkloom::Clock;

use crate::plan::Plan;
use crate::session::{Ending, World};

const USUAL_SEEDS: u64 = 1000;

static IS_REPLAY: LazyLock<bool> = LazyLock::new(|| variable("CHUNKLOOM_SEED").is_some());

/// How often each thing has happened that the seeds are there to provoke.
type Tally = BTreeMap<&'static str, u64>;

fn variable(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a number, and is {text:?}")))
}

fn play(plan: &Plan) -> World {
    let mut world = World::new(plan);
    (0..plan.sessions).for_each(|_| _ = world.run_session(plan));
    world
}

/// Runs one seed, and panics if a promise is broken.
fn check(seed: u64) -> Tally {
    let plan = Plan::new(seed);
    let mut world = play(&plan);
    if let Some(other) = plan.divided_otherwise() {
        let digests = play(&other).digests;
        // A session that gave up on a hung region has no digest, and has lost changes.
        let both = world.digests.iter().zip(&digests).map_while(|(one, other)| one.zip(*other));
        for (one, other_digest) in both {
            assert_eq!(one, other_digest, "the regions show: {plan:?}\n{other:?}");
            *world.tally.entry("digests compared").or_default() += 1;
        }
    }
    world.tally
}

#[test]
fn the_promises_hold_for_every_seed() {
    let seeds = match variable("CHUNKLOOM_SEED") {
        Some(seed) => seed..seed + 1,
        None => {
            let first = variable("CHUNKLOOM_FIRST_SEED").unwrap_or(0);
            first..first + variable("CHUNKLOOM_SEEDS").unwrap_or(USUAL_SEEDS)
        }
    };
    let count = seeds.end - seeds.start;
    let seeds = Mutex::new(seeds);
    let failed = Mutex::new(Vec::new());
    let tally = Mutex::new(Tally::new());
    let next = || seeds.lock().unwrap().next().filter(|_| failed.lock().unwrap().is_empty());
    let work = || {
        while let Some(seed) = next() {
            let Ok(own) = catch_unwind(|| check(seed)) else {
                return failed.lock().unwrap().push(seed);
            };
            let mut tally = tally.lock().unwrap();
            own.into_iter().for_each(|(name, count)| *tally.entry(name).or_default() += count);
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    if let Some(seed) = failed.into_inner().unwrap().into_iter().min() {
        panic!(
            "seed {seed} failed. Replay it with:\n  CHUNKLOOM_SEED={seed} cargo test --test simulator every_seed"
        );
    }
    let tally = tally.into_inner().unwrap();
    println!("{count} seeds: {tally:#?}");
    // So that it cannot pass by doing nothing.
    let provoked = [
        "merges",
        "splits",
        "restarts",
        "halts",
        "hangs",
        "crashes",
        "torn saves",
        "faults",
        "real folders reopened",
        "saves acknowledged",
        "strays saved",
        "timers",
        "transfers",
        "dimensions removed",
        "unreadable values",
        "horizons",
        "digests compared",
        "views compared",
        "phases cut into runs",
    ];
    for name in provoked.into_iter().filter(|_| count >= USUAL_SEEDS) {
        assert!(tally.get(name).is_some_and(|count| *count > 0), "{count} seeds gave no {name}");
    }
}

#[test]
fn a_seed_replays_step_for_step() {
    let traces = |seed| play(&Plan::new(seed)).traces;
    let all: Vec<_> = (0..40).map(traces).collect();
    assert_eq!(all, (0..40).map(traces).collect::<Vec<_>>());
    assert!(all.windows(2).all(|pair| pair[0] != pair[1]));
}

/// Memory is judged only in a run of hours, which must have the process to itself.
#[test]
fn one_world_runs_on_and_on() {
    let hours = variable("CHUNKLOOM_HOURS");
    let plan = Plan::calm(Clock::Realtime, hours.map_or(2400, |hours| hours * 72_000));
    let mut world = World::new(&plan);
    assert_eq!(world.run_session(&plan), Ending::Clean);
    println!("{:#?}\nresident MB, by tenth of the run: {:.1?}", world.tally, world.resident_mb);
    if let (Some(_), [_, settled, .., last]) = (hours, &world.resident_mb[..]) {
        assert!(*last < settled * 1.1, "memory grows");
    }
}
