//! The protocol's guards, and clients that move and reconnect, over loopback sockets.

use std::net::SocketAddr;

use chunkloom::{
    BlockPos, Builder, ChunkPos, Detail, Engine, LodClient, LodError, LodRequest, LodServer,
    LodUpdate,
};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{NETHER, OVERWORLD, block, flat, guarded};

const ORIGIN: ChunkPos = ChunkPos::new(0, 0);

async fn serving(builder: Builder, token: Option<&str>) -> (Engine, LodServer) {
    let engine = builder.generation(|it| it.radius = 4).lod(|it| it.radius = 24);
    let engine = engine.start().await.unwrap();
    let server = engine.listen(([127, 0, 0, 1], 0).into(), token).unwrap();
    (engine, server)
}

fn request() -> LodRequest {
    LodRequest::new(OVERWORLD, ORIGIN)
}

async fn served(server: &LodServer, request: LodRequest) -> LodClient {
    let mut client = guarded(LodClient::connect(server.address(), request)).await.unwrap();
    guarded(client.until_up_to_date()).await.unwrap();
    assert_eq!((client.figures().missing, client.figures().duplicates), (0, 0));
    client
}

async fn refusal(server: &LodServer, request: LodRequest) -> String {
    match guarded(LodClient::connect(server.address(), request)).await {
        Err(LodError::Closed { code, .. }) => code,
        other => panic!("{other:?}"),
    }
}

fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_be_bytes(), body].concat()
}

fn frame(message: Value) -> Vec<u8> {
    framed(&rmp_serde::to_vec(&message).unwrap())
}

fn hello(key: &str, value: impl Into<Value>) -> Vec<u8> {
    let mut fields = json!({ "protocol": 1, "dimension": "overworld", "x": 0, "z": 0 });
    fields[key] = value.into();
    frame(json!({ "hello": fields }))
}

/// Reads to the end, and returns the fields of the last message, which must be `close`.
async fn last_word(mut socket: TcpStream) -> Value {
    let mut bytes = Vec::new();
    guarded(socket.read_to_end(&mut bytes)).await.unwrap();
    let (mut rest, mut body) = (&bytes[..], &[][..]);
    while let Some((length, after)) = rest.split_first_chunk() {
        (body, rest) = after.split_at(u32::from_be_bytes(*length) as usize);
    }
    rmp_serde::from_slice::<Value>(body).unwrap()["close"].take()
}

async fn sending(address: SocketAddr, bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(bytes).await.unwrap();
    socket
}

#[tokio::test]
async fn bad_input_closes_that_one_connection_with_a_reason() {
    let (_engine, server) = serving(flat(), None).await;
    let mut bystander = served(&server, request()).await;
    let held =
        |tiles: Value| frame(json!({ "held": { "dimension": "overworld", "tiles": tiles } }));
    let moved =
        |name: &str, x: i32| frame(json!({ "move": { "dimension": name, "x": x, "z": 0 } }));
    let nested = [&b"\x81\xa5hello\x81\xa1a"[..], &[0x91; 100_000]].concat();
    let cases = [
        (framed(b""), "malformed", "malformed"),
        (framed(b"\xc1garbage"), "malformed", "malformed"),
        (framed(&nested), "malformed", "depth"),
        (framed(&[&hello("x", 0)[4..], b"\0"].concat()), "malformed", "bytes follow"),
        (framed(&vec![0; (1 << 20) + 1]), "too_large", "1 MiB"),
        (b"GET / HTTP/1.1\r\n\r\n".to_vec(), "too_large", "1 MiB"),
        (frame(json!({ "hello": { "protocol": 2 } })), "version", "version 1"),
        (moved("overworld", 0), "malformed", "hello"),
        (hello("dimension", "moon"), "refused", "`moon`"),
        (hello("x", i32::MIN), "refused", "30000000"),
        (hello("radius", 4097), "refused", "4096"),
        (hello("held", 1 << 30), "refused", "262144"),
        ([hello("held", 1), held(json!([[200, 0, 0, 1]]))].concat(), "malformed", "level 200"),
        (
            [hello("held", 1), held(json!([[0, 0, 0, 1], [0, 1, 0, 1]]))].concat(),
            "malformed",
            "more",
        ),
        ([hello("x", 0), hello("x", 0)].concat(), "malformed", "only `move`"),
        ([hello("x", 0), moved("nether", 1_876_000)].concat(), "refused", "30000000"),
    ];
    for (bytes, code, phrase) in cases {
        let close = last_word(sending(server.address(), &bytes).await).await;
        assert_eq!(close["code"], code, "{close}");
        assert!(close["reason"].as_str().unwrap().contains(phrase), "{close}");
    }
    bystander.move_to(OVERWORLD, ChunkPos::new(100, 0)).await.unwrap();
    guarded(bystander.until_up_to_date()).await.unwrap();
}

