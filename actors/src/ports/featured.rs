//! A generator with its features, as the engine runs it.

use std::sync::Arc;

use parking_lot::{RwLock, RwLockWriteGuard};

use super::feature::{Surroundings, Write};
use super::{
    Cache, ChunkDraft, FastPath, Feature, FeatureContext, GenerateError, Generator, Occupancy,
    PlanStore, Reload, Site, StoredChunk, TileDraft,
};
use crate::model::hash::{self, Random};
use crate::model::{
    CacheLimits, Chunk, ChunkPos, Contained, Dimension, HeightRange, Registry, guarded,
};

/// A [`Generator`] whose chunks are another's base, with the writes of the features around them.
pub struct FeatureGenerator {
    generator: Contained<Arc<dyn Generator>>,
    /// These are asked once, so that no actor calls the generator.
    name: String,
    fast_path: FastPath,
    features: Vec<Contained<Arc<dyn Feature>>>,
    salt: u64,
    height: HeightRange,
    bases: Cache<ChunkPos, Result<Arc<StoredChunk>, String>>,
    writes: Cache<ChunkPos, Result<Arc<[Write]>, String>>,
    /// Every chunk and tile shares it, so that holding it alone waits for them and stops them.
    gate: RwLock<()>,
}

/// While this lives, a [`FeatureGenerator`] makes nothing.
pub struct GenerationPause<'a>(
    &'a FeatureGenerator,
    #[expect(dead_code, reason = "a guard")] RwLockWriteGuard<'a, ()>,
);

impl GenerationPause<'_> {
    /// Empties the caches of every stage.
    pub fn clear_caches(&self) {
        self.0.generator.clear_caches();
        self.0.bases.clear();
        self.0.writes.clear();
    }
}

impl FeatureGenerator {
    /// `added` run after the generator's own features.
    pub fn new(
        generator: Arc<dyn Generator>,
        dimension: &Dimension,
        added: Vec<Arc<dyn Feature>>,
        limits: CacheLimits,
    ) -> Self {
        Self {
            features: generator.features().into_iter().chain(added).map(Contained::new).collect(),
            name: generator.name().to_owned(),
            fast_path: generator.fast_path(),
            generator: Contained::new(generator),
            salt: hash::of_bytes(dimension.name().as_bytes()),
            height: dimension.height(),
            bases: Cache::new("bases", limits),
            writes: Cache::new("feature_writes", limits),
            gate: RwLock::new(()),
        }
    }

    /// For a dimension that has another height than its usual one.
    #[must_use]
    pub fn with_height(self, height: HeightRange) -> Self {
        Self { height, ..self }
    }

    /// The heights at which its dimension has blocks.
    pub fn height(&self) -> HeightRange {
        self.height
    }

    /// In the order in which they run.
    pub fn feature_names(&self) -> Vec<String> {
        self.features.iter().map(|feature| feature.name().to_owned()).collect()
    }

    /// Waits for the chunks and tiles in progress, and holds new ones back.
    pub fn pause(&self) -> GenerationPause<'_> {
        GenerationPause(self, self.gate.write())
    }

    /// What the local features write from `origin`, or what all the others do.
    fn writes_of(
        &self,
        origin: ChunkPos,
        is_local: bool,
        call: &mut Call<'_, '_>,
    ) -> Result<Arc<[Write]>, String> {
        let (height, registry) = (call.draft.height(), call.draft.registry());
        let place =
            [self.salt, origin.bits()].into_iter().fold(call.draft.seed() as u64, hash::combine);
        let mut writes = Vec::new();
        for feature in self.features.iter().filter(|it| it.is_local() == is_local) {
            let random =
                Random::new(hash::combine(place, hash::of_bytes(feature.name().as_bytes())));
            let (surroundings, writes) = (&mut *call, &mut writes);
            let mut context = FeatureContext {
                origin,
                height,
                random,
                registry,
                surroundings,
                writes,
                failure: None,
            };
            let failure = match guarded(|| feature.place(&mut context)) {
                Ok(placed) => {
                    context.failure.or(placed.err().map(|error| format!("failed: {error}")))
                }
                Err(panic) => Some(format!("panicked: {panic}")),
            };
            if let Some(failure) = failure {
                return Err(format!(
                    "the feature {:?}, at chunk {origin}, {failure}",
                    feature.name()
                ));
            }
        }
        Ok(writes.into())
    }
}

