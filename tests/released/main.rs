//! What release 0.1.0 offered, and every later release must offer too.
//!
//! The listings are in `tests/data/released`. Removing or renaming anything in them fails a test
//! here, and adding to the product does not.

mod api;
mod digests;
#[allow(dead_code)]
#[path = "../cli/folder.rs"]
mod folder;
mod listing;
mod names;
#[cfg(all(unix, feature = "nats"))]
#[allow(dead_code)]
#[path = "../cli/nats_server.rs"]
mod nats_server;
#[cfg(all(unix, feature = "nats"))]
#[allow(dead_code)]
#[path = "../cli/process.rs"]
mod process;
#[allow(dead_code)]
#[path = "../cli/served.rs"]
mod served;
