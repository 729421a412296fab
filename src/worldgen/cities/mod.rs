//! The `cities` generator. `layout` plans with no blocks, and `draw` turns the plans into one chunk.

pub(crate) mod assets;
mod compass;
mod draw;
mod fixed_blocks;
mod landscape;
mod layout;
mod preview;
mod profile;
mod recipe;
mod seeds;
mod settle;
#[cfg(test)]
mod tests;
mod version;
mod vines;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use chunkloom_actors::ports::{Occupancy, PlanStore};
use parking_lot::RwLock;

pub use self::assets::AssetError;
use self::assets::{Assets, Files};
use self::landscape::{Landscape, Spheres};
use self::layout::{LocalPlans, Planner, Structure};
use self::profile::Decay;
pub use self::profile::{CityProfile, ProfileError};
pub(super) use self::recipe::CitiesRecipe;
use self::seeds::Seeds;
use self::settle::Borders;
use self::version::Version;
use self::vines::Vines;
use super::fields::{Field, salted};
use crate::{
    BlockPos, ChunkDraft, ChunkPos, Dimension, FastPath, Feature, GenerateError, Generator,
    HeightRange, Registry, Reload, Site, TileDraft,
};

/// Ruined cities, with highways, railways and scattered buildings between them.
///
/// ```
/// use chunkloom::{Cities, CityProfile, Dimension, Engine};
///
/// let (builder, dimension) = (Engine::builder().seed(7), Dimension::OVERWORLD);
/// let profile = CityProfile::named("floating")?.with("max_floors", 12.0)?;
/// let cities = Cities::new(7, &dimension, profile, None, builder.registry())?;
/// let builder = builder.generator(dimension, cities);
/// # Ok::<(), chunkloom::CitiesError>(())
/// ```
pub struct Cities {
    folder: Option<PathBuf>,
    planner: RwLock<Arc<Planner>>,
}

/// Why [`Cities`] cannot be made, or its assets reloaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CitiesError {
    /// The profile's numbers do not fit together, or its style is not among the assets.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// An asset is not valid.
    #[error(transparent)]
    Assets(#[from] AssetError),
}

/// What no reload changes. It belongs to one generator, so no world can leak into another.
struct World {
    seed: i64,
    version: Version,
    profile: CityProfile,
    decay: Decay,
    dimension: Dimension,
    height: HeightRange,
    seeds: Seeds,
    landscape: Landscape,
    spheres: Spheres,
    ruins: Field,
    rubble: Field,
    leaves: Field,
    plan_store: OnceLock<Arc<dyn PlanStore>>,
}

impl World {
    fn is_version_1(&self) -> bool {
        self.version == Version::One
    }

    /// The highest block that is left of a structure, in the column of `at`.
    fn ruin_top(&self, structure: &Structure, at: BlockPos) -> i32 {
        let ragged = |y: i32| y + (3.5 * self.ruins.at(at.x.into(), at.z.into())) as i32;
        structure.crumbles_at.map_or(i32::MAX, |y| ragged(y).max(structure.y))
    }
}

impl Cities {
    /// The cities of `dimension` in the world with this `seed`. The files in the folder `assets`
    /// add to the built-in ones or take their place, and may use any block of `registry`.
    ///
    /// # Errors
    /// If the profile or an asset is not valid.
    pub fn new(
        seed: i64,
        dimension: &Dimension,
        profile: CityProfile,
        assets: Option<&Path>,
        registry: &Registry,
    ) -> Result<Self, CitiesError> {
        Self::with_files(
            (seed, Version::LATEST),
            dimension,
            profile,
            &read(assets)?,
            assets,
            registry,
        )
    }

    fn with_files(
        (seed, version): (i64, Version),
        dimension: &Dimension,
        profile: CityProfile,
        files: &Files,
        folder: Option<&Path>,
        registry: &Registry,
    ) -> Result<Self, CitiesError> {
        profile.validate()?;
        settle::prepare();
        let seeds = Seeds(salted(seed as u64, dimension.name()));
        let field = |name, width| Field::new(salted(seeds.0, name), width, 2, 0.5);
        let world = Arc::new(World {
            landscape: Landscape::new(&profile, seeds),
            spheres: Spheres::new(&profile, seeds),
            dimension: dimension.clone(),
            height: dimension.height(),
            ruins: field("ruins", 11.0),
            rubble: field("rubble", 9.0),
            leaves: field("leaves", 8.0),
            plan_store: OnceLock::new(),
            decay: profile.decay(),
            seed,
            version,
            profile,
            seeds,
        });
        let planner = RwLock::new(plan(world, files, folder, registry)?);
        Ok(Self { folder: folder.map(Path::to_owned), planner })
    }

