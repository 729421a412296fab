//! One engine's blocks and biomes, by name.

use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::block::{BlockTable, Spelling, is_word};
use super::{Biome, BlockDef, BlockError, BlockState, BoundingBox, hash, vanilla};

const MAX_STATES_PER_BLOCK: u32 = 65_536;
const MAX_FOREIGN_STATES: usize = 1 << 20;
const MAX_FOREIGN_BIOMES: usize = 60_000;
/// Foreign states are numbered from here, clear of any block that can be registered.
const FIRST_FOREIGN_STATE: u32 = 1 << 31;

/// The blocks and biomes that an engine knows: Minecraft 1.21.1's, and those registered with it.
///
/// A name in any other namespace is kept as it is, and counts as a solid, opaque block.
pub struct Registry {
    table: BlockTable,
    foreign_states: RwLock<Interner>,
    foreign_biomes: RwLock<Interner>,
}

#[derive(Default)]
struct Interner {
    names: Vec<Arc<str>>,
    indices: FxHashMap<Arc<str>, u32>,
}

impl Interner {
    fn intern(&mut self, name: &str, limit: usize) -> Result<u32, BlockError> {
        if let Some(index) = self.indices.get(name) {
            return Ok(*index);
        }
        if self.names.len() >= limit {
            return Err(BlockError(format!("`{name}` is past the limit of {limit} foreign names")));
        }
        let (index, name) = (self.names.len() as u32, Arc::<str>::from(name));
        self.names.push(name.clone());
        self.indices.insert(name, index);
        Ok(index)
    }
}

impl Default for Registry {
    fn default() -> Self {
        let table = vanilla::BLOCKS.clone();
        Self { table, foreign_states: RwLock::default(), foreign_biomes: RwLock::default() }
    }
}

impl Registry {
    /// Adds a block, and returns its default state.
    ///
    /// # Errors
    /// If the name is taken or has no namespace of its own, or a property is malformed.
    pub fn register(&mut self, def: BlockDef) -> Result<BlockState, BlockError> {
        let refuse = |why: &str| Err(BlockError(format!("cannot register {:?}: {why}", def.name)));
        let name = Spelling::parse(&def.name)?.name;
        if name != *def.name || name.starts_with("minecraft:") {
            return refuse("name it `namespace:name`, with a namespace other than `minecraft`");
        }
        if self.table.named(&name).is_some() {
            return refuse("it is registered already");
        }
        if def.opacity > 15 || def.light > 15 {
            return refuse("opacity and light go from 0 to 15");
        }
        let names: Vec<_> = def.properties.iter().map(|(name, _)| name.clone()).collect();
        let mut lists = def.properties.iter().map(|(_, values)| values);
        if !are_distinct_words(&names) || !lists.all(|list| are_distinct_words(list)) {
            return refuse("properties and their values must be distinct words");
        }
        if !(1..=MAX_STATES_PER_BLOCK).contains(&def.state_count()) {
            return refuse("a block has from 1 to 65,536 states");
        }
        Ok(self.table.push(def, 0))
    }

    /// The state that `text` spells, as in Minecraft's commands: `minecraft:water[level=3]`.
    /// Properties that are left out take their defaults.
    ///
    /// # Errors
    /// If the text is malformed, or names what Minecraft or a registered block does not have.
    pub fn block(&self, text: &str) -> Result<BlockState, BlockError> {
        let spelling = Spelling::parse(text)?;
        if spelling.name.starts_with("minecraft:") || self.table.named(&spelling.name).is_some() {
            return self.table.resolve(&spelling);
        }
        self.intern(&spelling)
    }

    pub(super) fn stored_block(&self, text: &str) -> Result<BlockState, BlockError> {
        let spelling = Spelling::parse(text)?;
        let known =
            self.table.named(&spelling.name).and_then(|_| self.table.resolve(&spelling).ok());
        known.map_or_else(|| self.intern(&spelling), Ok)
    }

