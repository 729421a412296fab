//! The settings in a Minecraft server's folder.

use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use yaml_rust2::{Yaml, YamlLoader};

use crate::format::input::encoding;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};
use crate::format::text::quoted;

const MAX_FILE_BYTES: u64 = 1 << 20;
const DISTANCE_KEYS: [&str; 2] = ["view-distance", "simulation-distance"];
const DISTANCES: RangeInclusive<i64> = 1..=32;
const GRID_EXPONENTS: RangeInclusive<i64> = 0..=8;

/// What is not set is `None`.
#[derive(Default)]
pub(super) struct ServerFolder {
    /// The view's and the simulation's.
    pub(super) distances: [Option<i64>; 2],
    /// Whether `spigot.yml` sets one, so that `server.properties` has no say in it.
    pub(super) has_spigot_distances: bool,
    pub(super) is_folia: bool,
    pub(super) grid_exponent: Option<i64>,
    pub(super) threads: Option<i64>,
}

impl ServerFolder {
    pub(super) fn read(folder: &Path) -> Result<Self, ScenarioError> {
        let names = ["server.properties", "spigot.yml", "config/paper-global.yml"];
        let [properties, spigot, paper] = names.map(|name| SettingsFile::read(&folder.join(name)));
        let (properties, spigot, paper) = (properties?, spigot?, paper?);
        if properties.is_none() && paper.is_none() {
            let cause = "there is no server.properties here, and no config/paper-global.yml";
            let advice = "give --server the folder that the server is started in";
            return Err(Problem::new(cause, advice).at(SourceLocation::whole(folder.display())));
        }
        let mut server = Self::default();
        for (distance, key) in server.distances.iter_mut().zip(DISTANCE_KEYS) {
            if let Some(file) = &properties {
                *distance = file.within(key, file.property(key)?, DISTANCES)?;
            }
            if let Some(file) = &spigot
                && let Some(own) =
                    file.whole_number(&file.yaml()?["world-settings"]["default"], key)?
                && own > 0
            {
                *distance = file.within(key, Some(own), DISTANCES)?;
                server.has_spigot_distances = true;
            }
        }
        if let Some(file) = &paper {
            let regions = &file.yaml()?["threaded-regions"];
            server.is_folia = !regions.is_badvalue();
            let exponent = file.whole_number(regions, "grid-exponent")?;
            server.grid_exponent = file.within("grid-exponent", exponent, GRID_EXPONENTS)?;
            server.threads = file.whole_number(regions, "threads")?.filter(|it| *it > 0);
        }
        Ok(server)
    }
}

struct SettingsFile {
    name: String,
    text: String,
}

impl SettingsFile {
    fn read(path: &Path) -> Result<Option<Self>, ScenarioError> {
        let (mut file, mut bytes) =
            (Self { name: path.display().to_string(), text: String::new() }, Vec::new());
        let opened = File::open(path).and_then(encoding::utf8);
        match opened.and_then(|it| it.take(MAX_FILE_BYTES).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(file.error(format!("cannot read it: {error}"))),
            Ok(_) => file.text = String::from_utf8_lossy(&bytes).into_owned(),
        }
        Ok(Some(file))
    }

    fn error(&self, cause: String) -> ScenarioError {
        Problem::new(cause, "mend the file, or leave out --server")
            .at(SourceLocation::whole(&self.name))
    }

    fn parse(&self, key: &str, text: &str) -> Result<i64, ScenarioError> {
        let refuse =
            |_| self.error(format!("`{key}` must be a whole number, not {}", quoted(text)));
        text.trim().parse().map_err(refuse)
    }

    fn within(
        &self,
        key: &str,
        value: Option<i64>,
        range: RangeInclusive<i64>,
    ) -> Result<Option<i64>, ScenarioError> {
        match value.filter(|it| !range.contains(it)) {
            Some(value) => Err(self.error(format!(
                "`{key}` must be from {} to {}, not {value}",
                range.start(),
                range.end()
            ))),
            None => Ok(value),
        }
    }

    /// The last line that sets `key` counts.
    fn property(&self, key: &str) -> Result<Option<i64>, ScenarioError> {
        let mut pairs =
            self.text.split(['\n', '\r']).filter_map(|line| line.split_once(['=', ':']));
        let value = pairs.rfind(|(name, _)| name.trim() == key).map(|(_, value)| value.trim());
        value.filter(|it| !it.is_empty()).map(|value| self.parse(key, value)).transpose()
    }

    fn yaml(&self) -> Result<Yaml, ScenarioError> {
        let documents = YamlLoader::load_from_str(&self.text);
        let documents =
            documents.map_err(|error| self.error(format!("this is not YAML: {error}")))?;
        Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
    }

    fn whole_number(&self, table: &Yaml, key: &str) -> Result<Option<i64>, ScenarioError> {
        match &table[key] {
            Yaml::BadValue | Yaml::Null => Ok(None),
            Yaml::Integer(number) => Ok(Some(*number)),
            Yaml::String(text) if text == "default" => Ok(None),
            Yaml::String(text) | Yaml::Real(text) => self.parse(key, text).map(Some),
            _ => Err(self.error(format!("`{key}` must be a whole number"))),
        }
    }
}
