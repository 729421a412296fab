//! Cities as they travel to a worker: with their assets, so that it needs no files.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::assets::Files;
use super::{Cities, CitiesError, CityProfile, Version};
use crate::{Dimension, Registry};

#[derive(Serialize, Deserialize)]
pub(crate) struct CitiesRecipe {
    seed: i64,
    #[serde(default)]
    version: Version,
    dimension: Dimension,
    profile: String,
    style: String,
    numbers: Vec<(String, f64)>,
    files: Arc<Files>,
}

impl CitiesRecipe {
    pub(super) fn of(cities: &Cities) -> Self {
        let planner = cities.planner();
        let world = &planner.world;
        let profile = &planner.world.profile;
        // A worker of version 1 refuses the later numbers, and so helps only where it can.
        let is_used = |(key, _): &(&str, f64)| {
            !world.is_version_1() || !CityProfile::LATER_KEYS.contains(key)
        };
        let numbers = profile
            .numbers()
            .into_iter()
            .filter(is_used)
            .map(|(key, value)| (key.to_owned(), value));
        Self {
            seed: world.seed,
            version: world.version,
            dimension: world.dimension.clone(),
            profile: CityProfile::NAMES[profile.kind as usize].to_owned(),
            style: profile.style.clone(),
            numbers: numbers.collect(),
            files: planner.assets.files.clone(),
        }
    }

    pub(in crate::worldgen) fn build(self, registry: &Registry) -> Result<Cities, CitiesError> {
        let named = CityProfile::named(&self.profile)?.with_style(self.style);
        let profile =
            self.numbers.iter().try_fold(named, |it, (key, value)| it.with(key, *value))?;
        Cities::with_files(
            (self.seed, self.version),
            &self.dimension,
            profile,
            &self.files,
            None,
            registry,
        )
    }
}
