//! What a regioniser and its regions tell each other. `W` is the work that is sent to places.

use std::time::Instant;

use super::Ticket;
use crate::model::{Cause, DimensionId, RegionId, SectionPos};

/// Work for a place. The regioniser claims its ticket's sections on the way.
pub(crate) trait Addressed {
    fn ticket(&self) -> Ticket;

    /// What to say if its claim merges regions.
    fn cause(&self) -> Cause;
}

/// A region carries these out between its ticks, in the order of their coming.
pub(crate) enum Order<W> {
    Grow(Vec<SectionPos>),
    Shrink(Vec<SectionPos>),
    /// Take in the state that this region hands over. Later orders wait until it has come.
    Absorb(RegionId, Cause),
    /// Hand all the state to this region, and end.
    Surrender(RegionId),
    /// Hand each of these new regions what lies in its sections.
    Split(Vec<(RegionId, Vec<SectionPos>)>),
    End,
    /// The changes that the region was held for are complete. If it has merged or split, this says
    /// since when it was held.
    Resume(Option<Instant>),
    Work(W),
}

/// What a region has done to its tickets.
pub(crate) struct Report<W> {
    pub(crate) region: RegionId,
    /// For each ticket that moved, the sections that it came to cover.
    pub(crate) claims: Vec<(Vec<SectionPos>, Cause)>,
    /// It must be at its place before the region ticks again.
    pub(crate) work: Vec<(DimensionId, W)>,
    pub(crate) releases: Vec<SectionPos>,
    pub(crate) ends_tick: bool,
}

/// All that can change which region owns what.
pub(crate) enum Request<W> {
    Work(W),
    Report(Report<W>),
}

/// Puts the reports of a lockstep stage into an order that does not depend on timing: by dimension,
/// then the reports by region, and then the work that they carry. So even region ids are repeatable.
pub(crate) fn in_lockstep_order<W>(
    mut reports: Vec<(DimensionId, Report<W>)>,
) -> Vec<(DimensionId, Request<W>)> {
    reports.sort_by_key(|(_, report)| report.region);
    let mut requests = Vec::with_capacity(reports.len());
    for (dimension, mut report) in reports {
        requests.extend(report.work.drain(..).map(|(to, work)| (to, Request::Work(work))));
        requests.push((dimension, Request::Report(report)));
    }
    requests.sort_by_key(|(dimension, request)| (*dimension, matches!(request, Request::Work(_))));
    requests
}
