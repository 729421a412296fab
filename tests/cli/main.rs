//! The binary, as a user runs it.

mod bad_input;
mod check;
mod crashes;
mod folder;
mod light;
mod observe;
mod run;
mod served;
mod spellings;
mod sweep;
mod watch;
mod worlds;
