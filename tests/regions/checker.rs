//! The region rules, spelled out naively: no counts or caches, only scans of whole sets.
//!
//! Each method works out what a step must leave, and compares the map with that.

use std::collections::{BTreeMap, BTreeSet};

use chunkloom::{RegionId, RegionSettings};
use chunkloom_actors::model::SectionPos;
use chunkloom_actors::sim::regioniser::RegionState::{Dead, Ready, Ticking, Transient};
use chunkloom_actors::sim::regioniser::{Change, RegionMap, RegionState};

type Sections = BTreeSet<SectionPos>;
type Ids = BTreeSet<RegionId>;

pub(crate) struct Checker {
    settings: RegionSettings,
    /// A section is here once for each ticket on it.
    held: Vec<SectionPos>,
    regions: BTreeMap<RegionId, (RegionState, Sections)>,
    pending: Vec<[RegionId; 2]>,
    ever_used: Ids,
    /// What someone who hears only the changes takes each region to own.
    told: BTreeMap<RegionId, Sections>,
    /// The regions whose start has been announced.
    started: Ids,
}

fn within(radius: i32, a: SectionPos, b: SectionPos) -> bool {
    (a.x - b.x).abs() <= radius && (a.z - b.z).abs() <= radius
}

impl Checker {
    pub(crate) fn new(settings: RegionSettings) -> Self {
        let (held, regions, pending, ever_used, told, started) = Default::default();
        Self { settings, held, regions, pending, ever_used, told, started }
    }

    fn create_radius(&self) -> i32 {
        (8 >> self.settings.section_shift).max(1)
    }

    fn state(&self, id: RegionId) -> RegionState {
        self.regions.get(&id).map_or(Dead, |region| region.0)
    }

    fn set_state(&mut self, id: RegionId, state: RegionState) {
        self.regions.get_mut(&id).unwrap().0 = state;
    }

    fn owner(&self, pos: SectionPos) -> Option<RegionId> {
        self.regions.iter().find(|(_, region)| region.1.contains(&pos)).map(|(id, _)| *id)
    }

    fn partners(&self, id: RegionId) -> Ids {
        let pairs = self.pending.iter().filter(|pair| pair.contains(&id));
        pairs.flatten().copied().filter(|other| *other != id).collect()
    }

    fn may_tick(&self, id: RegionId) -> bool {
        self.state(id) == Ready && self.partners(id).is_empty()
    }

    /// `asked` are the regions that the map asked whether they tick, and `ticking` said yes.
    pub(crate) fn claimed(
        &mut self,
        map: &RegionMap,
        ticket: &[SectionPos],
        (asked, ticking): (&Ids, &Ids),
        changes: &[Change],
    ) {
        let new: Vec<_> = ticket.iter().copied().filter(|it| !self.held.contains(it)).collect();
        self.held.extend(ticket);
        let reach = self.create_radius() + self.settings.merge_radius as i32;
        let touches = |owned: &Sections, pos: SectionPos| {
            self.settings.single || owned.iter().any(|it| within(reach, *it, pos))
        };
        let near = self.regions.iter().filter(|(_, it)| new.iter().any(|pos| touches(&it.1, *pos)));
        let near: Ids = near.map(|(id, _)| *id).collect();
        let unsure: Ids = near.iter().copied().filter(|id| self.may_tick(*id)).collect();
        assert_eq!(*asked, unsure, "just the near regions that could be ticking are asked");
        ticking.iter().for_each(|id| self.set_state(*id, Ticking));
        if !new.is_empty() {
            let (busy, idle): (Ids, Ids) = near.iter().partition(|id| self.state(**id) == Ticking);
            let region = self.merge(&idle).unwrap_or_else(|| {
                let id = map.regions().max().unwrap();
                self.create(id, if busy.is_empty() { Ready } else { Transient }, Sections::new())
            });
            self.pending.extend(busy.iter().map(|other| [region, *other]));
            let buffer = new.iter().flat_map(|pos| pos.around(self.create_radius()));
            let missing: Sections = buffer.filter(|pos| self.owner(*pos).is_none()).collect();
            self.regions.get_mut(&region).unwrap().1.extend(missing);
        }
        self.compare(map, changes);
    }

    pub(crate) fn released(&mut self, map: &RegionMap, ticket: &[SectionPos]) {
        for pos in ticket {
            self.held.swap_remove(self.held.iter().position(|held| held == pos).unwrap());
        }
        self.compare(map, &[]);
    }

    pub(crate) fn tried_to_start(&mut self, map: &RegionMap, region: RegionId, started: bool) {
        assert_eq!(started, self.may_tick(region), "whether region {region} starts a tick");
        if started {
            self.set_state(region, Ticking);
        }
        self.compare(map, &[]);
    }

    pub(crate) fn ended_tick(&mut self, map: &RegionMap, region: RegionId, changes: &[Change]) {
        self.set_state(region, Ready);
        let mut group = self.partners(region);
        group.retain(|id| self.state(*id) != Ticking);
        let some_waited = !group.is_empty();
        group.insert(region);
        let survivor = self.merge(&group).unwrap();
        let owned = &self.regions[&survivor].1;
        let is_alive =
            |pos: &SectionPos| self.held.iter().any(|it| within(self.create_radius(), *it, *pos));
        let alive: Sections = owned.iter().copied().filter(is_alive).collect();
        let dead = owned.len() - alive.len();
        let is_large = owned.len() >= (2048 >> (2 * self.settings.section_shift)).max(2);
        let is_wasteful = dead as f64 / owned.len() as f64 >= self.settings.max_dead_fraction;
        let tidies = some_waited || alive.is_empty() || (is_large && is_wasteful);
        // A region with a merge pending may have sections that only its partner joins up.
        if tidies && dead > 0 && self.may_tick(survivor) {
            self.split(map, survivor, alive);
        }
        self.compare(map, changes);
    }

