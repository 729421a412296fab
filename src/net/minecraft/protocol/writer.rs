//! Writes the fields of a packet.

use crate::format::nbt;
use crate::{BlockPos, Position, Tag};

/// At three bytes each, or six beyond the basic plane, this many fit in an NBT string.
const MAX_TEXT_CHARS: usize = 8000;

/// `text` as a client shows it letter for letter: it would act on `§`, and on control characters.
pub(crate) fn plain_text(text: &str) -> String {
    text.chars().filter(|c| *c != '§' && !c.is_control()).collect()
}

#[derive(Default)]
pub(crate) struct Writer(pub(crate) Vec<u8>);

impl Writer {
    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    #[inline]
    pub(crate) fn byte(&mut self, value: u8) -> &mut Self {
        self.0.push(value);
        self
    }

    #[inline]
    pub(crate) fn bool(&mut self, value: bool) -> &mut Self {
        self.byte(value.into())
    }

    #[inline]
    pub(crate) fn short(&mut self, value: i16) -> &mut Self {
        self.bytes(&value.to_be_bytes())
    }

    pub(crate) fn int(&mut self, value: i32) -> &mut Self {
        self.bytes(&value.to_be_bytes())
    }

    pub(crate) fn long(&mut self, value: i64) -> &mut Self {
        self.bytes(&value.to_be_bytes())
    }

    pub(crate) fn float(&mut self, value: f32) -> &mut Self {
        self.bytes(&value.to_be_bytes())
    }

    pub(crate) fn uuid(&mut self, value: u128) -> &mut Self {
        self.bytes(&value.to_be_bytes())
    }

    #[inline]
    pub(crate) fn var_int(&mut self, value: i32) -> &mut Self {
        let mut rest = value.cast_unsigned();
        while rest > 127 {
            self.0.push(rest as u8 | 128);
            rest >>= 7;
        }
        self.byte(rest as u8)
    }

    #[inline]
    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.var_int(count as i32)
    }

    pub(crate) fn sized(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).bytes(bytes)
    }

    pub(crate) fn string(&mut self, text: &str) -> &mut Self {
        self.sized(text.as_bytes())
    }

    /// A count, and what `write` makes of each of `items`.
    pub(crate) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        self.count(items.len());
        items.for_each(|item| _ = write(self, item));
        self
    }

    pub(crate) fn position(&mut self, Position { x, y, z }: Position) -> &mut Self {
        self.bytes([x, y, z].map(f64::to_be_bytes).as_flattened())
    }

    pub(crate) fn block_pos(&mut self, BlockPos { x, y, z }: BlockPos) -> &mut Self {
        self.long(i64::from(x) << 38 | (i64::from(z) & 0x3ff_ffff) << 12 | i64::from(y) & 0xfff)
    }

    pub(crate) fn tag(&mut self, tag: &Tag) -> &mut Self {
        nbt::Writer::nameless(&mut self.0, tag);
        self
    }

    /// Words for a person, in one of the game's colours or else in the usual one.
    pub(crate) fn text(&mut self, text: &str, colour: Option<&str>) -> &mut Self {
        let lines: Vec<_> = text.lines().map(plain_text).collect();
        let text = Tag::String(lines.join("\n").chars().take(MAX_TEXT_CHARS).collect());
        let Some(colour) = colour else { return self.tag(&text) };
        let fields = [("text".to_owned(), text), ("color".to_owned(), Tag::String(colour.into()))];
        self.tag(&Tag::Compound(fields.into()))
    }

    /// An item's number and how many there are, or nothing.
    pub(crate) fn item(&mut self, item: Option<(u16, u8)>) -> &mut Self {
        match item {
            // No components are added, and none removed.
            Some((id, count)) => self.count(count.into()).count(id.into()).bytes(&[0, 0]),
            None => self.byte(0),
        }
    }
}
