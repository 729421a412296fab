//! The data that cities are built from. `docs/city-assets.md` describes its files.
//!
//! Everything is checked here, as it loads, so nothing can fail in the middle of generation.

mod asset_map;
mod buildings;
mod entities;
mod error;
mod fields;
mod files;
mod furniture;
mod interiors;
mod material;
mod model;
mod palettes;
mod parts;
mod pins;
mod states;
mod styles;
#[cfg(test)]
mod tests;

use self::asset_map::{AssetMap, Documents};
pub use self::error::AssetError;
pub(crate) use self::files::{Files, builtin, read_folder};
pub(crate) use self::model::*;
use self::parts::Alphabet;
use super::Version;
use crate::Registry;

/// What styles and pins can name.
struct Catalogue<'a> {
    palettes: AssetMap<std::sync::Arc<Palette>>,
    parts: AssetMap<parts::Drawing<'a>>,
    buildings: AssetMap<buildings::WithParts<'a, Design>>,
    multi_buildings: AssetMap<buildings::WithParts<'a, Design>>,
    scattered: AssetMap<buildings::WithParts<'a, Scattered>>,
}

impl Assets {
    /// The built-in set, with `files` added to it or in the place of those of the same name.
    pub(crate) fn load(
        files: &Files,
        version: Version,
        registry: &Registry,
    ) -> Result<Self, AssetError> {
        let documents = Documents::parse(files, version)?;
        let mut alphabet = Alphabet::default();
        let parts = documents.of("parts").read(|_, node| parts::read(node, &mut alphabet))?;
        let palettes = palettes::read(documents.of("palettes"), &mut alphabet, registry)?;
        let buildings =
            documents.of("buildings").read(|name, node| buildings::single(name, node, &parts))?;
        let multi_buildings = documents
            .of("multi_buildings")
            .read(|name, node| buildings::multi(name, node, &buildings))?;
        let scattered = documents
            .of("scattered")
            .read(|name, node| buildings::scattered(name, node, &parts))?;
        let catalogue = Catalogue { palettes, parts, buildings, multi_buildings, scattered };
        let styles = styles::read(documents.of("styles"), &catalogue, registry)?;
        let pins = pins::read(documents.of("pins"), &catalogue)?;
        let furniture =
            documents.of("furniture").read(|_, node| furniture::read(node, registry))?;
        let interiors =
            interiors::read(documents.of("interiors"), &furniture, &catalogue, registry)?;
        Ok(Self {
            styles,
            pins,
            interiors,
            fingerprint: documents.fingerprint(),
            files: files.clone().into(),
        })
    }
}
