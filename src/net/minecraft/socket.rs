//! A client's socket.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::ending::Ending;
use super::figures::Counters;
use super::protocol::{Incoming, Link, Phase, ids, plain_text};

const READ_BYTES: usize = 2048;
/// How long a client has to take its last packet.
const FAREWELL_TIME: Duration = Duration::from_secs(1);
/// Before it plays, a client has little to say.
const MAX_EARLY_PACKETS: usize = 500;

pub(super) struct Socket {
    stream: TcpStream,
    pub(super) link: Link,
    counters: Arc<Counters>,
    pub(super) bytes_sent: u64,
    early_packets: usize,
}

impl Socket {
    pub(super) fn new(stream: TcpStream, counters: Arc<Counters>) -> Self {
        stream.set_nodelay(true).ok();
        Self { stream, link: Link::new(), counters, bytes_sent: 0, early_packets: 0 }
    }

    /// Waits until something has been read, or there is room for what is unwritten. It loses
    /// nothing if it is cancelled.
    pub(super) async fn ready(&mut self) -> Result<(), Ending> {
        let (mut reader, writer) = self.stream.split();
        let mut bytes = [0; READ_BYTES];
        tokio::select! {
            biased;
            read = reader.read(&mut bytes) => match read? {
                0 => return Err(Ending::Closed),
                count => self.link.receive(&bytes[..count]),
            },
            room = writer.writable(), if self.link.backlog() > 0 => room?,
        }
        Ok(())
    }

    /// Writes as much as the system takes at once.
    pub(super) fn flush(&mut self) -> Result<(), Ending> {
        while self.link.backlog() > 0 {
            match self.stream.try_write(self.link.unwritten()) {
                Ok(count) => {
                    self.link.note_written(count);
                    self.bytes_sent += count as u64;
                    self.counters.bytes.add(count as u64);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// The next packet of a client that is not yet playing.
    pub(super) async fn next_packet(&mut self) -> Result<Incoming, Ending> {
        loop {
            if let Some((packet, weight)) = self.link.next_packet()? {
                self.early_packets += weight;
                return if self.early_packets > MAX_EARLY_PACKETS {
                    Err(Ending::flood())
                } else {
                    Ok(packet)
                };
            }
            self.flush()?;
            self.ready().await?;
        }
    }

    /// Tells the client why, in the way of the phase that it is in.
    pub(super) async fn close(mut self, reason: Option<&str>) {
        let Link { phase, out, .. } = &mut self.link;
        match (*phase, reason) {
            (Phase::Status, _) | (_, None) => {}
            (Phase::Handshake | Phase::Login, Some(reason)) => {
                let json = serde_json::json!({ "text": plain_text(reason) }).to_string();
                out.packet(ids::login::DISCONNECT, |it| it.string(&json));
            }
            (Phase::Configuration, Some(reason)) => {
                out.packet(ids::configuration::DISCONNECT, |it| it.text(reason, None));
            }
            (Phase::Play, Some(reason)) => {
                out.packet(ids::play::DISCONNECT, |it| it.text(reason, None))
            }
        }
        tokio::time::timeout(FAREWELL_TIME, self.drain()).await.ok();
    }

    /// A socket that is closed with unread bytes is reset, and the client may then lose the reason.
    async fn drain(&mut self) -> Result<u64, Ending> {
        while self.link.backlog() > 0 {
            self.stream.writable().await?;
            self.flush()?;
        }
        self.stream.shutdown().await?;
        Ok(tokio::io::copy(&mut (&mut self.stream).take(4 << 20), &mut tokio::io::sink()).await?)
    }
}
