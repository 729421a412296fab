//! A running binary with a dashboard, and a small HTTP client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// A process that is killed when this is dropped.
pub(crate) struct Served {
    child: Child,
    pub(crate) address: String,
    notes: BufReader<ChildStderr>,
}

impl Served {
    /// Its address is what follows `marker` on its standard error.
    pub(crate) fn start(mut command: Command, marker: &str) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap());
        let line = notes.by_ref().lines().map(Result::unwrap).find(|line| line.contains(marker));
        let line = line.expect("it never said its address");
        let address =
            line.split_once(marker).unwrap().1.split(['/', ' ']).next().unwrap().to_owned();
        Self { child, address, notes }
    }

    pub(crate) fn dashboard(command: Command) -> Self {
        Self::start(command, "dashboard at http://")
    }

    pub(crate) fn await_note(&mut self, phrase: &str) {
        assert!(self.notes.by_ref().lines().any(|line| line.unwrap().contains(phrase)));
    }

    /// The status and the body.
    pub(crate) fn request(&self, line: &str, host: &str) -> (u16, Vec<u8>) {
        request(&self.address, line, host)
    }

    pub(crate) fn get(&self, path: &str) -> (u16, Vec<u8>) {
        self.request(&format!("GET {path}"), &self.address)
    }

    /// Asks until the answer is JSON that `is_ready` accepts.
    pub(crate) fn json_when(&self, path: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let answer = serde_json::from_slice(&self.get(path).1).unwrap_or_default();
            if is_ready(&answer) {
                return answer;
            }
            assert!(Instant::now() < deadline, "{path} still gives {answer}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(crate) fn request(address: &str, line: &str, host: &str) -> (u16, Vec<u8>) {
    let (mut socket, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
    socket.write_all(format!("{line} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes()).unwrap();
    socket.read_to_end(&mut answer).unwrap();
    let body = answer.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4;
    (String::from_utf8_lossy(&answer[9..12]).parse().unwrap(), answer.split_off(body))
}
