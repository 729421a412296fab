//! Why a command stopped, and the exit code that says so.

use std::fmt;
use std::process::ExitCode;

use crate::format::text::{printable, without_secrets};
use crate::scenario::ScenarioError;
use crate::{Error, RunError};

#[derive(Debug)]
pub(super) enum CliError {
    Usage(clap::Error),
    Scenario(ScenarioError),
    /// Bad input that is not in a scenario.
    Input {
        cause: String,
        suggestion: String,
    },
    /// Something failed while running.
    Fault(String),
    /// An error, and the part of the work in which it came.
    Within(Box<Self>, String),
}

impl CliError {
    pub(super) fn input(cause: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::Input { cause: cause.into(), suggestion: suggestion.into() }
    }

    pub(super) fn exit_code(&self) -> ExitCode {
        match self {
            Self::Usage(_) | Self::Scenario(_) | Self::Input { .. } => ExitCode::from(2),
            Self::Fault(_) => ExitCode::from(3),
            Self::Within(error, _) => error.exit_code(),
        }
    }
}

impl From<ScenarioError> for CliError {
    fn from(error: ScenarioError) -> Self {
        Self::Scenario(error)
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        match error {
            Error::World(_) => {
                let (cause, advice) =
                    text.rsplit_once("; ").unwrap_or((&text, "check the folder's name"));
                Self::input(cause, advice)
            }
            _ => Self::Fault(text),
        }
    }
}

impl From<RunError> for CliError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Scenario(error) => error.into(),
            RunError::Engine(error) => error.into(),
        }
    }
}

impl From<clap::Error> for CliError {
    fn from(error: clap::Error) -> Self {
        Self::Usage(error)
    }
}

impl fmt::Display for CliError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(error) => {
                let lines: Vec<_> =
                    without_secrets(&error.to_string()).lines().map(printable).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::Scenario(error) => write!(f, "error: {error}"),
            Self::Input { cause, suggestion } => {
                write!(f, "error: {}\n  = {}", printable(cause), printable(suggestion))
            }
            Self::Within(error, part) => write!(f, "{error}\n  = {}", printable(part)),
            Self::Fault(cause) => write!(f, "error: {}", printable(cause)),
        }
    }
}
