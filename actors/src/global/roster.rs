//! Who is online, and what is kept of those who have left.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Error;
use crate::address::Inbox;
use crate::env::{DimensionId, Env};
use crate::ports::StoredPlayer;
use crate::post::Mail;
use crate::region::{Departed, Player};
use crate::settings::MAX_PLAYERS;
use crate::task::TaskError;
use crate::world::{DataMap, Dimension, Entity, EntityId, EntityKind, Position, Spot, hash};

/// Where a player was last.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerRecord {
    /// The player's name.
    pub name: Arc<str>,
    /// The dimension.
    pub dimension: Dimension,
    /// The position.
    pub position: Position,
    /// The mean tick rate of the regions of the player's last visit. `None` on the lockstep clock.
    pub tps: Option<f64>,
}

/// A join that has been accepted.
struct Joining {
    dimension: DimensionId,
    spot: Spot,
    inbox: Arc<Inbox>,
}

struct Online {
    inbox: Arc<Inbox>,
    /// Joins that wait for the visit before them to end, so that a player is never there twice.
    next: Vec<Joining>,
}

/// An entity to send to its first region.
pub(super) type Arrival = (DimensionId, Mail);

pub(super) struct Roster {
    online: BTreeMap<Arc<str>, Online>,
    departed: BTreeMap<Arc<str>, Departed>,
    /// The players of earlier runs.
    stored: BTreeMap<Arc<str>, Departed>,
}

impl Roster {
    pub(super) fn new(stored: Vec<StoredPlayer>) -> Self {
        let stored =
            stored.into_iter().map(|player| (player.name.clone(), Departed { player, tps: None }));
        Self { online: BTreeMap::new(), departed: BTreeMap::new(), stored: stored.collect() }
    }

    pub(super) fn online(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.online.keys()
    }

    pub(super) fn join(
        &mut self,
        env: &Env,
        name: Arc<str>,
        dimension: DimensionId,
        spot: Spot,
    ) -> Result<(Arc<Inbox>, Option<Arrival>), Error> {
        let inbox = Arc::<Inbox>::default();
        inbox.set_in_transit(true);
        let joining = Joining { dimension, spot, inbox: inbox.clone() };
        if let Some(online) = self.online.get_mut(&name) {
            if !online.next.last().map_or(&online.inbox, |next| &next.inbox).is_leaving() {
                return Err(Error::AlreadyJoined(name.to_string()));
            }
            online.next.push(joining);
            return Ok((inbox, None));
        }
        if self.online.len() >= MAX_PLAYERS {
            return Err(Error::TooManyPlayers);
        }
        Ok((inbox, Some(self.admit(env, name, joining, Vec::new()))))
    }

    /// Notes that a region has let a player go. A join that waited for this goes ahead.
    pub(super) fn left(&mut self, env: &Env, departed: Departed) -> Option<Arrival> {
        let name = departed.player.name.clone();
        self.departed.insert(name.clone(), departed);
        let mut next = self.online.remove(&name)?.next;
        let joining = (!next.is_empty()).then(|| next.remove(0))?;
        Some(self.admit(env, name, joining, next))
    }

    fn admit(
        &mut self,
        env: &Env,
        name: Arc<str>,
        joining: Joining,
        next: Vec<Joining>,
    ) -> Arrival {
        let Joining { dimension, spot, inbox } = joining;
        let last = self.departed.get(&name).or_else(|| self.stored.get(&name));
        let data = last.map(|last| DataMap::decode(last.player.entity.data.clone()));
        let (id, position) = (EntityId::of_player(&name), spot.or_height(64.0));
        let mut entity = Entity::new(id, EntityKind::PLAYER, position, data.unwrap_or_default());
        entity.place(spot);
        (entity.tether.inbox, entity.tether.player) =
            (inbox.clone(), Some(Player::new(name.clone())));
        env.addresses.insert(id, inbox.clone());
        self.online.insert(name, Online { inbox, next });
        let ticket = entity.wanted_ticket(env);
        (dimension, Mail::Arrival(Box::new(entity), ticket))
    }

    /// Where a player was when they last left, or when the world was last saved before this run.
    pub(super) fn last_seen(&self, name: &str) -> Option<PlayerRecord> {
        self.departed.get(name).or_else(|| self.stored.get(name)).map(record)
    }

    /// Every player who has left in this run, in order of name, and their share of the digest.
    pub(super) fn records(&self) -> (Vec<PlayerRecord>, u64) {
        let digests = self.departed.values().map(|Departed { player, .. }| {
            hash::combine(
                hash::of_bytes(player.dimension.name().as_bytes()),
                player.entity.digest(),
            )
        });
        (self.departed.values().map(record).collect(), digests.fold(0, u64::wrapping_add))
    }
}

fn record(Departed { player, tps }: &Departed) -> PlayerRecord {
    let (name, dimension) = (player.name.clone(), player.dimension.clone());
    PlayerRecord { name, dimension, position: player.entity.position, tps: *tps }
}

impl Drop for Roster {
    /// The inboxes of joins that still wait are in no address book, so nobody else closes them.
    fn drop(&mut self) {
        let waiting = self.online.values().flat_map(|online| &online.next);
        waiting.for_each(|joining| joining.inbox.close(&TaskError::ShutDown));
    }
}
