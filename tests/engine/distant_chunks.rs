//! Whole chunks in a game's own form.

use std::collections::BTreeSet;

use chunkloom::{BlockPos, ChunkPos, Error};

use crate::horizon_support::*;
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn each_chunk_is_encoded_once_for_all_and_comes_again_only_if_it_changes() {
    let (encoded, log) = Log::pair();
    let builder = Steps::of("stone").world(8).distant_chunks(move |_, chunk, light, _| {
        let (pos, corner) = (chunk.pos(), chunk.pos().block(0, 91, 0));
        log.push(pos);
        vec![pos.x as u8, pos.z as u8, light.at(corner).unwrap().block]
    });
    let world = World::start(builder).await;
    let mut streams = [(); 2].map(|()| world.distant_chunks(OVERWORLD, ORIGIN).unwrap());
    for stream in &mut streams {
        let mut places = BTreeSet::new();
        while places.len() < 208 {
            let chunk = guarded(stream.next()).await.unwrap();
            assert!(!chunk.is_replacement() && places.insert(chunk.bytes().to_vec()));
        }
    }
    assert_eq!(encoded.all().len(), 208);

    // Its light reaches into the next batch.
    world.put(BlockPos::new(-1, 91, 32), "glowstone");
    world.ticks(1).await;
    let chunk = guarded(streams[0].next()).await.unwrap();
    assert_eq!((chunk.bytes(), chunk.is_replacement()), (&[0, 2, 14][..], true));
}

#[tokio::test]
async fn a_stream_needs_a_form_and_ends_if_there_are_too_many_clients() {
    let world = World::start(flat()).await;
    assert!(matches!(world.distant_chunks(OVERWORLD, ORIGIN), Err(Error::Setup(_))));
    let builder = flat().lod(|it| it.max_clients = 0).distant_chunks(|_, _, _, _| Vec::new());
    let world = World::start(builder).await;
    let far = ChunkPos::new(i32::MAX, 0);
    assert!(matches!(world.distant_chunks(OVERWORLD, far), Err(Error::OutOfBounds)));
    assert!(guarded(world.distant_chunks(OVERWORLD, ORIGIN).unwrap().next()).await.is_none());
}
