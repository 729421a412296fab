//! The packets that a client sends.

use super::reader::{Fault, Reader};
use crate::{BlockPos, Face, Facing, Position, Vector};

const MAX_STRING: usize = 32_767;
const MAX_CHAT: usize = 256;
/// The highest id that a playing client has.
const LAST_PLAY_ID: i32 = 0x39;

/// What the protocol calls a connection's state. Each has its own packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Handshake,
    Status,
    Login,
    Configuration,
    Play,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClientSettings {
    pub(crate) view_distance: u8,
    pub(crate) skin_parts: u8,
    pub(crate) is_left_handed: bool,
}

/// What the packet for digging may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dig {
    Start,
    Finish,
    DropStack,
    DropOne,
    SwapHands,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Incoming {
    Handshake {
        version: i32,
        next: Phase,
    },
    StatusRequest,
    Ping(i64),
    LoginStart(String),
    EncryptionResponse {
        secret: Vec<u8>,
        token: Vec<u8>,
    },
    /// `None` if the client does not know the channel.
    PluginResponse(Option<Vec<u8>>),
    LoginAcknowledged,
    Settings(ClientSettings),
    /// Whether the game's own data is among them.
    KnownPacks(bool),
    ConfigurationFinished,
    KeepAlive(i64),
    ConfirmTeleport(i32),
    Move(Option<Position>, Option<Facing>),
    Flying(bool),
    Sneaking(bool),
    Sprinting(bool),
    /// With the chunks a tick that the client wants.
    BatchReceived(f32),
    Chat(String),
    Command(String),
    Complete {
        id: i32,
        text: String,
    },
    Dig {
        action: Dig,
        pos: BlockPos,
        sequence: i32,
    },
    UseBlock {
        is_off_hand: bool,
        pos: BlockPos,
        face: Face,
        cursor: Vector,
        sequence: i32,
    },
    UseItem {
        is_off_hand: bool,
        facing: Facing,
        sequence: i32,
    },
    Attack(i32),
    Swing {
        is_off_hand: bool,
    },
    SelectSlot(i16),
    /// With the item's number and count.
    SetSlot(i16, Option<(usize, usize)>),
    ClickSlot,
    WriteSign {
        pos: BlockPos,
        lines: Vec<String>,
    },
    Respawn,
    /// The answer to a ping of ours.
    Pong(i32),
    /// A channel of a mod's or a plugin's, and what is sent on it.
    Payload(String, Vec<u8>),
    /// One that needs no answer.
    Other,
}

impl Incoming {
    /// Fields that are of no use are not read, so they may be missing.
    pub(super) fn parse(phase: Phase, body: &[u8]) -> Result<Self, Fault> {
        let mut fields = Reader(body);
        Ok(match (phase, fields.var_int()?) {
            (Phase::Handshake, 0x00) => handshake(fields)?,
            (Phase::Status, 0x00) => Self::StatusRequest,
            (Phase::Status, 0x01) | (Phase::Play, 0x21) => Self::Ping(fields.long()?),
            // A name that is too long deserves the message that says what a name is.
            (Phase::Login, 0x00) => Self::LoginStart(fields.string(MAX_CHAT)?.to_owned()),
            (Phase::Login, 0x01) => Self::EncryptionResponse {
                secret: fields.sized(512)?.to_vec(),
                token: fields.sized(512)?.to_vec(),
            },
            (Phase::Login, 0x02) => {
                fields.var_int()?;
                Self::PluginResponse(fields.bool()?.then(|| fields.0.to_vec()))
            }
            (Phase::Login, 0x03) => Self::LoginAcknowledged,
            (Phase::Configuration, 0x00) | (Phase::Play, 0x0a) => settings(fields)?,
            (Phase::Configuration, 0x03) => Self::ConfigurationFinished,
            (Phase::Configuration, 0x07) => known_packs(fields)?,
            (Phase::Configuration, 0x01..=0x06) => Self::Other,
            (Phase::Play, id @ 0..=LAST_PLAY_ID) => play(id, fields)?,
            _ => return Err(Fault::Malformed("there is no packet with its id")),
        })
    }
}

fn handshake(mut fields: Reader<'_>) -> Result<Incoming, Fault> {
    let version = fields.var_int()?;
    // Proxies and mod loaders add to the host's name.
    fields.string(MAX_STRING)?;
    fields.short()?;
    let next = match fields.var_int()? {
        1 => Phase::Status,
        2 | 3 => Phase::Login,
        _ => return Err(Fault::Malformed("it asks for neither the status nor a login")),
    };
    Ok(Incoming::Handshake { version, next })
}

