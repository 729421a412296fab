//! Chunks there and back, and files that have been mangled.

use std::io::Write;

use chunkloom_actors::model::raw;
use chunkloom_actors::ports::{Scratch, generate};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::sample::Index;

use super::region_file::{EXTERNAL, HEADER_BYTES, SECTOR_BYTES, table_index};
use super::*;
use crate::format::anvil::{MAX_CHUNK_BYTES, encode};
use crate::format::nbt::{self, Fields, Writer};
use crate::{BlockEntity, BlockPos, Chunk, Random, Tag, Terrain};

const POS: ChunkPos = ChunkPos::new(-33, 70);
const WORLD: &Dimension = &Dimension::OVERWORLD;

/// Terrain, with a subchunk of each width of palette, and all that else a chunk can have.
fn sample(registry: &Registry) -> StoredChunk {
    let terrain = Terrain::new(5, WORLD);
    let scratch = &mut Scratch::default();
    let mut chunk = generate(&terrain, 5, POS, WORLD.height(), registry, scratch).unwrap();
    let mut states = registry.states("redstone_wire").unwrap();
    states.insert(0, registry.block("mod:gear[size=2,axis=x]").unwrap());
    for (y, kinds) in [(208, 17), (224, 200), (240, 700)] {
        for (cell, state) in (0..).zip(&states[..kinds]) {
            chunk.set_block(POS.block(cell % 16, y + cell / 256, cell / 16 % 16), *state);
        }
    }
    let biomes = ["desert", "mod:moor", "ocean"].map(|name| registry.biome(name).unwrap());
    raw::set_biomes(&mut chunk, &(0..24 * 64).map(|cell| biomes[cell % 7 % 3]).collect::<Vec<_>>());
    let (chest, water) = (POS.block(1, 300, 2), POS.block(3, 300, 4));
    chunk.set_block(chest, registry.block("chest").unwrap());
    chunk.set_block(water, registry.block("water[level=3]").unwrap());
    let mut entity = BlockEntity::new("minecraft:chest");
    entity.data.insert("Lock".to_owned(), Tag::String("ключ".to_owned()));
    raw::set_block_entity(&mut chunk, chest, entity);
    StoredChunk { ticks: vec![(chest, 9), (water, 0)], ..StoredChunk::new(chunk) }
}

fn region_with(kind: u8, data: &[u8]) -> Vec<u8> {
    let mut file = vec![0; HEADER_BYTES];
    let sectors = (data.len() + 5).div_ceil(SECTOR_BYTES) as u32;
    file[table_index(POS) * 4..][..4].copy_from_slice(&((2 << 8) | sectors).to_be_bytes());
    file.extend((data.len() as u32 + 1).to_be_bytes());
    file.push(kind);
    file.extend(data);
    file
}

fn find(region: &[u8], external: Option<&[u8]>, registry: &Arc<Registry>) -> Found {
    let folder = tempfile::tempdir().unwrap();
    let path = layout::region_file(folder.path(), WORLD, POS);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, region).unwrap();
    if let Some(bytes) = external {
        std::fs::write(layout::external_file(&path, POS), bytes).unwrap();
    }
    ChunkDecoder::new(registry.clone()).interpret(
        read_slot(folder.path(), WORLD, POS).unwrap(),
        WORLD,
        POS,
    )
}

fn finished(found: Found) -> StoredChunk {
    match found {
        Found::Finished(stored) => *stored,
        Found::Damaged(damage) => panic!("{damage}"),
        _ => panic!("the chunk is not finished"),
    }
}

fn lz4(plain: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for (index, block) in plain.chunks(1 << 13).chain([&[][..]]).enumerate() {
        let (method, packed) = match index % 2 {
            0 if !block.is_empty() => (0x23, lz4_flex::block::compress(block)),
            _ => (0x13, block.to_vec()),
        };
        let checksum = xxhash_rust::xxh32::xxh32(block, 0x9747_b28c) & 0x0fff_ffff;
        out.extend(b"LZ4Block".iter().chain([&method]));
        out.extend(
            [packed.len() as u32, block.len() as u32, checksum].map(u32::to_le_bytes).concat(),
        );
        out.extend(packed);
    }
    out
}

