//! From TOML to nodes.
//!
//! The parser takes some 90 bytes for each byte that it is given at once. So the items of lists,
//! which is what long files are made of, are parsed one at a time and blanked out of the text. The
//! parser then gets the rest, in which every byte is still at its place.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toml::de::{DeTable, DeValue, Error};
use toml_parser::lexer::TokenKind;

use super::error::Origin;
use super::node::{Node, Value};

pub(super) fn document(text: &str, origin: &Origin) -> Result<Value, Error> {
    let mut reader = Reader::new(origin);
    let rest = reader.take_items(text);
    let table = DeTable::parse(&rest)?.into_inner();
    Ok(reader.convert(DeValue::Table(table), "", 0))
}

pub(super) fn value(text: &str, key: &str, origin: &Origin) -> Result<Value, Error> {
    Ok(Reader::new(origin).convert(DeValue::parse(text)?.into_inner(), key, 0))
}

struct Reader<'a> {
    origin: &'a Origin,
    keys: FxHashSet<Arc<str>>,
    /// The items that were taken out of a list, by where the next item of that list starts.
    taken: FxHashMap<usize, Vec<Node>>,
}

impl<'a> Reader<'a> {
    fn new(origin: &'a Origin) -> Self {
        Self { origin, keys: FxHashSet::default(), taken: FxHashMap::default() }
    }

