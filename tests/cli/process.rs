//! A process whose output is kept.

use std::fs::File;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

pub(crate) fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// It is killed when this is dropped.
pub(crate) struct Process {
    child: Child,
    results: NamedTempFile,
    notes: NamedTempFile,
}

impl Process {
    pub(crate) fn start(mut command: Command) -> Self {
        let [results, notes] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let [out, err] = [&results, &notes].map(|it| File::create(it).unwrap());
        Self { child: command.stdout(out).stderr(err).spawn().unwrap(), results, notes }
    }

    pub(crate) fn notes(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.notes).unwrap()).into_owned()
    }

    pub(crate) fn once_it_says(self, phrase: &str) -> Self {
        let deadline = Instant::now() + Duration::from_secs(90);
        while !self.notes().contains(phrase) {
            assert!(Instant::now() < deadline, "it never said {phrase:?}:\n{}", self.notes());
            std::thread::sleep(Duration::from_millis(10));
        }
        self
    }

    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    /// Waits for it to end, and returns its exit code and its output.
    pub(crate) fn wait(&mut self) -> (Option<i32>, String) {
        (self.child.wait().unwrap().code(), std::fs::read_to_string(&self.results).unwrap())
    }

    pub(crate) fn stop(&mut self) -> (Option<i32>, String) {
        self.signal(rustix::process::Signal::TERM);
        self.wait()
    }

    /// Waits for it to succeed, and returns its JSON and its notes.
    pub(crate) fn finish(mut self) -> (Value, String) {
        assert!(self.child.wait().unwrap().success(), "{}", self.notes());
        (
            serde_json::from_slice(&std::fs::read(&self.results).unwrap()).unwrap_or_default(),
            self.notes(),
        )
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
