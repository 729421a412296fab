//! Players who do all that the game allows, at random, in two camps; and a count of their gold.

use std::collections::BTreeSet;

use chunkloom::{
    BlockPos, BlockState, Context, Dimension, Engine, EntityKind, Error, Position, Random, Spot,
};

use crate::client::Client;
use crate::game::commands::Command;
use crate::game::gold::{DROP, Purse, Treasury};
use crate::game::health::Health;
use crate::game::scores::Scoreboard;
use crate::game::zombies::{NIGHT, ZOMBIE};
use crate::game::{chests, dungeon};

const NAMES: [&str; 6] = ["ann", "bob", "cy", "dee", "eve", "flo"];
/// Each is on a corner of four chunks.
const CAMPS: [BlockPos; 2] = [BlockPos::new(16, 64, 16), BlockPos::new(1600, 64, 16)];

fn chest_places(camp: BlockPos) -> [BlockPos; 2] {
    [camp.offset(-1, 0, 1), camp.offset(1, 0, -1)]
}

/// What the players have come across.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    drops: usize,
    deaths: usize,
    kills: u32,
    dungeons: BTreeSet<Dimension>,
}

impl Seen {
    pub(crate) fn is_eventful(&self) -> bool {
        self.drops > 0 && self.deaths > 0 && self.kills > 0 && self.dungeons.len() > 1
    }
}

async fn tick(engine: &Engine) -> Result<(), Error> {
    match engine.step(1).await {
        Err(Error::NotLockstep) => engine.reached(engine.game_time() + 1).await,
        stepped => stepped,
    }
}

/// They have all left when it returns.
pub(crate) async fn play(engine: &Engine, seed: u64, ticks: u64) -> Result<Seen, Error> {
    let (random, mut seen) = (&mut Random::new(seed), Seen::default());
    let mut clients: [Option<Client>; NAMES.len()] = Default::default();
    engine.global().run(|global| global.set_day_time(NIGHT.start))?;
    for _ in 0..ticks {
        for (name, slot) in NAMES.iter().zip(&mut clients) {
            match slot {
                None if random.chance(0.2) => *slot = Some(Client::join(engine, name).await?),
                None => {}
                Some(client) if random.chance(0.015) => {
                    client.player.leave();
                    *slot = None;
                }
                Some(client) => act(client, random, &mut seen)?,
            }
        }
        tick(engine).await?;
    }
    clients.iter().flatten().for_each(|client| client.player.leave());
    tick(engine).await.map(|()| seen)
}

fn act(client: &mut Client, random: &mut Random, seen: &mut Seen) -> Result<(), Error> {
    client.listen();
    let Some(own) = client.own else { return Ok(()) };
    let distance = |to: Position| (to - own.position).length();
    let nearest = |kind: EntityKind| {
        let all = client.entities.values().map(|(it, _)| *it).filter(|it| it.kind == kind);
        all.min_by(|one, other| distance(one.position).total_cmp(&distance(other.position)))
    };
    let (drop, zombie) = (nearest(DROP), nearest(ZOMBIE));
    let camp = CAMPS[usize::from(own.position.x > 800.0)];
    let is_dead = client.sees(client.player.id()) == Some(Health(0));
    seen.drops += usize::from(drop.is_some());
    seen.deaths += usize::from(is_dead);
    seen.kills = client.globals.get::<Scoreboard>().map_or(seen.kills, |it| it.0.values().sum());
    seen.dungeons.extend(Some(client.dimension.clone()).filter(dungeon::is_dungeon));
    client.walk(Some(drop.map_or(camp.foot(), |it| it.position)))?;

    let (chest, gold) = (chest_places(camp)[random.below(2) as usize], random.below(30));
    let command = match random.below(100) {
        0..5 if is_dead => Command::Respawn,
        0..5 => return zombie.map_or(Ok(()), |it| client.ask(Command::Attack(it.id))),
        5..9 => Command::Throw(gold.into(), camp.offset(random.between(-5, 5), 0, 4).foot()),
        9..13 => Command::Pay(NAMES[random.below(6) as usize].to_owned(), gold.into()),
        13 => Command::Pay("nobody".to_owned(), gold.into()),
        14..20 => Command::Store(chest, i64::from(gold) - 12),
        20..23 => Command::Build(
            chest,
            BlockState::vanilla(["chest", "chest[facing=east]"][gold as usize % 2])?,
        ),
        23 => Command::Build(chest, BlockState::AIR),
        24 if gold < 2 => Command::ClaimLand,
        25 if gold < 3 => Command::Build(camp.offset(3, 3, 3), BlockState::vanilla("torch")?),
        26 if gold < 10 => Command::EnterDungeon(format!("party{}", gold % 3)),
        27..29 => Command::FinishDungeon,
        29 => {
            let camp = CAMPS[gold as usize % 2].foot();
            return client.player.teleport(&Dimension::OVERWORLD, camp).map(|_| ());
        }
        _ => return Ok(()),
    };
    client.ask(command)
}

fn gold_around(camp: BlockPos, context: &Context<'_>) -> u64 {
    let entities = context.entities_near(camp.foot(), 128.0);
    let purses = entities.filter_map(|it| context.entity_data::<Purse>(it.id)).map(|it| it.gold);
    let chests = chest_places(camp).map(|pos| chests::gold_in(pos, context).unwrap());
    purses.chain(chests).sum()
}

/// Lets every message arrive, and then finds all gold that the treasury has paid out, which it
/// returns. It needs the lockstep clock, and nobody online.
pub(crate) async fn audit(engine: &Engine) -> Result<u64, Error> {
    let overworld = &Dimension::OVERWORLD;
    let _holds = CAMPS.map(|camp| engine.hold(overworld, camp.chunk(), 4).unwrap());
    for name in NAMES {
        engine.join(name, overworld, Spot::surface(0.5, 0.5)).await?;
    }
    engine.step(12).await?;
    let paid = engine.global().run(|it| it.data().get::<Treasury>().map_or(0, |it| it.paid_out))?;
    let counts =
        CAMPS.map(|camp| engine.at(overworld, camp).run(move |it| gold_around(camp, it)).unwrap());
    engine.step(1).await?;
    let mut found = 0;
    for count in counts {
        found += count.await.unwrap();
    }
    assert_eq!(found, paid.await.unwrap(), "the gold that was found, and that was paid out");
    assert!(found >= 600 && (found - 600) % dungeon::REWARD == 0, "each is welcomed once: {found}");
    assert_eq!(
        engine.metrics().value("chunkloom_cache_bytes", &[("cache", "messages")]),
        Some(0.0)
    );
    Ok(found)
}
