//! `chunkloom.redb`: all that has no form in Anvil, and the journal that ties a save together.

use std::path::Path;
use std::sync::Arc;

use chunkloom_actors::model::{BatchPos, DistanceGraph, EncodedData};
use chunkloom_actors::ports::{
    ChunkSave, LetterId, Resumed, SaveBatch, SavedTime, StoreError, StoredEntity, StoredPlayer,
    StraySave, TileSave,
};
use parking_lot::Mutex;
use redb::{
    ReadableDatabase, ReadableTable, ReadableTableMetadata, Table, TableDefinition,
    WriteTransaction,
};
use serde::de::DeserializeOwned;

use super::backend::{OverlayBackend, Writable};
use super::journal::Journal;
use super::notes::Notes;
use crate::store::anvil::layout;
use crate::store::disk::{Disk, open_if_there, temporary};
use crate::{ChunkPos, Dimension, EntityId};

pub(in crate::store) const FILE: &str = "chunkloom.redb";
const CACHE_BYTES: usize = 16 << 20;

/// A dimension's name, and a chunk's x and z.
type ChunkKey<'a> = (&'a str, i32, i32);
type Resident<'a> = (&'a str, i32, i32, u128);

/// Values are MessagePack, with field names.
const META: TableDefinition<&str, &[u8]> = TableDefinition::new("meta");
const PLAYERS: TableDefinition<&str, &[u8]> = TableDefinition::new("players");
const CHUNK_DATA: TableDefinition<ChunkKey<'_>, &[u8]> = TableDefinition::new("chunk_data");
const ENTITIES: TableDefinition<Resident<'_>, &[u8]> = TableDefinition::new("entities");
/// The one chunk that each entity is kept in, so that none is kept twice.
const HOMES: TableDefinition<u128, ChunkKey<'_>> = TableDefinition::new("homes");
/// The entities that were saved without their chunk, or whose chunk was saved without them. They
/// are alive, so they are not loaded with it; after a crash they are all that is left, and they are.
const STRAYS: TableDefinition<u128, ()> = TableDefinition::new("strays");

/// Level-0 tiles, by dimension and batch, in the form that goes to clients.
const TILES: TableDefinition<ChunkKey<'_>, &[u8]> = TableDefinition::new("tiles");
/// In their place, the tiles of batches that are not saved whole, packed. A release that lacks this
/// table makes those anew, so an entry in `tiles` is the newer one.
const PACKED_TILES: TableDefinition<ChunkKey<'_>, &[u8]> = TableDefinition::new("packed_tiles");
/// The batches whose tile is current, with the version of the generator that made it, and whether
/// all its chunks are saved too.
const FINISHED: TableDefinition<ChunkKey<'_>, (u32, bool)> = TableDefinition::new("finished");

/// What generators have noted, by dimension and key. Only they know its form.
const NOTES: TableDefinition<(&str, &str), &[u8]> = TableDefinition::new("notes");

/// The messages that have been sent and not accepted. A world of format 1 gets it when it is opened.
const LETTERS: TableDefinition<LetterId, &[u8]> = TableDefinition::new("messages");

pub(in crate::store) struct Database(pub(super) redb::Database);

fn options() -> redb::Builder {
    let mut builder = redb::Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    rmp_serde::from_slice(bytes)
        .map_err(|error| format!("a record of {FILE} is damaged: {error}").into())
}

fn residents_of<'a>((name, x, z): ChunkKey<'a>) -> std::ops::RangeInclusive<Resident<'a>> {
    (name, x, z, 0)..=(name, x, z, u128::MAX)
}

impl Database {
    pub(super) fn open(disk: &Arc<Disk>, root: &Path) -> Result<Self, StoreError> {
        let path = root.join(FILE);
        let attach = |path: &Path| -> Result<_, StoreError> {
            let file = Mutex::new(disk.open(path)?);
            let disk = disk.clone();
            Ok(options().create_with_backend(Writable { disk, path: path.to_owned(), file })?)
        };
        // A crash while redb sets a file up would leave one that it refuses.
        if !path.exists() {
            disk.remove(&temporary(&path))?;
            let new = Self(attach(&temporary(&path))?);
            new.write(|transaction| {
                transaction.open_table(META)?;
                transaction.open_table(PLAYERS)?;
                transaction.open_table(TILES)?;
                transaction.open_table(FINISHED)?;
                transaction.open_table(NOTES)?;
                Tables::open(transaction).map(drop)
            })?;
            new.0.close()?;
            disk.rename(&temporary(&path), &path)?;
        }
        Ok(Self(attach(&path)?))
    }

