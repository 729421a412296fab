//! Moves and teleports end when the chunk at the far end is loaded.

use super::profile::Phase;
use super::runs::Runs;
use super::{Region, TickInput};
use crate::model::BlockPos;
use crate::sim::chunks::{ChunkMap, LoadedChunk};
use crate::sim::game::{Entity, Env, RegionDataMap};

impl Region {
    pub(super) fn land(&mut self, env: &Env, input: TickInput<'_>) {
        let (busy, players) = (self.entities.busy(), self.entities.players());
        self.entities.note_moves(busy.clone());
        let (players, others) = self.entities[busy].split_at_mut(players.end);
        let (chunks, is_long) = (&self.world.chunks, self.profile.is_long(Phase::Chunks));
        // None of the game's rules runs here.
        let (region_data, out) = (&RegionDataMap::default(), &mut self.out);
        Runs { runner: input.runner, is_long, region_data, out }.each(players, |run| {
            run.subjects.iter_mut().for_each(|player| _ = try_to_land(player, chunks));
        });
        // Only a player keeps its ticket.
        let landed = others.iter_mut().filter_map(|it| try_to_land(it, chunks).then_some(it));
        let tickets: Vec<_> = landed.filter_map(|entity| entity.tracking.ticket.take()).collect();
        tickets.into_iter().for_each(|ticket| self.release_ticket(env, ticket, None));
    }
}

/// True if it has landed by this.
fn try_to_land(entity: &mut Entity, chunks: &ChunkMap) -> bool {
    let loaded = entity.tracking.landing.then(|| chunks.get(entity.position.chunk()));
    let Some(loaded) = loaded.flatten() else { return false };
    if std::mem::take(&mut entity.tracking.on_surface) {
        entity.position.y = surface_under(entity, loaded).into();
    }
    let tracking = &mut entity.tracking;
    tracking.landing = false;
    tracking.end_transit();
    tracking.teleports.drain(..).for_each(|promise| promise.finish(Ok(())));
    true
}

/// A player who walks stays in one column for several ticks.
fn surface_under(entity: &mut Entity, LoadedChunk { chunk, version, .. }: &LoadedChunk) -> i32 {
    let BlockPos { x, z, .. } = entity.position.block();
    let find = || chunk.top_block(x, z).map_or(chunk.height().min_y(), |(y, _)| y + 1);
    let Some(player) = &mut entity.tracking.player else { return find() };
    player.last_surface.take_if(|(column, seen, _)| (*column, *seen) != ((x, z), *version));
    player.last_surface.get_or_insert_with(|| ((x, z), *version, find())).2
}
