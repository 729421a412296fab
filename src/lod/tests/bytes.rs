//! Full chunks, and damaged bytes of both kinds.

use chunkloom_actors::model::light::Light;

use super::*;
use crate::lod::packed::read_stored;
use crate::lod::{FullChunk, full_chunks, pack_tile, payload};
use crate::{BlockPos, Random};

#[test]
fn a_full_chunk_has_every_block_and_biome_and_the_light_of_its_neighbours() {
    for dimension in [Dimension::OVERWORLD, Dimension::END] {
        let World { registry, .. } = &World::flat();
        let mut around = World::terrain(1, &dimension).chunks(ChunkPos::new(-1, -1), 6);
        around[6].set_block(BlockPos::new(-1, 200, 5), registry.block("torch").unwrap());
        // More states than one byte can number.
        for (at, state) in (0..).zip(registry.states("redstone_wire").unwrap()) {
            around[7].set_block(BlockPos::new(at % 16, 224 + at / 256, at / 16 % 16), state);
        }
        let light = Light::new(&around, 6, registry);
        let payloads = full_chunks(&around, registry);
        let places: Vec<_> = payloads.iter().map(|(pos, _)| *pos).collect();
        assert_eq!(places, BatchPos::new(0, 0).chunks(u16::MAX).collect::<Vec<_>>());
        for (pos, payload) in &payloads {
            let full = FullChunk::decode(&payload.bytes, *pos, &dimension, registry).unwrap();
            let real = &around[(pos.z * 6 + pos.x + 7) as usize];
            let height = dimension.height();
            assert_eq!(full.chunk().digest(registry), real.digest(registry));
            for (y, step) in (height.min_y()..=height.max_y()).zip(0..) {
                let at = pos.block(step % 16, y, step / 3 % 16);
                let expected = light.at(at.x + 16, step, at.z + 16).map(Some);
                assert_eq!([full.sky_light(at), full.block_light(at)], expected);
                assert_eq!(full.chunk().biome(at), real.biome(at));
            }
            let beside_torch = (*pos == ChunkPos::new(0, 0)).then_some(13);
            assert_eq!(full.block_light(BlockPos::new(0, 200, 5)), beside_torch);
            assert!(
                FullChunk::decode(&payload.bytes, pos.offset(1, 0), &dimension, registry).is_err()
            );
        }
    }
}

#[test]
fn damaged_bytes_are_refused_or_give_something_well_formed() {
    let world = World::terrain(1, &Dimension::OVERWORLD);
    let key = TileKey { level: 0, x: 0, z: 0 };
    let (pos, chunk) =
        full_chunks(&world.chunks(ChunkPos::new(0, 0), 6), &world.registry).remove(0);
    let mut random = Random::new(5);
    let mut refused = 0;
    for whole in [world.exact(key).bytes, chunk.bytes] {
        let plain = payload::expand(&whole).unwrap();
        for round in 0..300 {
            let mut plain = plain.clone();
            let at = random.below(if round % 3 == 0 { 1000 } else { plain.len() as u32 });
            plain[at as usize] = random.bits() as u8;
            let mut bytes = zstd::bulk::compress(&plain, 1).unwrap();
            bytes.truncate(bytes.len() - if round % 10 == 0 { round } else { 0 });
            let full = FullChunk::decode(&bytes, pos, &world.dimension, &world.registry);
            match Tile::decode(&bytes, key, &world.registry) {
                Ok(tile) => {
                    assert!(tile.runs.iter().all(|it| it.bottom <= it.top && it.sky_light <= 15));
                    let is_sorted =
                        |runs: &[crate::Run]| runs.is_sorted_by(|a, b| a.bottom > b.top);
                    assert!(tile.columns().all(is_sorted));
                }
                Err(_) => refused += u32::from(full.is_err()),
            }
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn little_input_cannot_take_much_memory() {
    let refusal = |plain: &[u8]| {
        let bytes = zstd::bulk::compress(plain, 1).unwrap();
        let key = TileKey { level: 0, x: 0, z: 0 };
        Tile::decode(&bytes, key, &Registry::default()).unwrap_err()
    };
    assert!(refusal(&vec![0; 17 << 20]).contains("expands to more than"));
    let names = [&b"\x81\xabblock_names\xdd\xff\xff\xff\xff"[..], &[0xa0; 200_000]].concat();
    assert!(refusal(&names).contains("at most 131072 items"));
    assert!(refusal(&[&b"\x81\xa1x"[..], &[0x91; 200_000]].concat()).contains("depth"));
}

#[test]
fn a_packed_tile_is_the_same_tile_in_fewer_bytes_and_damage_to_it_is_no_panic() {
    let (key, mut random) = (TileKey { level: 0, x: 0, z: 0 }, Random::new(5));
    for dimension in [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END] {
        let world = World::terrain(1, &dimension);
        let payload = world.exact(key);
        let packed = pack_tile(&payload.bytes, &world.registry).unwrap();
        assert!(packed.len() < payload.bytes.len(), "{dimension}");
        let stored = |_| Payload { version: 0, bytes: packed.clone() };
        assert_eq!(world.assemble(key, &batches(key), stored), payload, "{dimension}");

        let plain = payload::expand(&packed[1..]).unwrap();
        for _ in 0..50 {
            let mut plain = plain.clone();
            let at = random.below(plain.len() as u32);
            plain[at as usize] = random.bits() as u8;
            let bytes = [&packed[..1], &zstd::bulk::compress(&plain, 1).unwrap()].concat();
            if let Ok(tile) = read_stored(&bytes, key, &world.registry) {
                assert!(tile.columns().all(|runs| runs.is_sorted_by(|a, b| a.bottom > b.top)));
            }
        }
    }
}

/// Worlds hold such bytes, so the model must go on reading them.
#[test]
fn a_stored_packed_tile_reads_as_it_was_written() {
    let (key, registry) = (TileKey { level: 0, x: 0, z: 0 }, Registry::default());
    let stored = include_bytes!("../../../tests/data/packed-tile.bin");
    assert_eq!(
        read_stored(stored, key, &registry).unwrap().encode(&registry).version,
        9666018334378843265
    );
}
