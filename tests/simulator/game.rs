//! A small game in which gold changes hands and is never made or destroyed. Parts of it panic.
//!
//! Players, drops, chunks, chests and the world each have a [`Purse`], which may be in debt, so with
//! the [`Transfer`]s on their way all the gold adds up to zero. Every change of a purse counts its version up, and is noted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use chunkloom::{
    Answer, BlockEntity, BlockPos, BlockState, Builder, ChunkDraft, ChunkPos, ChunkSystem, Context,
    Data, DataMap, Dimension, Entity, EntityId, EntityKind, EntitySystem, GameMessage,
    GenerateError, Generator, GlobalContext, MessageInfo, Random, RegionData, Tag,
};
use serde::{Deserialize, Serialize};

use crate::IS_REPLAY;
use crate::checkers::SentTask;

pub(crate) const DIMENSIONS: [Dimension; 2] = [Dimension::OVERWORLD, Dimension::NETHER];
pub(crate) const DROP: EntityKind = EntityKind::new("test:drop");
/// The text of every panic and failure that is meant.
pub(crate) const ON_PURPOSE: &str = "on purpose";
const SITES: u32 = 7;
/// How far apart they are, in chunks: near enough to merge, and far enough to split.
const SITE_SPACING: i32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Purse {
    pub(crate) gold: i64,
    pub(crate) version: i64,
}

impl Data for Purse {
    const KEY: &'static str = "test:purse";
}

/// Gold on its way. An odd amount is refused, after it has been paid in, until it comes back.
#[derive(Serialize, Deserialize)]
pub(crate) struct Transfer(pub(crate) i64);

impl Data for Transfer {
    const KEY: &'static str = "test:transfer";
}

thread_local! {
    /// A message's handler has no state of its own, and a simulator keeps to one thread.
    static JOURNAL: RefCell<Journal> = RefCell::default();
}

impl Transfer {
    /// A refused payment is noted in a journal that nobody reads.
    fn answer(&self, info: &MessageInfo, pay: impl FnOnce(Journal)) -> Answer {
        let accepts = self.0 % 2 == 0 || info.is_returned;
        pay(if accepts { JOURNAL.with_borrow(Journal::clone) } else { Journal::default() });
        if accepts { Answer::Accept } else { Answer::Refuse }
    }
}

impl GameMessage for Transfer {
    fn on_entity(self, info: &MessageInfo, entity: &mut Entity, _: &mut Context<'_>) -> Answer {
        self.answer(info, |journal| journal.pay_entity(entity, self.0))
    }

    fn on_place(self, info: &MessageInfo, context: &mut Context<'_>) -> Answer {
        self.answer(info, |journal| journal.pay_chunk(context, self.0))
    }

    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        self.answer(info, |journal| journal.pay_global(context, self.0))
    }
}

/// What an older game has stored with generated drops.
#[derive(Serialize, Deserialize)]
pub(crate) struct OldLabel(pub(crate) bool);

impl Data for OldLabel {
    const KEY: &'static str = "test:label";
}

/// What this game takes that to be.
#[derive(Default, Serialize, Deserialize)]
struct Label(String);

impl Data for Label {
    const KEY: &'static str = OldLabel::KEY;
}

/// Whose a purse is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Account {
    Entity(EntityId),
    Chunk(Dimension, ChunkPos),
    Chest(Dimension, ChunkPos),
    Global,
}

pub(crate) enum Note {
    Changed(Account, Purse),
    Despawned(EntityId),
    Sent(SentTask),
    Broken(String),
}

/// What the game has noted since the checkers last looked. The world never depends on it.
#[derive(Clone, Default)]
pub(crate) struct Journal(Arc<Mutex<Vec<Note>>>);

/// It shows on the terminal only in a replay, where it may be the one that got through.
pub(crate) fn panic_on_purpose() -> ! {
    if *IS_REPLAY {
        std::panic::panic_any(ON_PURPOSE);
    }
    std::panic::resume_unwind(Box::new(ON_PURPOSE))
}

/// Panics when it is dropped.
pub(crate) struct Explosive;

impl Drop for Explosive {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            panic_on_purpose();
        }
    }
}

/// A place in one of the few chunks that the game keeps to.
pub(crate) fn somewhere(random: &mut Random) -> (Dimension, BlockPos) {
    let dimension = DIMENSIONS[usize::from(random.chance(0.25))].clone();
    let x = random.below(SITES) as i32 * SITE_SPACING + random.between(-1, 1);
    (dimension, ChunkPos::new(x, random.between(-1, 0)).block(8, 64, 8))
}

