//! What the actors of one engine share: each other's addresses, the pools, and the post.
//! No chunk and no placed entity is here.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use crate::env::{Config, DimensionId, Env};
use crate::events::{Event, Subscribers};
use crate::global::{self, WorldTime};
use crate::horizon::Horizon;
use crate::meters::Meters;
use crate::ports::{ChunkSource, Fetched, Resumed, SavedTime, Store, Workers};
use crate::post::{Mail, Post, Stamp};
use crate::region::Departed;
use crate::regioniser::{self, Directory, RegionId, RegionIds, Report};
use crate::runtime::{Activity, Mailbox, Pool, Priority};
use crate::settings::Clock;
use crate::stats::Stats;
use crate::world::ChunkPos;
use crate::{Error, generation, network, storage};

pub(crate) struct Addresses {
    pub(crate) global: Mailbox<global::Message>,
    pub(crate) storage: Mailbox<storage::Message>,
    pub(crate) generation: Mailbox<generation::Message>,
    /// The generation actor again. This and the next count as the horizon's activity.
    pub(crate) background: Mailbox<generation::Message>,
    pub(crate) network: Mailbox<network::Message>,
    pub(crate) regionisers: Vec<Mailbox<regioniser::Message>>,
}

/// Where an engine is in its life.
#[derive(Clone, Debug, Default)]
pub(crate) struct Life {
    /// It takes no new work.
    pub(crate) stopping: bool,
    pub(crate) stopped: bool,
    /// The first reason for which it cannot go on.
    pub(crate) fault: Option<Error>,
}

/// What waits for the next stage of a lockstep tick.
#[derive(Default)]
struct Trays {
    posts: Vec<(Stamp, Post)>,
    reports: Vec<(DimensionId, Report)>,
    departed: Vec<Departed>,
    closed: bool,
}

pub(crate) struct Shared {
    pub(crate) env: Env,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) workers: Option<Arc<dyn Workers>>,
    pub(crate) activity: Arc<Activity>,
    pub(crate) tick_pool: Pool<RegionId>,
    /// Urgent jobs are named by their first chunk. The others have deadlines of their own.
    pub(crate) generation_pool: Pool<Option<(DimensionId, ChunkPos)>>,
    pub(crate) horizon: Horizon,
    pub(crate) region_ids: RegionIds,
    pub(crate) stats: Stats,
    pub(crate) meters: Meters,
    pub(crate) subscribers: Subscribers,
    /// The game time from which ticks are measured.
    pub(crate) warm_from: u64,
    pub(crate) life: watch::Sender<Life>,
    pub(crate) time: watch::Sender<WorldTime>,
    pub(crate) addresses: OnceLock<Addresses>,
    /// One reload at a time, so that the assets that were read last are those that stay.
    pub(crate) reloading: Mutex<()>,
    /// Whether a chunk that is generated again may differ from what it was.
    pub(crate) has_new_assets: AtomicBool,
    directories: Vec<Directory>,
    /// Whether regions tick only when told to: in lockstep, and in any shutdown.
    stepping: AtomicBool,
    trays: Mutex<Trays>,
    runtime: tokio::runtime::Handle,
}

impl Shared {
    /// Also returns what the store had for the actors.
    pub(crate) fn new(config: Config) -> Result<(Arc<Self>, Resumed), Error> {
        let mut env = Env::new(config.options, config.game, config.dimensions)?;
        env.durable = config.resumed.is_some();
        let resumed = config.resumed.unwrap_or_default();
        let SavedTime { game_time, day_time, weather, runs } = resumed.time;
        env.earlier_runs = runs;
        let no_threads =
            |error| Error::Setup(format!("cannot start {} threads: {error}", env.threads));
        let shared = Arc::new(Self {
            store: config.store,
            workers: config.workers,
            activity: Activity::new(env.jitter_seed),
            tick_pool: Pool::start("tick", env.threads, Priority::Normal).map_err(no_threads)?,
            generation_pool: Pool::start("generate", env.threads, Priority::Low)
                .map_err(no_threads)?,
            horizon: Horizon::new(config.lod, &env),
            region_ids: RegionIds::default(),
            stats: Stats::default(),
            meters: Meters::new(&env),
            subscribers: Subscribers::new(),
            warm_from: game_time.saturating_add(env.warmup_ticks),
            life: watch::Sender::default(),
            time: watch::Sender::new(WorldTime { game_time, day_time, weather }),
            addresses: OnceLock::new(),
            reloading: Mutex::default(),
            has_new_assets: AtomicBool::new(false),
            directories: env.dimension_ids().map(|_| Directory::default()).collect(),
            stepping: AtomicBool::new(env.clock == Clock::Lockstep),
            trays: Mutex::default(),
            runtime: tokio::runtime::Handle::current(),
            env,
        });
        Ok((shared, resumed))
    }

