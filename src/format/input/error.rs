//! Errors that say where, what, and how to mend it.

use std::fmt;
use std::sync::Arc;

use crate::format::text::{clipped, printable};

const EXCERPT_CHARS: usize = 120;

/// Why a scenario, an override or a movement log was refused.
///
/// It prints the cause, the place and a suggestion on lines of their own, and never prints a
/// control character from the input.
#[derive(Clone, PartialEq, Eq)]
pub struct ScenarioError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    place: SourceLocation,
    problem: Problem,
}

/// What is wrong, before it is known where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) cause: String,
    pub(crate) suggestion: String,
}

impl Problem {
    pub(crate) fn new(cause: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self { cause: cause.into(), suggestion: suggestion.into() }
    }

    pub(crate) fn at(self, place: SourceLocation) -> ScenarioError {
        ScenarioError(Box::new(Details { place, problem: self }))
    }
}

/// A file or a flag, and as much as is known of the spot in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceLocation {
    source: String,
    line: Option<u64>,
    column: Option<usize>,
    excerpt: String,
}

impl SourceLocation {
    pub(crate) fn whole(source: impl fmt::Display) -> Self {
        Self { source: source.to_string(), line: None, column: None, excerpt: String::new() }
    }

    pub(crate) fn line(source: impl fmt::Display, line: u64, text: &str) -> Self {
        Self { line: Some(line), excerpt: clipped(text, EXCERPT_CHARS), ..Self::whole(source) }
    }

    /// The line and column of byte `offset` in `text`.
    pub(crate) fn within(source: impl fmt::Display, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let column = before[start..].chars().count();
        let line = text[start..].lines().next().unwrap_or_default();
        let excerpt = match column.checked_sub(EXCERPT_CHARS * 3 / 4) {
            Some(skip @ 1..) => {
                "…".chars().chain(line.chars().skip(skip)).take(2 * EXCERPT_CHARS).collect()
            }
            _ => clipped(line, EXCERPT_CHARS),
        };
        let number = before.matches('\n').count() as u64 + 1;
        Self { column: Some(column + 1), ..Self::line(source, number, &excerpt) }
    }
}

/// Where a value came from. It is cheap to keep, and becomes a [`SourceLocation`] only for an error.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    source: Arc<Source>,
    offset: usize,
}

#[derive(Debug)]
struct Source {
    name: String,
    /// `None` for a flag.
    text: Option<String>,
}

impl Origin {
    /// The start of a file.
    pub(crate) fn file(name: &str, text: String) -> Self {
        Self { source: Arc::new(Source { name: name.to_owned(), text: Some(text) }), offset: 0 }
    }

    pub(crate) fn flag(name: &str, argument: &str) -> Self {
        let name = format!("{name} {}", clipped(argument, 2 * EXCERPT_CHARS));
        Self { source: Arc::new(Source { name, text: None }), offset: 0 }
    }

    pub(crate) fn is_flag(&self) -> bool {
        self.source.text.is_none()
    }

    /// All of its file.
    pub(super) fn text(&self) -> &str {
        self.source.text.as_deref().unwrap_or_default()
    }

    /// Another spot in the same source.
    pub(crate) fn at(&self, offset: usize) -> Self {
        Self { source: self.source.clone(), offset }
    }

    /// The start of line `index`, from 0, of the text that is here, if its opening quotes end
    /// their own line.
    pub(crate) fn line_of_text(&self, index: usize) -> Self {
        let rest = self.text().get(self.offset..).unwrap_or_default();
        let is_long = rest.starts_with("'''\n") || rest.starts_with("\"\"\"\n");
        match rest.match_indices('\n').nth(index) {
            Some((end, _)) if is_long => self.at(self.offset + end + 1),
            _ => self.clone(),
        }
    }

    pub(crate) fn place(&self) -> SourceLocation {
        match &self.source.text {
            Some(text) => SourceLocation::within(&self.source.name, text, self.offset),
            None => SourceLocation::whole(&self.source.name),
        }
    }

    pub(crate) fn error(
        &self,
        cause: impl Into<String>,
        suggestion: impl Into<String>,
    ) -> ScenarioError {
        Problem::new(cause, suggestion).at(self.place())
    }
}

impl ScenarioError {
    /// The same fault, with another name for its file.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.place.source = file.to_string();
        self
    }

    /// The file, or the flag with its argument, that is at fault.
    pub fn file(&self) -> &str {
        &self.0.place.source
    }

    /// The line in that file, from 1, if the fault is on one.
    pub fn line(&self) -> Option<u64> {
        self.0.place.line
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.problem.cause
    }

    /// How to mend it.
    pub fn suggestion(&self) -> &str {
        &self.0.problem.suggestion
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SourceLocation { source, line, column, excerpt } = &self.0.place;
        write!(f, "{}\n  ┌─ {}", printable(self.cause()), printable(source))?;
        if let Some(line) = line {
            write!(f, ":{line}")?;
        }
        if let Some(column) = column {
            write!(f, ":{column}")?;
        }
        if !excerpt.trim().is_empty() {
            write!(f, "\n  │ {}", printable(&excerpt.replace('\t', " ")))?;
        }
        write!(f, "\n  = {}", printable(self.suggestion()))
    }
}

// `unwrap` and `?` in `main` print with `Debug`, and should be as readable.
impl fmt::Debug for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ScenarioError {}
