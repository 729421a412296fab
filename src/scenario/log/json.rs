//! Logs with one JSON object on each line.

use serde_json::{Map, Value};

use super::Options;
use super::columns::Layout;
use super::lines::Lines;
use super::rows::Rows;
use crate::format::input::error::{Problem, ScenarioError};

/// An object's plain values, as a row of a table.
#[derive(Default)]
struct Record {
    keys: Vec<String>,
    values: Vec<String>,
}

impl Record {
    fn of(object: Map<String, Value>) -> Self {
        let mut record = Self::default();
        for (key, value) in object {
            // Both `"pos": {"x": 1}` and `"pos": [1, 2, 3]` have a `pos.x`.
            let nested = |inner: &str| format!("{}.{inner}", &key[..key.floor_char_boundary(64)]);
            match value {
                Value::Object(fields) => {
                    fields.into_iter().for_each(|(inner, it)| record.push(nested(&inner), it));
                }
                Value::Array(items) if items.len() == 3 && items.iter().all(Value::is_number) => {
                    let axes = ["x", "y", "z"].into_iter().zip(items);
                    axes.for_each(|(axis, it)| record.push(nested(axis), it));
                }
                value => record.push(key, value),
            }
        }
        record
    }

    fn push(&mut self, key: String, value: Value) {
        self.values.push(match value {
            Value::String(text) => text,
            Value::Null => String::new(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            Value::Array(_) | Value::Object(_) => return,
        });
        self.keys.push(key);
    }
}

/// A line's rows: the object itself, or for a web map's answer, each of its `players` with the rest.
fn records(mut object: Map<String, Value>, rows: &mut Rows<'_>) -> Vec<Record> {
    let is_list =
        |it: &Value| it.as_array().is_some_and(|items| items.iter().all(Value::is_object));
    // A row with a position of its own may list the players near it.
    let has_position = ["x", "pos", "position"].iter().any(|key| object.contains_key(*key));
    let players = object.get_mut("players").filter(|it| is_list(it) && !has_position);
    let Some(Value::Array(players)) = players.map(Value::take) else {
        return vec![Record::of(object)];
    };
    object.retain(|key, value| key != "players" && !value.is_array() && !value.is_object());
    let with_the_rest = |player: Value| {
        let Value::Object(player) = player else { return None };
        // BlueMap's is in another world than this map's, and Dynmap's is hidden.
        let world = player.get("world").and_then(Value::as_str);
        if player.get("foreign") == Some(&Value::Bool(true))
            || world == Some("-some-other-bogus-world-")
        {
            rows.note_placeless();
            return None;
        }
        let mut fields = object.clone();
        fields.extend(player);
        // Dynmap's `name` is a nickname, with colours.
        if let Some(account) = fields.shift_remove("account") {
            fields.insert("name".to_owned(), account);
        }
        Some(Record::of(fields))
    };
    players.into_iter().filter_map(with_the_rest).collect()
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    rows: &mut Rows<'_>,
    options: &Options,
) -> Result<(), ScenarioError> {
    let mut known: Option<(Vec<String>, Layout)> = None;
    while let Some(object) = parse(lines, rows)? {
        for Record { keys, values } in records(object, rows) {
            let layout = match known.take() {
                Some((same, layout)) if same == keys => layout,
                Some((_, earlier)) => {
                    let layout = Layout::of(keys.clone(), options);
                    layout
                        .check_follows(&earlier, options)
                        .map_err(|problem| lines.error(problem))?;
                    layout
                }
                None => {
                    let layout = Layout::of(keys.clone(), options);
                    layout.check(options).map_err(|problem| lines.error(problem))?;
                    rows.begin(&layout, b',');
                    rows.note_unused(
                        layout.unused().map(|(column, key)| (key, values[column].as_str())),
                    );
                    layout
                }
            };
            let cells = layout.cells(|column| values[column].trim());
            rows.push(&cells, lines.number()).map_err(|problem| lines.error(problem))?;
            known = Some((keys, layout));
        }
        if !lines.advance()? {
            break;
        }
    }
    Ok(())
}

/// The current line's object, unless the file stops in the middle of it.
fn parse(
    lines: &Lines<'_>,
    rows: &mut Rows<'_>,
) -> Result<Option<Map<String, Value>>, ScenarioError> {
    match serde_json::from_str(lines.text()) {
        Ok(object) => Ok(Some(object)),
        Err(error) if error.is_eof() && lines.is_unfinished() => {
            rows.note_cut_off(lines.number());
            Ok(None)
        }
        Err(error) => {
            let message = error.to_string().replace("at line 1 column", "at column");
            Err(lines.error(Problem::new(
                format!("this line is not a JSON object: {message}"),
                "write one whole object on each line; `jq -c .` does so",
            )))
        }
    }
}
