//! All that a game plugs into the engine.

use std::sync::Arc;

use super::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH};
use crate::model::{BlockState, Contained, EntityKind, Error, Registry};

/// What a system says of itself is asked once, so that no tick depends on it.
pub(crate) struct System {
    pub(crate) name: String,
    pub(crate) reach: u32,
    pub(crate) subject: Contained<Subject>,
}

/// What a system is called for.
pub(crate) enum Subject {
    Entities(EntityKind, Box<dyn EntitySystem>),
    Chunks(Box<dyn ChunkSystem>),
}

pub(crate) struct ScheduledRule {
    /// How long after a change to it or beside it the block gets a tick.
    pub(crate) delay_ticks: Option<u32>,
    pub(crate) handler: Box<dyn BlockHandler>,
}

/// A rule for each of some block states. A later rule for a state replaces an earlier one.
struct ByState<T> {
    rules: Vec<Contained<T>>,
    /// For each state, its rule's index plus one.
    indices: Vec<u32>,
}

impl<T> ByState<T> {
    fn new() -> Self {
        Self { rules: Vec::new(), indices: Vec::new() }
    }

    fn insert(&mut self, registry: &Registry, block: &str, rule: T) -> Result<(), Error> {
        let states = registry.states(block)?;
        self.rules.push(Contained::new(rule));
        self.indices.resize(registry.known_states(), 0);
        states.iter().for_each(|state| self.indices[state.index()] = self.rules.len() as u32);
        Ok(())
    }

    #[inline]
    fn get(&self, state: BlockState) -> Option<&T> {
        self.rules.get((*self.indices.get(state.index())? as usize).checked_sub(1)?).map(|it| &**it)
    }
}

/// Blocks, entity kinds and rules.
pub struct Game {
    pub(crate) registry: Arc<Registry>,
    pub(crate) systems: Vec<System>,
    kinds: Vec<EntityKind>,
    scheduled: ByState<ScheduledRule>,
    random: ByState<Box<dyn BlockHandler>>,
}

impl Game {
    /// A game with these blocks, and no rules.
    pub fn new(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            systems: Vec::new(),
            kinds: Vec::new(),
            scheduled: ByState::new(),
            random: ByState::new(),
        }
    }

    /// Tells whether a block's scheduled ticks have a rule.
    pub fn scheduled_blocks(&self) -> impl Fn(BlockState) -> bool + Send + Sync + use<> {
        let indices = self.scheduled.indices.clone();
        move |state| indices.get(state.index()).is_some_and(|index| *index > 0)
    }

    /// Lets entities of `kind` be spawned and loaded.
    ///
    /// # Errors
    /// If its name has no namespace, or is taken.
    pub fn add_entity_kind(&mut self, kind: EntityKind) -> Result<(), Error> {
        let name = kind.name();
        if kind == EntityKind::PLAYER || self.kinds.contains(&kind) {
            return Err(Error::Setup(format!("the entity kind {name:?} is registered already")));
        }
        if !name.split_once(':').is_some_and(|(space, name)| !space.is_empty() && !name.is_empty())
        {
            return Err(Error::Setup(format!("name the entity kind {name:?} `namespace:name`")));
        }
        self.kinds.push(kind);
        Ok(())
    }

    /// Adds a phase to the end of the tick.
    ///
    /// # Errors
    /// If the system reaches too far, or its kind is not registered.
    pub fn add_entity_system(&mut self, system: Box<dyn EntitySystem>) -> Result<(), Error> {
        let name = system.name().to_owned();
        let kind = system.kind();
        if kind != EntityKind::PLAYER && !self.kinds.contains(&kind) {
            let kind = kind.name();
            return Err(Error::Setup(format!(
                "the system {name:?} is for {kind:?}; register that entity kind first"
            )));
        }
        self.add_system(name, system.reach(), Subject::Entities(kind, system))
    }

    /// Adds a phase to the end of the tick.
    ///
    /// # Errors
    /// If the system reaches too far.
    pub fn add_chunk_system(&mut self, system: Box<dyn ChunkSystem>) -> Result<(), Error> {
        self.add_system(system.name().to_owned(), system.reach(), Subject::Chunks(system))
    }

    fn add_system(&mut self, name: String, reach: u32, subject: Subject) -> Result<(), Error> {
        if reach > MAX_REACH {
            return Err(Error::Setup(format!(
                "the system {name:?} reaches {reach} chunks; the limit is {MAX_REACH}"
            )));
        }
        self.systems.push(System { name, reach, subject: Contained::new(subject) });
        Ok(())
    }

    /// Sets what `block` does in a scheduled tick, and how long after a change it gets one.
    ///
    /// # Errors
    /// If there is no such block.
    pub fn on_scheduled_tick(
        &mut self,
        block: &str,
        delay_ticks: Option<u32>,
        handler: Box<dyn BlockHandler>,
    ) -> Result<(), Error> {
        self.scheduled.insert(&self.registry, block, ScheduledRule { delay_ticks, handler })
    }

    /// Sets what `block` does in a random tick.
    ///
    /// # Errors
    /// If there is no such block.
    pub fn on_random_tick(
        &mut self,
        block: &str,
        handler: Box<dyn BlockHandler>,
    ) -> Result<(), Error> {
        self.random.insert(&self.registry, block, handler)
    }

    pub(crate) fn kind_named(&self, name: &str) -> Option<EntityKind> {
        self.kinds.iter().copied().find(|kind| kind.name() == name)
    }

    #[inline]
    pub(crate) fn scheduled_rule(&self, state: BlockState) -> Option<&ScheduledRule> {
        self.scheduled.get(state)
    }

    #[inline]
    pub(crate) fn random_rule(&self, state: BlockState) -> Option<&dyn BlockHandler> {
        self.random.get(state).map(|handler| &**handler)
    }
}
