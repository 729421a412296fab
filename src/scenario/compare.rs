//! Two JSON reports side by side, with limits on how much worse the second may be.

use std::fmt;
use std::fs::File;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::expect::value_at;
use super::report::FORMAT;
use crate::format::input::encoding;
use crate::format::input::error::{Origin, Problem, ScenarioError, SourceLocation};
use crate::format::text::{printable, quoted, suggestion};
use crate::observe::units::round_to;

/// The parts of a report whose figures are listed. A limit may name any other too.
const SECTIONS: [&str; 10] = [
    "run",
    "regions",
    "ticks",
    "chunks",
    "entities",
    "generation",
    "lod",
    "feeds",
    "minecraft",
    "forecast",
];
/// Of these more is better, as it is of every rate of ticks. Of all else, less is.
const GAINS: [&str; 8] = [
    "run.ticks",
    "run.peak_players",
    "generation.completed",
    "generation.remote",
    "generation.stored_shown",
    "feeds.items",
    "minecraft.joined",
    "minecraft.peak",
];

#[derive(Serialize)]
pub(crate) struct Comparison {
    /// Whether every limit held.
    pub(crate) passed: bool,
    /// Why the two may not be comparable.
    pub(crate) warnings: Vec<String>,
    figures: Vec<Figure>,
}

#[derive(Serialize)]
struct Figure {
    key: String,
    old: Option<f64>,
    new: Option<f64>,
    /// `None` unless both are known, and for a change from 0.
    change_percent: Option<f64>,
    worse: bool,
    limit_percent: Option<f64>,
    passed: bool,
}

impl Comparison {
    /// `limits` are `KEY=PERCENT` texts.
    pub(crate) fn of(old: &Path, new: &Path, limits: &[String]) -> Result<Self, ScenarioError> {
        let reports = [read(old)?, read(new)?];
        let mut keys = Vec::new();
        for (report, section) in reports.iter().flat_map(|it| SECTIONS.map(|section| (it, section)))
        {
            add_keys(&report[section], section, &mut keys);
        }
        let limits = limits.iter().map(|text| limit(text, &reports, &keys));
        let limits = limits.collect::<Result<Vec<_>, _>>()?;
        let unlimited = keys.into_iter().filter(|key| limits.iter().all(|it| it.0 != *key));
        let mut figures: Vec<_> = unlimited.map(|key| Figure::new(key, None, &reports)).collect();
        figures.retain(|it| it.old.is_some() || it.new.is_some());
        let is_limited = !limits.is_empty();
        figures.extend(limits.into_iter().map(|(key, it)| Figure::new(key, Some(it), &reports)));

        let differs = |key: &&str| reports[0][*key] != reports[1][*key];
        let others = ["scenario", "seed", "clock", "regions_only"].into_iter().filter(differs);
        let mut warnings: Vec<_> =
            others.map(|key| format!("the runs differ in `{key}`")).collect();
        let [was_cut, is_cut] = reports.each_ref().map(|report| {
            report["run"]["interrupted"] == true || report["run"]["ended_hung"] == true
        });
        warnings.extend(was_cut.then(|| "the old run was cut short".to_owned()));
        warnings
            .extend(is_cut.then(|| "the new run was cut short, so it passes no limit".to_owned()));
        let passed = figures.iter().all(|it| it.passed) && !(is_cut && is_limited);
        Ok(Self { passed, warnings, figures })
    }
}

fn read(path: &Path) -> Result<Value, ScenarioError> {
    let refuse = |cause: String| {
        let advice = "give what `chunkloom run --json` prints, saved to a file";
        Problem::new(cause, advice).at(SourceLocation::whole(path.display()))
    };
    let text = File::open(path).and_then(encoding::utf8);
    let text = text.map_err(|error| refuse(format!("cannot read the report: {error}")))?;
    let report: Value = serde_json::from_reader(std::io::BufReader::new(text))
        .map_err(|error| refuse(format!("this is not JSON: {error}")))?;
    match report["format"].as_u64().filter(|_| report["run"].is_object()) {
        Some(format) if format == u64::from(FORMAT) => Ok(report),
        Some(format) => Err(refuse(format!("this report has format {format}, of another release"))),
        None => Err(refuse("this is not the report of one run".to_owned())),
    }
}