    fn create(&mut self, id: RegionId, state: RegionState, sections: Sections) -> RegionId {
        assert!(self.ever_used.insert(id), "a region must start, with an id of its own");
        self.regions.insert(id, (state, sections));
        // A transient region is not announced, and may never be given a section.
        self.told.extend((state == Transient).then(|| (id, Sections::new())));
        id
    }

    /// The survivor is the largest region that is not transient, and of equals the oldest.
    fn merge(&mut self, group: &Ids) -> Option<RegionId> {
        let rank = |id: &RegionId| {
            (self.state(*id) == Transient, usize::MAX - self.regions[id].1.len(), *id)
        };
        let survivor = group.iter().copied().min_by_key(rank)?;
        for absorbed in group.iter().filter(|id| **id != survivor) {
            let (_, sections) = self.regions.remove(absorbed).unwrap();
            self.regions.get_mut(&survivor).unwrap().1.extend(sections);
        }
        let merged = self.pending.iter_mut().flatten().filter(|id| group.contains(id));
        merged.for_each(|id| *id = survivor);
        self.pending.retain(|[one, other]| one != other);
        Some(survivor)
    }

    fn split(&mut self, map: &RegionMap, region: RegionId, alive: Sections) {
        let reach = self.create_radius().max(self.settings.merge_radius as i32);
        let mut parts: Vec<Vec<SectionPos>> = Vec::new();
        for pos in alive {
            let touches = |part: &mut Vec<_>| {
                self.settings.single || part.iter().rev().any(|it| within(reach, *it, pos))
            };
            let joined = parts.extract_if(.., touches).flatten().chain([pos]).collect();
            parts.push(joined);
        }
        self.regions.remove(&region);
        let largest = parts.iter().map(Vec::len).max();
        for part in parts {
            let id = map.owner(part[0]).expect("a section that is alive stays owned");
            if id == region {
                self.regions.insert(id, (Ready, part.into_iter().collect()));
            } else {
                self.create(id, Ready, part.into_iter().collect());
            }
        }
        let kept = self.regions.get(&region).map(|region| region.1.len());
        assert_eq!(kept, largest, "the largest part keeps the id");
    }

    fn compare(&mut self, map: &RegionMap, changes: &[Change]) {
        changes.iter().for_each(|change| self.hear(change));
        assert_eq!(map.regions().collect::<Ids>(), self.regions.keys().copied().collect());
        assert!(self.told.keys().eq(self.regions.keys()), "each end is announced");
        for id in &self.ever_used {
            assert_eq!(map.state(*id), self.state(*id), "the state of region {id}");
            assert_eq!(map.may_tick(*id), self.may_tick(*id), "whether region {id} may tick");
        }
        for (id, (state, sections)) in &self.regions {
            let mut found = map.sections(*id).to_vec();
            found.sort_unstable();
            assert!(found.iter().eq(sections), "region {id} has {found:?}, not {sections:?}");
            assert!(found.iter().all(|pos| map.owner(*pos) == Some(*id)), "owners in region {id}");
            assert_eq!(self.told[id], *sections, "what region {id} was told that it owns");
            assert_eq!(self.started.contains(id), *state != Transient, "the start of region {id}");
            assert!(*state != Transient || !self.partners(*id).is_empty(), "{id} waits for none");
        }
        for pair in &self.pending {
            assert!(pair.iter().any(|id| self.state(*id) == Ticking), "{pair:?} wait for nothing");
        }
        self.check_buffers(map);
    }

    /// A held section's buffer is in its own region, or else neither owner can start a tick.
    fn check_buffers(&self, map: &RegionMap) {
        for pos in &self.held {
            let buffer = pos.around(self.create_radius()).map(|near| map.owner(near));
            let owners = buffer.collect::<Option<Ids>>().expect("a buffer is complete");
            assert!(owners.len() == 1 || !owners.iter().any(|id| map.may_tick(*id)), "at {pos:?}");
        }
    }

    fn hear(&mut self, change: &Change) {
        match change {
            Change::Started { region } => self.hear_start(*region),
            Change::Grew { region, sections } => self.give(*region, sections),
            Change::Merged { survivor, absorbed, sections } => {
                self.take(*absorbed, sections);
                self.hear_end(*absorbed);
                self.give(*survivor, sections);
            }
            Change::Shrank { region, sections } => self.take(*region, sections),
            Change::Split { region, parts } => {
                for (part, sections) in parts {
                    self.take(*region, sections);
                    self.hear_start(*part);
                    self.give(*part, sections);
                }
            }
            Change::Emptied { region } => self.hear_end(*region),
        }
    }

    fn hear_start(&mut self, region: RegionId) {
        assert!(self.started.insert(region), "region {region} starts twice");
        self.told.insert(region, Sections::new());
    }

    fn hear_end(&mut self, region: RegionId) {
        assert_ne!(self.state(region), Ticking, "region {region} ends in a tick");
        assert!(self.told.remove(&region).is_some_and(|left| left.is_empty()), "end of {region}");
    }

    fn give(&mut self, region: RegionId, sections: &[SectionPos]) {
        assert_ne!(self.state(region), Ticking, "region {region} grows in a tick");
        let owned = self.told.entry(region).or_default();
        assert!(sections.iter().all(|pos| owned.insert(*pos)), "{region} gets a section twice");
    }

    fn take(&mut self, region: RegionId, sections: &[SectionPos]) {
        assert_ne!(self.state(region), Ticking, "region {region} shrinks in a tick");
        let owned = self.told.get_mut(&region).expect("a region that has ended is not named");
        assert!(sections.iter().all(|pos| owned.remove(pos)), "{region} loses another's section");
    }
}
