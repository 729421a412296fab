//! `[expect]`: rules on the report, checked against its shape before a run and judged after.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::report::{Forecast, Outcome, PlayerState, Probe, RegionState, Report, Snapshot};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Problem, ScenarioError};
use crate::format::text::{quoted, suggestion};

type Comparison = fn(Ordering) -> bool;

/// Longer spellings come first, so that `>=` is not read as `>`.
const OPERATORS: [(&str, Comparison); 8] = [
    (">=", Ordering::is_ge),
    ("<=", Ordering::is_le),
    ("==", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    (">", Ordering::is_gt),
    ("<", Ordering::is_lt),
    ("=", Ordering::is_eq),
    ("", Ordering::is_eq),
];

#[derive(Clone)]
pub(super) struct Expectation {
    key: String,
    rule: String,
    holds: Comparison,
    /// A boolean is 0 or 1.
    target: f64,
}

/// The keys that one scenario's report will have.
pub(super) struct ReportKeys<'a> {
    /// A report with one item in each list, and one player whose name is empty.
    sample: Json,
    names: &'a [String],
    known_names: FxHashSet<&'a str>,
    snapshots: usize,
    probes: usize,
}

impl<'a> ReportKeys<'a> {
    pub(super) fn new(
        names: &'a [String],
        snapshots: usize,
        probes: usize,
        has_cost: bool,
    ) -> Self {
        let sample = json(&Report {
            players: [(String::new(), PlayerState::default())].into(),
            snapshots: vec![Snapshot { tick: 0, regions: vec![RegionState::default()] }],
            probes: vec![Probe::default()],
            forecast: has_cost.then(Forecast::default),
            ..Report::default()
        });
        let known_names = names.iter().map(String::as_str).collect();
        Self { sample, names, known_names, snapshots, probes }
    }

    /// Whether the value at `key` is a boolean rather than a number.
    fn is_boolean(&self, key: &str) -> Result<bool, Problem> {
        let path = path(key);
        if matches!(path[0], "passed" | "expectations") {
            let cause = format!("`{}` follows from the expectations themselves", path[0]);
            return Err(Problem::new(cause, "remove it"));
        }
        if path[0] == "forecast" && self.sample["forecast"].is_null() {
            return Err(Problem::new(
                "there is no forecast without `[cost]`",
                "add a `[cost]` table",
            ));
        }
        let mut value = &self.sample;
        for depth in 0..path.len() {
            value = self.child(value, &path[..depth], path[depth]).map_err(|advice| {
                Problem::new(format!("the report has no {}", quoted(key)), advice)
            })?;
        }
        let advice = match value {
            Json::Bool(_) => return Ok(true),
            Json::Number(_) | Json::Null => return Ok(false),
            Json::String(_) => "text cannot be expected; compare it in the output of --json",
            Json::Array(_) => "pick an item by its number, from 0, as in `snapshots.0.tick`",
            Json::Object(_) => "go on to one of its keys, as in `regions.merges`",
        };
        Err(Problem::new(format!("{} is not a number or a boolean", quoted(key)), advice))
    }

    /// What `parent`, which is at `path`, holds under `key`; or else some advice.
    fn child<'b>(&self, parent: &'b Json, path: &[&str], key: &str) -> Result<&'b Json, String> {
        match (parent, path) {
            (_, ["players"]) if self.known_names.contains(key) => Ok(&parent[""]),
            (_, ["players"]) => Err(suggestion(key, self.names)),
            (Json::Object(fields), _) => {
                fields.get(key).ok_or_else(|| suggestion(key, &fields.keys().collect::<Vec<_>>()))
            }
            (Json::Array(items), _) => {
                let length = match path {
                    ["snapshots"] => self.snapshots,
                    ["probes"] => self.probes,
                    [.., "regions"] => usize::MAX,
                    _ => items.len(),
                };
                match (key.parse::<usize>(), items.first()) {
                    (Ok(index), Some(item)) if index < length => Ok(item),
                    (Ok(_), Some(_)) => {
                        Err(format!("items count from 0, and it will have {length}"))
                    }
                    (Err(_), Some(_)) => Err("pick an item by its number, from 0".to_owned()),
                    (_, None) => Err(
                        "this list cannot be expected; use its count under `regions`, or --json"
                            .to_owned(),
                    ),
                }
            }
            _ => Err(format!("stop at {}", quoted(&path.join(".")))),
        }
    }
}

