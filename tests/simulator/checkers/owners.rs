//! Every chunk and entity has one owner, and the region rules hold.

use std::collections::{BTreeMap, BTreeSet};

use chunkloom::{ChunkPos, Dimension, EntityId, Event, RegionId};
use chunkloom_actors::simulator::Observation;

use crate::game::ON_PURPOSE;

/// A call sees this far, so all that is loaded this near must be in its region.
const REACH: i32 = 8;

struct Holdings {
    dimension: Dimension,
    chunks: Vec<ChunkPos>,
    entities: Vec<EntityId>,
}

pub(crate) struct Owners {
    section_shift: u32,
    /// Of the regions that are between two ticks.
    holdings: BTreeMap<RegionId, Holdings>,
    ticking: BTreeSet<RegionId>,
    /// Those that were announced, and have not ended.
    live: BTreeSet<RegionId>,
}

impl Owners {
    pub(crate) fn new(section_shift: u32) -> Self {
        let (ticking, live) = (BTreeSet::new(), BTreeSet::new());
        Self { section_shift, holdings: BTreeMap::new(), ticking, live }
    }

    pub(crate) fn observe(&mut self, observation: Observation) {
        match observation {
            Observation::TickBegan(region) => {
                assert!(self.ticking.insert(region), "region {region} is in two ticks");
            }
            Observation::TickEnded(region) | Observation::TickEndedOnLoan(region) => {
                self.ticking.remove(&region);
            }
            Observation::PhaseCut => {}
            Observation::Reshaped(region) => {
                assert!(!self.ticking.contains(&region), "region {region} is reshaped as it ticks");
            }
            Observation::OutOfSight(region) => _ = self.holdings.remove(&region),
            Observation::Owns { region, dimension, sections, chunks, mut entities, .. } => {
                for chunk in &chunks {
                    let section = (chunk.x >> self.section_shift, chunk.z >> self.section_shift);
                    let is_own = sections.iter().any(|it| (it.x, it.z) == section);
                    assert!(is_own, "region {region} has chunk {chunk}, and not its section");
                }
                entities.sort_unstable();
                assert!(entities.is_sorted_by(|a, b| a < b), "region {region} has an entity twice");
                self.holdings.remove(&region);
                let own = Holdings { dimension, chunks, entities };
                for (other, theirs) in &self.holdings {
                    check_apart(&own, theirs, [region, *other]);
                }
                self.holdings.insert(region, own);
            }
        }
    }

    pub(crate) fn hear(&mut self, event: &Event) {
        match event {
            Event::RegionCreated { region, .. } => assert!(self.live.insert(*region), "{event:?}"),
            Event::RegionEnded { region, .. } => assert!(self.live.remove(region), "{event:?}"),
            Event::RegionFailed { reason, .. } | Event::CallPanicked { reason, .. } => {
                assert_eq!(reason, ON_PURPOSE, "{event:?}");
            }
            Event::Missed { .. } => panic!("events were lost"),
            _ => {}
        }
    }

    pub(crate) fn check_all_ended(&self) {
        assert!(self.live.is_empty(), "these regions never ended: {:?}", self.live);
    }
}

fn check_apart(one: &Holdings, other: &Holdings, regions: [RegionId; 2]) {
    let shared = other.entities.iter().find(|id| one.entities.binary_search(id).is_ok());
    assert_eq!(shared, None, "the regions {regions:?} have the same entity");
    for own in one.chunks.iter().filter(|_| one.dimension == other.dimension) {
        let is_near =
            |it: &&ChunkPos| (it.x - own.x).abs() <= REACH && (it.z - own.z).abs() <= REACH;
        assert_eq!(
            other.chunks.iter().find(is_near),
            None,
            "the regions {regions:?} meet at {own}"
        );
    }
}
