//! How many connections visitors may hold. Files are limited for the whole process, so without a
//! budget, idle sockets could take the ones that a save needs.

use std::sync::LazyLock;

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

/// The same for its servers of distant terrain.
pub(super) static LOD: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(SPARE_FILES.saturating_sub(dashboard_share()).max(LEAST_SOCKETS))
});
