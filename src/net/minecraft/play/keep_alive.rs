//! Whether a client is still there, and how long it takes to answer.

use std::time::{Duration, Instant};

use crate::net::minecraft::ending::Ending;
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;

/// A longer time between two polls is the server's own delay, for which no client is dropped.
const LONGEST_GAP: Duration = Duration::from_secs(1);
/// The Tab list's bars change at these pings.
const PING_BARS_MS: [u128; 4] = [150, 300, 600, 1000];

pub(super) struct KeepAlive {
    id: i64,
    sent_at: Instant,
    polled_at: Instant,
    /// For how long the last one has gone unanswered. `None` once it is answered.
    silence: Option<Duration>,
    pub(super) ping: Option<Duration>,
}

impl KeepAlive {
    pub(super) fn new(now: Instant) -> Self {
        Self { id: 0, sent_at: now, polled_at: now, silence: None, ping: None }
    }

    pub(super) fn poll(
        &mut self,
        timeout: Duration,
        now: Instant,
        out: &mut Frames,
    ) -> Result<(), Ending> {
        let gap = now.saturating_duration_since(std::mem::replace(&mut self.polled_at, now));
        if let Some(silence) = &mut self.silence {
            *silence += gap.min(LONGEST_GAP);
            if *silence > timeout {
                return Err(Ending::Dropped("Timed out".to_owned()));
            }
        } else if now.saturating_duration_since(self.sent_at) >= timeout / 3 {
            self.id += 1;
            self.sent_at = now;
            self.silence = Some(Duration::ZERO);
            out.packet(play::KEEP_ALIVE, |it| it.long(self.id));
        }
        Ok(())
    }

    /// True if the Tab list now shows the ping otherwise.
    pub(super) fn note_answer(&mut self, id: i64, now: Instant) -> bool {
        let bars = |ping: Duration| PING_BARS_MS.partition_point(|ms| *ms <= ping.as_millis());
        let ping = now.saturating_duration_since(self.sent_at);
        id == self.id
            && self.silence.take().is_some()
            && bars(self.ping.replace(ping).unwrap_or_default()) != bars(ping)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_is_dropped_for_its_own_silence_and_not_for_the_servers() {
        let (start, out) = (Instant::now(), &mut Frames::new(None));
        let mut keep_alive = KeepAlive::new(start);
        let mut is_dropped_at = |seconds| {
            keep_alive
                .poll(Duration::from_secs(30), start + Duration::from_secs(seconds), out)
                .is_err()
        };
        assert!(!is_dropped_at(10));
        assert_eq!((100..200).find(|seconds| is_dropped_at(*seconds)), Some(130));
    }
}
