//! A dungeon for each party: a dimension that is made when the first enters, and then removed.

use chunkloom::{
    Answer, BlockState, ChunkDraft, Context, Data, Dimension, Entity, Error, GameMessage,
    GenerateError, Generator, GlobalContext, MessageInfo, Position, Recipient,
};
use serde::{Deserialize, Serialize};

use super::gold;

pub(crate) const NAMESPACE: &str = "dungeon";
pub(crate) const REWARD: u64 = 25;
const ENTRANCE: Position = Position::new(8.5, 64.0, 8.5);

/// An endless low hall, where it is always dark.
pub(crate) struct Vault;

impl Generator for Vault {
    fn name(&self) -> &str {
        "vault"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        let bricks = BlockState::vanilla("stone_bricks")?;
        draft.fill_layers(63, 63, bricks);
        draft.fill_layers(68, 68, bricks);
        Ok(())
    }
}

pub(crate) fn is_dungeon(dimension: &Dimension) -> bool {
    dimension.name().split_once(':').is_some_and(|(namespace, _)| namespace == NAMESPACE)
}

pub(crate) fn enter(player: &Entity, party: &str, context: &mut Context<'_>) -> Result<(), Error> {
    let Ok(dungeon) = format!("{NAMESPACE}:{party}").parse::<Dimension>() else { return Ok(()) };
    let player = player.id();
    context.global().run(move |global| {
        if !global.dimensions().contains(&dungeon) {
            global.add_dimension(&dungeon)?;
        }
        global.on_entity(player).teleport(&dungeon, ENTRANCE).map(drop)
    })?;
    Ok(())
}

pub(crate) fn finish(context: &mut Context<'_>) -> Result<(), Error> {
    context.send(Recipient::Global, &Finished(context.dimension().clone()))
}

/// The reward and the removal are one change, so a party gets one reward, whenever a crash comes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Finished(Dimension);

impl Data for Finished {
    const KEY: &'static str = "survival:finished";
}

impl GameMessage for Finished {
    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        // Whoever is still inside comes out in the overworld.
        match context.remove_dimension(&self.0) {
            Ok(_) => gold::pay_out(&info.from, REWARD, context),
            Err(_) => Answer::Accept,
        }
    }
}
