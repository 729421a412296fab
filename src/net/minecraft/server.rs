//! A gateway that is listening.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::{self, Handle, Runtime};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::acceptor::accept;
use super::clients::Clients;
use super::commands::Call;
use super::connection::Host;
use super::figures::Figures;
use super::login::SessionService;
use super::shared::Shared;
use crate::{Error, TaskHandle};

/// What the system holds for a client is hidden from the gateway, so a larger buffer would only
/// let a slow client fall further behind before its moves are skipped.
const SEND_BUFFER_BYTES: u32 = 256 << 10;
const CHORES_PERIOD: Duration = Duration::from_millis(400);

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
        self.1.kick_all(super::ending::STOPPING);
    }
}

/// The gateway's own threads. Sockets yield to ticks and to the engine's actors, and chunks to
/// sockets, so a rush of clients slows no region, and a rush for chunks delays only chunks.
struct Threads {
    sockets: Option<Runtime>,
    encoders: Option<Runtime>,
}

impl Threads {
    /// Returns them with the handles for sockets and for encoders.
    fn start() -> std::io::Result<(Self, [Handle; 2])> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut threads = Self { sockets: None, encoders: None };
        let mut sockets = runtime::Builder::new_multi_thread();
        sockets.worker_threads(cores).enable_all().thread_name("minecraft");
        let sockets = threads
            .sockets
            .insert(sockets.on_thread_start(|| lower_priority(8)).build()?)
            .handle()
            .clone();
        // These are started by the others, and so are a step lower still.
        let mut encoders = runtime::Builder::new_current_thread();
        encoders.max_blocking_threads(cores).thread_name("chunk encoder");
        let encoders = threads
            .encoders
            .insert(encoders.on_thread_start(|| lower_priority(6)).build()?)
            .handle()
            .clone();
        Ok((threads, [sockets, encoders]))
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        [self.sockets.take(), self.encoders.take()]
            .into_iter()
            .flatten()
            .for_each(Runtime::shutdown_background);
    }
}

impl Server {
    pub(super) fn start(
        shared: Shared,
        service: Option<SessionService>,
        stop: watch::Receiver<bool>,
        Listener { socket, address }: Listener,
    ) -> Result<Self, Error> {
        let cannot_start = |error| Error::Fault(format!("cannot start the gateway: {error}"));
        let (threads, [sockets, encoders]) = Threads::start().map_err(cannot_start)?;
        let socket = socket.into_std().and_then(|socket| {
            let _inside = sockets.enter();
            TcpListener::from_std(socket)
        });
        let shared = Arc::new(shared);
        let (close, closing) = watch::channel(false);
        let host =
            Host { shared: shared.clone(), service, encoders, callers: Handle::current(), closing };
        let accepting = sockets.spawn(accept(socket.map_err(cannot_start)?, host));
        let chores = do_chores(shared.clone());
        let task = tokio::spawn(async move {
            tokio::select! {
                _ = accepting => drop(threads),
                never = chores => match never {},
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

/// Wakes idle connections, and brings the Tab list up to date with the players that no client moves.
async fn do_chores(shared: Arc<Shared>) -> std::convert::Infallible {
    let mut asked: Option<TaskHandle<Vec<_>>> = None;
    loop {
        shared.clients.wake_idle();
        shared.clients.forget_leavers();
        if asked.as_ref().is_none_or(TaskHandle::is_finished) {
            if let Some(Ok(names)) = asked.as_mut().and_then(TaskHandle::try_take) {
                shared.clients.show_others(&names);
            }
            let names = shared
                .engine
                .global()
                .run(|it| it.players().into_iter().map(|(name, _)| name).collect());
            asked = names.ok();
        }
        tokio::time::sleep(CHORES_PERIOD).await;
    }
}

/// Only Linux has a nice value for each thread; elsewhere it would slow the whole process.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn lower_priority(steps: i32) {
    #[cfg(target_os = "linux")]
    rustix::process::nice(steps).ok();
}
