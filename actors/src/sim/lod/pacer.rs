//! One client's actor, which keeps its frames to `max_bandwidth`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_channel::mpsc::UnboundedSender;

use crate::sim::protocol::{ClientId, ClientMessage, Frame, Machine, Message, Outbox, Output};
use crate::telemetry::Telemetry;

/// How much of a late timer's delay is made up for. No more, so a quiet spell causes no burst.
const TIMER_SLACK: Duration = Duration::from_millis(5);
/// A long wait is taken in steps, so that a new cap applies to it.
const LONGEST_SLEEP: Duration = Duration::from_millis(500);

pub(super) struct Pacer {
    id: ClientId,
    reader: UnboundedSender<Frame>,
    /// Bytes a second. 0 is no cap.
    bandwidth: u64,
    telemetry: Arc<Telemetry>,
    /// The network actor's window bounds them.
    frames: VecDeque<Frame>,
    /// The time up to which the bandwidth has been used. The first frame starts then.
    used_until: Instant,
    alarm_set: bool,
}

impl Pacer {
    pub(super) fn new(
        id: ClientId,
        reader: UnboundedSender<Frame>,
        bandwidth: u64,
        telemetry: Arc<Telemetry>,
        now: Instant,
    ) -> Self {
        let frames = VecDeque::new();
        Self { id, reader, bandwidth, telemetry, frames, used_until: now, alarm_set: false }
    }

    fn allow_no_burst(&mut self, now: Instant) {
        self.used_until = self.used_until.max(now.checked_sub(TIMER_SLACK).unwrap_or(now));
    }
}

impl Machine for Pacer {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Client(_, message) = message else { return };
        match message {
            ClientMessage::Frame(frame) => {
                if self.frames.is_empty() {
                    self.allow_no_burst(now);
                }
                self.frames.push_back(frame);
            }
            ClientMessage::Bandwidth(bandwidth) => self.bandwidth = bandwidth,
            ClientMessage::Wake => self.alarm_set = false,
            ClientMessage::Close => {
                self.frames.clear();
                self.reader.close_channel();
                out.push(Output::Stop);
            }
        }
        while let Some(frame) = self.frames.pop_front() {
            let bytes = frame.bytes.len() as u64;
            let takes =
                if self.bandwidth == 0 { 0.0 } else { bytes as f64 / self.bandwidth as f64 };
            let due = self.used_until + Duration::from_secs_f64(takes);
            if due > now {
                self.frames.push_front(frame);
                if !std::mem::replace(&mut self.alarm_set, true) {
                    let wake = Message::Client(self.id, ClientMessage::Wake);
                    out.send_at(due.min(now + LONGEST_SLEEP), wake);
                }
                return;
            }
            self.used_until = due;
            self.allow_no_burst(now);
            let mut counts = self.telemetry.counts();
            counts.lod_bytes += bytes;
            counts.lod_messages += 1;
            drop(counts);
            self.reader.unbounded_send(frame).ok();
        }
    }
}