    fn actors(&self) -> &Addresses {
        self.addresses.get().expect("nothing is sent before the root has started every actor")
    }

    pub(crate) fn storage(&self) -> &Mailbox<storage::Message> {
        &self.actors().storage
    }

    pub(crate) fn generation(&self) -> &Mailbox<generation::Message> {
        &self.actors().generation
    }

    pub(crate) fn background(&self) -> &Mailbox<generation::Message> {
        &self.actors().background
    }

    pub(crate) fn network(&self) -> &Mailbox<network::Message> {
        &self.actors().network
    }

    pub(crate) fn regioniser(&self, dimension: DimensionId) -> &Mailbox<regioniser::Message> {
        &self.actors().regionisers[dimension.0]
    }

    pub(crate) fn tell_global(&self, message: global::Message) {
        self.actors().global.send(message);
    }

    /// Reads or generates one chunk, on this thread.
    pub(crate) fn fetch(&self, id: DimensionId, pos: ChunkPos) -> Result<Fetched, String> {
        let (store, registry, seed) = (&*self.store, &*self.env.game.registry, self.env.seed);
        let (dimension, began) = (self.env.dimension(id), Instant::now());
        let source = ChunkSource {
            store,
            generator: &*dimension.generator,
            seed,
            dimension: &dimension.name,
            registry,
        };
        let fetched = source.fetch(pos)?;
        if fetched.generated {
            self.meters.generated[id.0].lock().record(began.elapsed());
        }
        Ok(fetched)
    }

    /// How many unloaded chunks are kept in memory. None if it could show which were kept.
    pub(crate) fn recent_chunks_limit(&self) -> usize {
        let could_show = !self.env.durable && self.has_new_assets.load(Ordering::SeqCst);
        if could_show { 0 } else { self.stats.chunks_loaded() as usize / 2 }
    }

    pub(crate) fn directory(&self, dimension: DimensionId) -> &Directory {
        &self.directories[dimension.0]
    }

    pub(crate) fn time(&self) -> WorldTime {
        *self.time.borrow()
    }

    pub(crate) fn saved_time(&self) -> SavedTime {
        let WorldTime { game_time, day_time, weather } = self.time();
        SavedTime { game_time, day_time, weather, runs: self.env.earlier_runs + 1 }
    }

    /// Has every region hand its changes to storage. The receiver closes once all have.
    pub(crate) fn save_regions(&self) -> mpsc::Receiver<()> {
        let (receipt, handed_over) = mpsc::channel(1);
        for dimension in self.env.dimension_ids().filter(|_| self.env.durable) {
            self.regioniser(dimension).send(regioniser::Message::Save(receipt.clone()));
        }
        handed_over
    }

    pub(crate) fn set_time(&self, time: WorldTime) {
        self.time.send_replace(time);
    }

    pub(crate) fn emit(&self, event: Event) {
        self.subscribers.emit(self.time().game_time, &event);
    }

    pub(crate) fn is_stepping(&self) -> bool {
        self.stepping.load(Ordering::SeqCst)
    }

    pub(crate) fn start_stepping(&self) {
        self.stepping.store(true, Ordering::SeqCst);
    }

    /// Notes that the engine cannot go on. It refuses work from now on, and shuts down.
    pub(crate) fn fail(&self, error: Error) {
        self.life.send_if_modified(|life| {
            let first = life.fault.is_none();
            life.fault.get_or_insert(error);
            first
        });
    }

