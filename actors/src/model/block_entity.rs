//! Data that belongs to one block, such as a chest's contents.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use super::{Data, DataError, DataValue};

/// The field that holds a game's typed values, each under its key.
pub(crate) const TYPED_FIELD: &str = "chunkloom:data";

/// How deep NBT may nest, counted from the root of a chunk.
pub const MAX_TAG_DEPTH: usize = 512;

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

    /// The typed value that [`Self::insert`] has put into it.
    ///
    /// # Errors
    /// If the stored bytes do not fit `T`.
    pub fn get<T: Data>(&self) -> Result<Option<T>, DataError> {
        let Some(Tag::Compound(values)) = self.data.get(TYPED_FIELD) else { return Ok(None) };
        let Some(Tag::ByteArray(bytes)) = values.get(T::KEY) else { return Ok(None) };
        let bytes: Vec<_> = bytes.iter().map(|byte| byte.cast_unsigned()).collect();
        DataValue::from_parts(T::KEY.into(), bytes.into()).get()
    }

    /// Keeps a typed value in it, under the field `chunkloom:data`.
    ///
    /// # Errors
    /// If the value's `Serialize` fails.
    pub fn insert<T: Data>(&mut self, value: &T) -> Result<(), DataError> {
        let bytes = DataValue::of(value)?.bytes().iter().map(|byte| byte.cast_signed()).collect();
        let mut values = match self.data.remove(TYPED_FIELD) {
            Some(Tag::Compound(values)) => values,
            _ => BTreeMap::new(),
        };
        values.insert(T::KEY.to_owned(), Tag::ByteArray(bytes));
        self.data.insert(TYPED_FIELD.to_owned(), Tag::Compound(values));
        Ok(())
    }

    /// Whether NBT can hold it. It lies three levels into its chunk.
    pub(crate) fn fits_nbt(&self) -> bool {
        text_fits(&self.id) && fields_fit(&self.data, MAX_TAG_DEPTH - 3)
    }
}

/// NBT counts a text's bytes in 16 bits, in Java's form of UTF-8.
fn text_fits(text: &str) -> bool {
    let bytes = |unit| if (1..0x80).contains(&unit) { 1 } else { 2 + usize::from(unit >= 0x800) };
    text.encode_utf16().map(bytes).sum::<usize>() <= u16::MAX.into()
}

fn fields_fit(fields: &BTreeMap<String, Tag>, levels: usize) -> bool {
    fields.iter().all(|(name, tag)| text_fits(name) && tag_fits(tag, levels))
}

fn tag_fits(tag: &Tag, levels: usize) -> bool {
    match tag {
        Tag::String(text) => text_fits(text),
        Tag::List(_) | Tag::Compound(_) if levels == 0 => false,
        Tag::List(items) => items.iter().all(|item| {
            discriminant(item) == discriminant(&items[0]) && tag_fits(item, levels - 1)
        }),
        Tag::Compound(fields) => fields_fit(fields, levels - 1),
        _ => true,
    }
}

/// A value in a [`BlockEntity`]. The variants are the types of Minecraft's NBT, and its limits
/// hold: a list has one type, and a text has at most 65,535 bytes.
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