    /// A call keeps the one that it began with, whatever is reloaded meanwhile.
    fn planner(&self) -> Arc<Planner> {
        self.planner.read().clone()
    }
}

fn read(folder: Option<&Path>) -> Result<Files, AssetError> {
    folder.map_or_else(|| Ok(Files::new()), assets::read_folder)
}

fn plan(
    world: Arc<World>,
    files: &Files,
    folder: Option<&Path>,
    registry: &Registry,
) -> Result<Arc<Planner>, CitiesError> {
    let assets = Assets::load(files, world.version, registry);
    let assets = assets.map_err(|error| folder.into_iter().fold(error, AssetError::in_folder))?;
    let Some(style) = assets.styles.get(&*world.profile.style).cloned() else {
        let names: Vec<_> = assets.styles.keys().map(|name| format!("{name:?}")).collect();
        return Err(ProfileError::Invalid {
            key: "style",
            rule: format!("one of {}", names.join(", ")),
        }
        .into());
    };
    Ok(Arc::new(Planner::new(world, Arc::new(assets), style)))
}

impl Generator for Cities {
    fn name(&self) -> &str {
        "cities"
    }

    fn version(&self) -> u32 {
        self.planner().world.version as u32
    }

    fn earlier(
        &self,
        version: u32,
        registry: &Registry,
    ) -> Result<Option<Arc<dyn Generator>>, GenerateError> {
        if version != Version::One as u32 {
            return Ok(None);
        }
        let planner = self.planner();
        let World { seed, dimension, profile, .. } = &*planner.world;
        let (files, folder) = (&planner.assets.files, self.folder.as_deref());
        let first = Self::with_files(
            (*seed, Version::One),
            dimension,
            profile.clone(),
            files,
            folder,
            registry,
        )?;
        Ok(Some(Arc::new(first)))
    }

    fn settings(&self) -> String {
        self.planner().world.profile.describe()
    }

    fn fast_path(&self) -> FastPath {
        FastPath::Preview
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        let planner = self.planner();
        planner.world.landscape.sample(draft);
        preview::overlay(&planner, draft);
        Ok(())
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        draw::chunk(&LocalPlans::new(&self.planner()), draft);
        Ok(())
    }

    fn features(&self) -> Vec<Arc<dyn Feature>> {
        let world = &self.planner().world;
        let mut features = Vec::<Arc<dyn Feature>>::new();
        if !world.is_version_1() {
            features.push(Arc::new(Borders));
        }
        if world.decay.vine_chance > 0.0 {
            features
                .push(Arc::new(Vines { chance: world.decay.vine_chance, version: world.version }));
        }
        features
    }

    fn site(&self, pos: ChunkPos) -> Site {
        LocalPlans::new(&self.planner()).site(pos)
    }

    fn assets(&self) -> Option<String> {
        Some(self.planner().assets.fingerprint.clone())
    }

    fn reload(&self, registry: &Registry) -> Result<Option<Reload<'_>>, GenerateError> {
        let folder = self.folder.as_deref();
        let planner = plan(self.planner().world.clone(), &read(folder)?, folder, registry)?;
        Ok(Some(Box::new(move || *self.planner.write() = planner)))
    }

    fn clear_caches(&self) {
        self.planner().clear();
    }

    fn caches(&self) -> Vec<Occupancy> {
        self.planner().fills()
    }

    fn recipe(&self) -> Option<Vec<u8>> {
        super::Recipe::Cities(CitiesRecipe::of(self)).encode()
    }

    fn source_keys(&self) -> Vec<(&'static str, String)> {
        Vec::from_iter(
            self.folder.as_deref().and_then(super::recipe::whole_path).map(|it| ("assets", it)),
        )
    }

    fn attach(&self, plan_store: Arc<dyn PlanStore>) {
        self.planner().world.plan_store.set(plan_store).ok();
    }
}