pub(crate) fn chest_at(chunk: ChunkPos) -> BlockPos {
    chunk.block(0, 1, 0)
}

pub(crate) fn purse_in(chest: &BlockEntity) -> Purse {
    let field = |name| match chest.data.get(name) {
        Some(Tag::Long(value)) => *value,
        other => panic!("a chest's {name} is {other:?}"),
    };
    Purse { gold: field("gold"), version: field("version") }
}

fn chest_with(Purse { gold, version }: Purse) -> BlockEntity {
    let mut chest = BlockEntity::new("minecraft:chest");
    chest.data = [("gold".into(), Tag::Long(gold)), ("version".into(), Tag::Long(version))].into();
    chest
}

impl Journal {
    pub(crate) fn note(&self, note: Note) {
        self.0.lock().unwrap().push(note);
    }

    pub(crate) fn take(&self) -> Vec<Note> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    pub(crate) fn install(&self, builder: Builder) -> Builder {
        JOURNAL.set(self.clone());
        builder
            .message::<Transfer>()
            .dimension_template("void", |_| Void)
            .entity_kind(DROP)
            .entity_system(Drops(self.clone()))
            .entity_system(Pickers(self.clone()))
            .chunk_system(Chunks(self.clone()))
    }

    fn pay(&self, account: Account, purse: &mut Purse, gold: i64) {
        *purse = Purse { gold: purse.gold + gold, version: purse.version + 1 };
        self.note(Note::Changed(account, *purse));
    }

    pub(crate) fn pay_entity(&self, entity: &mut Entity, gold: i64) {
        self.pay(Account::Entity(entity.id()), entity.data_mut().get_or_default(), gold);
    }

    pub(crate) fn pay_global(&self, context: &mut GlobalContext<'_>, gold: i64) {
        self.pay(Account::Global, context.data_mut().get_or_default(), gold);
    }

    pub(crate) fn pay_chunk(&self, context: &mut Context<'_>, gold: i64) {
        let (journal, account) =
            (self.clone(), Account::Chunk(context.dimension().clone(), context.chunk()));
        context.update_chunk_data(move |purse| journal.pay(account, purse, gold));
    }

    /// Only for tasks, since two calls of one phase would both read the old chest. False if the
    /// chunk is not loaded.
    pub(crate) fn pay_chest(&self, context: &mut Context<'_>, chunk: ChunkPos, gold: i64) -> bool {
        let Some(mut purse) = context.block_entity(chest_at(chunk)).map(purse_in) else {
            return false;
        };
        self.pay(Account::Chest(context.dimension().clone(), chunk), &mut purse, gold);
        context.set_block_entity(chest_at(chunk), chest_with(purse))
    }

    /// The caller must take the gold from somewhere.
    pub(crate) fn spawn_drop(&self, context: &mut Context<'_>, gold: i64) {
        let (purse, place) = (Purse { gold, version: 1 }, context.chunk().block(8, 64, 8).foot());
        let id = context.spawn(DROP, place, DataMap::default().with(purse)).unwrap();
        self.note(Note::Changed(Account::Entity(id), purse));
    }
}

struct Drops(Journal);

impl EntitySystem for Drops {
    fn name(&self) -> &str {
        "drops"
    }

    fn kind(&self) -> EntityKind {
        DROP
    }

    fn tick(&self, drop: &mut Entity, context: &mut Context<'_>) {
        match context.random().below(24) {
            0..6 => {
                let (here, random) = (drop.position().chunk(), context.random());
                let site = (here.x + SITE_SPACING / 2).div_euclid(SITE_SPACING) * SITE_SPACING;
                let to = ChunkPos::new(site + random.between(-1, 1), random.between(-1, 0));
                drop.set_position(to.block(8, 64, 8).foot());
            }
            6..9 => {
                self.0.pay_entity(drop, 3);
                self.0.pay_chunk(context, -3);
            }
            9 => self.0.pay_entity(drop, 0),
            10 => {
                let (dimension, pos) = somewhere(context.random());
                context.on_entity(drop.id()).teleport(&dimension, pos.foot()).unwrap();
            }
            11 => {
                self.0.pay_chunk(context, drop.data().get::<Purse>().map_or(0, |it| it.gold));
                context.despawn(drop.id());
                self.0.note(Note::Despawned(drop.id()));
            }
            12 if drop.data().try_get::<Label>().is_err() => {
                drop.data_mut().get_or_default::<Label>().0.push('x');
                // This must be undone, or gold comes from nowhere.
                self.0.pay_chunk(context, 1000);
            }
            13 => {
                let (dimension, pos) = somewhere(context.random());
                let gold = context.random().below(4).into();
                context.send(chunkloom::Recipient::Place(dimension, pos), &Transfer(gold)).unwrap();
                self.0.pay_entity(drop, -gold);
            }
            _ => {}
        }
    }
}