/// The parts of a dotted key. A player's name may have dots of its own.
fn path(key: &str) -> Vec<&str> {
    match key.strip_prefix("players.").and_then(|rest| rest.rsplit_once('.')) {
        Some((name, field)) => vec!["players", name, field],
        None => key.split('.').collect(),
    }
}

/// What a report's JSON holds at a dotted key.
pub(super) fn value_at<'a>(report: &'a Json, key: &str) -> Option<&'a Json> {
    path(key).into_iter().try_fold(report, |parent, key| match key.parse::<usize>() {
        Ok(index) if parent.is_array() => parent.get(index),
        _ => parent.get(key),
    })
}

fn json(report: &Report) -> Json {
    serde_json::to_value(report).unwrap_or_default()
}

pub(super) fn read(
    node: &Node,
    report_keys: &ReportKeys<'_>,
) -> Result<Vec<Expectation>, ScenarioError> {
    let mut leaves = Vec::new();
    flatten(node, "", &mut leaves)?;
    let is_overridden: FxHashSet<_> =
        leaves.iter().filter(|(_, node)| node.origin.is_flag()).map(|(key, _)| key).collect();
    let kept =
        leaves.iter().filter(|(key, it)| it.origin.is_flag() || !is_overridden.contains(key));
    kept.map(|(key, node)| expectation(key, node, report_keys)).collect()
}

/// Without quotes, TOML makes nested tables of a dotted key.
fn flatten<'a>(
    table: &'a Node,
    prefix: &str,
    leaves: &mut Vec<(String, &'a Node)>,
) -> Result<(), ScenarioError> {
    const MAX_KEY_BYTES: usize = 1024;
    for entry in table.entries()? {
        let key = format!("{prefix}{}", entry.key);
        match &entry.value {
            Value::Table(inner) if !inner.is_empty() && key.len() <= MAX_KEY_BYTES => {
                flatten(entry, &format!("{key}."), leaves)?;
            }
            _ => leaves.push((key, entry)),
        }
    }
    Ok(())
}

fn expectation(
    key: &str,
    node: &Node,
    report_keys: &ReportKeys<'_>,
) -> Result<Expectation, ScenarioError> {
    let is_boolean = report_keys.is_boolean(key).map_err(|bad| bad.at(node.key_origin.place()))?;
    let malformed = || match is_boolean {
        true => node.mismatch("true or false", r#"write true, false or "== true""#),
        false => node.mismatch("a rule", r#"write one of < <= == != >= > and a number: ">= 1""#),
    };
    let rule = match &node.value {
        Value::Text(text) => text.trim().to_owned(),
        Value::Boolean(flag) => format!("== {flag}"),
        _ => format!("== {}", node.number().map_err(|_| malformed())?),
    };
    let mut splits =
        OPERATORS.iter().map(|(it, holds)| Some((*it, *holds, rule.strip_prefix(it)?)));
    let (operator, holds, operand) = splits.find_map(|split| split).ok_or_else(malformed)?;
    let target = match is_boolean {
        true if operator.starts_with(['<', '>']) => None,
        true => operand.trim().parse::<bool>().ok().map(f64::from),
        false => operand.trim().parse::<f64>().ok().filter(|number| number.is_finite()),
    };
    Ok(Expectation { key: key.to_owned(), holds, target: target.ok_or_else(malformed)?, rule })
}

pub(super) fn evaluate(expectations: &[Expectation], report: &Report) -> Vec<Outcome> {
    if expectations.is_empty() {
        return Vec::new();
    }
    let report = json(report);
    let judge = |Expectation { key, rule, holds, target }: &Expectation| {
        let value = value_at(&report, key).unwrap_or(&Json::Null);
        let number = value.as_f64().or(value.as_bool().map(f64::from));
        let passed = number.and_then(|number| number.partial_cmp(target)).is_some_and(holds);
        Outcome { key: key.clone(), rule: rule.clone(), value: value.clone(), passed }
    };
    expectations.iter().map(judge).collect()
}
