//! Frames, on their way to a server and to a client, over loopback.

use std::net::SocketAddr;

use chunkloom::{ChunkPos, Dimension, Engine, LodClient, LodRequest, LodServer, Registry};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::mutate::{binary, pick};
use crate::{fuzz, runtime};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_be_bytes(), body].concat()
}

fn packed(message: &Value) -> Vec<u8> {
    rmp_serde::to_vec_named(message).unwrap()
}

fn hello(detail: &str, held: u32) -> Vec<u8> {
    let (dimension, radius) = ("overworld", 2);
    packed(
        &json!({ "hello": { "protocol": 1, "dimension": dimension, "x": 1, "z": 1, "radius": radius, "detail": detail, "held": held } }),
    )
}

async fn serve() -> (Engine, LodServer) {
    let engine = Engine::builder().threads(1).generation(|it| it.radius = 2).start().await.unwrap();
    let server = engine.listen(([127, 0, 0, 1], 0).into(), None).unwrap();
    (engine, server)
}

async fn next_body(socket: &mut TcpStream) -> Option<Vec<u8>> {
    let mut body = vec![0; socket.read_u32().await.ok()? as usize];
    socket.read_exact(&mut body).await.ok().map(|_| body)
}

fn is(body: &[u8], kind: &str) -> bool {
    body.get(2..).is_some_and(|rest| rest.starts_with(kind.as_bytes()))
}

/// Closing it leaves no port waiting, of which there are too few for a long run.
async fn connect(address: SocketAddr) -> TcpStream {
    let socket = TcpStream::connect(address).await.unwrap();
    socket.set_zero_linger().map(|()| socket).unwrap()
}

#[test]
fn frames_to_a_server() {
    let runtime = runtime();
    let (engine, server) = runtime.block_on(serve());
    let valid = [
        hello("tiles", 2),
        packed(
            &json!({ "held": { "dimension": "overworld", "tiles": [[1, 70_000, -70_000, 5]], "chunks": [[1, 2, 3]] } }),
        ),
        packed(&json!({ "move": { "dimension": "nether", "x": 1_000_000, "z": -1_000_000 } })),
    ];
    fuzz("frames to a server", 300, |random| {
        let (mut frames, at) =
            (valid.each_ref().map(|body| framed(body)), random.below(3) as usize);
        frames[at] = if random.chance(0.1) {
            binary(&frames[at], random)
        } else {
            framed(&binary(&valid[at], random))
        };
        runtime.block_on(async {
            let mut socket = connect(server.address()).await;
            socket.write_all(&frames.concat()).await.and(socket.shutdown().await).ok();
            let mut is_refused = false;
            while let Some(body) = next_body(&mut socket).await {
                is_refused |= is(&body, "close");
            }
            !is_refused
        })
    });
    runtime.block_on(engine.shutdown()).unwrap();
}

#[tokio::test]
async fn a_client_refuses_a_frame_just_past_the_limit_without_waiting_for_it() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let serve = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.write_u32((4 << 20) + 1).await.map(|()| socket).unwrap()
    };
    let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(0, 0));
    let (_socket, client) =
        tokio::join!(serve, LodClient::connect(listener.local_addr().unwrap(), request));
    assert!(client.err().unwrap().to_string().contains("4 MiB"));
}

#[test]
fn frames_to_a_client() {
    let runtime = runtime();
    let record = |detail| {
        runtime.block_on(async {
            let (_engine, server) = serve().await;
            let (mut socket, mut bodies) = (connect(server.address()).await, Vec::<Vec<u8>>::new());
            socket.write_all(&framed(&hello(detail, 0))).await.unwrap();
            while !bodies.last().is_some_and(|body| is(body, "up_to_date")) {
                bodies.push(next_body(&mut socket).await.unwrap());
            }
            bodies
        })
    };
    let (streams, listener) = (
        ["tiles", "full"].map(record),
        runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap(),
    );
    let forget = packed(
        &json!({ "forget": { "dimension": "overworld", "tiles": [[0, 0, 0]], "chunks": [[1, 1]] } }),
    );
    fuzz("frames to a client", 500, |random| {
        let stream = pick(&streams, random);
        let mut bodies =
            [&stream[0], pick(stream, random), &forget, &stream[stream.len() - 1]].map(Vec::clone);
        let body = &mut bodies[*pick(&[0, 1, 1, 1, 1, 2], random)];
        // A piece's data comes last, after the three bytes that give its length.
        *body = match body.windows(4).position(|it| it == ZSTD_MAGIC).filter(|_| random.chance(0.9))
        {
            Some(at) if body[at - 3] == 0xc5 => {
                let data =
                    zstd::encode_all(&*binary(&zstd::decode_all(&body[at..]).unwrap(), random), 1)
                        .unwrap();
                [&body[..at - 3], &[0xc6], &framed(&data)].concat()
            }
            _ => binary(body, random),
        };
        let serve = async {
            let (mut socket, _) = listener.accept().await.unwrap();
            socket.set_zero_linger().unwrap();
            socket
                .write_all(&bodies.map(|body| framed(&body)).concat())
                .await
                .and(socket.shutdown().await)
                .ok();
            socket.read_to_end(&mut Vec::new()).await.ok();
        };
        let read = async {
            let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(1, 1));
            let mut client =
                LodClient::connect(listener.local_addr().unwrap(), request).await.ok()?;
            while !client.is_up_to_date() {
                client.next().await.ok()?;
            }
            let registry = Registry::default();
            let has_tiles = client.tiles().all(|key| client.tile(key, &registry).is_ok());
            let has_chunks = client.chunks().all(|pos| client.chunk(pos, &registry).is_ok());
            (has_tiles && has_chunks).then(|| client.figures())
        };
        runtime.block_on(async { tokio::join!(serve, read).1.is_some() })
    });
}
