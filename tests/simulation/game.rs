//! A game that is as touchy as can be: all that a call can see goes into its subject's data, and
//! so into the digest. It writes the journal, and never reads what another region wrote there.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard};

use chunkloom::{
    BlockPos, Builder, ChunkSystem, Context, Data, DataMap, Dimension, Engine, Entity, EntityId,
    EntityKind, EntityScheduler, EntitySystem, GlobalContext, GlobalScheduler, PlaceScheduler,
    Position, Random, TaskHandle,
};
use serde::{Deserialize, Serialize};

use crate::journal::{Journal, Run, Sent, Sighting, Thing};
use crate::script::{Job, Place, Target, Who};

const TOKEN: EntityKind = EntityKind::new("test:token");
const REACH: u32 = 8;
const REACH_BLOCKS: i32 = 16 * REACH as i32;

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    count: u64,
    hash: u64,
}

impl Data for Memory {
    const KEY: &'static str = "test:memory";
}

impl Memory {
    fn stir(&mut self, value: u64) {
        (self.count, self.hash) = (self.count + 1, stir(self.hash, value));
    }
}

fn stir(hash: u64, value: u64) -> u64 {
    Random::new(hash.rotate_left(1) ^ value).bits()
}

/// The ids that were known when a job left the script. Looking them up from inside a tick would
/// race with the region that spawns them.
pub(crate) type Ids = Arc<BTreeMap<Who, EntityId>>;

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) journal: Journal,
    pub(crate) handles: BTreeMap<usize, TaskHandle<()>>,
    pub(crate) ids: Ids,
}

impl Notes {
    pub(crate) fn name(&mut self, who: Who, id: EntityId) {
        Arc::make_mut(&mut self.ids).insert(who, id);
    }

