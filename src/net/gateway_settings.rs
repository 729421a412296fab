//! What an operator sets for the gateway. Scenarios read it whether or not the gateway is built.
#![cfg_attr(not(feature = "minecraft"), allow(unreachable_pub))]

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How the gateway learns who a client is.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Auth {
    /// It takes the client's word.
    #[default]
    Offline,
    /// It encrypts the connection, and asks the session service.
    Online,
    /// It takes the word of a Velocity proxy that has this secret.
    Velocity(String),
}

impl std::fmt::Debug for Auth {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Offline => "Offline",
            Self::Online => "Online",
            Self::Velocity(_) => "Velocity(..)",
        })
    }
}

/// What a player may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GameMode {
    /// Walks, digs for a while, and places what is in hand. Drops, costs and damage are up to a
    /// game's own rules: the gateway has none.
    Survival = 0,
    /// Flies, takes any item, and breaks and places at once.
    #[default]
    Creative = 1,
    /// Walks and opens doors, and cannot edit.
    Adventure = 2,
    /// Flies unseen through everything, and touches nothing.
    Spectator = 3,
}

impl GameMode {
    /// Those that need no rules of a game's own, by name.
    pub(crate) const USUAL: [(&str, Self); 3] = [
        ("creative", Self::Creative),
        ("adventure", Self::Adventure),
        ("spectator", Self::Spectator),
    ];
}

/// The gateway's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How it learns who a client is. The default is offline.
    pub auth: Auth,
    /// The mode of those who join for the first time.
    pub game_mode: GameMode,
    /// How many clients may play at once. The default is 1,000.
    pub max_players: u32,
    /// What the server list shows.
    pub motd: String,
    /// Packets of at least this many bytes are compressed. The default is 256.
    pub compression_threshold: Option<u32>,
    /// The names or UUIDs of those who may join, besides operators. Empty lets anyone in.
    pub allow: Vec<String>,
    /// The names or UUIDs of those who may use every command.
    pub operators: Vec<String>,
    /// The x and z near which new players appear.
    pub spawn: Option<(i32, i32)>,
    /// The most chunks that a client sees in each direction, from 2 to 31. The default is 10.
    pub view_distance: u32,
    /// Whom online mode asks. The default is Mojang's service.
    pub session_server: String,
    /// How long a client may take from connecting to playing. The default is 30 s.
    pub login_timeout: Duration,
    /// How long it may take to answer a keep-alive. The default is 30 s.
    pub timeout: Duration,
    /// `None` is 16, and no limit for loopback or behind Velocity.
    pub max_connections_per_address: Option<u32>,
    /// Whether clients that have the mod Voxy World Gen V2 get distant terrain. The default is true.
    /// The gateway then sets [`Builder::distant_chunks`](crate::Builder::distant_chunks).
    pub voxy: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            auth: Auth::default(),
            game_mode: GameMode::default(),
            max_players: 1000,
            motd: "A chunkloom server".to_owned(),
            compression_threshold: Some(256),
            allow: Vec::new(),
            operators: Vec::new(),
            spawn: None,
            view_distance: 10,
            session_server: "https://sessionserver.mojang.com".to_owned(),
            login_timeout: Duration::from_secs(30),
            timeout: Duration::from_secs(30),
            max_connections_per_address: None,
            voxy: true,
        }
    }
}

/// A client gets one ring of chunks less than the engine loads, so that their light is exact.
pub(crate) const VIEW_DISTANCES: std::ops::RangeInclusive<u32> = 2..=31;
pub(crate) const MAX_COMPRESSION_THRESHOLD: u32 = 1 << 20;
pub(crate) const MAX_MOTD_CHARS: usize = 1000;
pub(crate) const NAME_RULE: &str = "a name has 1 to 16 letters, digits, `_`, `.` and `-`";

pub(crate) fn is_name(text: &str) -> bool {
    (1..=16).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// Whether `text` may stand in `allow` or `operators`.
pub(crate) fn is_name_or_uuid(text: &str) -> bool {
    is_name(text) || uuid::Uuid::try_parse(text).is_ok()
}