    pub(crate) fn check_fault(&self) -> Result<(), Error> {
        self.life.borrow().fault.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn check_running(&self) -> Result<(), Error> {
        match &*self.life.borrow() {
            Life { fault: Some(fault), .. } => Err(fault.clone()),
            Life { stopping: true, .. } => Err(Error::ShutDown),
            _ => Ok(()),
        }
    }

    /// Sends work from code that is in no tick.
    pub(crate) fn post_from_outside(&self, stamp: Stamp, post: Post) {
        // An inbox is read only when a tick starts, so it can be written at any time.
        if self.is_stepping() && matches!(post, Post::Place(..) | Post::Global(_)) {
            self.keep_posts(&mut vec![(stamp, post)]);
        } else {
            self.dispatch(post);
        }
    }

    /// Sends the work of a tick that has ended. In real time, what goes to a place is left in
    /// `mail` for the caller's report, so that it arrives before the caller ticks again.
    pub(crate) fn post_from_tick(
        &self,
        posts: &mut Vec<(Stamp, Post)>,
        mail: &mut Vec<(DimensionId, Mail)>,
    ) {
        if !posts.is_empty() && self.is_stepping() {
            self.keep_posts(posts);
        }
        for (_, post) in posts.drain(..) {
            match post {
                Post::Place(dimension, item) => mail.push((dimension, item)),
                other => self.dispatch(other),
            }
        }
    }

    fn keep_posts(&self, posts: &mut Vec<(Stamp, Post)>) {
        let mut trays = self.trays.lock();
        if !trays.closed {
            trays.posts.append(posts);
        }
    }

    pub(crate) fn dispatch(&self, post: Post) {
        match post {
            Post::Place(dimension, mail) => {
                self.regioniser(dimension).send(regioniser::Message::Mail(mail))
            }
            Post::Entity(id, input) => self.env.addresses.send(id, input),
            Post::Global(task) => self.tell_global(global::Message::Task(task)),
            Post::Background(task) => {
                let mut life = self.life.subscribe();
                self.runtime.spawn(async move {
                    tokio::select! {
                        () = task => {}
                        _ = life.wait_for(|life| life.stopped) => {}
                    }
                });
            }
        }
    }

    pub(crate) fn report(&self, dimension: DimensionId, report: Report) {
        if self.is_stepping() {
            self.trays.lock().reports.push((dimension, report));
        } else {
            self.regioniser(dimension).send(regioniser::Message::Report(report));
        }
    }

    /// In a lockstep tick the global actor is busy leading it, and collects these at its end.
    pub(crate) fn depart(&self, player: Departed) {
        if self.env.clock == Clock::Lockstep && !self.life.borrow().stopping {
            self.trays.lock().departed.push(player);
        } else {
            self.tell_global(global::Message::Left(player));
        }
    }

    pub(crate) fn take_departed(&self) -> Vec<Departed> {
        std::mem::take(&mut self.trays.lock().departed)
    }

    pub(crate) fn has_posts(&self) -> bool {
        !self.trays.lock().posts.is_empty()
    }

    pub(crate) fn take_posts(&self) -> Vec<(Stamp, Post)> {
        std::mem::take(&mut self.trays.lock().posts)
    }

    pub(crate) fn take_reports(&self) -> Vec<(DimensionId, Report)> {
        std::mem::take(&mut self.trays.lock().reports)
    }

    /// Ends the threads, and tells everyone who still waits that nothing more will happen.
    pub(crate) fn close(&self) {
        self.life.send_modify(|life| (life.stopping, life.stopped) = (true, true));
        self.tick_pool.close();
        self.generation_pool.close();
        self.workers.iter().for_each(|workers| workers.close());
        let trays =
            std::mem::replace(&mut *self.trays.lock(), Trays { closed: true, ..Trays::default() });
        drop(trays);
        self.env.addresses.close();
        self.directories.iter().for_each(Directory::clear);
        self.subscribers.close();
    }
}
