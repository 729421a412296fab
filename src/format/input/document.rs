//! A scenario as a tree of values that remember where they came from.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::encoding;
use super::error::{Origin, Problem, ScenarioError, SourceFile, SourceLocation};

const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The key that holds this value, or its array's key.
    pub(crate) key: Arc<str>,
    pub(crate) key_origin: Origin,
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    /// A path from the command line, which need not be Unicode.
    Path(PathBuf),
    Integer(i128),
    Float(f64),
    Boolean(bool),
    DateTime(String),
    Array(Vec<Node>),
    Table(Vec<Node>),
}

impl Node {
    pub(crate) fn new(key: &str, value: Value, origin: &Origin) -> Self {
        Self { key: key.into(), key_origin: origin.clone(), value, origin: origin.clone() }
    }

    /// The document in the file at `path`.
    pub(crate) fn load(path: &Path) -> Result<Self, ScenarioError> {
        let name = path.display().to_string();
        let unreadable = |error: io::Error| {
            Problem::new(format!("cannot read the scenario: {error}"), "give a TOML file's path")
                .at(SourceLocation::whole(&name))
        };
        let mut file = File::open(path).map_err(unreadable)?;
        let saved = encoding::head(&mut file, MAX_FILE_BYTES as u64 + 1).map_err(unreadable)?;
        check_size(&name, saved.len())?;
        let mut bytes = Vec::new();
        let decoded = encoding::utf8(&saved[..]).and_then(|mut text| text.read_to_end(&mut bytes));
        decoded.map_err(unreadable)?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let place = SourceLocation::within(
                &name,
                &String::from_utf8_lossy(&bytes),
                error.valid_up_to(),
            );
            Problem::new("the scenario is not UTF-8 or UTF-16 text", "save it as UTF-8").at(place)
        })?;
        Self::parse(&name, text)
    }

    /// The document that `text` spells. Errors call it `name`.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, ScenarioError> {
        check_size(name, text.len())?;
        Self::parse_as("scenario", name, text, syntax_advice)
    }

    /// Any TOML document, with `key` for its root. `advise` is given the parser's message, the
    /// text and the offset of a slip.
    pub(crate) fn parse_as(
        key: &str,
        name: &str,
        text: &str,
        advise: fn(&str, &str, usize) -> &'static str,
    ) -> Result<Self, ScenarioError> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let file = Arc::new(SourceFile { name: name.to_owned(), text });
        let origin = Origin::File { file: file.clone(), offset: 0 };
        let table = DeTable::parse(&file.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            origin.at(offset).error(
                format!("this is not valid TOML: {}", error.message()),
                advise(error.message(), &file.text, offset),
            )
        })?;
        Ok(Self::new(key, convert(DeValue::Table(table.into_inner()), "", &origin), &origin))
    }
}

fn check_size(name: &str, bytes: usize) -> Result<(), ScenarioError> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    let advice = "put long movement in a log, and name it under `[traces.NAME]`";
    Err(Problem::new("the scenario is past the limit of 16 MiB", advice)
        .at(SourceLocation::whole(name)))
}

fn syntax_advice(message: &str, text: &str, offset: usize) -> &'static str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    if message.contains("duplicate") {
        "give each key and table once; events are `[[events]]`, with two brackets"
    } else if line.starts_with("```") {
        "remove the lines of backticks, which are Markdown's"
    } else if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") instead of curly ones"
    } else if line.contains('\u{a0}') {
        "this line has a no-break space; retype its spaces"
    } else if line.contains('\\') {
        "put text with backslashes in single quotes: 'C:\\logs\\day.csv'"
    } else if start == 0 && !line.contains('=') && line.contains([',', ';', '\t', '{']) {
        "if this is a movement log, use `chunkloom replay`"
    } else {
        "write `key = value`, with words and times in quotes: duration = \"60s\""
    }
}

/// The parser limits nesting, so this recursion is shallow.
pub(crate) fn convert(value: DeValue<'_>, key: &str, origin: &Origin) -> Value {
    let node = |key: &Arc<str>, key_start: usize, value: toml::Spanned<DeValue<'_>>| Node {
        key: key.clone(),
        key_origin: origin.at(key_start),
        origin: origin.at(value.span().start),
        value: convert(value.into_inner(), key, origin),
    };
    match value {
        DeValue::String(text) => Value::Text(text.into_owned()),
        // An integer too long to hold is past every limit, and is refused as such.
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or(Value::Float(f64::INFINITY), Value::Integer),
        DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(flag) => Value::Boolean(flag),
        DeValue::Datetime(moment) => Value::DateTime(moment.to_string()),
        DeValue::Array(items) => {
            let key = key.into();
            Value::Array(items.into_iter().map(|it| node(&key, it.span().start, it)).collect())
        }
        DeValue::Table(entries) => Value::Table(
            entries
                .into_iter()
                .map(|(key, value)| node(&(**key.get_ref()).into(), key.span().start, value))
                .collect(),
        ),
    }
}
