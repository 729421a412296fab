//! Which dimension a log means by what it calls a world.

use std::collections::BTreeMap;
use std::io::Read;

use chunkloom_actors::model::Dimension;

use super::Options;
use super::columns::folded;
use super::lines::Lines;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};
use crate::format::text::quoted;

/// The key `worlds`: what the log calls each, and the dimension that it is.
#[derive(Clone, Default, PartialEq)]
pub(in crate::scenario) struct Worlds(BTreeMap<String, Dimension>);

/// What a bare number means in a column of worlds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum WorldNumbers {
    /// Minecraft's old numbers: 0, -1 and 1.
    #[default]
    Dimensions,
    /// Rows of another table, such as CoreProtect's `wid`.
    Ids,
    /// Either. Of Minecraft's numbers only 1 is a likely id too.
    Unknown,
}

impl WorldNumbers {
    pub(super) fn of_header(header: &str) -> Self {
        match folded(header) {
            key if key.starts_with("dim") => Self::Dimensions,
            key if key.ends_with("id") => Self::Ids,
            _ => Self::Unknown,
        }
    }
}

/// A spreadsheet may have made `1.0` of `1`.
fn number(text: &str) -> Option<i64> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

fn key(text: &str) -> String {
    number(text.trim()).map_or_else(|| text.trim().to_lowercase(), |number| number.to_string())
}

/// Web maps write a world's key with another sign for its colon.
pub(crate) fn dimension_named(text: &str) -> Result<Dimension, Problem> {
    let name = text.trim().to_lowercase().replace(' ', "_");
    let usual = ["minecraft_", "minecraft-"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let usual = usual.filter(|name| ["overworld", "the_nether", "the_end"].contains(name));
    usual.unwrap_or(&name).parse().map_err(|_| {
        let advice = "use up to 64 letters, digits, `_`, `-` and `.`";
        Problem::new(format!("{} cannot name a dimension", quoted(text)), advice)
    })
}

impl Worlds {
    pub(in crate::scenario) fn insert(&mut self, name: &str, dimension: Dimension) {
        self.0.insert(key(name), dimension);
    }

    /// From a table of ids and names, such as CoreProtect's `co_world`, with or without a header.
    pub(in crate::scenario) fn read(source: impl Read, name: &str) -> Result<Self, ScenarioError> {
        let (mut lines, mut worlds) = (Lines::open(source, name)?, Self::default());
        let advice = "export a table with two columns, `id` and `world`";
        while lines.advance()? {
            let fields =
                lines.text().split([',', ';', '\t', '|']).map(|it| it.trim().trim_matches('"'));
            let fields: Vec<_> = fields.filter(|field| !field.is_empty()).collect();
            let id = fields.iter().find(|field| number(field).is_some());
            let names: Vec<_> = fields.iter().filter(|field| number(field).is_none()).collect();
            match (id, &names[..]) {
                (Some(id), [world]) => {
                    worlds.insert(id, dimension_named(world).map_err(|it| lines.error(it))?)
                }
                (None, _) if worlds.0.is_empty() || fields.is_empty() => {}
                _ => {
                    return Err(
                        lines.error(Problem::new("this row is not an id and a world", advice))
                    );
                }
            }
        }
        match worlds.0.is_empty() {
            true => {
                Err(Problem::new("this table has no worlds", advice)
                    .at(SourceLocation::whole(name)))
            }
            false => Ok(worlds),
        }
    }

    pub(super) fn resolve(
        &self,
        text: &str,
        numbers: WorldNumbers,
        options: &Options,
    ) -> Result<Dimension, Problem> {
        if let Some(dimension) = self.0.get(&key(text)) {
            return Ok(dimension.clone());
        }
        let cause = match (number(text), numbers) {
            (None, _) | (_, WorldNumbers::Dimensions) => return dimension_named(text),
            (Some(id), _) if !self.0.is_empty() => {
                format!("`worlds` does not say which world {id} is")
            }
            (Some(id @ 1), _) | (Some(id), WorldNumbers::Ids) => {
                format!("the world {id} is only a number, which does not say which dimension it is")
            }
            _ => return dimension_named(text),
        };
        let listed = options.table_setting("worlds", r#"{1="overworld",2="nether",3="end"}"#);
        let table = options.setting("worlds", "co_world.csv");
        Err(Problem::new(
            cause,
            format!("say which is which with {listed}, or name the table of worlds: {table}"),
        ))
    }
}