    /// `None` if there is no database. The file is verified, and never written.
    pub(in crate::store) fn open_to_read(root: &Path) -> Result<Option<Self>, StoreError> {
        let Some(file) = open_if_there(&root.join(FILE))? else { return Ok(None) };
        Ok(Some(Self(options().create_with_backend(OverlayBackend::new(file)?)?)))
    }

    pub(super) fn write(
        &self,
        change: impl FnOnce(&WriteTransaction) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let transaction = self.0.begin_write()?;
        change(&transaction)?;
        Ok(transaction.commit()?)
    }

    fn meta<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T, StoreError> {
        let table = self.0.begin_read()?.open_table(META)?;
        table.get(key)?.map_or_else(|| Ok(T::default()), |bytes| decode(bytes.value()))
    }

    pub(in crate::store) fn time(&self) -> Result<SavedTime, StoreError> {
        self.meta("time")
    }

    /// All that an engine takes over, but for how far its dimensions are generated.
    pub(super) fn resume(&self) -> Result<Resumed, StoreError> {
        let table = self.0.begin_read()?.open_table(LETTERS)?;
        let letters =
            table.iter()?.map(|entry| decode(entry?.1.value())).collect::<Result<_, _>>()?;
        Ok(Resumed {
            time: self.time()?,
            globals: self.meta("globals")?,
            letters,
            ..Resumed::default()
        })
    }

    /// The dimensions that the last save has removed, whose files a crash may have left.
    pub(super) fn removed(&self) -> Result<Vec<Dimension>, StoreError> {
        self.meta("removed")
    }

    pub(super) fn journal(&self) -> Result<Journal, StoreError> {
        self.meta("journal")
    }

