//! Counts chunks by playing the script, if that is quick.

use std::collections::BTreeMap;

use chunkloom_actors::model::{ChunkPos, Dimension, Square};
use rustc_hash::FxHashMap;

use super::{Chunks, held_ticks, loaded_chunk_kb};
use crate::scenario::Scenario;
use crate::scenario::script::{Input, Spot};

/// Together these keep a walk to about a second and 100 MB.
const MAX_STEPS: u64 = 20_000_000;
const MAX_CHUNKS: usize = 1_500_000;

/// A place in the scenario's dimensions, and a chunk there.
type Key = (usize, ChunkPos);

struct Walk<'a> {
    scenario: &'a Scenario,
    views: Vec<Option<(usize, Square)>>,
    /// Every chunk touched so far, with how many hold it now.
    holders: FxHashMap<Key, u32>,
    /// The holds that end in each tick.
    releases: BTreeMap<u64, Vec<Key>>,
    loaded: u64,
    loaded_kb: u64,
    steps: u64,
}

/// `None` if it would take too long.
pub(super) fn chunks(scenario: &Scenario) -> Option<Chunks> {
    let mut walk = Walk {
        scenario,
        views: vec![None; scenario.player_names().len()],
        holders: FxHashMap::default(),
        releases: BTreeMap::new(),
        loaded: 0,
        loaded_kb: 0,
        steps: 0,
    };
    let mut script = scenario.script();
    let mut inputs = Vec::new();
    let mut chunks = Chunks::default();
    while let Some(tick) = script.next_tick() {
        script.advance(tick, &mut inputs);
        walk.steps += script.busy_players() as u64 + 1;
        for input in &inputs {
            walk.apply(input, tick);
            walk.check_budget()?;
        }
        walk.check_budget()?;
        walk.release_until(tick);
        chunks.peak = chunks.peak.max(walk.loaded);
        chunks.peak_kb = chunks.peak_kb.max(walk.loaded_kb);
    }
    Some(Chunks { touched: walk.holders.len() as u64, ..chunks })
}

impl Walk<'_> {
    fn check_budget(&self) -> Option<()> {
        (self.steps <= MAX_STEPS && self.holders.len() <= MAX_CHUNKS).then_some(())
    }

    fn apply(&mut self, input: &Input, tick: u64) {
        match input {
            Input::Join { player, dimension, spot }
            | Input::Teleport { player, dimension, spot } => {
                self.look(*player, Some((self.index(dimension), *spot)), tick);
            }
            Input::Move { player, spot } => {
                let place = self.views[*player].map(|(dimension, _)| (dimension, *spot));
                self.look(*player, place, tick);
            }
            Input::Leave { player } => self.look(*player, None, tick),
            Input::Build { .. } => {}
            Input::Event(event) => {
                let Some((min, max)) = event.action.corners() else { return };
                let dimension = self.index(&event.dimension);
                let row = |z| (min.x..=max.x).map(move |x| (dimension, ChunkPos::new(x, z)));
                (min.z..=max.z).flat_map(row).for_each(|key| self.hold(key));
                self.let_go((min.z..=max.z).flat_map(row), tick + held_ticks(&event.action));
            }
        }
    }

    fn index(&self, dimension: &Dimension) -> usize {
        self.scenario.dimensions.partition_point(|spec| spec.dimension < *dimension)
    }

    fn look(&mut self, player: usize, place: Option<(usize, Spot)>, tick: u64) {
        let radius = self.scenario.world.view_distance as i32;
        let new = place.map(|(dimension, spot)| (dimension, Square::new(spot.chunk(), radius)));
        let old = std::mem::replace(&mut self.views[player], new);
        if old != new {
            difference(new, old).for_each(|key| self.hold(key));
            self.let_go(difference(old, new), tick);
        }
    }

    fn hold(&mut self, key: Key) {
        // A look-up in a large map, and another to release it, cost about as much as four moves.
        self.steps += 4;
        let holders = self.holders.entry(key).or_default();
        *holders += 1;
        if *holders == 1 {
            self.loaded += 1;
            self.loaded_kb += loaded_chunk_kb(&self.scenario.dimensions[key.0].generator);
        }
    }

    fn let_go(&mut self, keys: impl Iterator<Item = Key>, tick: u64) {
        self.releases
            .entry(tick + self.scenario.world.unload_delay_ticks)
            .or_default()
            .extend(keys);
    }

    fn release_until(&mut self, tick: u64) {
        while let Some(due) = self.releases.first_entry().filter(|due| *due.key() <= tick) {
            for key in due.remove() {
                let holders = self.holders.entry(key).or_default();
                *holders -= 1;
                if *holders == 0 {
                    self.loaded -= 1;
                    self.loaded_kb -= loaded_chunk_kb(&self.scenario.dimensions[key.0].generator);
                }
            }
        }
    }
}

fn difference(
    view: Option<(usize, Square)>,
    other: Option<(usize, Square)>,
) -> impl Iterator<Item = Key> {
    view.into_iter().flat_map(move |(dimension, square)| {
        let overlap = other.filter(|other| other.0 == dimension).map(|(_, square)| square);
        square.minus(overlap).map(move |chunk| (dimension, chunk))
    })
}
