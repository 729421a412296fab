//! Who holds a region's chunks, and who has let go of some.

use rustc_hash::FxHashSet;

use super::{Region, Ticket};
use crate::bonds::{Cause, CauseKind, Holder, Trails};
use crate::env::Env;
use crate::post::Mail;
use crate::world::Entity;

impl Ticket {
    /// Whoever has this ticket, in the middle of its centre chunk.
    pub(crate) fn holder(self, entity: Option<&Entity>) -> Holder {
        let (middle, player) = (self.center.block(8, 0, 8), entity.and_then(Entity::name));
        Holder { player: player.cloned(), x: middle.x, z: middle.z, held: self.held() }
    }
}

impl Entity {
    /// The entity where it stands, with `ticket`.
    pub(super) fn holder(&self, ticket: Ticket) -> Holder {
        let block = self.position.block();
        Holder { x: block.x, z: block.z, ..ticket.holder(Some(self)) }
    }

    /// How it has come to where it is.
    pub(super) fn way(&self) -> CauseKind {
        match self.tether.player() {
            Some(player) if player.region.is_none() => CauseKind::Joined,
            _ if self.tether.teleports.is_empty() => CauseKind::Moved,
            _ => CauseKind::Teleported,
        }
    }
}

impl Mail {
    fn holder(&self) -> Holder {
        match self {
            Self::Task(task) => task.ticket.holder(None),
            Self::Arrival(entity, ticket) => entity.holder(*ticket),
        }
    }

    /// What to say if its claim merges regions.
    pub(crate) fn cause(&self) -> Cause {
        match self {
            Self::Task(_) => Cause::by(self.holder(), CauseKind::Work),
            Self::Arrival(entity, _) => Cause::by(self.holder(), entity.way()),
        }
    }
}

/// Notes that `entity`, or else some work, lets go of `old` until the region's tick `until`.
pub(super) fn leave_trail(
    trails: &mut Trails,
    env: &Env,
    (old, new): (Ticket, Option<Ticket>),
    until: u64,
    by: Option<(&Entity, CauseKind)>,
) {
    let (entity, kind) = by.unzip();
    let cause = || Cause::by(old.holder(entity), kind.unwrap_or_default());
    trails.note(&env.regions, (old.held(), new.map(Ticket::held)), until, cause);
}

impl Region {
    /// Its players in order of name, and then the other places that are held, each once.
    pub(super) fn holders(&self) -> Vec<Holder> {
        let entities = self.entities.iter().filter_map(|it| Some(it.holder(it.tether.ticket?)));
        let tasks = self.tasks.values().map(|task| task.ticket.holder(None));
        let (mut places, all) =
            (FxHashSet::default(), entities.chain(tasks).chain(self.mail.iter().map(Mail::holder)));
        let is_new =
            |it: &Holder| it.player.is_some() || places.insert((it.held.center, it.held.radius));
        let mut holders: Vec<_> = all.filter(is_new).collect();
        holders
            .sort_by(|a, b| (a.player.is_none(), &a.player).cmp(&(b.player.is_none(), &b.player)));
        holders
    }
}
