//! One engine, from opening the world to its shutdown or its crash.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Debug;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chunkloom::internals::{Fault, FaultInjector, simulate};
use chunkloom::{
    ChunkPos, Clock, Dimension, Engine, Error, Event, Events, Hold, LodClient, LodRequest, Player,
    Random,
};
use chunkloom_actors::sim::Config;
use chunkloom_actors::simulator::{Observation, Simulator};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tempfile::TempDir;

use crate::checkers::{Excuses, Feeds, Ledger, Owners, Snapshot, Work};
use crate::disk::{Disk, RealStore, SaveFault};
use crate::game::{Chests, Journal, Note, is_void, panic_on_purpose, somewhere};
use crate::plan::{Plan, Storage, pick};
use crate::script::PLAYERS;
use crate::{IS_REPLAY, Tally};

/// Nothing that works takes this long, in virtual time.
const PATIENCE: Duration = Duration::from_secs(600);

/// What outlasts a session.
pub(crate) struct World {
    disk: Disk,
    folder: Option<TempDir>,
    pub(crate) tally: Tally,
    /// For each session, if it has shut down cleanly.
    pub(crate) digests: Vec<Option<u64>>,
    pub(crate) traces: Vec<u64>,
    pub(crate) resident_mb: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Clean,
    Crash,
    /// The engine has said that it cannot go on.
    Fault(Error),
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl World {
    pub(crate) fn new(plan: &Plan) -> Self {
        // Syncs to a disk would take most of the time, and no crash here cuts the power.
        let folder = || tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        Self {
            disk: Disk::default(),
            folder: (plan.storage == Storage::Files).then(folder),
            tally: Tally::new(),
            digests: Vec::new(),
            traces: Vec::new(),
            resident_mb: Vec::new(),
        }
    }

    pub(crate) fn run_session(&mut self, plan: &Plan) -> Ending {
        let mut session = Session::open(self, plan);
        session.narrate(plan);
        let result = session.play().or_else(|ending| session.end_early(ending));
        // Whatever is dropped from here on must not reach the files.
        session.faults.fail_after(0, Fault::TearAndDie);
        let counts = session.engine.statistics();
        session.count("merges", counts.merges);
        session.count("splits", counts.splits);
        session.count("restarts", counts.restarts);
        session.count("halts", counts.halts);
        session.count("views compared", session.feeds.compared);
        session.count("steps", session.steps);
        let trace = session.simulator.trace();
        drop(session);
        self.traces.push(trace);
        self.digests.push(result.clone().ok());
        self.tally.insert("strays saved", self.disk.state().strays_saved);
        result.err().unwrap_or(Ending::Clean)
    }
}

pub(crate) struct Session<'a> {
    world: &'a mut World,
    pub(crate) plan: &'a Plan,
    simulator: Simulator,
    pub(crate) engine: Engine,
    faults: Arc<FaultInjector>,
    /// What the script draws from. In lockstep its draws depend on nothing else.
    pub(crate) random: Random,
    pub(crate) journal: Journal,
    events: Events,
    /// Its filter panics, so it must get every event all the same.
    unfiltered: Events,
    pub(crate) players: [Option<Player>; PLAYERS],
    pub(crate) joined: BTreeSet<String>,
    pub(crate) holds: VecDeque<Hold>,
    pub(crate) region_failures: u32,
    viewer: Option<LodClient>,
    save: Option<(Snapshot, LocalBoxFuture<'static, Result<(), Error>>)>,
    pub(crate) ledger: Ledger,
    owners: Owners,
    pub(crate) feeds: Feeds,
    /// The chunks that have been loaded since the last save, and how many the next must have.
    loaded: Vec<(Dimension, ChunkPos)>,
    loaded_before_save: usize,
    pub(crate) work: Work,
    excuses: Excuses,
    /// Whether the engine has a reason to fail, besides the disk.
    may_fail: bool,
    steps: u64,
    crash_at_step: Option<u64>,
    saves_checked: u64,
}

impl<'a> Session<'a> {
    fn open(world: &'a mut World, plan: &'a Plan) -> Self {
        let number = world.traces.len() as u64;
        let mut random = Random::new(Random::new(plan.seed ^ number).bits());
        let mut harm = |chance| plan.is_harsh && random.chance(chance);
        let (crashes, fails_to_save, fails_to_generate) = (harm(0.5), harm(0.4), harm(0.05));
        let crash_at_step = crashes.then(|| random.below(plan.ticks as u32 * 150).into());
        let broken_x = fails_to_generate.then(|| somewhere(&mut random).1.chunk().x);
        world.disk.state().plan = fails_to_save.then(|| SaveFault {
            after_saves: random.below(4),
            after_steps: random.below(40).into(),
            fault: pick(&mut random, &[Fault::FailOnce, Fault::TearAndDie]),
        });

        let journal = Journal::default();
        let mut builder = journal
            .install(
                Engine::builder().seed(plan.seed as i64).clock(plan.clock).threads(plan.threads),
            )
            .world(|world| *world = plan.world.clone())
            .regions(|regions| *regions = plan.regions.clone())
            .generation(|generation| generation.radius = 2)
            .digest();
        for dimension in [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END] {
            builder = builder.generator(dimension, Chests { broken_x, failures: Mutex::default() });
        }
        if let Some(folder) = &world.folder {
            builder = builder.world_folder(folder.path());
            *world.tally.entry("real folders reopened").or_default() += u64::from(number > 0);
        }
        let faults = Arc::<FaultInjector>::default();
        let use_disk = |config: Config| match (plan.storage, &config.resumed) {
            (Storage::Memory, _) => config,
            (_, Some(resumed)) => {
                let real = RealStore { store: config.store.clone(), faults: faults.clone() };
                Config { store: world.disk.open(Some((real, resumed))), ..config }
            }
            (_, None) => {
                let store = world.disk.open(None);
                let resumed = world.disk.state().contents.resumed();
                Config { store, resumed: Some(resumed), ..config }
            }
        };
        let adapt = |mut config: Config| {
            config.options.unedited_per_save = plan.unedited_per_save;
            use_disk(config)
        };
        let (simulator, engine) =
            simulate(builder, plan.schedule ^ number, faults.clone(), adapt).unwrap();
        let ledger = Ledger::new(&world.disk.state().contents);
        Self {
            events: engine.subscribe(),
            unfiltered: engine.subscribe_to(|event| {
                matches!(event, Event::ChunkLoaded { chunk, .. } if chunk.z != 0 || chunk.x != 0)
                    || panic_on_purpose()
            }),
            players: Default::default(),
            joined: BTreeSet::new(),
            holds: VecDeque::new(),
            region_failures: 0,
            viewer: None,
            save: None,
            ledger,
            owners: Owners::new(plan.regions.section_shift),
            feeds: Feeds::new(plan.world.view_distance),
            loaded: Vec::new(),
            loaded_before_save: 0,
            work: Work::default(),
            excuses: Excuses::default(),
            may_fail: broken_x.is_some(),
            steps: 0,
            crash_at_step,
            saves_checked: u64::MAX,
            world,
            plan,
            simulator,
            engine,
            faults,
            random,
            journal,
        }
    }

