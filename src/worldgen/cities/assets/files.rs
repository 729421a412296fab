//! The files of a set of assets: the built-in ones, and those of a folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::AssetError;
use super::error::AssetResult;
use crate::format::input::encoding;
use crate::format::input::error::{Problem, SourceLocation};
use crate::format::text::{listed, nearest, quoted};
use crate::worldgen::cities::Version;

/// The text of each file by its path in the set, such as `parts/roof.toml`.
pub(crate) type Files = BTreeMap<String, String>;

pub(super) const FOLDERS: [&str; 9] = [
    "palettes",
    "parts",
    "buildings",
    "multi_buildings",
    "scattered",
    "styles",
    "pins",
    "furniture",
    "interiors",
];
/// Version 1 builds from none of these.
pub(super) const LATER_FOLDERS: [&str; 2] = ["furniture", "interiors"];
const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_NAME_CHARS: usize = 64;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/worldgen/cities/assets/builtin");
/// Each built-in file that has changed since version 1, as it was then.
static VERSION_1: Dir<'_> =
    include_dir!("$CARGO_MANIFEST_DIR/src/worldgen/cities/assets/version_1");

/// As [`builtin`], with the texts of `version`.
pub(super) fn builtin_of(version: Version) -> impl Iterator<Item = (&'static str, &'static str)> {
    builtin().map(move |(path, text)| {
        let earlier = VERSION_1.get_file(path).filter(|_| version == Version::One);
        (path, earlier.and_then(|file| file.contents_utf8()).unwrap_or(text))
    })
}

/// The path and the text of each built-in file.
pub(crate) fn builtin() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = BUILT_IN.dirs().flat_map(Dir::files);
    let texts = files.filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    texts.filter(|(path, _)| identify(path).is_ok())
}

/// Reads every asset in `dir`. What is neither an asset, a dotfile nor a README is refused.
pub(crate) fn read_folder(dir: &Path) -> Result<Files, AssetError> {
    let whole = |fault| AssetError::from(fault).in_folder(dir);
    let mut files = Files::new();
    for (folder, path) in entries(dir)? {
        if !FOLDERS.contains(&&*folder) {
            return Err(whole(stray(&folder).at(SourceLocation::whole(&folder))));
        }
        for (file, path) in entries(&path)? {
            let name = format!("{folder}/{file}");
            identify(&name).map_err(whole)?;
            let text = decode(&name, &read(&path)?).map_err(whole)?;
            files.insert(name, text);
        }
    }
    Ok(files)
}

/// The folder and the name of the asset at `path`.
pub(super) fn identify(path: &str) -> AssetResult<(&'static str, &str)> {
    let refuse = |problem: Problem| Err(problem.at(SourceLocation::whole(path)));
    let (folder, file) = path.split_once('/').unwrap_or((path, ""));
    let Some(folder) = FOLDERS.into_iter().find(|known| *known == folder) else {
        return refuse(stray(folder));
    };
    let is_plain = |c: char| c.is_alphanumeric() || "_-".contains(c);
    match file.strip_suffix(".toml") {
        Some(name)
            if (1..=MAX_NAME_CHARS).contains(&name.chars().count())
                && name.chars().all(is_plain) =>
        {
            Ok((folder, name))
        }
        _ => refuse(Problem::new(
            format!("{} is not the name of an asset's file", quoted(file)),
            format!(
                "name it NAME.toml, with up to {MAX_NAME_CHARS} letters, digits, `_` and `-`, \
                 directly in `{folder}`; or move it away"
            ),
        )),
    }
}

pub(super) fn check_size(path: &str, bytes: usize) -> AssetResult<()> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    let problem = Problem::new("this file is past the limit of 16 MiB", "keep one asset in a file");
    Err(problem.at(SourceLocation::whole(path)))
}

fn stray(name: &str) -> Problem {
    let advice = match nearest(name, &FOLDERS) {
        Some(folder) => format!("did you mean `{folder}`?"),
        None => format!("assets go in {}; move anything else away", listed(&FOLDERS)),
    };
    Problem::new(format!("{} is not a folder of assets", quoted(name)), advice)
}

/// By name, so that the same fault is found first on every system.
fn entries(dir: &Path) -> Result<BTreeMap<String, PathBuf>, AssetError> {
    let unreadable = |error: io::Error| {
        let advice = "give the path of a folder of assets; `chunkloom assets DIR` writes one";
        AssetError::at(dir, format!("cannot read this folder of assets: {error}"), advice)
    };
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(dir).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_readme = name.to_lowercase().starts_with("readme") && !name.ends_with(".toml");
        if !name.starts_with('.') && !is_readme {
            entries.insert(name, entry.path());
        }
    }
    Ok(entries)
}

/// Up to one byte past the limit.
fn read(path: &Path) -> Result<Vec<u8>, AssetError> {
    let bytes = fs::metadata(path).and_then(|about| match about.is_file() {
        true => encoding::head(&mut File::open(path)?, MAX_FILE_BYTES as u64 + 1),
        // Opening a pipe would wait for ever.
        false => Err(io::Error::other("it is not a plain file")),
    });
    bytes.map_err(|error| {
        let advice = "make it a TOML file that can be read, or move it away";
        AssetError::at(path, format!("cannot read this asset: {error}"), advice)
    })
}

fn decode(path: &str, saved: &[u8]) -> AssetResult<String> {
    check_size(path, saved.len())?;
    let problem = || Problem::new("this file is not UTF-8 or UTF-16 text", "save it as UTF-8");
    let mut bytes = Vec::new();
    let decoded = encoding::utf8(saved).and_then(|mut text| text.read_to_end(&mut bytes));
    decoded.map_err(|_| problem().at(SourceLocation::whole(path)))?;
    String::from_utf8(bytes).map_err(|error| {
        let text = String::from_utf8_lossy(error.as_bytes());
        problem().at(SourceLocation::within(path, &text, error.utf8_error().valid_up_to()))
    })
}
