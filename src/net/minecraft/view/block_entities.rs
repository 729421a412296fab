//! Block entities as a client of 1.21.1 reads them, whichever version has stored them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{BlockEntity, Tag};

type Fields = BTreeMap<String, Tag>;

const SIGN_SIDES: [&str; 2] = ["front_text", "back_text"];
/// The kinds whose fields change how they are drawn. The fields of the others are no client's business.
const DRAWN: [&str; 9] = [
    "banner",
    "beacon",
    "brushable_block",
    "campfire",
    "decorated_pot",
    "end_gateway",
    "mob_spawner",
    "skull",
    "trial_spawner",
];

pub(crate) fn client_fields(entity: &BlockEntity) -> Tag {
    Tag::Compound(match entity.id.strip_prefix("minecraft:").unwrap_or(&entity.id) {
        "sign" | "hanging_sign" => sign(&entity.data),
        kind if DRAWN.contains(&kind) => {
            let own = entity.data.iter().filter(|(name, _)| !name.starts_with("chunkloom:"));
            own.map(|(name, tag)| (name.clone(), tag.clone())).collect()
        }
        _ => Fields::new(),
    })
}

/// A sign of the kind `id` with `lines` on its front.
pub(crate) fn sign_with(id: &str, lines: &[String]) -> BlockEntity {
    let quoted = lines.iter().map(|line| Tag::String(Value::from(&**line).to_string()));
    let quoted: Vec<_> = quoted.collect();
    let mut sign = BlockEntity::new(id);
    for (name, lines) in SIGN_SIDES.into_iter().zip([&quoted[..], &[]]) {
        sign.data.insert(name.to_owned(), side(|index| lines.get(index), None, None));
    }
    sign
}

fn sign(stored: &Fields) -> Fields {
    // Before 1.20 a sign had one side, whose fields were its own.
    let old_line = |index: usize| stored.get(&format!("Text{}", index + 1));
    let of_side = |name: &str| match stored.get(name) {
        Some(Tag::Compound(fields)) => {
            let line = |index| match fields.get("messages") {
                Some(Tag::List(lines)) => lines.get(index),
                _ => None,
            };
            side(line, fields.get("color"), fields.get("has_glowing_text"))
        }
        _ if name == SIGN_SIDES[0] => {
            side(old_line, stored.get("Color"), stored.get("GlowingText"))
        }
        _ => side(|_| None, None, None),
    };
    SIGN_SIDES.into_iter().map(|name| (name.to_owned(), of_side(name))).collect()
}

fn side<'a>(line: impl Fn(usize) -> Option<&'a Tag>, dye: Option<&Tag>, glow: Option<&Tag>) -> Tag {
    let messages = (0..4).map(|index| Tag::String(line(index).map_or("\"\"".to_owned(), as_json)));
    let fields = [
        ("messages", Tag::List(messages.collect())),
        ("color", dye.cloned().unwrap_or_else(|| Tag::String("black".to_owned()))),
        ("has_glowing_text", glow.cloned().unwrap_or(Tag::Byte(0))),
    ];
    Tag::Compound(fields.map(|(name, tag)| (name.to_owned(), tag)).into())
}

/// A line is JSON until 1.21.4, and then NBT, in which a string is the bare words.
fn as_json(line: &Tag) -> String {
    let is_text = |it: Value| it.is_string() || it.is_object() || it.is_array();
    match line {
        Tag::String(json) if serde_json::from_str(json).is_ok_and(is_text) => json.clone(),
        // With every letter escaped, this many still fit in a tag.
        _ => Value::from(words(line).chars().take(384).collect::<String>()).to_string(),
    }
}

fn words(text: &Tag) -> String {
    match text {
        Tag::String(words) => words.clone(),
        Tag::List(parts) => parts.iter().map(words).collect(),
        Tag::Compound(fields) => {
            ["", "text", "extra"].iter().filter_map(|name| fields.get(*name)).map(words).collect()
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_of_any_version_says_the_same() {
        let text = |text: &str| Tag::String(text.to_owned());
        let compound = |name: &str, tag| Tag::Compound([(name.to_owned(), tag)].into());
        let front = |line| ("front_text", compound("messages", Tag::List(vec![line])));
        let expected = client_fields(&sign_with("minecraft:sign", &["Say \"42\"".to_owned()]));
        assert!(format!("{expected:?}").contains("Say"));
        for (name, tag) in [
            ("Text1", text(r#""Say \"42\"""#)),
            front(text(r#""Say \"42\"""#)),
            front(text("Say \"42\"")),
            front(compound("text", text("Say \"42\""))),
        ] {
            let mut stored = BlockEntity::new("minecraft:sign");
            stored.data.insert(name.to_owned(), tag);
            assert_eq!(client_fields(&stored), expected);
        }
    }
}
