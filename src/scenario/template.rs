//! One scenario file, read once and filled in many ways.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::log::LogCache;
use super::{Scenario, overrides, read, stem};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Origin, ScenarioError};
use crate::format::text::quoted;

const HOW_TO_WRITE: &str = "write a dotted key and its values: --vary world.view_distance=6,8,10";

/// A scenario's file with its `--set`s. The scenarios that it makes share the reading of logs.
pub(crate) struct Template {
    document: Node,
    path: PathBuf,
    cache: LogCache,
}

/// One `--vary`.
pub(crate) struct Axis {
    /// As it was typed.
    pub(crate) key: String,
    /// The parts of the key.
    pub(crate) path: Vec<String>,
    /// Not empty.
    pub(crate) choices: Vec<Choice>,
}

pub(crate) struct Choice {
    /// As it was typed.
    pub(crate) text: String,
    value: Value,
    origin: Origin,
}

impl Template {
    pub(crate) fn load(path: &Path, overrides: &[&str]) -> Result<Self, ScenarioError> {
        let mut document = Node::load(path)?;
        overrides.iter().try_for_each(|it| overrides::apply(&mut document, it))?;
        Ok(Self { document, path: path.to_owned(), cache: LogCache::default() })
    }

    pub(crate) fn fill(&mut self, choices: &[(&Axis, &Choice)]) -> Result<Scenario, ScenarioError> {
        let mut document = self.document.clone();
        for (axis, choice) in choices {
            overrides::insert(&mut document, &axis.path, choice.value.clone(), &choice.origin)?;
        }
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let cache = Some(&mut self.cache);
        let mut scenario = read::scenario(&document, &stem(&self.path), folder, cache)?;
        scenario.files.push(self.path.clone());
        Ok(scenario)
    }

    /// As [`Self::fill`], but the players of logs do not move: quick to make, and not for running.
    pub(crate) fn fill_for_checking(
        &mut self,
        choices: &[(&Axis, &Choice)],
    ) -> Result<Scenario, ScenarioError> {
        self.cache.first_points_only = true;
        let scenario = self.fill(choices);
        self.cache.first_points_only = false;
        scenario
    }
}

impl Axis {
    pub(crate) fn parse(argument: &str) -> Result<Self, ScenarioError> {
        let origin = Origin::flag("--vary", argument);
        let Some((path, list)) = overrides::split(argument) else {
            let cause = format!("{} is not KEY=V1,V2,...", quoted(argument));
            return Err(origin.error(cause, HOW_TO_WRITE));
        };
        let head = argument.trim_end().strip_suffix(list).unwrap_or(argument);
        let key = head.trim().trim_end_matches('=').trim_end().to_owned();
        let choice = |text: &str| {
            if text.is_empty() {
                let what = if list.is_empty() { "no values" } else { "an empty value" };
                return Err(origin.error(format!("{} has {what}", quoted(&key)), HOW_TO_WRITE));
            }
            let origin = Origin::flag("--vary", &format!("{key}={text}"));
            let value = overrides::value(&path, text, &origin)?;
            Ok(Choice { text: text.to_owned(), value, origin })
        };
        let choices = items(list).into_iter().map(choice).collect::<Result<_, _>>()?;
        Ok(Self { key, path, choices })
    }
}

impl Choice {
    pub(crate) fn json(&self) -> Json {
        json(&self.value)
    }
}

fn json(value: &Value) -> Json {
    match value {
        Value::Text(text) | Value::DateTime(text) => text.as_str().into(),
        Value::Path(path) => path.to_string_lossy().into(),
        Value::Integer(number) => serde_json::to_value(number).unwrap_or((*number as f64).into()),
        // JSON has no infinity.
        Value::Float(number) if !number.is_finite() => number.to_string().into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(flag) => (*flag).into(),
        Value::Array(items) => items.iter().map(|it| json(&it.value)).collect(),
        Value::Table(entries) => entries.iter().map(|it| (&*it.key, json(&it.value))).collect(),
    }
}

/// The parts of `list` between the commas that are outside quotes and brackets.
fn items(list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut chars = list.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some('"'), '\\') => drop(chars.next()),
            (Some(open), _) => quote = quote.filter(|_| open != c),
            // Inside a plain word it is an apostrophe.
            (None, '"' | '\'') if depth > 0 || list[start..at].trim().is_empty() => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                items.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(list[start..].trim());
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_inside_quotes_and_brackets_do_not_split() {
        let parts = ["1", r#""a,\",b""#, "'c,d'", "bob's", "[1, ']']", "{ a = 1, b = [2, 3] }"];
        assert_eq!(items(&parts.join(" , ")), parts);
    }

    #[test]
    fn a_log_is_read_once_for_all_who_read_it_alike() {
        let folder = tempfile::tempdir().unwrap();
        let (path, log) = (folder.path().join("s.toml"), folder.path().join("log.csv"));
        std::fs::write(&path, "traces.t.file = 'log.csv'").unwrap();
        std::fs::write(&log, "tick,x,z\n0,0,0\n9,5,5\n").unwrap();
        let whole = crate::scenario::tests::inputs(&Scenario::load(&path, &[]).unwrap());
        let mut template = Template::load(&path, &[]).unwrap();
        template.fill_for_checking(&[]).unwrap();
        std::fs::remove_file(log).unwrap();
        let mut fill = |argument| {
            let axis = Axis::parse(argument).unwrap();
            template.fill(&[(&axis, &axis.choices[0])])
        };
        assert_eq!(crate::scenario::tests::inputs(&fill("seed=7").unwrap()), whole);
        assert!(fill("traces.t.gap=1s").unwrap_err().cause().contains("cannot open"));
    }
}
