//! Generates an area straight into a world folder, nearest first.
//!
//! It needs no regions and no clock. Workers generate and compress, and the calling thread
//! commits what they send through a bounded channel, so a slow disk slows them down.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use chunkloom_actors::ports::{ChunkSave, ChunkSource, Fetched, SaveBatch, Store, StoredChunk};
use chunkloom_actors::world::{Area, BatchPos};
use chunkloom_actors::{DistanceGraph, Search};
use parking_lot::Mutex;
use serde::Serialize;

use super::{Builder, Stores};
use crate::light::Light;
use crate::store::{EncodedChunk, Lighting, WorldStore};
use crate::{Chunk, ChunkPos, Dimension, Error};

/// A commit syncs twice for each region file in it, so commits grow to this size. They start
/// small, so that a run that is killed early has still saved something.
const MOST_COMMIT_BYTES: usize = 40 << 20;
const FIRST_COMMIT_BYTES: usize = 1 << 20;
/// What a chunk counts as at least: it takes a sector however small it is.
const LEAST_CHUNK_BYTES: usize = 2048;
const LONGEST_COMMIT_PERIOD: Duration = Duration::from_secs(5);
/// Enough batches for the workers to go on during a commit.
const CHANNEL_BATCHES: usize = 256;
/// A batch is lit together with the chunks around it, because light crosses borders.
const LIT_WIDTH: i32 = 6;

/// What a pre-generation did.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Pregenerated {
    pub(crate) chunks: u64,
    pub(crate) generated: u64,
    pub(crate) skipped: u64,
    pub(crate) wall_s: f64,
    pub(crate) chunks_per_s: f64,
    /// Of the whole area, so `None` if the run was stopped.
    pub(crate) digest: Option<String>,
    pub(crate) damaged: u64,
    pub(crate) syncs: u64,
    pub(crate) interrupted: bool,
}

/// What is to be generated, and how the caller follows and stops it.
pub(crate) struct Pregen<'a> {
    pub(crate) dimension: &'a Dimension,
    pub(crate) area: Area,
    /// Whether new chunks are stored with their light and heightmaps.
    pub(crate) light: bool,
    /// Hears how many chunks are done, and how many there are.
    pub(crate) progress: &'a (dyn Fn(u64, u64) + Sync),
    pub(crate) stop: &'a AtomicBool,
}

#[derive(Default)]
struct Worked {
    encoded: Vec<EncodedChunk>,
    /// The new chunks that a generator has left entities in.
    with_residents: Vec<ChunkSave>,
    skipped: u64,
    damaged: u64,
    digest: u64,
}

impl Pregen<'_> {
    /// `builder` must name a world folder.
    pub(crate) fn run(&self, builder: Builder) -> Result<Pregenerated, Error> {
        let (began, parts) = (Instant::now(), builder.parts()?);
        let Stores { all, world: Some((world, mut resumed)) } = parts.open_stores()? else {
            return Err(Error::Setup("pre-generation needs a world folder".to_owned()));
        };
        let source = parts.source(&*all, self.dimension)?;
        let chunks = DistanceGraph::default().count_missing(self.area);
        let mut report = Pregenerated { chunks, ..Pregenerated::default() };
        let (stored, (results, worked)) = (
            resumed.progress.remove(self.dimension).unwrap_or_default().chunks,
            mpsc::sync_channel(CHANNEL_BATCHES),
        );
        let batches = Mutex::new(plan(self.area, &stored));
        let committed = std::thread::scope(|scope| {
            for _ in 0..parts.options.threads {
                let (results, batches, game_time) =
                    (results.clone(), &batches, resumed.time.game_time);
                let worker =
                    move || self.work(source, game_time, || batches.lock().next(), &results);
                let spawned =
                    std::thread::Builder::new().name("pregen".into()).spawn_scoped(scope, worker);
                spawned.map_err(|error| Error::Fault(format!("cannot start a thread: {error}")))?;
            }
            drop(results);
            self.commit_all(&world, worked, &mut report)
        });
        let closed =
            world.close().map_err(|error| Error::Fault(format!("cannot close the world: {error}")));
        let digest = committed.and_then(|digest| closed.map(|()| digest))?;
        report.interrupted = report.generated + report.skipped < chunks;
        report.digest = (!report.interrupted).then(|| format!("{digest:016x}"));
        report.wall_s = began.elapsed().as_millis().max(1) as f64 / 1000.0;
        report.chunks_per_s = (report.generated as f64 / report.wall_s).round();
        report.syncs = world.syncs();
        Ok(report)
    }

    fn work(
        &self,
        source: ChunkSource<'_>,
        game_time: u64,
        next: impl Fn() -> Option<(BatchPos, u16)>,
        results: &SyncSender<Result<Worked, Error>>,
    ) {
        while let Some((batch, chunks)) = next().filter(|_| !self.stop.load(Ordering::Relaxed)) {
            if results.send(work_batch(source, game_time, batch, chunks, self.light)).is_err() {
                return;
            }
        }
    }

    /// Returns the digest of all that the workers have sent. What came before an error is saved.
    fn commit_all(
        &self,
        world: &WorldStore,
        worked: Receiver<Result<Worked, Error>>,
        report: &mut Pregenerated,
    ) -> Result<u64, Error> {
        let (mut pending, mut digest) = (Worked::default(), 0u64);
        let (mut bytes, mut limit_bytes, mut deadline) =
            (0, FIRST_COMMIT_BYTES, Instant::now() + LONGEST_COMMIT_PERIOD);
        loop {
            let end = match worked.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(Ok(new)) => {
                    bytes += new
                        .encoded
                        .iter()
                        .map(|it| it.bytes.len().max(LEAST_CHUNK_BYTES))
                        .sum::<usize>();
                    bytes +=
                        new.with_residents.iter().map(|it| it.stored.memory_bytes()).sum::<usize>();
                    report.generated += new.encoded.len() as u64;
                    report.skipped += new.skipped;
                    report.damaged += new.damaged;
                    digest = digest.wrapping_add(new.digest);
                    pending.encoded.extend(new.encoded);
                    pending.with_residents.extend(new.with_residents);
                    (self.progress)(report.generated + report.skipped, report.chunks);
                    None
                }
                Ok(Err(error)) => Some(Err(error)),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => Some(Ok(digest)),
            };
            if end.is_some() || bytes >= limit_bytes || Instant::now() >= deadline {
                let Worked { encoded, with_residents, .. } = std::mem::take(&mut pending);
                if !encoded.is_empty() {
                    let saved = world.commit(
                        &encoded,
                        &SaveBatch { chunks: with_residents, ..SaveBatch::default() },
                    );
                    saved
                        .map_err(|error| Error::Fault(format!("cannot save the world: {error}")))?;
                }
                (bytes, limit_bytes) = (0, MOST_COMMIT_BYTES.min(limit_bytes * 2));
                deadline = Instant::now() + LONGEST_COMMIT_PERIOD;
            }
            if let Some(end) = end {
                return end;
            }
        }
    }
}

