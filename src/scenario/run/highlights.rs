//! The first things that happen in a run, for its summary.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::scenario::Report;
use crate::scenario::report::{Happening, Highlight, Outage};
use crate::{Dimension, Engine, Event, Events, RegionId};

/// Past this many names in all, the rest of the run is left out.
const MAX_NAMES: usize = 200_000;
const MAX_OUTAGES: usize = 100;

/// The highlights of a running engine.
pub(super) struct LiveHighlights {
    events: Events,
    first_tick: u64,
    highlights: Highlights,
}

impl LiveHighlights {
    pub(super) fn new(engine: &Engine) -> Self {
        let events = engine.subscribe_to(|event| !matches!(event, Event::ChunkLoaded { .. }));
        Self { events, first_tick: engine.game_time(), highlights: Highlights::default() }
    }

    pub(super) fn catch_up(&mut self) {
        while let Some((time, event)) = self.events.try_next() {
            self.highlights.handle(time - self.first_tick, event);
        }
    }

    pub(super) fn end_run(&mut self, report: &mut Report) {
        self.catch_up();
        report.highlights = self.highlights.take();
    }

    /// A hang may show only as the engine shuts down.
    pub(super) fn finish(mut self, report: &mut Report) {
        let mut events = std::iter::from_fn(|| self.events.try_next()).collect::<Vec<_>>();
        events.retain(|(_, event)| matches!(event, Event::RegionHung { .. }));
        for (time, event) in events {
            self.highlights.handle(time - self.first_tick, event);
        }
        report.outages = self.highlights.outages;
    }
}

#[derive(Default)]
pub(super) struct Highlights {
    dimensions: HashMap<Arc<str>, (Dimension, RegionId)>,
    residents: HashMap<RegionId, BTreeSet<Arc<str>>>,
    found: Vec<Highlight>,
    names: usize,
    outages: Vec<Outage>,
}

impl Highlights {
    pub(super) fn is_full(&self) -> bool {
        self.names >= MAX_NAMES
    }

    pub(super) fn handle(&mut self, tick: u64, event: Event) {
        let outage = match &event {
            Event::RegionFailed { region, reason, halted: true, .. } => {
                Some((region, true, reason))
            }
            Event::RegionHung { region, phase, .. } => Some((region, false, phase)),
            _ => None,
        };
        if let Some((id, halted, reason)) = outage.filter(|_| self.outages.len() < MAX_OUTAGES) {
            let (reason, players) = (reason.clone(), self.players_of(&[*id]));
            self.outages.push(Outage { tick, region: id.get(), halted, reason, players });
        }
        if let Some((what, players)) = self.read(event).filter(|_| !self.is_full()) {
            self.names += players.len() + 1;
            self.found.push(Highlight { tick, what, players });
        }
    }

    pub(super) fn take(&mut self) -> Vec<Highlight> {
        self.found.sort_by_key(|highlight| highlight.tick);
        std::mem::take(&mut self.found)
    }

    fn read(&mut self, event: Event) -> Option<(Happening, Vec<String>)> {
        match event {
            Event::PlayerMoved { name, dimension, to, .. } => {
                let before = self.forget(&name);
                self.dimensions.insert(name.clone(), (dimension.clone(), to));
                self.residents.entry(to).or_default().insert(name.clone());
                let what = match before {
                    None => Happening::Joined,
                    Some(before) if before != dimension => Happening::ChangedDimension(dimension),
                    Some(_) => return None,
                };
                Some((what, vec![name.to_string()]))
            }
            Event::PlayerLeft { name, .. } => {
                self.forget(&name);
                Some((Happening::Left, vec![name.to_string()]))
            }
            Event::RegionsMerged { survivor, absorbed, .. } => {
                Some((Happening::Merged, self.players_of(&[survivor, absorbed])))
            }
            Event::RegionSplit { region, .. } => {
                Some((Happening::Split, self.players_of(&[region])))
            }
            Event::RegionFailed { region, halted, .. } => {
                let what = if halted { Happening::Halted } else { Happening::Restarted };
                Some((what, self.players_of(&[region])))
            }
            Event::RegionHung { region, .. } => Some((Happening::Hung, self.players_of(&[region]))),
            _ => None,
        }
    }

    /// Returns the dimension that the player was in.
    fn forget(&mut self, name: &str) -> Option<Dimension> {
        let (dimension, region) = self.dimensions.remove(name)?;
        let residents = self.residents.get_mut(&region)?;
        residents.remove(name);
        if residents.is_empty() {
            self.residents.remove(&region);
        }
        Some(dimension)
    }

    fn players_of(&self, regions: &[RegionId]) -> Vec<String> {
        let names = regions.iter().filter_map(|region| self.residents.get(region)).flatten();
        names.map(ToString::to_string).collect()
    }
}