/// Makes those of `writes` that fall in `chunk`.
fn apply(writes: &[Write], chunk: &mut Chunk) {
    for write in writes {
        if chunk.block(write.pos).is_some_and(|old| old.is_air() || !write.only_in_air) {
            chunk.set_block(write.pos, write.state);
            if let Some(entity) = write.entity.as_deref() {
                chunk.set_block_entity(write.pos, entity.clone());
            }
        }
    }
}

/// The making of one chunk. It keeps the bases that it has used, whatever the cache drops.
struct Call<'a, 'b> {
    featured: &'a FeatureGenerator,
    draft: &'a mut ChunkDraft<'b>,
    bases: Vec<Arc<StoredChunk>>,
}

impl Call<'_, '_> {
    fn stored(&mut self, pos: ChunkPos) -> Result<&StoredChunk, String> {
        let index = self.bases.iter().position(|base| base.chunk.pos() == pos);
        if index.is_none() {
            let FeatureGenerator { generator, bases, .. } = self.featured;
            let build =
                || self.draft.nested(&***generator, pos).map(Arc::new).map_err(|it| it.to_string());
            self.bases.push(bases.get(pos, build).inspect_err(|_| bases.forget(&pos))?);
        }
        Ok(&self.bases[index.unwrap_or(self.bases.len() - 1)])
    }
}

impl Surroundings for Call<'_, '_> {
    fn base(&mut self, pos: ChunkPos) -> Result<&Chunk, String> {
        let stored = self.stored(pos);
        stored
            .map(|it| &it.chunk)
            .map_err(|reason| format!("needed chunk {pos}, which failed: {reason}"))
    }

    fn site(&self, pos: ChunkPos) -> Site {
        self.featured.generator.site(pos)
    }
}

impl Generator for FeatureGenerator {
    fn name(&self) -> &str {
        &self.name
    }

    fn version(&self) -> u32 {
        self.generator.version()
    }

    fn settings(&self) -> String {
        self.generator.settings()
    }

    fn fast_path(&self) -> FastPath {
        self.fast_path
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        let _open = self.gate.read();
        self.generator.sample(draft)
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        let _open = self.gate.read();
        if self.features.is_empty() {
            return self.generator.base(draft);
        }
        let (own, mut call) = (draft.pos(), Call { featured: self, draft, bases: Vec::new() });
        let mut stored = call.stored(own)?.clone();
        apply(&self.writes_of(own, true, &mut call)?, &mut stored.chunk);
        for origin in own.offset(-1, -1).up_to(own.offset(1, 1)) {
            let writes = self.writes.get(origin, || self.writes_of(origin, false, &mut call));
            apply(&writes.inspect_err(|_| self.writes.forget(&origin))?, &mut stored.chunk);
        }
        draft.replace(stored);
        Ok(())
    }

    fn site(&self, pos: ChunkPos) -> Site {
        let _open = self.gate.read();
        self.generator.site(pos)
    }

    fn assets(&self) -> Option<String> {
        self.generator.assets()
    }

    fn reload(&self, registry: &Registry) -> Result<Option<Reload<'_>>, GenerateError> {
        self.generator.reload(registry)
    }

    fn clear_caches(&self) {
        self.pause().clear_caches();
    }

    fn caches(&self) -> Vec<Occupancy> {
        let own = [self.bases.occupancy(), self.writes.occupancy()];
        own.into_iter()
            .filter(|_| !self.features.is_empty())
            .chain(guarded(|| self.generator.caches()).unwrap_or_default())
            .collect()
    }

    fn recipe(&self) -> Option<Vec<u8>> {
        self.generator.recipe()
    }

    fn source_keys(&self) -> Vec<(&'static str, String)> {
        self.generator.source_keys()
    }

    fn data_hash(&self) -> Result<u64, GenerateError> {
        self.generator.data_hash()
    }

    fn attach(&self, plans: Arc<dyn PlanStore>) {
        self.generator.attach(plans);
    }
}
