//! The world as packets. What is here is made once, for all clients who see it.

mod block_entities;
mod cache;
mod chunk;
mod light;
mod looks;
mod moves;
mod numbers;
mod section;
mod voxy;

pub(super) use self::block_entities::{client_fields, sign_with};
pub(super) use self::cache::{ChunkJob, ChunkPackets, ChunkPart};
pub(super) use self::looks::{EntityLook, Looks};
pub(super) use self::moves::{EncodedMoves, angle, shown_pose, write_move, write_teleport};
pub(super) use self::numbers::{EntityNumber, EntityNumbers};
pub(super) use self::voxy::{LOD_CHANNEL, VoxyChunk};
