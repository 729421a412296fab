//! Adds, removes, tick starts and tick ends in random order, each followed by the [`Checker`].

use std::collections::BTreeSet;

use chunkloom::{Random, RegionSettings};
use chunkloom_actors::model::{RegionIds, SectionPos};
use chunkloom_actors::sim::regioniser::{Change, RegionMap, RegionState};

use crate::checker::Checker;
use crate::seeds;

const STEPS: usize = 300;
const MOST_TICKETS: usize = 12;

#[test]
fn the_region_rules_hold_after_every_step() {
    seeds::for_each(60, 1, |seed| {
        let mut walk = Walk::new(seed);
        (0..STEPS).for_each(|_| walk.step());
        walk.drain();
        let count = |is: fn(&Change) -> bool| walk.changes.iter().filter(|it| is(it)).count();
        [
            ("merges", count(|change| matches!(change, Change::Merged { .. })) as u64),
            ("splits", count(|change| matches!(change, Change::Split { .. })) as u64),
            ("steps with a transient region", walk.transient_steps),
        ]
    });
}

struct Walk {
    random: Random,
    map: RegionMap,
    checker: Checker,
    /// How far from the origin tickets go, in sections: a few times the distance of a merge.
    span: i32,
    tickets: Vec<Vec<SectionPos>>,
    changes: Vec<Change>,
    transient_steps: u64,
}

impl Walk {
    fn new(seed: u64) -> Self {
        let (mut random, mut settings) = (Random::new(seed), RegionSettings::default());
        settings.section_shift = (seed % 6) as u32;
        settings.merge_radius = [1, 1, 2, 3, 5][random.below(5) as usize];
        settings.max_dead_fraction = [0.0, 1.0 / 6.0, 0.25, 0.5, 1.0][random.below(5) as usize];
        settings.single = random.chance(0.1);
        let reach = 2 * (8 >> settings.section_shift).max(1) + settings.merge_radius as i32;
        Self {
            span: reach * random.between(1, 3),
            random,
            map: RegionMap::new(&settings, RegionIds::default()),
            checker: Checker::new(settings),
            tickets: Vec::new(),
            changes: Vec::new(),
            transient_steps: 0,
        }
    }

    fn step(&mut self) {
        match self.random.below(10) {
            0..3 if self.tickets.len() < MOST_TICKETS => self.add(),
            0..5 => self.remove(),
            5..7 => self.start_tick(),
            _ => self.end_tick(),
        }
        let is_transient = |id| self.map.state(id) == RegionState::Transient;
        self.transient_steps += u64::from(self.map.regions().any(is_transient));
    }

    fn add(&mut self) {
        let [x, z] = [0; 2].map(|_| self.random.between(-self.span, self.span));
        let [width, depth] = [0; 2].map(|_| self.random.between(1, 3));
        let ticket: Vec<_> =
            (0..width * depth).map(|n| SectionPos::new(x + n % width, z + n / width)).collect();
        // Some regions turn out to have started a tick without saying so.
        let (mut asked, mut ticking) = (BTreeSet::new(), BTreeSet::new());
        let changes = self.map.claim(&ticket, |region| {
            assert!(asked.insert(region), "region {region} was asked twice");
            self.random.chance(0.2) && ticking.insert(region)
        });
        self.checker.claimed(&self.map, &ticket, (&asked, &ticking), &changes);
        self.changes.extend(changes);
        self.tickets.push(ticket);
    }

    fn remove(&mut self) {
        if !self.tickets.is_empty() {
            let index = self.random.below(self.tickets.len() as u32) as usize;
            let ticket = self.tickets.swap_remove(index);
            ticket.iter().for_each(|section| self.map.release(*section));
            self.checker.released(&self.map, &ticket);
        }
    }

    fn pick(&mut self, is: impl Fn(RegionState) -> bool) -> Option<chunkloom::RegionId> {
        let mut regions: Vec<_> = self.map.regions().filter(|id| is(self.map.state(*id))).collect();
        regions.sort_unstable();
        regions.get(self.random.below(regions.len().max(1) as u32) as usize).copied()
    }

    fn start_tick(&mut self) {
        if let Some(region) = self.pick(|_| true) {
            let started = self.map.start_tick(region);
            self.checker.tried_to_start(&self.map, region, started);
        }
    }

    fn end_tick(&mut self) {
        if let Some(region) = self.pick(|state| state == RegionState::Ticking) {
            let changes = self.map.end_tick(region);
            self.checker.ended_tick(&self.map, region, &changes);
            self.changes.extend(changes);
        }
    }

    /// With no tickets left every region must end, so no merge may wait for ever.
    fn drain(&mut self) {
        (0..self.tickets.len()).for_each(|_| self.remove());
        for _ in 0..STEPS {
            self.start_tick();
            self.end_tick();
        }
        assert_eq!(self.map.regions().count(), 0);
    }
}
