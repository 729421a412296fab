//! A chunk is the same whatever was generated before it, on whichever thread, with whatever cached.

use chunkloom_actors::model::{hash, raw};
use chunkloom_actors::ports::PlanStore;
use parking_lot::Mutex;

use super::*;

fn digests(fixture: &Fixture, blocks: Blocks) -> BTreeMap<ChunkPos, (u64, String)> {
    let digest = |chunk: &Chunk| {
        (
            chunk.digest(&fixture.registry),
            format!("{:?}", chunk.block_entities().collect::<Vec<_>>()),
        )
    };
    blocks.0.iter().map(|(pos, chunk)| (*pos, digest(chunk))).collect()
}

fn is_the_same_in_any_order(profile: &str) {
    let busy = [
        ("building_chance", 0.6),
        ("small_explosion_chance", 0.1),
        ("vine_chance", 0.2),
        ("ruin_chance", 0.2),
    ];
    let numbers = [&SHORT_HIGHWAYS[..], &busy].concat();
    let fresh = || Fixture::new(profile, &numbers);
    let fixture = fresh();
    let interest = |pos| {
        square(pos, 2)
            .map(|it| fixture.cities.site(it))
            .map(|it| usize::from(it.building.is_some()) + it.highways.len())
            .sum::<usize>()
    };
    let centre = square(ChunkPos::new(0, 0), 6)
        .map(|it| ChunkPos::new(it.x * 4, it.z * 4))
        .max_by_key(|it| interest(*it))
        .unwrap();
    let area: Vec<_> = square(centre, 2).collect();

    let forwards = fixture.chunks(area.clone());
    let is_vine = |(pos, state): &(BlockPos, BlockState)| {
        !state.is_air()
            && matches!(pos.x & 15, 0 | 15)
            && &*fixture.registry.name(*state) == "minecraft:vine"
    };
    assert!(
        interest(centre) >= 8 && forwards.all(40..110).any(|it| is_vine(&it)),
        "the area is too plain"
    );
    let expected = digests(&fixture, forwards);
    let check = |way: &str, blocks: Blocks| {
        assert!(digests(&fixture, blocks) == expected, "{profile}, {way}")
    };

    check("backwards", fresh().chunks(area.iter().rev().copied()));
    let mut shuffled = area.clone();
    shuffled.sort_by_key(|pos| hash::mix(pos.bits()));
    check("shuffled", fresh().chunks(shuffled.clone()));
    for start in [centre.offset(3, 1), centre.offset(-40, 900)] {
        let started = fresh();
        started.chunks(square(start, 1));
        check("from elsewhere", started.chunks(area.clone()));
    }
    let shared = &fresh();
    let threaded = std::thread::scope(|scope| {
        let shares = (0..8).map(|thread| shuffled.iter().copied().skip(thread).step_by(8));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(move || shared.chunks(share).0)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    check("on 8 threads", Blocks(threaded));
    let tiny = Fixture::new(profile, &[&numbers[..], &[("cache_entries", 1.0)]].concat());
    check("with caches of one entry", tiny.chunks(area.clone()));
    assert!(tiny.staged.caches()[..2].iter().all(|fill| fill.used <= 1));
    let batches = area.chunks(7).flat_map(|batch| {
        fixture.staged.clear_caches();
        assert!(fixture.staged.caches().iter().all(|fill| fill.used == 0));
        fixture.chunks(batch.iter().copied()).0
    });
    check("with caches cleared", Blocks(batches.collect()));
}

macro_rules! each_profile {
    ($($test:ident: $profile:literal,)*) => {$(
        #[test]
        fn $test() {
            is_the_same_in_any_order($profile);
        }
    )*};
}

each_profile! {
    generation_is_pure_in_the_default_profile: "default",
    generation_is_pure_on_floating_islands: "floating",
    generation_is_pure_in_a_cavern: "cavern",
    generation_is_pure_in_space: "space",
    generation_is_pure_in_spheres: "sphere",
}

#[test]
fn planning_makes_no_chunks_and_its_caches_level_off() {
    let numbers = [&SHORT_HIGHWAYS[..], &[("cache_entries", 16.0)]].concat();
    let fixture = Fixture::new("default", &numbers);
    let towns = (0..4000).filter(|x| fixture.staged.site(ChunkPos::new(*x, 0)).is_city()).count();
    assert!((200..3000).contains(&towns), "{towns}");
    for fill in fixture.staged.caches() {
        let expected = match fill.name {
            "bases" | "feature_writes" => 0,
            "hubs" => 1024,
            _ => 128,
        };
        assert_eq!(fill.used, expected, "{fill:?}");
    }
}

#[test]
fn the_seed_and_the_dimension_move_the_cities_also_at_the_edge_of_the_world() {
    let towns = |seed, dimension: &str| {
        let dimension = dimension.parse().unwrap();
        let profile = CityProfile::named("floating").unwrap();
        let cities = Cities::new(seed, &dimension, profile, None, &Registry::default()).unwrap();
        square(ChunkPos::new(1_874_970, -1_874_970), 20)
            .filter(|it| cities.site(*it).is_city())
            .collect::<Vec<_>>()
    };
    let first = towns(1, "overworld");
    assert!(!first.is_empty() && first != towns(2, "overworld") && first != towns(1, "other"));
}

#[derive(Default)]
struct Notes(Mutex<(BTreeMap<String, Vec<u8>>, usize)>);

impl PlanStore for Notes {
    fn read(&self, key: &str) -> Option<Vec<u8>> {
        self.0.lock().0.get(key).cloned()
    }

    fn write(&self, key: &str, note: Vec<u8>) {
        let (notes, writes) = &mut *self.0.lock();
        notes.insert(key.to_owned(), note);
        *writes += 1;
    }
}

#[test]
fn hubs_are_saved_under_their_settings_and_a_damaged_note_is_worked_out_again() {
    let notes = Arc::<Notes>::default();
    let run = |chance| {
        let fixture =
            Fixture::new("default", &[&SHORT_HIGHWAYS[..], &[("city_chance", chance)]].concat());
        fixture.cities.attach(notes.clone());
        let links = fixture.cities.planner().links(ChunkPos::new(0, 0));
        (links, std::mem::take(&mut notes.0.lock().1))
    };
    let (links, written) = run(0.01);
    assert!(!links.is_empty() && written == 81);
    assert_eq!(run(0.01), (links.clone(), 0));
    assert_eq!(run(0.02).1, 81);
    notes.0.lock().0.values_mut().for_each(|note| *note = vec![0xc1]);
    assert_eq!(run(0.01), (links, 81));
}

/// A hash of some blocks of each profile.
fn profile_digests(version: Version) -> [String; 5] {
    CityProfile::NAMES.map(|profile| {
        let fixture = Fixture::build((5, version), &Dimension::OVERWORLD, (profile, &[]), |_| {});
        let blocks = fixture.chunks((-12..12).map(|step| ChunkPos::new(step * 3, step)));
        let hashes = blocks.0.values().map(|chunk| raw::hash_blocks(chunk, &fixture.registry));
        format!("{:016x}", hashes.fold(0, hash::combine))
    })
}

/// Stored worlds go on with this generator, so a change here needs a new [`Version`].
#[test]
fn each_version_makes_the_blocks_that_it_always_has() {
    assert_eq!(
        profile_digests(Version::One),
        [
            "0865add60849af57",
            "7109f3882191c021",
            "0395ee6a7372b68d",
            "bbc331b133818549",
            "28d0c59ff4afac23"
        ]
    );
    assert_eq!(
        profile_digests(Version::Two),
        [
            "c8769da3e3c86e6b",
            "b3985fab1ba04e6d",
            "a319540640ac1601",
            "0d35dd900ad0c32b",
            "b428f9ab5d855f39"
        ]
    );
}

/// If it fails, copy the file that has changed, as it was, into `assets/version_1`.
#[test]
fn version_1_has_the_assets_that_it_was_released_with() {
    let assets = Assets::load(&Files::new(), Version::One, &Registry::default()).unwrap();
    assert_eq!(assets.fingerprint, "fbeadd0cf12613ee");
}
