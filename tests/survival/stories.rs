//! Each rule of the game, as its players see it.

use chunkloom::{BlockPos, BlockState, DataMap, Dimension, Engine, EntityId, Position};

use crate::builder;
use crate::client::Client;
use crate::game::chests::Contents;
use crate::game::commands::Command;
use crate::game::gold::{DROP, Purse};
use crate::game::health::{Health, Hurt};
use crate::game::land::Owner;
use crate::game::scores::Scoreboard;
use crate::game::zombies::{NIGHT, ZOMBIE};

const OVERWORLD: &Dimension = &Dimension::OVERWORLD;
const SPAWN: BlockPos = BlockPos::new(8, 64, 8);

struct Story {
    engine: Engine,
    clients: [Client; 2],
}

fn block(text: &str) -> BlockState {
    BlockState::vanilla(text).unwrap()
}

impl Story {
    async fn begin(builder: chunkloom::Builder) -> Self {
        let engine = builder.start().await.unwrap();
        let clients = [
            Client::join(&engine, "ann").await.unwrap(),
            Client::join(&engine, "bob").await.unwrap(),
        ];
        let mut story = Self { engine, clients };
        story.wait(4).await;
        story
    }

    async fn wait(&mut self, ticks: u64) {
        self.engine.step(ticks).await.unwrap();
        self.clients.iter_mut().for_each(Client::listen);
    }

    async fn ask(&mut self, who: usize, command: Command) {
        self.clients[who].ask(command).unwrap();
        self.wait(1).await;
    }

    fn put(&self, who: usize, pos: BlockPos) {
        self.clients[who].player.move_to(pos.foot()).unwrap();
    }

    fn purses(&self) -> [Option<u64>; 2] {
        self.clients.each_ref().map(|it| it.sees::<Purse>(it.player.id()).map(|it| it.gold))
    }

    fn zombies(&self) -> Vec<Position> {
        let all = self.clients[0].entities.values().filter(|(it, _)| it.kind == ZOMBIE);
        all.map(|(it, _)| it.position).collect()
    }

    async fn zombie_at(&mut self, pos: BlockPos) -> EntityId {
        let data = DataMap::default().with(Health::FULL);
        let spawned =
            self.engine.at(OVERWORLD, pos).run(move |it| it.spawn(ZOMBIE, pos.foot(), data));
        self.wait(1).await;
        spawned.unwrap().await.unwrap().unwrap()
    }
}

#[tokio::test]
async fn zombies_spawn_only_in_the_dark() {
    let mut story = Story::begin(builder()).await;
    story.wait(200).await;
    assert_eq!(story.zombies(), []);
    story.engine.global().run(|it| it.set_day_time(NIGHT.start)).unwrap();
    let places = [(0, 0), (-7, -7), (-7, 7), (7, -7), (7, 7)].map(|(x, z)| SPAWN.offset(x, 0, z));
    let light = |state| places.map(|pos| story.engine.set_block(OVERWORLD, pos, state).unwrap());
    light(block("glowstone"));
    story.engine.step(200).await.unwrap();
    light(BlockState::AIR);
    story.wait(0).await;
    assert_eq!(story.zombies(), []);
    story.wait(200).await;
    assert_ne!(story.zombies(), []);
}

#[tokio::test]
async fn a_zombie_chases_the_nearest_living_player_in_sight() {
    for (hinders_ann, way) in [("nothing", -1.0), ("wall", 1.0), ("death", 1.0)] {
        let mut story = Story::begin(builder()).await;
        story.put(1, SPAWN.offset(20, 0, 0));
        if hinders_ann == "wall" {
            story
                .engine
                .fill(OVERWORLD, SPAWN.offset(2, 0, -3), SPAWN.offset(2, 2, 3), block("stone"))
                .unwrap();
        } else if hinders_ann == "death" {
            story.clients[0].player.tasks().run(|it, _| it.data_mut().insert(Health(0))).unwrap();
        }
        story.zombie_at(SPAWN.offset(8, 0, 0)).await;
        story.wait(20).await;
        let [zombie] = story.zombies()[..] else { panic!() };
        assert!((zombie.x - 16.5) * way > 2.0 && zombie.y == 64.0, "{hinders_ann}: {zombie:?}");
    }
}

#[tokio::test]
async fn a_blow_knocks_back_whatever_the_client_had_sent_and_others_see_it() {
    let mut story = Story::begin(builder()).await;
    let (ann, stale) = (story.clients[0].player.clone(), story.clients[0].own.unwrap());
    story.put(1, SPAWN.offset(-12, 0, 0));
    story.zombie_at(SPAWN.offset(1, 0, 0)).await;
    assert_eq!(story.clients[1].sees(ann.id()), Some(Health(17)));
    assert_eq!(story.clients[1].events[0].get::<Hurt>().unwrap().unwrap().0, ann.id());
    assert_eq!(story.clients[1].sees::<Purse>(ann.id()), None);
    ann.report_move(stale).unwrap();
    story.wait(1).await;
    assert_eq!(story.clients[1].entities[&ann.id()].0.velocity.x, -0.8);
    story.clients[0].walk(None).unwrap();
    story.wait(1).await;
    assert_eq!(story.clients[1].entities[&ann.id()].0.position.x, 8.5 - 0.8);
}

