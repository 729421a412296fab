//! What ticks and schedulers need besides a region: the settings, the game, and where work goes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::globals::GlobalData;
use super::inbox::Inboxes;
use super::messages::Mail;
use super::task::TaskBudget;
use super::{Game, Sequence};
use crate::model::{Dimensions, Options, SectionShift};

/// It holds no actor, store, generator or clock.
pub(crate) struct Env {
    options: Options,
    pub(crate) shift: SectionShift,
    pub(crate) game: Game,
    pub(crate) dimensions: Dimensions,
    pub(crate) globals: GlobalData,
    pub(crate) mail: Arc<Mail>,
    pub(crate) inboxes: Inboxes,
    pub(crate) tasks: Arc<TaskBudget>,
    numbers: AtomicU64,
    /// Whether the store outlives the engine.
    pub(crate) durable: bool,
    /// How many engines have saved to the world before this one.
    pub(crate) earlier_runs: u64,
    /// Whether some chunks may be kept only as tiles, so that players' nearness matters.
    pub(crate) promotes: AtomicBool,
}

impl std::ops::Deref for Env {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

impl Env {
    /// The options must be valid. `earlier_runs` is `None` if the store ends with the engine.
    pub(crate) fn new(
        mut options: Options,
        game: Game,
        dimensions: Dimensions,
        earlier_runs: Option<u64>,
    ) -> Self {
        let world = &mut options.world;
        world.simulation_distance = world.simulation_distance.min(world.view_distance);
        Self {
            shift: options.regions.shift(),
            game,
            globals: GlobalData::default(),
            mail: Arc::default(),
            dimensions,
            inboxes: Inboxes::default(),
            tasks: TaskBudget::new(options.max_tasks),
            numbers: AtomicU64::new(0),
            durable: earlier_runs.is_some(),
            earlier_runs: earlier_runs.unwrap_or(0),
            promotes: AtomicBool::new(!options.generation.save_normal_chunks),
            options,
        }
    }

    /// Which of the world's engines this is, counted from 1.
    pub(crate) fn run(&self) -> u64 {
        self.earlier_runs + 1
    }

    /// A number that this engine has not given out before.
    pub(crate) fn next_number(&self) -> u64 {
        self.numbers.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn next_sequence(&self) -> Sequence {
        Sequence::Counted(self.next_number())
    }
}
