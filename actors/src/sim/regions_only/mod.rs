//! The regions of a world with no chunks in it, on one thread.
//!
//! It stands in for the regions, and speaks the same protocol with the same regioniser. It takes
//! each step in the order that a lockstep tick does, so it gives the engine's regions with the
//! engine's ids. A tick in which nothing changes need not be run.

mod coverage;
mod orders;
mod status;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use self::coverage::Coverage;
use super::regioniser::Regioniser;
use super::territory::{
    Addressed, Gate, Request, Territory, Ticket, TicketHolder, in_lockstep_order,
};
use crate::model::settings::{RegionSettings, WorldSettings};
use crate::model::{
    Cause, CauseKind, ChunkPos, Dimension, DimensionId, EntityId, Event, Position, RegionId,
    RegionIds, SectionShift,
};
use crate::telemetry::Telemetry;

/// Tickets and regions. Players and dimensions are known by their index.
pub struct RegionsOnly {
    world: WorldSettings,
    settings: RegionSettings,
    shift: SectionShift,
    telemetry: Arc<Telemetry>,
    dimensions: Vec<DimensionState>,
    regions: BTreeMap<RegionId, Region>,
    players: Vec<Player>,
    /// What is routed at the start of the next tick.
    work: Vec<(DimensionId, Arrival)>,
    /// The players who have inputs for it.
    with_inputs: Vec<usize>,
    /// The tickets of tasks, by the tick in which each ends.
    tasks: BTreeMap<u64, Vec<(DimensionId, Ticket)>>,
    /// Tickets that were let go, or moved: until when, where, the old one and the new one.
    expiring: VecDeque<(u64, DimensionId, Ticket, Option<Ticket>)>,
    /// The regions that have changed in this tick. The others would have nothing to report.
    changed: Vec<RegionId>,
    tick: u64,
    loaded_chunks: u64,
    online: u64,
    /// What has happened. Set it to `None` to save the work of finding causes.
    pub events: Option<Vec<Event>>,
}

struct DimensionState {
    name: Dimension,
    regioniser: Regioniser<Arrival>,
    loaded: Coverage,
    simulated: Coverage,
}

struct Region {
    dimension: DimensionId,
    territory: Territory,
    gate: Arc<Gate>,
    players: Vec<usize>,
    simulated_chunks: i64,
}

struct Player {
    name: Arc<str>,
    id: EntityId,
    dimension: DimensionId,
    position: Position,
    /// Its ticket, with the dimension that that is in.
    held: Option<(DimensionId, Ticket)>,
    /// Where it was last announced.
    region: Option<RegionId>,
    movement: CauseKind,
    is_leaving: bool,
}

impl Player {
    fn holder(&self, ticket: Ticket) -> TicketHolder {
        ticket.holder_at(self.position, Some(&self.name))
    }
}

/// A player or a task on the way to a place.
struct Arrival {
    ticket: Ticket,
    cause: Cause,
    who: Who,
}

enum Who {
    Player(usize),
    Task { until: u64 },
}

impl Addressed for Arrival {
    fn ticket(&self) -> Ticket {
        self.ticket
    }

    fn cause(&self) -> Cause {
        self.cause.clone()
    }
}

impl RegionsOnly {
    /// The settings must be valid, and `dimensions` sorted.
    pub fn new(
        (world, settings): (&WorldSettings, &RegionSettings),
        dimensions: &[Dimension],
        names: &[String],
    ) -> Self {
        let ids = RegionIds::default();
        let telemetry = Arc::new(Telemetry::new(0, 0));
        let dimension = |(index, name): (usize, &Dimension)| DimensionState {
            name: name.clone(),
            regioniser: Regioniser::new(
                DimensionId(index),
                settings,
                ids.clone(),
                telemetry.clone(),
            ),
            loaded: Coverage::default(),
            simulated: Coverage::default(),
        };
        let player = |name: &String| Player {
            name: name.as_str().into(),
            id: EntityId::of_player(name),
            dimension: DimensionId(0),
            position: Position::new(0.0, 0.0, 0.0),
            held: None,
            region: None,
            movement: CauseKind::Joined,
            is_leaving: false,
        };
        let mut world = world.clone();
        world.simulation_distance = world.simulation_distance.min(world.view_distance);
        Self {
            world,
            settings: settings.clone(),
            shift: settings.shift(),
            dimensions: dimensions.iter().enumerate().map(dimension).collect(),
            telemetry,
            regions: BTreeMap::new(),
            players: names.iter().map(player).collect(),
            work: Vec::new(),
            with_inputs: Vec::new(),
            tasks: BTreeMap::new(),
            expiring: VecDeque::new(),
            changed: Vec::new(),
            tick: 0,
            loaded_chunks: 0,
            online: 0,
            events: Some(Vec::new()),
        }
    }

