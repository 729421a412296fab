//! Who is connected, and what all of them are to be told.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc};

use super::GameMode;
use super::profile::Profile;
use super::protocol::Frames;
use super::protocol::ids::play;
use crate::{Dimension, Player, Position};

/// A connection that has missed more than this many notices is sent the list anew.
const MAX_NOTICES: usize = 4096;
/// By then the engine has let a player go, and knows where they were.
const LEAVING_TIME: Duration = Duration::from_secs(10);

/// A client that is playing, at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Client {
    /// Who it is.
    pub profile: Arc<Profile>,
    /// Its player in the engine.
    pub player: Player,
    /// The dimension that it is in.
    pub dimension: Dimension,
    /// Where its feet are.
    pub position: Position,
    /// How long it took to answer the last keep-alive.
    pub ping: Option<Duration>,
    /// The bytes that it has been sent.
    pub bytes: u64,
}

/// A line of the Tab list.
#[derive(Clone)]
pub(super) struct Listing {
    pub(super) uuid: u128,
    pub(super) frame: Arc<[u8]>,
}

#[derive(Clone)]
pub(super) enum Notice {
    Listed(Listing),
    Unlisted(u128),
    Frame(Arc<[u8]>),
}

/// For one connection.
pub(super) enum Order {
    Message(String),
    Kick(String),
    /// It has the connection look at its clocks, also while its region does not tick.
    Wake,
}

/// A client's room in the gateway, from its login until it has gone.
pub(super) struct Slot {
    pub(super) profile: Arc<Profile>,
    orders: mpsc::UnboundedSender<Order>,
    /// `None` until it plays.
    pub(super) client: Mutex<Option<Client>>,
    /// Its connection sets this whenever it has done all that is due.
    pub(super) was_served: AtomicBool,
}

#[derive(Default)]
struct Roster {
    /// By name in lower case.
    slots: BTreeMap<String, Arc<Slot>>,
    /// Every player in the world, with whether a client moves them.
    listed: BTreeMap<Arc<str>, (Listing, bool)>,
    leaving: BTreeMap<Arc<str>, (Instant, Dimension, Position)>,
}

/// The clients of one gateway. Clones are handles to the same ones.
#[derive(Clone)]
pub struct Clients {
    roster: Arc<Mutex<Roster>>,
    notices: broadcast::Sender<Notice>,
    threshold: Option<u32>,
}

impl Clients {
    pub(super) fn new(threshold: Option<u32>) -> Self {
        Self { roster: Arc::default(), notices: broadcast::Sender::new(MAX_NOTICES), threshold }
    }

    /// Those that are playing, in order of name.
    pub fn list(&self) -> Vec<Client> {
        self.roster.lock().slots.values().filter_map(|slot| slot.client.lock().clone()).collect()
    }

    /// The one that plays under `name`, in any case.
    pub fn find(&self, name: &str) -> Option<Client> {
        self.slot(name)?.client.lock().clone()
    }

    /// Puts `text` in one client's chat. False if there is no such client.
    pub fn send(&self, name: &str, text: &str) -> bool {
        self.order(name, Order::Message(text.to_owned()))
    }

    /// Disconnects a client, which is shown `reason`. False if there is no such client.
    pub fn kick(&self, name: &str, reason: &str) -> bool {
        self.order(name, Order::Kick(reason.to_owned()))
    }

    /// Puts `text` in everyone's chat.
    pub fn broadcast(&self, text: &str) {
        self.announce(text, None);
    }

    pub(super) fn announce(&self, text: &str, colour: Option<&str>) {
        let frame = Frames::single(self.threshold, play::SYSTEM_CHAT, |it| {
            it.text(text, colour).bool(false)
        });
        self.notices.send(Notice::Frame(frame.into())).ok();
    }

    pub(super) fn kick_all(&self, reason: &str) {
        for slot in self.roster.lock().slots.values() {
            slot.orders.send(Order::Kick(reason.to_owned())).ok();
        }
    }

    /// Wakes the connections that have not been served since the last call.
    pub(super) fn wake_idle(&self) {
        for slot in self.roster.lock().slots.values() {
            if !slot.was_served.swap(false, Ordering::Relaxed) {
                slot.orders.send(Order::Wake).ok();
            }
        }
    }

    fn slot(&self, name: &str) -> Option<Arc<Slot>> {
        self.roster.lock().slots.get(&name.to_ascii_lowercase()).cloned()
    }

    fn order(&self, name: &str, order: Order) -> bool {
        self.slot(name).is_some_and(|slot| slot.orders.send(order).is_ok())
    }

