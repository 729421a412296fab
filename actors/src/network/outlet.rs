//! One client's child actor, which keeps its frames to `max_bandwidth`, and the far end of that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::mpsc;

use super::Message;
use crate::horizon::ClientId;
use crate::runtime::{Busy, Envelope};
use crate::shared::Shared;

/// How much of a late timer's delay is made up for. No more, so a quiet spell causes no burst.
const TIMER_SLACK: Duration = Duration::from_millis(5);
/// A long wait is taken in steps, so that a new cap applies to it.
const LONGEST_SLEEP: Duration = Duration::from_millis(500);

/// One whole message for a client. Dropping it makes room for the next, so a client that is slow
/// holds up only itself.
pub struct Frame {
    pub(super) bytes: Arc<[u8]>,
    pub(super) client: ClientId,
    pub(super) shared: Arc<Shared>,
    /// For a client in this process, which a lockstep run waits for at its end.
    pub(super) _busy: Option<Busy>,
}

impl std::ops::Deref for Frame {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.shared.network().send(Message::Delivered(self.client));
    }
}

/// The messages for one client, in order. The network actor's window bounds them.
pub struct Frames(pub(super) mpsc::UnboundedReceiver<Frame>);

impl Frames {
    /// `None` once the client is disconnected or the engine has stopped.
    pub async fn next(&mut self) -> Option<Frame> {
        self.0.recv().await
    }
}

pub(super) struct OutletActor(pub(super) mpsc::UnboundedSender<Frame>);

impl Actor for OutletActor {
    type Msg = Envelope<Frame>;
    /// The time up to which the bandwidth has been used.
    type State = Instant;
    type Arguments = ();

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        (): (),
    ) -> Result<Instant, ActorProcessingErr> {
        Ok(Instant::now())
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        used_until: &mut Instant,
    ) -> Result<(), ActorProcessingErr> {
        let ((frame, _), now) = (envelope.open().await, Instant::now());
        let start = (*used_until).max(now.checked_sub(TIMER_SLACK).unwrap_or(now));
        loop {
            let cap = frame.shared.horizon.settings.lock().lod.max_bandwidth;
            let takes = if cap == 0 { 0.0 } else { frame.len() as f64 / cap as f64 };
            *used_until = start + Duration::from_secs_f64(takes);
            match used_until.saturating_duration_since(Instant::now()) {
                Duration::ZERO => break,
                wait => tokio::time::sleep(wait.min(LONGEST_SLEEP)).await,
            }
        }
        frame.shared.stats.count(|counts| {
            counts.lod_bytes += frame.len() as u64;
            counts.lod_messages += 1;
        });
        self.0.send(frame).ok();
        Ok(())
    }
}
