//! A log's lines: unzipped, decoded, numbered and bounded.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::gaps::Gaps;
use crate::format::input::encoding;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    name: &'a str,
    pub(super) is_gzip: bool,
    bytes: Vec<u8>,
    text: String,
    number: u64,
    is_terminated: bool,
    /// The last line ended in CR, so an LF that follows is part of that ending.
    is_after_return: bool,
    /// Those that the lines so far have marked.
    pub(super) gaps: Gaps,
}

impl<'a> Lines<'a> {
    pub(super) fn open(mut source: impl Read + 'a, name: &'a str) -> Result<Self, ScenarioError> {
        let unreadable = |error| unreadable(&error).at(SourceLocation::whole(name));
        let head = encoding::head(&mut source, 4).map_err(unreadable)?;
        if matches!(&head[..], b"PK\x03\x04" | b"SQLi" | b"\x28\xb5\x2f\xfd" | b"PAR1") {
            let cause = "this is an archive, a workbook or a database, not a text log";
            let advice = "unpack or export it as CSV, TSV or JSON Lines, gzipped or not";
            return Err(Problem::new(cause, advice).at(SourceLocation::whole(name)));
        }
        let is_gzip = head.starts_with(&[0x1f, 0x8b]);
        let source = Cursor::new(head).chain(source);
        let source: Box<dyn Read> = match is_gzip {
            true => Box::new(encoding::utf8(MultiGzDecoder::new(source)).map_err(unreadable)?),
            false => Box::new(encoding::utf8(source).map_err(unreadable)?),
        };
        Ok(Self {
            source: BufReader::with_capacity(1 << 16, source),
            name,
            is_gzip,
            bytes: Vec::new(),
            text: String::new(),
            number: 0,
            is_terminated: true,
            is_after_return: false,
            gaps: Gaps::default(),
        })
    }

    /// Goes to the next line that may hold a row, and says whether there was one.
    pub(super) fn advance(&mut self) -> Result<bool, ScenarioError> {
        while self.is_terminated {
            self.number += 1;
            self.fill().map_err(|bad| bad.at(SourceLocation::line(self.name, self.number, "")))?;
            self.text.clear();
            // Bytes that are not UTF-8 matter only in the cells that are used, which check for them.
            // Where two files were joined, a line starts with a byte-order mark.
            self.text.push_str(String::from_utf8_lossy(&self.bytes).trim_start_matches('\u{feff}'));
            if !self.gaps.read(&self.text) && !is_filler(self.text.trim()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fill(&mut self) -> Result<(), Problem> {
        self.bytes.clear();
        loop {
            let buffer = self.source.fill_buf().map_err(|error| unreadable(&error))?;
            if std::mem::take(&mut self.is_after_return) && buffer.first() == Some(&b'\n') {
                self.source.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..length]);
            if self.bytes.len() > MAX_LINE_BYTES {
                let advice = "a log is text, with one row on each line";
                return Err(Problem::new("this line is past the limit of 1 MiB", advice));
            }
            self.is_terminated = end.is_some();
            self.is_after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.source.consume(length + usize::from(self.is_terminated));
            if self.is_terminated || length == 0 {
                return Ok(());
            }
        }
    }

    /// Whether more than `most` lines that are not empty are left. An error is for a later pass to name.
    pub(super) fn has_more_than(mut self, most: u64) -> bool {
        let is_break = |byte: &u8| (*byte == b'\n') | (*byte == b'\r');
        let (mut count, mut last) = (0, b'\n');
        while count <= most
            && let Ok(buffer @ [first, ..]) = self.source.fill_buf()
        {
            count += u64::from(is_break(&last) & !is_break(first));
            // Runs that a byte can count are added up many bytes at a time.
            for (befores, bytes) in buffer.chunks(255).zip(buffer[1..].chunks(255)) {
                let starts = befores
                    .iter()
                    .zip(bytes)
                    .map(|(before, byte)| u8::from(is_break(before) & !is_break(byte)));
                count += u64::from(starts.fold(0, u8::wrapping_add));
            }
            let length = buffer.len();
            last = buffer[length - 1];
            self.source.consume(length);
        }
        count > most
    }

    pub(super) fn name(&self) -> &str {
        self.name
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the file stops in this line, as it does when its writer was interrupted.
    pub(super) fn is_unfinished(&self) -> bool {
        !self.is_terminated
    }

    pub(super) fn place(&self) -> SourceLocation {
        SourceLocation::line(self.name, self.number, &self.text)
    }

    /// The place of an earlier line, whose text is gone.
    pub(super) fn place_of(&self, number: u64) -> SourceLocation {
        if number == self.number {
            self.place()
        } else {
            SourceLocation::line(self.name, number, "")
        }
    }

    pub(super) fn error(&self, problem: Problem) -> ScenarioError {
        problem.at(self.place())
    }
}

/// Whether `line` is blank, a comment or a code fence. One with a quote may end a quoted field.
fn is_filler(line: &str) -> bool {
    line.is_empty() || ((line.starts_with("// ") || line.starts_with("```")) && !line.contains('"'))
}

pub(super) fn unreadable(error: &io::Error) -> Problem {
    let advice = "check that it is a whole CSV, TSV or JSON Lines file, or a sound gzip of one";
    Problem::new(format!("cannot read the log: {error}"), advice)
}