#[tokio::test]
async fn stalled_handshakes_are_bounded_and_time_out_and_keep_nobody_out() {
    let (_engine, server) = serving(flat().lod(|it| it.max_clients = 2), None).await;
    let mut stalled = Vec::new();
    for _ in 0..131 {
        stalled.push(sending(server.address(), b"").await);
    }
    assert_eq!(last_word(stalled.remove(0)).await["code"], "busy");
    served(&server, request()).await;
    assert_eq!(last_word(stalled.pop().unwrap()).await["code"], "timeout");
}

#[tokio::test]
async fn a_token_is_needed_off_loopback_and_must_match() {
    let (engine, server) = serving(flat(), Some("sesame")).await;
    for token in [None, Some("")] {
        let refused = engine.listen(([0, 0, 0, 0], 0).into(), token);
        assert!(matches!(refused, Err(LodError::TokenNeeded(_))));
    }
    assert_eq!(refusal(&server, request()).await, "token");
    for guess in ["", "sesam", "sesamE", "sesamesesame"] {
        assert_eq!(refusal(&server, request().token(guess)).await, "token");
    }
    assert!(!format!("{:?}{server:?}", request().token("sesame")).contains("sesame"));
    served(&server, request().token("sesame")).await;
}

#[tokio::test]
async fn a_full_server_refuses_until_a_client_leaves() {
    let (_engine, server) = serving(flat().lod(|it| it.max_clients = 1), None).await;
    let first = served(&server, request()).await;
    assert_eq!(refusal(&server, request()).await, "full");
    drop(first);
    guarded(async { while LodClient::connect(server.address(), request()).await.is_err() {} })
        .await;
}

#[tokio::test]
async fn a_reconnecting_client_gets_only_what_has_changed() {
    for detail in [Detail::Tiles, Detail::Full] {
        let (_first, server) = serving(flat(), None).await;
        let mut client = served(&server, request().detail(detail)).await;
        let (engine, server) = serving(flat(), None).await;
        let (pos, gold) = (BlockPos::new(40, 63, 24), block("gold_block"));
        engine.set_block(OVERWORLD, pos, gold).unwrap();
        engine.step(2).await.unwrap();
        // Otherwise samples would stand in for a while, and differ from what it holds.
        let _other = served(&server, request().detail(detail)).await;

        guarded(client.reconnect(server.address())).await.unwrap();
        let (update, key) = (guarded(client.next()).await.unwrap(), client.tile_at(pos.x, pos.z));
        let seen = match key {
            Some(key) => {
                assert_eq!(update, LodUpdate::Tile(key));
                client.tile(key, engine.registry()).unwrap().unwrap().column(40, 24)[0].block
            }
            None => {
                assert_eq!(update, LodUpdate::Chunk(pos.chunk()));
                let full = client.chunk(pos.chunk(), engine.registry()).unwrap().unwrap();
                full.chunk().block(pos).unwrap()
            }
        };
        assert_eq!((seen, guarded(client.next()).await.unwrap()), (gold, LodUpdate::UpToDate));
        assert_eq!((client.figures().missing, client.figures().duplicates), (0, 0));
    }
}

#[tokio::test]
async fn a_client_that_moves_ends_with_what_a_new_one_gets() {
    let (engine, server) = serving(flat(), None).await;
    let tiles = |client: &LodClient| client.tiles().collect::<std::collections::BTreeSet<_>>();
    let mut remote = served(&server, request()).await;
    for (dimension, x) in [(OVERWORLD, 9), (OVERWORLD, -5000), (NETHER, -5000)] {
        let to = ChunkPos::new(x, 3);
        remote.move_to(dimension, to).await.unwrap();
        guarded(remote.until_up_to_date()).await.unwrap();
        let mut local = engine.lod_client(LodRequest::new(dimension, to)).await.unwrap();
        guarded(local.until_up_to_date()).await.unwrap();
        assert_eq!((remote.view(), tiles(&remote)), (local.view(), tiles(&local)));
        assert_eq!((remote.figures().missing, remote.figures().duplicates), (0, 0));
    }
}

#[tokio::test]
async fn clients_are_told_when_the_engine_shuts_down() {
    let (engine, server) = serving(flat(), None).await;
    let mut client = served(&server, request()).await;
    engine.shutdown().await.unwrap();
    let ending = guarded(client.next()).await;
    assert!(
        matches!(&ending, Err(LodError::Closed { code, .. }) if code == "shutdown"),
        "{ending:?}"
    );
    assert_eq!(refusal(&server, request()).await, "shutdown");
}

#[tokio::test]
async fn all_who_connect_at_once_are_admitted() {
    let (_engine, server) = serving(flat(), None).await;
    let mut sockets = Vec::new();
    for _ in 0..250 {
        sockets.push(sending(server.address(), b"").await);
    }
    for socket in &mut sockets {
        socket.write_all(&hello("radius", 0)).await.unwrap();
    }
    for socket in &mut sockets {
        let mut body = vec![0; guarded(socket.read_u32()).await.unwrap() as usize];
        socket.read_exact(&mut body).await.unwrap();
        assert!(rmp_serde::from_slice::<Value>(&body).unwrap()["view"].is_object());
    }
}
