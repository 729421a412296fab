//! Which region owns which section: the region rules, as a state machine.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::settings::RegionSettings;
use crate::model::{RegionId, RegionIds, SectionPos};

/// What a region is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionState {
    /// Between ticks.
    Ready,
    /// In a tick: it cannot grow or be absorbed.
    Ticking,
    /// It keeps new sections for a ticking region, and never ticks.
    Transient,
    /// Absorbed, or left with no sections.
    Dead,
}

/// Something that the regions must now do, in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Change {
    /// `region` starts, with no sections yet. Transient regions never start.
    Started { region: RegionId },
    /// `region` takes new `sections`.
    Grew { region: RegionId, sections: Vec<SectionPos> },
    /// `survivor` takes the `sections` of `absorbed`, which ends.
    Merged { survivor: RegionId, absorbed: RegionId, sections: Vec<SectionPos> },
    /// `region` gives up dead `sections`.
    Shrank { region: RegionId, sections: Vec<SectionPos> },
    /// Each of `parts` leaves `region` and starts as a region of its own.
    Split { region: RegionId, parts: Vec<(RegionId, Vec<SectionPos>)> },
    /// `region` has no sections left, and ends.
    Emptied { region: RegionId },
}

struct Section {
    owner: RegionId,
    /// The tickets that hold a chunk here. With none, the section is empty.
    claims: u32,
    /// The non-empty sections within the create radius, itself included. With none, it is dead.
    supports: u32,
}

struct Region {
    state: RegionState,
    sections: Vec<SectionPos>,
    dead_sections: usize,
    /// The regions that this one must merge with, once neither ticks. The relation is mutual.
    pending: BTreeSet<RegionId>,
}

/// The regions of one dimension.
pub struct RegionMap {
    settings: RegionSettings,
    create_radius: i32,
    ids: RegionIds,
    sections: FxHashMap<SectionPos, Section>,
    regions: FxHashMap<RegionId, Region>,
    deferred: Option<RegionId>,
}

impl RegionMap {
    /// No regions yet. `settings` must be valid.
    pub fn new(settings: &RegionSettings, ids: RegionIds) -> Self {
        Self {
            settings: settings.clone(),
            create_radius: settings.create_radius(),
            ids,
            sections: FxHashMap::default(),
            regions: FxHashMap::default(),
            deferred: None,
        }
    }

    /// The region that owns `section`.
    pub fn owner(&self, section: SectionPos) -> Option<RegionId> {
        self.sections.get(&section).map(|section| section.owner)
    }

