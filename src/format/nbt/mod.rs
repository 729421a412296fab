//! Minecraft's NBT format. The reader is our own because it must bound depth and memory before
//! it allocates, which the serde crates for NBT do not.

mod writer;

use std::collections::BTreeMap;

use chunkloom_actors::model::MAX_TAG_DEPTH;

pub(crate) use self::writer::Writer;
use crate::Tag;

/// A tag can be one byte in a file and some hundred in memory, so their number is limited too.
const MAX_TAGS: usize = 1 << 20;

pub(crate) type Compound = BTreeMap<String, Tag>;

const END: u8 = 0;
pub(crate) const INT: u8 = 3;
pub(crate) const STRING: u8 = 8;
pub(crate) const LIST: u8 = 9;
pub(crate) const COMPOUND: u8 = 10;
pub(crate) const LONG_ARRAY: u8 = 12;

/// Reads a document whose root is a compound.
pub(crate) fn read(bytes: &[u8]) -> Result<Compound, String> {
    Reader::document(bytes)?.compound(1)
}

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    tags_left: usize,
}

impl<'a> Reader<'a> {
    /// It stands before the fields of the root.
    pub(crate) fn document(bytes: &'a [u8]) -> Result<Self, String> {
        let mut reader = Self { bytes, tags_left: MAX_TAGS };
        if reader.array::<1>()? != [COMPOUND] {
            return Err("it is not NBT".to_owned());
        }
        reader.string().map(|_| reader)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], String> {
        self.bytes.split_off(..length).ok_or_else(|| "its NBT is cut short".to_owned())
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], String> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    pub(crate) fn length(&mut self) -> Result<usize, String> {
        let length = i32::from_be_bytes(self.array()?);
        usize::try_from(length).map_err(|_| "its NBT has a negative length".to_owned())
    }

