//! One connection: the player's feed goes out as lines of text, and commands come back.

use chunkloom::{BlockPos, Dimension, Engine, FeedEvent, Player, Registry, Spot};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::Result;
use crate::game::{HIVE, Honey};

/// All that one client may send, so that an endless line cannot fill the memory.
const MAX_INPUT_BYTES: u64 = 1 << 20;

/// Returns how much honey the player has when the client quits.
pub(crate) async fn serve(engine: &Engine, socket: TcpStream) -> Result<u32> {
    let player = engine.join("alex", &Dimension::OVERWORLD, Spot::surface(0.5, 0.5)).await?;
    let honey = converse(engine.registry(), &player, socket).await;
    // Dropping a `Player` does not end its visit.
    player.leave();
    honey
}

async fn converse(blocks: &Registry, player: &Player, mut socket: TcpStream) -> Result<u32> {
    let (reader, mut writer) = socket.split();
    let (mut commands, mut feed) =
        (BufReader::new(reader.take(MAX_INPUT_BYTES)).lines(), player.feed());
    loop {
        tokio::select! {
            Some(event) = feed.next() => writer.write_all(encode(blocks, event).as_bytes()).await?,
            command = commands.next_line() => match command?.as_deref() {
                None | Some("quit") => break,
                Some(command) => obey(blocks, player, command)?,
            },
        }
    }
    Ok(player.tasks().run(|it, _| it.data().get::<Honey>().map_or(0, |honey| honey.0))?.await?)
}

fn encode(blocks: &Registry, event: FeedEvent) -> String {
    match event {
        FeedEvent::Reset(dimension) => format!("reset {dimension}\n"),
        // A real game would send the chunk's blocks too.
        FeedEvent::ChunkEntered(chunk) => format!("chunk {}\n", chunk.pos()),
        FeedEvent::ChunkLeft(pos) => format!("unchunk {pos}\n"),
        FeedEvent::BlockChanged(pos, state) => format!("block {} {pos}\n", blocks.describe(state)),
        FeedEvent::EntityAppeared(it) => format!("appear {} {}\n", it.kind.name(), it.id),
        FeedEvent::EntityMoved(id, to) => format!("move {id} {}\n", to.block()),
        FeedEvent::EntityGone(id) => format!("gone {id}\n"),
        _ => String::new(),
    }
}

fn obey(blocks: &Registry, player: &Player, command: &str) -> Result<()> {
    match command.split(' ').collect::<Vec<_>>()[..] {
        ["walk", x, z] => player.move_to(Spot::surface(x.parse()?, z.parse()?))?,
        ["hive", x, y, z] => {
            let (pos, hive) =
                (BlockPos::new(x.parse()?, y.parse()?, z.parse()?), blocks.block(HIVE)?);
            // A task on the player runs wherever the player is by then, and reaches no further.
            player.tasks().run(move |_, context| context.set_block(pos, hive))?;
        }
        _ => return Err(format!("unknown command {command:?}").into()),
    }
    Ok(())
}
