//! The end of a tick: players' rates are measured, and their streams brought up to date.

use std::sync::atomic::Ordering;

use super::profile::Phase;
use super::runs::Runs;
use super::{Output, Region, TickInput};
use crate::model::Square;
use crate::sim::chunks::ChunkCopies;
use crate::sim::game::{Env, FeedState, RegionDataMap, Scene, Told, ViewerState};

/// A player's streams, while they are written.
struct Streams {
    slot: usize,
    view: Square,
    feed: Option<Box<FeedState>>,
    viewer: Option<Box<ViewerState>>,
    told: Told,
}

impl Region {
    pub(super) fn update_players(&mut self, env: &Env, input: TickInput<'_>) {
        self.out.counts.players = 0;
        let mut streams = Vec::new();
        for slot in self.entities.players() {
            let entity = &mut self.entities[slot];
            entity.note_correction();
            let tracking = &mut entity.tracking;
            let (Some(player), Some(ticket)) = (&mut tracking.player, tracking.ticket) else {
                continue;
            };
            self.out.counts.players += 1;
            if let Some(interval) = input.interval {
                player.measured_ticks += u64::from(self.halt_reason.is_none());
                player.measured_time += interval;
            }
            let place = Some((self.world.dimension, ticket.center));
            if env.promotes.load(Ordering::Relaxed)
                && std::mem::replace(&mut player.promoted_at, place) != place
            {
                self.out.approached.push(ticket.center);
            }
            let feed = player.feed.take().filter(|feed| !feed.is_abandoned());
            let viewer = player.viewer.take().filter(|viewer| !viewer.is_abandoned());
            if feed.is_some() || viewer.is_some() {
                streams.push(Streams {
                    slot,
                    view: ticket.loaded(),
                    feed,
                    viewer,
                    told: Told::default(),
                });
            }
        }
        match streams.is_empty() {
            true => self.sightings.forget(),
            false => self.write_streams(env, input, streams),
        }
        let Output { changed, edited_chunks, .. } = &mut self.out;
        changed.others.clear();
        changed.loaded.clear();
        edited_chunks.extend(changed.blocks.drain(..).map(|(pos, _)| pos.chunk()));
        edited_chunks.append(&mut changed.chunks);
        edited_chunks.sort_unstable();
        edited_chunks.dedup();
    }

    /// Has each viewer keep a list of the entities that it knows, and forgets what they had in common.
    pub(super) fn detach_viewers(&mut self) {
        for slot in self.entities.players() {
            if let Some(player) = &mut self.entities[slot].tracking.player {
                if let Some(viewer) = &mut player.viewer {
                    viewer.detach(&self.sightings);
                }
                if let Some(feed) = &mut player.feed {
                    feed.detach(&self.sightings);
                }
            }
        }
        self.sightings.forget();
    }

    fn look_at_entities(&mut self, env: &Env, has_viewer: bool) {
        if env.game.visibility.shows_data() && has_viewer {
            for entity in self.entities.iter_mut() {
                if entity.data.take_change() {
                    entity.tracking.shown = env.game.visibility.of_data(&entity.data);
                }
            }
        }
        self.entities.refresh();
        self.sightings.compare(&self.entities);
    }

    fn write_streams(&mut self, env: &Env, input: TickInput<'_>, mut all: Vec<Streams>) {
        let has_feed = all.iter().any(|it| it.feed.is_some());
        let tells_entities = !self.sightings.pace.skip_tick() || has_feed;
        if tells_entities {
            self.look_at_entities(env, all.iter().any(|it| it.viewer.is_some()));
        }
        let (entities, sightings) = (&self.entities, &self.sightings);
        let changed = &self.out.changed;
        let scene = Scene { world: &self.world, changed, entities, sightings, tells_entities };
        // None of the game's rules runs here.
        let (region_data, out) = (&RegionDataMap::default(), &mut Output::default());
        let is_long = self.profile.is_long(Phase::Players);
        Runs { runner: input.runner, is_long, region_data, out }.each(&mut all[..], |run| {
            let mut copies = ChunkCopies::default();
            for Streams { slot, view, feed, viewer, told } in run.subjects {
                if let Some(feed) = feed {
                    feed.update(scene, (entities[*slot].id, *view));
                }
                if let Some(viewer) = viewer {
                    *told = viewer.update(env, scene, (&entities[*slot], *view), &mut copies);
                }
            }
        });
        if tells_entities {
            self.sightings.settle(&self.entities);
            if let Some(limits) = env.game.visibility.entity_limits {
                self.sightings.pace.note(all.iter().map(|it| it.told), limits);
            }
        }
        for Streams { slot, feed, viewer, .. } in all {
            if let Some(player) = &mut self.entities[slot].tracking.player {
                player.feed = feed;
                player.viewer = viewer;
            }
        }
    }
}