/// First what is missing, nearest first. Then what was stored already, which is read for the
/// digest, and so is verified too.
fn plan(area: Area, stored: &DistanceGraph) -> impl Iterator<Item = (BatchPos, u16)> {
    let (mut missing, mut all, nothing) =
        (Search::new(area), Search::new(area), DistanceGraph::default());
    let all = std::iter::from_fn(move || all.next(&nothing));
    let present = all.map(|(batch, chunks)| (batch, chunks & stored.finished(batch)));
    std::iter::from_fn(move || missing.next(stored))
        .chain(present.filter(|(_, chunks)| *chunks != 0))
}

fn work_batch(
    source: ChunkSource<'_>,
    game_time: u64,
    batch: BatchPos,
    chunks: u16,
    is_lit: bool,
) -> Result<Worked, Error> {
    let (mut worked, mut new, dimension) = (Worked::default(), Vec::new(), source.dimension);
    for pos in batch.chunks(chunks) {
        let fetched = fetch(source, pos)?;
        worked.digest = worked.digest.wrapping_add(fetched.stored.chunk.digest(source.registry));
        worked.damaged += u64::from(fetched.damaged);
        worked.skipped += u64::from(!fetched.generated);
        new.extend(fetched.generated.then_some(fetched.stored));
    }
    let around =
        (is_lit && !new.is_empty()).then(|| surroundings(source, batch, &new)).transpose()?;
    let light =
        around.as_ref().map(|around| Light::new(around, LIT_WIDTH as usize, source.registry));
    for stored in new {
        let (pos, corner) = (stored.chunk.pos(), batch.corner().offset(-1, -1));
        let index = ((pos.z - corner.z) * LIT_WIDTH + pos.x - corner.x) as usize;
        let lighting = light.as_ref().map(|light| Lighting { light, index });
        let encoded = EncodedChunk::new(dimension, &stored, lighting, game_time, source.registry);
        worked.encoded.push(encoded.map_err(Error::Fault)?);
        if stored.has_residents() {
            let (dimension, stored) = (dimension.clone(), Arc::new(stored));
            worked.with_residents.push(ChunkSave { dimension, stored, blocks_changed: false });
        }
    }
    Ok(worked)
}

/// The batch and the ring of chunks around it, row by row. Those too far from the `new` ones to
/// light them are left empty.
fn surroundings(
    source: ChunkSource<'_>,
    batch: BatchPos,
    new: &[StoredChunk],
) -> Result<Vec<Chunk>, Error> {
    let first = batch.corner().offset(-1, -1);
    let chunk = |pos: ChunkPos| match new
        .iter()
        .map(|it| &it.chunk)
        .min_by_key(|it| it.pos().distance(pos))
    {
        Some(own) if own.pos() == pos => Ok(own.clone()),
        Some(near) if near.pos().distance(pos) == 1 => Ok(fetch(source, pos)?.stored.chunk),
        _ => Ok(Chunk::empty(pos, source.dimension.height())),
    };
    (0..LIT_WIDTH.pow(2)).map(|at| chunk(first.offset(at % LIT_WIDTH, at / LIT_WIDTH))).collect()
}

fn fetch(source: ChunkSource<'_>, pos: ChunkPos) -> Result<Fetched, Error> {
    let dimension = source.dimension;
    source
        .fetch(pos)
        .map_err(|why| Error::Fault(format!("chunk {pos} of the {dimension} failed: {why}")))
}
