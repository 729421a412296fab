//! Which seeds a test runs, and how a failure names its seed.
//!
//! `CHUNKLOOM_SEED=n` runs seed `n` alone, and `CHUNKLOOM_SEEDS=n` runs the first `n`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

fn variable(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a number, and is {text:?}")))
}

/// Runs `test` for each seed, `at_once` at a time, and stops at the first that fails.
///
/// `test` counts the things that it is there to provoke. Over `usual_count` seeds or more each
/// must have happened, so that the test cannot pass by doing nothing.
pub(crate) fn for_each<const N: usize>(
    usual_count: u64,
    at_once: usize,
    test: impl Fn(u64) -> [(&'static str, u64); N] + Sync,
) {
    let seeds = match variable("CHUNKLOOM_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..variable("CHUNKLOOM_SEEDS").unwrap_or(usual_count),
    };
    let count = seeds.end - seeds.start;
    let (seeds, failed, totals) = (Mutex::new(seeds), Mutex::new(None), Mutex::new([("", 0); N]));
    let next = || seeds.lock().unwrap().next().filter(|_| failed.lock().unwrap().is_none());
    let work = || {
        while let Some(seed) = next() {
            let Ok(counts) = catch_unwind(AssertUnwindSafe(|| test(seed))) else {
                return *failed.lock().unwrap() = Some(seed);
            };
            for (total, (name, count)) in totals.lock().unwrap().iter_mut().zip(counts) {
                *total = (name, total.1 + count);
            }
        }
    };
    thread::scope(|scope| (0..at_once).for_each(|_| drop(scope.spawn(work))));
    if let Some(seed) = failed.into_inner().unwrap() {
        panic!("seed {seed} failed; replay it with CHUNKLOOM_SEED={seed}");
    }
    let totals = totals.into_inner().unwrap();
    println!("{count} seeds: {totals:?}");
    for (name, total) in totals {
        assert!(total > 0 || count < usual_count, "{count} seeds gave no {name}");
    }
}
