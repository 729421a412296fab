//! `[minecraft]`.

use std::time::Duration;

use chunkloom_actors::model::settings::{MAX_PLAYERS, TICKS_PER_SECOND};

use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::net::gateway_settings::{
    Auth, GameMode, MAX_COMPRESSION_THRESHOLD, MAX_MOTD_CHARS, NAME_RULE, Settings, is_name_or_uuid,
};

pub(super) const KEYS: &[&str] = &[
    "auth",
    "game_mode",
    "max_players",
    "motd",
    "compression_threshold",
    "allow",
    "operators",
    "voxy",
    "spawn",
    "session_server",
    "login_timeout",
    "timeout",
    "max_connections_per_address",
];

/// Velocity's secret is left empty: it is no part of a scenario.
pub(super) fn read(node: &Node) -> Result<Settings, ScenarioError> {
    let table = node.table(KEYS)?;
    let usual = Settings::default();
    let auths = [
        ("offline", &Auth::Offline),
        ("online", &Auth::Online),
        ("velocity", &Auth::Velocity(String::new())),
    ];
    let threshold = table
        .read("compression_threshold", |it| it.integer(-1, MAX_COMPRESSION_THRESHOLD as i32))?;
    Ok(Settings {
        auth: table.read("auth", |it| it.choice(&auths))?.cloned().unwrap_or_default(),
        game_mode: table.read("game_mode", |it| it.choice(&GameMode::USUAL))?.unwrap_or_default(),
        max_players: table
            .read("max_players", |it| it.integer(0, MAX_PLAYERS as u32))?
            .unwrap_or(usual.max_players),
        motd: table.read("motd", motd)?.unwrap_or(usual.motd),
        compression_threshold: threshold
            .map_or(usual.compression_threshold, |it| it.try_into().ok()),
        allow: table.read("allow", players)?.unwrap_or_default(),
        operators: table.read("operators", players)?.unwrap_or_default(),
        voxy: table.read("voxy", Node::boolean)?.unwrap_or(usual.voxy),
        spawn: table.read("spawn", column)?,
        session_server: table.read("session_server", url)?.unwrap_or(usual.session_server),
        login_timeout: table.read("login_timeout", timeout)?.unwrap_or(usual.login_timeout),
        timeout: table.read("timeout", timeout)?.unwrap_or(usual.timeout),
        max_connections_per_address: table
            .read("max_connections_per_address", |it| it.integer(1, u32::MAX))?,
        view_distance: usual.view_distance,
    })
}

fn motd(node: &Node) -> Result<String, ScenarioError> {
    match node.text()? {
        text if text.chars().count() <= MAX_MOTD_CHARS => Ok(text.to_owned()),
        _ => {
            Err(node.mismatch("at most 1,000 characters", "the server list shows two short lines"))
        }
    }
}

fn players(node: &Node) -> Result<Vec<String>, ScenarioError> {
    let entry = |item: &Node| match item.text()?.trim() {
        text if is_name_or_uuid(text) => Ok(text.to_owned()),
        _ => Err(item.mismatch("a player's name or UUID", NAME_RULE)),
    };
    node.items(r#"["ada", "grace"]"#)?.iter().map(entry).collect()
}

fn column(node: &Node) -> Result<(i32, i32), ScenarioError> {
    match node.items("[100, -200]")? {
        [x, z] => Ok((x.coordinate()?.floor() as i32, z.coordinate()?.floor() as i32)),
        _ => Err(node.mismatch("[x, z]", "the height follows from the land")),
    }
}

fn url(node: &Node) -> Result<String, ScenarioError> {
    match node.text()? {
        text if crate::format::http::host_of(text).is_some() => Ok(text.to_owned()),
        _ => {
            Err(node
                .mismatch("an HTTP address", "write it as \"https://sessionserver.mojang.com\""))
        }
    }
}

fn timeout(node: &Node) -> Result<Duration, ScenarioError> {
    // A client gives up on a server that is silent for 30 s, and keep-alives go thrice in this time.
    match Duration::from_millis(node.ticks()? * 1000 / TICKS_PER_SECOND) {
        time if (1..=60).contains(&time.as_secs()) => Ok(time),
        _ => Err(node.mismatch("from \"1s\" to \"60s\"", "choose a time within that limit")),
    }
}
