//! Data types that change, and what a world's format says of its contents.

use chunkloom::{
    BlockEntity, Data, DataError, Event, Facing, MigrationError, OldData, TaskError, Vector,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

/// What [`Count`] has become.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    tens: u32,
}

impl Data for Tally {
    const KEY: &'static str = Count::KEY;
    const VERSION: u32 = 2;

    fn migrate(old: OldData<'_>) -> Result<Self, MigrationError> {
        assert_eq!(old.version(), 0);
        let Count(count) = old.read()?;
        if count % 10 == 0 { Ok(Self { tens: count / 10 }) } else { Err("it is not round".into()) }
    }
}

fn format_of(folder: &tempfile::TempDir) -> u64 {
    let manifest = std::fs::read(folder.path().join("chunkloom.json")).unwrap();
    serde_json::from_slice::<serde_json::Value>(&manifest).unwrap()["format"].as_u64().unwrap()
}

#[tokio::test]
async fn an_old_value_is_migrated_once_and_a_newer_one_is_never_misread() {
    let folder = tempfile::tempdir().unwrap();
    let open = async || {
        let world = World::start(flat().world_folder(folder.path())).await;
        let ann = world.player("ann", HOME).await.id();
        (world, ann)
    };
    let (world, ann) = open().await;
    world.run_on(ann, |it, _| it.data_mut().insert(Count(50))).await;
    world.run_at(HOME, |it| it.update_chunk_data(|count: &mut Count| count.0 = 51)).await;
    world.shutdown().await.unwrap();
    assert_eq!(format_of(&folder), 1);

    for tens in [5, 6] {
        let (world, ann) = open().await;
        let old = world.run_on(ann, |it, _| {
            it.data_mut().get_mut::<Tally>().map(|it| std::mem::replace(&mut it.tens, 6))
        });
        assert_eq!(old.await, Some(tens));
        let failed = world.at(OVERWORLD, HOME).run(|it| it.update_chunk_data(|_: &mut Tally| ()));
        assert!(
            world
                .outcome(failed.unwrap())
                .await
                .unwrap_err()
                .to_string()
                .contains("it is not round")
        );
        world.shutdown().await.unwrap();
    }
    assert_eq!(format_of(&folder), 2);

    let (world, ann) = open().await;
    let error = world.run_on(ann, |it, _| it.data().try_get::<Count>().unwrap_err()).await;
    assert!(error.to_string().contains("version 2, which is newer than 0"), "{error}");
    assert_eq!(world.run_at(HOME, |it| it.chunk_data().copied()).await, Some(Count(51)));
}

#[test]
fn a_value_in_a_block_entity_is_migrated_too() {
    let mut chest = BlockEntity::new("minecraft:chest");
    assert_eq!(chest.get::<Tally>(), Ok(None));
    chest.insert(&Count(30)).unwrap();
    assert_eq!(chest.get(), Ok(Some(Tally { tens: 3 })));
    chest.insert(&Tally { tens: 4 }).unwrap();
    assert!(matches!(chest.get::<Count>(), Err(DataError::Unreadable { .. })));
}

#[tokio::test]
async fn global_data_is_saved_digested_and_kept_if_it_cannot_be_read() {
    let (folder, mut digests) = (tempfile::tempdir().unwrap(), Vec::new());
    for count in [1, 2] {
        if count == 2 {
            let world = World::start(flat().world_folder(folder.path())).await;
            let mut events = world.subscribe();
            let failed = world.global().run(|it| it.data_mut().get_or_default::<Tally>().tens = 9);
            assert!(matches!(world.outcome(failed.unwrap()).await, Err(TaskError::Data(_))));
            assert!(matches!(drain(&mut events)[..], [Event::GlobalDataFailed { .. }]));
            world.shutdown().await.unwrap();
        }
        let world = World::start(flat().world_folder(folder.path()).digest()).await;
        world.global().run(|it| it.data_mut().get_or_default::<Count>().0 += 1).unwrap();
        assert_eq!(world.run_at(HOME, |it| it.global_data().copied()).await, Some(Count(count)));
        digests.push(world.shutdown().await.unwrap().digest);
    }
    assert!(digests[0] != digests[1] && format_of(&folder) == 2);
}

#[tokio::test]
async fn facing_and_velocity_are_saved_and_digested() {
    let (facing, velocity) = (Facing::new(90.0, -10.0), Vector::new(0.1, 0.0, 0.2));
    let mut digests = Vec::new();
    for moves in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let world = World::start(flat().world_folder(folder.path()).digest()).await;
        for id in [world.player("ann", HOME).await.id(), world.spawn(CRATE, HOME).await] {
            let steer = move |it: &mut chunkloom::Entity, _: &mut chunkloom::Context<'_>| {
                it.set_facing(if moves { facing } else { Facing::new(f32::NAN, 0.0) });
                it.set_velocity(velocity * if moves { 1.0 } else { f64::INFINITY });
            };
            world.run_on(id, steer).await;
        }
        digests.push(world.shutdown().await.unwrap().digest);
        assert_eq!(format_of(&folder), 1 + u64::from(moves));
        let world = World::start(flat().world_folder(folder.path())).await;
        let (ann, found) = (world.player("ann", HOME).await, world.find(CRATE, HOME).await[0]);
        let own = world.run_on(ann.id(), |it, _| (it.facing(), it.velocity())).await;
        assert_eq!(
            [(found.facing, found.velocity) == (facing, velocity), own == (facing, Vector::ZERO)],
            [moves; 2]
        );
    }
    assert_ne!(digests[0], digests[1]);
}

#[tokio::test]
async fn a_viewer_is_shown_a_migrated_value_and_leaves_the_digest_alone() {
    let mut digests = Vec::new();
    for is_watched in [false, true] {
        let world = World::start(flat().show::<Tally>(chunkloom::Audience::Viewers).digest()).await;
        let ann = world.player("ann", HOME).await;
        world.run_on(ann.id(), |it, _| it.data_mut().insert(Count(50))).await;
        ann.leave();
        world.ticks(1).await;
        let ann = world.player("ann", HOME).await;
        let mut updates = is_watched.then(|| ann.updates());
        world.ticks(1).await;
        let shown = std::iter::from_fn(|| updates.as_mut()?.try_next()).find_map(|it| match it {
            chunkloom::PlayerUpdate::EntityData(_, chunkloom::DataChange::Set(it)) => {
                it.get().unwrap()
            }
            _ => None,
        });
        assert_eq!(shown, is_watched.then_some(Tally { tens: 5 }));
        digests.push(world.shutdown().await.unwrap().digest);
    }
    assert_eq!(digests[0], digests[1]);
}
