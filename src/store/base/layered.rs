//! A store with a base under it. What the store has hides the base's, and all changes go to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkloom_actors::model::{BatchPos, DistanceGraph};
use chunkloom_actors::ports::{
    ChangedLand, Lookup, Occupancy, SaveBatch, Store, StoreError, StoredChunk, StoredLand,
    StoredPlayer,
};
use parking_lot::Mutex;

use super::Base;
use crate::format::anvil::versions;
use crate::store::anvil::folders::is_linear;
use crate::store::anvil::region_file::Slot;
use crate::store::anvil::{self, ChunkDecoder, Found, layout};
use crate::store::world::WorldStore;
use crate::{ChunkPos, Dimension, EntityId};

pub(crate) struct LayeredStore {
    store: Arc<dyn Store>,
    base: Arc<Base>,
    decoder: Arc<ChunkDecoder>,
    /// The world folder that keeps the tiles, if `store` is one.
    world: Option<Arc<WorldStore>>,
    /// The base's chunks from before 1.18 that have been met, by dimension and DataVersion.
    too_old: Mutex<BTreeMap<(Dimension, i32), DistanceGraph>>,
}

impl LayeredStore {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        base: Arc<Base>,
        decoder: Arc<ChunkDecoder>,
        world: Option<Arc<WorldStore>>,
    ) -> Self {
        Self { store, base, decoder, world, too_old: Mutex::default() }
    }

    /// A world may have a million, so only the first of each version is named.
    fn note_too_old(&self, dimension: &Dimension, pos: ChunkPos, version: i32) {
        let mut too_old = self.too_old.lock();
        let met = too_old.entry((dimension.clone(), version)).or_default();
        if met.finished_count() == 0 {
            let what = format!("chunk {pos} of the {dimension} in {}", self.base.root.display());
            tracing::warn!(
                "{}. Until then, generated chunks stand in for such chunks",
                versions::refusal(what, version)
            );
        }
        met.insert(pos);
    }

    fn is_blank_in_base(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
        chunks: u16,
    ) -> std::io::Result<bool> {
        match self.base.file_of(dimension, batch.corner()) {
            Some(path) if !is_linear(&path) => anvil::is_blank(path, batch, chunks),
            _ => batch.chunks(chunks).try_fold(true, |is_blank, pos| {
                Ok(is_blank && matches!(self.base.read(dimension, pos)?, Slot::Absent))
            }),
        }
    }
}

impl Store for LayeredStore {
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        let mut lookup = self.store.load(dimension, pos)?;
        if lookup.stored.is_some() {
            return Ok(lookup);
        }
        match self.decoder.interpret(self.base.read(dimension, pos)?, dimension, pos) {
            Found::Absent | Found::Unfinished => {}
            Found::Finished(stored) => {
                let (entities, data) = lookup.residents.take().unwrap_or_default();
                lookup.stored = Some(StoredChunk { entities, data, ..*stored });
                lookup.from_disk = true;
            }
            Found::TooOld(version, _) => self.note_too_old(dimension, pos, version),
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
            && self.is_blank_in_base(dimension, batch, chunks)?)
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

    fn land(&self, dimension: &Dimension) -> Result<StoredLand, StoreError> {
        let mut land = self.store.land(dimension)?;
        self.base.list(dimension, &mut land.chunks);
        Ok(land)
    }

    fn changed_land(&self) -> Result<Option<Vec<ChangedLand>>, StoreError> {
        let files = self.base.refresh()?;
        if let Some(world) = self.world.as_ref().filter(|_| !files.is_empty()) {
            world.note_changed_base(&files)?;
        }
        let change = |(dimension, corner)| {
            let mut chunks = DistanceGraph::default();
            self.base.list_file(&dimension, corner, &mut chunks);
            let batches = layout::batches_of(corner).map(|it| (it, chunks.finished(it))).collect();
            ChangedLand { dimension, batches }
        };
        Ok(Some(files.into_iter().map(change).collect()))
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
        let count: u64 = std::mem::take(&mut *self.too_old.lock())
            .values()
            .map(DistanceGraph::finished_count)
            .sum();
        if count > 1 {
            tracing::warn!(
                "generated chunks have stood in for {count} of the base's, which are from before Minecraft 1.18"
            );
        }
        self.store.close()
    }
}