fn settings(mut fields: Reader<'_>) -> Result<Incoming, Fault> {
    fields.string(MAX_CHAT)?;
    let [view_distance, _chat_mode, _has_colours, skin_parts, main_hand] = fields.array()?;
    let is_left_handed = main_hand == 0;
    Ok(Incoming::Settings(ClientSettings { view_distance, skin_parts, is_left_handed }))
}

fn known_packs(mut fields: Reader<'_>) -> Result<Incoming, Fault> {
    let mut has_core = false;
    for _ in 0..fields.count(64)? {
        let pack = (fields.string(MAX_CHAT)?, fields.string(MAX_CHAT)?, fields.string(MAX_CHAT)?);
        has_core |= matches!(pack, ("minecraft", "core", "1.21.1" | "1.21"));
    }
    Ok(Incoming::KnownPacks(has_core))
}

fn play(id: i32, mut fields: Reader<'_>) -> Result<Incoming, Fault> {
    let fields = &mut fields;
    Ok(match id {
        0x00 => Incoming::ConfirmTeleport(fields.var_int()?),
        0x04 | 0x05 => Incoming::Command(fields.string(MAX_STRING)?.to_owned()),
        0x06 => Incoming::Chat(fields.string(MAX_CHAT)?.to_owned()),
        // The game sends NaN or infinity when a batch has taken it no time.
        0x08 => Incoming::BatchReceived(f32::from_be_bytes(fields.array()?)),
        0x09 if fields.var_int()? == 0 => Incoming::Respawn,
        0x0b => {
            Incoming::Complete { id: fields.var_int()?, text: fields.string(MAX_STRING)?.into() }
        }
        0x0e => Incoming::ClickSlot,
        0x12 => Incoming::Payload(fields.string(MAX_STRING)?.to_owned(), fields.0.to_vec()),
        0x16 => match (fields.var_int()?, fields.var_int()?) {
            (target, 1) => Incoming::Attack(target),
            _ => Incoming::Other,
        },
        0x18 => Incoming::KeepAlive(fields.long()?),
        0x1a => Incoming::Move(Some(fields.position()?), None),
        0x1b => Incoming::Move(Some(fields.position()?), Some(fields.facing()?)),
        0x1c => Incoming::Move(None, Some(fields.facing()?)),
        0x23 => Incoming::Flying(fields.byte()? & 2 != 0),
        0x24 => dig(fields)?,
        0x25 => match (fields.var_int()?, fields.var_int()?) {
            (_, action @ (0 | 1)) => Incoming::Sneaking(action == 0),
            (_, action @ (3 | 4)) => Incoming::Sprinting(action == 3),
            _ => Incoming::Other,
        },
        0x27 => Incoming::Pong(i32::from_be_bytes(fields.array()?)),
        0x2f => Incoming::SelectSlot(fields.short()?),
        0x32 => Incoming::SetSlot(fields.short()?, item(fields)?),
        0x35 => {
            let pos = fields.block_pos()?;
            fields.bool()?;
            let lines = (0..4).map(|_| fields.string(384).map(str::to_owned));
            Incoming::WriteSign { pos, lines: lines.collect::<Result<_, _>>()? }
        }
        0x36 => Incoming::Swing { is_off_hand: fields.var_int()? == 1 },
        0x38 => use_block(fields)?,
        0x39 => Incoming::UseItem {
            is_off_hand: fields.var_int()? == 1,
            sequence: fields.var_int()?,
            facing: fields.facing()?,
        },
        _ => Incoming::Other,
    })
}

fn dig(fields: &mut Reader<'_>) -> Result<Incoming, Fault> {
    let action = match fields.var_int()? {
        0 => Dig::Start,
        2 => Dig::Finish,
        3 => Dig::DropStack,
        4 => Dig::DropOne,
        6 => Dig::SwapHands,
        _ => Dig::Other,
    };
    let pos = fields.block_pos()?;
    fields.byte()?;
    Ok(Incoming::Dig { action, pos, sequence: fields.var_int()? })
}

fn use_block(fields: &mut Reader<'_>) -> Result<Incoming, Fault> {
    let is_off_hand = fields.var_int()? == 1;
    let pos = fields.block_pos()?;
    let face = fields.face()?;
    let mut part = || fields.float().map(|it| f64::from(it.clamp(0.0, 1.0)));
    let cursor = Vector::new(part()?, part()?, part()?);
    fields.bool()?;
    Ok(Incoming::UseBlock { is_off_hand, pos, face, cursor, sequence: fields.var_int()? })
}

/// Its components have no length, and are left unread.
fn item(fields: &mut Reader<'_>) -> Result<Option<(usize, usize)>, Fault> {
    match fields.var_int()? {
        ..=0 => Ok(None),
        count => Ok(Some((fields.count(usize::MAX)?, count as usize))),
    }
}