fn compressed(kind: u8, plain: &[u8]) -> Vec<u8> {
    match kind {
        1 => {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            packed.write_all(plain).unwrap();
            packed.finish().unwrap()
        }
        2 => compression::deflate(plain),
        3 => plain.to_vec(),
        _ => lz4(plain),
    }
}

#[test]
fn a_chunk_comes_back_whole_under_each_compression_and_from_a_file_of_its_own() {
    let registry = Arc::<Registry>::default();
    let other_registry = Arc::<Registry>::default();
    let written = sample(&registry);
    let biome_names = |chunk: &Chunk, registry: &Registry| -> Vec<_> {
        (0..24)
            .flat_map(|index| raw::biomes(chunk, index))
            .map(|it| registry.biome_name(it))
            .collect()
    };
    for kind in 1..=4 {
        let data = compressed(kind, &encode(&written, None, 7, &registry));
        let inside = find(&region_with(kind, &data), None, &other_registry);
        let outside = find(&region_with(kind | EXTERNAL, &[]), Some(&data), &other_registry);
        for read in [inside, outside].map(finished) {
            assert_eq!(read.chunk.digest(&other_registry), written.chunk.digest(&registry));
            assert_eq!(
                biome_names(&read.chunk, &other_registry),
                biome_names(&written.chunk, &registry)
            );
            assert!(read.chunk.block_entities().eq(written.chunk.block_entities()));
            assert_eq!((&read.ticks, read.foreign.is_none()), (&written.ticks, true));
        }
    }
}

#[test]
fn a_changed_chunk_keeps_its_version_and_what_we_do_not_know() {
    let registry = Arc::<Registry>::default();
    let document = Writer::document(|root| {
        [("DataVersion", 2975), ("xPos", POS.x), ("zPos", POS.z), ("mod:depth", 9)]
            .into_iter()
            .for_each(|(name, value)| root.int(name, value));
        root.string("Status", "full");
        root.compound("Heightmaps", |maps| maps.longs("WORLD_SURFACE", [1].into_iter()));
        root.compounds(
            "sections",
            [(0, "minecraft:grass"), (1, "minecraft:oak_leaves"), (30, "mod:cloud")],
            |out, (y, name)| {
                out.field("Y", &Tag::Byte(y));
                out.field("SkyLight", &Tag::ByteArray(vec![0; 2048]));
                out.int("mod:heat", y.into());
                out.compound("block_states", |it| {
                    it.compounds("palette", [name], |it, name| it.string("Name", name))
                });
            },
        );
    });
    let mut stored = finished(find(&region_with(3, &document), None, &registry));
    stored.chunk.set_block(POS.block(0, 0, 0), registry.block("stone").unwrap());
    let mut root = nbt::read(&encode(&stored, None, 0, &registry)).unwrap();
    assert_eq!(
        (root.take_number("DataVersion"), root.take_number("mod:depth")),
        (Some(2975), Some(9))
    );
    assert_eq!(
        (root.take_string("Status").as_deref(), root.get("Heightmaps")),
        (Some("full"), None)
    );
    let mut kept = Vec::new();
    for mut section in root.take_compounds("sections") {
        assert!(!section.contains_key("SkyLight"));
        if let Some(heat) = section.take_number("mod:heat") {
            let mut first = section
                .take_compound("block_states")
                .unwrap()
                .take_compounds("palette")
                .next()
                .unwrap();
            kept.push((heat, first.take_string("Name").unwrap(), first.len()));
        }
    }
    let expected = [(0, "minecraft:grass"), (1, "minecraft:oak_leaves"), (30, "mod:cloud")];
    assert_eq!(kept, expected.map(|(heat, name)| (heat, name.to_owned(), 0)));
}

#[test]
fn a_chunk_that_inflates_past_the_limit_is_damaged() {
    for kind in [1, 2, 4] {
        let bomb = compressed(kind, &vec![0; MAX_CHUNK_BYTES + 1]);
        let found =
            find(&region_with(kind | EXTERNAL, &[]), Some(&bomb), &Arc::<Registry>::default());
        assert!(
            matches!(found, Found::Damaged(damage) if damage.reason.contains("32 MiB")),
            "{kind}"
        );
    }
}

