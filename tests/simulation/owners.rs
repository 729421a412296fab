//! Promise 1: every chunk and every entity has one owner.

use std::collections::{BTreeMap, BTreeSet};

use chunkloom::Event;

use crate::journal::{Journal, Thing};
use crate::script::{PLAYERS, RESIDENTS, Who};

/// What holds on both clocks.
pub(crate) fn check(journal: &Journal) {
    check_counts(journal);
    check_announcements(journal);
    if let Some(census) = &journal.census {
        let expected: BTreeMap<_, _> = journal.spawned.iter().map(|token| (*token, 1)).collect();
        assert_eq!(*census, expected, "each token is in the world once");
    }
}

/// Each call counts up in its subject's own data. A second copy of the subject repeats a number,
/// and so does one that was lost and made again, or loaded from an old save.
fn check_counts(journal: &Journal) {
    let mut counts = BTreeMap::new();
    for sighting in journal.sightings.iter().filter(|it| it.thing.keeps_count()) {
        let count = counts.entry(&sighting.thing).or_insert(0);
        assert_eq!(sighting.count, *count, "{sighting:?}");
        *count += 1;
    }
}

fn check_announcements(journal: &Journal) {
    let (mut started, mut ended) = (BTreeSet::new(), BTreeSet::new());
    for event in &journal.events {
        match event {
            Event::RegionCreated { region, .. } => assert!(started.insert(*region), "{event:?}"),
            Event::RegionEnded { region, .. } => {
                assert!(started.contains(region) && ended.insert(*region), "{event:?}");
            }
            Event::Missed { .. } => panic!("the journal is incomplete"),
            _ => {}
        }
    }
    assert_eq!(started, ended, "every region that starts, ends");
    assert!(journal.sightings.iter().all(|sighting| started.contains(&sighting.region)));
}

/// What holds in each tick of the lockstep clock.
pub(crate) fn check_each_tick(journal: &Journal, simulation_distance: u32) {
    let mut owners = BTreeMap::new();
    for sighting in journal.sightings.iter().filter(|sighting| sighting.by_system) {
        let earlier = owners.insert((sighting.tick, sighting.thing.clone()), sighting);
        assert!(earlier.is_none(), "ticked twice: {earlier:?} and {sighting:?}");
    }
    for ((tick, thing), sighting) in &owners {
        let radius = match thing {
            Thing::Entity(Who::Player(_)) => simulation_distance as i32,
            _ => 0,
        };
        let (dimension, center) = &sighting.at;
        for chunk in center.offset(-radius, -radius).up_to(center.offset(radius, radius)) {
            let owner = owners.get(&(*tick, Thing::Chunk(dimension.clone(), chunk)));
            assert_eq!(owner.map(|it| it.region), Some(sighting.region), "{chunk}, {sighting:?}");
        }
    }
    for (tick, (regions, counts)) in (0..).zip(&journal.snapshots) {
        let names = regions.iter().flat_map(|region| &region.players);
        let mut listed: Vec<_> = names.map(|name| Who::Player(name.parse().unwrap())).collect();
        listed.sort_unstable();
        let everyone = (0..PLAYERS).map(Who::Player);
        let ticked = everyone.filter(|who| owners.contains_key(&(tick, Thing::Entity(*who))));
        assert_eq!(listed, ticked.collect::<Vec<_>>(), "the players in tick {tick}");
        let residents = (0..RESIDENTS).filter(|index| listed.contains(&Who::Player(*index)));
        assert!(
            residents.count() == RESIDENTS || journal.all_left.is_some_and(|at| tick >= at),
            "tick {tick}"
        );
        let chunks: usize = regions.iter().map(|region| region.chunks).sum();
        let entities: usize = regions.iter().map(|region| region.entities).sum();
        let counted = [counts.regions, counts.chunks_loaded, counts.entities].map(|it| it as usize);
        assert_eq!([regions.len(), chunks, entities], counted, "the counts in tick {tick}");
    }
}
