//! Where and when regions are at their slowest, and who is there.

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkloom_actors::sim::RegionSurvey;
use chunkloom_actors::sim::territory::{Chain, TicketHolder};
use serde::Serialize;

use super::trial::Trial;
use crate::Dimension;
use crate::observe::rects::{self, Rect};
use crate::observe::units::round_to;
use crate::scenario::Scenario;
use crate::scenario::report::Costs;
use crate::scenario::run::Replay;

const MAX_PLACES: usize = 3;
/// One crowd has many regions in an hour, so far more are looked at.
const MAX_CANDIDATES: usize = 40;
const CROWD_BLOCKS: u32 = 128;

/// One region, at its longest tick.
#[derive(Serialize)]
pub(super) struct Place {
    pub(super) time: String,
    pub(super) dimension: Dimension,
    /// Where its players are densest.
    pub(super) x: i32,
    pub(super) z: i32,
    pub(super) mspt: f64,
    /// Those nearest to that spot first.
    pub(super) players: Vec<Arc<str>>,
    /// Those without any one of whom it would fall apart, the most telling first.
    pub(super) links: Vec<Arc<str>>,
    #[serde(skip)]
    pub(super) holders: Vec<TicketHolder>,
    #[serde(skip)]
    pub(super) area: Vec<Rect>,
}

/// The slowest first. No two are the same crowd.
pub(super) fn slowest(trial: &Trial, costs: &Costs) -> Vec<Place> {
    let mut peaks = BTreeMap::new();
    for (loads, tick) in &trial.seconds {
        for load in loads {
            let peak = peaks.entry(load.region).or_insert((0.0, *tick));
            if costs.of(load) > peak.0 {
                *peak = (costs.of(load), *tick);
            }
        }
    }
    let mut peaks: Vec<_> = peaks.into_iter().collect();
    peaks.sort_by(|one, other| other.1.0.total_cmp(&one.1.0));
    peaks.truncate(MAX_CANDIDATES);
    peaks.sort_by_key(|(_, (_, tick))| *tick);

    let (mut replay, mut found) = (Replay::quiet(&trial.scenario), Vec::new());
    for (id, (mspt, tick)) in peaks {
        replay.reach(tick);
        let region = replay.regions_only.survey().regions.into_iter().find(|it| it.id == id);
        found.extend(region.and_then(|it| Place::new(&trial.scenario, it, tick, mspt)));
    }
    found.sort_by(|one, other| other.mspt.total_cmp(&one.mspt));
    let mut places: Vec<Place> = Vec::new();
    for place in found {
        let is_new = places.iter().all(|it| !it.is_like(&place) && place.mspt * 4.0 >= it.mspt);
        places.extend((is_new && places.len() < MAX_PLACES).then_some(place));
    }
    places
}

impl Place {
    fn new(scenario: &Scenario, region: RegionSurvey, tick: u64, mspt: f64) -> Option<Self> {
        let RegionSurvey { dimension, sections, status, .. } = region;
        let mut holders = status.holders;
        let mut links = Chain::of(&holders, sections.len(), &scenario.regions).sole_links;
        links.sort_by_key(|link| std::cmp::Reverse(link.parts[1..].iter().sum::<usize>()));
        let links = links.iter().filter_map(|link| holders[link.index].player.clone()).collect();
        let distance = |a: &TicketHolder, (x, z): (i32, i32)| a.x.abs_diff(x).max(a.z.abs_diff(z));
        let neighbours =
            |at: &_| holders.iter().filter(|it| distance(it, *at) <= CROWD_BLOCKS).count();
        let (x, z) = holders.iter().map(|it| (it.x, it.z)).max_by_key(neighbours)?;
        holders.sort_by_key(|holder| distance(holder, (x, z)));
        let side = 16 << scenario.regions.section_shift;
        let squares = sections.iter().map(|it| [it.x * side, it.z * side, side, side]);
        Some(Self {
            time: scenario.logs[0].time_of(tick),
            dimension,
            x,
            z,
            mspt: round_to(mspt, 1),
            players: holders.iter().filter_map(|it| it.player.clone()).collect(),
            links,
            holders,
            area: rects::joined(squares.collect()),
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        let shared = other.players.iter().filter(|name| self.players.contains(name)).count();
        let covers = |[x, z, width, height]: &Rect| {
            (*x..x + width).contains(&other.x) && (*z..z + height).contains(&other.z)
        };
        self.dimension == other.dimension
            && (shared * 2 > other.players.len() || self.area.iter().any(covers))
    }
}