    fn intern(&self, spelling: &Spelling<'_>) -> Result<BlockState, BlockError> {
        let index =
            self.foreign_states.write().intern(&spelling.canonical(), MAX_FOREIGN_STATES)?;
        Ok(BlockState(FIRST_FOREIGN_STATE + index))
    }

    /// `state` as Minecraft's commands spell it, with all its properties, sorted.
    pub fn describe(&self, state: BlockState) -> String {
        let Some(block) = self.table.block_of(state) else {
            return self.foreign(state).to_string();
        };
        let mut properties: Vec<_> = block.values(state).collect();
        properties.sort_unstable();
        Spelling { name: block.def.name.to_string(), properties }.canonical()
    }

    /// The name of `state`'s block, without properties: `minecraft:water`.
    pub fn name(&self, state: BlockState) -> Arc<str> {
        match self.table.block_of(state) {
            Some(block) => block.def.name.clone(),
            None => self.foreign(state).split('[').next().unwrap_or_default().into(),
        }
    }

    /// The value of one property of a Minecraft or registered block.
    pub fn property(&self, state: BlockState, property: &str) -> Option<&str> {
        let mut values = self.table.block_of(state)?.values(state);
        values.find(|(name, _)| *name == property).map(|(_, value)| value)
    }

    /// `state` with one property changed, or `None` if its block has no such property or value.
    pub fn with(&self, state: BlockState, property: &str, value: &str) -> Option<BlockState> {
        self.table.block_of(state)?.with(state, property, value).ok()
    }

    /// Every state of the Minecraft or registered block called `name`.
    ///
    /// # Errors
    /// If there is no such block.
    pub fn states(&self, name: &str) -> Result<Vec<BlockState>, BlockError> {
        let name = Spelling::parse(name)?.name;
        let block = self.table.named(&name).ok_or_else(|| self.table.unknown(&name))?;
        Ok(block.states.clone().map(BlockState).collect())
    }

    /// Whether entities collide with `state`.
    #[inline]
    pub fn is_solid(&self, state: BlockState) -> bool {
        self.table.is_solid(state).unwrap_or(true)
    }

    /// What entities collide with in `state`, measured from its lowest north-west corner. A box
    /// may reach out of its block, as a fence's does. A solid block that is not Minecraft's is a cube.
    pub fn collision_boxes(&self, state: BlockState) -> &'static [BoundingBox] {
        match vanilla::COLLISIONS.get(state.index()) {
            Some(boxes) => boxes,
            None if self.is_solid(state) => &[BoundingBox::CUBE],
            None => &[],
        }
    }

    /// Whether two states differ only in their properties.
    pub fn is_same_block(&self, one: BlockState, other: BlockState) -> bool {
        self.name(one) == self.name(other)
    }

    /// The state with this [`BlockState::id`], if there is one.
    pub fn state(&self, id: u32) -> Option<BlockState> {
        let is_foreign = |index| (index as usize) < self.foreign_states.read().names.len();
        let is_known = (id as usize) < self.known_states()
            || id.checked_sub(FIRST_FOREIGN_STATE).is_some_and(is_foreign);
        is_known.then_some(BlockState(id))
    }

    /// How much light `state` takes from what passes through, from 0 to 15.
    #[inline]
    pub fn opacity(&self, state: BlockState) -> u8 {
        self.table.block_of(state).map_or(15, |block| block.def.opacity)
    }

    /// How much light `state`'s block gives in its default state, from 0 to 15.
    #[inline]
    pub fn light(&self, state: BlockState) -> u8 {
        self.table.block_of(state).map_or(0, |block| block.def.light)
    }

    /// The colour that `state`'s block was registered with.
    pub fn map_colour(&self, state: BlockState) -> Option<[u8; 3]> {
        self.table.block_of(state)?.def.map_colour
    }

    /// The biome called `name`. A name that Minecraft does not have is kept as it is.
    ///
    /// # Errors
    /// If the name is malformed.
    pub fn biome(&self, name: &str) -> Result<Biome, BlockError> {
        if let Some(biome) = Biome::vanilla(name) {
            return Ok(biome);
        }
        if !name.contains(':') || !name.splitn(2, ':').all(is_word) {
            return Err(BlockError(format!("unknown biome {name:?}; write `namespace:name`")));
        }
        let index = self.foreign_biomes.write().intern(name, MAX_FOREIGN_BIOMES)?;
        Ok(Biome((vanilla::BIOMES.len() + index as usize) as u16))
    }

    /// The name of `biome`: `minecraft:plains`.
    pub fn biome_name(&self, biome: Biome) -> Arc<str> {
        let index = usize::from(biome.0);
        let foreign =
            || self.foreign_biomes.read().names.get(index - vanilla::BIOMES.len()).cloned();
        vanilla::BIOMES.get(index).cloned().or_else(foreign).unwrap_or_else(unknown_name)
    }

    /// How many states Minecraft and the registered blocks have; they are numbered from 0.
    pub(crate) fn known_states(&self) -> usize {
        self.table.state_count()
    }

    /// A hash of `state` that is the same in every engine.
    pub(crate) fn hash(&self, state: BlockState) -> u64 {
        match self.table.block_of(state) {
            Some(block) => block.hash(state),
            None => hash::of_bytes(self.foreign(state).as_bytes()),
        }
    }

    fn foreign(&self, state: BlockState) -> Arc<str> {
        let index = state.0.wrapping_sub(FIRST_FOREIGN_STATE) as usize;
        self.foreign_states.read().names.get(index).cloned().unwrap_or_else(unknown_name)
    }
}

