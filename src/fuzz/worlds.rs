//! A chunk's NBT, and region files of both formats.

use std::path::Path;

use chunkloom_actors::ports::StoredChunk;

use super::disk::{files_in, seed, write_only};
use crate::format::anvil::{self, Decoded, Extent, compression};
use crate::{BlockPos, ChunkPos, Dimension, Registry, store};

const ORIGIN: ChunkPos = ChunkPos::new(0, 0);
const LINEAR_SIGNATURE: [u8; 8] = 0xc3ff_1318_3cca_9d9a_u64.to_be_bytes();

pub(super) fn run(choice: u8, bytes: &[u8], folder: &Path) {
    match choice {
        0 => write_only(folder, "region/r.0.0.mca", bytes),
        1 => write_only(folder, "region/r.0.0.linear", bytes),
        // Damage seldom survives Zstandard, so this one is given what is inside it.
        2 => {
            let body = zstd::encode_all(bytes, 1).unwrap();
            let length = (body.len() as u32).to_be_bytes();
            let file =
                [&LINEAR_SIGNATURE[..], &[1; 12], &length, &[0; 8], &body, &LINEAR_SIGNATURE];
            write_only(folder, "region/r.0.0.linear", &file.concat())
        }
        _ => return read_chunk(bytes),
    };
    store::inspect(folder, None, &[BlockPos::new(8, 0, 8)], &|_, _| {})
        .map(|found| found.lines())
        .ok();
}

/// What is read must be read as the same once it has been saved.
fn read_chunk(nbt: &[u8]) {
    Extent::of(nbt);
    let registry = Registry::default();
    let decode = |nbt: &[u8]| -> Option<Box<StoredChunk>> {
        match anvil::decode(nbt, ORIGIN, Dimension::OVERWORLD.height(), &registry, &|_| true) {
            Ok(Decoded::Finished(stored)) => Some(stored),
            _ => None,
        }
    };
    if let Some(stored) = decode(nbt) {
        let again = decode(&anvil::encode(&stored, None, 0, &registry)).expect("it can be read");
        assert_eq!(again.chunk.digest(&registry), stored.chunk.digest(&registry));
    }
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for path in files_in("tests/data") {
        let file = std::fs::read(&path).unwrap();
        if path.ends_with("r.0.0.mca") {
            seeds.push(seed(0, &path, 1 << 14));
            let start = (u32::from_be_bytes(file.as_chunks().0[0]) >> 8) as usize * 4096;
            let nbt = compression::inflate(file[start + 4], &file[start + 5..]);
            seeds.extend(nbt.map(|nbt| [&[3], &nbt[..]].concat()));
        } else if path.ends_with("r.0.0.linear") {
            let body = zstd::decode_all(&file[32..file.len() - 8]).unwrap();
            seeds.extend([[&[1], &file[..]].concat(), [&[2], &body[..]].concat()]);
        }
    }
    seeds
}