    /// A player who is offline joins in the next tick.
    pub fn join(&mut self, index: usize, dimension: usize, position: Position) {
        let player = &mut self.players[index];
        player.dimension = DimensionId(dimension);
        player.position = position;
        player.movement = CauseKind::Joined;
        player.region = None;
        self.work.push(self.arrival(index));
        self.online += 1;
    }

    /// A player moves in the next tick, or teleports if a dimension is given.
    pub fn move_to(&mut self, index: usize, dimension: Option<usize>, position: Position) {
        let player = &mut self.players[index];
        player.dimension = dimension.map_or(player.dimension, DimensionId);
        player.position = position;
        player.movement = dimension.map_or(CauseKind::Moved, |_| CauseKind::Teleported);
        let place = player.held.map(|(dimension, ticket)| (dimension, ticket.center));
        if place != Some((player.dimension, position.chunk())) {
            self.with_inputs.push(index);
        }
    }

    /// A player leaves in the next tick.
    pub fn leave(&mut self, index: usize) {
        self.players[index].is_leaving = true;
        self.with_inputs.push(index);
    }

    /// A task loads `chunk` from the next tick until the tick `until`.
    pub fn hold(&mut self, dimension: usize, chunk: ChunkPos, until: u64) {
        self.send_task(dimension, Ticket::single(chunk), until);
    }

    /// The same for the chunks within `radius` of `center`, which are simulated too.
    pub fn hold_area(&mut self, dimension: usize, center: ChunkPos, radius: u8, until: u64) {
        self.send_task(dimension, Ticket::area(center, radius), until);
    }

    fn send_task(&mut self, dimension: usize, ticket: Ticket, until: u64) {
        let cause = ticket.holder(None).cause(CauseKind::Work);
        self.work
            .push((DimensionId(dimension), Arrival { ticket, cause, who: Who::Task { until } }));
    }

    /// The next tick that must be run even if it has no inputs.
    pub fn next_due(&self) -> Option<u64> {
        let waiting = (!self.with_inputs.is_empty()).then_some(self.tick + 1);
        let expiring = self.expiring.front().map(|(until, ..)| *until);
        [waiting, expiring, self.tasks.keys().next().copied()].into_iter().flatten().min()
    }

    /// Runs `tick`.
    pub fn step(&mut self, tick: u64) {
        self.tick = tick;
        let mut work = std::mem::take(&mut self.work);
        work.sort_by_key(|(dimension, _)| *dimension);
        work.into_iter().for_each(|(dimension, it)| self.request(dimension, Request::Work(it)));
        self.take_inputs();
        while let Some(ended) = self.tasks.first_entry().filter(|entry| *entry.key() <= tick) {
            for (dimension, ticket) in ended.remove() {
                self.let_go(self.owner(dimension, ticket), (ticket, None), None);
            }
        }
        self.expire();
        self.end_tick();
    }

    fn owner(&self, dimension: DimensionId, ticket: Ticket) -> RegionId {
        let owner = self.dimensions[dimension.0].regioniser.region_at(ticket.center);
        owner.expect("a ticket's sections are claimed")
    }

    fn region(&mut self, id: RegionId) -> &mut Region {
        self.regions.get_mut(&id).expect("the regioniser names only regions that have started")
    }

    fn ticket_of(&self, player: usize) -> Ticket {
        Ticket::player(self.players[player].position.chunk(), &self.world)
    }

    /// A player on the way to where they now are.
    fn arrival(&self, index: usize) -> (DimensionId, Arrival) {
        let (player, ticket) = (&self.players[index], self.ticket_of(index));
        let cause = player.holder(ticket).cause(player.movement);
        (player.dimension, Arrival { ticket, cause, who: Who::Player(index) })
    }

    /// Every region applies its players' inputs, and then the regionisers hear of it.
    fn take_inputs(&mut self) {
        let place = |index: usize| {
            let (dimension, ticket) = self.players[index].held?;
            Some((self.owner(dimension, ticket), self.players[index].id, index))
        };
        let mut inputs: Vec<_> = self.with_inputs.iter().copied().filter_map(place).collect();
        inputs.sort_unstable();
        inputs.dedup();
        self.with_inputs.clear();

        let mut reports = Vec::new();
        for own in inputs.chunk_by(|one, other| one.0 == other.0) {
            let departures = own.iter().filter_map(|(id, _, index)| self.apply_input(*id, *index));
            let departures = departures.collect();
            let Region { dimension, territory, gate, .. } = self.region(own[0].0);
            reports.extend(territory.report(gate, departures, false).map(|it| (*dimension, it)));
        }
        for (dimension, request) in in_lockstep_order(reports) {
            self.request(dimension, request);
        }
    }