    /// Says what happens, if one seed is being replayed.
    fn narrate(&self, what: &dyn Debug) {
        if *IS_REPLAY {
            println!("step {} at {:?}: {what:?}", self.steps, self.simulator.elapsed());
        }
    }

    pub(crate) fn count(&mut self, name: &'static str, count: u64) {
        *self.world.tally.entry(name).or_default() += count;
    }

    /// One step of the simulator, and then every checker. False if the engine has nothing to do.
    pub(crate) fn step(&mut self) -> Result<bool, Ending> {
        let has_moved = self.simulator.step();
        self.steps += 1;
        self.feeds.read();
        for observation in self.simulator.observations() {
            if let Observation::PhaseCut = observation {
                *self.world.tally.entry("phases cut into runs").or_default() += 1;
            }
            self.feeds.observe(&observation);
            self.owners.observe(observation);
        }
        while let Some((_, event)) = self.events.try_next() {
            assert_eq!(self.unfiltered.try_next().map(|(_, it)| it).as_ref(), Some(&event));
            self.hear(&event);
        }
        for note in self.journal.take() {
            match note {
                Note::Changed(account, purse) => {
                    self.narrate(&(&account, purse));
                    self.ledger.note_change(account, purse);
                }
                Note::Despawned(id) => {
                    self.narrate(&("despawned", id));
                    self.ledger.note_despawn(id);
                }
                Note::Sent(task) => self.work.add(task),
                Note::Broken(text) => panic!("{text}"),
            }
        }
        let disk = self.world.disk.state();
        if std::mem::replace(&mut self.saves_checked, disk.saves) != disk.saves {
            self.narrate(&"a save has reached the disk");
            self.ledger.check_disk(&disk.contents);
        }
        let failed = disk.failed;
        drop(disk);
        self.excuses.is_stopping |= self.may_fail || failed.is_some();
        self.work.check(self.excuses);
        self.follow_save()?;
        if let Some(viewer) = &mut self.viewer {
            viewer.next().now_or_never();
        }
        if failed == Some(Fault::TearAndDie) {
            self.count("torn saves", 1);
            return Err(Ending::Crash);
        }
        if self.crash_at_step == Some(self.steps) { Err(Ending::Crash) } else { Ok(has_moved) }
    }

