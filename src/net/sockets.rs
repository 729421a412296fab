//! How many connections visitors may hold. Files are limited for the whole process, so without a
//! budget, idle sockets could take the ones that a save needs.

use std::net::SocketAddr;
use std::sync::LazyLock;

use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;

use crate::engine::process;

/// For storage, generators' data, the runtime and listeners, besides [`FILES_PER_CORE`].
const RESERVED_FILES: usize = 96;
const FILES_PER_CORE: usize = 4;
const MAX_DASHBOARD_SOCKETS: usize = 256;
/// However low the limit, each port takes this many.
const LEAST_SOCKETS: usize = 4;

/// Of the limit as it is when the first visitor comes.
static SPARE_FILES: LazyLock<usize> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let limit = process::file_limit()
        .map_or(usize::MAX, |limit| limit as usize)
        .min(Semaphore::MAX_PERMITS);
    limit.saturating_sub((RESERVED_FILES + FILES_PER_CORE * cores).max(limit / 8))
});

fn dashboard_share() -> usize {
    (*SPARE_FILES / 4).clamp(LEAST_SOCKETS, MAX_DASHBOARD_SOCKETS)
}

/// A permit for each connection to any of the process's dashboards.
#[cfg(feature = "dashboard")]
pub(crate) static DASHBOARD: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(dashboard_share()));

/// The same for its servers of distant terrain, and its gateways.
pub(super) static CLIENTS: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(SPARE_FILES.saturating_sub(dashboard_share()).max(LEAST_SOCKETS))
});

/// Connections that the system keeps until they are accepted: every client may come at once.
const BACKLOG: u32 = 4096;

/// `send_buffer_bytes` holds for each connection, and `None` leaves it to the system.
pub(super) fn listen(
    address: SocketAddr,
    send_buffer_bytes: Option<u32>,
) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restart gets its port back at once. On Windows the option would share a live port.
    socket.set_reuseaddr(cfg!(unix))?;
    if let Some(bytes) = send_buffer_bytes {
        socket.set_send_buffer_size(bytes)?;
    }
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