#[test]
#[ignore = "needs CHUNKLOOM_SAMPLES"]
fn a_section_with_only_light_is_passed_over() {
    let samples = std::env::var("CHUNKLOOM_SAMPLES").unwrap();
    let bytes = std::fs::read(format!("{samples}/anvil/light-only-section.nbt")).unwrap();
    let mut root = nbt::read(&bytes).unwrap();
    let [x, z] = ["xPos", "zPos"].map(|name| root.take_number(name).unwrap() as i32);
    let decoded =
        decode(&bytes, ChunkPos::new(x, z), WORLD.height(), &Registry::default(), &|_| true);
    assert!(matches!(decoded, Ok(Decoded::Finished(_) | Decoded::Unfinished)));
}

static SAMPLE: std::sync::LazyLock<(Arc<Registry>, Vec<u8>)> = std::sync::LazyLock::new(|| {
    let registry = Arc::<Registry>::default();
    let document = encode(&sample(&registry), None, 0, &registry);
    (registry, document)
});

proptest! {
    #[test]
    fn a_file_that_is_cut_short_is_never_taken_for_whole(kind in 1..=4u8, cut: Index) {
        let (registry, document) = &*SAMPLE;
        let region = region_with(kind, &compressed(kind, document));
        let found = find(&region[..cut.index(region.len())], None, registry);
        prop_assert!(matches!(found, Found::Absent | Found::Damaged(_)));
    }

    #[test]
    fn a_mangled_file_is_refused_or_unharmed(kind in prop::sample::select(&[1, 2, 4][..]), seed: u64) {
        let (registry, document) = &*SAMPLE;
        let mut random = Random::new(seed);
        let mut region = region_with(kind, &compressed(kind, document));
        for _ in 0..=random.below(3) {
            let starts = [table_index(POS) * 4, HEADER_BYTES, HEADER_BYTES];
            let choice = random.below(3) as usize;
            let lengths = [4, 32, region.len() - HEADER_BYTES];
            region[starts[choice] + random.below(lengths[choice] as u32) as usize] = random.bits() as u8;
        }
        // These three have checksums, so what is accepted must be what was written.
        if let Found::Finished(stored) = find(&region, None, registry) {
            prop_assert_eq!(stored.chunk.digest(registry), sample(registry).chunk.digest(registry));
        }
    }

    #[test]
    fn mangled_nbt_is_an_error_or_a_chunk_that_can_be_saved_again(seed: u64) {
        let (registry, document) = &*SAMPLE;
        let mut random = Random::new(seed);
        for _ in 0..8 {
            let mut bytes = document.clone();
            for _ in 0..=random.below(3) {
                let values = [0, 1, 9, 10, 12, 0x7f, 0xff, random.bits() as u8];
                bytes[random.below(document.len() as u32) as usize] = values[random.below(8) as usize];
            }
            if let Ok(Decoded::Finished(stored)) = decode(&bytes, POS, WORLD.height(), registry, &|_| true) {
                let again = decode(&encode(&stored, None, 0, registry), POS, WORLD.height(), registry, &|_| true);
                let digest = stored.chunk.digest(registry);
                prop_assert!(matches!(again, Ok(Decoded::Finished(it)) if it.chunk.digest(registry) == digest));
            }
        }
    }
}

#[test]
fn block_entities_that_nbt_cannot_hold_are_not_attached() {
    let mut chunk = Chunk::empty(POS, WORLD.height());
    let pos = BlockPos { y: 1, ..POS.block(0, 0, 0) };
    for tag in [Tag::String("€".repeat(30_000)), Tag::List(vec![Tag::Int(1), Tag::Byte(1)])] {
        let mut entity = BlockEntity::new("minecraft:sign");
        entity.data.insert("text".to_owned(), tag);
        raw::set_block_entity(&mut chunk, pos, entity);
        assert_eq!(chunk.block_entity(pos), None);
    }
}