#[tokio::test]
async fn one_of_two_takes_a_drop_and_keeps_it_if_they_leave_at_once() {
    let mut story = Story::begin(builder()).await;
    story.ask(0, Command::Throw(40, SPAWN.offset(5, 0, 0).foot())).await;
    assert_eq!(story.purses(), [Some(60), Some(100)]);
    (0..2).for_each(|who| story.put(who, SPAWN.offset(5, 0, 0)));
    story.wait(1).await;
    story.clients.iter().for_each(|it| it.player.leave());
    for (index, name) in ["ann", "bob"].into_iter().enumerate() {
        story.clients[index] = Client::join(&story.engine, name).await.unwrap();
    }
    story.wait(3).await;
    assert!([[Some(100), Some(100)], [Some(60), Some(140)]].contains(&story.purses()));
    assert!(story.clients[0].entities.values().all(|(it, _)| it.kind != DROP));
}

#[tokio::test]
async fn a_claim_guards_land_and_its_chest() {
    let (mut story, chest) = (Story::begin(builder()).await, SPAWN.offset(2, 0, 0));
    story.ask(0, Command::ClaimLand).await;
    story.ask(0, Command::Build(chest, block("chest"))).await;
    story.ask(0, Command::Store(chest, 70)).await;
    assert_eq!(story.clients[0].events[0].get(), Ok(Some(Contents(70))));
    assert_eq!(story.clients[1].events, []);
    story.ask(1, Command::Store(chest, -70)).await;
    story.ask(1, Command::Build(chest, BlockState::AIR)).await;
    story.ask(0, Command::Build(chest, block("chest[facing=east]"))).await;
    story.ask(0, Command::Store(chest, -50)).await;
    assert_eq!(story.purses(), [Some(80), Some(100)]);
    for chunks_east in [1, 2] {
        story.put(1, SPAWN.offset(16 * chunks_east, 0, 0));
        story.ask(1, Command::ClaimLand).await;
    }
    let owners =
        [0, 1, 2].map(|x| story.clients[1].chunks[&SPAWN.chunk().offset(x, 0)].get::<Owner>());
    assert_eq!(owners, [Some(Owner("ann".into())), None, Some(Owner("bob".into()))]);
}

#[tokio::test]
async fn a_torch_falls_to_the_ground() {
    let mut story = Story::begin(builder()).await;
    story.ask(0, Command::Build(SPAWN.offset(1, 4, 0), block("torch"))).await;
    story.wait(10).await;
    assert_eq!(story.engine.block(OVERWORLD, SPAWN.offset(1, 0, 0)).await, Ok(block("torch")));
}

#[tokio::test]
async fn the_scoreboard_a_dungeon_and_a_payment_to_someone_offline_outlast_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut story = Story::begin(builder().world_folder(folder.path())).await;
    story.clients[1].player.leave();
    let zombie = story.zombie_at(SPAWN.offset(2, 0, 0)).await;
    (0..3).for_each(|_| story.clients[0].ask(Command::Attack(zombie)).unwrap());
    story.ask(0, Command::Pay("bob".into(), 30)).await;
    story.ask(0, Command::EnterDungeon("one".into())).await;
    story.wait(3).await;
    story.engine.shutdown().await.unwrap();
    assert_continues(folder.path()).await;
}

/// The test above has written `survival`, which must never be written again.
#[tokio::test]
async fn a_stored_world_of_format_2_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/worlds/survival/.");
    let copied = std::process::Command::new("cp").args(["-R", fixture]).arg(folder.path()).status();
    assert!(copied.unwrap().success());
    assert_continues(folder.path()).await;
}

async fn assert_continues(folder: &std::path::Path) {
    let mut story = Story::begin(builder().world_folder(folder)).await;
    assert_eq!(story.purses(), [Some(70), Some(130)]);
    assert_eq!(story.clients[1].globals.get(), Some(Scoreboard([("ann".into(), 1)].into())));
    assert_eq!(story.clients[0].dimension.name(), "dungeon:one");
    assert!(folder.join("dimensions/dungeon/one/region").is_dir());
    story.clients[0].ask(Command::FinishDungeon).unwrap();
    story.ask(0, Command::FinishDungeon).await;
    story.wait(10).await;
    assert_eq!((story.purses(), &story.clients[0].dimension), ([Some(95), Some(130)], OVERWORLD));
    assert!(!folder.join("dimensions/dungeon/one").exists());
    story.engine.shutdown().await.unwrap();
}