/// Every player reaches for the drops nearby at the same moments.
struct Pickers(Journal);

impl EntitySystem for Pickers {
    fn name(&self) -> &str {
        "pickers"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn tick(&self, player: &mut Entity, context: &mut Context<'_>) {
        let is_due = context.tick().is_multiple_of(8);
        for drop in
            context.entities_near(player.position(), 20.0).filter(|it| is_due && it.kind == DROP)
        {
            let journal = self.0.clone();
            context.claim([player.id(), drop.id], move |[player, drop], context| {
                journal.pay_entity(player, drop.data().get::<Purse>().map_or(0, |it| it.gold));
                context.despawn(drop.id());
                journal.note(Note::Despawned(drop.id()));
            });
        }
    }
}

/// The dimensions that come and go. They never hold gold but in players' purses.
struct Void;

pub(crate) fn is_void(dimension: &Dimension) -> bool {
    dimension.name().starts_with("void:")
}

impl Generator for Void {
    fn name(&self) -> &str {
        "void"
    }

    fn base(&self, _: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        Ok(())
    }
}

struct Chunks(Journal);

impl ChunkSystem for Chunks {
    fn name(&self) -> &str {
        "chunks"
    }

    fn tick(&self, context: &mut Context<'_>) {
        let chunk = context.chunk();
        if is_void(context.dimension()) {
            return;
        }
        if context.block_entity(chest_at(chunk)).is_none() {
            self.0.note(Note::Broken(format!("chunk {chunk} is in use, and is half made")));
        }
        match context.random().below(128) {
            0 => {
                self.0.spawn_drop(context, 7);
                self.0.pay_chunk(context, -7);
            }
            1 => self.0.pay_chunk(context, 0),
            2 => context.update_region_data(|data: &mut Fragile| data.0 += 1),
            _ => {}
        }
    }
}

/// Panics in some merges and splits, and whenever it is dropped.
struct Fragile(u32, #[allow(dead_code, reason = "it is there to be dropped")] Explosive);

impl Default for Fragile {
    fn default() -> Self {
        Self(0, Explosive)
    }
}

impl RegionData for Fragile {
    fn merge(&mut self, absorbed: Self) {
        self.0 += absorbed.0;
    }

    fn split(&mut self, _: &dyn Fn(ChunkPos) -> bool) -> Self {
        if self.0 % 2 == 1 { panic_on_purpose() } else { Self::default() }
    }
}

/// Air, with a chest in each chunk. Some chests have lent gold to a drop.
pub(crate) struct Chests {
    /// The chunks in this column never come.
    pub(crate) broken_x: Option<i32>,
    /// Other chunks fail at most twice, so that a later try succeeds.
    pub(crate) failures: Mutex<BTreeMap<ChunkPos, u32>>,
}

impl Generator for Chests {
    fn name(&self) -> &str {
        "chests"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        let (pos, mut random) = (draft.pos(), draft.random(0));
        let has_drop = random.chance(0.2);
        if has_drop {
            let data = DataMap::default().with(Purse { gold: 5, version: 0 }).with(OldLabel(true));
            draft.add_entity(DROP, pos.block(8, 64, 8).foot(), data);
        }
        let fails = random.chance(0.05) && {
            let mut failures = self.failures.lock().unwrap();
            *failures.entry(pos).and_modify(|count| *count += 1).or_insert(1) <= 2
        };
        if fails || self.broken_x == Some(pos.x) {
            return if random.chance(0.5) { Err(ON_PURPOSE.into()) } else { panic_on_purpose() };
        }
        draft.set_block(chest_at(pos), BlockState::vanilla("chest")?);
        let purse = Purse { gold: if has_drop { -5 } else { 0 }, version: 0 };
        draft.set_block_entity(chest_at(pos), chest_with(purse));
        Ok(())
    }
}
