//! How text and numbers are put before a person.

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

const MAX_QUOTED_CHARS: usize = 60;
const MAX_LISTED: usize = 20;

/// `text` with everything that a terminal would act on spelled as an escape.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders_text {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `text` without what comes before an `@` in any word, where a URL has its password.
pub(crate) fn without_secrets(text: &str) -> String {
    let hide = |word: &str| match word.rsplit_once('@') {
        Some((_, host)) => format!("…@{host}"),
        None => word.to_owned(),
    };
    text.split(' ').map(hide).collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters of `text`, with an ellipsis if there were more.
pub(crate) fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A user's text, short and printable, in backticks.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", printable(&clipped(text, MAX_QUOTED_CHARS)))
}

/// The first few `names`, quoted, with commas between them.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MAX_LISTED).map(|name| quoted(name.as_ref())).collect();
    shown.join(", ") + if names.len() > MAX_LISTED { ", …" } else { "" }
}

/// The one of `known` that `word` is probably a slip for.
pub(crate) fn nearest<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word = clipped(word, MAX_QUOTED_CHARS).to_lowercase();
    let tolerance = (word.chars().count() / 3).max(1);
    let distance = |name: &str| strsim::osa_distance(&word, &name.to_lowercase());
    let scored = known.iter().map(|name| (distance(name.as_ref()), name.as_ref()));
    scored.min().filter(|(distance, _)| *distance <= tolerance).map(|(_, name)| name)
}

/// What to tell someone who wrote `word` where one of `known` belongs.
pub(crate) fn suggestion(word: &str, known: &[impl AsRef<str>]) -> String {
    match nearest(word, known) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None if known.is_empty() => "there is nothing to choose from here".to_owned(),
        None => format!("use one of {}", listed(known)),
    }
}

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 player`, `2,000 players`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `1234567` as `1.2 MB`.
pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => counted(bytes, "byte"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// A number of ticks as `12.5s`, `3m20s` or `2h05m`.
pub(crate) fn span(ticks: u64) -> String {
    match ticks / TICKS_PER_SECOND {
        0..120 => format!("{}s", ticks as f64 / TICKS_PER_SECOND as f64),
        seconds @ 120..7200 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// A number of ticks as pages write it: `1:05` or `2:01:05`.
pub(crate) fn clock_time(ticks: u64) -> String {
    match ticks / TICKS_PER_SECOND {
        seconds @ 0..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out_and_scripts_are_kept() {
        assert_eq!(printable("a\x1b[2J\n\u{9b}\u{202e}玩家"), r"a\u{1b}[2J\n\u{9b}\u{202e}玩家");
    }
}
