//! All that a game plugs into the engine.

use std::sync::Arc;

use super::messages::{self, Handler};
use super::shown::Visibility;
use super::{Audience, BlockHandler, ChunkSystem, EntitySystem, GameMessage, MAX_REACH};
use crate::model::{
    BlockState, CacheLimits, Chunk, Contained, Data, Dimension, EntityKind, Error, Registry,
    guarded,
};
use crate::ports::{FeatureGenerator, Generator};
use crate::sim::chunks::{RandomTickSurvey, WorkExtent};

/// Makes the generator of a dimension that is added while the engine runs.
pub type Template = Box<dyn Fn(&Dimension) -> Arc<dyn Generator> + Send + Sync>;

/// What a system says of itself is asked once, so that no tick depends on it.
pub(crate) struct System {
    pub(crate) name: String,
    pub(crate) reach: u32,
    pub(crate) reads_peers: bool,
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

/// Finds where a chunk gives a rule anything to do. A change of one block must give no more than
/// [`WorkExtent::around`] it.
pub type WorkTest = Box<dyn Fn(&Chunk, &Registry) -> WorkExtent + Send + Sync>;

struct RandomRule {
    handler: Box<dyn BlockHandler>,
    find_work: Option<WorkTest>,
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
    random: ByState<RandomRule>,
    pub(crate) visibility: Visibility,
    messages: Vec<(&'static str, Handler)>,
    /// By namespace.
    templates: Vec<(String, Contained<Template>)>,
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
            visibility: Visibility::default(),
            messages: Vec::new(),
            templates: Vec::new(),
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
        self.add_system(name, system.reach(), system.reads_peers(), Subject::Entities(kind, system))
    }

    /// Adds a phase to the end of the tick.
    ///
    /// # Errors
    /// If the system reaches too far.
    pub fn add_chunk_system(&mut self, system: Box<dyn ChunkSystem>) -> Result<(), Error> {
        let name = system.name().to_owned();
        self.add_system(name, system.reach(), system.reads_peers(), Subject::Chunks(system))
    }

    fn add_system(
        &mut self,
        name: String,
        reach: u32,
        reads_peers: bool,
        subject: Subject,
    ) -> Result<(), Error> {
        if reach > MAX_REACH {
            return Err(Error::Setup(format!(
                "the system {name:?} reaches {reach} chunks; the limit is {MAX_REACH}"
            )));
        }
        self.systems.push(System { name, reach, reads_peers, subject: Contained::new(subject) });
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
        self.random.insert(&self.registry, block, RandomRule { handler, find_work: None })
    }

    /// As [`Self::on_random_tick`], for a rule that seldom does anything. It is called only where
    /// `find_work` says, so it must do nothing elsewhere.
    ///
    /// # Errors
    /// If there is no such block.
    pub fn on_random_tick_near(
        &mut self,
        block: &str,
        handler: Box<dyn BlockHandler>,
        find_work: WorkTest,
    ) -> Result<(), Error> {
        self.random.insert(
            &self.registry,
            block,
            RandomRule { handler, find_work: Some(find_work) },
        )
    }

    /// Has players' updates tell `audience` of values of type `T`.
    pub fn show<T: Data>(&mut self, audience: Audience) {
        self.visibility.show::<T>(audience);
    }

    /// Keeps one field of one kind of block entity out of players' updates.
    pub fn add_private_field(&mut self, kind: String, field: String) {
        self.visibility.private_fields.push((kind, field));
    }

    /// Has a crowd's viewers hear of entities less often, and only of the nearer ones.
    pub fn limit_entity_updates(&mut self, per_tick: usize, per_viewer: usize) {
        self.visibility.entity_limits = Some(super::shown::EntityLimits { per_tick, per_viewer });
    }

    /// Lets messages of type `T` be sent and received.
    ///
    /// # Errors
    /// If its key is taken.
    pub fn add_message<T: GameMessage>(&mut self) -> Result<(), Error> {
        if self.handler(T::KEY).is_some() {
            return Err(Error::Setup(format!("the message {:?} is registered already", T::KEY)));
        }
        self.messages.push((T::KEY, messages::handle::<T>));
        Ok(())
    }

    /// Lets dimensions in `namespace` be added while the engine runs.
    ///
    /// # Errors
    /// If no dimension can have that namespace, or it has a template.
    pub fn add_template(&mut self, namespace: String, template: Template) -> Result<(), Error> {
        let example = format!("{namespace}:name").parse::<Dimension>();
        if !example.is_ok_and(|it| it.namespace() == Some(&namespace)) {
            return Err(Error::Setup(format!(
                "{namespace:?} cannot be a template's namespace: use a word in lower case, other than `minecraft`"
            )));
        }
        if self.templates.iter().any(|(known, _)| *known == namespace) {
            return Err(Error::Setup(format!(
                "the namespace {namespace:?} has a template already"
            )));
        }
        self.templates.push((namespace, Contained::new(template)));
        Ok(())
    }

    /// Makes the generator of `dimension` from its template.
    pub(crate) fn instantiate(
        &self,
        dimension: &Dimension,
        limits: CacheLimits,
    ) -> Result<FeatureGenerator, Error> {
        let found = self.templates.iter().find(|(it, _)| dimension.namespace() == Some(it));
        let (_, template) = found.ok_or_else(|| Error::NoTemplate(dimension.clone()))?;
        guarded(|| FeatureGenerator::new(template(dimension), dimension, Vec::new(), limits))
            .map_err(|panic| {
                Error::Generator(format!("the template of {dimension} panicked: {panic}"))
            })
    }

    pub(super) fn handler(&self, key: &str) -> Option<Handler> {
        self.messages.iter().find(|(known, _)| *known == key).map(|(_, handler)| *handler)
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
        self.random.get(state).map(|rule| &*rule.handler)
    }

    /// Whether `state` has a random tick that counts, in a chunk that has no work if `is_idle`.
    pub(crate) fn ticks_at_random(&self, state: BlockState, is_idle: bool) -> bool {
        self.random.get(state).is_some_and(|rule| !is_idle || rule.find_work.is_none())
    }

    pub(crate) fn survey_random_ticks(&self, chunk: &Chunk) -> RandomTickSurvey {
        let mut states = chunk.subchunks().into_iter().flat_map(|it| it.palette());
        let tests = self.random.rules.iter().filter_map(|rule| rule.find_work.as_ref());
        RandomTickSurvey {
            always_ticks: states.any(|state| self.ticks_at_random(*state, true)),
            work: tests.map(|test| test(chunk, &self.registry)).fold(WorkExtent::Nowhere, Ord::max),
        }
    }
}
