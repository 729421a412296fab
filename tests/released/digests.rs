//! A scenario gives the world that it gave in the release. The values are in `digests.toml`.

use crate::folder::Folder;
use crate::listing;

const BEGUN: &str = r#"{ "format": 1, "seed": 1, "over_base": false, "dimensions": { "overworld":
    { "generator": "cities", "settings": "default, city_chance = 0.2", "version": 1 } } }"#;

/// Runs the command of the table `name`, and compares its other keys with the report's.
fn assert_same_as_released(name: &str) {
    let mut cases: toml::Table = listing::read("digests.toml").parse().unwrap();
    let mut released = serde_json::to_value(cases.remove(name).unwrap()).unwrap();
    let released = released.as_object_mut().unwrap();
    let command = released.remove("command").unwrap();
    let scenario = format!("{name}.toml");
    let folder = Folder::new().with(&scenario, listing::read(&format!("scenarios/{scenario}")));
    let folder = folder.with("begun/chunkloom.json", BEGUN);
    let report = folder.json(command.as_str().unwrap());
    for (key, value) in &*released {
        let found = report.pointer(&format!("/{}", key.replace('.', "/")));
        assert_eq!(found, Some(value), "`{key}` of [{name}] in digests.toml");
    }
}

#[test]
fn terrain_with_every_rule_gives_its_released_digest() {
    assert_same_as_released("terrain");
}

#[test]
fn a_flat_world_gives_its_released_digest() {
    assert_same_as_released("flat");
}

#[test]
fn cities_give_their_released_digest() {
    assert_same_as_released("cities");
}

#[test]
fn regions_only_gives_its_released_regions() {
    assert_same_as_released("regions-only");
}

#[test]
fn pregen_gives_its_released_digest() {
    assert_same_as_released("pregen");
}
