//! A scoreboard, which is global data: saved with the world, and shown to everyone.

use std::collections::BTreeMap;

use chunkloom::{Answer, Data, GameMessage, GlobalContext, MessageInfo, Recipient};
use serde::{Deserialize, Serialize};

/// The zombies that each player has killed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scoreboard(pub(crate) BTreeMap<String, u32>);

impl Data for Scoreboard {
    const KEY: &'static str = "survival:scores";
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Kill;

impl Data for Kill {
    const KEY: &'static str = "survival:kill";
}

impl GameMessage for Kill {
    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        if let Recipient::Player(name) = &info.from {
            let Scoreboard(kills) = context.data_mut().get_or_default();
            *kills.entry(name.to_string()).or_default() += 1;
        }
        Answer::Accept
    }
}
