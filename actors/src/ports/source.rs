//! The one rule for where a chunk comes from: the store if it has it, and otherwise the generator.

use super::{Generator, Store, StoredChunk, generate_whole};
use crate::runtime::guarded;
use crate::world::{ChunkPos, Dimension, Registry};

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
        let mut stored =
            generate_whole(self.generator, self.seed, self.dimension, pos, self.registry)?;
        if let Some((entities, data)) = found.residents {
            (stored.entities, stored.data) = (entities, data);
        } else {
            // One that walked off and was saved, before a crash lost this chunk, must not come twice.
            for entity in std::mem::take(&mut stored.entities) {
                let is_known =
                    self.store.has_entity(entity.id).map_err(|error| error.to_string())?;
                stored.entities.extend((!is_known).then_some(entity));
            }
        }
        Ok(Fetched { stored, generated: true, from_disk, damaged })
    }
}
