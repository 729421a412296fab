//! The end of a tick: players' rates are measured, and their streams brought up to date.

use std::sync::atomic::Ordering;

use super::{Output, Region, TickInput};
use crate::sim::game::Env;

impl Region {
    pub(super) fn update_players(&mut self, env: &Env, input: TickInput<'_>) {
        if self.players().any(|player| player.feed.is_some() || player.viewer.is_some()) {
            self.world.index.refresh(&self.entities);
        }
        self.out.counts.players = 0;
        let mut viewers = Vec::new();
        for (index, entity) in self.entities.iter_mut().enumerate() {
            entity.note_correction();
            let tracking = &mut entity.tracking;
            let (Some(player), Some(ticket)) = (&mut tracking.player, tracking.ticket) else {
                continue;
            };
            self.out.counts.players += 1;
            if let Some(interval) = input.interval {
                player.measured_ticks += u64::from(!self.halted);
                player.measured_time += interval;
            }
            let place = Some((self.world.dimension, ticket.center));
            if env.promotes.load(Ordering::Relaxed)
                && std::mem::replace(&mut player.promoted_at, place) != place
            {
                self.out.approached.push(ticket.center);
            }
            player.feed.take_if(|feed| feed.is_abandoned());
            if let Some(feed) = &mut player.feed {
                feed.update(&self.world, &self.out.changed, ticket.loaded());
            }
            let viewer = player.viewer.take().filter(|viewer| !viewer.is_abandoned());
            viewers.extend(viewer.map(|viewer| (index, viewer, ticket.loaded())));
        }
        if !viewers.is_empty() && env.game.visibility.shows_data() {
            for entity in &mut self.entities {
                if entity.data.take_change() {
                    entity.tracking.shown = env.game.visibility.of_data(&entity.data);
                }
            }
        }
        for (index, mut viewer, view) in viewers {
            let player = (&self.entities[index], view);
            viewer.update(env, (&self.world, &self.out.changed), &self.entities, player);
            if let Some(player) = &mut self.entities[index].tracking.player {
                player.viewer = Some(viewer);
            }
        }
        let Output { changed, edited_chunks, .. } = &mut self.out;
        changed.others.clear();
        edited_chunks.extend(changed.blocks.drain(..).map(|(pos, _)| pos.chunk()));
        edited_chunks.append(&mut changed.chunks);
        edited_chunks.sort_unstable();
        edited_chunks.dedup();
    }
}
