//! Random scenarios on the public API, with messages held up at random.
//!
//! A seed makes a [`script`], which [`run`] plays on a small [`game`] that writes down all that
//! happens to it. The checkers in [`owners`] and [`work`] see only that [`journal`].
//!
//! `CHUNKLOOM_SEEDS=1000 cargo test --test simulation` runs for longer. A failure prints the
//! `CHUNKLOOM_SEED` that replays its script. How threads interleave is not replayed, so a race
//! can take a few tries to show again.

mod cases;
mod game;
mod journal;
mod owners;
mod run;
mod script;
mod seeds;
mod work;

use chunkloom::Clock::{Lockstep, Realtime};
use chunkloom::Summary;

use crate::run::run;
use crate::script::Script;

/// Real-time runs mostly wait for their next tick.
const REAL_TIME_RUNS_AT_ONCE: usize = 6;

fn provoked(summary: &Summary) -> [(&'static str, u64); 3] {
    let counts = &summary.statistics;
    [("merges", counts.merges), ("splits", counts.splits), ("restarts", counts.restarts)]
}

/// Each test has scripts of its own, so that together they try more.
fn script(seed: u64, test: u64, clock: chunkloom::Clock) -> Script {
    Script::random(seed.wrapping_mul(8) + test, clock)
}

#[test]
fn one_owner() {
    seeds::for_each(12, 1, |seed| {
        let script = script(seed, 0, Lockstep);
        let (journal, summary) = run(&script, &script.divisions[0]);
        owners::check(&journal);
        owners::check_each_tick(&journal, script.world.simulation_distance);
        provoked(&summary)
    });
}

#[test]
fn one_owner_in_real_time() {
    seeds::for_each(12, REAL_TIME_RUNS_AT_ONCE, |seed| {
        let script = script(seed, 1, Realtime);
        let (journal, summary) = run(&script, &script.divisions[0]);
        owners::check(&journal);
        provoked(&summary)
    });
}

#[test]
fn regions_are_invisible() {
    seeds::for_each(12, 1, |seed| {
        let script = script(seed, 2, Lockstep);
        let [first, others @ ..] = &script.divisions;
        let (journal, summary) = run(&script, first);
        assert!(summary.digest.is_some());
        for other in others {
            let (other_journal, other_summary) = run(&script, other);
            // The first call that differs says more than a digest does.
            let mut calls = journal.history().into_iter().zip(other_journal.history());
            assert_eq!(calls.find(|(one, other)| one != other), None, "{first:?}\n{other:?}");
            assert_eq!(summary.digest, other_summary.digest, "{first:?}\n{other:?}");
        }
        provoked(&summary)
    });
}

#[test]
fn work_is_never_lost_or_doubled() {
    seeds::for_each(12, 1, |seed| {
        let script = script(seed, 3, Lockstep);
        let (journal, summary) = run(&script, &script.divisions[0]);
        work::check(&journal);
        work::check_timing(&journal, summary.game_time);
        provoked(&summary)
    });
}

#[test]
fn work_is_never_lost_or_doubled_in_real_time() {
    seeds::for_each(12, REAL_TIME_RUNS_AT_ONCE, |seed| {
        let script = script(seed, 4, Realtime);
        let (journal, summary) = run(&script, &script.divisions[0]);
        work::check(&journal);
        provoked(&summary)
    });
}
