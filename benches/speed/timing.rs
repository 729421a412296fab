//! Timing and printing that the benchmarks share.

use std::fmt;
use std::hint::black_box;
use std::time::Duration;

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use rustix::time::{ClockId, clock_gettime};

/// The CPU time that this thread spends in `work`. Waiting for a busy core does not count.
pub(crate) fn cpu_time(work: impl FnOnce()) -> Duration {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let start = now();
    work();
    now().saturating_sub(start)
}

/// Something to time: `run(i)` for each `i` below `count`.
pub(crate) struct Job<'a> {
    pub(crate) count: u32,
    pub(crate) run: &'a mut dyn FnMut(u32),
}

/// The mean microseconds of one call of each job, in its best round.
///
/// The jobs take turns, so that a change in the machine's speed falls on all of them alike.
pub(crate) fn best_micros<const N: usize>(rounds: u32, mut jobs: [Job<'_>; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (job, best) in jobs.iter_mut().zip(&mut best) {
            let time = cpu_time(|| (0..job.count).for_each(&mut job.run));
            *best = best.min(time.as_secs_f64() * 1e6 / f64::from(job.count));
        }
    }
    best
}

/// The unit of generation targets: one chunk's density lattice by the `noise` crate, which is
/// 5x49x5 points of 4-octave 3D Perlin fBm.
pub(crate) fn yardstick() -> impl FnMut(u32) {
    let noise = Fbm::<Perlin>::new(1).set_octaves(4).set_frequency(1.0 / 96.0);
    move |chunk| {
        for (x, z) in (0..25).map(|node| (chunk * 16 + node % 5 * 4, node / 5 * 4)) {
            for y in (-64..=320).step_by(8) {
                black_box(noise.get([f64::from(x), f64::from(y), f64::from(z)]));
            }
        }
    }
}

/// What a figure should be.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(limit) => f.pad(&format!(">= {limit}")),
            Self::AtMost(limit) => f.pad(&format!("<= {limit}")),
        }
    }
}

impl Target {
    fn verdict(self, figure: f64) -> &'static str {
        let is_met = match self {
            Self::AtLeast(limit) => figure >= limit,
            Self::AtMost(limit) => figure <= limit,
        };
        if is_met { "met" } else { "MISSED" }
    }
}

/// The middle one of an odd number of figures.
pub(crate) fn median<const N: usize>(mut figures: [f64; N]) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[N / 2]
}

/// Prints a time that has no target.
pub(crate) fn print_time(name: &str, micros: f64) {
    println!("{name:<44}{micros:>8.1} µs");
}

/// Prints a time, the `figure` that follows from it, and whether that meets its target.
pub(crate) fn print_result(name: &str, micros: f64, figure: f64, unit: &str, target: Target) {
    let verdict = target.verdict(figure);
    println!("{name:<44}{micros:>8.1} µs {figure:>7.2} {unit:<13} target {target:<7} {verdict}");
}

/// Prints a figure that has no target.
pub(crate) fn print_plain(name: &str, figure: f64, unit: &str) {
    println!("{name:<44}{figure:>10.2} {unit}");
}

/// Prints a figure, and whether it meets its target.
pub(crate) fn print_figure(name: &str, figure: f64, unit: &str, target: Target) {
    println!("{name:<44}{figure:>10.2} {unit:<22} target {target:<7} {}", target.verdict(figure));
}
