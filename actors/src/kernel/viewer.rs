//! A client's handle on its view.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_channel::{mpsc, oneshot};
use futures_util::StreamExt;
use parking_lot::Mutex;

use super::{Connection, Kernel};
use crate::model::settings::{MAX_HORIZON_RADIUS, within};
use crate::model::view::{Detail, PieceKey, VIEW_STEP_CHUNKS};
use crate::model::{ChunkPos, Dimension, Error};
use crate::sim::protocol::{self, ClientId, ClientRequest, LodMessage, Reply, ViewPosition};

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

impl Kernel {
    /// Adds a client of distant terrain.
    ///
    /// # Errors
    /// If the request is past a limit, there are too many clients, or the engine has shut down.
    pub async fn connect(&self, request: ViewRequest) -> Result<(Viewer, Frames), Error> {
        let ViewRequest { dimension, center, radius, detail, held, is_local } = request;
        within("radius", radius.unwrap_or(0), 0, MAX_HORIZON_RADIUS)?;
        let dimension = self.locate(&dimension, center.is_in_bounds())?;
        let request =
            ClientRequest { dimension, center, radius, detail, is_local, takes_own_form: false };
        let (reply, answer) = oneshot::channel();
        let client = self.add_client(request, held, reply)?;
        answer.await.map_err(|_| self.connection.lifecycle.why_stopped())??;
        Ok(client)
    }

    /// Adds a client that gets whole chunks in the game's own form. If there are too many clients,
    /// its frames end at once.
    ///
    /// # Errors
    /// If the game has no such form, the place is not in the world, or the engine has shut down.
    pub fn connect_in_own_form(
        &self,
        dimension: &Dimension,
        center: ChunkPos,
    ) -> Result<(Viewer, Frames), Error> {
        if !self.observed.sources.format.has_own_form() {
            return Err(Error::Setup("the builder was given no `distant_chunks`".to_owned()));
        }
        let request = ClientRequest {
            dimension: self.locate(dimension, center.is_in_bounds())?,
            center,
            radius: None,
            detail: None,
            is_local: false,
            takes_own_form: true,
        };
        self.add_client(request, Vec::new(), oneshot::channel().0)
    }

    fn add_client(
        &self,
        request: ClientRequest,
        held: Vec<(PieceKey, u64)>,
        reply: Reply<Result<(), Error>>,
    ) -> Result<(Viewer, Frames), Error> {
        let (ClientRequest { dimension, center, .. }, connection) = (request, &self.connection);
        connection.lifecycle.check_running()?;
        let id = self.clients.fetch_add(1, Ordering::Relaxed) + 1;
        let position =
            Arc::new(Mutex::new(ViewPosition { dimension, center, is_announced: false }));
        let (frames, receiver) = mpsc::unbounded();
        connection.send(LodMessage::Connect { id, request, held, frames, reply });
        let viewer = Viewer { connection: connection.clone(), id, position };
        Ok((viewer, Frames { connection: connection.clone(), id, receiver }))
    }
}

/// A client of distant terrain. It causes background generation, and holds no chunks.
/// Dropping it disconnects.
pub struct Viewer {
    connection: Arc<Connection>,
    id: ClientId,
    position: Arc<Mutex<ViewPosition>>,
}

impl Viewer {
    /// Moves the viewer. Its view follows in steps of two chunks.
    ///
    /// # Errors
    /// If the place is not in the world.
    pub fn move_to(&self, dimension: &Dimension, center: ChunkPos) -> Result<(), Error> {
        let dimension = self.connection.env.dimensions.locate(dimension, center.is_in_bounds())?;
        let mut at = self.position.lock();
        if at.dimension != dimension || at.center.distance(center) >= VIEW_STEP_CHUNKS {
            at.dimension = dimension;
            at.center = center;
            if !std::mem::replace(&mut at.is_announced, true) {
                self.connection.send(LodMessage::Moved(self.id, self.position.clone()));
            }
        }
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.connection.send(LodMessage::Disconnect(self.id));
    }
}

/// The messages for one client, in order. The network actor's window bounds them.
pub struct Frames {
    connection: Arc<Connection>,
    id: ClientId,
    receiver: mpsc::UnboundedReceiver<protocol::Frame>,
}

impl Frames {
    /// `None` once the client is disconnected or the engine has stopped.
    pub async fn next(&mut self) -> Option<Frame> {
        let frame = self.receiver.next().await?;
        Some(Frame { connection: self.connection.clone(), client: self.id, frame })
    }
}

/// One whole message for a client. Dropping it makes room for the next, so a client that is slow
/// holds up only itself.
pub struct Frame {
    connection: Arc<Connection>,
    client: ClientId,
    frame: protocol::Frame,
}

impl Frame {
    /// Whether it is a piece of which this client has had another version.
    pub fn is_replacement(&self) -> bool {
        self.frame.is_replacement
    }
}

impl std::ops::Deref for Frame {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.frame.bytes
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.connection.send(LodMessage::Delivered(self.client));
    }
}
