//! Saves that fail at every step, and what a world holds afterwards.

use std::path::Path;
use std::sync::LazyLock;

use chunkloom_actors::model::{STAGE_CACHE, raw};
use chunkloom_actors::ports::{ChunkSave, FeatureGenerator, Resumed, SavedTime, StoredEntity};

use super::*;
use crate::store::Fault;
use crate::{BlockEntity, BlockState, Chunk, Flat, Random, Registry, Tag};

const WORLD: &Dimension = &Dimension::OVERWORLD;
/// Two share a region file, and the third has one of its own.
const CHUNKS: [ChunkPos; 3] = [ChunkPos::new(0, 0), ChunkPos::new(1, 0), ChunkPos::new(-1, 40)];
const MOB: EntityId = EntityId::from_u128(7);
const SAVES: u64 = 4;

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(Arc::default);

fn open_on(disk: &Arc<Disk>, root: &Path) -> Result<(WorldStore, Resumed), Error> {
    let flat = FeatureGenerator::new(Arc::new(Flat), WORLD, Vec::new(), STAGE_CACHE);
    let generators = [(WORLD.clone(), Arc::new(flat))];
    let identity = Identity {
        seed: 1,
        generators: &generators,
        base: None,
        saves_all_chunks: true,
        pack_tile: |_, _| None,
    };
    WorldStore::open_on(
        disk.clone(),
        root,
        identity,
        Arc::new(ChunkDecoder::new(REGISTRY.clone())),
        |_| None,
    )
}

fn open(root: &Path) -> (WorldStore, Resumed) {
    open_on(&Arc::default(), root).unwrap()
}

/// A chunk whose top block's height is `version`, with `ballast_bytes` that do not compress.
fn chunk(pos: ChunkPos, version: u64, ballast_bytes: usize, has_mob: bool) -> ChunkSave {
    let mut chunk = Chunk::empty(pos, WORLD.height());
    let top = pos.block(0, version as i32, 0);
    chunk.set_block(top, BlockState::vanilla("chest").unwrap());
    let mut entity = BlockEntity::new("minecraft:chest");
    let mut random = Random::new(version);
    let ballast = (0..ballast_bytes / 8).map(|_| random.bits() as i64).collect();
    entity.data.insert("ballast".to_owned(), Tag::LongArray(ballast));
    raw::set_block_entity(&mut chunk, top, entity);
    let mob = StoredEntity::new(MOB, crate::EntityKind::new("a:b"), top.foot(), Vec::new());
    let stored = StoredChunk {
        entities: has_mob.then_some(mob).into_iter().collect(),
        ..StoredChunk::new(chunk)
    };
    ChunkSave { dimension: WORLD.clone(), stored: Arc::new(stored), blocks_changed: true }
}

fn batch(chunks: Vec<ChunkSave>) -> SaveBatch {
    SaveBatch { chunks, ..SaveBatch::default() }
}

/// Every chunk changes size, one moves to a file of its own and back, and the mob moves on.
fn save_number(version: u64) -> SaveBatch {
    let chunks = (0..).zip(CHUNKS).map(|(index, pos)| {
        let is_huge = index == 1 && (2..=3).contains(&version);
        let ballast_bytes =
            if is_huge { 1_050_000 } else { ((version + index) % 3) as usize * 5000 };
        chunk(pos, version, ballast_bytes, index == version % 3)
    });
    let time = Some(SavedTime { game_time: version, ..SavedTime::default() });
    SaveBatch { time, checkpoint: version == SAVES, ..batch(chunks.collect()) }
}

/// Each chunk's version, 0 if it is absent, and how many mobs are in it.
fn contents(store: &WorldStore) -> [(u64, usize); 3] {
    CHUNKS.map(|pos| {
        let lookup = store.load(WORLD, pos).unwrap();
        assert!(!lookup.damaged && lookup.residents.is_none());
        lookup.stored.map_or((0, 0), |stored| {
            (
                stored.chunk.top_block(pos.x * 16, pos.z * 16).unwrap().0 as u64,
                stored.entities.len(),
            )
        })
    })
}

/// Makes a world and saves to it until something fails. Returns how many saves were acknowledged.
fn save_all(disk: &Arc<Disk>, root: &Path) -> u64 {
    let Ok((store, _)) = open_on(disk, root) else { return 0 };
    let saved =
        (1..=SAVES).take_while(|version| store.save(&save_number(*version)).is_ok()).count();
    store.close().ok();
    saved as u64
}

fn sabotaged(step: u64, fault: Fault) -> Arc<Disk> {
    let disk = Disk::default();
    disk.faults.fail_after(step, fault);
    Arc::new(disk)
}

/// Syncs to a disk would take most of the time, and no test here cuts the power.
fn scratch_folder() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

