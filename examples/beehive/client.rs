//! A client that knows the world only from the socket.

use std::net::SocketAddr;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::Result;

/// Waits for its view, puts down a hive, steps back, and watches the bee come.
pub(crate) async fn play(address: SocketAddr) -> Result<()> {
    let (reader, mut writer) = TcpStream::connect(address).await?.into_split();
    let mut lines = BufReader::new(reader).lines();
    let (mut chunks, mut bee, mut moves) = (0, None, 0);
    while let Some(line) = lines.next_line().await? {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["chunk", ..] => {
                chunks += 1;
                if chunks == 9 {
                    println!("client: I see {chunks} chunks, and put down a hive");
                    writer.write_all(b"hive 2 64 2\nwalk 10.5 6.5\n").await?;
                }
            }
            ["block", block, ..] => println!("client: I see {block}"),
            ["appear", "beehive:bee", id] => bee = Some(id.to_owned()),
            ["move", id, ..] if bee.as_deref() == Some(id) => moves += 1,
            ["gone", id] if bee.as_deref() == Some(id) => {
                println!("client: the bee reached me in {moves} moves");
                writer.write_all(b"quit\n").await?;
            }
            _ => {}
        }
    }
    if moves > 0 { Ok(()) } else { Err("the server hung up before a bee flew".into()) }
}
