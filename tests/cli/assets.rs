//! `chunkloom assets`.

use std::fs;

use crate::folder::Folder;

#[test]
fn the_built_in_set_is_written_out_and_only_missing_files_are_written_again() {
    let folder = Folder::new();
    let first = folder.run("assets my/city");
    assert_eq!((first.code, &*first.stderr), (Some(0), ""));
    assert!(first.stdout.ends_with(" files to my/city\n"), "{first:?}");
    let style = folder.path("my/city/styles/default.toml");
    let text = fs::read_to_string(&style).unwrap();
    assert!(text.contains("[roadworks]"));

    fs::remove_file(&style).unwrap();
    let second = folder.run("assets my/city");
    assert!(second.stdout.starts_with("Wrote 1 file to my/city, which had "), "{second:?}");
    assert_eq!(fs::read_to_string(&style).unwrap(), text);
}

#[test]
fn an_edited_file_is_kept_and_nothing_is_written() {
    let folder = Folder::new().with("city/styles/default.toml", "# mine");
    let finished = folder.run("assets city");
    assert_eq!((finished.code, &*finished.stdout), (Some(2), ""));
    assert!(finished.stderr.contains("default.toml differs"), "{finished:?}");
    assert_eq!(fs::read_to_string(folder.path("city/styles/default.toml")).unwrap(), "# mine");
    assert_eq!(fs::read_dir(folder.path("city")).unwrap().count(), 1);
}

#[test]
fn a_file_in_the_place_of_a_folder_is_refused() {
    for obstacle in ["city", "city/styles"] {
        let folder = Folder::new().with(obstacle, "");
        let finished = folder.run("assets city");
        assert_eq!(finished.code, Some(2), "{finished:?}");
        assert!(!folder.path("city/buildings").exists());
    }
}
