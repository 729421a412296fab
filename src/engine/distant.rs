//! Distant terrain as whole chunks, in the form that a game's own clients read.

use chunkloom_actors::model::Contained;
use chunkloom_actors::{Frame, Frames, Viewer};

use super::{Builder, Engine};
use crate::{Chunk, ChunkLight, ChunkPos, Dimension, Error, Registry};

impl Builder {
    /// Says what bytes [`Engine::distant_chunks`] gives for a chunk, in place of any earlier form.
    ///
    /// `encode` runs on the generation threads, once for all who see a chunk, and must give equal
    /// bytes for equal chunks. It sees all of a chunk's block entities, private data too.
    pub fn distant_chunks(
        mut self,
        encode: impl Fn(&Dimension, &Chunk, &ChunkLight, &Registry) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        self.own_form = Some(Contained::new(Box::new(encode)));
        self
    }
}

impl Engine {
    /// Streams the chunks around `center`, nearest first, and again when they change. It counts as a
    /// client of distant terrain from outside, so background generation follows it.
    ///
    /// It gets all that is generated within `generation.radius`, and what is stored within 256
    /// chunks, but nothing beyond `lod.radius`.
    ///
    /// # Errors
    /// If [`Builder::distant_chunks`] was not called, the place is not in the world, or the engine
    /// has shut down.
    pub fn distant_chunks(
        &self,
        dimension: &Dimension,
        center: ChunkPos,
    ) -> Result<DistantChunks, Error> {
        let (viewer, frames) = self.0.connect_in_own_form(dimension, center)?;
        Ok(DistantChunks { dimension: dimension.clone(), viewer, frames })
    }
}

/// The distant chunks of one client, in one dimension. Little is made ahead of what it has read.
#[must_use = "dropping it ends the stream"]
pub struct DistantChunks {
    dimension: Dimension,
    viewer: Viewer,
    frames: Frames,
}

impl DistantChunks {
    /// Moves its centre, which it follows in steps of two chunks.
    ///
    /// # Errors
    /// If the place is not in the world.
    pub fn move_to(&self, center: ChunkPos) -> Result<(), Error> {
        self.viewer.move_to(&self.dimension, center)
    }

    /// `None` if there were `lod.max_clients` already, or once the engine has stopped. It loses
    /// nothing if it is cancelled.
    pub async fn next(&mut self) -> Option<DistantChunk> {
        self.frames.next().await.map(DistantChunk)
    }
}

impl std::fmt::Debug for DistantChunks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DistantChunks").field(&self.dimension).finish()
    }
}

/// One version of a chunk. Dropping it makes room for the next.
pub struct DistantChunk(Frame);

impl DistantChunk {
    /// What the builder's function made of it.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether this stream has given another version of the chunk.
    pub fn is_replacement(&self) -> bool {
        self.0.is_replacement()
    }
}

impl std::fmt::Debug for DistantChunk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DistantChunk").field("bytes", &self.0.len()).finish()
    }
}
