//! Puts pieces and notices into frames.

use std::sync::Arc;

use chunkloom_actors::ports::{LodFormat, Notice, Piece, TileSource};
use chunkloom_actors::world::BatchPos;
use chunkloom_actors::world::view::TileKey;

use crate::{Chunk, Dimension, Registry};

pub(crate) struct Format {
    pub(crate) registry: Arc<Registry>,
    pub(crate) seed: i64,
}

impl LodFormat for Format {
    fn reduce(&self, _: BatchPos, _: &[Chunk]) -> Vec<u8> {
        Vec::new()
    }

    fn tile(&self, _: &Dimension, _: TileKey, _: &TileSource<'_>) -> Result<Piece, String> {
        Err("there is no wire format yet".to_owned())
    }

    fn chunks(&self, _: &Dimension, _: &[Chunk]) -> Result<Vec<Piece>, String> {
        Err("there is no wire format yet".to_owned())
    }

    fn notice(&self, _: &Notice<'_>) -> Arc<[u8]> {
        Arc::default()
    }
}
