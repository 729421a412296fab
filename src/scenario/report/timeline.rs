//! The story of a run, in a few lines.

use chunkloom_actors::model::Dimension;
use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use crate::format::text::{counted, grouped};

/// Like things that follow each other this closely are told as one.
const FOLD_TICKS: u64 = 2 * TICKS_PER_SECOND;
const MAX_NAMES: usize = 3;

/// Something that a run's summary mentions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Highlight {
    /// When it happened.
    pub tick: u64,
    /// What happened.
    pub what: Happening,
    /// The players that it happened to, or those in the regions that it happened to.
    pub players: Vec<String>,
}

/// What a [`Highlight`] tells of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happening {
    /// Players joined.
    Joined,
    /// Players left.
    Left,
    /// Players went to this dimension from another.
    ChangedDimension(Dimension),
    /// A region absorbed another.
    Merged,
    /// A region split.
    Split,
    /// A region failed and was restarted.
    Restarted,
    /// A region failed once too often.
    Halted,
    /// A region's tick ran for 5 s.
    Hung,
}

/// Like highlights, told in one line.
pub(super) struct Entry<'a> {
    pub(super) tick: u64,
    last_tick: u64,
    what: &'a Happening,
    count: u64,
    players: Vec<&'a str>,
}

/// Folds each highlight into the last entry of its kind, if that was added to recently.
pub(super) fn fold(highlights: &[Highlight]) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for Highlight { tick, what, players } in highlights {
        open.retain(|index| tick.saturating_sub(entries[*index].last_tick) <= FOLD_TICKS);
        let index = open.iter().copied().find(|index| entries[*index].what == what);
        let index = index.unwrap_or_else(|| {
            open.push(entries.len());
            entries.push(Entry { tick: *tick, last_tick: 0, what, count: 0, players: Vec::new() });
            entries.len() - 1
        });
        let entry = &mut entries[index];
        entry.last_tick = *tick;
        entry.count += 1;
        entry.players.extend(players.iter().map(String::as_str));
    }
    entries
}

impl Entry<'_> {
    pub(super) fn sentence(&self) -> String {
        let who = names(&self.players);
        let count = grouped(self.count);
        let of_regions = match (self.what, self.count) {
            (Happening::Joined, _) => return format!("{who} joined"),
            (Happening::Left, _) => return format!("{who} left"),
            (Happening::ChangedDimension(to), _) => return format!("{who} teleported to {to}"),
            (Happening::Merged, 1) => "two regions merged".to_owned(),
            (Happening::Merged, _) => format!("regions merged {count} times"),
            (Happening::Split, 1) => "a region split".to_owned(),
            (Happening::Split, _) => format!("regions split {count} times"),
            (Happening::Restarted, 1) => "a region failed and restarted".to_owned(),
            (Happening::Restarted, _) => format!("regions failed and restarted {count} times"),
            (Happening::Halted, _) => format!("{} halted", counted(self.count, "region")),
            (Happening::Hung, _) => format!("{} hung", counted(self.count, "region")),
        };
        if self.players.is_empty() { of_regions } else { format!("{of_regions} ({who})") }
    }
}

/// `ann`, `ann, bob and cy`, or `200 players`.
pub(in crate::scenario) fn names(players: &[&str]) -> String {
    let mut players = players.to_vec();
    players.sort_unstable();
    players.dedup();
    match &players[..] {
        [only] => (*only).to_owned(),
        [most @ .., last] if players.len() <= MAX_NAMES => {
            format!("{} and {last}", most.join(", "))
        }
        _ => counted(players.len() as u64, "player"),
    }
}