    /// Takes each item that has another after it, of `key = [...]` and of a run of equal
    /// `[[headers]]`. One that does not parse stays, for the parser to point at.
    fn take_items(&mut self, text: &str) -> String {
        let mut rest = text.to_owned();
        let (mut depth, mut before, mut key) = (0_usize, (TokenKind::Newline, 0..0), "");
        // In a list: its current item, and the one before that if its comma has come.
        let mut list: Option<[Option<Range<usize>>; 2]> = None;
        // The last header's line, and whether the one before it was the same.
        let (mut header, mut is_repeated) = (0..0, false);
        for token in toml_parser::Source::new(text).lex() {
            let (kind, span) = (token.kind(), token.span().start()..token.span().end());
            match (kind, depth, &mut list) {
                (TokenKind::Whitespace | TokenKind::Comment, ..) | (TokenKind::Newline, 1.., _) => {
                    continue;
                }
                (TokenKind::Equals, 0, _) => key = text[before.1].trim_matches(['"', '\'']),
                (TokenKind::LeftSquareBracket, 0, _) if before.0 == TokenKind::Equals => {
                    list = Some([None, None]);
                }
                (TokenKind::LeftSquareBracket, 0, _) if before.0 == TokenKind::Newline => {
                    let line = text[span.start..].lines().next().unwrap_or_default();
                    let is_same = line.starts_with("[[") && line == &text[header.clone()];
                    // The first of a run stays, since its list and its parents start there.
                    if is_same
                        && is_repeated
                        && let Ok(table) = DeTable::parse(&rest[header.end..span.start])
                    {
                        let value =
                            self.convert(DeValue::Table(table.into_inner()), "", header.end);
                        self.take(value, header.start..span.start, &mut rest);
                    }
                    header = span.start..span.start + line.len();
                    is_repeated = is_same;
                }
                (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, 1, _) => list = None,
                (TokenKind::Comma, 1, Some([current, finished])) => *finished = current.take(),
                (_, _, Some([current, finished])) => {
                    if let Some(item) = finished.take()
                        && let Ok(value) = DeValue::parse(&text[item.clone()])
                    {
                        let value = self.convert(value.into_inner(), key, item.start);
                        self.take(value, item.start..span.start, &mut rest);
                    }
                    current.get_or_insert(span.clone()).end = span.end;
                }
                _ => {}
            }
            match kind {
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                    depth = depth.saturating_sub(1);
                }
                _ => {}
            }
            before = (kind, span);
        }
        rest
    }

    /// `span` runs from the start of the item to the start of the next.
    fn take(&mut self, value: Value, span: Range<usize>, rest: &mut String) {
        let mut items = self.taken.remove(&span.start).unwrap_or_default();
        items.push(self.node("", span.start, span.start, value));
        self.taken.insert(span.end, items);
        rest.replace_range(span.clone(), &" ".repeat(span.len()));
    }

    fn node(&mut self, key: &str, key_start: usize, start: usize, value: Value) -> Node {
        let (key_origin, origin) = (self.origin.at(key_start), self.origin.at(start));
        Node { key: self.shared(key), key_origin, value, origin }
    }

    fn shared(&mut self, key: &str) -> Arc<str> {
        self.keys.get(key).cloned().unwrap_or_else(|| {
            let key = Arc::<str>::from(key);
            self.keys.insert(key.clone());
            key
        })
    }

    /// `value` was parsed from a text that begins at `offset`. The parser limits nesting, so this
    /// recursion is shallow.
    fn convert(&mut self, value: DeValue<'_>, key: &str, offset: usize) -> Value {
        match value {
            DeValue::String(text) => Value::Text(text.into_owned()),
            // An integer too long to hold is past every limit, and is refused as such.
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_or(Value::Float(f64::INFINITY), Value::Integer),
            DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Boolean(flag),
            DeValue::Datetime(moment) => Value::DateTime(moment.to_string()),
            DeValue::Array(items) => {
                let (mut nodes, shared) = (Vec::new(), self.shared(key));
                for item in items {
                    let start = offset + item.span().start;
                    let mut taken = self.taken.remove(&start).unwrap_or_default();
                    taken.iter_mut().for_each(|node| node.key = shared.clone());
                    // The longer of the two stays where it is.
                    if taken.len() > nodes.len() {
                        taken.splice(..0, nodes);
                        nodes = taken;
                    } else {
                        nodes.append(&mut taken);
                    }
                    let value = self.convert(item.into_inner(), key, offset);
                    nodes.push(self.node(key, start, start, value));
                }
                nodes.shrink_to_fit();
                Value::Array(nodes)
            }
            DeValue::Table(entries) => {
                let mut nodes = Vec::with_capacity(entries.len());
                for (key, value) in entries {
                    let (key_start, start) = (key.span().start, value.span().start);
                    let value = self.convert(value.into_inner(), key.get_ref(), offset);
                    nodes.push(self.node(key.get_ref(), offset + key_start, offset + start, value));
                }
                Value::Table(nodes)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// What the parser makes of all of `text` at once, and what [`document`] does.
    fn both_ways(text: &str) -> [Result<String, Option<Range<usize>>>; 2] {
        let origin = Origin::file("a file", String::new());
        let whole = DeTable::parse(text)
            .map(|table| Reader::new(&origin).convert(DeValue::Table(table.into_inner()), "", 0));
        [whole, document(text, &origin)]
            .map(|it| it.map(|value| format!("{value:?}")).map_err(|error| error.span()))
    }

    const LISTS: &str = "a = [1, 'é,]', [2, [3]], # one\n{ b = [4, 5] },\n]\n[[e.f]]\nx = 1\n[[e.f]]\n\
        x = [6, 7]\n[[e.f]]\ny.z = 2\n[[e.f]]\n[e.f.g]\nx = 3\n[[e.f]]\n";

    #[test]
    fn only_the_ends_of_lists_are_left_to_the_parser() {
        let rest = Reader::new(&Origin::file("a file", String::new())).take_items(LISTS);
        let rest: String = rest.split_whitespace().collect();
        assert_eq!(rest, "a=[{b=[4,5]},][[e.f]]x=1[[e.f]][e.f.g]x=3[[e.f]]");
        let [whole, in_parts] = both_ways(LISTS);
        assert_eq!(in_parts.unwrap(), whole.unwrap());
    }

    proptest! {
        #[test]
        fn a_slip_is_refused_or_read_as_in_the_whole_text(
            at in 0..LISTS.len(),
            length in 0..3_usize,
            slip in r#"[\[\]{},=\n"' x.1#]{0,2}"#,
        ) {
            let (start, end) = (LISTS.floor_char_boundary(at), LISTS.floor_char_boundary(at + length));
            let [whole, in_parts] = both_ways(&format!("{}{slip}{}", &LISTS[..start], &LISTS[end..]));
            prop_assert_eq!(in_parts.ok(), whole.ok());
        }
    }
}
