//! A gateway that is listening.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::acceptor::accept;
use super::clients::Clients;
use super::commands::Call;
use super::connection::Host;
use super::figures::Figures;
use super::login::SessionService;
use super::shared::Shared;
use crate::Error;

/// What the system holds for a client is hidden from the gateway, so a larger buffer would only
/// let a slow client fall further behind before its moves are skipped.
const SEND_BUFFER_BYTES: u32 = 256 << 10;
/// How often the Tab list learns of players that no client moves.
const LISTING_PERIOD: Duration = Duration::from_secs(1);

/// A bound socket with no engine yet, so that a bad address is known before a world is opened.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Binds `address`, on the current tokio runtime, which needs its I/O enabled.
    ///
    /// # Errors
    /// If the address cannot be bound.
    pub fn bind(address: SocketAddr) -> std::io::Result<Self> {
        let socket = crate::net::sockets::listen(address, Some(SEND_BUFFER_BYTES))?;
        Ok(Self { address: socket.local_addr()?, socket })
    }

    /// The address that it is bound to, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

/// Serves Minecraft clients until it is closed or dropped. It keeps its engine alive.
#[must_use = "dropping it disconnects every client"]
pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    closing: CloseOnDrop,
    stop: watch::Receiver<bool>,
    task: JoinHandle<()>,
}

struct CloseOnDrop(watch::Sender<bool>, Clients);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.send_replace(true);
        for client in self.1.list() {
            self.1.kick(&client.profile.name, super::ending::STOPPING);
        }
    }
}

/// Threads that yield to ticks and to sockets, so that a rush for chunks delays only chunks.
struct Encoders(Option<Runtime>);

impl Drop for Encoders {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Server {
    pub(super) fn start(
        shared: Shared,
        service: Option<SessionService>,
        stop: watch::Receiver<bool>,
        Listener { socket, address }: Listener,
    ) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(std::thread::available_parallelism().map_or(1, usize::from))
            .thread_name("chunkloom-encode")
            .on_thread_start(lower_priority)
            .build()
            .map_err(|error| Error::Fault(format!("cannot start the gateway: {error}")))?;
        let shared = Arc::new(shared);
        let (close, closing) = watch::channel(false);
        let host =
            Host { shared: shared.clone(), service, encoders: runtime.handle().clone(), closing };
        let (encoders, lister) = (Encoders(Some(runtime)), list_others(shared.clone()));
        let task = tokio::spawn(async move {
            tokio::select! {
                () = accept(socket, host) => drop(encoders),
                never = lister => match never {},
            }
        });
        Ok(Self {
            closing: CloseOnDrop(close, shared.clients.clone()),
            shared,
            address,
            stop,
            task,
        })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Those who are playing.
    pub fn clients(&self) -> &Clients {
        &self.shared.clients
    }

    /// Its counts so far.
    pub fn figures(&self) -> Figures {
        self.shared.counters.figures()
    }

    /// Runs a command as an operator who is no player. The slash is optional.
    ///
    /// # Errors
    /// The complaint, if it is unknown, misused or fails.
    pub async fn command(&self, line: &str) -> Result<String, String> {
        let Shared { engine, clients, commands, .. } = &*self.shared;
        commands.run(Call::new(engine.clone(), clients.clone(), None, line)).await
    }

    /// Ends when an operator has used `/stop`. Closing the server and the engine is up to the caller.
    pub async fn stop_requested(&self) {
        if self.stop.clone().wait_for(|is_requested| *is_requested).await.is_err() {
            // A game has replaced the command.
            std::future::pending().await
        }
    }

    /// Stops listening, says goodbye to each client and takes its player out of the world. Call it
    /// before the engine's shutdown. A client has a second to take the message.
    pub async fn close(self) -> Figures {
        drop(self.closing);
        self.task.await.ok();
        self.shared.counters.figures()
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

async fn list_others(shared: Arc<Shared>) -> std::convert::Infallible {
    loop {
        if let Ok(asked) = shared.engine.global().run(|global| global.players())
            && let Ok(online) = asked.await
        {
            shared.clients.show_others(&Vec::from_iter(online.into_iter().map(|(name, _)| name)));
        }
        shared.clients.forget_leavers();
        tokio::time::sleep(LISTING_PERIOD).await;
    }
}

/// Only Linux has a nice value for each thread; elsewhere it would slow the whole process.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(10).ok();
}
