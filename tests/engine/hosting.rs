//! Engines inside a host: its runtime, its supervisor, and each other's company.

use std::cell::RefCell;

use chunkloom::supervision::ractor::{
    Actor, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent,
};
use chunkloom::{BlockDef, ChunkDraft, Clock, Dimension, Error, TaskError, supervision};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::generators::AtHome;
use crate::support::*;

#[tokio::test]
async fn two_engines_in_one_process_share_nothing() {
    let mut builder = flat();
    builder.register_block(BlockDef::new("test:lamp").light(9)).unwrap();
    let (one, other) = (World::start(builder).await, World::start(flat()).await);
    let mut events = other.subscribe();
    one.player("ann", HOME).await;
    one.put(HOME, "test:lamp");
    one.ticks(5).await;
    assert_eq!((other.game_time(), drain(&mut events)), (0, vec![]));
    assert_eq!(other.get(HOME).await, block("air"));
    assert!(other.registry().states("test:lamp").is_err());

    let ann = other.player("ann", AWAY).await;
    one.shutdown().await.unwrap();
    assert_eq!(other.place_of(ann.id()).await.1, AWAY.foot());
}

#[tokio::test(flavor = "current_thread")]
async fn real_time_engine_runs_on_a_current_thread_runtime() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    assert_eq!(world.step(1).await, Err(Error::NotLockstep));
    let (_home, ann) = (world.keep(HOME, 0), world.player("ann", AWAY).await);
    world.split(world.merge().await).await;
    guarded(ann.teleport(NETHER, HOME.foot()).unwrap()).await.unwrap();
    let summary = guarded(world.shutdown()).await.unwrap();
    assert_eq!(summary.players[0].dimension, Dimension::NETHER);
}

/// Passes on how each of its children ends.
struct Host(UnboundedSender<(ActorId, Result<(), String>)>);

impl Actor for Host {
    type Msg = ();
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<()>,
        event: SupervisionEvent,
        (): &mut (),
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorTerminated(child, ..) => {
                self.0.send((child.get_id(), Ok(())))?
            }
            SupervisionEvent::ActorFailed(child, error) => {
                self.0.send((child.get_id(), Err(error.to_string())))?;
            }
            _ => {}
        }
        Ok(())
    }
}

type Endings = UnboundedReceiver<(ActorId, Result<(), String>)>;

async fn linked(builder: chunkloom::Builder) -> (ActorRef<()>, Endings, World) {
    let (sender, endings) = unbounded_channel();
    let (host, _) = Actor::spawn(None, Host(sender), ()).await.unwrap();
    let engine = supervision::start_linked(builder, host.get_cell()).await.unwrap();
    (host, endings, World(engine))
}

#[tokio::test]
async fn supervisor_hears_of_a_clean_end_and_not_of_a_regions_restart() {
    let (_host, mut endings, world) = linked(flat()).await;
    world.player("ann", HOME).await;
    world.run_at(HOME, |context| context.fail_region("local")).await;
    let (root, due) = (supervision::root(&world), world.at(OVERWORLD, HOME).run(|_| 7).unwrap());
    root.stop(None);
    assert_eq!(guarded(endings.recv()).await, Some((root.get_id(), Ok(()))));
    assert_eq!(due.await, Ok(7), "stopping the root is an orderly shutdown");
}

#[tokio::test]
async fn supervisor_hears_of_a_fault_without_anyone_asking() {
    let generator = AtHome(|_: &mut ChunkDraft<'_>| Err("no such asset".into()));
    let builder = flat().clock(Clock::Realtime).generator(Dimension::OVERWORLD, generator);
    let (_host, mut endings, world) = linked(builder).await;
    let task = world.at(OVERWORLD, HOME).run(|_| ()).unwrap();
    let (_, ending) = guarded(endings.recv()).await.unwrap();
    assert!(ending.unwrap_err().contains("no such asset"));
    assert_eq!(guarded(task).await, Err(TaskError::ShutDown));
    assert!(matches!(guarded(world.shutdown()).await, Err(Error::Fault(_))));
}

#[tokio::test]
async fn engine_that_dies_with_its_supervisor_leaves_nobody_waiting() {
    let (host, _endings, world) = linked(flat()).await;
    let (ann, mut events) = (world.player("ann", HOME).await, world.subscribe_to(|_| false));
    let waiting = [
        ann.tasks().after(100, |_, _| ()).unwrap(),
        world.at(OVERWORLD, HOME).after(100, |_| ()).unwrap(),
        world.global().after(100, |_| ()).unwrap(),
    ];
    world.ticks(1).await;
    host.stop(None);
    assert_eq!(guarded(events.next()).await, None);
    for task in waiting {
        assert_eq!(guarded(task).await, Err(TaskError::ShutDown));
    }
    assert_eq!(guarded(world.step(1)).await, Err(Error::ShutDown));
}

#[tokio::test]
async fn dropping_the_engine_ends_its_threads() {
    thread_local! {
        /// Dropped when its thread ends.
        static ALIVE: RefCell<Option<UnboundedSender<()>>> = const { RefCell::new(None) };
    }
    let (sender, mut alive) = unbounded_channel();
    let (weak, in_tick) = (sender.downgrade(), sender.clone());
    let generator = AtHome(move |_: &mut ChunkDraft<'_>| {
        ALIVE.set(weak.upgrade());
        Ok(())
    });
    let world = World::start(flat().threads(1).generator(Dimension::OVERWORLD, generator)).await;
    let ann = world.player("ann", HOME).await;
    world.run_at(HOME, move |_| ALIVE.set(Some(in_tick))).await;
    drop(sender);
    assert_eq!(alive.sender_strong_count(), 2, "a tick thread and a generation thread");

    drop(world);
    assert_eq!(guarded(alive.recv()).await, None);
    assert_eq!(ann.move_to(HOME.foot()), Err(Error::ShutDown));
}
