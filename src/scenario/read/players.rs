//! `[players.NAME]`.

use super::Draft;
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::scenario::script::{Arrival, Client, Motion, Spot, Track, Waypoint};

const PATH_EXAMPLE: &str = r#"[{ at = "0s", x = 0, z = 0 }, { at = "30s", x = 500, z = 0 }]"#;

pub(super) fn read(node: &Node, draft: &mut Draft) -> Result<(), ScenarioError> {
    for player in node.entries()? {
        let table = player.table(&["path", "leave", "lod", "feed"])?;
        let start = Waypoint::new(0, 0, Spot::on_surface(0.0, 0.0), Arrival::Join);
        let points = table.read("path", |it| path(it, draft))?.unwrap_or_else(|| vec![start]);
        let leave_tick = table.read("leave", |it| match draft.run_length.end(it)? {
            tick if tick > points[0].tick() => Ok(tick),
            _ => Err(it.mismatch("after the player joins", "make it later than the first point")),
        })?;
        let motion = Motion::Track(Track { points, leave_tick });
        let client = client(player, true)?;
        draft.add_player(player.key.to_string(), motion, client, &player.key_origin)?;
    }
    Ok(())
}

/// The keys `lod` and `feed` of a player, a swarm or a trace.
pub(super) fn client(node: &Node, usually_has_lod: bool) -> Result<Client, ScenarioError> {
    let table = node.unchecked_table()?;
    let has_lod = table.read("lod", Node::boolean)?.unwrap_or(usually_has_lod);
    Ok(Client { has_lod, has_feed: table.read("feed", Node::boolean)?.unwrap_or(false) })
}

fn path(node: &Node, draft: &mut Draft) -> Result<Vec<Waypoint>, ScenarioError> {
    let mut points: Vec<Waypoint> = Vec::new();
    for item in node.items(PATH_EXAMPLE)? {
        points.push(point(item, points.last(), draft)?);
    }
    if points.is_empty() {
        return Err(node.origin.error("`path` has no points", format!("write {PATH_EXAMPLE}")));
    }
    Ok(points)
}

fn point(
    node: &Node,
    previous: Option<&Waypoint>,
    draft: &mut Draft,
) -> Result<Waypoint, ScenarioError> {
    let table = node.table(&["at", "x", "y", "z", "teleport", "dimension"])?;
    let before = previous.map_or(Spot::on_surface(0.0, 0.0), Waypoint::spot);
    let spot = Spot {
        x: table.read("x", Node::coordinate)?.unwrap_or(before.x),
        y: table.read("y", Node::coordinate)?,
        z: table.read("z", Node::coordinate)?.unwrap_or(before.z),
    };
    let dimension = table.read("dimension", |it| draft.dimensions.named(it))?;
    let is_teleport = table.read("teleport", Node::boolean)?.unwrap_or(false);
    let Some(previous) = previous else {
        let tick = table.read("at", |it| draft.run_length.moment(it))?.unwrap_or(0);
        return Ok(Waypoint::new(tick, dimension.unwrap_or(0), spot, Arrival::Join));
    };
    let dimension = dimension.unwrap_or(previous.dimension);
    let at = table.require("at", r#""30s""#)?;
    let (tick, arrival) = if is_teleport || dimension != previous.dimension {
        (draft.run_length.moment(at)?, Arrival::Teleport)
    } else {
        (draft.run_length.end(at)?, Arrival::Walk)
    };
    if tick <= previous.tick() {
        let advice = "times count from the start of the run; list points in order, a tick apart";
        return Err(at.mismatch("later than the point before it", advice));
    }
    Ok(Waypoint::new(tick, dimension, spot, arrival))
}
