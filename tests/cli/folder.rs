//! Runs the binary in a folder of its own.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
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
