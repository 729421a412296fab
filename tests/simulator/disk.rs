//! What a world folder holds, as the store's contract describes it, and saves that fail.
//!
//! With real files this stands beside the real store, and says what that must hold after a crash.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use chunkloom::internals::{Fault, FaultInjector};
use chunkloom::{Chunk, ChunkPos, Data, Dimension, EntityId};
use chunkloom_actors::model::{BatchPos, EncodedData};
use chunkloom_actors::ports::{
    LetterId, Lookup, Resumed, SaveBatch, SavedTime, Store, StoreError, StoredChunk, StoredEntity,
    StoredGlobals, StoredLand, StoredLetter, StoredPlayer,
};

use crate::game::{Account, ON_PURPOSE, Purse, Transfer, chest_at, is_void, purse_in};

type Place = (Dimension, ChunkPos);
pub(crate) type Purses = BTreeMap<Account, Purse>;

#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub(crate) blocks: BTreeMap<Place, Chunk>,
    data: BTreeMap<Place, EncodedData>,
    pub(crate) entities: BTreeMap<EntityId, (Place, StoredEntity)>,
    strays: BTreeSet<EntityId>,
    players: BTreeMap<Arc<str>, StoredPlayer>,
    tiles: BTreeMap<(Dimension, BatchPos), Arc<[u8]>>,
    time: SavedTime,
    globals: StoredGlobals,
    letters: BTreeMap<LetterId, StoredLetter>,
}

pub(crate) fn decode<T: Data>(data: &EncodedData) -> Option<Result<T, rmp_serde::decode::Error>> {
    data.iter().find(|(key, _)| key == T::KEY).map(|(_, bytes)| rmp_serde::from_slice(bytes))
}

impl Contents {
    fn residents(&self, place: &Place) -> impl Iterator<Item = &StoredEntity> {
        self.entities.values().filter(move |(home, _)| home == place).map(|(_, entity)| entity)
    }

    fn apply(&mut self, batch: &SaveBatch) {
        for chunk in &batch.chunks {
            let place = (chunk.dimension.clone(), chunk.stored.chunk.pos());
            let before: Vec<_> = self.residents(&place).map(|entity| entity.id).collect();
            self.strays.extend(before);
            for entity in &chunk.stored.entities {
                self.strays.remove(&entity.id);
                self.entities.insert(entity.id, (place.clone(), entity.clone()));
            }
            if chunk.blocks_changed {
                self.blocks.insert(place.clone(), chunk.stored.chunk.clone());
            }
            self.data.insert(place, chunk.stored.data.clone());
        }
        for stray in &batch.strays {
            let place = (stray.dimension.clone(), stray.entity.position.chunk());
            self.strays.insert(stray.entity.id);
            self.entities.insert(stray.entity.id, (place, stray.entity.clone()));
        }
        for id in &batch.despawned {
            self.entities.remove(id);
            self.strays.remove(id);
        }
        self.players.extend(batch.players.iter().map(|it| (it.name.clone(), it.clone())));
        let tiles = batch.tiles.iter().filter_map(|it| Some((it, it.tile.clone()?)));
        self.tiles.extend(tiles.map(|(save, tile)| ((save.dimension.clone(), save.batch), tile)));
        self.time = batch.time.unwrap_or(self.time);
        for letter in &batch.sent {
            assert_eq!(self.letters.insert(letter.id, letter.clone()), None, "an id is used twice");
        }
        for id in &batch.received {
            assert!(
                self.letters.remove(id).is_some(),
                "a message is accepted twice, or before it is sent"
            );
        }
        if let Some(globals) = &batch.globals {
            self.globals = globals.clone();
        }
        self.blocks.retain(|(dimension, _), _| !batch.removed.contains(dimension));
        self.data.retain(|(dimension, _), _| !batch.removed.contains(dimension));
        for (dimension, _) in self.data.keys().filter(|(dimension, _)| is_void(dimension)) {
            let is_listed = self.globals.dimensions.iter().any(|(name, _)| name == dimension);
            assert!(is_listed, "chunks of {dimension} are stored, and it is not");
        }
    }

    pub(crate) fn resumed(&self) -> Resumed {
        let (globals, letters) = (self.globals.clone(), self.letters.values().cloned().collect());
        Resumed { time: self.time, globals, letters, ..Resumed::default() }
    }

