//! What the whole process has used. Each is `None` on a system that does not say.

use std::time::Duration;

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

    pub(super) fn threads(&self) -> Option<u64> {
        self.number("Threads:")
    }
}

pub(super) fn open_files() -> Option<u64> {
    Some(std::fs::read_dir("/proc/self/fd").ok()?.count() as u64)
}