/// What a state or biome from another engine's registry is called.
fn unknown_name() -> Arc<str> {
    "chunkloom:unknown".into()
}

fn are_distinct_words(words: &[Box<str>]) -> bool {
    let distinct: rustc_hash::FxHashSet<_> = words.iter().collect();
    distinct.len() == words.len() && words.iter().all(|word| is_word(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_minecraft_state_survives_being_spelled() {
        let registry = Registry::default();
        assert_eq!(registry.known_states(), 26_684);
        for state in (0..26_684).map(BlockState) {
            assert_eq!(registry.block(&registry.describe(state)), Ok(state));
            let name = registry.name(state);
            assert_eq!(state.is_air(), name.ends_with(":air") || name.ends_with("_air"));
        }
    }

    #[test]
    fn states_print_with_all_properties_sorted() {
        let registry = Registry::default();
        let spell = |text| registry.describe(registry.block(text).unwrap());
        assert_eq!(spell("water"), "minecraft:water[level=0]");
        assert_eq!(
            spell("chest[type=left]"),
            "minecraft:chest[facing=north,type=left,waterlogged=false]"
        );
        assert_eq!(spell("mod:gear[z=1, a=2]"), "mod:gear[a=2,z=1]");
    }

    #[test]
    fn mistakes_name_their_cause() {
        let refusal = |text| Registry::default().block(text).unwrap_err().to_string();
        assert!(refusal("minecraft:stoen").contains("did you mean `minecraft:stone`"));
        assert!(refusal("water[level=16]").contains("cannot be `16`"));
        assert!(refusal("stone[wet=true]").contains("has no `wet`"));
        assert!(refusal("water[level").contains("is not a block"));
    }

    #[test]
    fn registered_blocks_have_states_and_traits() {
        let mut registry = Registry::default();
        let def = BlockDef::new("game:lamp").property("lit", [false, true]).solid(false).light(9);
        let lamp = registry.register(def.clone()).unwrap();
        let lit = registry.with(lamp, "lit", "true").unwrap();
        assert_eq!(registry.describe(lit), "game:lamp[lit=true]");
        assert_eq!((registry.is_solid(lit), registry.light(lit)), (false, 9));
        assert!(registry.register(def).is_err());
        assert!(registry.register(BlockDef::new("lamp")).is_err());
    }

    #[test]
    fn foreign_hashes_ignore_the_order_of_first_use() {
        let (first, second) = (Registry::default(), Registry::default());
        second.block("mod:other").unwrap();
        let hash = |registry: &Registry| registry.hash(registry.block("mod:gear").unwrap());
        assert_eq!(hash(&first), hash(&second));
    }
}
