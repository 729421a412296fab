//! The block entities of placed blocks, with the ids and fields of Minecraft 1.21.1.

use std::collections::BTreeMap;

use super::error::AssetResult;
use crate::format::input::document::{Node, Value};
use crate::format::input::fields::Table;
use crate::format::text::quoted;
use crate::{BlockEntity, Tag};

const SIGN_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 384;
const MAX_LOOT_BYTES: usize = 256;

/// These hold items, and can fill themselves from a loot table.
const LOOTED: &str = "chest trapped_chest barrel shulker_box hopper dispenser dropper crafter";
const FURNACES: &str = "furnace blast_furnace smoker";
/// These are whole without any field.
const PLAIN: &str = "beacon bed banner beehive bell brewing_stand brushable_block \
    calibrated_sculk_sensor campfire chiseled_bookshelf command_block comparator conduit \
    daylight_detector decorated_pot enchanting_table end_gateway end_portal ender_chest jigsaw \
    jukebox lectern mob_spawner sculk_catalyst sculk_sensor sculk_shrieker skull structure_block \
    trial_spawner vault";

/// The block entity of the block called `name`, with the `loot` or `text` that `details` give.
pub(super) fn read(name: &str, details: Option<Table<'_>>) -> AssetResult<Option<BlockEntity>> {
    let kind = name.strip_prefix("minecraft:").map_or("", kind_of);
    let is_in = |list: &str| list.split(' ').any(|it| it == kind);
    let is_sign = is_in("sign hanging_sign");
    let detail = |key, fits: bool, those: &str| match details.and_then(|it| it.get(key)) {
        Some(node) if !fits => Err(node.key_origin.error(
            format!("{} cannot have `{key}`", quoted(name)),
            format!("remove it; it is for {those}"),
        )),
        node => Ok(node),
    };
    let loot = detail("loot", is_in(LOOTED), "chests, barrels and the like")?;
    let text = detail("text", is_sign, "signs")?;
    let no_items = ("Items", Tag::List(Vec::new()));
    let fields = if let Some(loot) = loot {
        vec![("LootTable", loot_table(loot)?)]
    } else if is_in(LOOTED) {
        vec![no_items]
    } else if is_in(FURNACES) {
        let timers = ["BurnTime", "CookTime", "CookTimeTotal"].map(|key| (key, Tag::Short(0)));
        timers.into_iter().chain([no_items]).collect()
    } else if is_sign {
        let front = face(&text.map(sign_lines).transpose()?.unwrap_or_default());
        vec![("front_text", front), ("back_text", face(&[])), ("is_waxed", Tag::Byte(0))]
    } else if is_in(PLAIN) {
        Vec::new()
    } else {
        return Ok(None);
    };
    let mut entity = BlockEntity::new(format!("minecraft:{kind}"));
    entity.data = compound(fields);
    Ok(Some(entity))
}

/// Most block entities are named as their block is, but a family of blocks shares one.
fn kind_of(block: &str) -> &str {
    let families = ["hanging_sign", "sign", "bed", "banner", "shulker_box", "campfire", "skull"];
    let is_of = |family: &&str| block.strip_suffix(family).is_some_and(|it| it.ends_with('_'));
    match block {
        "spawner" => "mob_spawner",
        "bee_nest" => "beehive",
        "suspicious_sand" | "suspicious_gravel" => "brushable_block",
        "chain_command_block" | "repeating_command_block" => "command_block",
        _ if block.ends_with("_head") && block != "piston_head" => "skull",
        _ => families.into_iter().find(is_of).unwrap_or(block),
    }
}

fn loot_table(node: &Node) -> AssetResult<Tag> {
    let text = node.text()?;
    let (namespace, path) = text.split_once(':').unwrap_or(("minecraft", text));
    let is_word = |word: &str, marks: &str| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || marks.contains(c);
        !word.is_empty() && word.chars().all(is_plain)
    };
    if text.len() > MAX_LOOT_BYTES || !is_word(namespace, "_-.") || !is_word(path, "_-./") {
        return Err(node.mismatch("a loot table's name", "write it as \"chests/simple_dungeon\""));
    }
    Ok(Tag::String(format!("{namespace}:{path}")))
}

fn sign_lines(node: &Node) -> AssetResult<Vec<&str>> {
    let lines: Vec<_> = match &node.value {
        Value::Text(text) => text.lines().collect(),
        _ => {
            node.items("[\"one\", \"two\"]")?.iter().map(Node::text).collect::<AssetResult<_>>()?
        }
    };
    if lines.len() > SIGN_LINES || lines.iter().any(|it| it.chars().count() > MAX_LINE_CHARS) {
        let advice = format!("give up to {SIGN_LINES} lines of up to {MAX_LINE_CHARS} characters");
        return Err(node.origin.error("`text` does not fit on a sign", advice));
    }
    Ok(lines)
}

fn face(lines: &[&str]) -> Tag {
    // Each line is a text component, which 1.21.1 keeps as JSON.
    let json = |index| serde_json::Value::from(*lines.get(index).unwrap_or(&"")).to_string();
    Tag::Compound(compound(vec![
        ("messages", Tag::List((0..SIGN_LINES).map(json).map(Tag::String).collect())),
        ("color", Tag::String("black".to_owned())),
        ("has_glowing_text", Tag::Byte(0)),
    ]))
}

fn compound(fields: Vec<(&str, Tag)>) -> BTreeMap<String, Tag> {
    fields.into_iter().map(|(key, tag)| (key.to_owned(), tag)).collect()
}
