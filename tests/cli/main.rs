//! The binary, as a user runs it.

mod bad_input;
mod check;
mod folder;
mod run;
