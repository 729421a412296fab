//! Runs the claims of a phase that is over, one at a time.

use super::Region;
use super::calls::{Caller, refuse_if_unreadable, sign_letters};
use super::save_group::Record;
use crate::model::{DataMap, guarded};
use crate::sim::game::{Claim, Entity, Env};

impl Region {
    pub(super) fn run_claim(&mut self, env: &Env, Claim { ids, call, work }: Claim) {
        let find = |id: &_| {
            let index = self.entities.slot_of(*id)?;
            (call.origin.distance(self.entities[index].position.chunk()) <= call.reach)
                .then_some(index)
        };
        let Some(indices) = ids.iter().map(find).collect::<Option<Vec<_>>>() else { return };
        self.entities.refresh();
        // Blanks keep their places in the list, which the call reads.
        let take = |index: &usize| {
            let entity = &mut self.entities[*index];
            let blank = Entity::new(entity.id, entity.kind, entity.position, DataMap::default());
            std::mem::replace(entity, blank)
        };
        let mut claimed: Vec<_> = indices.iter().map(take).collect();
        let checkpoints: Vec<_> = claimed.iter_mut().map(Entity::checkpoint).collect();
        let before: Vec<_> = claimed.iter().map(Entity::position).collect();

        let seen = (&self.world, self.entities.lend_none());
        let caller = Caller::new(env, seen, ("a claim", call.call_id.phase, call.reach));
        let caller = caller.with(Some(&self.data));
        let subject = Some(Record::Chunk(call.origin));
        let result = caller.run(&mut self.out, call, subject, None, |context| {
            let result = guarded(|| work.into_inner()(&mut claimed, context));
            claimed.iter_mut().for_each(|entity| refuse_if_unreadable(entity, context));
            result
        });
        // The game may have swapped them.
        claimed.sort_by_key(|entity| ids.iter().position(|id| *id == entity.id));
        if let Some(first) = claimed.first() {
            sign_letters(&mut self.out.calls.effects, first);
        }
        for ((entity, checkpoint), before) in claimed.iter_mut().zip(checkpoints).zip(before) {
            if result.is_err() {
                entity.restore(checkpoint);
            }
            caller.check_entity(&mut self.out, call, entity, before);
        }
        for (entity, index) in claimed.into_iter().zip(indices) {
            self.entities[index] = entity;
            self.entities.note_moves(index..index + 1);
            self.entities.refresh();
        }
        self.apply_effects(env);
    }
}
