//! The regions of a world with no chunks in it: the same tickets and the same [`RegionMap`], on
//! one thread.
//!
//! It takes each step in the order that a lockstep tick does, so it gives the engine's regions
//! with the engine's ids. A tick in which nothing changes need not be run.

mod changes;
mod coverage;
mod look;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use self::coverage::Coverage;
use crate::bonds::{Cause, CauseKind, Holder, Trails};
use crate::events::Event;
use crate::region::Ticket;
use crate::regioniser::{RegionId, RegionIds, RegionMap};
use crate::settings::{RegionSettings, WorldSettings};
use crate::stats::Statistics;
use crate::world::{ChunkPos, Dimension, EntityId, Position, SectionPos, SectionShift};

/// Tickets and regions. Players and dimensions are known by their index.
pub struct Outline {
    world: WorldSettings,
    settings: RegionSettings,
    shift: SectionShift,
    lands: Vec<Land>,
    groups: BTreeMap<RegionId, Group>,
    players: Vec<Player>,
    /// What is routed at the start of the next tick.
    posts: Vec<(usize, Guest)>,
    /// The players who have inputs for it.
    stirred: Vec<usize>,
    /// The tickets of tasks, by the tick in which each ends.
    tasks: BTreeMap<u64, Vec<(usize, Ticket)>>,
    /// Tickets that were let go, or moved: until when, where, the old one and the new one.
    lingering: VecDeque<(u64, usize, Ticket, Option<Ticket>)>,
    /// The regions that have changed in this tick, with their dimensions.
    changed: Vec<(usize, RegionId)>,
    tick: u64,
    counts: Statistics,
    online: u64,
    /// What has happened. Set it to `None` to save the work of finding causes.
    pub events: Option<Vec<Event>>,
}

struct Land {
    name: Dimension,
    map: RegionMap,
    loaded: Coverage,
    simulated: Coverage,
}

/// What a region has.
#[derive(Default)]
struct Group {
    dimension: usize,
    players: Vec<usize>,
    simulated: i64,
    trails: Trails,
}

struct Player {
    name: Arc<str>,
    id: EntityId,
    dimension: usize,
    position: Position,
    /// Its ticket, with the dimension that that is in.
    held: Option<(usize, Ticket)>,
    /// Where it was last announced.
    region: Option<RegionId>,
    way: CauseKind,
    is_leaving: bool,
}

/// Who comes to a place.
#[derive(Clone, Copy)]
enum Guest {
    Player(usize),
    /// With the tick in which it ends.
    Task(Ticket, u64),
}

impl Player {
    fn holder(&self, ticket: Ticket) -> Holder {
        let block = self.position.block();
        Holder { player: Some(self.name.clone()), x: block.x, z: block.z, held: ticket.held() }
    }
}

impl Outline {
    /// The settings must be valid, and `dimensions` sorted.
    pub fn new(
        (world, settings): (&WorldSettings, &RegionSettings),
        dimensions: &[Dimension],
        names: &[String],
    ) -> Self {
        let ids = RegionIds::default();
        let land = |name: &Dimension| {
            let (map, (loaded, simulated)) =
                (RegionMap::new(settings, ids.clone()), Default::default());
            Land { name: name.clone(), map, loaded, simulated }
        };
        let player = |name: &String| Player {
            name: name.as_str().into(),
            id: EntityId::of_player(name),
            dimension: 0,
            position: Position::new(0.0, 0.0, 0.0),
            held: None,
            region: None,
            way: CauseKind::Joined,
            is_leaving: false,
        };
        let mut world = world.clone();
        world.simulation_distance = world.simulation_distance.min(world.view_distance);
        let (groups, posts, stirred, tasks, lingering, changed, counts) = Default::default();
        Self {
            world,
            settings: settings.clone(),
            shift: settings.shift(),
            lands: dimensions.iter().map(land).collect(),
            players: names.iter().map(player).collect(),
            groups,
            posts,
            stirred,
            tasks,
            lingering,
            changed,
            tick: 0,
            counts,
            online: 0,
            events: Some(Vec::new()),
        }
    }

