//! `init` and `completions`.

use crate::folder::Folder;

#[test]
fn the_starter_scenario_passes_and_is_never_written_over_a_file() {
    let folder = Folder::new().with("mine.toml", "seed = 5");
    assert_eq!(folder.run("init").code, Some(0));
    let finished = folder.run("run scenario.toml");
    assert_eq!((finished.code, &*finished.stderr), (Some(0), ""), "{finished:?}");
    for refused in ["init mine.toml", "init", "init gone/s.toml", "init ."] {
        assert_eq!(folder.run(refused).code, Some(2), "{refused}");
    }
    assert_eq!(std::fs::read_to_string(folder.path("mine.toml")).unwrap(), "seed = 5");
}

#[test]
fn each_shell_gets_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().run(&format!("completions {shell}")).stdout;
        assert!(script.contains("pregen") && script.contains("isometric"), "{shell}");
    }
}
