//! The scenario that a world folder stands for: its seed and its generators.

use std::path::Path;

use super::{Scenario, overrides};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Origin, ScenarioError};
use crate::format::text::quoted;
use crate::store::{GeneratorRecord, Manifest};

impl Scenario {
    /// With no folder, or one that is not yet a world, it has the defaults. What is wrong with a
    /// folder is said when it is opened.
    pub(crate) fn of_world(
        folder: Option<&Path>,
        overrides: &[&str],
    ) -> Result<Self, ScenarioError> {
        let origin = Origin::flag("--world", &folder.unwrap_or(Path::new("")).to_string_lossy());
        let mut document = Node::new("scenario", Value::Table(Vec::new()), &origin);
        if let Some(manifest) = folder.and_then(|folder| Manifest::read(folder).ok()?) {
            overrides::insert(
                &mut document,
                &["seed"],
                Value::Integer(manifest.seed.into()),
                &origin,
            )?;
            for (dimension, record) in &manifest.dimensions {
                let Some(keys) = keys_of(record) else {
                    let cause = format!(
                        "the world's {dimension} was made by the generator {}",
                        quoted(&record.generator)
                    );
                    return Err(
                        origin.error(cause, "serve it from the program that has that generator")
                    );
                };
                for (key, value) in keys {
                    let path: Vec<_> = ["dimensions", dimension.name()]
                        .into_iter()
                        .chain(key.split('.'))
                        .collect();
                    overrides::insert(&mut document, &path, value, &origin)?;
                }
            }
        }
        let name =
            folder.and_then(Path::file_name).map_or("chunkloom".into(), |it| it.to_string_lossy());
        Self::finish(document, overrides, &name, Path::new(""))
    }
}

/// The keys of `[dimensions.NAME]`, read back from what a built-in generator says of itself.
fn keys_of(record: &GeneratorRecord) -> Option<Vec<(&str, Value)>> {
    let text = |text: &str| Value::Text(text.to_owned());
    let number = |text: &str| text.parse().ok().map(Value::Float);
    let mut keys = vec![("generator", text(&record.generator))];
    let parts: Vec<_> = record.settings.split(", ").collect();
    match (&*record.generator, &parts[..]) {
        ("flat" | "terrain", _) => {}
        ("cities", [profile, changes @ ..]) => {
            keys.push(("profile", text(profile)));
            for change in changes {
                let (key, value) = change.split_once(" = ")?;
                keys.push((key, if key == "style" { text(value) } else { number(value)? }));
            }
        }
        ("earth", [lat, lon, across, upwards, flags @ ..]) => keys.extend([
            ("origin.lat", number(lat.strip_prefix("origin ")?)?),
            ("origin.lon", number(lon)?),
            ("metres_per_block", number(across.strip_suffix(" metres a block")?)?),
            ("vertical_metres_per_block", number(upwards.strip_suffix(" upwards")?)?),
            ("zero_is_sea", Value::Boolean(flags.contains(&"zero_is_sea"))),
        ]),
        _ => return None,
    }
    keys.extend(
        record
            .sources
            .iter()
            .map(|(key, value)| (&**key, number(value).unwrap_or_else(|| text(value)))),
    );
    Some(keys)
}
