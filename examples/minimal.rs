//! The smallest embedding: a player joins, sand falls, and the engine shuts down.

use chunkloom::{BlockState, Dimension, Engine, Rule, Spot};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let builder = Engine::builder().seed(7).rules(Rule::ALL);
    let engine = builder.world(|world| world.view_distance = 3).start().await?;
    let overworld = Dimension::OVERWORLD;

    // Requests take effect in the next tick, and on the lockstep clock we run the ticks.
    let player = engine.join("alex", &overworld, Spot::surface(0.5, 0.5)).await?;
    let feet = player.tasks().run(|alex, _| alex.position().block())?;
    engine.step(1).await?;
    let feet = feet.await?;
    println!("alex stands at {feet}");

    let (sand, high_up) = (BlockState::vanilla("sand")?, feet.offset(0, 20, 0));
    engine.set_block(&overworld, high_up, sand)?;
    engine.step(40).await?;
    let chunk = engine.chunk(&overworld, feet.chunk()).await?;
    let (y, top) = chunk.top_block(feet.x, feet.z).ok_or("the column is empty")?;
    assert!(top == sand && y < high_up.y, "the sand has not fallen");
    println!("sand fell from y={} to y={y}", high_up.y);

    let summary = engine.shutdown().await?;
    let counts = summary.statistics;
    println!(
        "{} ticks, {} chunks, {} mobs",
        summary.game_time, counts.chunks_peak, counts.entities
    );
    Ok(())
}
