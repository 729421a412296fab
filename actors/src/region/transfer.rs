//! Merging one region's state into another's, and splitting a part off.

use rustc_hash::FxHashSet;

use super::Region;
use crate::env::Env;
use crate::regioniser::RegionId;
use crate::world::{ChunkPos, Entity, SectionPos};

impl Region {
    /// This region keeps its clock, and every deadline of `absorbed` keeps its distance.
    pub(super) fn absorb(&mut self, env: &Env, absorbed: Self) {
        let clock_change = self.world.clock.wrapping_sub(absorbed.world.clock) as i64;
        self.world.chunks.absorb(absorbed.world.chunks, clock_change);
        self.world.data.absorb(absorbed.world.data);
        self.trails.absorb(absorbed.trails, clock_change);
        self.profile.start_over();
        self.sections.extend(absorbed.sections);
        self.mail.extend(absorbed.mail);
        for ((due, stamp), task) in absorbed.tasks {
            self.tasks.insert((due.saturating_add_signed(clock_change), stamp), task);
        }
        self.cancellations_seen = self.cancellations_seen.min(absorbed.cancellations_seen);
        // The parts of a split each have a copy of its restarts, which must not count twice.
        self.restarts.extend(absorbed.restarts);
        self.restarts.sort_unstable();
        self.restarts.dedup();
        // A halted region must not stop the players who walk up to it. Its restarts still count.
        self.halted &= absorbed.halted;
        self.entities.extend(absorbed.entities);
        self.sort_entities();
        self.announce_players(env);
    }

    /// Takes out all that lies in `sections`, as the region `id`, with a copy of the clock.
    pub(super) fn split(&mut self, env: &Env, id: RegionId, sections: Vec<SectionPos>) -> Self {
        let sections: FxHashSet<_> = sections.into_iter().collect();
        let leaves = |chunk: ChunkPos| sections.contains(&env.shift.section(chunk));
        let home =
            |it: &Entity| it.tether.ticket.map_or(it.position.chunk(), |ticket| ticket.center);
        let mut part = Self::new(id, self.world.dimension, self.world.clock, self.world.tick_began);
        part.world.chunks =
            self.world.chunks.split(env.shift, |section| sections.contains(&section));
        part.world.data = self.world.data.split(&leaves);
        part.entities = self.entities.extract_if(.., |entity| leaves(home(entity))).collect();
        part.mail = self.mail.extract_if(.., |mail| leaves(mail.ticket().center)).collect();
        part.tasks = self.tasks.extract_if(.., |_, task| leaves(task.ticket.center)).collect();
        (part.restarts, part.halted) = (self.restarts.clone(), self.halted);
        self.sections.retain(|section| !sections.contains(section));
        self.world.index.invalidate();
        self.profile.start_over();
        part.sections = sections;
        part.announce_players(env);
        part
    }
}
