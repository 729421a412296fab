//! What a sweep prints.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::format::text::{clipped, counted, grouped, printable};
use crate::scenario::{Axis, Choice, Report};

/// Each is shown if any row has it.
const HEADLINES: [&str; 12] = [
    "regions.peak",
    "regions.most_players",
    "regions.merges",
    "forecast.tps_p5",
    "forecast.tps_min",
    "forecast.mspt_max",
    "forecast.cores_busy_max",
    "forecast.single.tps_p5",
    "forecast.classic.tps_p5",
    "forecast.limit",
    "ticks.tps_min",
    "ticks.mspt_p99",
];
const MAX_CELL_CHARS: usize = 80;

pub(super) struct Table {
    /// The combinations that have finished, in order.
    pub(super) rows: Vec<Row>,
    pub(super) planned: usize,
    pub(super) has_expectations: bool,
}

#[derive(Serialize)]
pub(super) struct Row {
    values: Map<String, Value>,
    report: Report,
    /// The values as they were typed.
    #[serde(skip)]
    texts: Vec<String>,
}

/// Two lines of heading, and then a cell for each row.
struct Column(Vec<String>);

impl Row {
    pub(super) fn new(choices: &[(&Axis, &Choice)], report: Report) -> Self {
        let values = choices.iter().map(|(axis, it)| (axis.key.clone(), it.json())).collect();
        Self { values, report, texts: choices.iter().map(|(_, it)| it.text.clone()).collect() }
    }

    /// The headline figures that it has, and then whatever is expected of it.
    fn figures(&self) -> Map<String, Value> {
        let report = serde_json::to_value(&self.report).unwrap_or_default();
        let headlines = HEADLINES.iter().filter_map(|key| {
            let value = key.split('.').fold(&report, |parent, part| &parent[part]);
            (!value.is_null()).then(|| (key.to_string(), value.clone()))
        });
        let expected = self.report.expectations.iter().map(|it| (it.key.clone(), it.value.clone()));
        headlines.chain(expected).collect()
    }
}

impl Column {
    fn new(heading: (&str, &str), cells: impl Iterator<Item = String>) -> Self {
        let lines = [heading.0.to_owned(), heading.1.to_owned()].into_iter().chain(cells);
        Self(lines.map(|it| printable(&clipped(&it, MAX_CELL_CHARS))).collect())
    }

    fn width(&self) -> usize {
        self.0.iter().map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

impl Table {
    /// How many combinations meet their expectations.
    pub(super) fn met(&self) -> usize {
        self.rows.iter().filter(|row| row.report.passed).count()
    }

    fn columns(&self) -> Vec<Column> {
        let numbers = (1..=self.rows.len()).map(|number| number.to_string());
        let mut columns = vec![Column::new(("", "#"), numbers)];
        for (at, key) in self.rows.iter().take(1).flat_map(|row| row.values.keys()).enumerate() {
            columns.push(Column::new(("", key), self.rows.iter().map(|it| it.texts[at].clone())));
        }
        let figures: Vec<_> = self.rows.iter().map(Row::figures).collect();
        let is_shown = |key: &&str| figures.iter().any(|row| row.contains_key(*key));
        let mut keys: Vec<_> = HEADLINES.into_iter().filter(is_shown).collect();
        for key in figures.iter().flat_map(Map::keys) {
            keys.extend((!keys.contains(&key.as_str())).then_some(key.as_str()));
        }
        for key in keys {
            let cells = figures.iter().map(|row| cell(row.get(key)));
            columns.push(Column::new(key.split_once('.').unwrap_or(("", key)), cells));
        }
        if self.has_expectations {
            let marks = self.rows.iter().map(|row| if row.report.passed { "yes" } else { "" });
            columns.push(Column::new(("", "meets"), marks.map(str::to_owned)));
        }
        columns
    }
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => "-".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) if number.is_f64() => {
            format!("{:.2}", number.as_f64().unwrap_or_default())
        }
        Some(value) => value.to_string(),
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(serializer)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.rows.is_empty() {
            let columns = self.columns();
            let widths: Vec<_> = columns.iter().map(Column::width).collect();
            for line in 0..self.rows.len() + 2 {
                let cells = columns.iter().zip(&widths);
                let cells = cells.map(|(column, width)| format!("{:>width$}  ", column.0[line]));
                writeln!(f, "{}", cells.collect::<String>().trim_end())?;
            }
            writeln!(f)?;
            if columns.iter().any(|column| column.0[0] == "forecast") {
                writeln!(f, "the forecast columns are a forecast from [cost], not a measurement")?;
            }
        }
        let finished = counted(self.rows.len() as u64, "combination");
        if self.rows.len() < self.planned {
            writeln!(f, "stopped early, after {finished} of {}", grouped(self.planned as u64))?;
        }
        match self.has_expectations {
            true => {
                writeln!(f, "{} of {finished} met the expectations", grouped(self.met() as u64))
            }
            false => writeln!(f, "{finished} ran; add [expect] to mark those that are good enough"),
        }
    }
}
