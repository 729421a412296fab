//! A world that is only read: Minecraft's under one of ours, or ours for a map.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::BatchPos;
use chunkloom_actors::ports::{
    Lookup, Occupancy, SaveBatch, Store, StoreError, StoredChunk, StoredPlayer,
};

use super::anvil::region_file::RegionFile;
use super::anvil::{self, Found, layout};
use super::world::{level, lock};
use crate::format::anvil::versions;
use crate::{ChunkPos, Dimension, EntityId, Error, Registry};

/// How many damaged chunks are passed over in the search for one that tells a world's version.
const VERSION_SAMPLES: usize = 64;

pub(crate) struct Base {
    pub(super) root: PathBuf,
    registry: Arc<Registry>,
    /// Keeps a writer out, if the world is one of ours.
    _lock: Option<File>,
}

impl Base {
    /// Refuses what is no world, and a world from before 1.18.
    pub(crate) fn open(root: &Path, registry: Arc<Registry>) -> Result<Self, Error> {
        let refuse = |why: String| Error::World(why);
        let shown = root.display();
        if !root.is_dir() {
            return Err(refuse(format!("{shown} is not a folder")));
        }
        let dimensions = layout::dimensions(root).map_err(|error| refuse(error.to_string()))?;
        if dimensions.is_empty()
            && !root.join(level::FILE).exists()
            && !root.join(lock::FILE).exists()
        {
            return Err(refuse(format!(
                "{shown} is not a world: give the folder that has `level.dat` or `region` in it"
            )));
        }
        let base = Self { root: root.to_owned(), registry, _lock: lock::for_reading(root)? };
        let sampled =
            || base.sample_version(&dimensions).map_err(|error| refuse(error.to_string()));
        match level::data_version(root).map_or_else(sampled, |version| Ok(Some(version)))? {
            Some(version) if version < versions::OLDEST => {
                Err(refuse(versions::refusal(shown, version)))
            }
            _ => Ok(base),
        }
    }

    /// The DataVersion of the first chunk that can be read, if it is too old.
    fn sample_version(&self, dimensions: &[Dimension]) -> std::io::Result<Option<i32>> {
        let mut samples = 0;
        for dimension in dimensions {
            for (corner, path) in layout::region_files(&self.root, dimension)? {
                let Some(file) = RegionFile::open(path)? else { continue };
                for pos in file.chunks(corner)? {
                    samples += 1;
                    match anvil::interpret(file.read(pos)?, dimension, pos, &self.registry) {
                        Found::TooOld(version) => return Ok(Some(version)),
                        Found::Damaged(_) if samples < VERSION_SAMPLES => {}
                        _ => return Ok(None),
                    }
                }
            }
        }
        Ok(None)
    }

    pub(super) fn find(&self, dimension: &Dimension, pos: ChunkPos) -> std::io::Result<Found> {
        Ok(anvil::interpret(
            anvil::read_slot(&self.root, dimension, pos)?,
            dimension,
            pos,
            &self.registry,
        ))
    }
}

/// A store with a base under it. What the store has hides the base's, and all changes go to it.
pub(crate) struct LayeredStore {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) base: Base,
}

impl Store for LayeredStore {
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        let mut lookup = self.store.load(dimension, pos)?;
        if lookup.stored.is_some() {
            return Ok(lookup);
        }
        match self.base.find(dimension, pos)? {
            Found::Absent | Found::Unfinished => {}
            Found::Finished(stored) => {
                let (entities, data) = lookup.residents.take().unwrap_or_default();
                lookup.stored = Some(StoredChunk { entities, data, ..*stored });
                lookup.from_disk = true;
            }
            Found::TooOld(version) => {
                let what = format!("chunk {pos} of {}", self.base.root.display());
                return Err(versions::refusal(what, version).into());
            }
            Found::Damaged(damage) => {
                tracing::warn!(
                    "{damage}. It is left as it is, and a generated chunk stands in for it"
                );
                lookup.damaged = true;
            }
        }
        Ok(lookup)
    }

    fn is_blank(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
        chunks: u16,
    ) -> Result<bool, StoreError> {
        Ok(self.store.is_blank(dimension, batch, chunks)?
            && anvil::is_blank(&self.base.root, dimension, batch, chunks)?)
    }

    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError> {
        self.store.save(batch)
    }

    fn load_tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError> {
        self.store.load_tile(dimension, batch)
    }

    fn load_player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        self.store.load_player(name)
    }

    fn players_of_run(&self, run: u64) -> Result<Vec<StoredPlayer>, StoreError> {
        self.store.players_of_run(run)
    }

    fn has_entity(&self, id: EntityId) -> Result<bool, StoreError> {
        self.store.has_entity(id)
    }

    fn record_assets(
        &self,
        dimension: &Dimension,
        fingerprint: &str,
        game_time: u64,
    ) -> Result<(), StoreError> {
        self.store.record_assets(dimension, fingerprint, game_time)
    }

    fn caches(&self) -> Vec<Occupancy> {
        self.store.caches()
    }

    fn close(&self) -> Result<(), StoreError> {
        self.store.close()
    }
}
