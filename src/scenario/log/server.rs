//! A Minecraft server's own log, such as `latest.log`. It has joins and leaves, and a position only
//! at a login, so a player stays there for its whole visit.

use std::collections::BTreeMap;

use jiff::civil::Time;

use super::Options;
use super::columns::Layout;
use super::lines::Lines;
use super::rows::Rows;
use super::times::MS_PER_TICK;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};

const DAY_MS: i64 = 86_400_000;
/// Threads log a little out of order, and clocks are put back an hour. More is the next day.
const LARGEST_STEP_BACK_MS: i64 = 3_900_000;
/// However short `gap` is, a visit has a row at most this often.
const SHORTEST_ROW_PERIOD_MS: i64 = MS_PER_TICK as i64;

/// One line: `[20:01:00] [Server thread/INFO]: text`, a console's `[20:01:00 INFO]: text`, or Forge's
/// with a date and a logger.
pub(super) struct Entry<'a> {
    ms_of_day: i64,
    message: &'a str,
}

impl<'a> Entry<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (stamp, _) = line.trim_start().strip_prefix('[')?.split_once(']')?;
        let time = stamp.split(' ').find(|word| word.contains(':'))?.parse::<Time>().ok()?;
        let ends = ["]: ", "] (Minecraft) "].map(|end| Some(line.find(end)? + end.len()));
        let (head, message) = line.split_at(ends.into_iter().flatten().min()?);
        let ms_of_day = time.duration_since(Time::midnight()).as_millis() as i64;
        Some(Self {
            ms_of_day,
            message: if head.contains("Chat") { "" } else { message.trim_end() },
        })
    }
}

/// Chat can quote any line, but what comes before the quote has a space or one of these in it.
fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || "<>[]:".contains(c))
}

struct Visit {
    world: String,
    position: [String; 3],
    since_ms: i64,
    line: u64,
}

/// `miner[/192.0.2.10:50001] logged in with entity id 41 at ([world]100.5, 64.0, -20.5)`
fn login(message: &str) -> Option<(&str, &str, [&str; 3])> {
    let (who, rest) = message.split_once("] logged in with entity id ")?;
    let (name, address) = who.split_once('[')?;
    let place = rest.split_once(" at (")?.1.strip_suffix(')')?;
    let named_world = place.strip_prefix('[').and_then(|place| place.rsplit_once(']'));
    let (world, position) = named_world.unwrap_or(("overworld", place));
    let position = position.split(", ").collect::<Vec<_>>().try_into().ok()?;
    let is_one_address = !(address.contains(' ') && address.contains(['[', ']']));
    (is_name(name) && is_one_address).then_some((name, world, position))
}

/// A plugin may hide the second line, but not the first.
fn leaver(message: &str) -> Option<&str> {
    let (name, rest) = message.split_once(' ')?;
    (rest.starts_with("lost connection: ") || rest == "left the game").then_some(name)
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    rows: &mut Rows<'_>,
    options: &Options,
) -> Result<(), ScenarioError> {
    let headers = ["time_ms", "player", "world", "x", "y", "z"].map(String::from);
    let layout = Layout::of(headers.into(), &Options::default());
    rows.begin(&layout, b',');
    rows.note_server_log();
    let period_ms = ((options.gap_ticks * MS_PER_TICK) as i64).max(SHORTEST_ROW_PERIOD_MS);
    let mut end = |name: &str, visit: Visit, until_ms: i64| -> Result<(), (Problem, u64)> {
        // A player leaves in the tick after its last row.
        let last_ms = (until_ms - MS_PER_TICK as i64).max(visit.since_ms);
        let [x, y, z] = &visit.position;
        (visit.since_ms..last_ms).step_by(period_ms as usize).chain([last_ms]).try_for_each(|ms| {
            let time = ms.to_string();
            let cells = layout.cells(|column| [&*time, name, &visit.world, x, y, z][column]);
            rows.push_row(&cells, visit.line, ms == last_ms)
                .map_err(|problem| (problem, visit.line))
        })
    };
    let mut online = BTreeMap::<String, Visit>::new();
    let (mut midnight_ms, mut now_ms, mut has_logins) = (0, 0, false);
    let mut has_line = true;
    while has_line {
        let mut ended = Vec::new();
        if let Some(Entry { ms_of_day, message }) = Entry::parse(lines.text()) {
            let before_ms = now_ms;
            midnight_ms +=
                if midnight_ms + ms_of_day < now_ms - LARGEST_STEP_BACK_MS { DAY_MS } else { 0 };
            now_ms = now_ms.max(midnight_ms + ms_of_day);
            if let Some((name, world, position)) = login(message) {
                let (world, position) = (world.to_owned(), position.map(str::to_owned));
                let visit = Visit { world, position, since_ms: now_ms, line: lines.number() };
                ended.extend(
                    online.insert(name.to_owned(), visit).map(|it| (name.to_owned(), it, now_ms)),
                );
                has_logins = true;
            } else if let Some((name, visit)) =
                leaver(message).and_then(|name| online.remove_entry(name))
            {
                ended.push((name, visit, now_ms));
            } else if message.starts_with("Starting minecraft server version") {
                // Whoever is still online was so when the server crashed.
                ended.extend(
                    std::mem::take(&mut online).into_iter().map(|(name, it)| (name, it, before_ms)),
                );
            }
        }
        has_line = lines.advance()?;
        if !has_line {
            ended.extend(
                std::mem::take(&mut online).into_iter().map(|(name, it)| (name, it, now_ms)),
            );
        }
        for (name, visit, until_ms) in ended {
            end(&name, visit, until_ms)
                .map_err(|(problem, line)| problem.at(lines.place_of(line)))?;
        }
    }
    if has_logins {
        return Ok(());
    }
    let advice =
        "give one with lines such as `NAME[/ADDRESS] logged in with entity id 1 at (x, y, z)`";
    Err(Problem::new("this is a server's log, and nobody logs in in it", advice)
        .at(SourceLocation::whole(lines.name())))
}
