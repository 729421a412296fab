//! Which column of a log holds what.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use super::Options;
use crate::format::input::error::Problem;
use crate::format::text::{listed, quoted, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenario) enum Role {
    Time,
    Player,
    Dimension,
    X,
    Y,
    Z,
    /// The day, where the time column holds only the time of day.
    Date,
}

impl Role {
    pub(in crate::scenario) const COUNT: usize = 7;
    pub(in crate::scenario) const ALL: [Self; Self::COUNT] =
        [Self::Time, Self::Player, Self::Dimension, Self::X, Self::Y, Self::Z, Self::Date];

    pub(in crate::scenario) fn name(self) -> &'static str {
        ["time", "player", "dimension", "x", "y", "z", "date"][self as usize]
    }

    fn is_required(self) -> bool {
        matches!(self, Self::Time | Self::X | Self::Z)
    }

    /// The folded headers that mean this role, best first. The wall clock beats ticks, which
    /// start again when a server does, and a name beats a UUID.
    fn headers(self) -> &'static str {
        match self {
            Self::Time => {
                "timestamp time datetime ts timestampms timems epochms unixms millis milli \
                 milliseconds ms epoch unixtime unix epochseconds epochs times timesec seconds \
                 loggedat createdat recordedat t tick ticks gametick gametime date"
            }
            Self::Player => {
                "playername username player user nickname nick name \
                 playeruuid uuid playerid userid"
            }
            Self::Dimension => "dimension dim dimensionname world worldname wid worldid",
            Self::X => "x posx xpos positionx locationx locx playerx coordx xcoord blockx",
            Self::Y => "y posy ypos positiony locationy locy playery coordy ycoord blocky",
            Self::Z => "z posz zpos positionz locationz locz playerz coordz zcoord blockz",
            Self::Date => "date day",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A header without its case, padding and punctuation: `" Pos_X "` is `posx`.
pub(super) fn folded(header: &str) -> String {
    header.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether the folded header `key` is `axis` with nothing but words for a position around it.
fn is_position(key: &str, axis: Option<&str>) -> bool {
    const WORDS: [&str; 12] = [
        "player",
        "user",
        "entity",
        "pos",
        "position",
        "loc",
        "location",
        "coord",
        "coords",
        "coordinate",
        "coordinates",
        "block",
    ];
    const LONGEST_BYTES: usize = 64;
    let after_axis =
        || axis.and_then(|axis| key.strip_prefix(axis)).is_some_and(|rest| is_position(rest, None));
    let after_word =
        |word: &&str| key.strip_prefix(word).is_some_and(|rest| is_position(rest, axis));
    match key.len() {
        0 => axis.is_none(),
        1..=LONGEST_BYTES => after_axis() || WORDS.iter().any(after_word),
        _ => false,
    }
}

/// One row's text for each role that has a column.
pub(super) type Cells<'a> = [Option<&'a str>; Role::COUNT];

/// A header, and what was recognised in it.
pub(super) struct Layout {
    headers: Vec<String>,
    /// For each role, the columns that fit it best. More than one is ambiguous.
    matches: [Vec<usize>; Role::COUNT],
}

impl Layout {
    pub(super) fn of(headers: Vec<String>, options: &Options) -> Self {
        // A unit in brackets is no part of the name: `x (blocks)`.
        let bare = |header: &String| folded(header.split(['(', '[']).next().unwrap_or_default());
        let keys: Vec<_> = headers.iter().map(|it| [folded(it), bare(it)]).collect();
        let all = |fits: &dyn Fn(usize) -> bool| -> Vec<_> {
            (0..headers.len()).filter(|column| fits(*column)).collect()
        };
        let named = options.columns.each_ref().map(|name| {
            let name = name.as_deref()?.trim();
            let key = folded(name);
            let exact = all(&|column| !name.is_empty() && headers[column] == name);
            let loose = || all(&|column| !key.is_empty() && keys[column].contains(&key));
            Some(if exact.is_empty() { loose() } else { exact })
        });
        let is_free = |column| !named.iter().flatten().any(|taken| taken.contains(&column));
        let matches = Role::ALL.map(|role| {
            named[role as usize].clone().unwrap_or_else(|| {
                let candidates = role.headers().split_whitespace().map(|known| {
                    all(&|column| keys[column].iter().any(|key| key == known) && is_free(column))
                });
                let is_axis = matches!(role, Role::X | Role::Y | Role::Z);
                let is_position = |key: &String| is_axis && is_position(key, Some(role.name()));
                let described =
                    all(&|column| keys[column].iter().any(is_position) && is_free(column));
                candidates.into_iter().find(|columns| !columns.is_empty()).unwrap_or(described)
            })
        });
        Self { headers, matches }
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.matches[role as usize].first().copied()
    }

    pub(super) fn header(&self, role: Role) -> Option<&str> {
        self.column(role).map(|column| self.headers[column].as_str())
    }

    pub(super) fn width(&self) -> usize {
        self.headers.len()
    }

    /// How much this looks like a header; more is better.
    pub(super) fn score(&self) -> (usize, usize) {
        (self.matches.iter().filter(|columns| !columns.is_empty()).count(), self.width())
    }

    pub(super) fn has_required(&self) -> bool {
        Role::ALL.iter().all(|role| !role.is_required() || self.column(*role).is_some())
    }

    pub(super) fn cells<'a>(&self, cell: impl Fn(usize) -> &'a str) -> Cells<'a> {
        Role::ALL.map(|role| self.column(role).map(&cell))
    }

    /// The columns that have no role, with their headers.
    pub(super) fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let headers = self.headers.iter().map(String::as_str).enumerate();
        headers.filter(|(column, _)| !self.matches.iter().any(|used| used.contains(column)))
    }

    /// Checks that every role that needs a column has exactly one.
    pub(super) fn check(&self, options: &Options) -> Result<(), Problem> {
        for role in Role::ALL {
            let name = options.columns[role as usize].as_deref().filter(|it| !it.trim().is_empty());
            match (&self.matches[role as usize][..], name) {
                ([], Some(name)) => {
                    let cause = format!("no column is called {}", quoted(name));
                    return Err(self.missing(cause, suggestion(name, &self.headers)));
                }
                ([], None) if role.is_required() => {
                    let cause = format!(
                        "cannot tell which is the {role} column of {}",
                        listed(&self.headers)
                    );
                    let advice = format!(
                        "name it with {}, and `player` and `dimension` likewise; \
                         the first row must be a header",
                        options.naming(role, "NAME")
                    );
                    let in_chunks =
                        self.headers.iter().any(|it| role != Role::Time && is_in_chunks(it));
                    let scale = options.table_setting("scale", "16");
                    let advice = if in_chunks {
                        format!("{advice}. For a log in chunks, add {scale}")
                    } else {
                        advice
                    };
                    return Err(self.missing(cause, advice));
                }
                ([first, second, ..], _) if role != Role::Date => {
                    let (first, second) = (&self.headers[*first], &self.headers[*second]);
                    return Err(Problem::new(
                        format!("both {} and {} could be {role}", quoted(first), quoted(second)),
                        format!("rename one, or choose with {}", options.naming(role, "NAME")),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks that a later part of a log has the roles that `first` had.
    pub(super) fn check_follows(&self, first: &Self, options: &Options) -> Result<(), Problem> {
        let differs =
            |role: &Role| self.header(*role).map(folded) != first.header(*role).map(folded);
        let Some(role) = Role::ALL.into_iter().find(differs) else { return self.check(options) };
        let show = |layout: &Self| layout.header(role).map_or("absent".to_owned(), quoted);
        Err(Problem::new(
            format!("the {role} is {} here, but was {} at the start", show(self), show(first)),
            "give every row the same fields, or make each part a trace of its own",
        ))
    }

    fn missing(&self, cause: String, advice: String) -> Problem {
        match self.headers.iter().any(|header| header.contains(char::REPLACEMENT_CHARACTER)) {
            true => not_unicode(),
            false => Problem::new(cause, advice),
        }
    }
}

pub(super) fn is_in_chunks(header: &str) -> bool {
    folded(header).contains("chunk")
}

pub(super) fn not_unicode() -> Problem {
    let advice = "save the log as UTF-8 (in a spreadsheet: \"CSV UTF-8\")";
    Problem::new("this line's encoding is neither UTF-8 nor UTF-16", advice)
}
