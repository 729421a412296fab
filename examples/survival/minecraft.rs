//! The game, played from Minecraft. Each click and command becomes one of the game's own commands.

use std::error::Error;
use std::net::Ipv4Addr;

use chunkloom::minecraft::{
    Argument, Avatar, Call, Command, Edit, GameMode, Gateway, Hooks, Item, Listener, Settings,
    send_message,
};
use chunkloom::{Answer, Clock, Context, Engine, Entity, EntityId, EntityKind, EntitySystem};

use crate::game::commands::{self, Command as Ask};
use crate::game::gold::Purse;
use crate::game::health::Health;
use crate::game::{self, chests, gold, land, zombies};

const KIT: [(u8, &str); 4] = [(36, "iron_sword"), (37, "oak_planks"), (38, "torch"), (39, "chest")];
const GOLD_SLOT: u8 = 44;
const GOLD_PER_CLICK: i64 = 10;

/// Serves at `port` until an operator says `/stop`.
pub(crate) async fn serve(port: u16, operators: Vec<String>) -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::default();
    settings.game_mode = GameMode::Survival;
    settings.motd = "chunkloom's survival example".to_owned();
    settings.spawn = Some((8, 8));
    settings.operators = operators;
    let gateway = Gateway::new(settings)
        .hooks(Survival)
        .entity_look(zombies::ZOMBIE, "zombie")
        .item_look(gold::DROP, "gold_nugget")
        .command(command("claim", "", |_| Some(Ask::ClaimLand)))
        .command(command("finish", "", |_| Some(Ask::FinishDungeon)))
        .command(command("dungeon", "PARTY", |words| {
            Some(Ask::EnterDungeon(words.first()?.clone()))
        }))
        .command(command("pay", "PLAYER GOLD", payment).completing([Argument::Player]));
    let builder = game::install(Engine::builder().clock(Clock::Realtime)).entity_system(Showing);
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into())?;
    let (engine, server) = gateway.start(builder, listener).await?;
    eprintln!("minecraft at {}", server.address());
    server.stop_requested().await;
    server.close().await;
    engine.shutdown().await?;
    Ok(())
}

fn payment(words: &[String]) -> Option<Ask> {
    let [to, gold] = words else { return None };
    Some(Ask::Pay(to.clone(), gold.parse().ok()?))
}

fn command(name: &str, syntax: &str, parse: fn(&[String]) -> Option<Ask>) -> Command {
    Command::new(name, syntax, move |call: Call| async move {
        let ask = parse(&call.arguments).ok_or_else(|| call.misuse())?;
        let sender = call.sender.ok_or("Only a player can do that")?;
        commands::submit(&sender.player, ask).map_err(|error| error.to_string())?;
        Ok(String::new())
    })
}

/// Shows a player's health as hearts, and their gold as nuggets.
struct Showing;

impl EntitySystem for Showing {
    fn name(&self) -> &str {
        "showing"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn tick(&self, player: &mut Entity, _: &mut Context<'_>) {
        let Health(health) = player.data().get().copied().unwrap_or(Health::FULL);
        let Purse { gold } = player.data().get().copied().unwrap_or_default();
        let mut avatar = Avatar::of(player);
        avatar.set_health(health as f32);
        avatar.set_slot(GOLD_SLOT, Item::new("gold_nugget", gold));
    }
}

struct Survival;

impl Hooks for Survival {
    fn on_join(&self, player: &mut Entity, context: &mut Context<'_>) {
        KIT.into_iter()
            .for_each(|(slot, item)| Avatar::of(player).set_slot(slot, Item::new(item, 1)));
        let help = "Click a chest with gold to store some, and without to take some. Try /help.";
        send_message(context, player.id(), help).ok();
    }

    fn on_break(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        if !edit.blocks.iter().all(|(pos, _)| land::may_touch(*pos, player, context)) {
            send_message(context, player.id(), "You cannot build here").ok();
            return Answer::Refuse;
        }
        // The game sets the blocks itself, so that a chest spills its gold.
        let built =
            edit.blocks.drain(..).try_for_each(|(pos, state)| land::build(pos, state, context));
        built.map_or(Answer::Refuse, |()| Answer::Accept)
    }

    fn on_place(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        self.on_break(edit, player, context)
    }

    fn on_use(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        let block = context.block(edit.pos).unwrap_or_default();
        if &*context.registry().name(block) != chests::CHEST {
            return Answer::Accept;
        }
        let amount = if edit.slot == GOLD_SLOT { GOLD_PER_CLICK } else { -GOLD_PER_CLICK };
        commands::obey(player, Ask::Store(edit.pos, amount), context).ok();
        Answer::Refuse
    }

    fn on_attack(
        &self,
        target: EntityId,
        player: &mut Entity,
        context: &mut Context<'_>,
    ) -> Answer {
        let is_zombie = context.entity(target).is_some_and(|it| it.kind == zombies::ZOMBIE);
        match is_zombie && commands::obey(player, Ask::Attack(target), context).is_ok() {
            true => Answer::Accept,
            false => Answer::Refuse,
        }
    }

    fn on_respawn(&self, player: &mut Entity, context: &mut Context<'_>) {
        commands::obey(player, Ask::Respawn, context).ok();
    }
}
