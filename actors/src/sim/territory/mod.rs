//! A region's side of the regioniser's protocol: the sections that it owns, the tickets that keep
//! them, and who made it merge or split. It knows nothing of what is in a chunk.

mod chain;
mod footprint;
mod gate;
mod history;
mod orders;
mod ticket;

use rustc_hash::FxHashSet;

pub use self::chain::{Chain, SoleLink};
pub use self::footprint::TicketHolder;
pub(crate) use self::gate::Gate;
pub(crate) use self::history::TicketHistory;
pub(crate) use self::orders::{Addressed, Order, Report, Request, in_lockstep_order};
pub(crate) use self::ticket::Ticket;
use crate::model::settings::RegionSettings;
use crate::model::{Cause, Dimension, DimensionId, Event, RegionId, SectionPos, SectionShift};

/// The sections of one region, and what its regioniser has yet to hear of them.
pub(crate) struct Territory {
    pub(crate) id: RegionId,
    pub(crate) sections: FxHashSet<SectionPos>,
    pub(crate) claims: Vec<(Vec<SectionPos>, Cause)>,
    pub(crate) releases: Vec<SectionPos>,
    history: TicketHistory,
    /// It has grown, so the regioniser must check it for dead sections after its next tick.
    has_grown: bool,
    /// It has dropped its dead sections, and a split may follow before it resumes.
    has_shrunk: bool,
}

impl Territory {
    pub(crate) fn new(id: RegionId) -> Self {
        Self {
            id,
            sections: FxHashSet::default(),
            claims: Vec::new(),
            releases: Vec::new(),
            history: TicketHistory::default(),
            has_grown: false,
            has_shrunk: false,
        }
    }

    pub(crate) fn grow(&mut self, sections: Vec<SectionPos>) {
        self.sections.extend(sections);
        self.has_grown = true;
    }

    pub(crate) fn shrink(&mut self, sections: &[SectionPos]) {
        sections.iter().for_each(|section| _ = self.sections.remove(section));
        self.has_shrunk = true;
    }

    /// Lets the region tick again, from its tick `clock` on.
    pub(crate) fn resume(&mut self, gate: &Gate, clock: u64) {
        if std::mem::take(&mut self.has_shrunk) {
            self.history.forget_before(clock);
        }
        gate.release();
    }

    /// Claims the sections that `new` covers and `old` did not. False if the region does not own
    /// them all: then whoever has the ticket must travel, by way of the regioniser.
    pub(crate) fn try_claim(
        &mut self,
        (old, new): (Option<Ticket>, Ticket),
        shift: SectionShift,
        cause: impl FnOnce() -> Cause,
    ) -> bool {
        let claim: Vec<_> = new.held().sections_minus(old.map(Ticket::held), shift).collect();
        let is_own = claim.iter().all(|section| self.sections.contains(section));
        if is_own && !claim.is_empty() {
            self.claims.push((claim, cause()));
        }
        is_own
    }

    /// Notes who has let go of `old`, which lasts until the tick `until`, in case that splits it.
    pub(crate) fn note_departure(
        &mut self,
        settings: &RegionSettings,
        (old, new): (Ticket, Option<Ticket>),
        until: u64,
        cause: impl FnOnce() -> Cause,
    ) {
        self.history.note(settings, (old.held(), new.map(Ticket::held)), until, cause);
    }

    /// Whether it has claimed or released sections since its last report.
    pub(crate) fn has_news(&self) -> bool {
        !(self.claims.is_empty() && self.releases.is_empty())
    }

    /// Ends a tick at the gate, unless the regioniser must hear of it.
    pub(crate) fn try_end_tick(&self, gate: &Gate) -> bool {
        !self.has_news() && !self.has_grown && gate.try_end()
    }

    /// What the regioniser must hear, if anything has changed or if it waits for this tick's end.
    /// With no report, the tick is ended at the gate.
    pub(crate) fn report<W>(
        &mut self,
        gate: &Gate,
        work: Vec<(DimensionId, W)>,
        ends_tick: bool,
    ) -> Option<Report<W>> {
        let has_news = self.has_news() || !work.is_empty();
        let has_grown = ends_tick && std::mem::take(&mut self.has_grown);
        (has_news || has_grown || (ends_tick && !gate.try_end())).then(|| Report {
            region: self.id,
            claims: std::mem::take(&mut self.claims),
            work,
            releases: std::mem::take(&mut self.releases),
            ends_tick,
        })
    }

    /// Takes in `absorbed`, whose clock is `clock_change` behind.
    pub(crate) fn absorb(&mut self, absorbed: Self, clock_change: i64) {
        self.history.absorb(absorbed.history, clock_change);
        self.sections.extend(absorbed.sections);
        self.has_grown = true;
    }

    /// The event of taking in `absorbed`, whose players and the survivor's are the `holders`.
    pub(crate) fn merge_event(
        &self,
        absorbed: RegionId,
        dimension: &Dimension,
        claim: Cause,
        holders: [&[TicketHolder]; 2],
    ) -> Event {
        let cause = claim.between(holders);
        Event::RegionsMerged { survivor: self.id, absorbed, dimension: dimension.clone(), cause }
    }

    /// Gives `sections` to the new region `id`, at the tick `clock`.
    pub(crate) fn split_off(&mut self, id: RegionId, sections: &[SectionPos], clock: u64) -> Self {
        sections.iter().for_each(|section| _ = self.sections.remove(section));
        let mut history = self.history.clone();
        history.forget_before(clock);
        Self { sections: sections.iter().copied().collect(), history, ..Self::new(id) }
    }

    /// The event of having lost `parts`. `holders` are its own, and then those of each part.
    pub(crate) fn split_event(
        &self,
        parts: Vec<RegionId>,
        dimension: &Dimension,
        settings: &RegionSettings,
        holders: &[Vec<TicketHolder>],
    ) -> Event {
        let cause = self.history.split_cause(settings, holders);
        Event::RegionSplit { region: self.id, parts, dimension: dimension.clone(), cause }
    }
}
