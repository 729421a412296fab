//! Reading a user's folder.

use std::fs;

use tempfile::TempDir;

use super::{assert_says, load};
use crate::Registry;
use crate::worldgen::cities::Version;
use crate::worldgen::cities::assets::files::{LATER_FOLDERS, builtin_of};
use crate::worldgen::cities::assets::{Assets, builtin, read_folder};

fn folder<'a>(files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> TempDir {
    let dir = TempDir::new().unwrap();
    for (path, bytes) in files {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    dir
}

#[test]
fn the_fingerprint_ignores_how_files_are_saved() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}# Mine.\n{text}").replace('\n', "\r\n").into(),
        |text| text.replace("|\n", "|   \n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let usual = load(&[]).unwrap().fingerprint;
    for form in forms {
        let dir = folder(builtin().map(|(path, text)| (path, form(text))));
        let assets =
            Assets::load(&read_folder(dir.path()).unwrap(), Version::LATEST, &Registry::default());
        assert_eq!(assets.unwrap().fingerprint, usual);
    }
    assert_ne!(load(&[("palettes/brick", "inherit = 'pale'")]).unwrap().fingerprint, usual);
}

#[test]
fn only_dotfiles_and_readmes_are_ignored() {
    let ignored = [".git/config", "README.md", "parts/.x.swp", "parts/readme.txt"];
    assert!(read_folder(folder(ignored.map(|path| (path, vec![0xff]))).path()).unwrap().is_empty());
    let cases = [
        ("palette/a.toml", vec![], "did you mean `palettes`?"),
        ("a.toml", vec![], "is not a folder of assets"),
        ("parts/a.toml.txt", vec![], "name it NAME.toml"),
        ("parts/old/a.toml", vec![], "directly in `parts`"),
        ("parts/a.toml/b", vec![], "not a plain file"),
        ("parts/a.toml", b"# caf\xe9".to_vec(), "not UTF-8"),
        ("parts/a.toml", vec![b'#'; (16 << 20) + 1], "16 MiB"),
    ];
    for (path, bytes, phrase) in cases {
        let dir = folder([(path, bytes)]);
        assert_says(read_folder(dir.path()).err(), &[phrase, dir.path().to_str().unwrap()]);
    }
    let absent = folder([]).path().join("absent");
    assert_says(read_folder(&absent).err(), &["cannot read this folder", "absent"]);
}

#[test]
fn an_error_is_put_in_its_folder_once() {
    let error = load(&[("pins/a", "")]).err().unwrap();
    let error = error.in_folder("mine".as_ref()).in_folder("mine".as_ref());
    assert_says(Some(error), &["┌─ mine/pins/a.toml:1"]);
}

/// A folder that release 0.1.0 wrote has all of its files, and so replaces all of today's but the
/// furniture and the interiors.
#[test]
fn the_assets_of_each_version_load_in_the_other() {
    for (own, generator) in [(Version::One, Version::Two), (Version::Two, Version::One)] {
        let is_included = |path: &str| {
            own == Version::Two || !LATER_FOLDERS.iter().any(|it| path.starts_with(it))
        };
        let files = builtin_of(own)
            .filter(|it| is_included(it.0))
            .map(|(path, text)| (path.into(), text.into()));
        let assets = Assets::load(&files.collect(), generator, &Registry::default()).unwrap();
        assert_eq!(assets.interiors.is_empty(), generator == Version::One);
    }
}
