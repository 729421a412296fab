//! What the scheduler picks, and how long things take. Each seed has a computer of its own: calm, jittery, or prone to long stalls.

use std::time::Duration;

use crate::model::hash::Random;
use crate::sim::protocol::JobKind;

/// Something that is held up with this chance, for up to this many milliseconds.
#[derive(Clone, Copy)]
struct Stall(f64, u32);

pub(super) struct Delays {
    random: Random,
    messages: Stall,
    ticks: Stall,
    generation: Stall,
    disk: Stall,
}

impl Delays {
    /// What every step takes.
    pub(super) const STEP: Duration = Duration::from_micros(2);

    pub(super) fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut pick = |stalls: [Stall; 4]| stalls[random.below(4) as usize];
        let none = Stall(0.0, 0);
        Self {
            messages: pick([none, Stall(0.2, 2), Stall(0.02, 30), Stall(0.003, 300)]),
            // The last can outlast the watchdog's patience.
            ticks: pick([Stall(1.0, 2), Stall(1.0, 45), Stall(0.1, 200), Stall(0.005, 7000)]),
            generation: pick([none, Stall(1.0, 3), Stall(0.3, 60), Stall(0.02, 1500)]),
            disk: pick([none, Stall(1.0, 10), Stall(0.5, 300), Stall(0.1, 4000)]),
            random,
        }
    }

    /// An index below `count`.
    pub(super) fn pick(&mut self, count: usize) -> usize {
        self.random.below(count as u32) as usize
    }

    /// For the choices within one job.
    pub(super) fn seed(&mut self) -> u64 {
        self.random.bits()
    }

    /// How long an actor, a timer or the start of a job is held up.
    pub(super) fn of_message(&mut self) -> Duration {
        self.draw(self.messages)
    }

    /// How long a job takes.
    pub(super) fn of_job(&mut self, kind: JobKind) -> Duration {
        self.draw(match kind {
            JobKind::Tick(_) => self.ticks,
            JobKind::Urgent(..) | JobKind::Horizon => self.generation,
            JobKind::Disk => self.disk,
        })
    }

    fn draw(&mut self, Stall(chance, longest_ms): Stall) -> Duration {
        let micros =
            if self.random.chance(chance) { self.random.below(longest_ms * 1000) } else { 0 };
        Duration::from_micros(micros.into())
    }
}
