//! From the command line's words to the scenario of a log's busiest hour.

use std::num::NonZero;
use std::path::Path;

use super::server_folder::ServerFolder;
use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Origin, ScenarioError};
use crate::scenario::{Scenario, overrides, stem};

/// Minecraft's own view and simulation distance.
const USUAL_DISTANCE: i64 = 10;

/// What `advise` is asked.
pub(crate) struct Question<'a> {
    pub(crate) log: &'a Path,
    pub(crate) columns: Vec<&'a str>,
    pub(crate) overrides: Vec<&'a str>,
    pub(crate) cores: Option<u32>,
    pub(crate) server: Option<&'a Path>,
    /// A real server's tick, and when it was read.
    pub(crate) mspt: Option<f64>,
    pub(crate) at: Option<&'a str>,
}

/// A server as it is.
pub(crate) struct Situation {
    /// Its busiest hour, with its own settings, and the threads that are advised.
    pub(crate) scenario: Scenario,
    /// One that starts at the time of the reading, if that has one.
    pub(super) at_reading: Option<Scenario>,
    pub(super) cores: u32,
    pub(super) server: ServerFolder,
}

impl Question<'_> {
    pub(crate) fn read(&self) -> Result<Situation, ScenarioError> {
        let own_cores = || std::thread::available_parallelism().map_or(1, NonZero::get) as u32;
        let cores = self.cores.unwrap_or_else(own_cores);
        let server = self.server.map(ServerFolder::read).transpose()?.unwrap_or_default();
        let mut document = self.document(cores, &server)?;
        let finish = |document| Scenario::finish(document, &[], &stem(self.log), Path::new(""));

        // A reading's time is one of the whole log, and may lie outside the busiest hour.
        let mut at_reading = None;
        if let Some(observed) = child(&mut document, &["cost", "observed"]) {
            let (origin, at) = (observed.origin.clone(), remove(observed, "at"));
            overrides::insert(observed, &["at"], Value::Integer(0), &origin)?;
            if child(observed, &["classic"]).is_none() {
                overrides::insert(
                    observed,
                    &["classic"],
                    Value::Boolean(!server.is_folia),
                    &origin,
                )?;
            }
            if let Some(at) = at {
                let mut own = document.clone();
                if let Some(trace) = child(&mut own, &["traces", "log"]) {
                    remove(trace, "busiest");
                    remove(trace, "to");
                    overrides::insert(trace, &["from"], at.value, &at.origin)?;
                    overrides::insert(trace, &["for"], Value::Text("1m".into()), &at.origin)?;
                }
                at_reading = Some(finish(own)?);
            }
        }
        Ok(Situation { scenario: finish(document)?, at_reading, cores, server })
    }

    fn document(&self, cores: u32, server: &ServerFolder) -> Result<Node, ScenarioError> {
        let mut document = Scenario::replay_document("advise", self.log, &self.columns)?;
        let mut set = |key: &str, value, (flag, text): (&str, &str)| {
            let path: Vec<_> = key.split('.').collect();
            overrides::insert(&mut document, &path, value, &Origin::flag(flag, text))
        };
        let (log, folder) = (self.log.to_string_lossy(), self.server.map(Path::to_string_lossy));
        let (own, folder) =
            (("advise", &*log), ("--server", folder.as_deref().unwrap_or_default()));
        set("regions_only", Value::Boolean(true), own)?;
        set("traces.log.busiest", Value::Text("1h".into()), own)?;
        // Folia's guide leaves a fifth of the cores to the network, chunks and garbage collection.
        set("cost.cores", Value::Integer((cores * 4 / 5).max(1).into()), own)?;
        let keys = ["world.view_distance", "world.simulation_distance"];
        for (key, distance) in keys.into_iter().zip(server.distances) {
            set(key, Value::Integer(distance.unwrap_or(USUAL_DISTANCE).into()), folder)?;
        }
        if let Some(exponent) = server.grid_exponent {
            set("regions.section_shift", Value::Integer(exponent.into()), folder)?;
        }
        if let Some(mspt) = self.mspt {
            set("cost.observed.mspt", Value::Float(mspt), ("--mspt", &mspt.to_string()))?;
        }
        if let Some(at) = self.at {
            set("cost.observed.at", Value::Text(at.to_owned()), ("--at", at))?;
        }
        self.overrides.iter().try_for_each(|it| overrides::apply(&mut document, it))?;
        Ok(document)
    }
}

fn child<'a>(node: &'a mut Node, path: &[&str]) -> Option<&'a mut Node> {
    path.iter().try_fold(node, |parent, key| match &mut parent.value {
        Value::Table(entries) => entries.iter_mut().find(|entry| *entry.key == **key),
        _ => None,
    })
}

fn remove(table: &mut Node, key: &str) -> Option<Node> {
    let Value::Table(entries) = &mut table.value else { return None };
    Some(entries.remove(entries.iter().position(|entry| *entry.key == *key)?))
}
