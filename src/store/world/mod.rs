//! A world folder of our own: Anvil files and a database, which are saved together.

mod backend;
pub(super) mod database;
mod journal;
pub(super) mod level;
pub(super) mod lock;
pub(super) mod lost;
pub(super) mod manifest;
mod notes;
mod open;
mod progress;
pub(super) mod stamps;
mod syncs;
#[cfg(test)]
mod tests;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::model::{BatchPos, DistanceGraph, hash};
use chunkloom_actors::ports::{
    ChunkSave, EncodedChunk, Lookup, Occupancy, SaveBatch, Store, StoreError, StoredChunk,
    StoredLand, StoredPlayer,
};
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

use self::database::Database;
use self::journal::Journal;
use self::manifest::{GeneratorRecord, Manifest};
pub(crate) use self::open::Identity;
use self::progress::Progress;
use super::anvil::{self, ChunkDecoder, Damage, Found, layout};
use super::disk::Disk;
use crate::format::anvil::encode_chunk;
use crate::{ChunkPos, Dimension, EntityId, Error, Registry};

/// The lists of chunks are rewritten whole, so they may take this share of the time at most.
const LISTING_TIME_SHARE: u32 = 20;
const LEAST_LISTING_PERIOD: Duration = Duration::from_millis(500);
const LEAST_CHUNKS_PER_THREAD: usize = 128;

/// With the world's lock. `None` once the world is closed.
type OpenDatabase = RwLock<Option<(Database, lock::WriteLock)>>;

/// Gives a tile in fewer bytes, in a form that the engine reads too.
type PackTile = fn(&[u8], &Registry) -> Option<Vec<u8>>;

pub(crate) struct WorldStore {
    root: PathBuf,
    disk: Arc<Disk>,
    decoder: Arc<ChunkDecoder>,
    pack_tile: PackTile,
    generators: BTreeMap<Dimension, GeneratorRecord>,
    database: Arc<OpenDatabase>,
    notes: Arc<notes::Unsaved>,
    /// Held while a chunk's bytes are read.
    readers: RwLock<()>,
    progress: Mutex<BTreeMap<Dimension, Progress>>,
    /// The chunks that it had when it was opened, and the batches that were edited since.
    land: Mutex<BTreeMap<Dimension, DistanceGraph>>,
    writer: Mutex<Writer>,
}

struct Writer {
    manifest: Manifest,
    next_listing: Instant,
    /// A save that fails may leave a journal that only opening the world again can carry out.
    broken: bool,
}

fn cannot_open(error: impl std::fmt::Display) -> Error {
    Error::World(format!("cannot open the world: {error}"))
}

fn delete_folders(disk: &Disk, root: &Path, removed: &[Dimension]) -> std::io::Result<()> {
    // Only a dimension with a namespace has a folder to itself, and only such a one is removed.
    let mut own = removed.iter().filter(|it| it.name().contains(':'));
    own.try_for_each(|it| disk.remove_folder(&layout::dimension_folder(root, it)))
}

