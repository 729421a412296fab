//! The ids of the packets that a client is sent.

pub(in crate::net::minecraft) mod status {
    pub(crate) const RESPONSE: u8 = 0x00;
    pub(crate) const PONG: u8 = 0x01;
}

pub(in crate::net::minecraft) mod login {
    pub(crate) const DISCONNECT: u8 = 0x00;
    pub(crate) const ENCRYPTION_REQUEST: u8 = 0x01;
    pub(crate) const SUCCESS: u8 = 0x02;
    pub(crate) const SET_COMPRESSION: u8 = 0x03;
    pub(crate) const PLUGIN_REQUEST: u8 = 0x04;
}

pub(in crate::net::minecraft) mod configuration {
    pub(crate) const PAYLOAD: u8 = 0x01;
    pub(crate) const DISCONNECT: u8 = 0x02;
    pub(crate) const FINISH: u8 = 0x03;
    pub(crate) const REGISTRY: u8 = 0x07;
    pub(crate) const FEATURE_FLAGS: u8 = 0x0c;
    pub(crate) const TAGS: u8 = 0x0d;
    pub(crate) const KNOWN_PACKS: u8 = 0x0e;
}

pub(in crate::net::minecraft) mod play {
    pub(crate) const SPAWN_ENTITY: u8 = 0x01;
    pub(crate) const ANIMATION: u8 = 0x03;
    pub(crate) const ACKNOWLEDGE: u8 = 0x05;
    pub(crate) const BLOCK_ENTITY: u8 = 0x07;
    pub(crate) const BLOCK: u8 = 0x09;
    pub(crate) const BATCH_FINISHED: u8 = 0x0c;
    pub(crate) const BATCH_START: u8 = 0x0d;
    pub(crate) const SUGGESTIONS: u8 = 0x10;
    pub(crate) const COMMANDS: u8 = 0x11;
    pub(crate) const INVENTORY: u8 = 0x13;
    pub(crate) const PAYLOAD: u8 = 0x19;
    pub(crate) const DISCONNECT: u8 = 0x1d;
    pub(crate) const ENTITY_EVENT: u8 = 0x1f;
    pub(crate) const UNLOAD_CHUNK: u8 = 0x21;
    pub(crate) const GAME_EVENT: u8 = 0x22;
    pub(crate) const HURT: u8 = 0x24;
    pub(crate) const KEEP_ALIVE: u8 = 0x26;
    pub(crate) const CHUNK: u8 = 0x27;
    pub(crate) const WORLD_EVENT: u8 = 0x28;
    pub(crate) const LIGHT: u8 = 0x2a;
    pub(crate) const LOGIN: u8 = 0x2b;
    pub(crate) const MOVE: u8 = 0x2e;
    pub(crate) const MOVE_AND_TURN: u8 = 0x2f;
    pub(crate) const TURN: u8 = 0x30;
    pub(crate) const SIGN_EDITOR: u8 = 0x34;
    pub(crate) const PING: u8 = 0x35;
    pub(crate) const PONG: u8 = 0x36;
    pub(crate) const ABILITIES: u8 = 0x38;
    pub(crate) const PLAYER_REMOVE: u8 = 0x3d;
    pub(crate) const PLAYER_INFO: u8 = 0x3e;
    pub(crate) const POSITION: u8 = 0x40;
    pub(crate) const REMOVE_ENTITIES: u8 = 0x42;
    pub(crate) const RESPAWN: u8 = 0x47;
    pub(crate) const HEAD: u8 = 0x48;
    pub(crate) const HELD_SLOT: u8 = 0x53;
    pub(crate) const CENTER_CHUNK: u8 = 0x54;
    pub(crate) const SPAWN_POINT: u8 = 0x56;
    pub(crate) const METADATA: u8 = 0x58;
    pub(crate) const VELOCITY: u8 = 0x5a;
    pub(crate) const EQUIPMENT: u8 = 0x5b;
    pub(crate) const HEALTH: u8 = 0x5d;
    pub(crate) const TIME: u8 = 0x64;
    pub(crate) const SYSTEM_CHAT: u8 = 0x6c;
    pub(crate) const TELEPORT_ENTITY: u8 = 0x70;
}