    /// Returns the player if they must travel to another region.
    fn apply_input(&mut self, id: RegionId, index: usize) -> Option<(DimensionId, Arrival)> {
        let (new, player) = (self.ticket_of(index), &self.players[index]);
        let (here, old) = player.held?;
        let (stays, movement) = (player.dimension == here, player.movement);
        if player.is_leaving && stays {
            self.remove_player(id, index);
            return None;
        }
        self.with_inputs.extend(player.is_leaving.then_some(index));
        let cause = || player.holder(new).cause(movement);
        let territory = &mut self.regions.get_mut(&id)?.territory;
        if stays && territory.try_claim((Some(old), new), self.shift, cause) {
            self.take(id, (Some(old), new));
            self.let_go(id, (old, Some(new)), Some((index, movement)));
            self.players[index].held = Some((here, new));
            return None;
        }
        self.send_off(id, index, movement);
        Some(self.arrival(index))
    }

    fn send_off(&mut self, id: RegionId, index: usize, kind: CauseKind) {
        let Some((_, old)) = self.players[index].held.take() else { return };
        self.region(id).players.retain(|other| *other != index);
        self.let_go(id, (old, None), Some((index, kind)));
    }

    fn remove_player(&mut self, id: RegionId, index: usize) {
        self.send_off(id, index, CauseKind::Left);
        self.online -= 1;
        let player = &mut self.players[index];
        player.is_leaving = false;
        if let Some(events) = &mut self.events {
            events.push(Event::PlayerLeft { player: player.id, name: player.name.clone() });
        }
    }

    /// Loads and simulates what `new` has and `old` had not.
    fn take(&mut self, id: RegionId, (old, new): (Option<Ticket>, Ticket)) {
        let Some(region) = self.regions.get_mut(&id) else { return };
        let DimensionState { loaded, simulated, .. } = &mut self.dimensions[region.dimension.0];
        self.loaded_chunks += loaded.add(new.loaded(), old.map(Ticket::loaded), 1) as u64;
        if let Some(square) = new.simulated() {
            region.simulated_chunks += simulated.add(square, old.and_then(Ticket::simulated), 1);
        }
    }

    /// The reverse, except that chunks and sections stay for the `unload_delay`.
    fn let_go(
        &mut self,
        id: RegionId,
        (old, new): (Ticket, Option<Ticket>),
        by: Option<(usize, CauseKind)>,
    ) {
        let Some(region) = self.regions.get_mut(&id) else { return };
        if let Some(square) = old.simulated() {
            let simulated = &mut self.dimensions[region.dimension.0].simulated;
            region.simulated_chunks += simulated.add(square, new.and_then(Ticket::simulated), -1);
        }
        let until = self.tick + self.world.unload_delay_ticks;
        self.expiring.push_back((until, region.dimension, old, new));
        if self.events.is_some() {
            let (index, kind) = by.unzip();
            let name = index.map(|index| &self.players[index].name);
            let cause = || old.holder(name).cause(kind.unwrap_or_default());
            region.territory.note_departure(&self.settings, (old, new), until, cause);
        }
    }

    fn expire(&mut self) {
        while let Some((_, dimension, old, new)) =
            self.expiring.pop_front_if(|it| it.0 <= self.tick)
        {
            let loaded = &mut self.dimensions[dimension.0].loaded;
            self.loaded_chunks -=
                loaded.add(old.loaded(), new.map(Ticket::loaded), -1).unsigned_abs();
            let mut sections =
                old.held().sections_minus(new.map(Ticket::held), self.shift).peekable();
            if sections.peek().is_some() {
                let id = self.owner(dimension, old);
                self.region(id).territory.releases.extend(sections);
                self.changed.push(id);
            }
        }
    }

    fn end_tick(&mut self) {
        self.changed.sort_unstable();
        self.changed.dedup();
        let (mut reports, mut most_players) = (Vec::new(), 0);
        for id in self.changed.drain(..) {
            let Some(region) = self.regions.get_mut(&id) else { continue };
            most_players = most_players.max(region.players.len() as u64);
            if region.gate.try_start() {
                let report = region.territory.report(&region.gate, Vec::new(), true);
                reports.extend(report.map(|report| (region.dimension, report)));
            }
        }
        for (dimension, request) in in_lockstep_order(reports) {
            self.request(dimension, request);
        }
        let mut counts = self.telemetry.counts();
        counts.most_players = counts.most_players.max(most_players);
        counts.chunks_loaded = self.loaded_chunks;
        counts.entities = self.online * u64::from(self.world.mobs_per_player);
        counts.note_peaks(self.online);
    }
}
