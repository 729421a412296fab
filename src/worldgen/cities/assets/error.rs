//! Why assets were refused.

use std::fmt;
use std::path::Path;

use crate::format::input::error::ScenarioError;
use crate::format::input::error::{Problem, SourceLocation};

/// Assets are read as scenarios are, and their faults take the same form.
pub(super) type AssetResult<T> = Result<T, ScenarioError>;

/// Why a set of city assets was refused.
///
/// It prints the cause, the place and a suggestion on lines of their own, and never prints a
/// control character from the input.
#[derive(Clone)]
pub struct AssetError {
    pub(crate) fault: ScenarioError,
    /// Whether its file is named from the assets' folder.
    is_relative: bool,
}

impl AssetError {
    /// A fault of the file or folder at `path` as a whole.
    pub(super) fn at(path: &Path, cause: impl Into<String>, advice: impl Into<String>) -> Self {
        let fault = Problem::new(cause, advice).at(SourceLocation::whole(path.display()));
        Self { fault, is_relative: false }
    }

    /// Names its file by the whole path, if it is one of the user's in `dir`.
    pub(crate) fn in_folder(self, dir: &Path) -> Self {
        if !self.is_relative || self.fault.file().starts_with(BUILT_IN) {
            return self;
        }
        let path = dir.join(self.fault.file());
        Self { fault: self.fault.in_file(path.display()), is_relative: false }
    }
}

/// What stands before the name of a file that is not on the disk.
pub(super) const BUILT_IN: &str = "(built in) ";

impl From<ScenarioError> for AssetError {
    fn from(fault: ScenarioError) -> Self {
        Self { fault, is_relative: true }
    }
}

impl fmt::Display for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(f)
    }
}

// `unwrap` and `?` in `main` print with `Debug`, and should be as readable.
impl fmt::Debug for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(f)
    }
}

impl std::error::Error for AssetError {}
