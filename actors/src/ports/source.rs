//! The one rule for where a chunk comes from: the store if it has it, and otherwise the generator.

use super::{Generator, Store, StoredChunk, generate_whole};
use crate::model::{Chunk, ChunkPos, Dimension, HeightRange, Registry, guarded};

/// Gives the chunks of one dimension.
#[derive(Clone, Copy)]
pub struct ChunkSource<'a> {
    /// Asked first.
    pub store: &'a dyn Store,
    /// Makes what the store lacks.
    pub generator: &'a dyn Generator,
    /// The world's seed.
    pub seed: i64,
    /// The dimension.
    pub dimension: &'a Dimension,
    /// The heights at which that has blocks.
    pub height: HeightRange,
    /// The engine's blocks.
    pub registry: &'a Registry,
}

/// A chunk, and where it came from.
pub struct Fetched {
    /// The chunk.
    pub stored: StoredChunk,
    /// Whether it is new, and in no store yet.
    pub generated: bool,
    /// Whether it was read from a file.
    pub from_disk: bool,
    /// Whether it stands in for a damaged one.
    pub damaged: bool,
}

impl ChunkSource<'_> {
    /// Reads or generates one chunk, on this thread.
    ///
    /// # Errors
    /// Why the store or the generator failed or panicked.
    pub fn fetch(&self, pos: ChunkPos) -> Result<Fetched, String> {
        let found =
            guarded(|| self.store.load(self.dimension, pos))?.map_err(|it| it.to_string())?;
        let (from_disk, damaged) = (found.from_disk, found.damaged);
        if let Some(stored) = found.stored {
            return Ok(Fetched { stored, generated: false, from_disk, damaged });
        }
        let mut stored = generate_whole(
            self.generator,
            self.seed,
            self.dimension,
            Chunk::empty(pos, self.height),
            self.registry,
        )?;
        let was_stored = damaged && found.residents.is_some();
        let (residents, data) = found.residents.unwrap_or_default();
        let generated = std::mem::replace(&mut stored.entities, residents);
        stored.data = data;
        // One that the store has, here or elsewhere, must not come twice.
        for entity in generated.into_iter().filter(|_| !was_stored) {
            if !self.store.has_entity(entity.id).map_err(|error| error.to_string())? {
                stored.entities.push(entity);
            }
        }
        Ok(Fetched { stored, generated: true, from_disk, damaged })
    }
}
