//! Typed, checked access to the values of a document.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use chunkloom_actors::model::MAX_COORDINATE;

use super::document::{Node, Value};
use super::error::ScenarioError;
use super::time;
use crate::format::text::{quoted, suggestion};

pub(crate) const COORDINATE_LIMIT: &str = "coordinates are finite, and within ±30,000,000 blocks";

pub(crate) fn is_coordinate(value: f64) -> bool {
    value.abs() <= f64::from(MAX_COORDINATE)
}

/// A table whose keys are all known.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    node: &'a Node,
    entries: &'a [Node],
}

impl<'a> Table<'a> {
    pub(crate) fn get(self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| *entry.key == *key)
    }

    /// The value of `key` as `read` takes it, if there is one.
    pub(crate) fn read<T>(
        self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T, ScenarioError>,
    ) -> Result<Option<T>, ScenarioError> {
        self.get(key).map(read).transpose()
    }

    /// The value of a key that has no default. `example` shows one.
    pub(crate) fn require(self, key: &str, example: &str) -> Result<&'a Node, ScenarioError> {
        self.get(key).ok_or_else(|| {
            let cause = format!("`{key}` is missing from {}", quoted(&self.node.key));
            self.node.origin.error(cause, format!("add it, as in {key} = {example}"))
        })
    }
}

impl Node {
    /// The error for a value that is not `expected`.
    pub(crate) fn mismatch(&self, expected: &str, advice: impl Into<String>) -> ScenarioError {
        let found = match &self.value {
            Value::Text(text) => format!("the text {}", quoted(text)),
            Value::Path(_) => "a path".to_owned(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Boolean(flag) => flag.to_string(),
            Value::DateTime(text) => format!("the date or time of day {text}"),
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".to_owned(),
        };
        self.origin.error(format!("{} must be {expected}, not {found}", quoted(&self.key)), advice)
    }

    /// The entries of a table whose keys are the user's own.
    pub(crate) fn entries(&self) -> Result<&[Node], ScenarioError> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.mismatch(
                "a table",
                "write `key = value` lines under a `[header]`, or `{ key = value }`; \
                 players, swarms, traces and dimensions each get a name, as in `[swarms.bots]`",
            )),
        }
    }

    /// A table whose keys are checked later, when one of them has said which others belong.
    pub(crate) fn unchecked_table(&self) -> Result<Table<'_>, ScenarioError> {
        Ok(Table { node: self, entries: self.entries()? })
    }

    /// The items of an array. `example` shows one.
    pub(crate) fn items(&self, example: &str) -> Result<&[Node], ScenarioError> {
        match &self.value {
            Value::Array(items) => Ok(items),
            _ => Err(self.mismatch("a list", format!("write it as {example}"))),
        }
    }

    pub(crate) fn text(&self) -> Result<&str, ScenarioError> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.mismatch("text", "put it in quotes")),
        }
    }

    /// A path, which is relative to `folder`.
    pub(crate) fn path(&self, folder: &Path) -> Result<PathBuf, ScenarioError> {
        match &self.value {
            Value::Path(path) => Ok(path.clone()),
            _ => Ok(folder.join(self.text()?)),
        }
    }

    /// What the word that this value holds stands for.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, ScenarioError> {
        let word = self.text()?.trim();
        if let Some((_, chosen)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))
        {
            return Ok(*chosen);
        }
        let cause = format!("{} cannot be {}", quoted(&self.key), quoted(word));
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        Err(self.origin.error(cause, suggestion(word, &names)))
    }

    pub(crate) fn boolean(&self) -> Result<bool, ScenarioError> {
        match self.value {
            Value::Boolean(flag) => Ok(flag),
            _ => Err(self.mismatch("true or false", "write it without quotes")),
        }
    }

    pub(crate) fn integer<T>(&self, min: T, max: T) -> Result<T, ScenarioError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        // Above this a float no longer holds the digits that were typed.
        const EXACT: f64 = (1u64 << 53) as f64;
        let whole = match self.value {
            Value::Integer(number) => number,
            Value::Float(number) if number.fract() == 0.0 && number.abs() < EXACT => number as i128,
            _ => return Err(self.mismatch("a whole number", "write digits, without quotes")),
        };
        let fitting = T::try_from(whole).ok().filter(|number| min <= *number && *number <= max);
        fitting.ok_or_else(|| self.out_of_range(min, max))
    }

    pub(crate) fn number(&self) -> Result<f64, ScenarioError> {
        match self.value {
            Value::Integer(number) => Ok(number as f64),
            Value::Float(number) => Ok(number),
            _ => Err(self.mismatch("a number", "write digits, without quotes or a unit")),
        }
    }

    pub(crate) fn number_within(&self, min: f64, max: f64) -> Result<f64, ScenarioError> {
        let number = self.number()?;
        if (min..=max).contains(&number) { Ok(number) } else { Err(self.out_of_range(min, max)) }
    }

    pub(crate) fn coordinate(&self) -> Result<f64, ScenarioError> {
        let number = self.number()?;
        if is_coordinate(number) {
            return Ok(number);
        }
        Err(self.mismatch("inside the world", COORDINATE_LIMIT))
    }

    pub(crate) fn ticks(&self) -> Result<u64, ScenarioError> {
        match &self.value {
            Value::Text(text) => time::ticks(text).map_err(|bad| bad.at(self.origin.place())),
            Value::Integer(0) => Ok(0),
            _ => Err(self.mismatch("a time", time::HOW_TO_WRITE)),
        }
    }

    fn out_of_range(&self, min: impl Display, max: impl Display) -> ScenarioError {
        self.mismatch(&format!("from {min} to {max}"), "choose a value within that limit")
    }
}
