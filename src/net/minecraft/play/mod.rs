//! One playing client, as a state machine with no I/O and no clock. Packets and the engine's
//! updates go in; frames, calls on the player and requests come out.

mod allowance;
mod chunks;
mod clicks;
mod entities;
mod inputs;
mod keep_alive;
mod movement;
mod own;
mod sky;
mod tab_list;
mod updates;
mod voxy;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use self::allowance::Allowance;
use self::chunks::ChunkSender;
use self::entities::Entities;
use self::keep_alive::KeepAlive;
use self::movement::Movement;
use self::sky::Sky;
use self::tab_list::TabList;
use self::voxy::Voxy;
use super::avatar::{Appearance, Avatar, OwnState};
use super::clients::{Client, Slot};
use super::ending::Ending;
use super::protocol::ids::play;
use super::protocol::{ClientSettings, Frames};
use super::shared::Shared;
use super::view::{ChunkJob, EntityNumber};
use super::{GameMode, Settings};
use crate::{
    BlockPos, Context, Dimension, DistantChunk, Entity, HeightRange, Player, TaskHandle, UpdateRun,
};

/// With more than this unwritten, a client gets no distant terrain.
const DISTANT_BACKLOG_BYTES: usize = 64 << 10;
/// With more than this, it gets no more chunks.
const CHUNK_BACKLOG_BYTES: usize = 512 << 10;
/// With more than this, it is not sent moves until it is below half of the limit for chunks again.
const MOVE_BACKLOG_BYTES: usize = 768 << 10;
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// Of one client, waiting for a region that is slow or hung.
const MAX_TASKS: usize = 4096;

/// Work that waits for the engine. A client's requests are served one after another.
pub(super) enum Request {
    Command(String),
    /// The player has fallen out of the world.
    Rescue(Dimension),
}

pub(super) struct Session {
    shared: Arc<Shared>,
    slot: Arc<Slot>,
    player: Player,
    number: Arc<EntityNumber>,
    /// `None` until the client has been sent its first.
    world: Option<(Dimension, HeightRange)>,
    /// Updates wait until a tick has told of the player, since the first packet needs the stored game mode.
    first_updates: Option<Vec<UpdateRun>>,
    own: OwnState,
    appearance: Appearance,
    movement: Movement,
    chunks: ChunkSender,
    entities: Entities,
    tab_list: TabList,
    sky: Sky,
    /// Those that have not ended, each with the sequence of the click that it is for.
    tasks: VecDeque<(TaskHandle<()>, Option<i32>)>,
    /// The last click that has been dealt with, until the client is told.
    acknowledged: Option<i32>,
    pub(super) requests: VecDeque<Request>,
    packets: Allowance,
    chat: Allowance,
    has_swung: bool,
    is_falling_out: bool,
    open_sign: Option<BlockPos>,
    keep_alive: KeepAlive,
    voxy: Voxy,
}

/// The view distance that the engine is given for a client that wants `wanted`.
pub(super) fn engine_view_distance(wanted: u8, settings: &Settings) -> u32 {
    u32::from(wanted).clamp(2, settings.view_distance) + 1
}

impl Session {
    pub(super) fn new(
        shared: Arc<Shared>,
        (slot, player): (Arc<Slot>, Player),
        client: ClientSettings,
        now: Instant,
    ) -> Self {
        let number = shared.numbers.of(player.id());
        number.mark_as_client();
        let mode = shared.settings.game_mode;
        let hooks = shared.hooks.clone();
        let mut session = Self {
            shared,
            slot,
            player,
            number,
            world: None,
            first_updates: Some(Vec::new()),
            own: OwnState { game_mode: Some(mode), ..OwnState::default() },
            appearance: Appearance::default(),
            movement: Movement::new(mode, now),
            chunks: ChunkSender::new(now),
            entities: Entities::default(),
            tab_list: TabList::default(),
            sky: Sky::default(),
            tasks: VecDeque::new(),
            acknowledged: None,
            requests: VecDeque::new(),
            packets: Allowance::new(500.0, 2000.0, now),
            chat: Allowance::new(1.0, 10.0, now),
            has_swung: false,
            is_falling_out: false,
            open_sign: None,
            keep_alive: KeepAlive::new(now),
            voxy: Voxy::new(now),
        };
        session.run(None, move |player, _| {
            let mut avatar = Avatar::of(player);
            let ClientSettings { skin_parts, is_left_handed, .. } = client;
            *avatar.appearance() =
                Appearance { skin_parts, is_left_handed, ..Appearance::default() };
            avatar.set_game_mode(avatar.game_mode().unwrap_or(mode));
        });
        session.run(None, move |player, context| hooks.on_join(player, context));
        session
    }

