//! Makes an engine's state machines, and hands each what it uses.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::game::{Env, Game};
use super::generation::{Background, Generation, Jobs, Progress, Scheduler};
use super::global::{AddedDimensions, Global};
use super::lod::{Lod, LodProgress};
use super::protocol::{
    Activities, Address, Directory, Lifecycle, LiveSettings, Machine, Subscribers, WorldClock,
};
use super::region::RegionServices;
use super::regioniser::RegioniserMachine;
use super::shutdown::{Shutdown, Summary};
use super::sources::Sources;
use super::storage::{SaveTarget, Storage};
use super::tick::{Monitors, phase_names};
use super::watchdog::{GENERATION_PATIENCE, Watchdog};
use crate::model::settings::Clock;
use crate::model::{Dimension, Dimensions, Error, Options, RegionIds, Standing, WorldTime};
use crate::ports::{FeatureGenerator, Generators, LodFormat, Resumed, SavedTime, Store, Workers};
use crate::telemetry::Telemetry;

/// All that an engine is started with.
pub struct Config {
    /// Its plain values.
    pub options: Options,
    /// Its blocks and rules.
    pub game: Game,
    /// Its dimensions, with the overworld first.
    pub dimensions: Vec<(Dimension, Arc<FeatureGenerator>)>,
    /// Where its changed chunks and its players go.
    pub store: Arc<dyn Store>,
    /// What the store had, if it outlives the engine. Then generated chunks and the time are
    /// saved too.
    pub resumed: Option<Resumed>,
    /// How distant terrain is reduced and encoded.
    pub lod: Arc<dyn LodFormat>,
    /// Who else makes background batches.
    pub workers: Option<Arc<dyn Workers>>,
}

/// What is needed to run an engine, in real actors or in the simulator.
pub(crate) struct Actors {
    /// The actors that live as long as the engine. The first message is the global actor's `Start`.
    pub(crate) machines: Vec<(Address, Box<dyn Machine>)>,
    pub(crate) activities: Activities,
    pub(crate) subscribers: Arc<Subscribers>,
    pub(crate) shutdown: Shutdown,
    pub(crate) watchdog: Watchdog,
}

/// What an engine's handle reads without asking an actor.
pub(crate) struct Observed {
    pub(crate) clock: Arc<WorldClock>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) subscribers: Arc<Subscribers>,
    pub(crate) monitors: Arc<Monitors>,
    pub(crate) summary: Arc<OnceLock<Summary>>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) workers: Option<Arc<dyn Workers>>,
}

pub(crate) struct Assembly {
    pub(crate) env: Arc<Env>,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) actors: Actors,
    pub(crate) observed: Observed,
}

