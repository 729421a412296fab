//! Writes NBT.

use std::ops::Range;

use super::{COMPOUND, END, INT, LIST, LONG_ARRAY, STRING};
use crate::Tag;

pub(crate) fn kind_of(tag: &Tag) -> u8 {
    match tag {
        Tag::Byte(_) => 1,
        Tag::Short(_) => 2,
        Tag::Int(_) => INT,
        Tag::Long(_) => 4,
        Tag::Float(_) => 5,
        Tag::Double(_) => 6,
        Tag::ByteArray(_) => 7,
        Tag::String(_) => STRING,
        Tag::List(_) => LIST,
        Tag::Compound(_) => COMPOUND,
        Tag::IntArray(_) => 11,
        Tag::LongArray(_) => LONG_ARRAY,
    }
}

/// Writes the fields of a compound straight to bytes. What it is given must fit NBT's limits.
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    /// A whole document, whose root's fields `fill` writes.
    pub(crate) fn document(fill: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut writer = Self(Vec::with_capacity(32 << 10));
        writer.compound("", fill);
        writer.0
    }

    /// Adds `tag` to `bytes` with no name, as packets carry it.
    #[cfg(feature = "minecraft")]
    pub(crate) fn nameless(bytes: &mut Vec<u8>, tag: &Tag) {
        let mut writer = Self(std::mem::take(bytes));
        writer.0.push(kind_of(tag));
        writer.body(tag);
        *bytes = writer.0;
    }

    pub(crate) fn field(&mut self, name: &str, tag: &Tag) {
        self.head(kind_of(tag), name);
        self.body(tag);
    }

    pub(crate) fn fields<'a>(&mut self, fields: impl IntoIterator<Item = (&'a String, &'a Tag)>) {
        fields.into_iter().for_each(|(name, tag)| self.field(name, tag));
    }

    pub(crate) fn int(&mut self, name: &str, value: i32) {
        self.field(name, &Tag::Int(value));
    }

    pub(crate) fn string(&mut self, name: &str, value: &str) {
        self.head(STRING, name);
        self.text(value);
    }

    pub(crate) fn strings(&mut self, name: &str, values: impl ExactSizeIterator<Item: AsRef<str>>) {
        self.head(LIST, name);
        self.0.push(STRING);
        self.length(values.len());
        values.for_each(|value| self.text(value.as_ref()));
    }

    pub(crate) fn longs(&mut self, name: &str, values: impl ExactSizeIterator<Item = u64>) {
        self.head(LONG_ARRAY, name);
        self.length(values.len());
        let start = self.0.len();
        self.0.resize(start + values.len() * 8, 0);
        let places = self.0[start..].as_chunks_mut().0.iter_mut();
        places.zip(values).for_each(|(place, value)| *place = value.to_be_bytes());
    }

    pub(crate) fn compound(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        self.head(COMPOUND, name);
        fill(self);
        self.0.push(END);
    }

    /// A list with a compound for each of `items`.
    pub(crate) fn compounds<T>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut fill: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.head(LIST, name);
        self.0.push(if items.len() == 0 { END } else { COMPOUND });
        self.length(items.len());
        for item in items {
            fill(self, item);
            self.0.push(END);
        }
    }

    /// Writes what `fill` does. If `earlier` says where it has done so before, that is copied.
    pub(crate) fn again(
        &mut self,
        earlier: &mut Option<Range<usize>>,
        fill: impl FnOnce(&mut Self),
    ) {
        if let Some(earlier) = earlier {
            return self.0.extend_from_within(earlier.clone());
        }
        let start = self.0.len();
        fill(self);
        *earlier = Some(start..self.0.len());
    }

    fn head(&mut self, kind: u8, name: &str) {
        self.0.push(kind);
        self.text(name);
    }

    fn text(&mut self, text: &str) {
        let bytes = cesu8::to_java_cesu8(text);
        self.0.extend((bytes.len() as u16).to_be_bytes());
        self.0.extend_from_slice(&bytes);
    }

    fn length(&mut self, length: usize) {
        self.0.extend((length as u32).to_be_bytes());
    }

    fn numbers<const N: usize, T: Copy>(&mut self, values: &[T], to: fn(T) -> [u8; N]) {
        self.length(values.len());
        self.0.extend(values.iter().flat_map(|value| to(*value)));
    }

    fn body(&mut self, tag: &Tag) {
        match tag {
            Tag::Byte(value) => self.0.extend(value.to_be_bytes()),
            Tag::Short(value) => self.0.extend(value.to_be_bytes()),
            Tag::Int(value) => self.0.extend(value.to_be_bytes()),
            Tag::Long(value) => self.0.extend(value.to_be_bytes()),
            Tag::Float(value) => self.0.extend(value.to_be_bytes()),
            Tag::Double(value) => self.0.extend(value.to_be_bytes()),
            Tag::String(value) => self.text(value),
            Tag::ByteArray(values) => self.numbers(values, i8::to_be_bytes),
            Tag::IntArray(values) => self.numbers(values, i32::to_be_bytes),
            Tag::LongArray(values) => self.numbers(values, i64::to_be_bytes),
            Tag::List(items) => {
                self.0.push(items.first().map_or(END, kind_of));
                self.length(items.len());
                items.iter().for_each(|item| self.body(item));
            }
            Tag::Compound(fields) => {
                self.fields(fields);
                self.0.push(END);
            }
        }
    }
}
