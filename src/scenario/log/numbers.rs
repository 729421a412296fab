//! Numbers with a decimal point or a decimal comma.

use super::Options;
use crate::format::input::error::Problem;
use crate::format::text::quoted;

/// Parses one log's numbers, and gathers what they show about its decimal mark: `1,234` is a
/// little over one in some countries and over a thousand in others.
pub(super) struct Numbers<'a> {
    options: &'a Options,
    /// The mark that the delimiter implies. A point in a comma-separated file is never in doubt.
    natural_mark: Option<char>,
    /// For the point and the comma: the first number in which it may part thousands, and its line.
    doubtful: [Option<(String, u64)>; 2],
    /// For the point and the comma: whether a number shows that it is the decimal mark.
    is_proven: [bool; 2],
    has_whole_number: bool,
}

const MARKS: [char; 2] = ['.', ','];

impl<'a> Numbers<'a> {
    pub(super) fn new(options: &'a Options, delimiter: u8) -> Self {
        Self {
            options,
            natural_mark: (delimiter == b',').then_some('.'),
            doubtful: [None, None],
            is_proven: [false; 2],
            has_whole_number: false,
        }
    }

    /// The finite number that `text` spells.
    pub(super) fn parse(&self, text: &str) -> Option<f64> {
        let plain = text.parse().ok().filter(|_| self.options.decimal != Some(','));
        let number: Option<f64> = plain.or_else(|| {
            let is_grouping = |c: char| {
                matches!(c, '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'')
                    || (MARKS.contains(&c) && self.options.decimal.is_some_and(|mark| mark != c))
            };
            let (whole, rest) = text.split_at(text.rfind(is_grouping).unwrap_or(0));
            let groups = rest.chars().skip(1).take_while(char::is_ascii_digit).count();
            if !whole.is_empty() && groups != 3 {
                return None;
            }
            text.replace(is_grouping, "").replace(',', ".").replace('−', "-").parse().ok()
        });
        // Adding zero turns -0 into 0.
        number.filter(|number| number.is_finite()).map(|number| number + 0.0)
    }

    /// The problem with a `text` that is not a number.
    pub(super) fn refusal(&self, what: &str, text: &str) -> Problem {
        let advice = match text.matches(MARKS).count() {
            0 | 1 => "mend or remove the row".to_owned(),
            _ => format!("if it has thousands separators, {}", self.how_to_settle()),
        };
        match text {
            "" => Problem::new(format!("{what} is empty"), advice),
            _ => Problem::new(format!("{what} is {}, not a number", quoted(text)), advice),
        }
    }

    /// Learns from a horizontal coordinate.
    pub(super) fn observe(&mut self, text: &str, line: u64) {
        let digits = text.trim_start_matches(['-', '+', '−']);
        let Some(at) = digits.find(MARKS) else {
            self.has_whole_number = true;
            return;
        };
        let mark = usize::from(digits[at..].starts_with(','));
        if at > 3 || digits.len() != at + 4 || digits.starts_with('0') {
            self.is_proven[mark] = true;
        } else if self.doubtful[mark].is_none() {
            self.doubtful[mark] = Some((text.to_owned(), line));
        }
    }

    /// A number that may have been misread, and its line. Numbers that all have three decimals
    /// are in no doubt: thousands separators would have left the small ones whole.
    pub(super) fn doubt(&self) -> Option<(Problem, u64)> {
        let uses = |mark: usize| self.is_proven[mark] || self.doubtful[mark].is_some();
        let is_open = |mark: &usize| {
            self.options.decimal.is_none()
                && self.natural_mark != Some(MARKS[*mark])
                && !self.is_proven[*mark]
                && (self.has_whole_number || uses(1 - mark))
        };
        let (text, line) = (0..2).filter(is_open).find_map(|mark| self.doubtful[mark].as_ref())?;
        let cause = format!("{} may have a decimal mark or a thousands separator", quoted(text));
        Some((Problem::new(cause, self.how_to_settle()), *line))
    }

    fn how_to_settle(&self) -> String {
        let (point, comma) =
            (self.options.setting("decimal", "."), self.options.setting("decimal", ","));
        format!("name the decimal mark with {point} or {comma}")
    }
}
