//! The block entities of placed blocks, with the ids and fields of Minecraft 1.21.1.

use std::collections::BTreeMap;

use super::error::AssetResult;
use crate::format::input::document::{Node, Value};
use crate::format::input::fields::Table;
use crate::format::text::quoted;
use crate::{BlockEntity, Tag};

const SIGN_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 384;
const MAX_NAME_BYTES: usize = 256;

/// These hold items, and can fill themselves from a loot table.
const LOOTED: &str = "chest trapped_chest barrel shulker_box hopper dispenser dropper crafter";
const FURNACES: &str = "furnace blast_furnace smoker";
/// These are whole without any field.
const PLAIN: &str = "beacon bed banner beehive bell brewing_stand brushable_block \
    calibrated_sculk_sensor campfire chiseled_bookshelf command_block comparator conduit \
    daylight_detector decorated_pot enchanting_table end_gateway end_portal ender_chest jigsaw \
    jukebox lectern mob_spawner sculk_catalyst sculk_sensor sculk_shrieker skull structure_block \
    trial_spawner vault";

/// The block entity of the block called `name`, for each level of danger that `details` give a
/// `loot` or a `mob` for. Empty if it has none.
pub(super) fn read(name: &str, details: Option<Table<'_>>) -> AssetResult<Vec<BlockEntity>> {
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
    let mob = detail("mob", is_in("mob_spawner"), "spawners")?;
    let entity = |fields| {
        let mut entity = BlockEntity::new(format!("minecraft:{kind}"));
        entity.data = compound(fields);
        entity
    };
    if let Some(loot) = loot {
        let tables = by_danger(loot, ("a loot table's name", "chests/simple_dungeon"))?;
        return Ok(tables
            .into_iter()
            .map(|it| entity(vec![("LootTable", Tag::String(it))]))
            .collect());
    }
    if let Some(mob) = mob {
        let mobs = by_danger(mob, ("a mob's name", "zombie"))?;
        return Ok(mobs.into_iter().map(|it| entity(spawner(it))).collect());
    }
    let no_items = ("Items", Tag::List(Vec::new()));
    let fields = if is_in(LOOTED) {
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
        return Ok(Vec::new());
    };
    Ok(vec![entity(fields)])
}

/// A dungeon's spawner, but one that lamps stop only where they are bright.
fn spawner(mob: String) -> Vec<(&'static str, Tag)> {
    let table = |fields| Tag::Compound(compound(fields));
    let up_to =
        |most| table(vec![("min_inclusive", Tag::Int(0)), ("max_inclusive", Tag::Int(most))]);
    let rules = table(vec![("block_light_limit", up_to(11)), ("sky_light_limit", up_to(15))]);
    let data = table(vec![
        ("entity", table(vec![("id", Tag::String(mob))])),
        ("custom_spawn_rules", rules),
    ]);
    let numbers = [
        ("Delay", 20),
        ("MinSpawnDelay", 200),
        ("MaxSpawnDelay", 800),
        ("SpawnCount", 4),
        ("SpawnRange", 4),
        ("MaxNearbyEntities", 6),
        ("RequiredPlayerRange", 16),
    ];
    numbers
        .into_iter()
        .map(|(key, value)| (key, Tag::Short(value)))
        .chain([("SpawnData", data)])
        .collect()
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

/// One name, or a list of them from the safest place to the most dangerous.
fn by_danger(node: &Node, wanted: (&str, &str)) -> AssetResult<Vec<String>> {
    match &node.value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|it| full_name(it, wanted)).collect()
        }
        _ => Ok(vec![full_name(node, wanted)?]),
    }
}

fn full_name(node: &Node, (wanted, example): (&str, &str)) -> AssetResult<String> {
    let text = node.text()?;
    let (namespace, path) = text.split_once(':').unwrap_or(("minecraft", text));
    let is_word = |word: &str, marks: &str| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || marks.contains(c);
        !word.is_empty() && word.chars().all(is_plain)
    };
    if text.len() > MAX_NAME_BYTES || !is_word(namespace, "_-.") || !is_word(path, "_-./") {
        return Err(node.mismatch(wanted, format!("write it as \"{example}\"")));
    }
    Ok(format!("{namespace}:{path}"))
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