fn add_keys(value: &Value, key: &str, keys: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| add_keys(it, &format!("{key}.{name}"), keys));
        }
        Value::Number(_) | Value::Null if !keys.iter().any(|it| it == key) => {
            keys.push(key.to_owned())
        }
        _ => {}
    }
}

fn limit(
    text: &str,
    reports: &[Value; 2],
    keys: &[String],
) -> Result<(String, f64), ScenarioError> {
    let origin = Origin::flag("--fail-over", text);
    let (key, percent) = text.rsplit_once('=').unwrap_or((text, ""));
    let percent = percent.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let Some(percent) = percent.filter(|it| *it >= 0.0 && it.is_finite()) else {
        let cause = format!("{} is not KEY=PERCENT", quoted(text));
        return Err(origin.error(cause, "write it as --fail-over ticks.mspt_p99=10"));
    };
    let key = key.trim();
    let advice = match reports.each_ref().map(|report| value_at(report, key)) {
        [Some(Value::Number(_)), _] => return Ok((key.to_owned(), percent)),
        [None, None] => suggestion(key, keys),
        _ => "name a figure that it has measured; a run in lockstep has no rates".to_owned(),
    };
    Err(origin.error(format!("the old report has no number at {}", quoted(key)), advice))
}

impl Figure {
    fn new(key: String, limit_percent: Option<f64>, reports: &[Value; 2]) -> Self {
        let [old, new] = reports.each_ref().map(|report| value_at(report, &key)?.as_f64());
        let is_rate = key.rsplit('.').next().is_some_and(|last| last.starts_with("tps"));
        let sign = if is_rate || GAINS.contains(&&*key) { -1.0 } else { 1.0 };
        let change = old.zip(new).map(|(old, new)| match new == old {
            true => 0.0,
            // The rounding keeps 110 against 100 within 10%.
            false => round_to((new - old) * 100.0 / old.abs(), 9),
        });
        // A figure that is no longer measured is no better.
        let loss = change.map(|it| it * sign).or(old.map(|_| f64::INFINITY)).unwrap_or(0.0);
        Self {
            change_percent: change.filter(|it| it.is_finite()).map(|it| round_to(it, 2)),
            worse: loss > 0.0,
            passed: limit_percent.is_none_or(|limit| loss <= limit),
            key,
            old,
            new,
            limit_percent,
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_shown = |it: &&Figure| it.old != it.new || it.limit_percent.is_some();
        let shown: Vec<_> = self.figures.iter().filter(is_shown).collect();
        let width = shown.iter().map(|it| it.key.chars().count()).max().unwrap_or(0);
        let number = |it: Option<f64>| it.map_or("-".to_owned(), |it| round_to(it, 3).to_string());
        if !shown.is_empty() {
            writeln!(f, "{:width$}  {:>12}  {:>12}  {:>9}", "", "old", "new", "change")?;
        }
        for figure in &shown {
            let (key, old, new) = (printable(&figure.key), number(figure.old), number(figure.new));
            let change = figure.change_percent.map_or("-".to_owned(), |it| format!("{it:+.1}%"));
            let verdict = match figure.limit_percent {
                Some(limit) if figure.passed => format!("  ok: it may be {limit}% worse"),
                Some(limit) => format!("  FAILED: it is more than {limit}% worse"),
                None => String::new(),
            };
            writeln!(f, "{key:width$}  {old:>12}  {new:>12}  {change:>9}{verdict}")?;
        }
        writeln!(f, "\n{} other figures are the same", self.figures.len() - shown.len())?;
        match self.figures.iter().any(|it| it.limit_percent.is_some()) {
            true => writeln!(f, "{}", if self.passed { "passed" } else { "failed" }),
            false => Ok(()),
        }
    }
}