impl WorldStore {
    fn database(&self) -> Result<MappedRwLockReadGuard<'_, Database>, StoreError> {
        let open = RwLockReadGuard::try_map(self.database.read(), |it| it.as_ref().map(|it| &it.0));
        open.map_err(|_| "the world is closed".into())
    }

    /// Keeps a backup waiting. Where folders cannot be locked, it is the backup that fails.
    fn begin_change(&self) -> Option<std::fs::File> {
        lock::for_saving(&self.root).ok()
    }

    /// How often it has synced a file or a folder.
    pub(crate) fn syncs(&self) -> u64 {
        self.disk.syncs()
    }

    /// Leaves a dimension's list of chunks under the name by which Voxy World Gen looks for it, too.
    pub(crate) fn list_for_voxy(&self, dimension: &Dimension) -> std::io::Result<()> {
        let Some(graph) = self.progress.lock().get(dimension).map(|it| it.graph.clone()) else {
            return Ok(());
        };
        progress::write(&self.disk, &progress::voxy_path(&self.root, dimension), &graph)
    }

    /// Another program has changed these files of the base under it.
    pub(super) fn note_changed_base(
        &self,
        files: &[(Dimension, ChunkPos)],
    ) -> Result<(), StoreError> {
        let _change = self.begin_change();
        self.database()?.distrust(files)
    }

    /// Saves `chunks`, and all of `batch` but its blocks, as one step.
    fn commit(&self, chunks: &[&EncodedChunk], batch: &SaveBatch) -> Result<(), StoreError> {
        let mut writer = self.writer.lock();
        if std::mem::replace(&mut writer.broken, true) {
            return Err("an earlier save has failed".into());
        }
        let _change = self.begin_change();
        let of_batch = batch
            .chunks
            .iter()
            .map(|chunk| &chunk.dimension)
            .chain(batch.tiles.iter().map(|tile| &tile.dimension));
        let dimensions: BTreeSet<_> =
            chunks.iter().map(|chunk| &chunk.dimension).chain(of_batch).collect();
        let mut is_news = writer.manifest.record_contents(batch);
        for (dimension, generator) in self.generators.iter().filter(|it| dimensions.contains(it.0))
        {
            is_news |= writer.manifest.record(dimension, generator);
        }
        if is_news {
            writer.manifest.write(&self.disk, &self.root)?;
        }
        let journal = Journal::stage(&self.disk, &self.root, chunks)?;
        let notes = self.notes.all();
        let version = |dimension: &_| self.generators.get(dimension).map_or(0, |it| it.version);
        let pack = |tile: &_| (self.pack_tile)(tile, &self.decoder.registry);
        self.database()?.commit(batch, &journal, &notes, version, pack)?;
        self.notes.forget(&notes);
        journal.publish(&self.disk, &self.root, &self.readers)?;
        delete_folders(&self.disk, &self.root, &batch.removed)?;
        let mut progress = self.progress.lock();
        for chunk in chunks {
            progress.entry(chunk.dimension.clone()).and_modify(|it| it.graph.insert(chunk.pos));
        }
        drop(progress);
        let mut land = self.land.lock();
        for edited in batch.tiles.iter().filter(|tile| !tile.is_current) {
            land.entry(edited.dimension.clone()).or_default().insert_batch(edited.batch, u16::MAX);
        }
        land.retain(|dimension, _| !batch.removed.contains(dimension));
        drop(land);
        if batch.checkpoint || Instant::now() >= writer.next_listing {
            let began = Instant::now();
            self.write_lists()?;
            writer.next_listing =
                began + LEAST_LISTING_PERIOD.max(began.elapsed() * LISTING_TIME_SHARE);
        }
        if let Some(time) = batch.time.filter(|_| batch.checkpoint) {
            level::update(&self.disk, &self.root, time)?;
        }
        writer.broken = false;
        Ok(())
    }

    /// The chunks whose blocks have changed. Unless someone waits, half the cores are left to ticks.
    fn encode(&self, batch: &SaveBatch) -> Result<Vec<EncodedChunk>, StoreError> {
        let is_changed =
            |it: &&ChunkSave| it.blocks_changed && !batch.removed.contains(&it.dimension);
        let changed: Vec<_> = batch.chunks.iter().filter(is_changed).collect();
        let game_time = batch.time.map_or(0, |time| time.game_time);
        let encode = |share: &[&ChunkSave]| -> Result<Vec<_>, _> {
            let registry = &self.decoder.registry;
            share
                .iter()
                .map(|it| encode_chunk(&it.dimension, &it.stored, None, game_time, registry))
                .collect()
        };
        if changed.len() <= LEAST_CHUNKS_PER_THREAD {
            return Ok(encode(&changed)?);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if batch.is_awaited { cores } else { cores.div_ceil(2) };
        let mut shares =
            changed.chunks(changed.len().div_ceil(threads).max(LEAST_CHUNKS_PER_THREAD));
        std::thread::scope(|scope| {
            let own = shares.next().unwrap_or_default();
            let start =
                |share| std::thread::Builder::new().spawn_scoped(scope, move || encode(share));
            let others = shares.map(start).collect::<Result<Vec<_>, _>>()?;
            let mut all = encode(own)?;
            for other in others {
                all.extend(other.join().map_err(|_| "encoding a chunk has panicked")??);
            }
            Ok(all)
        })
    }

    fn write_lists(&self) -> std::io::Result<()> {
        let updates: Vec<_> =
            self.progress.lock().values_mut().filter_map(Progress::take_update).collect();
        updates.iter().try_for_each(|(path, graph)| progress::write(&self.disk, path, graph))
    }

    /// Copies a damaged chunk's bytes to where no save will touch them, and says so.
    fn set_aside(&self, dimension: &Dimension, damage: &Damage) -> std::io::Result<()> {
        let folder = self.root.join("damaged").join(layout::file_name_part(dimension));
        let ChunkPos { x, z } = damage.pos;
        let hash = hash::of_bytes(&damage.bytes);
        let path = folder.join(format!("c.{x}.{z}.{hash:016x}.bin"));
        // Two threads that meet the same damage must not share a temporary file.
        let _one_at_a_time = self.progress.lock();
        self.disk.create_folder(&folder)?;
        self.disk.replace(&path, |out| out.write_all(&damage.bytes))?;
        tracing::warn!("{damage}. Its bytes are kept in {}, and it is made anew", path.display());
        Ok(())
    }
}

