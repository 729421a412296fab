//! Runs the binary in a folder on the disk that the build is on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

pub(crate) struct Usage {
    pub(crate) wall_s: f64,
    /// Only Linux says these. Elsewhere they are not numbers.
    pub(crate) cpu_s: f64,
    pub(crate) peak_mb: f64,
    /// Seconds on the wall clock, each with the CPU seconds until then.
    samples: Vec<(f64, f64)>,
}

impl Usage {
    /// How many cores it kept busy between two moments.
    pub(crate) fn cores_between(&self, from_s: f64, to_s: f64) -> f64 {
        let at = |time_s| self.samples.iter().find(|(wall_s, _)| *wall_s >= time_s);
        at(from_s).zip(at(to_s)).map_or(f64::NAN, |(from, to)| (to.1 - from.1) / (to.0 - from.0))
    }
}

/// The binary that is being measured.
pub(crate) fn this_build() -> Command {
    Command::new(env!("CARGO_BIN_EXE_chunkloom"))
}

/// The number under a dotted `key` of a report.
pub(crate) fn figure(report: &serde_json::Value, key: &str) -> f64 {
    let value = report.pointer(&format!("/{}", key.replace('.', "/")));
    value.and_then(serde_json::Value::as_f64).unwrap_or(f64::NAN)
}

impl Sandbox {
    /// A folder with `scenario` in it as `s.toml`.
    pub(crate) fn new(scenario: &str) -> Self {
        let sandbox = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        std::fs::write(sandbox.path("s.toml"), scenario).unwrap();
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn json(&self, arguments: &str) -> (serde_json::Value, Usage) {
        self.json_of(this_build(), arguments)
    }

    pub(crate) fn json_of(
        &self,
        mut command: Command,
        arguments: &str,
    ) -> (serde_json::Value, Usage) {
        let mut samples = Vec::new();
        let (output, began) =
            (std::fs::File::create(self.path("out.json")).unwrap(), Instant::now());
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("RUST_LOG", "off");
        let (mut child, mut peak_mb) = (command.stdout(output).spawn().unwrap(), f64::NAN);
        // It is not reaped until its last CPU time has been read.
        let has_ended = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while waitid(WaitId::Pid(Pid::from_child(&child)), has_ended).unwrap().is_none() {
            peak_mb = peak_mb_of(child.id()).unwrap_or(peak_mb);
            samples
                .extend(cpu_s_of(child.id()).map(|cpu_s| (began.elapsed().as_secs_f64(), cpu_s)));
            std::thread::sleep(Duration::from_millis(20));
        }
        let (wall_s, cpu_s) =
            (began.elapsed().as_secs_f64(), cpu_s_of(child.id()).unwrap_or(f64::NAN));
        child.wait().unwrap();
        let usage = Usage { wall_s, cpu_s, peak_mb, samples };
        (serde_json::from_slice(&std::fs::read(self.path("out.json")).unwrap()).unwrap(), usage)
    }

    pub(crate) fn allocated_bytes(&self, name: &str) -> u64 {
        allocated_bytes(&self.path(name))
    }
}

/// In user and kernel mode.
pub(crate) fn cpu_s_of(process: u32) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let hundredths = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    hundredths.map(|it| Some(it.parse::<f64>().ok()? / 100.0)).sum()
}

fn peak_mb_of(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn allocated_bytes(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| allocated_bytes(&entry.unwrap().path())).sum(),
        Err(_) => std::os::unix::fs::MetadataExt::blocks(&path.metadata().unwrap()) * 512,
    }
}
