//! `[swarms.NAME]`.

use chunkloom_actors::model::settings::{MAX_PLAYERS, TICKS_PER_SECOND};
use chunkloom_actors::model::{MAX_COORDINATE, hash};

use super::{Draft, players};
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::{COORDINATE_LIMIT, is_coordinate};
use crate::format::text::quoted;
use crate::scenario::player_limits::too_many_players;
use crate::scenario::script::{Behaviour, Motion, Spot, Swarm};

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
];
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
            let bot = swarm.bot(index);
            if !is_coordinate(bot.home.x) || !is_coordinate(bot.home.z) {
                return Err(entry.key_origin.error(
                    format!("the homes of {} reach outside the world", quoted(&entry.key)),
                    format!("lower `spacing` or move `center`: {COORDINATE_LIMIT}"),
                ));
            }
            let name = format!("{}-{index}", entry.key);
            draft.add_player(name, Motion::Bot(bot), client, &entry.key_origin)?;
        }
    }
    Ok(())
}

fn swarm(node: &Node, seed: u64, draft: &mut Draft) -> Result<Swarm, ScenarioError> {
    let table = node.table(KEYS)?;
    let blocks = |key| table.read(key, |it| it.number_within(0.0, 2.0 * f64::from(MAX_COORDINATE)));
    let count = table.read("count", |it| match it.number()? > MAX_PLAYERS as f64 {
        true => Err(too_many_players().at(it.origin.place())),
        false => it.integer(0, MAX_PLAYERS as u32),
    })?;
    let swarm = Swarm {
        seed: hash::combine(seed, hash::of_bytes(node.key.as_bytes())),
        count: count.unwrap_or(1),
        behaviour: table
            .read("behaviour", |it| it.choice(BEHAVIOURS))?
            .unwrap_or(Behaviour::Wander),
        dimension: table.read("dimension", |it| draft.dimensions.named(it))?.unwrap_or(0),
        center: table.read("center", center)?.unwrap_or(Spot::on_surface(0.0, 0.0)),
        spacing: blocks("spacing")?.unwrap_or(2048.0),
        range: blocks("range")?.unwrap_or(32.0),
        blocks_per_tick: blocks("speed")?.unwrap_or(4.3) / TICKS_PER_SECOND as f64,
        join_over_ticks: table.read("join_over", Node::ticks)?.unwrap_or(0),
    };
    if let Some(join_over) = table.get("join_over") {
        draft.run_length.require(swarm.join_tick(swarm.count.saturating_sub(1)), join_over)?;
        draft.run_length.extend_to(swarm.join_over_ticks);
    }
    Ok(swarm)
}

fn center(node: &Node) -> Result<Spot, ScenarioError> {
    match node.items("[0, 0]")? {
        [x, z] => Ok(Spot::on_surface(x.coordinate()?, z.coordinate()?)),
        _ => Err(node.mismatch("[x, z]", "write it as [0, 0]")),
    }
}