    /// Every region that is not dead, in no order.
    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.regions.keys().copied()
    }

    /// All that `region` owns, buffer and dead sections included.
    pub fn sections(&self, region: RegionId) -> &[SectionPos] {
        self.regions.get(&region).map_or(&[], |region| &region.sections)
    }

    /// What `region` is doing.
    pub fn state(&self, region: RegionId) -> RegionState {
        self.regions.get(&region).map_or(RegionState::Dead, |region| region.state)
    }

    /// Whether `region` is ready and has no merge pending.
    pub fn may_tick(&self, region: RegionId) -> bool {
        let region = self.regions.get(&region);
        region.is_some_and(|region| region.state == RegionState::Ready && region.pending.is_empty())
    }

    /// Marks `region` as ticking, if it may tick.
    pub fn start_tick(&mut self, region: RegionId) -> bool {
        let may = self.may_tick(region);
        if may {
            self.region_mut(region).state = RegionState::Ticking;
        }
        may
    }

    /// Adds one ticket's hold on `sections`, which touch each other or the ticket's older ones.
    ///
    /// Regions start ticks without asking, so `is_ticking` is asked about each ready region
    /// before it is changed. After a no, that region must not start until it is told to.
    pub fn claim(
        &mut self,
        sections: &[SectionPos],
        mut is_ticking: impl FnMut(RegionId) -> bool,
    ) -> Vec<Change> {
        self.deferred = None;
        let mut occupied = Vec::new();
        for pos in sections {
            match self.sections.get_mut(pos) {
                Some(section) if section.claims > 0 => section.claims += 1,
                _ => occupied.push(*pos),
            }
        }
        let mut changes = Vec::new();
        if occupied.is_empty() {
            return changes;
        }
        let near = self.regions_near(&occupied);
        for id in &near {
            if self.may_tick(*id) && is_ticking(*id) {
                self.start_tick(*id);
            }
        }
        let (ticking, idle): (Vec<_>, Vec<_>) =
            near.into_iter().partition(|id| self.state(*id) == RegionState::Ticking);
        let region = match self.merge(&idle, &mut changes) {
            Some(survivor) => survivor,
            None if ticking.is_empty() => {
                let region = self.create(RegionState::Ready);
                changes.push(Change::Started { region });
                region
            }
            None => self.create(RegionState::Transient),
        };
        let waited_for = self.regions[&region].pending.len();
        for other in ticking {
            self.defer_merge(region, other);
        }
        let Region { state, pending, .. } = &self.regions[&region];
        let joined = pending.len() + usize::from(*state != RegionState::Transient);
        self.deferred = (pending.len() > waited_for && joined > 1).then_some(region);
        let sections = self.occupy(region, &occupied);
        if !sections.is_empty() {
            changes.push(Change::Grew { region, sections });
        }
        changes
    }

    /// The region that waits for ticks to end, if the last claim will merge regions once they do.
    pub(crate) fn deferred(&self) -> Option<RegionId> {
        self.deferred
    }

    /// Takes back one hold on `pos`. Nothing is dropped before its region's tick ends.
    pub fn release(&mut self, pos: SectionPos) {
        let Some(section) = self.sections.get_mut(&pos).filter(|section| section.claims > 0) else {
            return;
        };
        section.claims -= 1;
        if section.claims > 0 {
            return;
        }
        for near in pos.around(self.create_radius) {
            let section = self.sections.get_mut(&near).expect("a non-empty section has a buffer");
            section.supports -= 1;
            if section.supports == 0 {
                let owner = section.owner;
                self.region_mut(owner).dead_sections += 1;
            }
        }
    }

    /// Ends a tick of `region`: merges what waited for it, drops dead sections, and splits.
    pub fn end_tick(&mut self, region: RegionId) -> Vec<Change> {
        let mut changes = Vec::new();
        let Some(ended) = self.regions.get_mut(&region) else { return changes };
        if ended.state == RegionState::Ticking {
            ended.state = RegionState::Ready;
        }
        let mut group: Vec<_> = ended.pending.iter().copied().collect();
        group.retain(|id| self.state(*id) != RegionState::Ticking);
        let absorbed_waiting = !group.is_empty();
        group.push(region);
        if let Some(survivor) = self.merge(&group, &mut changes)
            && self.may_tick(survivor)
            && (absorbed_waiting || self.is_mostly_dead(survivor))
        {
            self.drop_dead_sections(survivor, &mut changes);
        }
        changes
    }

    fn region_mut(&mut self, id: RegionId) -> &mut Region {
        self.regions.get_mut(&id).expect("sections and pending merges name only live regions")
    }

    fn create(&mut self, state: RegionState) -> RegionId {
        let id = self.ids.next();
        let region =
            Region { state, sections: Vec::new(), dead_sections: 0, pending: BTreeSet::new() };
        self.regions.insert(id, region);
        id
    }

    fn regions_near(&self, sections: &[SectionPos]) -> BTreeSet<RegionId> {
        if self.settings.single {
            return self.regions().collect();
        }
        let reach = self.create_radius + self.settings.merge_radius as i32;
        let mut near = BTreeSet::new();
        let mut last = None;
        for owner in sections.iter().flat_map(|pos| pos.around(reach)).map(|pos| self.owner(pos)) {
            if owner != last {
                near.extend(owner);
                last = owner;
            }
        }
        near
    }

    /// Makes `sections` non-empty, and returns the sections that `region` gained by it.
    fn occupy(&mut self, region: RegionId, sections: &[SectionPos]) -> Vec<SectionPos> {
        let mut created = Vec::new();
        for pos in sections {
            for near in pos.around(self.create_radius) {
                let mut revived = true;
                let section = self.sections.entry(near).or_insert_with(|| {
                    created.push(near);
                    revived = false;
                    Section { owner: region, claims: 0, supports: 0 }
                });
                section.claims += u32::from(near == *pos);
                section.supports += 1;
                if revived && section.supports == 1 {
                    let owner = section.owner;
                    self.region_mut(owner).dead_sections -= 1;
                }
            }
        }
        self.region_mut(region).sections.extend(&created);
        created
    }

    fn defer_merge(&mut self, one: RegionId, other: RegionId) {
        self.region_mut(one).pending.insert(other);
        self.region_mut(other).pending.insert(one);
    }

    /// Merges `group`, none of which ticks, into its largest member, so that little data moves.
    fn merge(&mut self, group: &[RegionId], changes: &mut Vec<Change>) -> Option<RegionId> {
        let survivor = *group.iter().max_by_key(|id| {
            (self.state(**id) != RegionState::Transient, self.sections(**id).len(), Reverse(**id))
        })?;
        for absorbed in group.iter().copied().filter(|id| *id != survivor) {
            let Some(old) = self.regions.remove(&absorbed) else { continue };
            for other in old.pending {
                self.region_mut(other).pending.remove(&absorbed);
                if other != survivor {
                    self.defer_merge(survivor, other);
                }
            }
            self.assign(survivor, &old.sections);
            self.region_mut(survivor).dead_sections += old.dead_sections;
            changes.push(Change::Merged { survivor, absorbed, sections: old.sections });
        }
        Some(survivor)
    }

    fn assign(&mut self, region: RegionId, sections: &[SectionPos]) {
        for pos in sections {
            self.sections.entry(*pos).and_modify(|section| section.owner = region);
        }
        self.region_mut(region).sections.extend(sections);
    }

    fn is_mostly_dead(&self, region: RegionId) -> bool {
        let Region { sections, dead_sections: dead, .. } = &self.regions[&region];
        self.settings.tidies(*dead, sections.len())
    }

    fn drop_dead_sections(&mut self, region: RegionId, changes: &mut Vec<Change>) {
        if std::mem::take(&mut self.region_mut(region).dead_sections) == 0 {
            return;
        }
        let owned = std::mem::take(&mut self.region_mut(region).sections);
        let (dead, alive): (Vec<_>, Vec<_>) =
            owned.into_iter().partition(|pos| self.sections[pos].supports == 0);
        for pos in &dead {
            self.sections.remove(pos);
        }
        changes.push(Change::Shrank { region, sections: dead });
        if alive.is_empty() {
            self.regions.remove(&region);
            changes.push(Change::Emptied { region });
            return;
        }
        let mut parts =
            if self.settings.single { vec![alive] } else { self.connected_parts(alive) };
        parts.sort_by_key(|part| Reverse(part.len()));
        self.region_mut(region).sections = parts.remove(0);
        let parts: Vec<_> = parts
            .into_iter()
            .map(|sections| {
                let part = self.create(RegionState::Ready);
                self.assign(part, &sections);
                (part, sections)
            })
            .collect();
        if !parts.is_empty() {
            changes.push(Change::Split { region, parts });
        }
    }

    fn connected_parts(&self, mut sections: Vec<SectionPos>) -> Vec<Vec<SectionPos>> {
        let reach = self.settings.split_radius();
        // Sorted, so that which of two equal parts keeps the id does not depend on history.
        sections.sort_unstable();
        let mut unvisited: FxHashSet<_> = sections.iter().copied().collect();
        let mut parts = Vec::new();
        for start in sections {
            if !unvisited.remove(&start) {
                continue;
            }
            let (mut part, mut next) = (vec![start], 0);
            while let Some(pos) = part.get(next).copied().filter(|_| !unvisited.is_empty()) {
                part.extend(pos.around(reach).filter(|near| unvisited.remove(near)));
                next += 1;
            }
            parts.push(part);
        }
        parts
    }
}
