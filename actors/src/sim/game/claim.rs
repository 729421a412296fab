//! Changes that need sole access to several entities, and happen whole or not at all.

use super::{Call, Context, Effect, Entity};
use crate::model::{Contained, EntityId};

type ClaimWork = Box<dyn FnOnce(&mut [Entity], &mut Context<'_>) + Send>;

pub(crate) struct Claim {
    pub(crate) ids: Vec<EntityId>,
    pub(crate) call: Call,
    pub(crate) work: Contained<ClaimWork>,
}

impl Context<'_> {
    /// Runs `work` when this phase is over, with sole access to these entities.
    ///
    /// Claims run one at a time, in the order of their callers' ids or places, and each sees all
    /// that those before it have done. One does not run if any of its entities is gone or out of
    /// reach by then. So of all claims that despawn one drop, exactly one runs.
    ///
    /// All that it does is saved together, and if it panics, all is undone, the changes of its
    /// entities too. Its context has this one's reach. The first entity sends its messages. With no
    /// entities, a claim is a way to read and change a chest or a chunk's data that others may want.
    ///
    /// It is refused if an entity is out of reach or named twice, or if this call is itself a claim.
    pub fn claim<const N: usize>(
        &mut self,
        ids: [EntityId; N],
        work: impl FnOnce(&mut [Entity; N], &mut Context<'_>) + Send + 'static,
    ) -> bool {
        let (call_id, claim) = self.out.sent.next_claim();
        let is_free =
            |index| self.entity(ids[index]).is_some() && !ids[..index].contains(&ids[index]);
        let allowed = self.out.sent.claim == 0 && (0..N).all(is_free);
        let work: ClaimWork = Box::new(|entities, context| {
            work(entities.try_into().expect("a claim gets the entities that it names"), context);
        });
        let call = Call { origin: self.origin, reach: self.reach, call_id, claim };
        let claim = Claim { ids: ids.into(), call, work: Contained::new(work) };
        self.ask(allowed, Effect::Claim(Box::new(claim)))
    }
}
