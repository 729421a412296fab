//! The clients of distant terrain that follow scripted players.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::{ViewRequest, Viewer};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::task::AbortHandle;

use crate::net::lod::{LodError, Replica};
use crate::scenario::report::LodStats;
use crate::{ChunkPos, Dimension, Engine, Error};

/// A player's client, with the task that reads for it.
struct Client {
    viewer: Viewer,
    received: Arc<Mutex<Received>>,
    reader: AbortHandle,
}

struct Received {
    replica: Replica,
    fault: Option<LodError>,
}

impl Drop for Client {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Players are known by the script's index.
#[derive(Default)]
pub(super) struct Viewers {
    online: FxHashMap<usize, Client>,
    /// Of the clients that have ended.
    ended: Totals,
}

#[derive(Clone, Default)]
struct Totals {
    lod: LodStats,
    longest_horizon: Option<Duration>,
    bytes_by_player: FxHashMap<usize, u64>,
}

impl Viewers {
    pub(super) async fn join(
        &mut self,
        engine: &Engine,
        player: usize,
        dimension: &Dimension,
        center: ChunkPos,
    ) -> Result<(), Error> {
        let replica = Replica::new(false, Instant::now());
        let dimension = dimension.clone();
        let held = Vec::new();
        let request =
            ViewRequest { dimension, center, radius: None, detail: None, held, is_local: true };
        let (viewer, mut frames) = engine.connect(request).await?;
        let received = Arc::new(Mutex::new(Received { replica, fault: None }));
        let shared = received.clone();
        let reader = tokio::spawn(async move {
            while let Some(frame) = frames.next().await {
                let mut received = shared.lock();
                if let Err(error) = received.replica.apply_frame(&frame, Instant::now()) {
                    received.fault.get_or_insert(error);
                }
            }
        });
        self.online.insert(player, Client { viewer, received, reader: reader.abort_handle() });
        Ok(())
    }

    /// It does nothing for a player who has no client.
    pub(super) fn follow(
        &self,
        player: usize,
        dimension: &Dimension,
        to: ChunkPos,
    ) -> Result<(), Error> {
        self.online.get(&player).map_or(Ok(()), |client| client.viewer.move_to(dimension, to))
    }

    pub(super) fn leave(&mut self, player: usize) -> Result<(), Error> {
        self.online
            .remove(&player)
            .map_or(Ok(()), |client| self.ended.add(player, &client).map(drop))
    }

    /// What all clients have seen so far, and each player's bytes.
    pub(super) fn figures(&self) -> Result<(LodStats, FxHashMap<usize, u64>), Error> {
        let (mut all, mut is_anyone_waiting) = (self.ended.clone(), false);
        for (player, client) in &self.online {
            is_anyone_waiting |= client.received.lock().replica.awaits_horizon();
            all.lod.missing += all.add(*player, client)?;
        }
        let horizon = all.longest_horizon.filter(|_| !is_anyone_waiting);
        all.lod.horizon_s = horizon.map(crate::observe::units::seconds);
        Ok((all.lod, all.bytes_by_player))
    }
}

impl Totals {
    /// Adds a client's figures, and returns how many chunks it lacks.
    fn add(&mut self, player: usize, client: &Client) -> Result<u64, Error> {
        let received = client.received.lock();
        if let Some(fault) = &received.fault {
            return Err(Error::Fault(format!("a scripted player's client has failed: {fault}")));
        }
        let figures = received.replica.figures();
        self.lod.bytes += figures.bytes;
        self.lod.messages += figures.messages;
        self.lod.duplicates += figures.duplicates;
        self.longest_horizon = self.longest_horizon.max(figures.horizon);
        *self.bytes_by_player.entry(player).or_default() += figures.bytes;
        Ok(figures.missing)
    }
}
