//! Carries out a regioniser's commands at once, as the regions would.

use super::{Arrival, Region, RegionsOnly, Who};
use crate::model::{Cause, DimensionId, Event, RegionId, SectionPos};
use crate::sim::regioniser::Command;
use crate::sim::territory::{Order, Request, Territory};

impl RegionsOnly {
    pub(super) fn request(&mut self, dimension: DimensionId, request: Request<Arrival>) {
        for command in self.dimensions[dimension.0].regioniser.handle(request, None) {
            match command {
                Command::Start { region, gate, parent } => {
                    let territory = Territory::new(region);
                    let empty = Region {
                        dimension,
                        territory,
                        gate,
                        players: Vec::new(),
                        simulated_chunks: 0,
                    };
                    self.regions.insert(region, empty);
                    if parent.is_none() {
                        self.announce_region(region);
                    }
                }
                Command::Order(region, order) => self.obey(region, order),
                Command::Forward(dimension, work) => self.request(dimension, Request::Work(work)),
                Command::Assign(..) => {}
            }
        }
    }

    fn obey(&mut self, id: RegionId, order: Order<Arrival>) {
        match order {
            Order::Grow(sections) => {
                self.region(id).territory.grow(sections);
                self.changed.push(id);
            }
            Order::Shrink(sections) => self.region(id).territory.shrink(&sections),
            Order::Absorb(absorbed, claim) => self.absorb(id, absorbed, claim),
            // The survivor has taken its state already.
            Order::Surrender(_) => {}
            Order::Split(parts) => self.split(id, &parts),
            Order::End => {
                self.regions.remove(&id);
                self.emit(|_| Event::RegionEnded { region: id });
            }
            Order::Resume(_) => {
                let next_tick = self.tick + 1;
                let Region { territory, gate, .. } = self.region(id);
                territory.resume(gate, next_tick);
            }
            Order::Work(arrival) => self.admit(id, arrival),
        }
    }

    fn admit(&mut self, id: RegionId, Arrival { ticket, who, .. }: Arrival) {
        self.take(id, (None, ticket));
        let dimension = self.region(id).dimension;
        match who {
            Who::Player(index) => {
                self.players[index].held = Some((dimension, ticket));
                self.region(id).players.push(index);
                self.changed.push(id);
                self.announce_player(index, id);
            }
            Who::Task { until } => self.tasks.entry(until).or_default().push((dimension, ticket)),
        }
    }

    fn absorb(&mut self, survivor: RegionId, absorbed: RegionId, claim: Cause) {
        self.changed.push(survivor);
        self.emit(|own| {
            let [one, other] = [survivor, absorbed].map(|id| own.player_holders(&own.regions[&id]));
            let region = &own.regions[&survivor];
            region.territory.merge_event(
                absorbed,
                own.name(region.dimension),
                claim,
                [&one, &other],
            )
        });
        self.emit(|_| Event::RegionEnded { region: absorbed });
        let Some(absorbed) = self.regions.remove(&absorbed) else { return };
        absorbed.players.iter().for_each(|index| self.announce_player(*index, survivor));
        let region = self.region(survivor);
        region.players.extend(absorbed.players);
        region.simulated_chunks += absorbed.simulated_chunks;
        region.territory.absorb(absorbed.territory, 0);
    }

    fn split(&mut self, id: RegionId, parts: &[(RegionId, Vec<SectionPos>)]) {
        let Some(mut rest) = self.regions.remove(&id) else { return };
        for (part, sections) in parts {
            let goes = |index: &mut usize| {
                let held = self.players[*index].held;
                held.is_some_and(|(dimension, ticket)| self.owner(dimension, ticket) == *part)
            };
            let players = rest.players.extract_if(.., goes).collect();
            let simulated = self.count_in(&self.dimensions[rest.dimension.0].simulated, sections);
            let territory = rest.territory.split_off(*part, sections, self.tick + 1);
            rest.simulated_chunks -= simulated;
            let part = self.region(*part);
            part.players = players;
            part.simulated_chunks = simulated;
            part.territory = territory;
        }
        self.regions.insert(id, rest);
        let parts: Vec<_> = parts.iter().map(|(part, _)| *part).collect();
        self.emit(|own| {
            let sides = std::iter::once(&id).chain(&parts);
            let holders: Vec<_> = sides.map(|id| own.holders(&own.regions[id])).collect();
            let Region { territory, dimension, .. } = &own.regions[&id];
            territory.split_event(parts.clone(), own.name(*dimension), &own.settings, &holders)
        });
        parts.into_iter().for_each(|part| self.announce_region(part));
    }

    fn emit(&mut self, event: impl FnOnce(&Self) -> Event) {
        if let Some(mut events) = self.events.take() {
            events.push(event(self));
            self.events = Some(events);
        }
    }

    fn announce_region(&mut self, region: RegionId) {
        self.emit(|own| {
            let dimension = own.name(own.regions[&region].dimension).clone();
            Event::RegionCreated { region, dimension }
        });
        for index in self.region(region).players.clone() {
            self.announce_player(index, region);
        }
    }

    /// Says that a player is in `to`, if that is news.
    fn announce_player(&mut self, index: usize, to: RegionId) {
        let from = self.players[index].region.replace(to);
        if from != Some(to) {
            self.emit(|own| {
                let player = &own.players[index];
                let dimension = own.name(own.regions[&to].dimension).clone();
                Event::PlayerMoved {
                    player: player.id,
                    name: player.name.clone(),
                    dimension,
                    from,
                    to,
                }
            });
        }
    }
}
