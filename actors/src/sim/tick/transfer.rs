//! Merging one region's state into another's, and splitting parts off. The region announces these
//! rather than the regioniser, because only it knows the players on both sides.

use super::Region;
use crate::model::{Cause, ChunkPos, Event, RegionId, SectionPos};
use crate::sim::game::{Entity, Env};
use crate::sim::territory::Addressed;

impl Region {
    /// This region keeps its clock, and every deadline of `absorbed` keeps its distance.
    pub(crate) fn absorb(&mut self, env: &Env, mut absorbed: Self, claim: Cause) {
        let (id, dimension) = (absorbed.world.id, &self.world.info.name);
        let _span =
            tracing::debug_span!("merge", survivor = %self.world.id, absorbed = %id).entered();
        let holders = [&self.holders()[..], &absorbed.holders()];
        self.out.events.push(self.territory.merge_event(id, dimension, claim, holders));
        self.out.events.push(Event::RegionEnded { region: id });

        if self.sightings.overlaps(&absorbed.sightings) {
            self.detach_viewers();
            absorbed.detach_viewers();
        }
        let clock_change = self.world.clock.wrapping_sub(absorbed.world.clock) as i64;
        self.world.chunks.absorb(absorbed.world.chunks, clock_change);
        self.territory.absorb(absorbed.territory, clock_change);
        self.out.save_group.absorb(absorbed.out.save_group);
        self.out.changed.loaded.extend(absorbed.out.changed.loaded);
        self.profile.start_over();
        self.incoming.extend(absorbed.incoming);
        for ((due, sequence), task) in absorbed.tasks {
            self.tasks.insert((due.saturating_add_signed(clock_change), sequence), task);
        }
        self.cancellations_seen = self.cancellations_seen.min(absorbed.cancellations_seen);
        // The parts of a split each have a copy of its restarts, which must not count twice.
        self.restarts.extend(absorbed.restarts);
        self.restarts.sort_unstable();
        self.restarts.dedup();
        // A halted region must not stop the players who walk up to it. Its restarts still count.
        self.halt_reason = absorbed.halt_reason.and(self.halt_reason.take());
        self.autosave_at = self.autosave_at.min(absorbed.autosave_at);
        self.add_entities(absorbed.entities.into_vec());
        self.sightings.absorb(absorbed.sightings);
        self.announce_players();

        let mut panics = Vec::new();
        self.data.absorb(absorbed.data, &mut panics);
        self.note_region_data_panics(env, "a merge of region data", panics);
    }

    /// Takes out all that lies in the sections of each of `parts`, as a region with that id.
    pub(crate) fn split(&mut self, env: &Env, parts: &[(RegionId, Vec<SectionPos>)]) -> Vec<Self> {
        let _span = tracing::debug_span!("split", region = %self.world.id, parts = parts.len() + 1)
            .entered();
        // The parts save at their own times from here on.
        self.save_group(env);
        if self.sightings.is_behind() {
            self.detach_viewers();
        }
        let parts: Vec<_> = parts.iter().map(|(id, it)| self.split_off(env, *id, it)).collect();
        let dimension = &self.world.info.name;
        let holders: Vec<_> = std::iter::once(&*self).chain(&parts).map(Self::holders).collect();
        let ids = parts.iter().map(|part| part.world.id).collect();
        self.out.events.push(self.territory.split_event(ids, dimension, &env.regions, &holders));
        let created =
            |it: &Self| Event::RegionCreated { region: it.world.id, dimension: dimension.clone() };
        self.out.events.extend(parts.iter().map(created));
        parts
    }

    /// The part gets a copy of the clock.
    fn split_off(&mut self, env: &Env, id: RegionId, sections: &[SectionPos]) -> Self {
        let mut part =
            Self::new(env, id, self.world.dimension, self.world.clock, self.world.tick_began);
        part.territory = self.territory.split_off(id, sections, self.world.clock);
        let sections = &part.territory.sections;
        let leaves = |chunk: ChunkPos| sections.contains(&env.shift.section(chunk));
        let home =
            |it: &Entity| it.tracking.ticket.map_or(it.position.chunk(), |ticket| ticket.center);
        let mut panics = Vec::new();
        part.world.chunks =
            self.world.chunks.split(env.shift, |section| sections.contains(&section));
        part.data = self.data.split(&leaves, &mut panics);
        part.entities.add(self.entities.remove_if(|entity| leaves(home(entity))));
        part.out.changed.loaded.clone_from(&self.out.changed.loaded);
        part.sightings = self.sightings.split(leaves);
        part.incoming = self.incoming.extract_if(.., |it| leaves(it.ticket().center)).collect();
        part.tasks = self.tasks.extract_if(.., |_, task| leaves(task.ticket.center)).collect();
        part.restarts = self.restarts.clone();
        part.halt_reason.clone_from(&self.halt_reason);
        part.autosave_at = self.autosave_at;
        part.announce_players();
        self.profile.start_over();
        self.note_region_data_panics(env, "a split of region data", panics);
        part
    }

    /// They are put down to the region's first section.
    fn note_region_data_panics(&mut self, env: &Env, name: &str, panics: Vec<String>) {
        for reason in panics {
            let section = self.territory.sections.iter().min();
            let chunk = section.map_or(ChunkPos::new(0, 0), |it| env.shift.corner(*it));
            self.out.note_panic(&self.world, name, chunk, reason);
        }
    }
}