impl Assembly {
    pub(crate) fn new(config: Config, now: Instant) -> Result<Self, Error> {
        let Config { options, game, dimensions, store, resumed, lod: format, workers } = config;
        options.validate()?;
        let with_heights = dimensions.into_iter().map(|(name, it)| ((name, it.height()), it));
        let (names, generators): (Vec<_>, _) = with_heights.unzip();
        let dimensions = Dimensions::new(names);
        let generators = Arc::new(Generators::new(generators));
        let earlier_runs = resumed.as_ref().map(|resumed| resumed.time.runs);
        let env = Arc::new(Env::new(options, game, dimensions.clone(), earlier_runs));

        let Resumed { mut progress, time, globals, letters } = resumed.unwrap_or_default();
        let SavedTime { game_time, day_time, weather, .. } = time;
        let clock = Arc::<WorldClock>::default();
        clock.set(WorldTime { game_time, day_time, weather });
        let warm_from = game_time.saturating_add(env.warmup_ticks);
        let telemetry = Arc::new(Telemetry::new(phase_names(&env).len(), warm_from));
        let lifecycle = Arc::<Lifecycle>::default();
        let subscribers = Arc::new(Subscribers::new(clock.clone()));
        let monitors = Arc::new(Monitors::new(&env));
        let activities = Activities::default();
        let directory = Arc::new(Directory::new(env.shift));
        let sources = Arc::new(Sources {
            seed: env.seed,
            registry: env.game.registry.clone(),
            dimensions: dimensions.clone(),
            generators: generators.clone(),
            store: store.clone(),
            format,
            unsaved_tiles: Arc::default(),
            summaries: Default::default(),
        });

        let target = SaveTarget {
            store,
            durable: env.durable,
            logs_saves: env.durable && env.clock == Clock::Realtime,
            run: env.run(),
            unedited_per_save: env.unedited_per_save,
            dimensions: dimensions.clone(),
            unsaved_tiles: sources.unsaved_tiles.clone(),
            clock: clock.clone(),
            lifecycle: lifecycle.clone(),
            telemetry: telemetry.clone(),
        };
        let storage = Storage::new(target, directory.clone(), activities.ticks.clone());

        let mut machines: Vec<(_, Box<dyn Machine>)> = vec![(Address::Storage, Box::new(storage))];
        let services = RegionServices {
            env: env.clone(),
            clock: clock.clone(),
            telemetry: telemetry.clone(),
            lifecycle: lifecycle.clone(),
            monitors: monitors.clone(),
        };
        let ids = RegionIds::default();
        let own_directory = directory.clone();
        let make_regioniser = Box::new(move |id, is_stepped| -> Box<dyn Machine> {
            let (ids, directory) = (ids.clone(), own_directory.clone());
            Box::new(RegioniserMachine::new(id, ids, directory, services.clone(), is_stepped))
        });
        for id in dimensions.ids() {
            machines
                .push((Address::Regioniser(id), make_regioniser(id, env.clock == Clock::Lockstep)));
        }
        let stored = globals.dimensions.into_iter().collect();
        let mut added = AddedDimensions { make_regioniser, stored, closing: Default::default() };
        reopen_dimensions(&env, &generators, &mut added)?;

        let resume = |id| {
            let name = dimensions.name(id);
            let land = sources.store.land(&name).map_err(|error| {
                Error::World(format!("cannot list the chunks of the {name}: {error}"))
            })?;
            let own = Progress::resume(progress.remove(&name).unwrap_or_default(), land.tiles);
            Ok((LodProgress::new(own.finished.clone(), own.settled.clone(), &land.chunks), own))
        };
        let (lod_progress, progress) =
            dimensions.ids().map(resume).collect::<Result<_, Error>>()?;
        let lod = Lod::new(
            sources.clone(),
            LiveSettings::of(&env),
            lod_progress,
            lifecycle.clone(),
            telemetry.clone(),
            activities.horizon.clone(),
        );

        let jobs =
            Jobs { sources: sources.clone(), telemetry: telemetry.clone(), env: env.clone() };
        let jobs = Arc::new(jobs);
        let background = Background::new(
            jobs.clone(),
            Scheduler::new(LiveSettings::of(&env), env.hang_limit * GENERATION_PATIENCE, progress),
            workers.clone(),
            (clock.clone(), activities.horizon.clone()),
            (env.world.view_distance, env.durable),
            now,
        );
        let generation = Generation::new(
            jobs,
            env.threads,
            background,
            directory.clone(),
            lifecycle.clone(),
            activities.ticks.clone(),
        );

        machines.push((Address::Generation, Box::new(generation)));
        machines.push((Address::Lod, Box::new(lod)));

        let global = Global::new(
            env.clone(),
            clock.clone(),
            lifecycle.clone(),
            telemetry.clone(),
            (added, generators),
            (globals.data, letters),
            now,
        );
        machines.push((Address::Global, Box::new(global)));

        let shutdown = Shutdown {
            env: env.clone(),
            lifecycle: lifecycle.clone(),
            clock: clock.clone(),
            telemetry: telemetry.clone(),
            subscribers: subscribers.clone(),
            workers: workers.clone(),
            summary: Arc::default(),
        };
        let summary = shutdown.summary.clone();
        let watchdog = Watchdog {
            monitors: monitors.clone(),
            telemetry: telemetry.clone(),
            hang_limit: env.hang_limit,
            dimensions,
            lifecycle: lifecycle.clone(),
            subscribers: subscribers.clone(),
        };
        let actors =
            Actors { machines, activities, subscribers: subscribers.clone(), shutdown, watchdog };
        let observed =
            Observed { clock, telemetry, subscribers, monitors, summary, sources, workers };
        Ok(Self { env, lifecycle, actors, observed })
    }
}

/// Makes the dimensions that an earlier engine had added, as far as this game has their templates.
fn reopen_dimensions(
    env: &Env,
    generators: &Generators,
    added: &mut AddedDimensions,
) -> Result<(), Error> {
    for (name, is_closing) in added.stored.iter().filter(|it| env.dimensions.find(it.0).is_none()) {
        let generator = match env.game.instantiate(name, env.stage_cache) {
            Err(Error::NoTemplate(_)) => continue,
            made => made?,
        };
        let id = env.dimensions.next_id();
        generators.insert(id, generator);
        env.dimensions.add(name);
        if *is_closing {
            env.dimensions.info(id).set_standing(Standing::Closing);
            added.closing.insert(id, Vec::new());
        }
    }
    Ok(())
}
