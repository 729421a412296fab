//! A client's handle on its view.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::client::Wish;
use super::{Frames, Message};
use crate::Error;
use crate::env::DimensionId;
use crate::horizon::ClientId;
use crate::settings::{MAX_HORIZON_RADIUS, within};
use crate::shared::Shared;
use crate::world::view::{Detail, PieceKey, VIEW_STEP_CHUNKS};
use crate::world::{ChunkPos, Dimension};

/// What a client asks for when it connects.
pub struct ViewRequest {
    /// Its dimension.
    pub dimension: Dimension,
    /// Where it is.
    pub center: ChunkPos,
    /// In chunks. `None` follows the settings.
    pub radius: Option<u32>,
    /// `None` follows the settings.
    pub detail: Option<Detail>,
    /// The pieces of this dimension that it has from before, with their versions.
    pub held: Vec<(PieceKey, u64)>,
    /// Whether it is in this process.
    pub is_local: bool,
}

/// Where a view is to be. However often a client moves, one message at most says so.
pub(crate) struct Whereabouts {
    pub(super) dimension: DimensionId,
    pub(super) center: ChunkPos,
    pub(super) is_announced: bool,
}

/// A client of distant terrain. It causes background generation, and holds no chunks.
/// Dropping it disconnects.
pub struct Viewer {
    shared: Arc<Shared>,
    id: ClientId,
    whereabouts: Arc<Mutex<Whereabouts>>,
}

impl Viewer {
    pub(crate) async fn connect(
        shared: &Arc<Shared>,
        request: ViewRequest,
    ) -> Result<(Self, Frames), Error> {
        shared.check_running()?;
        let ViewRequest { center, radius, detail, held, is_local, .. } = request;
        within("radius", radius.unwrap_or(0), 0, MAX_HORIZON_RADIUS)?;
        let dimension = shared.env.locate(&request.dimension, center.is_in_bounds())?;
        let whereabouts =
            Arc::new(Mutex::new(Whereabouts { dimension, center, is_announced: false }));
        let viewer = Self { shared: shared.clone(), id: shared.horizon.next_client(), whereabouts };
        let ((outlet, frames), (reply, answer)) = (mpsc::unbounded_channel(), oneshot::channel());
        let wish = Wish { dimension, center, radius, detail, is_local };
        shared.network().send(Message::Connect { id: viewer.id, wish, held, outlet, reply });
        answer.await.map_err(|_| Error::ShutDown)??;
        Ok((viewer, Frames(frames)))
    }

    /// Moves the viewer. Its view follows in steps of two chunks.
    ///
    /// # Errors
    /// If the place is not in the world.
    pub fn move_to(&self, dimension: &Dimension, center: ChunkPos) -> Result<(), Error> {
        let dimension = self.shared.env.locate(dimension, center.is_in_bounds())?;
        let mut at = self.whereabouts.lock();
        if at.dimension != dimension || at.center.distance(center) >= VIEW_STEP_CHUNKS {
            (at.dimension, at.center) = (dimension, center);
            if !std::mem::replace(&mut at.is_announced, true) {
                self.shared.network().send(Message::Moved(self.id, self.whereabouts.clone()));
            }
        }
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.shared.network().send(Message::Disconnect(self.id));
    }
}