    fn hear(&mut self, event: &Event) {
        if !matches!(event, Event::ChunkLoaded { .. }) {
            self.narrate(event);
        }
        self.owners.hear(event);
        match event {
            Event::RegionFailed { halted, .. } => self.excuses.has_halted |= halted,
            Event::ChunkLoaded { dimension, chunk, .. }
                if self.plan.storage != Storage::Memory && !is_void(dimension) =>
            {
                self.loaded.push((dimension.clone(), *chunk));
            }
            Event::RegionHung { .. } => self.count("hangs", 1),
            Event::DimensionRemoved { .. } => self.count("dimensions removed", 1),
            Event::DataFailed { .. } => self.count("unreadable values", 1),
            _ => {}
        }
    }

    pub(crate) fn wait<T>(&mut self, future: impl Future<Output = T>) -> Result<T, Ending> {
        let (mut future, began) = (pin!(future), self.simulator.elapsed());
        let mut has_moved = true;
        loop {
            if let Some(value) = future.as_mut().now_or_never() {
                return Ok(value);
            }
            assert!(
                has_moved && self.simulator.elapsed() < began + PATIENCE,
                "the engine is stuck"
            );
            has_moved = self.step()?;
        }
    }

    /// Asks for a save, which goes on beside the script.
    pub(crate) fn begin_save(&mut self) {
        if self.save.is_none() && self.plan.storage != Storage::Memory {
            let engine = self.engine.clone();
            self.loaded_before_save = self.loaded.len();
            self.save =
                Some((self.ledger.snapshot(), async move { engine.save().await }.boxed_local()));
        }
    }

