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
    totals: LodStats,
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
        self.online.remove(&player).map_or(Ok(()), |client| self.count(player, &client).map(drop))
    }

    /// Adds a client's figures to the totals, and returns how many chunks it lacks.
    fn count(&mut self, player: usize, client: &Client) -> Result<u64, Error> {
        let received = client.received.lock();
        if let Some(fault) = &received.fault {
            return Err(Error::Fault(format!("a scripted player's client has failed: {fault}")));
        }
        let figures = received.replica.figures();
        self.totals.bytes += figures.bytes;
        self.totals.messages += figures.messages;
        self.totals.duplicates += figures.duplicates;
        self.longest_horizon = self.longest_horizon.max(figures.horizon);
        *self.bytes_by_player.entry(player).or_default() += figures.bytes;
        Ok(figures.missing)
    }

    /// Ends every client. It returns what they all saw, and each player's bytes.
    pub(super) fn finish(mut self) -> Result<(LodStats, FxHashMap<usize, u64>), Error> {
        let mut is_anyone_waiting = false;
        for (player, client) in std::mem::take(&mut self.online) {
            is_anyone_waiting |= client.received.lock().replica.awaits_horizon();
            self.totals.missing += self.count(player, &client)?;
        }
        let horizon = self.longest_horizon.filter(|_| !is_anyone_waiting);
        self.totals.horizon_s = horizon.map(crate::observe::units::seconds);
        Ok((self.totals, self.bytes_by_player))
    }
}
