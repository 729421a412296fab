//! What tiles and full chunks share as bytes: MessagePack under zstd, palettes and varints.

use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::io::Read;

use chunkloom_actors::model::{hash, raw};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use zstd::bulk::Compressor;

pub(super) use crate::format::msgpack::parse;
use crate::{Biome, BlockState, Registry};

/// More than a tile in which every block is a run of its own.
const MAX_CONTENTS_BYTES: u64 = 1 << 24;
const MAX_WINDOW_LOG: u32 = 24;
/// More than the blocks in a chunk.
const MAX_NAMES: usize = 1 << 17;
const MAX_NAME_BYTES: usize = 1024;
const ZSTD_LEVEL: i32 = 3;
const QUICK_ZSTD_LEVEL: i32 = 1;
/// How many values a palette finds with no search.
const RECENT_VALUES: usize = 128;

/// One version of a tile or a full chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Payload {
    /// A hash of the uncompressed contents, which is the same in every engine.
    pub(crate) version: u64,
    pub(crate) bytes: Vec<u8>,
}

impl Payload {
    pub(super) fn pack(contents: &impl Serialize) -> Self {
        Self::compress(contents, ZSTD_LEVEL)
    }

    /// A little larger, for what a viewer waits for and will soon replace.
    pub(super) fn pack_quickly(contents: &impl Serialize) -> Self {
        Self::compress(contents, QUICK_ZSTD_LEVEL)
    }

    fn compress(contents: &impl Serialize, level: i32) -> Self {
        thread_local! {
            /// Its tables cost more to allocate than a small payload does to compress.
            static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
        }
        let plain = rmp_serde::to_vec_named(contents).expect("MessagePack takes any contents");
        let bytes = COMPRESSOR.with_borrow_mut(|it| {
            it.set_compression_level(level)?;
            it.compress(&plain)
        });
        let mut bytes = bytes.expect("zstd takes any bytes");
        bytes.shrink_to_fit();
        Self { version: hash::of_bytes(&plain), bytes }
    }
}

/// The uncompressed contents of `bytes`.
pub(super) fn expand(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let mut plain = Vec::with_capacity(1 << 16);
    let read = zstd::Decoder::with_buffer(bytes).and_then(|mut decoder| {
        decoder.window_log_max(MAX_WINDOW_LOG)?;
        decoder.take(MAX_CONTENTS_BYTES + 1).read_to_end(&mut plain)
    });
    match read {
        Ok(length) if length as u64 <= MAX_CONTENTS_BYTES => Ok(plain),
        Ok(_) => Err(format!("it expands to more than {MAX_CONTENTS_BYTES} bytes")),
        Err(error) => Err(format!("it is not zstd: {error}")),
    }
}

/// A list that is refused as soon as it has more than `MAX` items. One byte of input can be an
/// item of many bytes in memory.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Bounded<T, const MAX: usize>(pub(super) Vec<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for Bounded<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for Bounded<T, MAX> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {MAX} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            if self.0.len() == MAX {
                return Err(A::Error::invalid_length(MAX + 1, &self));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// A palette as it is sent.
pub(super) type Names = Bounded<String, MAX_NAMES>;

impl Names {
    pub(super) fn blocks(&self, registry: &Registry) -> Result<Vec<BlockState>, String> {
        self.resolve(|name| raw::stored_block(registry, name))
    }

    pub(super) fn biomes(&self, registry: &Registry) -> Result<Vec<Biome>, String> {
        self.resolve(|name| registry.biome(name))
    }

    fn resolve<T, E: ToString>(
        &self,
        find: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, String> {
        let checked = |name: &String| match name.len() {
            ..=MAX_NAME_BYTES => find(name).map_err(|error| error.to_string()),
            _ => Err(format!("a name is longer than {MAX_NAME_BYTES} bytes")),
        };
        self.0.iter().map(checked).collect()
    }
}

/// Numbers values in the order of their first use, which no registry's numbering affects.
pub(super) struct Palette<T> {
    values: Vec<T>,
    indices: FxHashMap<T, u32>,
    /// By the value's hash.
    recent: [Option<(T, u32)>; RECENT_VALUES],
}

impl<T: Copy> Default for Palette<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indices: FxHashMap::default(), recent: [None; RECENT_VALUES] }
    }
}

impl<T: Copy + Eq + Hash> Palette<T> {
    #[inline]
    pub(super) fn index(&mut self, value: T) -> u32 {
        let place = FxBuildHasher.hash_one(value) as usize % RECENT_VALUES;
        match self.recent[place] {
            Some((known, index)) if known == value => index,
            _ => self.search(value, place),
        }
    }

    #[cold]
    fn search(&mut self, value: T, place: usize) -> u32 {
        let index = *self.indices.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        });
        self.recent[place] = Some((value, index));
        index
    }

    pub(super) fn names<N: ToString>(&self, name: impl Fn(T) -> N) -> Names {
        Bounded(self.values.iter().map(|value| name(*value).to_string()).collect())
    }
}

/// Appends `value` as a varint: seven bits to a byte, the lowest first.
#[inline]
pub(super) fn put(plane: &mut Vec<u8>, mut value: u32) {
    while value >= 128 {
        plane.push(value as u8 | 128);
        value >>= 7;
    }
    plane.push(value as u8);
}

/// Takes a varint of up to three bytes from the front of `plane`.
#[inline]
pub(super) fn take(plane: &mut &[u8]) -> Result<u32, &'static str> {
    let mut value = 0;
    for shift in [0, 7, 14] {
        let byte = *plane.split_off_first().ok_or("a plane ends early")?;
        value |= u32::from(byte & 127) << shift;
        if byte < 128 {
            return Ok(value);
        }
    }
    Err("a number is too large")
}

/// Takes an index from the front of `plane`, and looks it up.
#[inline]
pub(super) fn take_from<T: Copy>(plane: &mut &[u8], palette: &[T]) -> Result<T, &'static str> {
    palette.get(take(plane)? as usize).copied().ok_or("an index is outside its palette")
}
