//! Runs the binary in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn copy(from: &Path, to: &Path) {
    let Ok(entries) = std::fs::read_dir(from) else {
        return std::fs::copy(from, to).map(drop).unwrap();
    };
    std::fs::create_dir_all(to).unwrap();
    entries.flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A copy of the folder at `path` under `tests/data`.
    pub(crate) fn copy_of(path: &str) -> Self {
        let folder = Self::new();
        copy(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(path),
            &folder.path(""),
        );
        folder
    }

    /// The names of the blocks that the probes of a run find.
    pub(crate) fn probes(&self, arguments: &str) -> Vec<String> {
        let report = self.json(&format!("run {arguments} --json"));
        let name =
            |probe: &serde_json::Value| probe["block"].as_str().unwrap().replace("minecraft:", "");
        report["probes"].as_array().unwrap().iter().map(name).collect()
    }

    /// Runs a command that must end with `code`, and say all of `words` on standard error.
    #[track_caller]
    pub(crate) fn assert_says(&self, arguments: &str, code: i32, words: &[&str]) -> Finished {
        let finished = self.run(arguments);
        assert_eq!(finished.code, Some(code), "{finished:?}");
        assert!(words.iter().all(|word| finished.stderr.contains(word)), "{words:?}: {finished:?}");
        finished
    }

    pub(crate) fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// The binary with `arguments`, which are parted by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chunkloom"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env_remove("RUST_LOG");
        command.env_remove("CHUNKLOOM_TOKEN");
        command
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What a command prints, whether or not its expectations hold.
    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        let finished = self.run(arguments);
        assert!(matches!(finished.code, Some(0 | 1)), "{finished:?}");
        serde_json::from_str(&finished.stdout).unwrap()
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        let output = self.command(arguments).output().unwrap();
        Finished {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
