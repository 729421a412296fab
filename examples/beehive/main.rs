//! A tiny game with its own block, entity and system, played by a client over a socket.
//!
//! The player puts down a hive, the hive lets out a bee, and the bee brings the player honey.

mod client;
mod game;
mod server;

use std::net::Ipv4Addr;
use std::time::Duration;

use chunkloom::{Clock, Dimension, Engine, Flat};
use tokio::net::TcpListener;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    let builder = Engine::builder()
        .clock(Clock::Realtime)
        .generator(Dimension::OVERWORLD, Flat)
        .world(|world| world.view_distance = 1);
    let engine = game::install(builder)?.start().await?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let serve = async { server::serve(&engine, listener.accept().await?.0).await };
    let session = async { tokio::try_join!(serve, client::play(address)) };
    let (honey, ()) = tokio::time::timeout(Duration::from_secs(60), session).await??;

    assert_eq!(honey, 1, "the bee has brought no honey");
    let summary = engine.shutdown().await?;
    println!("server: alex left with {honey} honey after {} ticks", summary.game_time);
    Ok(())
}