    fn mode(&self) -> GameMode {
        self.own.game_mode.unwrap_or_default()
    }

    /// Sends a task to the player. If it cannot be sent the engine is stopping or overloaded, and a
    /// click is acknowledged along with the next.
    fn run(
        &mut self,
        sequence: Option<i32>,
        task: impl FnOnce(&mut Entity, &mut Context<'_>) + Send + 'static,
    ) {
        self.tasks.extend(self.player.tasks().run(task).ok().map(|handle| (handle, sequence)));
    }

    fn show_in_tab_list(&self) {
        let ping = self.keep_alive.ping.unwrap_or_default();
        self.shared.clients.show(&self.slot.profile, self.mode(), ping);
    }

    pub(super) fn send_message(&self, text: &str, colour: Option<&str>, out: &mut Frames) {
        if self.world.is_some() && !text.is_empty() {
            out.packet(play::SYSTEM_CHAT, |it| it.text(text, colour).bool(false));
        }
    }

    /// Does what is due at `now`, for a client of which `backlog` bytes are unwritten.
    pub(super) fn poll(
        &mut self,
        backlog: usize,
        now: Instant,
        out: &mut Frames,
    ) -> Result<(), Ending> {
        self.keep_alive.poll(self.shared.settings.timeout, now, out)?;
        if backlog > MAX_BACKLOG_BYTES {
            return Err(Ending::Dropped("Your connection is too slow for this server".to_owned()));
        }
        if self.world.is_none() {
            return Ok(());
        }
        self.tab_list.catch_up(&self.shared.clients, out);
        while let Some((mut task, sequence)) = self.tasks.pop_front_if(|(it, _)| it.is_finished()) {
            // The acknowledgement undoes what the client has guessed.
            if let (Some(Err(_)), Some(sequence)) = (task.try_take(), sequence) {
                self.acknowledged = self.acknowledged.max(Some(sequence));
            }
        }
        if backlog > MOVE_BACKLOG_BYTES {
            self.entities.skip_moves();
        } else if backlog < CHUNK_BACKLOG_BYTES / 2 {
            self.entities.resume_moves(out);
        }
        self.chunks.send_batch(CHUNK_BACKLOG_BYTES.saturating_sub(backlog), now, out);
        self.movement.check_footing(|pos| self.chunks.has_arrived(pos), out);
        if let Some(sequence) = self.acknowledged.take_if(|_| !self.chunks.holds_back_changes()) {
            out.packet(play::ACKNOWLEDGE, |it| it.var_int(sequence));
        }
        let place = self.world.as_ref().zip(self.movement.pose);
        let place = place.map(|((dimension, _), pose)| (dimension, pose.position.chunk()));
        let is_quiet = backlog < DISTANT_BACKLOG_BYTES && self.chunks.is_idle();
        self.voxy.poll((&self.shared.engine, place), is_quiet, now, out);
        Ok(())
    }

    /// It loses nothing if it is cancelled.
    pub(super) async fn next_distant(&mut self) -> Option<DistantChunk> {
        self.voxy.next().await
    }

    pub(super) fn send_distant(
        &mut self,
        next: Option<DistantChunk>,
        now: Instant,
        out: &mut Frames,
    ) {
        self.voxy.send(next, now, out);
    }

    pub(super) fn chunk_jobs(&mut self) -> Vec<ChunkJob> {
        self.chunks.jobs()
    }

    pub(super) fn finish_chunk_job(&mut self, job: &ChunkJob, frame: Arc<[u8]>) {
        self.chunks.finish_job(job, frame);
    }

    /// Brings what the gateway's users see of this client up to date.
    pub(super) fn publish(&self, bytes: u64) {
        self.slot.was_served.store(true, std::sync::atomic::Ordering::Relaxed);
        if let Some(Client { dimension, position, ping, bytes: sent, .. }) =
            &mut *self.slot.client.lock()
        {
            *ping = self.keep_alive.ping;
            *sent = bytes;
            if let (Some((now_in, _)), Some(pose)) = (&self.world, self.movement.pose) {
                dimension.clone_from(now_in);
                *position = pose.position;
            }
        }
    }
}