    /// The gold in the messages that a crash would leave.
    pub(crate) fn gold_in_transit(&self) -> i64 {
        self.letters
            .values()
            .map(|it| rmp_serde::from_slice::<Transfer>(&it.bytes).unwrap().0)
            .sum()
    }

    /// The messages that are not waiting for a player.
    pub(crate) fn letters_for_others(&self) -> Vec<&StoredLetter> {
        let is_player = |it: &chunkloom::Recipient| matches!(it, chunkloom::Recipient::Player(_));
        self.letters.values().filter(|it| !is_player(&it.to) && !is_player(&it.from)).collect()
    }

    /// Every purse that a crash would leave.
    pub(crate) fn purses(&self) -> Purses {
        let purse = |data| decode::<Purse>(data).map(Result::unwrap);
        let entities = self.entities.values().map(|(_, entity)| entity);
        let entities = entities.chain(self.players.values().map(|player| &player.entity));
        let entities =
            entities.map(|it| (Account::Entity(it.id), purse(&it.data).unwrap_or_default()));
        let chunks = self.data.iter().filter_map(|((dimension, pos), data)| {
            Some((Account::Chunk(dimension.clone(), *pos), purse(data)?))
        });
        let chests = self.blocks.iter().filter(|((dimension, _), _)| !is_void(dimension));
        let chests = chests.map(|((dimension, pos), chunk)| {
            let chest = chunk.block_entity(chest_at(*pos)).expect("a half-made chunk was saved");
            (Account::Chest(dimension.clone(), *pos), purse_in(chest))
        });
        let global = purse(&self.globals.data).map(|purse| (Account::Global, purse));
        entities.chain(chunks).chain(chests).chain(global).collect()
    }

    /// What `store` has of all that is in this.
    fn read_back(&self, store: &dyn Store) -> Self {
        let mut found = Self { globals: self.globals.clone(), ..Self::default() };
        let homes = self.entities.values().map(|(home, _)| home);
        for place in self.data.keys().chain(homes).collect::<BTreeSet<_>>() {
            let Lookup { stored, residents, damaged, .. } = store.load(&place.0, place.1).unwrap();
            assert!(!damaged, "{place:?} is damaged");
            found.blocks.extend(stored.as_ref().map(|it| (place.clone(), it.chunk.clone())));
            let (entities, data) =
                stored.map(|it| (it.entities, it.data)).or(residents).unwrap_or_default();
            found.data.insert(place.clone(), data);
            for entity in entities {
                let twice = found.entities.insert(entity.id, (place.clone(), entity));
                assert!(twice.is_none(), "an entity is stored twice: {twice:?}");
            }
        }
        let players = self.players.keys().filter_map(|name| store.load_player(name).unwrap());
        found.players = players.map(|player| (player.name.clone(), player)).collect();
        found
    }
}

/// How one save goes wrong.
#[derive(Clone, Copy)]
pub(crate) struct SaveFault {
    /// How many saves work first.
    pub(crate) after_saves: u32,
    /// How many of its steps work. In the model, an odd number means that it was committed.
    pub(crate) after_steps: u64,
    pub(crate) fault: Fault,
}

#[derive(Default)]
pub(crate) struct DiskState {
    pub(crate) contents: Contents,
    /// What the real files hold instead, if the save that failed was committed.
    maybe: Option<Contents>,
    pub(crate) saves: u64,
    pub(crate) strays_saved: u64,
    pub(crate) plan: Option<SaveFault>,
    /// How a save of this session has failed.
    pub(crate) failed: Option<Fault>,
}

#[derive(Clone, Default)]
pub(crate) struct Disk(Arc<Mutex<DiskState>>);

