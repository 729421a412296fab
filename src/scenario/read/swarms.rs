//! `[swarms.NAME]`.

use chunkloom_actors::model::settings::{MAX_PLAYERS, TICKS_PER_SECOND};
use chunkloom_actors::model::{MAX_COORDINATE, hash};

use super::{Draft, players};
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::{COORDINATE_LIMIT, Table, is_coordinate};
use crate::format::text::quoted;
use crate::scenario::player_limits::too_many_players;
use crate::scenario::script::{Behaviour, Motion, Phase, Spot, Swarm};

const KEYS: &[&str] = &[
    "count",
    "behaviour",
    "center",
    "spacing",
    "range",
    "speed",
    "join_over",
    "dimension",
    "lod",
    "feed",
    "phases",
];
const PHASE_KEYS: &[&str] = &["at", "behaviour", "center", "range", "speed"];
/// Every bot has its own copy of each.
const MAX_PHASES: usize = 200;
const BEHAVIOURS: &[(&str, Behaviour)] = &[
    ("idle", Behaviour::Idle),
    ("wander", Behaviour::Wander),
    ("explore", Behaviour::Explore),
    ("gather", Behaviour::Gather),
    ("build", Behaviour::Build),
];

pub(super) fn read(node: &Node, seed: u64, draft: &mut Draft) -> Result<(), ScenarioError> {
    for entry in node.entries()? {
        let swarm = swarm(entry, seed, draft)?;
        let client = players::client(entry, false)?;
        for index in 0..swarm.count {
            let mut homes = swarm.phases.iter().map(|phase| swarm.home(phase, index));
            if !homes.all(|home| is_coordinate(home.x) && is_coordinate(home.z)) {
                return Err(entry.key_origin.error(
                    format!("the homes of {} reach outside the world", quoted(&entry.key)),
                    format!("lower `spacing` or move `center`: {COORDINATE_LIMIT}"),
                ));
            }
            let name = format!("{}-{index}", entry.key);
            draft.add_player(name, Motion::Bot(swarm.bot(index)), client, &entry.key_origin)?;
        }
    }
    Ok(())
}

fn swarm(node: &Node, seed: u64, draft: &mut Draft) -> Result<Swarm, ScenarioError> {
    let table = node.table(KEYS)?;
    let count = table.read("count", |it| match it.number()? > MAX_PLAYERS as f64 {
        true => Err(too_many_players().at(it.origin.place())),
        false => it.integer(0, MAX_PLAYERS as u32),
    })?;
    let swarm = Swarm {
        seed: hash::combine(seed, hash::of_bytes(node.key.as_bytes())),
        count: count.unwrap_or(1),
        dimension: table.read("dimension", |it| draft.dimensions.named(it))?.unwrap_or(0),
        spacing: table.read("spacing", blocks)?.unwrap_or(2048.0),
        join_over_ticks: table.read("join_over", Node::ticks)?.unwrap_or(0),
        phases: phases(table, draft)?,
    };
    if let Some(join_over) = table.get("join_over") {
        draft.run_length.require(swarm.join_tick(swarm.count.saturating_sub(1)), join_over)?;
        draft.run_length.extend_to(swarm.join_over_ticks);
    }
    Ok(swarm)
}

/// The swarm's own keys, and then each of its `phases`.
fn phases(table: Table<'_>, draft: &mut Draft) -> Result<Vec<Phase>, ScenarioError> {
    let middle = table.read("center", center)?.unwrap_or(Spot::on_surface(0.0, 0.0));
    let mut phases = vec![Phase {
        tick: 0,
        behaviour: table.read("behaviour", behaviour)?.unwrap_or(Behaviour::Wander),
        center: middle,
        range: table.read("range", blocks)?.unwrap_or(32.0),
        meeting: (middle, 0.0),
        blocks_per_tick: table.read("speed", speed)?.unwrap_or(4.3 / TICKS_PER_SECOND as f64),
    }];
    let example = "`[[swarms.NAME.phases]]`, with two brackets, above each phase";
    for node in table.read("phases", |it| it.items(example))?.unwrap_or_default() {
        let (table, before) = (node.table(PHASE_KEYS)?, phases[phases.len() - 1]);
        let at = table.require("at", r#""10m""#)?;
        let tick = draft.run_length.moment(at)?;
        if phases.len() > 1 && tick <= before.tick {
            return Err(at.mismatch("later than the phase before", "list the phases in order"));
        }
        if phases.len() > MAX_PHASES {
            let cause = format!("this is past the limit of {MAX_PHASES} phases");
            return Err(at.origin.error(cause, "use fewer, or replay a movement log"));
        }
        phases.push(Phase { tick, ..following(before, table)? });
    }
    Ok(phases)
}

/// The `center` and `range` of a gathering are its own, so the homes are there to go back to.
fn following(mut phase: Phase, table: Table<'_>) -> Result<Phase, ScenarioError> {
    phase.behaviour = table.read("behaviour", behaviour)?.unwrap_or(phase.behaviour);
    phase.blocks_per_tick = table.read("speed", speed)?.unwrap_or(phase.blocks_per_tick);
    let (center, range) = (table.read("center", center)?, table.read("range", blocks)?);
    if phase.behaviour == Behaviour::Gather {
        phase.meeting = (center.unwrap_or(phase.meeting.0), range.unwrap_or(phase.meeting.1));
    } else {
        phase.center = center.unwrap_or(phase.center);
        phase.range = range.unwrap_or(phase.range);
        phase.meeting = (phase.center, 0.0);
    }
    Ok(phase)
}

fn behaviour(node: &Node) -> Result<Behaviour, ScenarioError> {
    node.choice(BEHAVIOURS)
}

fn blocks(node: &Node) -> Result<f64, ScenarioError> {
    node.number_within(0.0, 2.0 * f64::from(MAX_COORDINATE))
}

/// In blocks a tick.
fn speed(node: &Node) -> Result<f64, ScenarioError> {
    Ok(blocks(node)? / TICKS_PER_SECOND as f64)
}

fn center(node: &Node) -> Result<Spot, ScenarioError> {
    match node.items("[0, 0]")? {
        [x, z] => Ok(Spot::on_surface(x.coordinate()?, z.coordinate()?)),
        _ => Err(node.mismatch("[x, z]", "write it as [0, 0]")),
    }
}
