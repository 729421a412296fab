//! What a generation thread does with a job. All of it blocks.

use std::sync::Arc;

use crate::model::{Chunk, ChunkPos, DimensionId, guarded};
use crate::ports::{self, Generator, StoredChunk};
use crate::sim::chunks::{ChunkNotes, LoadRequest};
use crate::sim::game::Env;
use crate::sim::protocol::{
    BackgroundMessage, Form, Gather, GeneratedBatch, LodMessage, Message, Purpose, UrgentResult,
};
use crate::sim::sources::Sources;
use crate::sim::tick::Runner;
use crate::telemetry::Telemetry;

pub(crate) struct Jobs {
    pub(crate) sources: Arc<Sources>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) env: Arc<Env>,
}

/// A square of chunks.
#[derive(Default)]
struct Completed {
    chunks: Vec<Chunk>,
    /// Those of them that had to be generated.
    generated: Vec<StoredChunk>,
    damaged: u64,
}

impl Jobs {
    /// Reads or generates one chunk.
    fn fetch(
        &self,
        id: DimensionId,
        pos: ChunkPos,
        runner: &dyn Runner,
    ) -> Result<ports::Fetched, String> {
        let began = runner.now();
        let (fetched, generator) = self.sources.fetch(id, pos)?;
        if fetched.generated {
            let took = runner.now() - began;
            self.telemetry.record_generation(generator.name(), took);
        }
        Ok(fetched)
    }

    pub(super) fn urgent(&self, requests: Vec<LoadRequest>, runner: &dyn Runner) -> UrgentResult {
        let _span = tracing::debug_span!("batch", chunks = requests.len()).entered();
        let mut all = UrgentResult::default();
        for request in requests.into_iter().filter(LoadRequest::is_wanted) {
            match self.fetch(request.dimension, request.pos, runner) {
                Ok(ports::Fetched { mut stored, generated, from_disk, damaged }) => {
                    all.generated += u64::from(generated);
                    all.from_disk += u64::from(from_disk);
                    all.damaged += u64::from(damaged);
                    // Here they cost no tick its time, and the chunk is not packed yet.
                    let notes = ChunkNotes {
                        digest: self
                            .env
                            .digest
                            .then(|| stored.chunk.digest(&self.sources.registry)),
                        random_ticks: Some(self.env.game.survey_random_ticks(&stored.chunk)),
                    };
                    stored.chunk.pack();
                    all.deliveries.extend(request.answer(stored, notes, generated));
                }
                Err(reason) => all.failures.push((request, reason)),
            }
        }
        all
    }

    /// Reads or generates what `gather` lacks, and makes of it what it was gathered for.
    pub(super) fn finish_gather(&self, gather: Gather, runner: &dyn Runner) -> Message {
        if let Purpose::FullDetail(key, wanted) = &gather.purpose
            && !wanted.is_still(runner.now())
        {
            return LodMessage::Cancelled(*key).into();
        }
        let (dimension, batch) = gather.purpose.batch();
        let _span = tracing::debug_span!("background batch", x = batch.x, z = batch.z).entered();
        let format = &self.sources.format;
        let completed = self.complete(dimension, gather.chunks, runner);
        match gather.purpose {
            Purpose::Batch(attempt) => {
                let made = completed.and_then(|Completed { chunks, generated, damaged }| {
                    let tile = guarded(|| format.reduce(batch, &chunks))?.into();
                    let has_unsaved_edits = gather.has_unsaved_edits;
                    Ok(Box::new(GeneratedBatch {
                        tile,
                        generated,
                        remote: None,
                        damaged,
                        has_unsaved_edits,
                    }))
                });
                BackgroundMessage::Made(attempt, made).into()
            }
            Purpose::FullDetail(key, _) => {
                let name = &self.sources.dimensions.name(dimension);
                let encode = |around: &[Chunk]| match key.form {
                    Form::OwnChunks => Ok(format.own_chunks(name, around)),
                    _ => format.chunks(name, around),
                };
                let pieces = completed.and_then(|it| guarded(|| encode(&it.chunks))?);
                LodMessage::Built(key, pieces).into()
            }
        }
    }

    fn complete(
        &self,
        dimension: DimensionId,
        found: Vec<(ChunkPos, Option<Chunk>)>,
        runner: &dyn Runner,
    ) -> Result<Completed, String> {
        let mut all = Completed::default();
        for (pos, chunk) in found {
            if let Some(chunk) = chunk {
                all.chunks.push(chunk);
                continue;
            }
            let fetched = self.fetch(dimension, pos, runner);
            let fetched = fetched.map_err(|reason| format!("chunk {pos}: {reason}"))?;
            all.damaged += u64::from(fetched.damaged);
            all.chunks.push(fetched.stored.chunk.clone());
            all.generated.extend(fetched.generated.then_some(fetched.stored));
        }
        Ok(all)
    }
}
