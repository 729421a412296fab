//! Data that belongs to one block, such as a chest's contents.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The data of one block, in Minecraft's shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlockEntity {
    /// Its kind: `minecraft:chest`.
    pub id: String,
    /// Its fields, without the id and the position.
    pub data: BTreeMap<String, Tag>,
}

impl BlockEntity {
    /// A block entity of the kind `id`, with no fields.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), data: BTreeMap::new() }
    }
}

/// A value in a [`BlockEntity`]. The variants are the types of Minecraft's NBT.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant is the NBT type of the same name")]
pub enum Tag {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(String),
    ByteArray(Vec<i8>),
    IntArray(Vec<i32>),
    LongArray(Vec<i64>),
    List(Vec<Tag>),
    Compound(BTreeMap<String, Tag>),
}
