//! The packets that move entities.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::numbers::{EntityNumber, EntityNumbers};
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;
use crate::{EntityKind, EntityView, Facing, MOB, Pose, Position, SharedMoves, Vector};

/// A shorter step says nothing about where its maker is heading.
const LEAST_STRIDE: f64 = 0.01;

/// In 256ths of a turn.
pub(crate) fn angle(degrees: f32) -> u8 {
    ((degrees % 360.0) * (256.0 / 360.0) + 256.5) as i32 as u8
}

/// In 4,096ths of a block, rounded as the game does.
fn fixed(Position { x, y, z }: Position) -> [i64; 3] {
    [x, y, z].map(|axis| (axis * 4096.0 + 0.5).floor() as i64)
}

/// Every block's top is at a whole sixteenth.
fn is_on_ground(position: Position) -> bool {
    fixed(position)[1] % 256 == 0
}

/// The way that a scripted player or a built-in mob walks. The engine gives them no facing.
fn heading(number: &EntityNumber, now: &EntityView, from: &Pose) -> Option<Facing> {
    let stride = Vector { y: 0.0, ..now.position - from.position };
    let is_unturned = now.facing == Facing::default()
        && !number.is_client()
        && (now.kind == MOB || now.kind == EntityKind::PLAYER);
    let yaw = || (-stride.x as f32).atan2(stride.z as f32).to_degrees();
    (is_unturned && stride.length() >= LEAST_STRIDE).then(|| Facing::new(yaw(), 0.0))
}

pub(crate) fn shown_pose(number: &EntityNumber, now: &EntityView, from: &Pose) -> Pose {
    Pose { position: now.position, facing: heading(number, now, from).unwrap_or(now.facing) }
}

/// For a client that has the entity at `from`. Returns the pose that it has then.
pub(crate) fn write_move(
    out: &mut Frames,
    number: &EntityNumber,
    now: &EntityView,
    from: &Pose,
) -> Pose {
    let heading = heading(number, now, from);
    let pose = Pose { position: now.position, facing: heading.unwrap_or(now.facing) };
    let (old, new) = (fixed(from.position), fixed(now.position));
    let [Ok(x), Ok(y), Ok(z)] = [0, 1, 2].map(|axis| i16::try_from(new[axis] - old[axis])) else {
        write_teleport(out, number.value, pose);
        return pose;
    };
    let (yaw, pitch) = (angle(pose.facing.yaw), angle(pose.facing.pitch));
    let turns_head = heading.is_some() || yaw != angle(from.facing.yaw);
    let turns = turns_head || pitch != angle(from.facing.pitch);
    let (number, on_ground) = (number.value, is_on_ground(now.position));
    match (old != new, turns) {
        (true, true) => out.packet(play::MOVE_AND_TURN, |it| {
            it.var_int(number).short(x).short(y).short(z).bytes(&[yaw, pitch]).bool(on_ground)
        }),
        (true, false) => out
            .packet(play::MOVE, |it| it.var_int(number).short(x).short(y).short(z).bool(on_ground)),
        (false, true) => {
            out.packet(play::TURN, |it| it.var_int(number).bytes(&[yaw, pitch]).bool(on_ground))
        }
        (false, false) => {}
    }
    if turns_head {
        out.packet(play::HEAD, |it| it.var_int(number).byte(yaw));
    }
    pose
}

/// For a client that may have the entity anywhere.
pub(crate) fn write_teleport(out: &mut Frames, number: i32, Pose { position, facing }: Pose) {
    let (yaw, pitch) = (angle(facing.yaw), angle(facing.pitch));
    out.packet(play::TELEPORT_ENTITY, |it| {
        it.var_int(number).position(position).bytes(&[yaw, pitch]).bool(is_on_ground(position))
    });
    out.packet(play::HEAD, |it| it.var_int(number).byte(yaw));
}

/// The frames of a list of moves that many clients are sent parts of.
pub(crate) struct EncodedMoves {
    bytes: Vec<u8>,
    /// Where each move's frames start, and where the last one's end.
    starts: Vec<usize>,
    pub(crate) poses: Vec<(i32, Pose)>,
    /// The places of clients' own moves, by number.
    clients: FxHashMap<i32, usize>,
    /// An entity keeps its number until a client that is behind has heard of it.
    _held: Vec<Arc<EntityNumber>>,
}

impl EncodedMoves {
    pub(crate) fn of(
        moves: &SharedMoves,
        numbers: &Arc<EntityNumbers>,
        threshold: Option<u32>,
    ) -> Arc<Self> {
        moves.derive(Arc::as_ptr(numbers).addr(), || {
            let held: Vec<_> = moves.all().map(|(now, _)| numbers.of(now.id)).collect();
            let mut out = Frames::new(threshold);
            let mut starts = vec![0];
            let mut poses = Vec::with_capacity(held.len());
            for ((now, from), number) in moves.all().zip(&held) {
                poses.push((number.value, write_move(&mut out, number, now, from)));
                starts.push(out.len());
            }
            let clients = held.iter().zip(0..).filter(|(number, _)| number.is_client());
            let clients = clients.map(|(number, place)| (number.value, place)).collect();
            Self { bytes: out.into_bytes(), starts, poses, clients, _held: held }
        })
    }

    /// Adds `part` of the moves to `out`, without that of the client whose number is `own`.
    pub(crate) fn copy(&self, part: Range<usize>, own: i32, out: &mut Frames) {
        let mut copy =
            |from: usize, to| out.extend(&self.bytes[self.starts[from]..self.starts[to]]);
        match self.clients.get(&own).filter(|place| part.contains(place)) {
            Some(own) => {
                copy(part.start, *own);
                copy(own + 1, part.end);
            }
            None => copy(part.start, part.end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_wrap_both_ways() {
        assert_eq!([0.0, 90.0, -90.0, 359.9, -359.0, 810.0].map(angle), [0, 64, 192, 0, 1, 64]);
    }
}
