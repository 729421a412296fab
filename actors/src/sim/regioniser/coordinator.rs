//! The regioniser's protocol: claims, holds on gates, and the order of merges and splits.
//!
//! It turns the region map's changes into orders. The engine, the simulator and `regions_only` all
//! run it, each with its own kind of work for places.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::{Change, RegionMap};
use crate::model::settings::RegionSettings;
use crate::model::{Cause, ChunkPos, DimensionId, RegionId, RegionIds, SectionPos, SectionShift};
use crate::sim::territory::{Addressed, Gate, Order, Report, Request};
use crate::telemetry::Telemetry;

/// What must be done, in this order.
pub(crate) enum Command<W> {
    /// A region starts, held. It is empty, or waits for its state from the `parent` that splits.
    Start {
        region: RegionId,
        gate: Arc<Gate>,
        parent: Option<RegionId>,
    },
    Order(RegionId, Order<W>),
    /// These sections now have this owner, or none.
    Assign(Vec<SectionPos>, Option<RegionId>),
    /// Work for another dimension's regioniser.
    Forward(DimensionId, W),
}

/// A hold on a region's gate.
#[derive(Clone, Copy)]
struct GateHold {
    since: Option<Instant>,
    /// Whether it has been for a merge or a split.
    is_handover: bool,
}

pub(crate) struct Regioniser<W> {
    dimension: DimensionId,
    shift: SectionShift,
    telemetry: Arc<Telemetry>,
    map: RegionMap,
    /// Of the regions that have started, which transient ones never do.
    gates: BTreeMap<RegionId, Arc<Gate>>,
    holds: FxHashMap<RegionId, GateHold>,
    /// Work for transient regions.
    parked: FxHashMap<RegionId, Vec<W>>,
    /// For regions that wait for a tick to end, the claim that will then merge them.
    deferred: FxHashMap<RegionId, Cause>,
    now: Option<Instant>,
    commands: Vec<Command<W>>,
}

impl<W: Addressed> Regioniser<W> {
    /// `settings` must be valid.
    pub(crate) fn new(
        dimension: DimensionId,
        settings: &RegionSettings,
        ids: RegionIds,
        telemetry: Arc<Telemetry>,
    ) -> Self {
        Self {
            dimension,
            shift: settings.shift(),
            telemetry,
            map: RegionMap::new(settings, ids),
            gates: BTreeMap::new(),
            holds: FxHashMap::default(),
            parked: FxHashMap::default(),
            deferred: FxHashMap::default(),
            now: None,
            commands: Vec::new(),
        }
    }

