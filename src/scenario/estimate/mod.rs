//! What a scenario will need, found without running it.

mod bound;
mod memory;
mod walk;

use std::fmt;
use std::sync::Arc;

use chunkloom_actors::model::settings::TICKS_PER_SECOND;
use serde::Serialize;
use serde_json::{Map, Value};

use super::log::Summary;
use super::{Action, GeneratorSpec, Scenario};
use crate::format::text::{counted, grouped, printable, span};

/// For each loaded chunk, with its share of those that are kept after they are unloaded.
const TERRAIN_CHUNK_KB: u64 = 6;
const CITY_CHUNK_KB: u64 = 9;
const FLAT_CHUNK_KB: u64 = 2;
const STORED_CHUNK_KB: u64 = 4;

#[derive(Debug, Serialize)]
pub(crate) struct Estimate {
    scenario: String,
    players: usize,
    ticks: u64,
    duration_s: f64,
    /// False if the scenario was too large to walk through, and the rest are upper bounds.
    walked: bool,
    peak_loaded: u64,
    chunks_touched: u64,
    memory_mb: f64,
    disk_mb: f64,
    warnings: Vec<String>,
    logs: Vec<Arc<Summary>>,
    /// By trace, the header that was taken for each role.
    columns: Map<String, Value>,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Chunks {
    peak: u64,
    peak_kb: u64,
    touched: u64,
}

impl Estimate {
    /// For a run with no world folder.
    pub(crate) fn of(scenario: &Scenario) -> Self {
        Self::for_run(scenario, false)
    }

    fn for_run(scenario: &Scenario, has_folder: bool) -> Self {
        let walked = walk::chunks(scenario);
        let is_walked = walked.is_some();
        let chunks = walked.unwrap_or_else(|| bound::chunks(scenario));
        Self {
            scenario: scenario.name.clone(),
            players: scenario.player_names().len(),
            ticks: scenario.duration_ticks(),
            duration_s: scenario.duration_ticks() as f64 / TICKS_PER_SECOND as f64,
            walked: is_walked,
            peak_loaded: chunks.peak,
            chunks_touched: chunks.touched,
            memory_mb: memory::peak_kb(scenario, &chunks, has_folder) as f64 / 1000.0,
            disk_mb: chunks.touched.saturating_mul(STORED_CHUNK_KB) as f64 / 1000.0,
            warnings: scenario.warnings.clone(),
            logs: scenario.logs.clone(),
            columns: scenario
                .logs
                .iter()
                .map(|it| (it.trace.clone(), it.columns.clone().into()))
                .collect(),
        }
    }

