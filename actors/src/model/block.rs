//! Block states, the definitions of blocks, and the table that numbers their states.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{hash, vanilla};

/// A block of Minecraft 1.21.1 that other versions call by another name.
pub struct RenamedBlock {
    /// Its name in 1.21.1.
    pub name: &'static str,
    /// Its other name, which means the same block wherever it is read.
    pub other_name: &'static str,
    /// The DataVersions that have the other name.
    pub versions: std::ops::Range<i32>,
}

/// From 1.18 on. The names changed in snapshots of 1.20.3 and 1.21.9, so each bound is just past
/// the release before.
pub static RENAMED_BLOCKS: [RenamedBlock; 2] = [
    RenamedBlock {
        name: "minecraft:short_grass",
        other_name: "minecraft:grass",
        versions: 0..3579,
    },
    RenamedBlock {
        name: "minecraft:chain",
        other_name: "minecraft:iron_chain",
        versions: 4441..i32::MAX,
    },
];

/// A block with a value for each of its properties.
///
/// Minecraft's states are the same in every engine. Any other means something only to the
/// [`Registry`](super::Registry) that gave it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockState(pub(crate) u32);

impl BlockState {
    /// `minecraft:air`.
    pub const AIR: Self = Self(0);
    pub(crate) const STONE: Self = Self(1);

    /// One of Minecraft 1.21.1's states, spelled as in its commands: `stone`,
    /// `minecraft:oak_log[axis=x]`. Properties that are left out take their defaults.
    ///
    /// # Errors
    /// If Minecraft has no such block, property or value.
    pub fn vanilla(text: &str) -> Result<Self, BlockError> {
        vanilla::BLOCKS.resolve(&Spelling::parse(text)?)
    }

    /// Whether this is `air`, `cave_air` or `void_air`.
    #[inline]
    pub const fn is_air(self) -> bool {
        matches!(self.0, 0 | 12_958 | 12_959)
    }

    /// Its number. Below 26,684 that is its id in the protocol of Minecraft 1.21.1. Any other
    /// number holds only in one engine, so do not store it.
    #[inline]
    pub const fn id(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why a text is not a block state, or a definition cannot be registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BlockError(pub(crate) String);

/// A kind of block to register: solid, opaque and dark unless told otherwise.
#[derive(Clone, Debug)]
#[must_use]
pub struct BlockDef {
    pub(super) name: Arc<str>,
    pub(super) properties: Vec<(Box<str>, Vec<Box<str>>)>,
    pub(super) solid: bool,
    pub(super) opacity: u8,
    pub(super) light: u8,
    pub(super) map_colour: Option<[u8; 3]>,
}

impl BlockDef {
    /// A block called `name`, which needs a namespace of its own: `mygame:lamp`.
    pub fn new(name: impl AsRef<str>) -> Self {
        let name = name.as_ref().into();
        Self { name, properties: Vec::new(), solid: true, opacity: 15, light: 0, map_colour: None }
    }

    /// Adds a property. Its first value is its default.
    pub fn property(mut self, name: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        let values = values.into_iter().map(|value| value.to_string().into()).collect();
        self.properties.push((name.into(), values));
        self
    }

    /// Whether entities collide with it.
    pub fn solid(mut self, solid: bool) -> Self {
        self.solid = solid;
        self
    }

    /// How much light it takes from what passes through, from 0 to 15.
    pub fn opacity(mut self, opacity: u8) -> Self {
        self.opacity = opacity;
        self
    }

    /// How much light it gives, from 0 to 15.
    pub fn light(mut self, light: u8) -> Self {
        self.light = light;
        self
    }

    /// Its red, green and blue on maps.
    pub fn map_colour(mut self, colour: [u8; 3]) -> Self {
        self.map_colour = Some(colour);
        self
    }

    pub(super) fn state_count(&self) -> u32 {
        let sizes = self.properties.iter().map(|(_, values)| values.len() as u32);
        sizes.fold(1, u32::saturating_mul)
    }
}

/// A state as text, taken apart.
pub(super) struct Spelling<'a> {
    pub(super) name: String,
    pub(super) properties: Vec<(&'a str, &'a str)>,
}

impl<'a> Spelling<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, BlockError> {
        let malformed = || {
            BlockError(format!(
                "{text:?} is not a block; write it as `minecraft:oak_log` or \
                 `minecraft:oak_log[axis=x]`"
            ))
        };
        let (name, list) = match text.trim().split_once('[') {
            Some((name, rest)) => (name, rest.strip_suffix(']').ok_or_else(malformed)?),
            None => (text.trim(), ""),
        };
        let mut properties = Vec::new();
        for pair in list.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=').ok_or_else(malformed)?;
            properties.push((key.trim(), value.trim()));
        }
        properties.sort_unstable();
        let well_formed = name.splitn(2, ':').all(is_word)
            && properties.iter().all(|(key, value)| is_word(key) && is_word(value))
            && properties.windows(2).all(|pair| pair[0].0 != pair[1].0);
        let name = if name.contains(':') { name.to_owned() } else { format!("minecraft:{name}") };
        let renamed = RENAMED_BLOCKS.iter().find(|it| it.other_name == name);
        let name = renamed.map_or(name, |it| it.name.to_owned());
        if well_formed { Ok(Self { name, properties }) } else { Err(malformed()) }
    }

    /// As Minecraft's commands spell it, with the properties sorted.
    pub(super) fn canonical(&self) -> String {
        if self.properties.is_empty() {
            return self.name.clone();
        }
        let pairs: Vec<_> = self.properties.iter().map(|(k, v)| format!("{k}={v}")).collect();
        format!("{}[{}]", self.name, pairs.join(","))
    }
}

