//! The generator of each dimension.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;

use super::FeatureGenerator;
use crate::model::DimensionId;

/// Only the global actor changes it.
pub(crate) struct Generators(RwLock<BTreeMap<DimensionId, Arc<FeatureGenerator>>>);

impl Generators {
    pub(crate) fn new(fixed: Vec<Arc<FeatureGenerator>>) -> Self {
        Self(RwLock::new((0..).map(DimensionId).zip(fixed).collect()))
    }

    pub(crate) fn get(&self, id: DimensionId) -> Result<Arc<FeatureGenerator>, String> {
        self.0.read().get(&id).cloned().ok_or_else(|| "its dimension has been removed".to_owned())
    }

    pub(crate) fn all(&self) -> Vec<(DimensionId, Arc<FeatureGenerator>)> {
        self.0.read().iter().map(|(id, generator)| (*id, generator.clone())).collect()
    }

    pub(crate) fn insert(&self, id: DimensionId, generator: FeatureGenerator) {
        self.0.write().insert(id, Arc::new(generator));
    }

    /// Returns it, so that the game's `Drop` runs with no lock held.
    pub(crate) fn remove(&self, id: DimensionId) -> Option<Arc<FeatureGenerator>> {
        self.0.write().remove(&id)
    }
}
