//! A world whose every chunk differs, and the comparison of a client's view with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chunkloom::{
    BlockPos, Builder, ChunkDraft, ChunkPos, Dimension, Engine, GenerateError, Generator,
    LodClient, LodRequest,
};

use crate::support::*;

pub(crate) const ORIGIN: ChunkPos = ChunkPos::new(0, 0);

/// One layer of its block, at a height that follows from the chunk. It has no fast path.
#[derive(Clone)]
pub(crate) struct Steps {
    pub(crate) block: &'static str,
    pub(crate) version: u32,
    pub(crate) fails_at: Option<ChunkPos>,
    calls: Arc<AtomicU64>,
}

impl Steps {
    pub(crate) fn of(block: &'static str) -> Self {
        Self { block, version: 1, fails_at: None, calls: Arc::default() }
    }

    /// How many chunks it has made since the last call.
    pub(crate) fn take_calls(&self) -> u64 {
        self.calls.swap(0, Ordering::Relaxed)
    }

    /// An engine with this as its overworld, which generates out to `radius`.
    pub(crate) fn world(&self, radius: u32) -> Builder {
        let builder = flat().generator(Dimension::OVERWORLD, self.clone());
        builder.generation(|generation| generation.radius = radius)
    }
}

impl Generator for Steps {
    fn name(&self) -> &str {
        "steps"
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        if self.fails_at == Some(draft.pos()) {
            return Err("this chunk always fails".into());
        }
        let y = 1 + (draft.pos().x * 7 + draft.pos().z * 13).rem_euclid(31);
        draft.fill_layers(y, y, block(self.block));
        Ok(())
    }
}

pub(crate) async fn client_at(engine: &Engine, center: ChunkPos) -> LodClient {
    engine.lod_client(LodRequest::new(OVERWORLD, center)).await.unwrap()
}

/// Reads until the engine has nothing more to do or to send.
pub(crate) async fn catch_up(engine: &Engine, client: &mut LodClient) {
    let read = async {
        loop {
            client.next().await.unwrap();
        }
    };
    tokio::select! {
        settled = guarded(engine.horizon_settled()) => settled.unwrap(),
        () = read => {}
    }
    assert!(client.is_up_to_date());
}

/// Every chunk within `radius` of the view's centre is in a tile, which has the highest top block
/// of the blocks that each of its columns stands for.
pub(crate) async fn assert_shows_the_world(engine: &Engine, client: &LodClient, radius: i32) {
    let (view, figures) = (client.view().unwrap(), client.figures());
    assert_eq!((figures.missing, figures.duplicates), (0, 0));
    let mut tiles = std::collections::HashMap::new();
    let square = view.center.offset(-radius, -radius).up_to(view.center.offset(radius, radius));
    for pos in square.filter(|pos| {
        (pos.x - view.center.x).pow(2) + (pos.z - view.center.z).pow(2)
            <= (radius - 5).max(0).pow(2)
    }) {
        let BlockPos { x, z, .. } = pos.block(0, 0, 0);
        let key = client.tile_at(x, z).unwrap_or_else(|| panic!("a hole at chunk {pos}"));
        let tile = tiles
            .entry(key)
            .or_insert_with(|| client.tile(key, engine.registry()).unwrap().unwrap());
        let (chunk, width) = (engine.chunk(&view.dimension, pos).await.unwrap(), 1 << key.level);
        let tops = (0..width * width).filter_map(|n| chunk.top_block(x + n % width, z + n / width));
        let [column_x, column_z] = [x, z].map(|axis| (axis >> key.level).rem_euclid(64) as usize);
        let shown = tile.column(column_x, column_z).first().map(|run| (run.top, run.block));
        assert_eq!(shown, tops.max_by_key(|(y, _)| *y), "chunk {pos}, in {key:?}");
    }
}