    pub(crate) fn who(&self, id: EntityId) -> Option<Who> {
        self.ids.iter().find(|(_, known)| **known == id).map(|(who, _)| *who)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Game(Arc<Mutex<Notes>>);

/// The engine's handle and both contexts have the same schedulers.
pub(crate) trait Sender {
    fn next_tick(&self) -> u64;
    fn place(&mut self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_>;
    fn entity(&mut self, id: EntityId) -> EntityScheduler<'_>;
    fn world(&mut self) -> GlobalScheduler<'_>;
}

macro_rules! sender {
    ($sender:ty, $ticks_to_next:literal) => {
        impl Sender for $sender {
            fn next_tick(&self) -> u64 {
                self.game_time() + $ticks_to_next
            }

            fn place(&mut self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_> {
                self.at(dimension, pos)
            }

            fn entity(&mut self, id: EntityId) -> EntityScheduler<'_> {
                self.on_entity(id)
            }

            fn world(&mut self) -> GlobalScheduler<'_> {
                self.global()
            }
        }
    };
}

sender!(Engine, 0);
sender!(Context<'_>, 1);
sender!(GlobalContext<'_>, 1);

impl Game {
    pub(crate) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap()
    }

    pub(crate) fn install(&self, builder: Builder) -> Builder {
        builder
            .entity_kind(TOKEN)
            .chunk_system(self.clone())
            .entity_system(Roaming(self.clone(), EntityKind::PLAYER))
            .entity_system(Roaming(self.clone(), TOKEN))
    }

    pub(crate) fn spawn(&self, token: usize, pos: BlockPos, context: &mut Context<'_>) {
        let id = context.spawn(TOKEN, pos.foot(), DataMap::default()).unwrap();
        let mut notes = self.notes();
        notes.name(Who::Token(token), id);
        notes.journal.spawned.insert(Who::Token(token));
    }

    /// Returns the task's number, or `None` if its entity has not been in the world yet.
    pub(crate) fn send(
        &self,
        via: &mut impl Sender,
        sender: Option<usize>,
        job: &Arc<Job>,
        ids: &Ids,
    ) -> Option<usize> {
        if matches!(&job.target, Target::Entity(who) if !ids.contains_key(who)) {
            return None;
        }
        let (next_tick, delay) = (via.next_tick(), job.delay_ticks);
        let cancelled_before = job.is_cancelled_at_once.then_some(next_tick);
        let mut notes = self.notes();
        let number = notes.journal.tasks.len();
        let sent = Sent { job: job.clone(), sender, next_tick, cancelled_before, outcome: None };
        notes.journal.tasks.push(sent);
        drop(notes);
        let mut task =
            Task { game: self.clone(), number, job: job.clone(), ids: ids.clone(), runs: 0 };
        let handle = match &job.target {
            Target::Place(Place(dimension, pos)) => {
                via.place(dimension, *pos).every(delay, move |context| {
                    task.begin(context.game_time());
                    task.game.touch_chunk(Some(task.job.mark), context);
                    task.finish(context)
                })
            }
            Target::Entity(who) => via.entity(ids[who]).every(delay, move |entity, context| {
                task.begin(context.game_time());
                task.game.touch_entity(Some(task.job.mark), entity, context);
                task.finish(context)
            }),
            Target::Global => via.world().every(delay, move |context| {
                task.begin(context.game_time());
                context.set_day_time(stir(context.day_time().into(), task.job.mark) as u32);
                task.finish(context)
            }),
        };
        let handle = handle.unwrap();
        if job.is_cancelled_at_once {
            handle.cancel();
        }
        self.notes().handles.insert(number, handle);
        Some(number)
    }

    fn touch_chunk(&self, mark: Option<u64>, context: &mut Context<'_>) {
        let count = context.chunk_data::<Memory>().map_or(0, |memory| memory.count);
        let thing = Thing::Chunk(context.dimension().clone(), context.chunk());
        let seen = self.sight(thing.clone(), count, mark, context);
        if thing.keeps_count() {
            context.update_chunk_data(move |memory: &mut Memory| memory.stir(seen));
        }
    }

    fn touch_entity(&self, mark: Option<u64>, it: &mut Entity, context: &mut Context<'_>) {
        // In real time a player can tick before the script has heard its id.
        let named = it.name().map(|name| Who::Player(name.parse().unwrap()));
        let who = named.or_else(|| self.notes().who(it.id())).unwrap();
        let memory: &mut Memory = it.data_mut().get_or_default();
        memory.stir(self.sight(Thing::Entity(who), memory.count, mark, context));
    }

    /// `mark` is that of the task, or `None` for a system.
    fn sight(&self, thing: Thing, count: u64, mark: Option<u64>, context: &mut Context<'_>) -> u64 {
        let (tick, region, by_system) = (context.tick(), context.region(), mark.is_none());
        let at = (context.dimension().clone(), context.chunk());
        let seen = stir(mark.unwrap_or(0), look_around(context));
        let sighting = Sighting { thing, count, seen, by_system, tick, region, at };
        self.notes().journal.sightings.push(sighting);
        seen
    }
}

/// A hash of the time, a random number, the entities in reach, and some ground as far as that.
fn look_around(context: &mut Context<'_>) -> u64 {
    let middle = context.chunk().block(8, 64, 8);
    let mut seen = stir(context.random().bits(), context.tick() ^ u64::from(context.day_time()));
    for other in context.entities_near(middle.foot(), f64::from(REACH_BLOCKS + 8)) {
        seen = stir(seen, other.id.as_u128() as u64 ^ other.position.x.to_bits());
    }
    for _ in 0..8 {
        let [dx, dz] = [0; 2].map(|_| context.random().between(-REACH_BLOCKS, REACH_BLOCKS));
        let pos = middle.offset(dx, 0, dz);
        let sight = [context.block(pos).is_some(), context.is_simulated(pos.chunk())];
        seen = sight.into_iter().map(u64::from).fold(seen, stir);
    }
    seen
}

struct Task {
    game: Game,
    number: usize,
    job: Arc<Job>,
    ids: Ids,
    runs: usize,
}

impl Task {
    fn begin(&mut self, tick: u64) {
        self.runs += 1;
        self.game.notes().journal.runs.push(Run { task: self.number, tick });
        if self.job.panics {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new("as scripted"));
        }
        if self.job.target != Target::Global {
            std::thread::sleep(self.job.takes);
        }
    }

    fn finish(&self, via: &mut impl Sender) -> ControlFlow<()> {
        for child in &self.job.children {
            self.game.send(via, Some(self.number), child, &self.ids);
        }
        if self.runs < self.job.runs { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl ChunkSystem for Game {
    fn name(&self) -> &str {
        "watching"
    }

    fn reach(&self) -> u32 {
        REACH
    }

    fn tick(&self, context: &mut Context<'_>) {
        self.touch_chunk(None, context);
    }
}

/// Moves entities about by the game's own hand, now and then as far as it reaches.
struct Roaming(Game, EntityKind);

impl EntitySystem for Roaming {
    fn name(&self) -> &str {
        "roaming"
    }

    fn kind(&self) -> EntityKind {
        self.1
    }

    fn reach(&self) -> u32 {
        REACH
    }

    fn tick(&self, entity: &mut Entity, context: &mut Context<'_>) {
        self.0.touch_entity(None, entity, context);
        let blocks = if context.random().chance(0.3) { REACH_BLOCKS } else { 2 };
        let [dx, dz] = [0; 2].map(|_| f64::from(context.random().between(-blocks, blocks)));
        let from = entity.position();
        entity.set_position(Position::new(from.x + dx, from.y, from.z + dz));
    }
}
