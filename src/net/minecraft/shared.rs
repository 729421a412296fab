//! What the connections of one gateway have in common.

use std::sync::Arc;

use super::Settings;
use super::clients::Clients;
use super::commands::Commands;
use super::figures::Counters;
use super::hooks::Hooks;
use super::spawn::Spawns;
use super::tables::Registries;
use super::view::{ChunkPackets, EntityNumbers, Looks};
use crate::Engine;

pub(super) struct Shared {
    pub(super) engine: Engine,
    pub(super) settings: Settings,
    pub(super) hooks: Arc<dyn Hooks>,
    pub(super) commands: Commands,
    pub(super) clients: Clients,
    pub(super) counters: Arc<Counters>,
    pub(super) spawns: Arc<Spawns>,
    pub(super) registries: Registries,
    pub(super) looks: Arc<Looks>,
    pub(super) chunks: ChunkPackets,
    pub(super) numbers: Arc<EntityNumbers>,
}
