//! The keys of `[dimensions.NAME]`, which depend on its generator.

use std::path::Path;

use crate::scenario::document::Node;
use crate::scenario::error::ScenarioError;
use crate::scenario::generator::{CitiesSpec, GeneratorSpec};
use crate::{CityProfile, ProfileError};

type Reader = fn(&Node, &Path) -> Result<GeneratorSpec, ScenarioError>;

pub(super) fn read(node: &Node, folder: &Path) -> Result<Option<GeneratorSpec>, ScenarioError> {
    let readers: [(&str, Reader); _] = [
        ("flat", |node, _| plain(node).map(|()| GeneratorSpec::Flat)),
        ("terrain", |node, _| plain(node).map(|()| GeneratorSpec::Terrain)),
        ("cities", cities),
    ];
    // Other keys depend on the generator, so a wrong generator is the better complaint.
    match node.unchecked_table()?.read("generator", |it| it.choice(&readers))? {
        Some(read) => read(node, folder).map(Some),
        None => plain(node).map(|()| None),
    }
}

fn plain(node: &Node) -> Result<(), ScenarioError> {
    node.table("dimensions", &["generator"]).map(drop)
}

pub(super) fn city_keys() -> Vec<&'static str> {
    [&["profile", "assets", "style"], CityProfile::KEYS].concat()
}

fn cities(node: &Node, folder: &Path) -> Result<GeneratorSpec, ScenarioError> {
    let table = node.table("dimensions", &[&["generator"], &city_keys()[..]].concat())?;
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
    profile = table.read("style", Node::text)?.into_iter().fold(profile, CityProfile::with_style);
    profile.validate().map_err(refuse)?;
    let assets = table.read("assets", |it| it.path(folder))?;
    let origin = table.get("style").map_or(&node.key_origin, |it| &it.origin).clone();
    Ok(GeneratorSpec::Cities(Box::new(CitiesSpec { profile, assets, origin })))
}