    /// A player who is offline joins in the next tick.
    pub fn join(&mut self, index: usize, dimension: usize, position: Position) {
        let player = &mut self.players[index];
        (player.dimension, player.position) = (dimension, position);
        (player.way, player.region) = (CauseKind::Joined, None);
        self.posts.push((dimension, Guest::Player(index)));
        self.online += 1;
    }

    /// A player moves in the next tick, or teleports if a dimension is given.
    pub fn move_to(&mut self, index: usize, dimension: Option<usize>, position: Position) {
        let player = &mut self.players[index];
        (player.dimension, player.position) = (dimension.unwrap_or(player.dimension), position);
        player.way = dimension.map_or(CauseKind::Moved, |_| CauseKind::Teleported);
        let place = player.held.map(|(dimension, ticket)| (dimension, ticket.center));
        self.stirred.extend((place != Some((player.dimension, position.chunk()))).then_some(index));
    }

    /// A player leaves in the next tick.
    pub fn leave(&mut self, index: usize) {
        self.players[index].is_leaving = true;
        self.stirred.push(index);
    }

    /// A task loads `chunk` from the next tick until the tick `until`.
    pub fn hold(&mut self, dimension: usize, chunk: ChunkPos, until: u64) {
        self.posts.push((dimension, Guest::Task(Ticket::single(chunk), until)));
    }

    /// The next tick that must be run even if it has no inputs.
    pub fn next_due(&self) -> Option<u64> {
        let waiting = (!self.stirred.is_empty()).then_some(self.tick + 1);
        let lingering = self.lingering.front().map(|(until, ..)| *until);
        [waiting, lingering, self.tasks.keys().next().copied()].into_iter().flatten().min()
    }

    /// Runs `tick`.
    pub fn step(&mut self, tick: u64) {
        self.tick = tick;
        let mut posts = std::mem::take(&mut self.posts);
        posts.sort_by_key(|(dimension, _)| *dimension);
        posts.into_iter().for_each(|(dimension, guest)| self.route(dimension, guest));
        self.take_inputs();
        while let Some(ended) = self.tasks.first_entry().filter(|entry| *entry.key() <= tick) {
            for (dimension, ticket) in ended.remove() {
                self.let_go(dimension, (ticket, None), None);
            }
        }
        self.expire();
        self.end_tick();
    }

    fn owner(&self, dimension: usize, ticket: Ticket) -> RegionId {
        let owner = self.lands[dimension].map.owner(self.shift.section(ticket.center));
        owner.expect("a ticket's sections are claimed")
    }

    fn group(&mut self, dimension: usize, ticket: Ticket) -> &mut Group {
        let owner = self.owner(dimension, ticket);
        self.groups.get_mut(&owner).expect("every region has a group")
    }

    fn ticket_of(&self, player: usize) -> Ticket {
        Ticket::player(self.players[player].position.chunk(), &self.world)
    }

    /// Claims a guest's place, and hands it to the region there.
    fn route(&mut self, dimension: usize, guest: Guest) {
        let ticket = match guest {
            Guest::Player(index) => self.ticket_of(index),
            Guest::Task(ticket, _) => ticket,
        };
        let sections: Vec<_> = ticket.held().sections_minus(None, self.shift).collect();
        self.claim(dimension, &sections, guest);
        self.take(dimension, (None, ticket));
        match guest {
            Guest::Player(index) => {
                let region = self.owner(dimension, ticket);
                self.players[index].held = Some((dimension, ticket));
                self.group(dimension, ticket).players.push(index);
                self.changed.push((dimension, region));
                self.announce(index, region);
            }
            Guest::Task(_, until) => self.tasks.entry(until).or_default().push((dimension, ticket)),
        }
    }

