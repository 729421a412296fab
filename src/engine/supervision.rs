//! Running an engine under a ractor supervisor. This is the only module that shows ractor's types.

/// The version of ractor that the engine is built on.
pub use ractor;
use ractor::ActorCell;

use crate::{Builder, Engine, Error};

/// Starts an engine as a child of `supervisor`.
///
/// The supervisor hears `ActorTerminated` after a clean shutdown, and `ActorFailed` after one
/// that ends in an error. ractor kills the children of a supervisor that stops, and a killed
/// engine saves nothing more: call [`Engine::shutdown`] first, such as in `post_stop`.
///
/// # Errors
/// As for [`Builder::start`].
pub async fn start_linked(builder: Builder, supervisor: ActorCell) -> Result<Engine, Error> {
    builder.start_under(Some(supervisor)).await
}

/// The engine's root actor, by which a supervisor tells its children apart. Stopping it shuts
/// the engine down in order.
pub fn root(engine: &Engine) -> ActorCell {
    engine.0.root().expect("only the simulator runs an engine with no actors")
}
