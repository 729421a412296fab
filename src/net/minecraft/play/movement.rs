//! Where a client says that its player is, and whether that can be.

use std::time::Instant;

use super::allowance::Allowance;
use crate::net::minecraft::GameMode;
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;
use crate::{BoundingBox, ChunkPos, ClientMove, Context, Entity, Facing, Pose, Position, Vector};

/// The game's own limit for one packet.
const MAX_STEP_BLOCKS: f64 = 10.0;
/// The moves of a connection that has stalled for this long may come at once.
const BURST_SECONDS: f64 = 4.0;
/// A path is checked at this height above the feet, which clears a stair and passes under a trapdoor.
const KNEE: Vector = Vector::new(0.0, 0.55, 0.0);

/// Blocks a second, sideways and upwards, with room to spare.
fn top_speed(mode: GameMode) -> f64 {
    match mode {
        GameMode::Creative => 70.0,
        GameMode::Spectator => 130.0,
        _ => 16.0,
    }
}

/// A client that is put where it has no chunk yet falls, and would end up inside the ground.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Footing {
    Firm,
    Awaited,
    /// It has begun to fall, and must be put back once it has the chunk.
    Lost,
}

pub(super) struct Movement {
    /// The last that was accepted. `None` until the engine has placed the player.
    pub(super) pose: Option<Pose>,
    /// That of the engine's last correction.
    sequence: u32,
    teleports: i32,
    is_confirmed: bool,
    footing: Footing,
    distance: Allowance,
    /// The places since the last check for walls, in a mode that has one.
    path: Option<Vec<Position>>,
}

impl Movement {
    pub(super) fn new(mode: GameMode, now: Instant) -> Self {
        let distance = Allowance::new(0.0, top_speed(mode) * BURST_SECONDS, now);
        let mut new = Self {
            pose: None,
            sequence: 0,
            teleports: 0,
            is_confirmed: false,
            footing: Footing::Awaited,
            distance,
            path: None,
        };
        new.set_mode(mode);
        new
    }

    /// A creative player could break any wall, so their path is not worth checking.
    pub(super) fn set_mode(&mut self, mode: GameMode) {
        self.distance.set_rate(top_speed(mode), top_speed(mode) * BURST_SECONDS);
        self.path = matches!(mode, GameMode::Adventure | GameMode::Survival).then(Vec::new);
    }

    pub(super) fn correct(&mut self, sequence: u32, pose: Pose, out: &mut Frames) {
        self.sequence = sequence;
        self.pose = Some(pose);
        self.take_path();
        self.footing = Footing::Awaited;
        self.put_back(out);
    }

    pub(super) fn put_back(&mut self, out: &mut Frames) {
        let Some(Pose { position, facing }) = self.pose else { return };
        self.teleports = self.teleports.wrapping_add(1);
        self.is_confirmed = false;
        out.packet(play::POSITION, |it| {
            it.position(position)
                .float(facing.yaw)
                .float(facing.pitch)
                .byte(0)
                .var_int(self.teleports)
        });
    }

    /// `has_chunk` says whether the client has a chunk.
    pub(super) fn check_footing(&mut self, has_chunk: impl Fn(ChunkPos) -> bool, out: &mut Frames) {
        if self.footing != Footing::Firm
            && self.pose.is_some_and(|pose| has_chunk(pose.position.chunk()))
            && std::mem::replace(&mut self.footing, Footing::Firm) == Footing::Lost
        {
            self.put_back(out);
        }
    }

    pub(super) fn confirm(&mut self, teleport: i32) {
        self.is_confirmed |= teleport == self.teleports;
    }

    /// Returns what the engine is to be told. A move that cannot be is undone.
    pub(super) fn follow(
        &mut self,
        (position, facing): (Option<Position>, Option<Facing>),
        now: Instant,
        out: &mut Frames,
    ) -> Option<ClientMove> {
        let old = self.pose.filter(|_| self.is_confirmed)?;
        let (position, facing) = (position.unwrap_or(old.position), facing.unwrap_or(old.facing));
        if self.footing != Footing::Firm && position.y < old.position.y {
            self.footing = Footing::Lost;
            return None;
        }
        let step = position - old.position;
        let is_possible = position.is_in_bounds()
            && step.length() <= MAX_STEP_BLOCKS
            && self.distance.take(Vector { y: step.y.max(0.0), ..step }.length(), now);
        if !is_possible {
            self.put_back(out);
            return None;
        }
        if let Some(path) = self.path.as_mut().filter(|_| position != old.position) {
            path.extend(path.is_empty().then_some(old.position));
            path.push(position);
        }
        let new = Pose { position, facing };
        self.pose = Some(new);
        (new != old).then_some(ClientMove {
            sequence: self.sequence,
            position,
            facing,
            velocity: Vector::ZERO,
        })
    }

    pub(super) fn take_path(&mut self) -> Vec<Position> {
        self.path.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Puts a player back in front of the first wall that `path` goes through. One who is in a wall
/// already may walk out of it.
pub(super) fn stop_at_walls(path: &[Position], player: &mut Entity, context: &Context<'_>) {
    let is_blocked = |step: &&[Position]| {
        let (from, to) = (step[0] + KNEE, step[1] + KNEE);
        matches!(context.raycast(from, to), Ok(Some(_)))
            && context
                .collisions(BoundingBox::standing(from, 0.01, 0.01))
                .is_some_and(|it| it.is_empty())
    };
    if let Some(step) = path.windows(2).find(is_blocked) {
        player.set_position(step[0]);
        player.set_velocity(Vector::ZERO);
    }
}
