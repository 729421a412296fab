//! Reading a scenario or an asset, with advice on slips of syntax.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{Origin, Problem, ScenarioError, SourceLocation};
pub(crate) use super::node::{Node, Value};
use super::{encoding, toml};

const MAX_FILE_BYTES: usize = 16 << 20;

impl Node {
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
        let origin = Origin::file(name, text);
        let value = toml::document(origin.text(), &origin).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            origin.at(offset).error(
                format!("this is not valid TOML: {}", error.message()),
                advise(error.message(), origin.text(), offset),
            )
        })?;
        Ok(Self::new(key, value, &origin))
    }
}

impl Value {
    /// The TOML value that `text` spells, under `key`.
    pub(crate) fn parse(text: &str, key: &str, origin: &Origin) -> Result<Self, String> {
        toml::value(text, key, origin).map_err(|error| error.message().to_owned())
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
