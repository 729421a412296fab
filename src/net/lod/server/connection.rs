//! One client's socket, from its handshake to its last word.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::{Frame, Frames, Viewer};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedWriteHalf;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use super::handshake::{self, Disconnect, Inbox};
use crate::net::lod::message::{self, MAX_TO_SERVER_BYTES, ToClient, ToServer};
use crate::{Dimension, Engine, Error};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(5);
/// How long a client gets to read why it is being closed.
const LINGER: Duration = Duration::from_secs(1);

/// What a connection knows of its server.
pub(super) struct ServerContext {
    pub(super) engine: Engine,
    pub(super) token: Option<Arc<str>>,
    /// Its sender is dropped when the server closes.
    pub(super) stop: watch::Receiver<()>,
}

struct Connection {
    inbox: Inbox,
    outbox: Outbox,
    /// `None` until the client has been accepted.
    dimension: Option<Dimension>,
}

struct Outbox {
    socket: OwnedWriteHalf,
    /// The frame that is being written, and how much of it has been.
    current: Option<(Frame, usize)>,
}

/// `evicted` ends when a newer connection needs this one's place among the pending.
pub(super) async fn serve(
    socket: TcpStream,
    peer: SocketAddr,
    mut host: ServerContext,
    mut evicted: oneshot::Receiver<()>,
) {
    socket.set_nodelay(true).ok();
    let (reader, socket) = socket.into_split();
    let inbox = message::bodies(reader, MAX_TO_SERVER_BYTES);
    let outbox = Outbox { socket, current: None };
    let mut connection = Connection { inbox, outbox, dimension: None };
    let admitted = tokio::select! {
        biased;
        admitted = connection.admit(&host.engine, host.token.as_deref()) => admitted,
        _ = host.stop.changed() => Err(Error::ShutDown.into()),
        _ = &mut evicted => {
            let disconnect = Disconnect::closed("busy", "too many handshakes are pending");
            return connection.close(peer, disconnect, async {}).await;
        }
    };
    let (viewer, frames) = match admitted {
        Ok(admitted) => admitted,
        // It counts as pending while it lingers, which bounds those that do.
        Err(disconnect) => {
            return connection.close(peer, disconnect, async { _ = evicted.await }).await;
        }
    };
    drop(evicted);
    tracing::debug!(%peer, "a client has connected");
    let Connection { inbox, outbox, dimension } = &mut connection;
    let Err(disconnect) = tokio::select! {
        ended = follow(inbox, &viewer, dimension) => ended,
        ended = outbox.send(frames) => ended,
        _ = host.stop.changed() => Err(Disconnect::closed("shutdown", "the server is closing")),
    };
    // The viewer is dropped after this, so those that linger count towards `max_clients`.
    connection.close(peer, disconnect, std::future::pending()).await;
}

/// Closes a connection that there is no file for, and says why if that takes no waiting.
pub(super) fn refuse(socket: TcpStream) {
    let close = ToClient::Close {
        dimension: None,
        code: "full",
        reason: "the server is out of connections",
    };
    socket
        .into_std()
        .and_then(|mut socket| io::Write::write(&mut socket, &message::frame(&close)))
        .ok();
}

async fn follow(
    inbox: &mut Inbox,
    viewer: &Viewer,
    current: &mut Option<Dimension>,
) -> Result<Infallible, Disconnect> {
    loop {
        let ToServer::Move { dimension, x, z } = handshake::next_message(inbox).await? else {
            return Err(Disconnect::malformed("only `move` may follow the handshake"));
        };
        viewer.move_to(&dimension, message::chunk_pos(x, z).map_err(Disconnect::refused)?)?;
        *current = Some(dimension);
    }
}

impl Connection {
    async fn admit(
        &mut self,
        engine: &Engine,
        token: Option<&str>,
    ) -> Result<(Viewer, Frames), Disconnect> {
        let request = timeout(HANDSHAKE_LIMIT, handshake::read(&mut self.inbox, token)).await;
        let request = request.map_err(|_| {
            let seconds = HANDSHAKE_LIMIT.as_secs();
            Disconnect::closed("timeout", format!("the handshake took more than {seconds} s"))
        })??;
        let dimension = request.dimension.clone();
        let admitted = engine.connect(request).await?;
        self.dimension = Some(dimension);
        Ok(admitted)
    }

    /// Tells the client why. Once `hurry` ends, it waits for nothing.
    async fn close(
        mut self,
        peer: SocketAddr,
        disconnect: Disconnect,
        hurry: impl Future<Output = ()>,
    ) {
        let Disconnect::Closed { code, reason } = disconnect else {
            return tracing::debug!(%peer, "a client has left");
        };
        // The reason may quote the client, token and all.
        tracing::debug!(%peer, code, "closing a connection");
        let farewell = async {
            self.outbox.flush().await?;
            let close = ToClient::Close { dimension: self.dimension, code, reason: &reason };
            self.outbox.socket.write_all(&message::frame(&close)).await?;
            self.outbox.socket.shutdown().await?;
            // Closing a socket with unread bytes resets it, which can discard the reason.
            tokio::io::copy(self.inbox.get_mut(), &mut tokio::io::sink()).await
        };
        tokio::select! {
            biased;
            _ = timeout(LINGER, farewell) => {}
            () = hurry => {}
        }
    }
}

impl Outbox {
    async fn send(&mut self, mut frames: Frames) -> Result<Infallible, Disconnect> {
        loop {
            self.current = Some((frames.next().await.ok_or(Error::ShutDown)?, 0));
            self.flush().await.map_err(|_| Disconnect::Gone)?;
        }
    }

    /// Writes the rest of the current frame, and only then drops it, which lets the engine send
    /// more. It can be cancelled and called again.
    async fn flush(&mut self) -> io::Result<()> {
        while let Some((frame, written)) = &mut self.current
            && *written < frame.len()
        {
            match self.socket.write(&frame[*written..]).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => *written += count,
            }
        }
        self.current = None;
        Ok(())
    }
}
