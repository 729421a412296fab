//! Sets a gateway up.

use std::sync::Arc;

use tokio::sync::watch;

use super::Client;
use super::avatar::{Appearance, OwnState};
use super::clients::Clients;
use super::commands::{Command, Commands};
use super::figures::Counters;
use super::hooks::Hooks;
use super::login::SessionService;
use super::server::{Listener, Server};
use super::shared::Shared;
use super::spawn::Spawns;
use super::tables::Registries;
use super::view::{ChunkPackets, Looks, VoxyChunk};
use super::{Auth, Settings};
use crate::engine::Connection;
use crate::net::gateway_settings::{
    MAX_COMPRESSION_THRESHOLD, MAX_MOTD_CHARS, NAME_RULE, VIEW_DISTANCES, is_name_or_uuid,
};
use crate::{Audience, BlockPos, BlockState, Builder, EntityKind, Error};

/// Some 400 players who all see each other move. It is about 45 MB a second.
const ENTITY_UPDATES_PER_TICK: usize = 160_000;
/// The game's client is slow with this many in sight.
const ENTITIES_PER_CLIENT: usize = 1200;

/// Sets up a [`Server`], and the engine that it lets clients into. Mistakes are reported by [`Self::start`].
#[must_use]
pub struct Gateway {
    settings: Settings,
    hooks: Arc<dyn Hooks>,
    commands: Vec<Command>,
    looks: Result<Looks, Error>,
}

impl Gateway {
    /// A gateway with the built-in commands, and no hooks.
    pub fn new(settings: Settings) -> Self {
        Self { settings, hooks: Arc::new(()), commands: Vec::new(), looks: Looks::new() }
    }

    /// Gives a game its say, in place of any earlier hooks.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks = Arc::new(hooks);
        self
    }

    /// Adds a command, in place of any other of its name.
    pub fn command(mut self, command: Command) -> Self {
        self.commands.push(command);
        self
    }

    /// Shows one state of a block as one of Minecraft's: `"furnace[lit=true]"`.
    pub fn block_look(self, state: BlockState, shown: &str) -> Self {
        self.look(|looks| looks.add_block(state, shown))
    }

    /// Shows the entities of `kind` as one of Minecraft's: `"zombie"`. The default is an armour stand.
    pub fn entity_look(self, kind: EntityKind, shown: &str) -> Self {
        self.look(|looks| looks.add_entity(kind, shown))
    }

    /// Shows the entities of `kind` as an item that lies on the ground: `"gold_nugget"`.
    pub fn item_look(self, kind: EntityKind, item: &str) -> Self {
        self.look(|looks| looks.add_item(kind, item))
    }

    fn look(mut self, add: impl FnOnce(&mut Looks) -> Result<(), Error>) -> Self {
        self.looks = self.looks.and_then(|mut looks| add(&mut looks).map(|()| looks));
        self
    }

    /// Starts the engine that `builder` describes, with the gateway's data and metrics, and serves
    /// clients at `listener`. They need [`Clock::Realtime`](crate::Clock), or someone who steps it.
    ///
    /// # Errors
    /// If a setting or a look is not valid, or the engine cannot start.
    pub async fn start(
        self,
        builder: Builder,
        listener: Listener,
    ) -> Result<(crate::Engine, Server), Error> {
        let Self { settings, hooks, commands, looks } = self;
        check(&settings).map_err(Error::Setup)?;
        let looks = Arc::new(looks?);
        let is_online = settings.auth == Auth::Online;
        let service =
            is_online.then(|| SessionService::new(&settings.session_server)).transpose()?;
        let counters = Arc::<Counters>::default();
        let metered = counters.clone();
        let builder =
            builder.show::<OwnState>(Audience::Owner).show::<Appearance>(Audience::Viewers);
        let builder = builder.limit_entity_updates(ENTITY_UPDATES_PER_TICK, ENTITIES_PER_CLIENT);
        let (threshold, own_looks) = (settings.compression_threshold, looks.clone());
        let builder = match settings.voxy {
            true => builder.distant_chunks(move |dimension, chunk, light, registry| {
                VoxyChunk::encode(dimension, (chunk, light), (&own_looks, registry), threshold)
            }),
            false => builder,
        };
        let engine = builder.metrics(move |metrics| metered.add_to(metrics)).start().await?;

        let heights = engine
            .dimensions()
            .into_iter()
            .filter_map(|it| Some((it.clone(), engine.height(&it).ok()?)));
        let spawns = Arc::new(Spawns::new(settings.spawn.unwrap_or_default()));
        let (request_stop, stop) = watch::channel(false);
        let shared = Shared {
            registries: Registries::new(&Vec::from_iter(heights), threshold),
            commands: Commands::new(commands, (spawns.clone(), settings.game_mode), request_stop),
            clients: Clients::new(threshold),
            chunks: ChunkPackets::new(threshold),
            numbers: Arc::default(),
            engine: engine.clone(),
            settings,
            hooks,
            counters,
            spawns,
            looks,
        };
        let clients = shared.clients.clone();
        engine.show_connections(move || {
            let connection = |Client { profile, ping, bytes, .. }| Connection {
                player: profile.name.clone(),
                ping,
                bytes,
            };
            clients.list().into_iter().map(connection).collect()
        });
        Ok((engine, Server::start(shared, service, stop, listener)?))
    }
}

fn check(settings: &Settings) -> Result<(), String> {
    let (x, z) = settings.spawn.unwrap_or_default();
    let mut listed = settings.allow.iter().chain(&settings.operators);
    if let Some(entry) = listed.find(|entry| !is_name_or_uuid(entry)) {
        return Err(format!("{entry:?} is neither a UUID nor a name; {NAME_RULE}"));
    }
    let rules = [
        (VIEW_DISTANCES.contains(&settings.view_distance), "`view_distance` must be from 2 to 31"),
        (settings.motd.chars().count() <= MAX_MOTD_CHARS, "`motd` may have 1,000 characters"),
        (BlockPos::new(x, 0, z).is_in_bounds(), "`spawn` is outside the world"),
        (settings.auth != Auth::Velocity(String::new()), "the secret for Velocity is empty"),
        (
            settings.compression_threshold <= Some(MAX_COMPRESSION_THRESHOLD),
            "`compression_threshold` may be 1 MiB at most",
        ),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(rule.to_owned()))
}
