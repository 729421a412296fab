//! A generator of your own, in an engine that is a child of your own ractor supervisor.

use chunkloom::supervision::ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use chunkloom::{
    BlockState, ChunkDraft, Clock, Dimension, Engine, GenerateError, Generator, Random, Spot,
    supervision,
};
use tokio::sync::mpsc;

const FLOOR_Y: i32 = 40;

/// A sandstone plain, with a pillar of random height in the corner of every chunk.
struct Pillars {
    floor: BlockState,
    pillar: BlockState,
}

impl Generator for Pillars {
    fn name(&self) -> &str {
        "pillars"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        draft.fill_layers(draft.height().min_y(), FLOOR_Y, self.floor);
        // Only the seed and the position go in, so the order of generation cannot show.
        let mut random = Random::new(draft.seed() as u64 ^ draft.pos().bits());
        for y in 1..=random.between(3, 20) {
            draft.set_block(draft.pos().block(0, FLOOR_Y + y, 0), self.pillar);
        }
        Ok(())
    }
}

/// The host's supervisor. It passes on how its child has ended; yours might start another.
struct Host(mpsc::Sender<Result<(), ActorProcessingErr>>);

impl Actor for Host {
    type Msg = ();
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<()>,
        event: SupervisionEvent,
        (): &mut (),
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorTerminated(..) => self.0.send(Ok(())).await?,
            SupervisionEvent::ActorFailed(_, error) => self.0.send(Err(error)).await?,
            _ => {}
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), ActorProcessingErr> {
    let (sender, mut endings) = mpsc::channel(1);
    let (host, _) = Actor::spawn(None, Host(sender), ()).await?;

    let (floor, pillar) = (BlockState::vanilla("sandstone")?, BlockState::vanilla("quartz_block")?);
    let builder = Engine::builder()
        .clock(Clock::Realtime)
        .world(|world| world.view_distance = 2)
        .generator(Dimension::OVERWORLD, Pillars { floor, pillar });
    let engine = supervision::start_linked(builder, host.get_cell()).await?;

    let player = engine.join("alex", &Dimension::OVERWORLD, Spot::surface(8.0, 8.0)).await?;
    for x in [0.5, 1600.5, -16_000.0] {
        player.teleport(&Dimension::OVERWORLD, Spot::surface(x, 0.5))?.await?;
        let look = player.tasks().run(|alex, context| {
            let below = alex.position().block().offset(0, -1, 0);
            (below, context.block(below), context.region())
        });
        let (below, block, region) = look?.await?;
        assert_eq!(block, Some(pillar), "alex has missed the pillar");
        println!("alex is on a pillar {} high at {below}, in region {region}", below.y - FLOOR_Y);
    }

    // ractor kills the children of a supervisor that stops, so the engine goes first.
    engine.shutdown().await?;
    endings.recv().await.ok_or("the host has gone")??;
    println!("the supervisor saw the engine end cleanly");
    host.stop(None);
    Ok(())
}
