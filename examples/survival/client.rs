//! A client, which knows the world only from its player's updates. A real server would encode
//! each update for a socket, and decode moves and commands from it.

use std::collections::BTreeMap;

use chunkloom::{
    ChunkPos, ClientMove, Data, DataChange, DataValue, Dimension, Engine, EntityId, EntityView,
    Error, Facing, Player, PlayerUpdate, PlayerUpdates, Position, Vector,
};

use crate::game::commands::{self, Command};

/// Blocks a tick.
const WALKING_SPEED: f64 = 0.2;

/// The values that the client has been shown, by key.
#[derive(Default)]
pub(crate) struct Values(BTreeMap<String, DataValue>);

impl Values {
    pub(crate) fn get<T: Data>(&self) -> Option<T> {
        self.0.get(T::KEY)?.get().ok()?
    }

    fn apply(&mut self, change: DataChange) {
        match change {
            DataChange::Set(value) => self.0.insert(value.key().to_owned(), value),
            DataChange::Removed(key) => self.0.remove(&key),
        };
    }
}

pub(crate) struct Client {
    pub(crate) player: Player,
    updates: PlayerUpdates,
    pub(crate) dimension: Dimension,
    pub(crate) chunks: BTreeMap<ChunkPos, Values>,
    pub(crate) entities: BTreeMap<EntityId, (EntityView, Values)>,
    pub(crate) globals: Values,
    /// Those since the last [`Self::listen`].
    pub(crate) events: Vec<DataValue>,
    /// Where it takes itself to be. `None` until the server has said.
    pub(crate) own: Option<ClientMove>,
}

impl Client {
    pub(crate) async fn join(engine: &Engine, name: &str) -> Result<Self, Error> {
        let player = crate::game::join(engine, name, 2).await?;
        Ok(Self {
            updates: player.updates(),
            player,
            dimension: Dimension::OVERWORLD,
            chunks: BTreeMap::new(),
            entities: BTreeMap::new(),
            globals: Values::default(),
            events: Vec::new(),
            own: None,
        })
    }

    pub(crate) fn listen(&mut self) {
        self.events.clear();
        while let Some(update) = self.updates.try_next() {
            self.apply(update);
        }
    }

    fn apply(&mut self, update: PlayerUpdate) {
        match update {
            PlayerUpdate::Reset(dimension, _) => {
                self.dimension = dimension;
                self.chunks.clear();
                self.entities.clear();
                self.globals = Values::default();
            }
            // A real client would be sent `snapshot.chunk().palettes()` and `snapshot.light()`.
            PlayerUpdate::ChunkEntered(snapshot) => {
                _ = self.chunks.entry(snapshot.chunk().pos()).or_default()
            }
            PlayerUpdate::ChunkLeft(pos) => _ = self.chunks.remove(&pos),
            PlayerUpdate::ChunkData(pos, change) => {
                self.chunks.entry(pos).or_default().apply(change)
            }
            PlayerUpdate::EntityAppeared(view, _) => {
                _ = self.entities.insert(view.id, (view, Values::default()))
            }
            PlayerUpdate::EntityMoved(view, _) => {
                _ = self.entities.entry(view.id).and_modify(|it| it.0 = view)
            }
            PlayerUpdate::EntityData(id, change) => {
                _ = self.entities.entry(id).and_modify(|it| it.1.apply(change))
            }
            PlayerUpdate::EntityGone(id) => _ = self.entities.remove(&id),
            PlayerUpdate::GlobalData(change) => self.globals.apply(change),
            PlayerUpdate::Event(event) => self.events.push(event),
            PlayerUpdate::Corrected { sequence, position, facing, velocity, .. } => {
                self.own = Some(ClientMove { sequence, position, facing, velocity });
            }
            _ => {}
        }
    }

    /// What the client has been shown of an entity.
    pub(crate) fn sees<T: Data>(&self, id: EntityId) -> Option<T> {
        self.entities.get(&id)?.1.get()
    }

    /// One tick of walking, or of standing, on top of what is left of a knockback.
    pub(crate) fn walk(&mut self, towards: Option<Position>) -> Result<(), Error> {
        let Some(own) = &mut self.own else { return Ok(()) };
        let ahead = towards.map_or(Vector::ZERO, |to| Vector { y: 0.0, ..to - own.position });
        own.position =
            own.position + own.velocity + ahead.with_length(WALKING_SPEED.min(ahead.length()));
        own.velocity = own.velocity * 0.5;
        own.facing = Facing::along(ahead);
        self.player.report_move(*own)
    }

    pub(crate) fn ask(&self, command: Command) -> Result<(), Error> {
        commands::submit(&self.player, command)
    }
}