    /// Every region applies its players' inputs, and then the regionisers hear of it.
    fn take_inputs(&mut self) {
        let place = |index: usize| {
            let (dimension, ticket) = self.players[index].held?;
            Some((self.owner(dimension, ticket), self.players[index].id, index))
        };
        let mut stirred: Vec<_> = self.stirred.iter().copied().filter_map(place).collect();
        stirred.sort_unstable();
        stirred.dedup();
        self.stirred.clear();

        // Each is a dimension, whether the player travels there, and what it claims if it does not.
        let mut reports: Vec<(usize, bool, usize, Vec<SectionPos>)> = Vec::new();
        for (region, _, index) in stirred {
            let (new, player) = (self.ticket_of(index), &self.players[index]);
            let Some((here, old)) = player.held else { continue };
            let (there, way) = (player.dimension, player.way);
            if player.is_leaving && there == here {
                self.see_out(index);
                continue;
            }
            self.stirred.extend(player.is_leaving.then_some(index));
            let claim: Vec<_> = new.held().sections_minus(Some(old.held()), self.shift).collect();
            if there == here
                && claim.iter().all(|it| self.lands[here].map.owner(*it) == Some(region))
            {
                self.take(here, (Some(old), new));
                self.let_go(here, (old, Some(new)), Some((index, way)));
                self.players[index].held = Some((here, new));
                reports.extend((!claim.is_empty()).then_some((here, false, index, claim)));
            } else {
                self.send_off(index, way);
                reports.push((there, true, index, Vec::new()));
            }
        }
        reports.sort_by_key(|(dimension, travels, ..)| (*dimension, *travels));
        for (dimension, travels, index, claim) in reports {
            match travels {
                true => self.route(dimension, Guest::Player(index)),
                false => self.claim(dimension, &claim, Guest::Player(index)),
            }
        }
    }

    fn send_off(&mut self, index: usize, way: CauseKind) {
        let Some((dimension, old)) = self.players[index].held.take() else { return };
        self.group(dimension, old).players.retain(|other| *other != index);
        self.let_go(dimension, (old, None), Some((index, way)));
    }

    fn see_out(&mut self, index: usize) {
        self.send_off(index, CauseKind::Left);
        let player = &mut self.players[index];
        (player.is_leaving, self.online) = (false, self.online - 1);
        let left = || Event::PlayerLeft { player: player.id, name: player.name.clone() };
        self.events.iter_mut().for_each(|events| events.push(left()));
    }

    /// Loads and simulates what `new` has and `old` had not.
    fn take(&mut self, dimension: usize, (old, new): (Option<Ticket>, Ticket)) {
        let land = &mut self.lands[dimension];
        let loaded = land.loaded.add(new.loaded(), old.map(Ticket::loaded), 1);
        self.counts.chunks_loaded += loaded as u64;
        let before = old.and_then(Ticket::simulated);
        let simulated = new.simulated().map_or(0, |square| land.simulated.add(square, before, 1));
        self.group(dimension, old.unwrap_or(new)).simulated += simulated;
    }

    /// The reverse, except that chunks and sections stay for the `unload_delay`.
    fn let_go(
        &mut self,
        dimension: usize,
        (old, new): (Ticket, Option<Ticket>),
        by: Option<(usize, CauseKind)>,
    ) {
        let (until, after) =
            (self.tick + self.world.unload_delay_ticks, new.and_then(Ticket::simulated));
        let coverage = &mut self.lands[dimension].simulated;
        let simulated = old.simulated().map_or(0, |square| coverage.add(square, after, -1));
        self.lingering.push_back((until, dimension, old, new));
        let owner = self.owner(dimension, old);
        let group = self.groups.get_mut(&owner).expect("every region has a group");
        group.simulated += simulated;
        if self.events.is_some() {
            let cause = || {
                let player = by.map(|(index, _)| self.players[index].name.clone());
                Cause::by(
                    Holder { player, ..old.holder(None) },
                    by.map_or(CauseKind::Work, |it| it.1),
                )
            };
            group.trails.note(&self.settings, (old.held(), new.map(Ticket::held)), until, cause);
        }
    }

    fn expire(&mut self) {
        while let Some((_, dimension, old, new)) =
            self.lingering.pop_front_if(|it| it.0 <= self.tick)
        {
            let land = &mut self.lands[dimension];
            self.counts.chunks_loaded -=
                land.loaded.add(old.loaded(), new.map(Ticket::loaded), -1).unsigned_abs();
            let sections = old.held().sections_minus(new.map(Ticket::held), self.shift);
            if sections.map(|section| land.map.release(section)).count() > 0 {
                self.changed.push((dimension, self.owner(dimension, old)));
            }
        }
    }
}
