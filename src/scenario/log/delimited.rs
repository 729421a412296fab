//! Logs whose fields are parted by commas, semicolons, tabs or bars.

use super::Options;
use super::columns::{Layout, Role};
use super::lines::{Lines, MAX_LINE_BYTES};
use super::rows::Rows;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many lines of title may stand above the header.
const MAX_PREAMBLE_LINES: usize = 50;
const MAX_COLUMNS: usize = 4096;

/// The fields of one row. `csv` and `csv-core` do not serve here: they take a quote that follows
/// padding (`a, "b, c"`) as text.
#[derive(Default)]
struct Record {
    text: String,
    ends: Vec<usize>,
    /// A quoted field runs on into the next line.
    is_open: bool,
}

impl Record {
    fn start(&mut self, line: &str, delimiter: u8) {
        self.text.clear();
        self.ends.clear();
        self.is_open = false;
        self.feed(line, delimiter);
    }

    fn feed(&mut self, mut rest: &str, delimiter: u8) {
        loop {
            if !self.is_open
                && let Some(inner) = rest.trim_start_matches(' ').strip_prefix('"')
            {
                self.is_open = true;
                rest = inner;
            }
            while self.is_open {
                let Some((inner, after)) = rest.split_once('"') else {
                    return self.text.extend([rest, "\n"]);
                };
                self.text.push_str(inner);
                self.is_open = after.starts_with('"');
                self.text.extend(self.is_open.then_some('"'));
                rest = &after[usize::from(self.is_open)..];
            }
            let end = rest.bytes().position(|byte| byte == delimiter);
            self.text.push_str(&rest[..end.unwrap_or(rest.len())]);
            self.ends.push(self.text.len());
            let Some(end) = end else { return };
            rest = &rest[end + 1..];
        }
    }

    fn field(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text[start..self.ends[index]].trim_matches(|c: char| c.is_whitespace() || c == '\0')
    }

    /// How many fields there are, without the empty ones at the end.
    fn filled(&self) -> usize {
        (0..self.ends.len()).rfind(|index| !self.field(*index).is_empty()).map_or(0, |it| it + 1)
    }

    fn as_header(&self, options: &Options) -> Layout {
        let fields = (0..self.filled().min(MAX_COLUMNS)).map(|index| self.field(index).to_owned());
        Layout::of(fields.collect(), options)
    }
}

struct Header {
    layout: Layout,
    delimiter: u8,
    /// With any unnamed columns at the end, such as a spreadsheet's notes.
    fields: usize,
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    rows: &mut Rows<'_>,
    options: &Options,
) -> Result<(), ScenarioError> {
    let (mut header, preamble) = find_header(lines, options)?;
    rows.begin(&header.layout, header.delimiter);
    let mut record = Record::default();
    while lines.advance()? {
        let number = lines.number();
        read_record(lines, &mut record, header.delimiter)?;
        let Err((problem, may_be_cut)) = take(&record, &header, number, lines, rows) else {
            continue;
        };
        // Where two files were joined, the title and the header come again.
        let layout = record.as_header(options);
        if layout.has_required() {
            layout.check_follows(&header.layout, options).map_err(|bad| lines.error(bad))?;
            header = Header { layout, fields: record.ends.len(), ..header };
        } else if may_be_cut && lines.is_unfinished() && number == lines.number() {
            rows.note_cut_off(number);
        } else if !preamble.iter().any(|line| line == lines.text()) {
            return Err(problem.at(lines.place_of(number)));
        }
    }
    Ok(())
}

/// The header, and the lines above it.
fn find_header(
    lines: &mut Lines<'_>,
    options: &Options,
) -> Result<(Header, Vec<String>), ScenarioError> {
    let mut record = Record::default();
    let mut preamble = Vec::new();
    let mut best: (Header, SourceLocation) =
        (Header { layout: record.as_header(options), delimiter: b',', fields: 0 }, lines.place());
    loop {
        for delimiter in DELIMITERS {
            record.start(lines.text(), delimiter);
            let layout = record.as_header(options);
            if layout.has_required() || layout.score() > best.0.layout.score() {
                best = (Header { layout, delimiter, fields: record.ends.len() }, lines.place());
            }
        }
        if best.0.layout.has_required() || preamble.len() == MAX_PREAMBLE_LINES {
            break;
        }
        preamble.push(lines.text().to_owned());
        if !lines.advance()? {
            break;
        }
    }
    let (header, place) = best;
    header.layout.check(options).map_err(|problem| problem.at(place))?;
    Ok((header, preamble))
}

fn read_record(
    lines: &mut Lines<'_>,
    record: &mut Record,
    delimiter: u8,
) -> Result<(), ScenarioError> {
    record.start(lines.text(), delimiter);
    while record.is_open && record.text.len() <= MAX_LINE_BYTES && lines.advance()? {
        record.feed(lines.text(), delimiter);
    }
    Ok(())
}

/// Adds `record` to `rows`. A problem comes with whether cutting a good row short could cause it.
fn take(
    record: &Record,
    header: &Header,
    number: u64,
    lines: &Lines<'_>,
    rows: &mut Rows<'_>,
) -> Result<(), (Problem, bool)> {
    if record.is_open {
        let advice = "close it; a quote inside a quoted field is written twice";
        return Err((Problem::new("a quote opens in this row and never closes", advice), true));
    }
    let fields = record.ends.len();
    let filled = record.filled();
    let width = header.layout.width();
    if filled == 0 {
        return Ok(());
    }
    if fields < width || filled > header.fields {
        let cause = format!("this row has {fields} fields, but the header has {width}");
        let advice = "mend or remove the row; a value that holds the separator needs quotes";
        return Err((Problem::new(cause, advice), fields < width));
    }
    let cells = header.layout.cells(|column| record.field(column));
    let last = Role::ALL.into_iter().find(|role| header.layout.column(*role) == Some(fields - 1));
    if lines.is_unfinished() && last.is_some_and(|role| rows.looks_cut(role, &cells)) {
        return Err((Problem::new("this row is cut off", "remove it"), true));
    }
    if rows.is_empty() {
        rows.note_unused(header.layout.unused().map(|(at, name)| (name, record.field(at))));
    }
    rows.push(&cells, number).map_err(|problem| (problem, false))
}
