//! A small survival game on the public API alone, and two players' evening in it.
//!
//! `game/` has the rules, and `client.rs` what a player's client knows. `docs/embedding.md` is a
//! tour of both. With the arguments `serve PORT [OPERATOR]...`, it is played from Minecraft.

mod client;
mod game;
#[cfg(feature = "minecraft")]
mod minecraft;

use chunkloom::{BlockPos, BlockState, Dimension, Engine, Error, Flat, Spot};

use crate::client::Client;
use crate::game::commands::Command;
use crate::game::gold::Purse;
use crate::game::health::Health;
use crate::game::scores::Scoreboard;
use crate::game::zombies::ZOMBIE;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(feature = "minecraft")]
    if let [serve, port, operators @ ..] = &Vec::from_iter(std::env::args().skip(1))[..]
        && serve == "serve"
    {
        return minecraft::serve(port.parse()?, operators.to_vec()).await;
    }
    Ok(evening().await?)
}

async fn evening() -> Result<(), Error> {
    let builder = Engine::builder().generator(Dimension::OVERWORLD, Flat);
    let engine = game::install(builder).start().await?;
    let mut both = [Client::join(&engine, "alex").await?, Client::join(&engine, "sam").await?];
    both[1].player.teleport(&Dimension::OVERWORLD, Spot::surface(5000.5, 0.5))?;
    play(&engine, &mut both, 5).await?;

    let chest = BlockPos::new(10, 64, 8);
    both[0].ask(Command::ClaimLand)?;
    both[0].ask(Command::Build(chest, BlockState::vanilla("chest")?))?;
    both[0].ask(Command::Store(chest, 30))?;
    both[0].ask(Command::Pay("sam".to_owned(), 20))?;
    play(&engine, &mut both, 5).await?;
    println!("alex has put 30 gold in a chest, and paid 20 to sam, 5 km away: {:?}", purses(&both));
    assert_eq!(purses(&both), [50, 120]);

    for client in &both {
        client.ask(Command::EnterDungeon("friends".to_owned()))?;
    }
    play(&engine, &mut both, 300).await?;
    let Scoreboard(kills) = both[0].globals.get().unwrap_or_default();
    let health = both[0].sees::<Health>(both[1].player.id());
    println!(
        "in {} they have killed {kills:?}, and alex sees that sam has {health:?}",
        both[0].dimension
    );
    assert!(!kills.is_empty() && health.is_some());

    both[0].ask(Command::FinishDungeon)?;
    play(&engine, &mut both, 110).await?;
    println!(
        "the dungeon is gone, sam is in the {}, and they have {:?}",
        both[1].dimension,
        purses(&both)
    );
    assert_eq!((purses(&both), engine.dimensions().len()), ([75, 120], 3));
    engine.shutdown().await.map(drop)
}

/// Each stands its ground, and strikes at every zombie twice a second.
async fn play(engine: &Engine, clients: &mut [Client], ticks: u64) -> Result<(), Error> {
    for tick in 0..ticks {
        engine.step(1).await?;
        for client in &mut *clients {
            client.listen();
            client.walk(None)?;
            let zombies =
                client.entities.values().filter(|(it, _)| it.kind == ZOMBIE && tick % 10 == 0);
            zombies.map(|(it, _)| Command::Attack(it.id)).try_for_each(|it| client.ask(it))?;
        }
    }
    Ok(())
}

fn purses(clients: &[Client; 2]) -> [u64; 2] {
    clients.each_ref().map(|it| it.sees::<Purse>(it.player.id()).unwrap_or_default().gold)
}
