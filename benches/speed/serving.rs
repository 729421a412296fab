//! A binary that serves clients on a port of loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::sandbox::{Sandbox, cpu_s_of};

pub(crate) struct Serving {
    pub(crate) child: Child,
    pub(crate) port: u16,
}

impl Serving {
    /// `arguments` must have it listen at port 0, and print its report as JSON.
    pub(crate) fn start(mut command: Command, sandbox: &Sandbox, arguments: &str) -> Self {
        command.args(arguments.split_whitespace()).current_dir(sandbox.path(""));
        command.env("RUST_LOG", "off").stdin(Stdio::null());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = notes.find_map(|line| line.split_once(" 127.0.0.1:")?.1.parse().ok()).unwrap();
        Self { child, port }
    }

    pub(crate) fn cpu_s(&self) -> f64 {
        cpu_s_of(self.child.id()).unwrap_or(f64::NAN)
    }

    /// Returns its report.
    pub(crate) fn stop(self) -> Value {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        serde_json::from_slice(&self.child.wait_with_output().unwrap().stdout).unwrap()
    }
}
