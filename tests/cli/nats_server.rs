//! A real `nats-server` on loopback, and processes whose standard error is kept.

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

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

pub(crate) struct NatsServer {
    pub(crate) port: u16,
    configuration: NamedTempFile,
    process: Option<Process>,
}

impl NatsServer {
    pub(crate) fn start(configuration: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Self { port, configuration: NamedTempFile::new().unwrap(), process: None };
        std::fs::write(&server.configuration, configuration).unwrap();
        server.restart();
        server
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub(crate) fn kill(&mut self) {
        self.process = None;
    }

    pub(crate) fn restart(&mut self) {
        self.kill();
        let mut command = Command::new("nats-server");
        command
            .args(["-a", "127.0.0.1", "-p", &self.port.to_string(), "-c"])
            .arg(self.configuration.path());
        self.process = Some(Process::start(command).once_it_says("Server is ready"));
    }
}
