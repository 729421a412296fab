//! The limits on players' names and numbers, which paths, swarms and logs share.

use chunkloom_actors::model::settings::MAX_PLAYERS;

use crate::format::input::error::Problem;
use crate::format::text::{grouped, quoted};

const MAX_NAME_CHARS: usize = 100;

/// Checks that `name` can be a player's.
pub(crate) fn check_name(name: &str) -> Result<(), Problem> {
    if !name.trim().is_empty()
        && name.chars().nth(MAX_NAME_CHARS).is_none()
        && !name.contains(char::is_control)
    {
        return Ok(());
    }
    Err(Problem::new(
        format!("{} cannot name a player", quoted(name)),
        format!("a name has 1 to {MAX_NAME_CHARS} characters, and no control characters"),
    ))
}

pub(super) fn too_many_players() -> Problem {
    let cause = format!("this is past the limit of {} players", grouped(MAX_PLAYERS as u64));
    Problem::new(cause, "use fewer players, counting every path, swarm and log")
}
