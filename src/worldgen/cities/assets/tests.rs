mod builtin;
mod folders;
mod format;
mod refusals;

use super::{AssetError, Assets, Files};
use crate::Registry;
use crate::worldgen::cities::Version;

fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().map(|(path, text)| (format!("{path}.toml"), text.to_string())).collect()
}

/// The paths of `texts` lack their `.toml`.
fn load(texts: &[(&str, &str)]) -> Result<Assets, AssetError> {
    Assets::load(&files(texts), Version::LATEST, &Registry::default())
}

/// A part of `repeat` layers, with `last` for its last row and nothing in the others.
fn part(last: &str, repeat: usize) -> String {
    format!("[[layers]]\nrepeat = {repeat}\nrows = '''\n{}{last}\n'''\n", "\n".repeat(15))
}

#[track_caller]
fn assert_says(error: Option<AssetError>, phrases: &[&str]) {
    let text = error.map_or_else(|| "accepted".to_owned(), |error| error.to_string());
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?} in:\n{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}
