//! Words that are reserved for features which this version lacks. They are refused as such,
//! rather than as slips of the pen.

const RESERVED: [&str; 1] = ["init"];

/// Why `word` is refused, if it is reserved.
pub(super) fn refusal(word: &str) -> Option<String> {
    RESERVED
        .contains(&word)
        .then(|| format!("`{word}` is not available in this version of chunkloom"))
}
