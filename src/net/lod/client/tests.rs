use std::time::{Duration, Instant};

use chunkloom_actors::model::view::{self, PieceKey};
use proptest::prelude::*;

use super::Replica;
use crate::net::lod::message::{self, PROTOCOL, ToClient};
use crate::{ChunkPos, Detail, Dimension, LodError, LodUpdate, TileKey, View};

const HOME: Dimension = Dimension::OVERWORLD;

/// A replica, on a clock that takes a second for each message.
struct Fed(Replica, Instant);

impl Fed {
    fn looking(radius: u32, detail: Detail) -> (Self, View) {
        let now = Instant::now();
        let center = ChunkPos::new(-7, 3);
        let mut fed = Self(Replica::new(false, now), now);
        let view = view::view_of(HOME, center, radius, detail);
        fed.look(&view).unwrap();
        (fed, view)
    }

    fn feed(&mut self, message: &ToClient<'_>) -> Result<LodUpdate, LodError> {
        self.1 += Duration::from_secs(1);
        self.0.apply_frame(&message::frame(message), self.1)
    }

    fn look(&mut self, view: &View) -> Result<LodUpdate, LodError> {
        let View { dimension, center: ChunkPos { x, z }, radius, detail, .. } = view.clone();
        self.feed(&ToClient::View { protocol: PROTOCOL, dimension, x, z, radius, detail })
    }

    fn tile(
        &mut self,
        TileKey { level, x, z }: TileKey,
        version: u64,
    ) -> Result<LodUpdate, LodError> {
        self.feed(&ToClient::Tile { dimension: HOME, level, x, z, version, data: &[] })
    }

    fn forget(&mut self, TileKey { level, x, z }: TileKey) {
        let tiles = vec![(level, x, z)];
        let chunks = Vec::new();
        self.feed(&ToClient::Forget { dimension: HOME, tiles, chunks }).unwrap();
    }
}

#[test]
fn the_horizon_is_covered_by_its_last_tile_and_not_before() {
    let (mut fed, view) = Fed::looking(64, Detail::Tiles);
    assert_eq!(fed.0.figures().missing, 12_752);
    let tiles = view.tiles();
    fed.tile(tiles[0], 1).unwrap();
    fed.forget(tiles[0]);
    for tile in tiles.iter().rev() {
        let figures = fed.0.figures();
        assert!(figures.missing > 0 && figures.horizon.is_none());
        fed.tile(*tile, 1).unwrap();
    }
    let figures = fed.0.figures();
    assert_eq!(
        (figures.missing, figures.horizon),
        (0, Some(Duration::from_secs(figures.messages)))
    );
}

#[test]
fn finer_tiles_cover_a_place_and_a_coarser_one_does_not() {
    let (mut fed, view) = Fed::looking(64, Detail::Tiles);
    let last = view
        .tiles()
        .into_iter()
        .filter(|it| it.level == 1)
        .min_by_key(|it| view.gap_squared(*it))
        .unwrap();
    for tile in view.tiles().into_iter().filter(|tile| *tile != last) {
        fed.tile(tile, 1).unwrap();
    }
    fed.tile(view::tile_of(view::batches_of(last).0, 2), 1).unwrap();
    for (child, missing) in view::children_of(last).unwrap().into_iter().zip([64, 48, 32, 16]) {
        assert_eq!(fed.0.figures().missing, missing);
        fed.tile(child, 1).unwrap();
    }
    assert!(fed.0.figures().horizon.is_some());
}

#[test]
fn full_detail_is_counted_chunk_by_chunk() {
    let (mut fed, view) = Fed::looking(0, Detail::Full);
    for (ChunkPos { x, z }, missing) in view.center.batch().chunks(u16::MAX).zip((1..=16).rev()) {
        assert_eq!((fed.0.figures().missing, fed.0.awaits_horizon()), (missing, true));
        fed.feed(&ToClient::Chunk { dimension: HOME, x, z, version: 1, data: &[] }).unwrap();
    }
    assert!(!fed.0.awaits_horizon());
}

#[test]
fn only_a_version_that_is_held_is_a_duplicate() {
    let (mut fed, view) = Fed::looking(0, Detail::Tiles);
    let tile = view.tiles()[0];
    for version in [1, 2, 2, 1] {
        fed.tile(tile, version).unwrap();
    }
    fed.forget(tile);
    fed.tile(tile, 1).unwrap();
    assert_eq!(fed.0.figures().duplicates, 1);
}

#[test]
fn a_move_keeps_the_pieces_and_another_dimension_drops_them() {
    let (mut fed, view) = Fed::looking(0, Detail::Tiles);
    let tile = view.tiles()[0];
    fed.tile(tile, 1).unwrap();
    fed.look(&view::view_of(HOME, ChunkPos::new(90, 0), view.radius, view.detail)).unwrap();
    assert!(fed.0.pieces.contains_key(&PieceKey::Tile(tile)));
    fed.look(&view::view_of(Dimension::NETHER, view.center, view.radius, view.detail)).unwrap();
    assert!(matches!(fed.tile(tile, 1), Err(LodError::Malformed(_))));
    assert!(fed.0.pieces.is_empty());
}

#[test]
fn a_servers_reason_cannot_steer_the_terminal() {
    let close = ToClient::Close { dimension: None, code: "full", reason: "\x1b[2J" };
    let error = Fed::looking(0, Detail::Tiles).0.feed(&close).unwrap_err();
    assert!(error.to_string().ends_with(r"\u{1b}[2J"), "{error}");
}

proptest! {
    #[test]
    fn no_message_makes_a_client_panic(
        (level, x, z) in (any::<u8>(), any::<i32>(), any::<i32>()),
        shift in 0..32u32,
        bytes in any::<Vec<u8>>(),
    ) {
        let (mut fed, view) = Fed::looking(8, Detail::Tiles);
        let x = x >> shift;
        let z = z >> shift;
        fed.look(&view::view_of(HOME, ChunkPos::new(x, z), view.radius, view.detail)).ok();
        fed.tile(TileKey { level: level >> (shift % 8), x, z }, 1).ok();
        fed.0.apply_frame(&bytes, fed.1).ok();
        prop_assert!(fed.0.figures().missing <= 13 * 16);
    }
}
