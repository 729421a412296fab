//! The players that one client has been told of, and the notices that all clients get.

use rustc_hash::FxHashMap;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::TryRecvError;

use crate::net::minecraft::clients::{Clients, Listing, Notice};
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;

#[derive(Default)]
pub(super) struct TabList {
    /// By UUID, with whether each is on the gateway's list. The others stay only while they are in sight.
    shown: FxHashMap<u128, bool>,
    notices: Option<Receiver<Notice>>,
}

impl TabList {
    pub(super) fn catch_up(&mut self, clients: &Clients, out: &mut Frames) {
        loop {
            match self.notices.as_mut().map(Receiver::try_recv) {
                Some(Ok(Notice::Listed(listing))) => self.add(&listing, true, out),
                Some(Ok(Notice::Unlisted(uuid))) => self.remove(uuid, out),
                Some(Ok(Notice::Frame(frame))) => out.extend(&frame),
                Some(Err(TryRecvError::Empty | TryRecvError::Closed)) => return,
                Some(Err(TryRecvError::Lagged(_))) | None => self.start_over(clients, out),
            }
        }
    }

    fn start_over(&mut self, clients: &Clients, out: &mut Frames) {
        let (listed, notices) = clients.subscribe();
        self.notices = Some(notices);
        self.shown.values_mut().for_each(|is_listed| *is_listed = false);
        listed.iter().for_each(|listing| self.add(listing, true, out));
        let gone: Vec<_> = self.shown.iter().filter(|it| !it.1).map(|it| *it.0).collect();
        gone.into_iter().for_each(|uuid| self.remove(uuid, out));
    }

    /// A client shows no player that it has not been told of. Returns the UUID.
    pub(super) fn introduce(&mut self, name: &str, clients: &Clients, out: &mut Frames) -> u128 {
        let listing = clients.listing_of(name);
        if !self.shown.contains_key(&listing.uuid) {
            self.add(&listing, false, out);
        }
        listing.uuid
    }

    pub(super) fn lose_sight_of(&mut self, uuid: u128, out: &mut Frames) {
        if self.shown.get(&uuid) == Some(&false) {
            self.remove(uuid, out);
        }
    }

    fn add(&mut self, listing: &Listing, is_listed: bool, out: &mut Frames) {
        self.shown.insert(listing.uuid, is_listed);
        out.extend(&listing.frame);
    }

    fn remove(&mut self, uuid: u128, out: &mut Frames) {
        if self.shown.remove(&uuid).is_some() {
            out.packet(play::PLAYER_REMOVE, |it| it.count(1).uuid(uuid));
        }
    }
}
