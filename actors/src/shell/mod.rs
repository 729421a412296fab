//! The ractor actors. Each turns a message into a call of its state machine, and the answer into
//! messages and jobs. None of them decides anything about the world.

mod actor;
mod root;
mod router;

pub(crate) use root::Shell;