impl Store for WorldStore {
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        let mut lookup =
            Lookup { residents: self.database()?.residents(dimension, pos)?, ..Lookup::default() };
        if self.progress.lock().get(dimension).is_some_and(|it| !it.graph.contains(pos)) {
            return Ok(lookup);
        }
        let reading = self.readers.read();
        let slot = anvil::read_slot(&self.root, dimension, pos)?;
        drop(reading);
        match self.decoder.interpret(slot, dimension, pos) {
            Found::Absent | Found::Unfinished => {}
            Found::Finished(stored) => {
                let (entities, data) = lookup.residents.take().unwrap_or_default();
                lookup.stored = Some(StoredChunk { entities, data, ..*stored });
                lookup.from_disk = true;
            }
            Found::TooOld(_, damage) | Found::Damaged(damage) => {
                self.set_aside(dimension, &damage)?;
                lookup.damaged = true;
            }
        }
        Ok(lookup)
    }

    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError> {
        let encoded = self.encode(batch)?;
        self.commit(&batch.encoded.iter().chain(&encoded).collect::<Vec<_>>(), batch)
    }

    fn is_blank(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
        chunks: u16,
    ) -> Result<bool, StoreError> {
        Ok(anvil::is_blank(
            layout::region_file(&self.root, dimension, batch.corner()),
            batch,
            chunks,
        )? && !self.database()?.has_residents(dimension, batch.chunks(chunks))?)
    }

    fn load_tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError> {
        self.database()?.tile(dimension, batch)
    }

    fn land(&self, dimension: &Dimension) -> Result<StoredLand, StoreError> {
        // A dimension that a game has added is not known when the world is opened.
        let chunks = match self.land.lock().entry(dimension.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Progress::scan(&self.root, dimension)?.0.graph).clone()
            }
        };
        let version = self.generators.get(dimension).map_or(0, |it| it.version);
        Ok(StoredLand { chunks, tiles: self.database()?.finished(dimension, version, false)? })
    }

    fn load_player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        self.database()?.player(name)
    }

    fn players_of_run(&self, run: u64) -> Result<Vec<StoredPlayer>, StoreError> {
        self.database()?.players(|player| player.run == run)
    }

    fn has_entity(&self, id: EntityId) -> Result<bool, StoreError> {
        self.database()?.has_entity(id)
    }

    fn record_assets(
        &self,
        dimension: &Dimension,
        fingerprint: &str,
        game_time: u64,
    ) -> Result<(), StoreError> {
        let mut writer = self.writer.lock();
        // A closed world may be another process's by now.
        drop(self.database()?);
        if writer.manifest.record_assets(dimension, fingerprint, game_time) {
            let _change = self.begin_change();
            writer.manifest.write(&self.disk, &self.root)?;
        }
        Ok(())
    }

    fn caches(&self) -> Vec<Occupancy> {
        vec![self.notes.occupancy()]
    }

    fn close(&self) -> Result<(), StoreError> {
        let writer = self.writer.lock();
        let _change = self.begin_change();
        let Some((database, _lock)) = self.database.write().take() else { return Ok(()) };
        if writer.broken {
            return Ok(());
        }
        self.write_lists()?;
        database.record_stamps(&self.root, self.generators.keys())?;
        database.settle()?;
        database.close()
    }
}