    /// The error is the reason to show.
    pub(super) fn reserve(
        &self,
        profile: Profile,
        max_players: u32,
    ) -> Result<(Arc<Slot>, mpsc::UnboundedReceiver<Order>), String> {
        let mut roster = self.roster.lock();
        let key = profile.name.to_ascii_lowercase();
        if roster.slots.iter().any(|(name, it)| *name == key || it.profile.uuid == profile.uuid) {
            return Err(format!("{} is already connected to this server", profile.name));
        }
        if roster.slots.len() >= max_players as usize {
            return Err(format!("The server is full: it takes {max_players} at most"));
        }
        let (orders, receiver) = mpsc::unbounded_channel();
        let slot = Arc::new(Slot {
            profile: Arc::new(profile),
            orders,
            client: Mutex::default(),
            was_served: false.into(),
        });
        roster.slots.insert(key, slot.clone());
        Ok((slot, receiver))
    }

    pub(super) fn release(&self, slot: &Slot) {
        let mut roster = self.roster.lock();
        let name = &slot.profile.name;
        roster.slots.remove(&name.to_ascii_lowercase());
        if let Some(Client { dimension, position, .. }) = slot.client.lock().take() {
            roster.leaving.insert(name.clone(), (Instant::now(), dimension, position));
            roster.listed.remove(name);
            self.notices.send(Notice::Unlisted(slot.profile.uuid)).ok();
        }
    }

    /// Where a client was that has left in the last few seconds.
    pub fn left_at(&self, name: &str) -> Option<(Dimension, Position)> {
        let (_, dimension, position) = self.roster.lock().leaving.get(name)?.clone();
        Some((dimension, position))
    }

    pub(super) fn forget_leavers(&self) {
        self.roster.lock().leaving.retain(|_, (since, ..)| since.elapsed() < LEAVING_TIME);
    }

    /// Adds a client to the Tab list, or changes its line.
    pub(super) fn show(&self, profile: &Profile, mode: GameMode, ping: Duration) {
        let listing = self.listing(profile, mode, ping);
        let mut roster = self.roster.lock();
        roster.listed.insert(profile.name.clone(), (listing.clone(), true));
        self.notices.send(Notice::Listed(listing)).ok();
    }

    /// Lists those of the engine's players that no client moves. `names` are sorted.
    pub(super) fn show_others(&self, names: &[Arc<str>]) {
        let Roster { slots, listed, leaving } = &mut *self.roster.lock();
        let has_gone = |name: &_, (_, is_client): &mut (_, bool)| {
            !*is_client && names.binary_search(name).is_err()
        };
        for (_, (listing, _)) in listed.extract_if(.., has_gone) {
            self.notices.send(Notice::Unlisted(listing.uuid)).ok();
        }
        for name in names {
            let is_known = listed.contains_key(name) || leaving.contains_key(name);
            if !is_known && !slots.contains_key(&name.to_ascii_lowercase()) {
                let listing = self.listing_of_other(name);
                listed.insert(name.clone(), (listing.clone(), false));
                self.notices.send(Notice::Listed(listing)).ok();
            }
        }
    }

    /// The list as it is, and all that is told from now on.
    pub(super) fn subscribe(&self) -> (Vec<Listing>, broadcast::Receiver<Notice>) {
        let roster = self.roster.lock();
        (roster.listed.values().map(|(it, _)| it.clone()).collect(), self.notices.subscribe())
    }

    pub(super) fn listed_names(&self) -> Vec<Arc<str>> {
        self.roster.lock().listed.keys().cloned().collect()
    }

    /// For a player who may be seen before they are listed, or after.
    pub(super) fn listing_of(&self, name: &str) -> Listing {
        let listed = self.roster.lock().listed.get(name).map(|(listing, _)| listing.clone());
        listed.unwrap_or_else(|| match self.slot(name) {
            Some(slot) => self.listing(&slot.profile, GameMode::Survival, Duration::ZERO),
            None => self.listing_of_other(name),
        })
    }

    fn listing_of_other(&self, name: &str) -> Listing {
        let profile = Profile::offline(name, Ipv4Addr::UNSPECIFIED.into());
        self.listing(&profile, GameMode::Survival, Duration::ZERO)
    }

    /// A client that has the player already takes only the mode and the ping from it.
    fn listing(&self, profile: &Profile, mode: GameMode, ping: Duration) -> Listing {
        const ADD_MODE_LISTED_PING: u8 = 1 | 4 | 8 | 16;
        let frame = Frames::single(self.threshold, play::PLAYER_INFO, |it| {
            it.byte(ADD_MODE_LISTED_PING).count(1).uuid(profile.uuid);
            let it = profile.write_name_and_properties(it);
            it.byte(mode as u8).bool(true).count(ping.as_millis() as usize)
        });
        Listing { uuid: profile.uuid, frame: frame.into() }
    }
}

impl std::fmt::Debug for Clients {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.roster.lock().slots.keys()).finish()
    }
}
