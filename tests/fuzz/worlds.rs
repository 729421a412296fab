//! Region files, and the other files of a world.

use std::io::{Read, Write};

use chunkloom::{ChunkPos, Cities, CityProfile, Dimension, Engine, Flat};
use flate2::read::{GzDecoder, ZlibDecoder};
use tempfile::TempDir;

use crate::mutate::{binary, pick, text};
use crate::{files_in, fuzz, runtime, write};

const WORLD: &str = "tests/data/worlds/format-1";
const OVERWORLD: &Dimension = &Dimension::OVERWORLD;

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).map(|_| bytes).unwrap()
}

/// A region file with one chunk, at `index` of its table.
fn region_file(index: usize, compression: u8, chunk: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 8192];
    file[index * 4..][..4].copy_from_slice(&[0, 0, 2, (chunk.len() + 5).div_ceil(4096) as u8]);
    [&file, &(chunk.len() as u32 + 1).to_be_bytes()[..], &[compression], chunk].concat()
}

fn lz4_block(plain: &[u8]) -> Vec<u8> {
    let (packed, checksum) =
        (lz4_flex::block::compress(plain), xxhash_rust::xxh32::xxh32(plain, 0x9747_b28c));
    let numbers = [packed.len() as u32, plain.len() as u32, checksum].map(u32::to_le_bytes);
    [b"LZ4Block\x26", numbers.as_flattened(), &packed].concat()
}

#[test]
fn region_files() {
    let (_, file) =
        files_in(WORLD).into_iter().find(|it| it.0.to_str() == Some("region/r.0.0.mca")).unwrap();
    let sector = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize >> 8;
    let nbt = |index| (index, all_of(ZlibDecoder::new(&file[sector(index) * 4096 + 5..])));
    let chunks: Vec<_> = (0..1024).filter(|index| sector(*index) > 0).map(nbt).collect();
    let (folder, runtime) = (TempDir::new().unwrap(), runtime());
    let path = folder.path().join("region/r.0.0.mca");
    write(&path, &file);
    let start = || {
        runtime.block_on(
            Engine::builder().generator(Dimension::OVERWORLD, Flat).base(folder.path()).start(),
        )
    };
    let mut engine = start().unwrap();
    fuzz("region files", 1000, |random| {
        let (index, nbt) = pick(&chunks, random);
        write(
            &path,
            &match random.below(8) {
                0 => region_file(*index, 4, &binary(&lz4_block(nbt), random)),
                1 => {
                    let whole = region_file(*index, 3, nbt);
                    [&binary(&whole[..8200], random), &whole[8200..]].concat()
                }
                _ => region_file(*index, 3, &binary(nbt, random)),
            },
        );
        let (damaged, pos) = (
            engine.statistics().chunks_damaged,
            ChunkPos::new(*index as i32 % 32, *index as i32 / 32),
        );
        let is_read = runtime.block_on(engine.chunk(OVERWORLD, pos)).is_ok();
        let is_accepted = is_read && engine.statistics().chunks_damaged == damaged;
        // Every strange name of a block stays in the registry, which has a limit.
        if random.chance(0.001) {
            write(&path, &file);
            engine = start().unwrap();
        }
        is_accepted
    });
}

#[test]
fn world_folders() {
    let (files, runtime) = (files_in(WORLD), runtime());
    let ours: Vec<_> =
        files.iter().filter(|it| !it.1.is_empty() && !it.0.ends_with("chunkloom.redb")).collect();
    let (builder, profile) = (Engine::builder(), CityProfile::default());
    fuzz("world folders", 25, |random| {
        let (folder, (path, valid)) = (TempDir::new().unwrap(), *pick(&ours, random));
        files.iter().for_each(|(path, bytes)| write(&folder.path().join(path), bytes));
        write(
            &folder.path().join(path),
            &match path.extension().unwrap().to_str() {
                Some("json") => text(valid, random),
                Some("dat") => {
                    let mut zipped =
                        flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                    zipped.write_all(&binary(&all_of(GzDecoder::new(&valid[..])), random)).unwrap();
                    zipped.finish().unwrap()
                }
                _ => binary(valid, random),
            },
        );
        let cities = Cities::new(1, OVERWORLD, profile.clone(), None, builder.registry()).unwrap();
        let builder = Engine::builder().seed(1).generator(Dimension::OVERWORLD, cities);
        let played = runtime.block_on(async {
            let engine = builder.world_folder(folder.path()).start().await?;
            let _hold = engine.hold(OVERWORLD, ChunkPos::new(1, 1), 2)?;
            engine.step(2).await?;
            engine.shutdown().await
        });
        played.is_ok()
    });
}
