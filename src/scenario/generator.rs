//! The generators that a scenario can name.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::WantedHeight;
use crate::format::input::error::{Origin, ScenarioError};
use crate::{
    Cities, CitiesError, CityProfile, Dimension, Earth, EarthError, EarthSettings, Flat, Generator,
    Registry, Terrain,
};

/// A dimension, and what generates it.
#[derive(Clone)]
pub(crate) struct DimensionSpec {
    pub(crate) dimension: Dimension,
    /// `None` if the scenario names none. Then it is `terrain`, unless an embedder's stands in.
    pub(crate) generator: Option<GeneratorSpec>,
    pub(crate) height: WantedHeight,
}

#[derive(Clone)]
pub(crate) enum GeneratorSpec {
    Flat,
    Terrain,
    Cities(Box<CitiesSpec>),
    Earth(Box<EarthSpec>),
}

#[derive(Clone)]
pub(crate) struct EarthSpec {
    pub(super) settings: EarthSettings,
    /// Where its table begins, and where each of its values is.
    pub(super) origin: Origin,
    pub(super) origins: Vec<(&'static str, Origin)>,
}

impl EarthSpec {
    pub(super) fn refusal(&self, error: EarthError) -> ScenarioError {
        let at = self.origins.iter().find(|(key, _)| Some(*key) == error.key);
        at.map_or(&self.origin, |(_, origin)| origin).error(error.cause, error.advice)
    }
}

#[derive(Clone)]
pub(crate) struct CitiesSpec {
    pub(super) profile: CityProfile,
    pub(super) assets: Option<PathBuf>,
    /// Where its style is named.
    pub(super) origin: Origin,
}

impl DimensionSpec {
    pub(super) fn implicit(dimension: Dimension) -> Self {
        Self { dimension, generator: None, height: WantedHeight::default() }
    }

    /// The generator that it names. Making it reads and checks its files.
    pub(super) fn make(
        &self,
        seed: i64,
        registry: &Registry,
    ) -> Result<Option<Arc<dyn Generator>>, ScenarioError> {
        let Some(spec) = &self.generator else { return Ok(None) };
        Ok(Some(match spec {
            GeneratorSpec::Flat => Arc::new(Flat),
            GeneratorSpec::Terrain => Arc::new(Terrain::new(seed, &self.dimension)),
            GeneratorSpec::Cities(spec) => {
                let cities = Cities::new(
                    seed,
                    &self.dimension,
                    spec.profile.clone(),
                    spec.assets.as_deref(),
                    registry,
                );
                Arc::new(cities.map_err(|error| refusal(error, &spec.origin))?)
            }
            GeneratorSpec::Earth(spec) => {
                let earth = Earth::new(seed, &self.dimension, spec.settings.clone());
                Arc::new(earth.map_err(|error| spec.refusal(error))?)
            }
        }))
    }
}

fn refusal(error: CitiesError, origin: &Origin) -> ScenarioError {
    match error {
        CitiesError::Assets(error) => error.fault,
        other => origin.error(other.to_string(), "choose one of those"),
    }
}