fn check_every_step(fault: Fault) {
    let healthy = Arc::<Disk>::default();
    assert_eq!(save_all(&healthy, scratch_folder().path()), SAVES);
    let mut outcomes = BTreeSet::new();
    for step in 0..healthy.faults.steps() {
        let folder = scratch_folder();
        let root = folder.path();
        let case = format!("{fault:?} at step {step}");
        let acknowledged = save_all(&sabotaged(step, fault), root);
        let listed = std::fs::read(root.join("voxy_gen_overworld.bin")).map_or(0, |list| list[3]);
        // The recovery is broken off too, at a step of its own.
        drop(open_on(&sabotaged(step % 13, fault), root));
        let (store, resumed) = open_on(&Arc::default(), root).expect(&case);
        let version = resumed.time.game_time;
        assert!(version == acknowledged || version == acknowledged + 1, "{case}: {version}");
        let expected =
            [0, 1, 2].map(|index| (version, usize::from(version > 0 && index == version % 3)));
        assert_eq!(contents(&store), expected, "{case}");
        assert!(listed == 0 || version > 0, "{case}: the list was ahead of the data");
        store.save(&save_number(9)).expect(&case);
        assert_eq!(contents(&store), [(9, 1), (9, 0), (9, 0)], "{case}");
        outcomes.insert((acknowledged, version));
    }
    assert_eq!(outcomes.len() as u64, 2 * SAVES + 1, "not every side of every commit was hit");
}

#[test]
fn what_was_saved_stays_saved_through_a_failure_at_any_step() {
    check_every_step(Fault::FailOnce);
}

#[test]
fn what_was_saved_stays_saved_through_a_torn_write_at_any_step() {
    check_every_step(Fault::TearAndDie);
}

#[test]
fn freed_sectors_are_used_again() {
    let folder = scratch_folder();
    let (store, _) = open(folder.path());
    (1..50).for_each(|version| {
        store.save(&batch(vec![chunk(CHUNKS[0], version, 6000, false)])).unwrap()
    });
    let length = std::fs::metadata(folder.path().join("region/r.0.0.mca")).unwrap().len();
    assert_eq!(length, (2 + 2 * 2) * 4096);
}

#[test]
fn a_chunk_that_shrinks_leaves_no_file_of_its_own_behind() {
    let folder = scratch_folder();
    let (store, _) = open(folder.path());
    let own_file = folder.path().join("region/c.1.0.mcc");
    store.save(&save_number(2)).unwrap();
    assert!(own_file.exists());
    store.save(&save_number(4)).unwrap();
    assert!(!own_file.exists());
}

#[test]
fn an_entity_that_has_left_its_chunk_is_neither_doubled_nor_lost() {
    let folder = scratch_folder();
    let mobs = |store: &WorldStore| contents(store).map(|(_, mobs)| mobs);
    let save = |store: &WorldStore, index: usize, has_mob| {
        store.save(&batch(vec![chunk(CHUNKS[index], 1, 0, has_mob)])).unwrap();
    };
    let (store, _) = open(folder.path());
    save(&store, 0, true);
    save(&store, 1, true);
    assert_eq!(mobs(&store), [0, 1, 0]);
    save(&store, 1, false);
    assert_eq!(mobs(&store), [0, 0, 0], "it is alive in a chunk that is not saved yet");
    drop(store);
    let (store, _) = open(folder.path());
    assert_eq!(mobs(&store), [0, 1, 0], "after a crash it is where it was last saved");
    store.save(&SaveBatch { despawned: vec![MOB], ..SaveBatch::default() }).unwrap();
    assert_eq!((mobs(&store), store.has_entity(MOB).unwrap()), ([0, 0, 0], false));
}

#[test]
fn a_damaged_chunk_is_set_aside_and_keeps_its_entities() {
    let folder = scratch_folder();
    let (store, _) = open(folder.path());
    let path = folder.path().join("region/r.0.0.mca");
    store.save(&batch(vec![chunk(CHUNKS[0], 1, 0, true), chunk(CHUNKS[1], 1, 0, false)])).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[8192 + 40] ^= 0xff;
    std::fs::write(&path, &bytes).unwrap();
    let lookup = store.load(WORLD, CHUNKS[0]).unwrap();
    assert!(lookup.damaged && lookup.stored.is_none());
    assert_eq!(lookup.residents.unwrap().0[0].id, MOB);
    let kept = std::fs::read_dir(folder.path().join("damaged/overworld")).unwrap().next().unwrap();
    assert_eq!(std::fs::read(kept.unwrap().path()).unwrap(), bytes[8192..12288]);
    assert!(store.load(WORLD, CHUNKS[1]).unwrap().stored.is_some());
}

#[test]
fn a_save_of_many_files_is_whole_whichever_step_fails() {
    let places = || (0..12).map(|x| ChunkPos::new(x * 32, 0));
    let save = |disk: &Arc<Disk>, root: &Path, version| {
        let chunks = places().map(|pos| chunk(pos, version, 0, false)).collect();
        open_on(disk, root).is_ok_and(|(store, _)| store.save(&batch(chunks)).is_ok())
    };
    let mut outcomes = BTreeSet::new();
    for step in 0.. {
        let folder = scratch_folder();
        assert!(save(&Arc::default(), folder.path(), 1));
        let is_acknowledged = save(&sabotaged(step, Fault::TearAndDie), folder.path(), 2);
        let (store, _) = open(folder.path());
        let version = |pos: ChunkPos| {
            store
                .load(WORLD, pos)
                .unwrap()
                .stored
                .unwrap()
                .chunk
                .top_block(pos.x * 16, 0)
                .unwrap()
                .0
        };
        outcomes.insert((
            Vec::from_iter(places().map(version).collect::<BTreeSet<_>>()),
            is_acknowledged,
        ));
        if is_acknowledged {
            break;
        }
    }
    assert_eq!(outcomes, [(vec![1], false), (vec![2], false), (vec![2], true)].into());
}
