//! A real `nats-server` on loopback.

use std::net::TcpListener;
use std::process::Command;

use tempfile::NamedTempFile;

use crate::process::Process;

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
