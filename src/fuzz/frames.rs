//! What either side of the protocol for distant terrain is sent.

use std::path::Path;
use std::time::Instant;

use chunkloom_actors::model::BatchPos;
use serde_json::json;

use crate::lod::message::{PREFIX_BYTES, frame};
use crate::lod::{FullChunk, Tile, full_chunks, reduce};
use crate::net::lod::{Replica, message};
use crate::{BlockState, Chunk, ChunkPos, Dimension, Registry, TileKey};

const OVERWORLD: &Dimension = &Dimension::OVERWORLD;

pub(super) fn run(choice: u8, mut bytes: &[u8], _: &Path) {
    // Damage seldom survives Zstandard, so a piece is given as what is inside it.
    let packed = || zstd::bulk::compress(bytes, 1).unwrap();
    match choice % 4 {
        0 => drop(message::parse_exactly::<message::ToServer>(bytes)),
        1 => {
            let key = TileKey { level: choice / 4 % 9, x: 0, z: 0 };
            drop(Tile::decode(&packed(), key, &Registry::default()));
        }
        2 => {
            drop(FullChunk::decode(&packed(), ChunkPos::new(0, 0), OVERWORLD, &Registry::default()))
        }
        _ => {
            let mut replica = Replica::new(true, Instant::now());
            while let Some(length) = bytes.first_chunk().map(|it| u32::from_be_bytes(*it) as usize)
                && let Some(frame) = bytes.split_off(..PREFIX_BYTES + length)
                && replica.apply_frame(frame, Instant::now()).is_ok()
            {}
            replica.figures();
        }
    }
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let registry = Registry::default();
    let chunks = |width: i32| -> Vec<Chunk> {
        let chunk = |pos: ChunkPos| {
            let mut chunk = Chunk::empty(pos, OVERWORLD.height());
            for (y, name) in (60..).zip(["stone", "water", "torch"]) {
                chunk.set_block(pos.block(3, y, 4), BlockState::vanilla(name).unwrap());
            }
            chunk
        };
        ChunkPos::new(0, 0).up_to(ChunkPos::new(width - 1, width - 1)).map(chunk).collect()
    };
    let tile = reduce(BatchPos::new(0, 0), &chunks(4), &registry).encode(&registry);
    let (_, chunk) = full_chunks(&chunks(6), &registry).remove(0);
    let piece =
        |choice: u8, packed: &[u8]| [vec![choice], zstd::decode_all(packed).unwrap()].concat();
    let to_server = [
        json!({ "hello": { "protocol": 1, "dimension": "end", "x": 1, "z": 1, "radius": 2, "detail": "full" } }),
        json!({ "held": { "dimension": "end", "tiles": [[1, 2, 3, 4]], "chunks": [[1, 2, 3]] } }),
        json!({ "move": { "dimension": "nether", "x": 1_000_000, "z": -1_000_000 } }),
    ];
    let to_client = [
        json!({ "view": { "protocol": 1, "dimension": "end", "x": 1, "z": 1, "radius": 9, "detail": "tiles" } }),
        json!({ "tile": { "dimension": "end", "level": 0, "x": 0, "z": 0, "version": 1, "data": "a" } }),
        json!({ "chunk": { "dimension": "end", "x": 0, "z": 0, "version": 1, "data": "a" } }),
        json!({ "forget": { "dimension": "end", "tiles": [[0, 0, 0]], "chunks": [[1, 1]] } }),
        json!({ "up_to_date": { "dimension": "end" } }),
        json!({ "close": { "dimension": "end", "code": "full", "reason": "a" } }),
    ];
    let stream = [3].into_iter().chain(to_client.iter().flat_map(frame)).collect();
    let bodies = to_server.iter().map(|it| [&[0], &frame(it)[PREFIX_BYTES..]].concat());
    bodies.chain([piece(1, &tile.bytes), piece(2, &chunk.bytes), stream]).collect()
}
