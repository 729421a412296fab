//! Lets Minecraft Java 1.21.1 clients play in an engine.
//!
//! ```
//! use chunkloom::minecraft::{Command, Gateway, Listener, Settings};
//! use chunkloom::{Clock, Engine};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let hello = Command::new("hello", "", |_| async { Ok("Hello!".to_owned()) });
//! let gateway = Gateway::new(Settings::default()).command(hello);
//! let listener = Listener::bind("127.0.0.1:0".parse()?)?;
//! let (engine, server) = gateway.start(Engine::builder().clock(Clock::Realtime), listener).await?;
//! assert_eq!(server.command("hello").await?, "Hello!");
//! server.close().await;
//! engine.shutdown().await?;
//! # Ok(()) }
//! ```

mod acceptor;
mod avatar;
mod building;
mod clients;
mod commands;
mod connection;
mod ending;
mod figures;
mod gateway;
mod hooks;
pub(crate) mod login;
mod play;
mod profile;
pub(crate) mod protocol;
mod server;
mod shared;
mod socket;
mod spawn;
mod tables;
mod view;

pub use self::avatar::{Avatar, Item, send_message, show_hurt};
pub use self::clients::{Client, Clients};
pub use self::commands::{Argument, Call, Command};
pub use self::figures::Figures;
pub use self::gateway::Gateway;
pub use self::hooks::{Edit, Hooks};
pub use self::profile::Profile;
pub use self::server::{Listener, Server};
pub use super::gateway_settings::{Auth, GameMode, Settings};