    /// The bytes of an array whose items take `size` each.
    pub(crate) fn items(&mut self, size: usize) -> Result<&'a [u8], String> {
        let length = self.length()?.saturating_mul(size);
        self.take(length)
    }

    /// The bytes of a string.
    pub(crate) fn text(&mut self) -> Result<&'a [u8], String> {
        let length = u16::from_be_bytes(self.array()?);
        self.take(length.into())
    }

    fn numbers<const N: usize, T>(&mut self, from: fn([u8; N]) -> T) -> Result<Vec<T>, String> {
        Ok(self.items(N)?.as_chunks().0.iter().map(|bytes| from(*bytes)).collect())
    }

    fn string(&mut self) -> Result<String, String> {
        let text = cesu8::from_java_cesu8(self.text()?);
        text.map(Into::into).map_err(|_| "its NBT has a text that is not UTF-8".to_owned())
    }

    fn compound(&mut self, depth: usize) -> Result<Compound, String> {
        let mut fields = Compound::new();
        loop {
            let [kind] = self.array()?;
            if kind == END {
                return Ok(fields);
            }
            fields.insert(self.string()?, self.tag(kind, depth)?);
        }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Tag>, String> {
        let ([kind], length) = (self.array()?, self.length()?);
        let mut items = Vec::new();
        for _ in 0..length {
            items.push(self.tag(kind, depth)?);
        }
        Ok(items)
    }

    /// Goes through a compound, building nothing. `visit` gets each field's type and name, and
    /// says whether it has read the value.
    pub(crate) fn skim(
        &mut self,
        depth: usize,
        mut visit: impl FnMut(&mut Self, u8, &'a [u8]) -> Result<bool, String>,
    ) -> Result<(), String> {
        while let [kind @ 1..=u8::MAX] = self.array()? {
            let name = self.text()?;
            if !visit(self, kind, name)? {
                self.skip(kind, depth)?;
            }
        }
        Ok(())
    }

    pub(crate) fn skip(&mut self, kind: u8, depth: usize) -> Result<(), String> {
        self.count(kind, depth)?;
        match kind {
            COMPOUND => self.skim(depth + 1, |_, _, _| Ok(false)),
            LIST => {
                let ([kind], length) = (self.array()?, self.length()?);
                (0..length).try_for_each(|_| self.skip(kind, depth + 1))
            }
            STRING => self.text().map(drop),
            7 => self.items(1).map(drop),
            _ => self.leaf(kind).map(drop),
        }
    }

    /// `depth` is how many lists and compounds a tag lies in.
    fn count(&mut self, kind: u8, depth: usize) -> Result<(), String> {
        let left = self.tags_left.checked_sub(1);
        self.tags_left = left.ok_or_else(|| format!("its NBT has more than {MAX_TAGS} tags"))?;
        if matches!(kind, LIST | COMPOUND) && depth >= MAX_TAG_DEPTH {
            return Err(format!("its NBT nests deeper than the limit of {MAX_TAG_DEPTH}"));
        }
        Ok(())
    }

    fn tag(&mut self, kind: u8, depth: usize) -> Result<Tag, String> {
        self.count(kind, depth)?;
        match kind {
            LIST => self.list(depth + 1).map(Tag::List),
            COMPOUND => self.compound(depth + 1).map(Tag::Compound),
            _ => self.leaf(kind),
        }
    }

    // Apart from `tag`, so that its locals do not add to the stack of each level.
    #[inline(never)]
    fn leaf(&mut self, kind: u8) -> Result<Tag, String> {
        Ok(match kind {
            1 => Tag::Byte(i8::from_be_bytes(self.array()?)),
            2 => Tag::Short(i16::from_be_bytes(self.array()?)),
            INT => Tag::Int(i32::from_be_bytes(self.array()?)),
            4 => Tag::Long(i64::from_be_bytes(self.array()?)),
            5 => Tag::Float(f32::from_be_bytes(self.array()?)),
            6 => Tag::Double(f64::from_be_bytes(self.array()?)),
            7 => Tag::ByteArray(self.numbers(i8::from_be_bytes)?),
            STRING => Tag::String(self.string()?),
            11 => Tag::IntArray(self.numbers(i32::from_be_bytes)?),
            LONG_ARRAY => Tag::LongArray(self.numbers(i64::from_be_bytes)?),
            _ => return Err(format!("its NBT has a tag of the unknown type {kind}")),
        })
    }
}

/// Takes typed fields out of a compound, so that what is left is what nobody knew.
pub(crate) trait Fields {
    fn take_number(&mut self, name: &str) -> Option<i64>;
    fn take_string(&mut self, name: &str) -> Option<String>;
    fn take_list(&mut self, name: &str) -> Vec<Tag>;
    fn take_compound(&mut self, name: &str) -> Option<Compound>;

    /// The compounds of a list.
    fn take_compounds(&mut self, name: &str) -> impl Iterator<Item = Compound> + use<Self> {
        self.take_list(name).into_iter().filter_map(|item| match item {
            Tag::Compound(fields) => Some(fields),
            _ => None,
        })
    }
}

impl Fields for Compound {
    fn take_number(&mut self, name: &str) -> Option<i64> {
        match self.remove(name)? {
            Tag::Byte(value) => Some(value.into()),
            Tag::Short(value) => Some(value.into()),
            Tag::Int(value) => Some(value.into()),
            Tag::Long(value) => Some(value),
            _ => None,
        }
    }

    fn take_string(&mut self, name: &str) -> Option<String> {
        if let Tag::String(text) = self.remove(name)? { Some(text) } else { None }
    }

    fn take_list(&mut self, name: &str) -> Vec<Tag> {
        if let Some(Tag::List(items)) = self.remove(name) { items } else { Vec::new() }
    }

    fn take_compound(&mut self, name: &str) -> Option<Compound> {
        if let Tag::Compound(fields) = self.remove(name)? { Some(fields) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nested(depth: usize) -> Vec<u8> {
        let mut bytes = [COMPOUND, 0, 0].repeat(depth);
        bytes.resize(depth * 4, END);
        bytes
    }

    #[test]
    fn every_type_survives_a_round_trip() {
        let tags = [
            Tag::Byte(-1),
            Tag::Short(-2),
            Tag::Int(-3),
            Tag::Long(-4),
            Tag::Float(0.5),
            Tag::Double(-0.25),
            Tag::String("a\0ö😀".to_owned()),
            Tag::ByteArray(vec![1, -1]),
            Tag::IntArray(vec![i32::MIN]),
            Tag::LongArray(vec![i64::MAX, 0]),
            Tag::List(vec![Tag::List(Vec::new()), Tag::List(vec![Tag::Int(1)])]),
            Tag::Compound(Compound::new()),
        ];
        let fields: Compound =
            tags.into_iter().map(|tag| (format!("{}", writer::kind_of(&tag)), tag)).collect();
        assert_eq!(read(&Writer::document(|root| root.fields(&fields))), Ok(fields));
    }

    #[test]
    fn limits_are_errors_and_not_allocations() {
        assert!(read(&nested(512)).is_ok());
        assert!(read(&nested(513)).unwrap_err().contains("512"));
        let with = |body: &[u8]| read(&[&[COMPOUND, 0, 0], body].concat()).unwrap_err();
        assert!(with(&[LONG_ARRAY, 0, 0, 0x7f, 0xff, 0xff, 0xff]).contains("cut short"));
        assert!(with(&[LIST, 0, 0, END, 0x7f, 0xff, 0xff, 0xff]).contains("unknown type"));
        let many =
            [&[LIST, 0, 0, COMPOUND, 0x7f, 0xff, 0xff, 0xff][..], &vec![END; 2 << 20]].concat();
        assert!(with(&many).contains("tags"));
    }
}
