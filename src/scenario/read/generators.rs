//! The keys of `[dimensions.NAME]`, which depend on its generator.

use std::path::Path;
use std::time::Duration;

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::scenario::generator::{CitiesSpec, EarthSpec, GeneratorSpec};
use crate::worldgen::earth::is_url;
use crate::{CityProfile, EarthSettings, ProfileError, TileEncoding};

/// What a dimension has whatever its generator.
const COMMON_KEYS: &[&str] = &["generator", "min_y", "height"];

type Reader = fn(&Node, &Path) -> Result<GeneratorSpec, ScenarioError>;

pub(super) fn read(node: &Node, folder: &Path) -> Result<Option<GeneratorSpec>, ScenarioError> {
    let readers: [(&str, Reader); _] = [
        ("flat", |node, _| plain(node).map(|()| GeneratorSpec::Flat)),
        ("terrain", |node, _| plain(node).map(|()| GeneratorSpec::Terrain)),
        ("cities", cities),
        ("earth", earth),
    ];
    // Other keys depend on the generator, so a wrong generator is the better complaint.
    match node.unchecked_table()?.read("generator", |it| it.choice(&readers))? {
        Some(read) => read(node, folder).map(Some),
        None => plain(node).map(|()| None),
    }
}

fn plain(node: &Node) -> Result<(), ScenarioError> {
    node.table(COMMON_KEYS).map(drop)
}

pub(super) fn city_keys() -> Vec<&'static str> {
    [&["profile", "assets", "style"], CityProfile::KEYS].concat()
}

fn cities(node: &Node, folder: &Path) -> Result<GeneratorSpec, ScenarioError> {
    let table = node.table(&[COMMON_KEYS, &city_keys()[..]].concat())?;
    let refuse = |error| match error {
        ProfileError::Invalid { key, rule } => match table.get(key) {
            Some(value) => value.mismatch(&rule, "choose a value within that limit"),
            None => node.key_origin.error(format!("`{key}` must be {rule}"), "set it too"),
        },
        other => node.key_origin.error(other.to_string(), "remove it"),
    };
    let name =
        table.read("profile", |it| it.choice(&CityProfile::NAMES.map(|name| (name, name))))?;
    let mut profile = CityProfile::named(name.unwrap_or("default")).map_err(refuse)?;
    for key in CityProfile::KEYS {
        if let Some(value) = table.read(key, Node::number)? {
            profile = profile.with(key, value).map_err(refuse)?;
        }
    }
    if let Some(style) = table.read("style", Node::text)? {
        profile = profile.with_style(style);
    }
    profile.validate().map_err(refuse)?;
    let assets = table.read("assets", |it| it.path(folder))?;
    let origin = table.get("style").map_or(&node.key_origin, |it| &it.origin).clone();
    Ok(GeneratorSpec::Cities(Box::new(CitiesSpec { profile, assets, origin })))
}

pub(super) const EARTH_KEYS: &[&str] = &[
    "source",
    "origin",
    "metres_per_block",
    "vertical_metres_per_block",
    "land_cover",
    "zero_is_sea",
    "encoding",
    "cache_mb",
    "max_zoom",
    "max_downloads",
    "download_timeout",
    "download_retries",
    "download_folder",
    "download_cache_mb",
];

fn earth(node: &Node, folder: &Path) -> Result<GeneratorSpec, ScenarioError> {
    let table = node.table(&[COMMON_KEYS, EARTH_KEYS].concat())?;
    let source = table.require("source", "source = \"srtm\"")?;
    let url = source.text().ok().filter(|text| is_url(text));
    let mut settings =
        EarthSettings::new(url.map_or_else(|| source.path(folder), |url| Ok(url.into()))?);
    let origin_of = |key: &'static str, node: Option<&Node>| Some((key, node?.origin.clone()));
    let mut origins: Vec<_> =
        EARTH_KEYS.iter().filter_map(|key| origin_of(key, table.get(key))).collect();
    if let Some(origin) = table.read("origin", |it| it.table(&["lat", "lon"]))? {
        for (key, value) in [("lat", &mut settings.lat), ("lon", &mut settings.lon)] {
            *value = origin.read(key, Node::number)?.unwrap_or(*value);
            origins.extend(origin_of(key, origin.get(key)));
        }
    }
    for (key, value) in [
        ("cache_mb", &mut settings.cache_mb),
        ("max_zoom", &mut settings.max_zoom),
        ("max_downloads", &mut settings.max_downloads),
        ("download_retries", &mut settings.download_retries),
        ("download_cache_mb", &mut settings.download_cache_mb),
    ] {
        *value = table.read(key, |it| it.integer(0, u32::MAX))?.unwrap_or(*value);
    }
    let timeout = table.read("download_timeout", Node::ticks)?;
    let timeout = timeout.map(|ticks| Duration::from_millis(ticks * 1000 / TICKS_PER_SECOND));
    let encodings =
        [("terrarium", TileEncoding::Terrarium), ("terrain-rgb", TileEncoding::TerrainRgb)];
    let settings = EarthSettings {
        metres_per_block: table
            .read("metres_per_block", Node::number)?
            .unwrap_or(settings.metres_per_block),
        vertical_metres_per_block: table.read("vertical_metres_per_block", Node::number)?,
        land_cover: table.read("land_cover", |it| it.path(folder))?,
        zero_is_sea: table.read("zero_is_sea", Node::boolean)?.unwrap_or(settings.zero_is_sea),
        encoding: table.read("encoding", |it| it.choice(&encodings))?.unwrap_or_default(),
        download_timeout: timeout.unwrap_or(settings.download_timeout),
        download_folder: table.read("download_folder", |it| it.path(folder))?,
        ..settings
    };
    let spec = EarthSpec { settings, origin: node.key_origin.clone(), origins };
    spec.settings.validate().map_err(|error| spec.refusal(error))?;
    Ok(GeneratorSpec::Earth(Box::new(spec)))
}
