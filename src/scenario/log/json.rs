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

pub(super) fn read(
    lines: &mut Lines<'_>,
    rows: &mut Rows<'_>,
    options: &Options,
) -> Result<(), ScenarioError> {
    let Some(mut record) = parse(lines, rows)? else { return Ok(()) };
    let mut keys = record.keys.clone();
    let mut layout = Layout::of(keys.clone(), options);
    layout.check(options).map_err(|problem| lines.error(problem))?;
    rows.begin(&layout, b',');
    rows.note_unused(layout.unused().map(|(column, key)| (key, record.values[column].as_str())));
    loop {
        if record.keys != keys {
            keys = record.keys;
            let next = Layout::of(keys.clone(), options);
            next.check_follows(&layout, options).map_err(|problem| lines.error(problem))?;
            layout = next;
        }
        let cells = layout.cells(|column| record.values[column].trim());
        rows.push(&cells, lines.number()).map_err(|problem| lines.error(problem))?;
        let next = if lines.advance()? { parse(lines, rows)? } else { None };
        let Some(next) = next else { return Ok(()) };
        record = next;
    }
}

/// The current line's object, unless the file stops in the middle of it.
fn parse(lines: &Lines<'_>, rows: &mut Rows<'_>) -> Result<Option<Record>, ScenarioError> {
    match serde_json::from_str(lines.text()) {
        Ok(object) => Ok(Some(Record::of(object))),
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