    fn follow_save(&mut self) -> Result<(), Ending> {
        let Some((snapshot, save)) = &mut self.save else { return Ok(()) };
        match save.now_or_never() {
            None => return Ok(()),
            Some(Ok(())) => {
                self.ledger.check_saved(snapshot);
                self.ledger.forget_despawned(snapshot);
                let disk = self.world.disk.state();
                for place in self.loaded.drain(..self.loaded_before_save) {
                    assert!(disk.contents.blocks.contains_key(&place), "a save lacks {place:?}");
                }
                drop(disk);
                self.count("saves acknowledged", 1);
            }
            Some(Err(Error::RegionHung)) => {}
            Some(Err(error)) => assert!(self.excuses.is_stopping, "a save failed: {error}"),
        }
        self.save = None;
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Ending> {
        let engine = self.engine.clone();
        Ok(match self.plan.clock {
            Clock::Lockstep => self.wait(engine.step(1))?,
            _ => self.wait(engine.reached(engine.game_time() + 1))?,
        }?)
    }

    /// Returns the digest.
    fn play(&mut self) -> Result<u64, Ending> {
        let engine = self.engine.clone();
        if self.plan.has_viewer {
            let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(0, 0)).radius(2);
            self.viewer = Some(self.wait(engine.lod_client(request))??);
        }
        for tick in 1..=self.plan.ticks {
            for _ in 0..self.random.below(5) {
                self.act()?;
            }
            self.tick()?;
            if self.plan.ticks >= 1000 && tick % (self.plan.ticks / 10) == 0 {
                let bytes = engine.metrics().value("process_resident_memory_bytes", &[]);
                self.world.resident_mb.extend(bytes.map(|bytes| bytes / 1e6));
            }
        }
        if self.plan.rests {
            self.come_to_rest()?;
        }
        self.excuses.is_stopping = true;
        self.narrate(&"shutdown");
        let summary = self.wait(engine.shutdown())??;
        self.step()?;
        self.owners.check_all_ended();
        assert_eq!(self.work.unfinished(), [""; 0], "these handles have no answer");
        let names: BTreeSet<_> = summary.players.iter().map(|it| it.name.to_string()).collect();
        assert_eq!(names, self.joined);
        if self.plan.storage != Storage::Memory {
            self.ledger.check_saved(&self.ledger.snapshot());
        }
        if self.plan.rests && !self.excuses.has_halted {
            let disk = self.world.disk.state();
            assert!(
                disk.contents.letters_for_others().is_empty(),
                "{:?}",
                disk.contents.letters_for_others()
            );
        }
        Ok(summary.digest.unwrap())
    }

    fn tick_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) -> Result<(), Ending> {
        for _ in 0..PATIENCE.as_millis() / 50 {
            if is_done(self) {
                return Ok(());
            }
            self.tick()?;
        }
        panic!("waited in vain for {what}; unfinished: {:?}", self.work.unfinished());
    }

    /// Lets all work end, and then all tickets go. A lost task or a leaked ticket hangs this.
    fn come_to_rest(&mut self) -> Result<(), Ending> {
        let engine = self.engine.clone();
        self.tick_until("the tasks", |own| own.work.unfinished().is_empty())?;
        if self.viewer.is_some() {
            self.wait(engine.horizon_settled())??;
            self.check_horizon();
        }
        self.players.iter().flatten().for_each(Player::leave);
        self.holds.clear();
        let gauge = |name, labels: &[(&str, &str)]| engine.metrics().value(name, labels).unwrap();
        self.tick_until("all to be let go", |own| {
            let counts = own.engine.statistics();
            [counts.regions, counts.chunks_loaded, counts.entities] == [0; 3]
                && gauge("chunkloom_players", &[]) == 0.0
                && gauge("chunkloom_queue_length", &[("queue", "tasks")]) == 0.0
        })
    }

    fn check_horizon(&mut self) {
        // A batch with several chunks that fail at first may use up its tries.
        let has_failed = self.may_fail || self.engine.statistics().background_failed > 0;
        let Some(viewer) = self.viewer.as_ref().filter(|_| !has_failed) else { return };
        let figures = viewer.figures();
        assert!(
            viewer.is_up_to_date() && viewer.tiles().count() > 0,
            "the horizon is not complete"
        );
        assert_eq!((figures.missing, figures.duplicates), (0, 0), "{figures:?}");
        self.count("horizons", 1);
    }

    /// An engine that fails must have a reason, and must still shut down.
    fn end_early(&mut self, ending: Ending) -> Result<u64, Ending> {
        if let Ending::Fault(error) = &ending {
            let has_hung = self.excuses.is_stopping && error.to_string().contains("is hung");
            let has_reason = self.may_fail || self.world.disk.state().failed.is_some() || has_hung;
            assert!(has_reason && matches!(error, Error::Fault(_)), "the engine failed: {error}");
            self.crash_at_step = None;
            self.excuses.is_stopping = true;
            self.count("faults", 1);
            assert!(self.wait(self.engine.clone().shutdown())?.is_err());
        } else {
            self.count("crashes", 1);
        }
        Err(ending)
    }
}
