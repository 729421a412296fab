//! Distant terrain for a client that has the mod Voxy World Gen V2.
//!
//! The mod has no flow control, and drops what its queue cannot hold. So it is sent no more than it
//! takes in. Pings between the payloads tell how much is still on its way, in front of play.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use futures_util::FutureExt;

use super::allowance::Allowance;
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::view::{LOD_CHANNEL, VoxyChunk};
use crate::{ChunkPos, Dimension, DistantChunk, DistantChunks, Engine};

const REGISTER: &str = "minecraft:register";
const UNREGISTER: &str = "minecraft:unregister";
const HANDSHAKE: &str = "voxyworldgenv2:handshake";
const HANDSHAKE_ACK: &str = "voxyworldgenv2:handshake_ack";
/// True, and version 1.
const GREETING: &[u8] = &[1, 1];

/// The mod takes 96 in a tick. A burst fills a quarter of its queue at most.
const SECTIONS_PER_SECOND: f64 = 1920.0;
const BURST_SECTIONS: f64 = 2048.0;
/// How much may be on its way. That is enough for the mod's rate at a ping of 150 ms.
const WINDOW_BYTES: u64 = 128 << 10;
/// The wait before an engine that has too many clients of distant terrain is asked again.
const RETRY_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    NoMod,
    Registered,
    Greeted,
    Ready,
}

pub(super) struct Voxy {
    stage: Stage,
    stream: Option<DistantChunks>,
    next_try: Instant,
    pace: Allowance,
    /// Whether the client may be sent more, as of the last poll.
    has_room: bool,
    sent_bytes: u64,
    /// What `sent_bytes` was at each ping that is not answered.
    pings: VecDeque<u64>,
    /// The same for the last that is. A bot may never answer, and is then held back only by its socket.
    arrived_bytes: Option<u64>,
}

impl Voxy {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            stage: Stage::NoMod,
            stream: None,
            next_try: now,
            pace: Allowance::new(SECTIONS_PER_SECOND, BURST_SECTIONS, now),
            has_room: false,
            sent_bytes: 0,
            pings: VecDeque::new(),
            arrived_bytes: None,
        }
    }

    pub(super) fn hear(&mut self, channel: &str, data: &[u8]) {
        let names_lod = || data.split(|byte| *byte == 0).any(|it| it == LOD_CHANNEL.as_bytes());
        match (channel, self.stage) {
            (REGISTER, Stage::NoMod) if names_lod() => self.stage = Stage::Registered,
            (HANDSHAKE_ACK, Stage::Greeted) if data == GREETING => self.stage = Stage::Ready,
            (UNREGISTER, _) if names_lod() => {
                self.stage = Stage::NoMod;
                self.start_afresh();
            }
            _ => {}
        }
    }

    pub(super) fn note_pong(&mut self, id: i32) {
        if let Some(bytes) = self.pings.pop_front_if(|bytes| *bytes as i32 == id) {
            self.arrived_bytes = Some(bytes);
        }
    }

    /// The mod drops what is for another dimension than its own.
    pub(super) fn start_afresh(&mut self) {
        self.stream = None;
    }

    /// `place` is `None` between two dimensions. Unless `is_quiet`, nearer things wait to be sent.
    pub(super) fn poll(
        &mut self,
        (engine, place): (&Engine, Option<(&Dimension, ChunkPos)>),
        is_quiet: bool,
        now: Instant,
        out: &mut Frames,
    ) {
        if self.stage == Stage::Registered {
            self.stage = Stage::Greeted;
            // NeoForge sends nothing on a channel that the server has not registered.
            out.packet(play::PAYLOAD, |it| it.string(REGISTER).bytes(HANDSHAKE_ACK.as_bytes()));
            if self.pings.is_empty() {
                self.ping(out);
            }
            out.packet(play::PAYLOAD, |it| it.string(HANDSHAKE).bytes(GREETING));
        }
        match (&self.stream, place.filter(|_| self.stage == Stage::Ready)) {
            (Some(stream), Some((_, center))) => drop(stream.move_to(center)),
            (None, Some((dimension, center))) if now >= self.next_try => {
                self.stream = engine.distant_chunks(dimension, center).ok();
            }
            _ => {}
        }
        let end = out.len() + WINDOW_BYTES as usize / 2;
        loop {
            let is_open = self.arrived_bytes.is_none_or(|it| self.sent_bytes - it < WINDOW_BYTES);
            // Only an answer opens it again, so one must be asked for that covers all.
            if !is_open && self.pings.back() != Some(&self.sent_bytes) {
                self.ping(out);
            }
            self.has_room =
                self.stream.is_some() && is_quiet && is_open && self.pace.take(0.0, now);
            match self.next().now_or_never() {
                Some(next) => self.send(next, now, out),
                None => return,
            }
            if out.len() >= end {
                return;
            }
        }
    }

    /// It waits for as long as the client has no room, and loses nothing if it is cancelled.
    pub(super) async fn next(&mut self) -> Option<DistantChunk> {
        match &mut self.stream {
            Some(stream) if self.has_room => stream.next().await,
            _ => std::future::pending().await,
        }
    }

    /// Takes what [`Self::next`] has given.
    pub(super) fn send(&mut self, next: Option<DistantChunk>, now: Instant, out: &mut Frames) {
        let Some(chunk) =
            next.as_ref().and_then(|it| VoxyChunk::of(it.bytes(), it.is_replacement()))
        else {
            self.stream = None;
            self.next_try = now + RETRY_AFTER;
            return;
        };
        out.extend(chunk.frames);
        self.pace.overdraw(chunk.sections as f64);
        self.sent_bytes += chunk.frames.len() as u64;
        if let Some(arrived) = self.arrived_bytes
            && self.sent_bytes - self.pings.back().unwrap_or(&arrived) >= WINDOW_BYTES / 2
        {
            self.ping(out);
        }
    }

    fn ping(&mut self, out: &mut Frames) {
        self.pings.push_back(self.sent_bytes);
        out.packet(play::PING, |it| it.int(self.sent_bytes as i32));
    }
}