    /// The regions that have started, in order of id.
    pub(crate) fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.gates.keys().copied()
    }

    pub(crate) fn sections(&self, region: RegionId) -> &[SectionPos] {
        self.map.sections(region)
    }

    /// The region that owns `chunk`, unless that is transient.
    pub(crate) fn region_at(&self, chunk: ChunkPos) -> Option<RegionId> {
        self.map.owner(self.shift.section(chunk)).filter(|owner| self.gates.contains_key(owner))
    }

    /// With `now`, orders say how long merges and splits have held their regions.
    pub(crate) fn handle(&mut self, request: Request<W>, now: Option<Instant>) -> Vec<Command<W>> {
        self.now = now;
        match request {
            Request::Work(work) => self.route(work),
            Request::Report(report) => self.account(report),
        }
        self.resume_regions();
        std::mem::take(&mut self.commands)
    }

    /// Ends every region. Nothing may be asked of it after this.
    pub(crate) fn close(&mut self) -> Vec<Command<W>> {
        self.parked.clear();
        let regions: Vec<_> = self.regions().collect();
        regions.into_iter().for_each(|region| self.end(region, Order::End));
        std::mem::take(&mut self.commands)
    }

    fn order(&mut self, region: RegionId, order: Order<W>) {
        self.commands.push(Command::Order(region, order));
    }

    /// Claims the work's place, and passes the work to its owner.
    fn route(&mut self, work: W) {
        let ticket = work.ticket();
        let sections: Vec<_> = ticket.held().sections_minus(None, self.shift).collect();
        self.claim(&sections, work.cause());
        let owner = self.map.owner(self.shift.section(ticket.center));
        self.deliver(owner.expect("a section that was just claimed has an owner"), work);
    }

    fn deliver(&mut self, region: RegionId, work: W) {
        match self.gates.contains_key(&region) {
            true => self.order(region, Order::Work(work)),
            false => self.parked.entry(region).or_default().push(work),
        }
    }

    fn account(&mut self, Report { region, claims, work, releases, ends_tick }: Report<W>) {
        if ends_tick && let Some(gate) = self.gates.get(&region) {
            if self.holds.insert(region, GateHold { since: self.now, is_handover: false }).is_none()
            {
                gate.hold();
            }
            gate.end_reported();
        }
        claims.into_iter().for_each(|(sections, cause)| self.claim(&sections, cause));
        for (dimension, work) in work {
            match dimension == self.dimension {
                true => self.route(work),
                false => self.commands.push(Command::Forward(dimension, work)),
            }
        }
        releases.into_iter().for_each(|section| self.map.release(section));
        if ends_tick {
            self.map.end_tick(region).into_iter().for_each(|change| self.apply(change, None));
        }
    }

    fn claim(&mut self, sections: &[SectionPos], cause: Cause) {
        // Holding a region's gate is also how the regioniser learns whether it is ticking.
        let is_ticking = |id| {
            let is_new = !self.holds.contains_key(&id);
            self.holds.entry(id).or_insert(GateHold { since: self.now, is_handover: false });
            is_new && self.gates.get(&id).is_some_and(|gate| gate.hold())
        };
        for change in self.map.claim(sections, is_ticking) {
            self.apply(change, Some(&cause));
        }
        self.deferred.extend(self.map.deferred().map(|region| (region, cause)));
    }

    /// Lets every held region go on, once it has no merge to wait for.
    fn resume_regions(&mut self) {
        self.holds.retain(|id, hold| {
            if !self.gates.contains_key(id) {
                return false;
            }
            let may_tick = self.map.may_tick(*id);
            if may_tick {
                let paused = hold.since.filter(|_| hold.is_handover);
                self.commands.push(Command::Order(*id, Order::Resume(paused)));
                self.deferred.remove(id);
            }
            !may_tick
        });
    }

    /// `claim` is what has brought the change about, unless that was the end of a tick.
    fn apply(&mut self, change: Change, claim: Option<&Cause>) {
        match change {
            Change::Started { region } => self.start(region, None),
            Change::Grew { region, sections } => self.grow(region, sections),
            Change::Merged { survivor, absorbed, sections } => {
                let waited = self.deferred.remove(&absorbed);
                self.deferred.extend(waited.map(|cause| (survivor, cause)));
                let cause = claim.or(self.deferred.get(&survivor)).cloned().unwrap_or_default();
                self.merge(survivor, absorbed, sections, cause);
            }
            Change::Shrank { region, sections } => {
                self.commands.push(Command::Assign(sections.clone(), None));
                self.order(region, Order::Shrink(sections));
            }
            Change::Split { region, parts } => self.split(region, parts),
            Change::Emptied { region } => self.end(region, Order::End),
        }
    }

    fn start(&mut self, region: RegionId, parent: Option<RegionId>) {
        let gate = Arc::<Gate>::default();
        gate.hold();
        self.holds.insert(region, GateHold { since: self.now, is_handover: false });
        self.gates.insert(region, gate.clone());
        self.commands.push(Command::Start { region, gate, parent });
        let mut counts = self.telemetry.counts();
        counts.regions_created += 1;
        counts.regions += 1;
    }

    fn end(&mut self, region: RegionId, last_order: Order<W>) {
        if self.gates.remove(&region).is_some() {
            self.order(region, last_order);
            self.telemetry.counts().regions -= 1;
            self.deferred.remove(&region);
        }
    }

    fn grow(&mut self, region: RegionId, sections: Vec<SectionPos>) {
        if self.gates.contains_key(&region) {
            self.order(region, Order::Grow(sections.clone()));
            self.commands.push(Command::Assign(sections, Some(region)));
        }
    }

    fn merge(
        &mut self,
        survivor: RegionId,
        absorbed: RegionId,
        sections: Vec<SectionPos>,
        cause: Cause,
    ) {
        if !self.gates.contains_key(&absorbed) {
            self.grow(survivor, sections);
            for work in self.parked.remove(&absorbed).unwrap_or_default() {
                self.deliver(survivor, work);
            }
            return;
        }
        tracing::debug!(%survivor, %absorbed, sections = sections.len(), "regions merge");
        self.telemetry.counts().merges += 1;
        self.share_pause(absorbed, survivor);
        self.order(survivor, Order::Absorb(absorbed, cause));
        self.end(absorbed, Order::Surrender(survivor));
        self.commands.push(Command::Assign(sections, Some(survivor)));
    }

    fn split(&mut self, region: RegionId, parts: Vec<(RegionId, Vec<SectionPos>)>) {
        tracing::debug!(%region, parts = parts.len() + 1, "a region splits");
        self.telemetry.counts().splits += 1;
        for (part, sections) in &parts {
            self.start(*part, Some(region));
            self.share_pause(region, *part);
            self.commands.push(Command::Assign(sections.clone(), Some(*part)));
        }
        self.order(region, Order::Split(parts));
    }

    /// Both sides of a hand-over count as paused since the first was.
    fn share_pause(&mut self, one: RegionId, other: RegionId) {
        let since = [one, other].iter().filter_map(|id| self.holds.get(id)?.since).min();
        for id in [one, other] {
            self.holds.entry(id).and_modify(|hold| *hold = GateHold { since, is_handover: true });
        }
    }
}
