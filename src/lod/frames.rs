//! Puts what the kernel builds into frames.

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkloom_actors::model::light::{Light, chunk_light};
use chunkloom_actors::model::view::{PieceKey, TileKey};
use chunkloom_actors::model::{BatchPos, Contained, hash};
use chunkloom_actors::ports::{LodFormat, Notice, Piece, TileSource};

use super::full::middle_of_six;
use super::message::{self, MAX_TO_CLIENT_BYTES, PREFIX_BYTES, PROTOCOL, ToClient};
use super::{Payload, assemble, full_chunks, reduce};
use crate::{Chunk, ChunkLight, ChunkPos, Dimension, HeightRange, Registry, Tile};

/// A game's own form for whole chunks.
pub(crate) type EncodeChunk =
    Contained<Box<dyn Fn(&Dimension, &Chunk, &ChunkLight, &Registry) -> Vec<u8> + Send + Sync>>;

pub(crate) struct FrameEncoder {
    pub(crate) own_form: Option<EncodeChunk>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) seed: i64,
    /// A dimension that is not here has its usual one.
    pub(crate) heights: BTreeMap<Dimension, HeightRange>,
}

impl FrameEncoder {
    fn assemble(
        &self,
        dimension: &Dimension,
        key: TileKey,
        source: &TileSource<'_>,
    ) -> Result<Payload, String> {
        let height = self.heights.get(dimension).copied().unwrap_or(dimension.height());
        assemble(key, source, self.seed, height, &self.registry)
    }
}

impl LodFormat for FrameEncoder {
    fn reduce(&self, batch: BatchPos, chunks: &[Chunk]) -> Vec<u8> {
        reduce(batch, chunks, &self.registry).encode(&self.registry).bytes
    }

    fn tile(
        &self,
        dimension: &Dimension,
        key: TileKey,
        source: &TileSource<'_>,
    ) -> Result<Piece, String> {
        piece(dimension, PieceKey::Tile(key), &self.assemble(dimension, key, source)?)
    }

    fn summarise(
        &self,
        dimension: &Dimension,
        key: TileKey,
        source: &TileSource<'_>,
    ) -> Result<Vec<u8>, String> {
        Ok(self.assemble(dimension, key, source)?.bytes)
    }

    fn chunks(&self, dimension: &Dimension, around: &[Chunk]) -> Result<Vec<Piece>, String> {
        let chunks = full_chunks(around, &self.registry).into_iter();
        chunks.map(|(pos, payload)| piece(dimension, PieceKey::Chunk(pos), &payload)).collect()
    }

    fn has_own_form(&self) -> bool {
        self.own_form.is_some()
    }

    fn own_chunks(&self, dimension: &Dimension, around: &[Chunk]) -> Vec<Piece> {
        let Some(encode) = &self.own_form else { return Vec::new() };
        let light = Light::new(around, 6, &self.registry);
        let piece = |at: usize| {
            let chunk = &around[at];
            let bytes = encode(dimension, chunk, &chunk_light(&light, at, chunk), &self.registry);
            let version = hash::of_bytes(&bytes);
            Piece { key: PieceKey::Chunk(chunk.pos()), version, frame: bytes.into() }
        };
        middle_of_six().map(piece).collect()
    }

    fn notice(&self, notice: &Notice<'_>) -> Arc<[u8]> {
        let message = match *notice {
            Notice::View(view) => ToClient::View {
                protocol: PROTOCOL,
                dimension: view.dimension.clone(),
                x: view.center.x,
                z: view.center.z,
                radius: view.radius,
                detail: view.detail,
            },
            Notice::Forget(dimension, keys) => {
                let mut tiles = Vec::new();
                let mut chunks = Vec::new();
                for key in keys {
                    match *key {
                        PieceKey::Tile(TileKey { level, x, z }) => tiles.push((level, x, z)),
                        PieceKey::Chunk(ChunkPos { x, z }) => chunks.push((x, z)),
                    }
                }
                ToClient::Forget { dimension: dimension.clone(), tiles, chunks }
            }
            Notice::UpToDate(dimension) => ToClient::UpToDate { dimension: dimension.clone() },
        };
        message::frame(&message).into()
    }
}

/// The tile in a piece that this engine has made.
pub(crate) fn tile_in(piece: &Piece, registry: &Registry) -> Result<Tile, String> {
    match (piece.key, message::parse(&piece.frame[PREFIX_BYTES..])?) {
        (PieceKey::Tile(key), ToClient::Tile { data, .. }) => Tile::decode(data, key, registry),
        _ => Err("the piece is no tile".to_owned()),
    }
}

fn piece(dimension: &Dimension, key: PieceKey, payload: &Payload) -> Result<Piece, String> {
    let dimension = dimension.clone();
    let version = payload.version;
    let data = &payload.bytes[..];
    let frame = message::frame(&match key {
        PieceKey::Tile(TileKey { level, x, z }) => {
            ToClient::Tile { dimension, level, x, z, version, data }
        }
        PieceKey::Chunk(ChunkPos { x, z }) => ToClient::Chunk { dimension, x, z, version, data },
    });
    match frame.len() - PREFIX_BYTES {
        ..=MAX_TO_CLIENT_BYTES => Ok(Piece { key, version, frame: frame.into() }),
        bytes => Err(format!("{key:?} takes {bytes} bytes, past the limit of 4 MiB for a frame")),
    }
}
