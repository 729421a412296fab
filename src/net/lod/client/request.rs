//! What a client asks for.

use std::fmt;

use crate::{ChunkPos, Detail, Dimension};

/// Where a [`LodClient`](crate::LodClient) starts, and what it wants to see.
#[derive(Clone)]
#[must_use]
pub struct LodRequest {
    pub(super) dimension: Dimension,
    pub(super) center: ChunkPos,
    pub(super) radius: Option<u32>,
    pub(super) detail: Option<Detail>,
    pub(super) token: Option<String>,
}

impl LodRequest {
    /// The terrain around `center`, at the engine's own `lod.radius` and `lod.detail`.
    pub fn new(dimension: &Dimension, center: ChunkPos) -> Self {
        Self { dimension: dimension.clone(), center, radius: None, detail: None, token: None }
    }

    /// How far to see, in chunks. The engine may give less.
    pub fn radius(self, radius: u32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Whether to get tiles or whole chunks.
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    /// The token of a server that has one.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }
}

impl fmt::Debug for LodRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LodRequest")
            .field("dimension", &self.dimension)
            .field("center", &self.center)
            .field("radius", &self.radius)
            .field("detail", &self.detail)
            .finish_non_exhaustive()
    }
}
