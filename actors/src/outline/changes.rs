//! Carries out the region map's changes, as the regioniser and the regions would.

use super::{Group, Guest, Outline};
use crate::bonds::{Cause, CauseKind, merge_cause};
use crate::events::Event;
use crate::regioniser::{Change, RegionId};
use crate::world::SectionPos;

impl Outline {
    pub(super) fn claim(&mut self, dimension: usize, sections: &[SectionPos], by: Guest) {
        for change in self.lands[dimension].map.claim(sections, |_| false) {
            match change {
                Change::Started { region } => {
                    self.start(region, Group { dimension, ..Group::default() })
                }
                Change::Grew { region, .. } => self.changed.push((dimension, region)),
                Change::Merged { survivor, absorbed, .. } => self.merge(survivor, absorbed, by),
                _ => {}
            }
        }
    }

    pub(super) fn end_tick(&mut self) {
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        for (dimension, region) in changed.drain(..) {
            let Some(group) = self.groups.get(&region) else { continue };
            self.counts.most_players = self.counts.most_players.max(group.players.len() as u64);
            let changes = self.lands[dimension].map.end_tick(region);
            let has_shrunk = !changes.is_empty();
            for change in changes {
                match change {
                    Change::Split { parts, .. } => self.split(region, parts),
                    Change::Emptied { .. } => drop(self.end(region)),
                    _ => {}
                }
            }
            let group = self.groups.get_mut(&region).filter(|_| has_shrunk);
            group.into_iter().for_each(|group| group.trails.forget_before(self.tick + 1));
        }
        self.changed = changed;
        let counts = &mut self.counts;
        counts.regions = self.groups.len() as u64;
        counts.entities = self.online * u64::from(self.world.mobs_per_player);
        counts.note_peaks();
    }

    fn emit(&mut self, event: impl FnOnce(&Self) -> Event) {
        if let Some(mut events) = self.events.take() {
            events.push(event(self));
            self.events = Some(events);
        }
    }

    /// Says that a player is in `to`, if that is news.
    pub(super) fn announce(&mut self, index: usize, to: RegionId) {
        let from = self.players[index].region.replace(to);
        if from != Some(to) {
            self.emit(|own| {
                let (player, dimension) = (&own.players[index], own.groups[&to].dimension);
                let (name, dimension) = (player.name.clone(), own.lands[dimension].name.clone());
                Event::PlayerMoved { player: player.id, name, dimension, from, to }
            });
        }
    }

    fn start(&mut self, region: RegionId, group: Group) {
        let (dimension, players) = (group.dimension, group.players.clone());
        self.groups.insert(region, group);
        self.counts.regions_created += 1;
        self.emit(|own| Event::RegionCreated {
            region,
            dimension: own.lands[dimension].name.clone(),
        });
        players.into_iter().for_each(|index| self.announce(index, region));
    }

    fn end(&mut self, region: RegionId) -> Group {
        self.emit(|_| Event::RegionEnded { region });
        self.groups.remove(&region).expect("every region has a group")
    }

    fn merge(&mut self, survivor: RegionId, absorbed: RegionId, by: Guest) {
        let dimension = self.groups[&survivor].dimension;
        self.counts.merges += 1;
        self.changed.push((dimension, survivor));
        self.emit(|own| {
            let claim = match by {
                Guest::Player(index) => {
                    let player = &own.players[index];
                    Cause::by(player.holder(own.ticket_of(index)), player.way)
                }
                Guest::Task(ticket, _) => Cause::by(ticket.holder(None), CauseKind::Work),
            };
            let [one, other] = [survivor, absorbed].map(|id| own.player_holders(&own.groups[&id]));
            let (cause, dimension) =
                (merge_cause(claim, &one, &other), own.lands[dimension].name.clone());
            Event::RegionsMerged { survivor, absorbed, dimension, cause }
        });
        let Group { players, simulated, trails, .. } = self.end(absorbed);
        players.iter().for_each(|index| self.announce(*index, survivor));
        let group = self.groups.get_mut(&survivor).expect("every region has a group");
        group.players.extend(players);
        group.simulated += simulated;
        group.trails.absorb(trails, 0);
    }

    fn split(&mut self, region: RegionId, parts: Vec<(RegionId, Vec<SectionPos>)>) {
        let mut rest = self.groups.remove(&region).expect("every region has a group");
        let dimension = rest.dimension;
        let part = |(id, sections): (RegionId, Vec<SectionPos>)| {
            let goes = |index: &mut usize| {
                self.players[*index]
                    .held
                    .is_some_and(|(_, ticket)| self.owner(dimension, ticket) == id)
            };
            let players = rest.players.extract_if(.., goes).collect();
            let simulated = self.count_in(&self.lands[dimension].simulated, &sections);
            rest.simulated -= simulated;
            (id, Group { dimension, players, simulated, ..Group::default() })
        };
        let parts: Vec<_> = parts.into_iter().map(part).collect();
        self.counts.splits += 1;
        self.emit(|own| {
            let sides =
                std::iter::once((region, &rest)).chain(parts.iter().map(|(id, it)| (*id, it)));
            let sides: Vec<_> = sides.map(|(id, group)| own.holders(id, group)).collect();
            let cause = rest.trails.split_cause(&own.settings, &sides);
            let (parts, dimension) =
                (parts.iter().map(|it| it.0).collect(), own.lands[dimension].name.clone());
            Event::RegionSplit { region, parts, dimension, cause }
        });
        rest.trails.forget_before(self.tick + 1);
        for (id, part) in parts {
            self.start(id, Group { trails: rest.trails.clone(), ..part });
        }
        self.groups.insert(region, rest);
    }
}
