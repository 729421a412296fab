//! What a seed stands for: the settings of a world, and what will go wrong in it.

use chunkloom::{Clock, Random, RegionSettings, WorldSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// No world folder.
    Memory,
    /// A model of a world folder, which is quick.
    Model,
    /// Real region files and a real database, with the model beside them.
    Files,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// For the script, the game and the faults.
    pub(crate) seed: u64,
    /// For the order and the timing of messages and jobs.
    pub(crate) schedule: u64,
    pub(crate) clock: Clock,
    pub(crate) world: WorldSettings,
    pub(crate) regions: RegionSettings,
    pub(crate) threads: usize,
    pub(crate) storage: Storage,
    pub(crate) unedited_per_save: usize,
    pub(crate) sessions: u64,
    /// In each session.
    pub(crate) ticks: u64,
    /// Whether sessions may crash, saves fail, a chunk never generate, and regions halt.
    pub(crate) is_harsh: bool,
    /// Whether a client of distant terrain watches.
    pub(crate) has_viewer: bool,
    /// Whether a session comes to rest before it shuts down.
    pub(crate) rests: bool,
}

pub(crate) fn pick<T: Copy>(random: &mut Random, options: &[T]) -> T {
    options[random.below(options.len() as u32) as usize]
}

fn regions(random: &mut Random) -> RegionSettings {
    let mut regions = RegionSettings::default();
    regions.section_shift = pick(random, &[2, 3, 3, 4, 4]);
    regions.merge_radius = pick(random, &[1, 1, 1, 2]);
    regions.max_dead_fraction = pick(random, &[0.0, 0.0, 1.0 / 6.0]);
    regions.single = random.chance(0.03);
    regions
}

impl Plan {
    pub(crate) fn new(seed: u64) -> Self {
        let random = &mut Random::new(Random::new(seed).bits());
        let mut world = WorldSettings::default();
        world.view_distance = pick(random, &[0, 1, 1, 2]);
        world.simulation_distance = pick(random, &[0, 1]);
        world.ticket_margin = pick(random, &[0, 0, 3]);
        world.unload_delay_ticks = pick(random, &[0, 0, 2, 7]);
        world.load_budget = pick(random, &[2, 32]);
        world.unload_budget = pick(random, &[2, 32]);
        world.autosave_ticks = pick(random, &[0, 11, 600]);
        let storage = match random.below(32) {
            0 => Storage::Files,
            1..5 => Storage::Memory,
            _ => Storage::Model,
        };
        Self {
            seed: random.bits(),
            schedule: random.bits(),
            clock: pick(random, &[Clock::Lockstep, Clock::Realtime, Clock::Realtime]),
            world,
            regions: regions(random),
            threads: pick(random, &[1, 2, 8]),
            storage,
            sessions: if storage == Storage::Memory { 1 } else { pick(random, &[1, 2, 3]) },
            ticks: pick(random, &[20, 40, 80]),
            is_harsh: storage == Storage::Files || random.chance(0.5),
            has_viewer: random.chance(0.1),
            rests: random.chance(0.6),
            unedited_per_save: pick(random, &[3, 20, 4096]),
        }
    }

    /// One long session that nothing breaks off.
    pub(crate) fn calm(clock: Clock, ticks: u64) -> Self {
        let storage = Storage::Model;
        Self {
            clock,
            ticks,
            storage,
            sessions: 1,
            is_harsh: false,
            has_viewer: false,
            rests: true,
            ..Self::new(1)
        }
    }

    /// The same world with other regions, threads and timing, if its digest must be the same.
    pub(crate) fn divided_otherwise(&self) -> Option<Self> {
        let random = &mut Random::new(self.schedule);
        (self.clock == Clock::Lockstep && !self.is_harsh).then(|| Self {
            schedule: random.bits(),
            regions: regions(random),
            threads: pick(random, &[1, 2, 8]),
            ..self.clone()
        })
    }
}
