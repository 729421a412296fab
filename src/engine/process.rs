//! What the whole process has used. Each is `None` on a system that does not say.

use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};

pub(crate) fn cpu_time() -> Option<Duration> {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().ok();
    #[cfg(not(unix))]
    None
}

/// Linux's account of the process at one moment.
pub(crate) struct Status(String);

impl Status {
    pub(crate) fn now() -> Self {
        Self(std::fs::read_to_string("/proc/self/status").unwrap_or_default())
    }

    fn number(&self, label: &str) -> Option<u64> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(label))?;
        line.split_whitespace().next()?.parse().ok()
    }

    pub(crate) fn resident_bytes(&self) -> Option<u64> {
        Some(self.number("VmRSS:")? * 1024)
    }

    pub(crate) fn peak_resident_bytes(&self) -> Option<u64> {
        Some(self.number("VmHWM:")? * 1024)
    }

    /// Whether it was started with this signal ignored, as `nohup` does.
    pub(crate) fn ignores_signal(&self, number: i32) -> bool {
        let mask = self.0.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
        mask.is_some_and(|mask| mask >> (number - 1) & 1 == 1)
    }

    pub(super) fn threads(&self) -> Option<u64> {
        self.number("Threads:")
    }
}

pub(super) fn open_files() -> Option<u64> {
    Some(std::fs::read_dir("/proc/self/fd").ok()?.count() as u64)
}

/// How many files it may have open.
pub(crate) fn file_limit() -> Option<u64> {
    getrlimit(Resource::Nofile).current
}

/// Raises [`file_limit`] as far as the system allows.
#[cfg(feature = "cli")]
pub(crate) fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum, ..limit };
    if let Err(error) = rustix::process::setrlimit(Resource::Nofile, raised) {
        tracing::debug!(%error, "cannot raise the limit of open files");
    }
}

/// The least of the machine's memory, its control groups' limits, and the process's own.
pub(crate) fn memory_limit_bytes() -> Option<u64> {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let machine = Status(read("/proc/meminfo".as_ref())).number("MemTotal:").map(|it| it * 1024);
    let groups = read("/proc/self/cgroup".as_ref());
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let files = Path::new(own).ancestors().map(|group| group.join("memory.max"));
    let files = files.chain(["memory/memory.limit_in_bytes".into()]);
    let limits =
        files.filter_map(|file| read(&Path::new("/sys/fs/cgroup").join(file)).trim().parse().ok());
    #[cfg(target_os = "linux")]
    let limits = {
        limits.chain(
            [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current),
        )
    };
    limits.chain(machine).min()
}
