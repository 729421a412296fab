//! The commands that are about players.

use std::sync::Arc;

use super::command::{Argument, Call, Command, complaint, outcome};
use crate::format::text::{counted, grouped, quoted, suggestion};
use crate::net::minecraft::spawn::Spawns;
use crate::net::minecraft::{Avatar, GameMode};
use crate::{Dimension, Position};

const MAX_NAMES: usize = 100;

pub(super) fn commands(spawns: Arc<Spawns>, first_mode: GameMode) -> [Command; 6] {
    let mut modes = GameMode::USUAL.to_vec();
    modes.extend((first_mode == GameMode::Survival).then_some(("survival", first_mode)));
    let mode_names = Argument::words(modes.iter().map(|(name, _)| *name));
    [
        Command::new("tp", "[PLAYER] X Y Z, or [PLAYER] TARGET", teleport)
            .completing([Argument::Player, Argument::Player])
            .for_operators(),
        Command::new("dimension", "NAME [PLAYER]", move |call| dimension(call, spawns.clone()))
            .completing([Argument::Dimension, Argument::Player])
            .for_operators(),
        Command::new("gamemode", "MODE [PLAYER]", move |call| game_mode(call, modes.clone()))
            .completing([mode_names, Argument::Player])
            .for_operators(),
        Command::new("kick", "PLAYER [REASON]", kick)
            .completing([Argument::Player])
            .for_operators(),
        Command::new("list", "", list),
        Command::new("region", "[PLAYER]", region).completing([Argument::Player]),
    ]
}

/// The player that a command is for, if `rest` names one or none.
fn subject<'a>(call: &Call, rest: &[&'a str]) -> Result<Option<&'a str>, String> {
    if rest.len() > 1 { Err(call.misuse()) } else { Ok(rest.first().copied()) }
}

async fn teleport(call: Call) -> Result<String, String> {
    let (who, [x, y, z]) = match &call.words()[..] {
        [who @ .., x, y, z] => (subject(&call, who)?, [*x, *y, *z]),
        [who @ .., target] => {
            let (name, id) = call.player(subject(&call, who)?).await?;
            let (target_name, target) = call.player(Some(target)).await?;
            outcome(call.engine.on_entity(id).teleport_to(target)).await?;
            return Ok(format!("Teleported {name} to {target_name}"));
        }
        [] => return Err(call.misuse()),
    };
    let (name, id) = call.player(who).await?;
    let place =
        call.engine.on_entity(id).run(|it, context| (context.dimension().clone(), it.position()));
    // A region that has halted runs no task, but a player can be taken out of it.
    let last_known = || call.clients.find(&name).map(|client| (client.dimension, client.position));
    let (dimension, here) = outcome(place).await.or_else(|error| last_known().ok_or(error))?;
    let (x, z) = (coordinate(x, here.x, 0.5)?, coordinate(z, here.z, 0.5)?);
    let y = coordinate(y, here.y, 0.0)?;
    outcome(call.engine.on_entity(id).teleport(&dimension, Position::new(x, y, z))).await?;
    Ok(format!("Teleported {name} to {x:.1}, {y:.1}, {z:.1}"))
}

/// A whole number stands for a block, and so for the point that is `middle` into it.
fn coordinate(word: &str, own: f64, middle: f64) -> Result<f64, String> {
    let number = match word.strip_prefix('~') {
        Some("") => Ok(own),
        Some(offset) => offset.parse().map(|offset: f64| own + offset),
        None => word.parse().map(|it: f64| if word.contains('.') { it } else { it + middle }),
    };
    number.map_err(|_| format!("{} is not a number", quoted(word)))
}

async fn dimension(call: Call, spawns: Arc<Spawns>) -> Result<String, String> {
    let [wanted, rest @ ..] = &call.words()[..] else { return Err(call.misuse()) };
    let known = call.engine.dimensions();
    let Some(dimension) = wanted.parse().ok().filter(|it| known.contains(it)) else {
        let names: Vec<_> = known.iter().map(Dimension::name).collect();
        return Err(format!(
            "There is no dimension {}; {}",
            quoted(wanted),
            suggestion(wanted, &names)
        ));
    };
    let (name, id) = call.player(subject(&call, rest)?).await?;
    let place = spawns.find(&call.engine, &dimension).await.map_err(complaint)?;
    outcome(call.engine.on_entity(id).teleport(&dimension, place)).await?;
    Ok(format!("Teleported {name} to the dimension {dimension}"))
}

async fn game_mode(call: Call, modes: Vec<(&str, GameMode)>) -> Result<String, String> {
    let [wanted, rest @ ..] = &call.words()[..] else { return Err(call.misuse()) };
    let Some(&(word, mode)) = modes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))
    else {
        let names: Vec<_> = modes.iter().map(|(name, _)| *name).collect();
        return Err(format!("The game modes here are {}", names.join(", ")));
    };
    let (name, id) = call.player(subject(&call, rest)?).await?;
    call.clients.find(&name).ok_or_else(|| format!("{name} is not a Minecraft client"))?;
    outcome(call.engine.on_entity(id).run(move |it, _| Avatar::of(it).set_game_mode(mode))).await?;
    Ok(format!("{name} is now in {word} mode"))
}

async fn kick(call: Call) -> Result<String, String> {
    let [name, reason @ ..] = &call.words()[..] else { return Err(call.misuse()) };
    let reason =
        if reason.is_empty() { "Kicked by an operator".to_owned() } else { reason.join(" ") };
    match call.clients.kick(name, &reason) {
        true => Ok(format!("Kicked {name}: {reason}")),
        false => Err(format!("No Minecraft client is called {}", quoted(name))),
    }
}

fn names(all: &[Arc<str>]) -> String {
    let shown = all[..all.len().min(MAX_NAMES)].join(", ");
    if all.len() > MAX_NAMES {
        format!("{shown} and {} more", all.len() - MAX_NAMES)
    } else {
        shown
    }
}

async fn list(call: Call) -> Result<String, String> {
    let mut online: Vec<_> = call.online().await?.into_iter().map(|(name, _)| name).collect();
    online.sort_by_cached_key(|name| call.clients.find(name).is_none());
    let count = counted(online.len() as u64, "player");
    Ok(if online.is_empty() {
        format!("{count} online")
    } else {
        format!("{count} online: {}", names(&online))
    })
}

async fn region(call: Call) -> Result<String, String> {
    let (name, _) = call.player(subject(&call, &call.words())?).await?;
    let region = call.engine.region_of(&name).await.map_err(complaint)?;
    let region = region.ok_or_else(|| format!("{name} is between two regions; ask again"))?;
    let load = match (region.ticking, region.tps, region.mspt) {
        (false, ..) => "It is not ticking".to_owned(),
        (_, Some(tps), Some(mspt)) => format!("{tps:.1} TPS, {mspt:.2} ms a tick"),
        (_, None, Some(mspt)) => format!("{mspt:.2} ms a tick"),
        _ => "Its speed is not measured yet".to_owned(),
    };
    let links = match (&region.sole_links[..], region.players.len()) {
        (_, 1) => format!("{name} holds it alone"),
        ([], _) => {
            format!("It is held together by {}, and no one of them alone", names(&region.players))
        }
        (links, _) => format!("It would split without {}", names(links)),
    };
    Ok(format!(
        "Region {} in {}: {}, {} other entities, {}\n{load}\n{links}",
        region.id,
        region.dimension,
        counted(region.players.len() as u64, "player"),
        grouped(region.entities as u64),
        counted(region.chunks as u64, "chunk"),
    ))
}
