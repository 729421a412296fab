//! The dashboard, `/metrics` and `/healthz`, over HTTP. No request changes anything.

mod history;
mod live;
mod routes;
mod server;
mod terrain;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use self::live::Live;
use super::frame::RunInfo;
use crate::Engine;

/// Serves the dashboard and `/metrics` until it is dropped. It keeps its engine alive.
#[derive(Debug)]
#[must_use = "dropping it stops the server"]
pub struct Dashboard {
    address: SocketAddr,
    /// Dropping it tells the tasks to end.
    _running: oneshot::Sender<()>,
}

impl Dashboard {
    /// The address that it is bound to, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Engine {
    /// Serves the dashboard and `/metrics` at `address`, on the current tokio runtime, which needs
    /// its I/O enabled. Whoever can reach it sees every player's name and position.
    ///
    /// # Errors
    /// If the address cannot be bound.
    pub fn dashboard(&self, address: SocketAddr) -> io::Result<Dashboard> {
        Ok(DashboardSocket::bind(address)?.serve(self, RunInfo::of(self)))
    }
}

/// A bound socket with no engine yet, so that a bad address is known before a world is opened.
pub(crate) struct DashboardSocket {
    socket: TcpListener,
    pub(crate) address: SocketAddr,
}

impl DashboardSocket {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = std::net::TcpListener::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { address: socket.local_addr()?, socket: TcpListener::from_std(socket)? })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }

    pub(crate) fn serve(self, engine: &Engine, run: RunInfo) -> Dashboard {
        let live = Arc::new(Live::new(engine, run));
        let (running, stop) = oneshot::channel();
        let router = routes::router(live.clone(), self.is_loopback());
        let follow = live.follow();
        tokio::spawn(async move {
            tokio::select! {
                // After a fault, `/healthz` must still say why.
                () = follow.then(|()| std::future::pending()) => {}
                () = server::serve(self.socket, router) => {}
                _ = stop => {}
            }
        });
        Dashboard { address: self.address, _running: running }
    }
}
