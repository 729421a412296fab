//! What a client is shown in place of the blocks and entities that it does not have.

use rustc_hash::FxHashMap;

use crate::net::minecraft::tables::{self, VANILLA_STATES};
use crate::{BlockState, EntityKind, Error, MOB, Registry};

#[derive(Clone, Copy)]
pub(crate) struct EntityLook {
    pub(crate) kind: i32,
    /// For an item that lies on the ground, which one.
    pub(crate) item: Option<u16>,
}

pub(crate) struct Looks {
    blocks: FxHashMap<BlockState, BlockState>,
    entities: FxHashMap<&'static str, EntityLook>,
    /// For what is opaque, for what is solid and lets light through, and for the rest.
    stand_ins: [BlockState; 3],
    unknown_entity: EntityLook,
}

impl Looks {
    pub(crate) fn new() -> Result<Self, Error> {
        let [stone, glass, bush] = ["stone", "glass", "dead_bush"].map(BlockState::vanilla);
        let own = [(EntityKind::PLAYER, entity("player")?), (MOB, entity("pig")?)];
        Ok(Self {
            blocks: FxHashMap::default(),
            entities: own.into_iter().map(|(kind, look)| (kind.name(), look)).collect(),
            stand_ins: [stone?, glass?, bush?],
            unknown_entity: entity("armor_stand")?,
        })
    }

    pub(crate) fn add_block(&mut self, own: BlockState, shown: &str) -> Result<(), Error> {
        self.blocks.insert(own, BlockState::vanilla(shown)?);
        Ok(())
    }

    pub(crate) fn add_entity(&mut self, kind: EntityKind, shown: &str) -> Result<(), Error> {
        let look = entity(shown)?;
        if kind == EntityKind::PLAYER || look.kind == self.entity(EntityKind::PLAYER).kind {
            return Err(Error::Setup("players look like players, and nothing else does".into()));
        }
        self.entities.insert(kind.name(), look);
        Ok(())
    }

    pub(crate) fn add_item(&mut self, kind: EntityKind, item: &str) -> Result<(), Error> {
        let unknown = || Error::Setup(format!("Minecraft 1.21.1 has no item {item:?}"));
        let item = Some(tables::item_number(item).ok_or_else(unknown)?);
        self.add_entity(kind, "item")?;
        self.entities.entry(kind.name()).and_modify(|look| look.item = item);
        Ok(())
    }

    /// The id of the state that a client is shown.
    pub(crate) fn block(&self, state: BlockState, registry: &Registry) -> u32 {
        if let Some(shown) = self.blocks.get(&state) {
            return shown.id();
        }
        if state.id() < VANILLA_STATES {
            return state.id();
        }
        // Another version of the game may have given a block of ours other properties.
        let [opaque, clear, passable] = self.stand_ins;
        let stand_in = match (registry.is_solid(state), registry.opacity(state)) {
            (true, 15) => opaque,
            (true, _) => clear,
            (false, _) => passable,
        };
        BlockState::vanilla(&registry.name(state)).unwrap_or(stand_in).id()
    }

    /// A kind that has the name of one of Minecraft's looks like it.
    pub(crate) fn entity(&self, kind: EntityKind) -> EntityLook {
        let namesake = || entity(kind.name()).unwrap_or(self.unknown_entity);
        self.entities.get(kind.name()).copied().unwrap_or_else(namesake)
    }
}

fn entity(name: &str) -> Result<EntityLook, Error> {
    let unknown = || Error::Setup(format!("Minecraft 1.21.1 has no entity {name:?}"));
    Ok(EntityLook { kind: tables::entity_number(name).ok_or_else(unknown)?, item: None })
}
