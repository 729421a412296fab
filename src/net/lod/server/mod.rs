//! Accepts clients over TCP.

mod connection;
mod handshake;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, JoinSet};

use super::LodError;
use crate::Engine;
use crate::net::sockets;

/// How many more than `lod.max_clients` may be in their handshakes. Past that the oldest makes way
/// for a new one, so that idle sockets cannot lock everyone out.
const SPARE_HANDSHAKES: usize = 128;
/// Accepting fails while the process is out of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Serves distant terrain over TCP until it is closed or dropped. It keeps its engine alive.
#[derive(Debug)]
#[must_use = "dropping it closes every connection"]
pub struct LodServer {
    address: SocketAddr,
    /// Dropping it tells the tasks to end.
    running: watch::Sender<()>,
    acceptor: JoinHandle<()>,
}

impl LodServer {
    /// The address that it is bound to, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Stops listening, and waits until each client has been told, for a second at most.
    pub async fn close(self) {
        drop(self.running);
        self.acceptor.await.ok();
    }
}

impl Engine {
    /// Serves distant terrain at `address`, on the current tokio runtime, which needs its I/O
    /// enabled. With a `token`, only clients that give it are let in.
    ///
    /// # Errors
    /// If the address cannot be bound, or if it is not a loopback address and there is no token.
    pub fn listen(&self, address: SocketAddr, token: Option<&str>) -> Result<LodServer, LodError> {
        Ok(Listener::bind(address, token)?.serve(self.clone()))
    }
}

/// A bound socket with no engine yet, so that a bad address is known before a world is opened.
pub(crate) struct Listener {
    socket: TcpListener,
    pub(crate) address: SocketAddr,
    token: Option<Arc<str>>,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr, token: Option<&str>) -> Result<Self, LodError> {
        let token = token.filter(|token| !token.is_empty()).map(Arc::from);
        if token.is_none() && !address.ip().to_canonical().is_loopback() {
            return Err(LodError::TokenNeeded(address));
        }
        let socket = sockets::listen(address, None)?;
        Ok(Self { address: socket.local_addr()?, socket, token })
    }

    pub(crate) fn serve(self, engine: Engine) -> LodServer {
        let address = self.address;
        let (running, stop) = watch::channel(());
        LodServer { address, running, acceptor: tokio::spawn(self.accept(engine, stop)) }
    }

    async fn accept(self, engine: Engine, mut stop: watch::Receiver<()>) {
        let mut connections = JoinSet::new();
        let mut pending = VecDeque::new();
        let mut has_warned = false;
        loop {
            let accepted = tokio::select! {
                accepted = self.socket.accept() => accepted,
                Some(_) = connections.join_next() => continue,
                _ = stop.changed() => break,
            };
            let Ok((socket, peer)) = accepted else {
                tracing::debug!(?accepted, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_RETRY).await;
                continue;
            };
            pending.retain(|evict: &oneshot::Sender<()>| !evict.is_closed());
            let most_pending = engine.kernel().max_lod_clients() as usize + SPARE_HANDSHAKES;
            let is_crowded =
                pending.len() >= most_pending || sockets::CLIENTS.available_permits() == 0;
            let has_evicted = is_crowded && pending.pop_front().is_some();
            let patience = if has_evicted { ACCEPT_RETRY } else { Duration::ZERO };
            let Ok(Ok(permit)) = tokio::time::timeout(patience, sockets::CLIENTS.acquire()).await
            else {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("clients are refused for want of open files; raise `ulimit -n`");
                }
                connection::refuse(socket);
                continue;
            };
            let (evict, evicted) = oneshot::channel();
            pending.push_back(evict);
            let host = connection::ServerContext {
                engine: engine.clone(),
                token: self.token.clone(),
                stop: stop.clone(),
            };
            connections.spawn(async move {
                connection::serve(socket, peer, host, evicted).await;
                drop(permit);
            });
            // Lets the handshakes of a crowd keep up with its arrival.
            tokio::task::yield_now().await;
        }
        drop(self.socket);
        while connections.join_next().await.is_some() {}
    }
}