    /// Says what `scenario` needs, if that is more than `limit_bytes`.
    pub(crate) fn shortage(
        scenario: &Scenario,
        has_folder: bool,
        limit_bytes: u64,
    ) -> Option<String> {
        // The bound is quick, and settles most.
        if scenario.regions_only
            || memory::peak_kb(scenario, &bound::chunks(scenario), has_folder) <= limit_bytes / 1000
        {
            return None;
        }
        let estimate = Self::for_run(scenario, has_folder);
        let limit_mb = limit_bytes as f64 / 1e6;
        (estimate.memory_mb > limit_mb).then(|| {
            format!(
                "the scenario needs {} {} of memory, for {} loaded chunks, mobs, changed chunks and horizons, and there is {}",
                if estimate.walked { "about" } else { "up to" },
                megabytes(estimate.memory_mb),
                grouped(estimate.peak_loaded),
                megabytes(limit_mb),
            )
        })
    }
}

fn megabytes(amount: f64) -> String {
    match amount {
        ..10_000.0 => format!("{} MB", grouped(amount.ceil() as u64)),
        _ => format!("{} GB", grouped((amount / 1000.0).ceil() as u64)),
    }
}

fn loaded_chunk_kb(generator: &Option<GeneratorSpec>) -> u64 {
    match generator {
        Some(GeneratorSpec::Flat) => FLAT_CHUNK_KB,
        Some(GeneratorSpec::Cities(_)) => CITY_CHUNK_KB,
        _ => TERRAIN_CHUNK_KB,
    }
}

/// How many ticks `action` holds its chunks.
fn held_ticks(action: &Action) -> u64 {
    match action {
        Action::Lag { ticks, .. } | Action::KeepLoaded { ticks, .. } => (*ticks).max(1),
        _ => 1,
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.walked { "about" } else { "at most" };
        let size = |amount| format!("{about} {}", megabytes(amount));
        let (peak, touched) = (grouped(self.peak_loaded), grouped(self.chunks_touched));
        writeln!(f, "{} is valid\n", printable(&self.scenario))?;
        writeln!(f, "   players  {}", grouped(self.players as u64))?;
        writeln!(f, "  duration  {} ({})", span(self.ticks), counted(self.ticks, "tick"))?;
        writeln!(f, "    chunks  {about} {peak} loaded at peak, {touched} touched")?;
        writeln!(
            f,
            "    memory  {} for chunks, mobs and horizons, with no --world",
            size(self.memory_mb)
        )?;
        writeln!(f, "      disk  {} if every chunk were saved", size(self.disk_mb))?;
        self.logs.iter().try_for_each(|log| write!(f, "\n{log}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn scenario(text: &str) -> Scenario {
        Scenario::from_text(text, &["world.view_distance=2"]).unwrap()
    }

    #[test]
    fn a_teleport_holds_both_places_until_the_unload_delay() {
        let path = "[players.a]\npath = [{}, { at = '10s', x = 5000, teleport = true }]";
        let delayed = walk::chunks(&scenario(path));
        assert_eq!(delayed, Some(Chunks { peak: 50, peak_kb: 50 * TERRAIN_CHUNK_KB, touched: 50 }));
        let prompt = walk::chunks(&scenario(&format!("world.unload_delay = '0s'\n{path}")));
        assert_eq!(prompt, Some(Chunks { peak: 25, peak_kb: 25 * TERRAIN_CHUNK_KB, touched: 50 }));
    }

    #[test]
    fn horizons_and_changed_chunks_count_unless_a_folder_takes_them() {
        let mb = |text: &str, has_folder| Estimate::for_run(&scenario(text), has_folder).memory_mb;
        let (alone, watching) = ("swarms.a.count = 1", "swarms.a = { count = 1, lod = true }");
        assert!(mb(alone, false) + 30.0 < mb(watching, false));
        assert!(mb(watching, true) + 25.0 < mb(watching, false));
        assert!(mb(&format!("lod.detail = 'full'\n{watching}"), false) > 300.0);
        let fill = |at: i32| {
            format!(
                "{{ at = '{at}m', do = 'fill', from = [{at}0000, 0, 0], to = [{at}0999, 0, 999], block = 'air' }}"
            )
        };
        let fills = format!("events = [{}, {}]", fill(1), fill(2));
        assert!(mb(&fills, true) + 20.0 < mb(&fills, false));
    }

    #[test]
    fn players_in_one_place_share_their_chunks() {
        let crowd = "dimensions.world.generator = 'flat'\nswarms.a = { count = 50, spacing = 0, speed = 0 }";
        assert_eq!(
            walk::chunks(&scenario(crowd)),
            Some(Chunks { peak: 25, peak_kb: 25 * FLAT_CHUNK_KB, touched: 25 })
        );
    }

    #[test]
    fn the_largest_scenario_is_bounded_instead_of_walked() {
        let text = "duration = '1000h'\nswarms.a = { count = 100000, behaviour = 'explore' }";
        let estimate = Estimate::of(&scenario(text));
        assert!(!estimate.walked);
        assert!((2_500_000..6_000_000).contains(&estimate.peak_loaded), "{estimate:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]
        #[test]
        fn the_bound_is_never_below_the_walk(
            behaviour in "idle|wander|explore|gather",
            phase in r"(\{ at = '2s', behaviour = '(wander|explore|gather)', center = \[300, 0\], range = 40 \})?",
            (count, spacing, speed, delay) in (0..5, 0..400, 0..300, 0..60),
            (x, z, teleport) in (-900..900, -900..900, any::<bool>()),
        ) {
            let scenario = scenario(&format!(
                "duration = '8s'
                 world.unload_delay = '{delay}t'
                 events = [{{ do = 'fill', from = [0, 0, 0], to = [{z}, 0, 40], block = 'air' }}]
                 players.p.path = [{{}}, {{ at = '1s', x = {z} }},
                                   {{ at = '3s', x = {x}, z = {z}, teleport = {teleport} }}]
                 [swarms.s]
                 behaviour = '{behaviour}'
                 count = {count}
                 spacing = {spacing}
                 speed = {speed}
                 join_over = '4s'
                 phases = [{phase}]"
            ));
            let walked = walk::chunks(&scenario).unwrap();
            let bound = bound::chunks(&scenario);
            prop_assert!(walked.peak <= bound.peak && walked.touched <= bound.touched);
        }
    }
}
