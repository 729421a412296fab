//! `[cost]`.

use super::run_length::RunLength;
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::scenario::forecast::{CostSpec, Observed};
use crate::scenario::report::Costs;

pub(super) const KEYS: &[&str] =
    &["cores", "player_ms", "pair_ms", "entity_ms", "chunk_ms", "observed"];
const MAX_CORES: u32 = 4096;
const MAX_MS: f64 = 60_000.0;

/// `is_single` is the scenario's `regions.single`.
pub(super) fn read(
    node: &Node,
    is_single: bool,
    run_length: &mut RunLength,
) -> Result<CostSpec, ScenarioError> {
    let table = node.table(KEYS)?;
    let mut costs = Costs::default();
    costs.cores = table.read("cores", |it| it.integer(1, MAX_CORES))?.unwrap_or(costs.cores);
    let Costs { player_ms, pair_ms, entity_ms, chunk_ms, .. } = &mut costs;
    for (key, cost) in [
        ("player_ms", player_ms),
        ("pair_ms", pair_ms),
        ("entity_ms", entity_ms),
        ("chunk_ms", chunk_ms),
    ] {
        *cost = table.read(key, |it| it.number_within(0.0, MAX_MS))?.unwrap_or(*cost);
    }
    Ok(CostSpec {
        costs,
        observed: table.read("observed", |it| observed(it, is_single, run_length))?,
    })
}

fn observed(
    node: &Node,
    is_single: bool,
    run_length: &mut RunLength,
) -> Result<Observed, ScenarioError> {
    let table = node.table(&["at", "mspt", "classic"])?;
    let at = table.require("at", r#""10m""#)?;
    let mspt = table.require("mspt", "42.0")?.number_within(0.001, MAX_MS)?;
    let is_classic = table.read("classic", Node::boolean)?.unwrap_or(is_single);
    Ok(Observed { tick: run_length.moment(at)?, mspt, is_classic, origin: at.origin.clone() })
}
