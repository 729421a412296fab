//! The code map in `docs/architecture.md` matches the tree.

use crate::repository;

/// The paths in the first column of the map, with `a/{b,c}/` spelled out.
fn mapped_paths() -> Vec<String> {
    let page = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let (_, rest) = page.split_once("\n## Code map\n").expect("the page has no code map");
    let section = rest.split("\n## ").next().unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).flat_map(expand_braces).collect()
}

fn expand_braces(path: &str) -> Vec<String> {
    let Some((before, rest)) = path.split_once('{') else { return vec![path.to_owned()] };
    let (choices, after) = rest.split_once('}').unwrap();
    let expand = |choice: &str| expand_braces(&format!("{before}{}{after}", choice.trim()));
    choices.split(',').flat_map(expand).collect()
}

#[test]
fn every_path_in_the_code_map_exists() {
    let mut missing = mapped_paths();
    missing.retain(|path| !repository().join(path).exists());
    assert!(missing.is_empty(), "the code map names {missing:?}, which the tree does not have");
}

#[test]
fn every_top_level_folder_is_in_the_code_map() {
    let mapped = mapped_paths();
    let mut unmapped = Vec::new();
    for source in ["src", "actors/src"] {
        for entry in std::fs::read_dir(repository().join(source)).unwrap().flatten() {
            let folder = format!("{source}/{}/", entry.file_name().display());
            if entry.path().is_dir() && !mapped.iter().any(|path| path.starts_with(&folder)) {
                unmapped.push(folder);
            }
        }
    }
    assert!(unmapped.is_empty(), "the code map leaves out {unmapped:?}");
}
