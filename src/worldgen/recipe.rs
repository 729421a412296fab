//! All that another machine needs to make one of the built-in generators.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cities::CitiesRecipe;
use super::earth::EarthRecipe;
use super::{Flat, Terrain};
use crate::{Dimension, GenerateError, Generator, Registry};

#[derive(Serialize, Deserialize)]
pub(crate) enum Recipe {
    Flat,
    Terrain { seed: i64, dimension: Dimension },
    Cities(CitiesRecipe),
    Earth(EarthRecipe),
}

impl Recipe {
    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        rmp_serde::to_vec_named(self).ok()
    }

    /// `bytes` may come from anyone. Elevation files are looked for in `data`, if it is given.
    pub(crate) fn build(
        bytes: &[u8],
        data: Option<&Path>,
        registry: &Registry,
    ) -> Result<Arc<dyn Generator>, GenerateError> {
        Ok(match crate::format::msgpack::parse(bytes)? {
            Self::Flat => Arc::new(Flat),
            Self::Terrain { seed, dimension } => Arc::new(Terrain::new(seed, &dimension)),
            Self::Cities(recipe) => Arc::new(recipe.build(registry)?),
            Self::Earth(recipe) => Arc::new(recipe.build(data)?),
        })
    }
}

/// `path` as it is found from any working directory.
pub(super) fn whole_path(path: &Path) -> Option<String> {
    path.canonicalize().ok()?.into_os_string().into_string().ok()
}