impl Disk {
    pub(crate) fn state(&self) -> MutexGuard<'_, DiskState> {
        self.0.lock().unwrap()
    }

    /// The store of a new session. `real` is a world folder that has just been opened, with what it had.
    pub(crate) fn open(&self, real: Option<(RealStore, &Resumed)>) -> Arc<dyn Store> {
        let state = &mut *self.state();
        let maybe = state.maybe.take();
        if let Some((real, had)) = &real {
            let holds = |it: &Contents| {
                (it.time, &it.globals) == (had.time, &had.globals)
                    && it.letters.values().eq(&had.letters)
                    && it.read_back(&*real.store).purses() == it.purses()
            };
            if let Some(maybe) = maybe.filter(holds) {
                state.contents = maybe;
            }
            assert!(
                holds(&state.contents),
                "the files hold neither the last save nor the one before"
            );
        }
        state.contents.strays.clear();
        state.failed = None;
        Arc::new(OpenDisk { disk: self.clone(), real: real.map(|(real, _)| real) })
    }
}

pub(crate) struct RealStore {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) faults: Arc<FaultInjector>,
}

struct OpenDisk {
    disk: Disk,
    real: Option<RealStore>,
}

impl Store for OpenDisk {
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        if let Some(real) = &self.real {
            return real.store.load(dimension, pos);
        }
        let (contents, place) = (&self.disk.state().contents, (dimension.clone(), pos));
        let at_home = contents.residents(&place).filter(|it| !contents.strays.contains(&it.id));
        let entities = at_home.cloned().collect();
        let data = contents.data.get(&place).cloned().unwrap_or_default();
        Ok(match contents.blocks.get(&place).cloned().map(StoredChunk::new) {
            Some(stored) => {
                let stored = Some(StoredChunk { entities, data, ..stored });
                Lookup { stored, from_disk: true, ..Lookup::default() }
            }
            None => Lookup { residents: Some((entities, data)), ..Lookup::default() },
        })
    }

    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError> {
        let state = &mut *self.disk.state();
        let planned = state.plan.take_if(|plan| plan.after_saves == 0);
        if let Some(plan) = &mut state.plan {
            plan.after_saves -= 1;
        }
        let saved = match (&self.real, planned) {
            (Some(RealStore { store, faults }), _) => {
                if let Some(SaveFault { after_steps, fault, .. }) = planned {
                    faults.fail_after(after_steps, fault);
                    state.failed = Some(fault);
                }
                // Otherwise the wall clock decides which files are brought up to date.
                let saved = store.save(&SaveBatch { checkpoint: true, ..batch.clone() });
                if saved.is_err() {
                    state.maybe.insert(state.contents.clone()).apply(batch);
                }
                saved
            }
            (None, Some(SaveFault { after_steps, fault, .. })) => {
                state.failed = Some(fault);
                if after_steps % 2 == 1 {
                    state.contents.apply(batch);
                }
                Err(ON_PURPOSE.into())
            }
            (None, None) => Ok(()),
        };
        if saved.is_ok() {
            state.contents.apply(batch);
        }
        state.saves += 1;
        state.strays_saved += batch.strays.len() as u64;
        saved
    }

    fn load_tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError> {
        match &self.real {
            Some(real) => real.store.load_tile(dimension, batch),
            None => Ok(self.disk.state().contents.tiles.get(&(dimension.clone(), batch)).cloned()),
        }
    }

    /// The model keeps no account of which tiles are current, so all are made again.
    fn land(&self, dimension: &Dimension) -> Result<StoredLand, StoreError> {
        let mut land = StoredLand::default();
        let state = self.disk.state();
        let own = state.contents.blocks.keys().filter(|place| place.0 == *dimension);
        own.for_each(|place| land.chunks.insert(place.1));
        Ok(land)
    }

    fn load_player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        match &self.real {
            Some(real) => real.store.load_player(name),
            None => Ok(self.disk.state().contents.players.get(name).cloned()),
        }
    }

    fn players_of_run(&self, run: u64) -> Result<Vec<StoredPlayer>, StoreError> {
        match &self.real {
            Some(real) => real.store.players_of_run(run),
            None => Ok(self
                .disk
                .state()
                .contents
                .players
                .values()
                .filter(|it| it.run == run)
                .cloned()
                .collect()),
        }
    }

    fn has_entity(&self, id: EntityId) -> Result<bool, StoreError> {
        match &self.real {
            Some(real) => real.store.has_entity(id),
            None => Ok(self.disk.state().contents.entities.contains_key(&id)),
        }
    }

    fn close(&self) -> Result<(), StoreError> {
        self.real.as_ref().map_or(Ok(()), |real| real.store.close())
    }
}