pub(super) fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
}

#[derive(Clone)]
pub(super) struct Block {
    pub(super) def: Arc<BlockDef>,
    pub(super) states: Range<u32>,
    default: u32,
    name_hash: u64,
}

impl Block {
    /// Each property with the number of states between one of its values and the next.
    fn strides(&self) -> impl Iterator<Item = (&str, &[Box<str>], u32)> {
        let mut stride = self.states.len() as u32;
        self.def.properties.iter().map(move |(name, values)| {
            stride /= values.len() as u32;
            (&**name, &values[..], stride)
        })
    }

    pub(super) fn values(&self, state: BlockState) -> impl Iterator<Item = (&str, &str)> {
        let offset = state.0 - self.states.start;
        self.strides().map(move |(name, values, stride)| {
            (name, &*values[(offset / stride) as usize % values.len()])
        })
    }

    pub(super) fn with(
        &self,
        state: BlockState,
        property: &str,
        value: &str,
    ) -> Result<BlockState, BlockError> {
        let block = &self.def.name;
        let Some((_, values, stride)) = self.strides().find(|(name, ..)| *name == property) else {
            let names: Vec<_> = self.strides().map(|(name, ..)| name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            return Err(BlockError(format!("`{block}` has no `{property}`; it has {known}")));
        };
        let Some(wanted) = values.iter().position(|known| **known == *value) else {
            let known = values.join(", ");
            return Err(BlockError(format!(
                "`{property}` of `{block}` cannot be `{value}`; it can be {known}"
            )));
        };
        let current = (state.0 - self.states.start) / stride % values.len() as u32;
        Ok(BlockState(state.0 - current * stride + wanted as u32 * stride))
    }

    /// Depends on the name and not on the number, which differs with the order of registration.
    pub(super) fn hash(&self, state: BlockState) -> u64 {
        hash::combine(self.name_hash, u64::from(state.0 - self.states.start))
    }
}

/// Blocks whose states are numbered one after another.
#[derive(Clone, Default)]
pub(super) struct BlockTable {
    blocks: Vec<Block>,
    by_name: FxHashMap<Arc<str>, u32>,
    /// For each state, its block's index times two, plus one if it is solid.
    by_state: Vec<u32>,
}

impl BlockTable {
    pub(super) fn push(&mut self, def: BlockDef, default: u32) -> BlockState {
        let (index, first) = (self.blocks.len() as u32, self.by_state.len() as u32);
        let states = first..first + def.state_count();
        self.by_state.resize(states.end as usize, index * 2 + u32::from(def.solid));
        self.by_name.insert(def.name.clone(), index);
        let name_hash = hash::of_bytes(def.name.as_bytes());
        self.blocks.push(Block { def: Arc::new(def), states, default: first + default, name_hash });
        BlockState(first + default)
    }

    pub(super) fn state_count(&self) -> usize {
        self.by_state.len()
    }

    #[inline]
    pub(super) fn block_of(&self, state: BlockState) -> Option<&Block> {
        self.blocks.get(*self.by_state.get(state.index())? as usize / 2)
    }

    #[inline]
    pub(super) fn is_solid(&self, state: BlockState) -> Option<bool> {
        self.by_state.get(state.index()).map(|entry| entry & 1 == 1)
    }

    pub(super) fn named(&self, name: &str) -> Option<&Block> {
        self.by_name.get(name).map(|index| &self.blocks[*index as usize])
    }

    pub(super) fn resolve(&self, spelling: &Spelling<'_>) -> Result<BlockState, BlockError> {
        let block = self.named(&spelling.name).ok_or_else(|| self.unknown(&spelling.name))?;
        let mut properties = spelling.properties.iter();
        properties.try_fold(BlockState(block.default), |state, (k, v)| block.with(state, k, v))
    }

    pub(super) fn unknown(&self, name: &str) -> BlockError {
        let names = self.blocks.iter().map(|block| &block.def.name);
        let nearest = names.map(|known| (strsim::damerau_levenshtein(known, name), known)).min();
        BlockError(match nearest {
            Some((0..=3, known)) => format!("unknown block `{name}`; did you mean `{known}`?"),
            _ => format!("unknown block `{name}`; the names are those of Minecraft 1.21.1"),
        })
    }
}