    pub(super) fn player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        let table = self.0.begin_read()?.open_table(PLAYERS)?;
        table.get(name)?.map(|bytes| decode(bytes.value())).transpose()
    }

    pub(in crate::store) fn players(
        &self,
        is_wanted: impl Fn(&StoredPlayer) -> bool,
    ) -> Result<Vec<StoredPlayer>, StoreError> {
        let table = self.0.begin_read()?.open_table(PLAYERS)?;
        let all = table.iter()?.map(|entry| decode(entry?.1.value()));
        all.filter(|player| player.as_ref().map_or(true, &is_wanted)).collect()
    }

    pub(in crate::store) fn entity_count(&self) -> Result<u64, StoreError> {
        Ok(self.0.begin_read()?.open_table(ENTITIES)?.len()?)
    }

    pub(super) fn has_entity(&self, id: EntityId) -> Result<bool, StoreError> {
        Ok(self.0.begin_read()?.open_table(HOMES)?.get(id.as_u128())?.is_some())
    }

    /// `None` if a chunk has neither entities nor data.
    pub(super) fn residents(
        &self,
        dimension: &Dimension,
        pos: ChunkPos,
    ) -> Result<Option<(Vec<StoredEntity>, EncodedData)>, StoreError> {
        let transaction = self.0.begin_read()?;
        let place = (dimension.name(), pos.x, pos.z);
        let mut entities = Vec::new();
        for entry in transaction.open_table(ENTITIES)?.range(residents_of(place))? {
            let (key, record) = entry?;
            if transaction.open_table(STRAYS)?.get(key.value().3)?.is_none() {
                entities.push(decode(record.value())?);
            }
        }
        let table = transaction.open_table(CHUNK_DATA)?;
        let data = table.get(place)?.map(|bytes| decode(bytes.value())).transpose()?;
        Ok((data.is_some() || !entities.is_empty()).then(|| (entities, data.unwrap_or_default())))
    }

    pub(super) fn has_residents(
        &self,
        dimension: &Dimension,
        chunks: impl Iterator<Item = ChunkPos>,
    ) -> Result<bool, StoreError> {
        let transaction = self.0.begin_read()?;
        let (entities, data) =
            (transaction.open_table(ENTITIES)?, transaction.open_table(CHUNK_DATA)?);
        for place in chunks.map(|pos| (dimension.name(), pos.x, pos.z)) {
            if entities.range(residents_of(place))?.next().is_some() || data.get(place)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError> {
        let transaction = self.0.begin_read()?;
        for table in [TILES, PACKED_TILES] {
            if let Some(tile) =
                transaction.open_table(table)?.get((dimension.name(), batch.x, batch.z))?
            {
                return Ok(Some(tile.value().into()));
            }
        }
        Ok(None)
    }

    pub(super) fn note(
        &self,
        dimension: &Dimension,
        key: &str,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let table = self.0.begin_read()?.open_table(NOTES)?;
        Ok(table.get((dimension.name(), key))?.map(|bytes| bytes.value().into()))
    }

    /// The batches that need no more work from a generator of `version`.
    pub(in crate::store) fn finished(
        &self,
        dimension: &Dimension,
        version: u32,
        needs_chunks: bool,
    ) -> Result<DistanceGraph, StoreError> {
        let table = self.0.begin_read()?.open_table(FINISHED)?;
        let name = dimension.name();
        let mut finished = DistanceGraph::default();
        for entry in table.range((name, i32::MIN, i32::MIN)..=(name, i32::MAX, i32::MAX))? {
            let (key, state) = entry?;
            let ((_, x, z), (made_by, is_whole)) = (key.value(), state.value());
            if made_by >= version && (is_whole || !needs_chunks) {
                finished.insert_batch(BatchPos::new(x, z), u16::MAX);
            }
        }
        Ok(finished)
    }

    /// Marks the batches of the region files at `corners` as not finished.
    pub(super) fn forget_files(
        transaction: &WriteTransaction,
        dimension: &Dimension,
        corners: &[ChunkPos],
    ) -> Result<(), StoreError> {
        let mut finished = transaction.open_table(FINISHED)?;
        for batch in corners.iter().flat_map(|corner| layout::batches_of(*corner)) {
            finished.remove((dimension.name(), batch.x, batch.z))?;
        }
        Ok(())
    }

    /// The moment at which a save happens: before it nothing has, and after it all has.
    pub(super) fn commit(
        &self,
        batch: &SaveBatch,
        journal: &Journal,
        notes: &Notes,
        generator_version: impl Fn(&Dimension) -> u32,
        pack: impl Fn(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<(), StoreError> {
        self.write(|transaction| {
            let mut tables = Tables::open(transaction)?;
            batch.chunks.iter().try_for_each(|chunk| tables.save_residents(chunk))?;
            batch.strays.iter().try_for_each(|stray| tables.save_stray(stray))?;
            batch.despawned.iter().try_for_each(|id| tables.forget(id.as_u128()))?;
            let mut players = transaction.open_table(PLAYERS)?;
            for player in &batch.players {
                players.insert(&*player.name, &rmp_serde::to_vec_named(player)?[..])?;
            }
            let (mut tiles, mut finished) =
                (transaction.open_table(TILES)?, transaction.open_table(FINISHED)?);
            let mut packed_tiles = transaction.open_table(PACKED_TILES)?;
            for TileSave { dimension, batch, tile, is_current, is_whole } in &batch.tiles {
                let key = (dimension.name(), batch.x, batch.z);
                if let Some(tile) = tile.as_deref() {
                    let packed = if *is_whole { None } else { pack(tile) };
                    let (own, other) = match packed {
                        Some(_) => (&mut packed_tiles, &mut tiles),
                        None => (&mut tiles, &mut packed_tiles),
                    };
                    own.insert(key, packed.as_deref().unwrap_or(tile))?;
                    other.remove(key)?;
                }
                match is_current {
                    true => finished.insert(key, (generator_version(dimension), *is_whole))?,
                    false => finished.remove(key)?,
                };
            }
            for ((dimension, key), note) in notes {
                transaction.open_table(NOTES)?.insert((dimension.name(), &**key), &**note)?;
            }
            for dimension in &batch.removed {
                let name = dimension.name();
                let all = (name, i32::MIN, i32::MIN)..=(name, i32::MAX, i32::MAX);
                tiles.retain_in(all.clone(), |_, _| false)?;
                packed_tiles.retain_in(all.clone(), |_, _| false)?;
                finished.retain_in(all.clone(), |_, _| false)?;
                tables.data.retain_in(all, |_, _| false)?;
                tables.forget_entities_of(name)?;
            }
            let mut letters = transaction.open_table(LETTERS)?;
            for letter in &batch.sent {
                letters.insert(letter.id, &rmp_serde::to_vec_named(letter)?[..])?;
            }
            batch.received.iter().try_for_each(|id| letters.remove(id).map(drop))?;
            let mut meta = transaction.open_table(META)?;
            if let Some(globals) = &batch.globals {
                meta.insert("globals", &rmp_serde::to_vec_named(globals)?[..])?;
            }
            meta.insert("removed", &rmp_serde::to_vec(&batch.removed)?[..])?;
            meta.insert("journal", &rmp_serde::to_vec_named(journal)?[..])?;
            if let Some(time) = &batch.time {
                meta.insert("time", &rmp_serde::to_vec_named(time)?[..])?;
            }
            Ok(())
        })
    }

    /// Whether the world was closed after its last save. Otherwise a journal may wait, and a
    /// finished batch may have chunks that were still in a region.
    pub(in crate::store) fn is_settled(&self) -> bool {
        self.meta::<Option<Journal>>("journal").is_ok_and(|journal| journal.is_none())
    }

    /// Drops the journal, which has been carried out, and sends the strays home.
    pub(super) fn settle(&self) -> Result<(), StoreError> {
        self.write(|transaction| {
            transaction.open_table(META)?.remove("journal")?;
            transaction.open_table(META)?.remove("removed")?;
            transaction.open_table(LETTERS)?;
            transaction.open_table(PACKED_TILES)?;
            Ok(transaction.open_table(STRAYS)?.retain(|_, ()| false)?)
        })
    }

    pub(super) fn close(self) -> Result<(), StoreError> {
        Ok(self.0.close()?)
    }
}

struct Tables<'t> {
    data: Table<'t, ChunkKey<'static>, &'static [u8]>,
    entities: Table<'t, Resident<'static>, &'static [u8]>,
    homes: Table<'t, u128, ChunkKey<'static>>,
    strays: Table<'t, u128, ()>,
}

impl<'t> Tables<'t> {
    fn open(transaction: &'t WriteTransaction) -> Result<Self, StoreError> {
        Ok(Self {
            data: transaction.open_table(CHUNK_DATA)?,
            entities: transaction.open_table(ENTITIES)?,
            homes: transaction.open_table(HOMES)?,
            strays: transaction.open_table(STRAYS)?,
        })
    }

    fn save_residents(
        &mut self,
        ChunkSave { dimension, stored, .. }: &ChunkSave,
    ) -> Result<(), StoreError> {
        let name = dimension.name();
        let ChunkPos { x, z } = stored.chunk.pos();
        for entry in self.entities.range(residents_of((name, x, z)))? {
            self.strays.insert(entry?.0.value().3, ())?;
        }
        for entity in &stored.entities {
            self.keep(entity, (name, x, z))?;
        }
        if stored.data.is_empty() {
            self.data.remove((name, x, z))?;
        } else {
            self.data.insert((name, x, z), &rmp_serde::to_vec_named(&stored.data)?[..])?;
        }
        Ok(())
    }

    fn save_stray(
        &mut self,
        StraySave { dimension, entity }: &StraySave,
    ) -> Result<(), StoreError> {
        let ChunkPos { x, z } = entity.position.chunk();
        self.keep(entity, (dimension.name(), x, z))?;
        self.strays.insert(entity.id.as_u128(), ())?;
        Ok(())
    }

    fn keep(
        &mut self,
        entity: &StoredEntity,
        (name, x, z): ChunkKey<'_>,
    ) -> Result<(), StoreError> {
        let id = entity.id.as_u128();
        self.forget(id)?;
        self.entities.insert((name, x, z, id), &rmp_serde::to_vec_named(entity)?[..])?;
        self.homes.insert(id, (name, x, z))?;
        Ok(())
    }

    fn forget_entities_of(&mut self, name: &str) -> Result<(), StoreError> {
        let all = (name, i32::MIN, i32::MIN, 0)..=(name, i32::MAX, i32::MAX, u128::MAX);
        let ids = self.entities.range(all)?.map(|entry| Ok(entry?.0.value().3));
        let ids: Vec<_> = ids.collect::<Result<_, StoreError>>()?;
        ids.into_iter().try_for_each(|id| self.forget(id))
    }

    fn forget(&mut self, id: u128) -> Result<(), StoreError> {
        if let Some(home) = self.homes.remove(id)? {
            let (name, x, z) = home.value();
            self.entities.remove((name, x, z, id))?;
        }
        self.strays.remove(id)?;
        Ok(())
    }
}
