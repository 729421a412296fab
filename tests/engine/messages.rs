//! A message is accepted exactly once, or comes back.

use chunkloom::{
    Answer, Builder, Context, Data, Entity, Error, Event, GameMessage, GlobalContext, MessageInfo,
    Player, Recipient,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

/// Nobody takes 13 coins; only their sender takes 7; 99 make the recipient panic.
#[derive(Serialize, Deserialize)]
struct Coins(u32);

impl Data for Coins {
    const KEY: &'static str = "test:coins";
}

impl Coins {
    fn answer(&self, info: &MessageInfo) -> Answer {
        match (self.0, info.is_returned) {
            (13, _) | (7, false) => Answer::Refuse,
            (99, false) => panic!("on purpose"),
            _ => Answer::Accept,
        }
    }
}

impl GameMessage for Coins {
    fn on_entity(self, info: &MessageInfo, entity: &mut Entity, _: &mut Context<'_>) -> Answer {
        entity.data_mut().get_or_default::<Count>().0 += self.0;
        self.answer(info)
    }

    fn on_place(self, info: &MessageInfo, context: &mut Context<'_>) -> Answer {
        context.update_chunk_data(move |count: &mut Count| count.0 += self.0);
        self.answer(info)
    }

    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        context.data_mut().get_or_default::<Count>().0 += self.0;
        self.answer(info)
    }
}

fn game() -> Builder {
    flat().message::<Coins>()
}

impl World {
    async fn pay(&self, from: &Player, to: Recipient, coins: u32) {
        self.run_on(from.id(), move |_, context| context.send(to, &Coins(coins))).await.unwrap();
    }

    async fn coins(&self, player: &Player) -> u32 {
        self.run_on(player.id(), |it, _| it.data().get::<Count>().map_or(0, |it| it.0)).await
    }

    async fn coins_at_away_and_global(&self) -> [u32; 2] {
        let count = |count: Option<&Count>| count.map_or(0, |it| it.0);
        self.run_at(AWAY, move |it| [count(it.chunk_data()), count(it.global_data())]).await
    }

    async fn all_delivered(&self) {
        self.until(|| {
            self.metrics().value("chunkloom_cache_bytes", &[("cache", "messages")]) == Some(0.0)
        })
        .await;
        self.ticks(2).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn each_kind_of_recipient_accepts_or_returns_with_its_changes_undone() {
    for clock in CLOCKS {
        let world = World::start(game().clock(clock)).await;
        let (ann, bob) = (world.player("ann", HOME).await, world.player("bob", AWAY).await);
        let place = Recipient::Place(OVERWORLD.clone(), AWAY);
        for to in [Recipient::player("bob"), Recipient::Entity(bob.id()), place, Recipient::Global]
        {
            for coins in [1000, 7, 99] {
                world.pay(&ann, to.clone(), coins).await;
            }
        }
        world.all_delivered().await;
        assert_eq!([world.coins(&ann).await, world.coins(&bob).await], [4 * 106, 2000]);
        assert_eq!(world.coins_at_away_and_global().await, [1000, 1000]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn it_waits_for_a_player_who_has_left_and_returns_from_one_who_never_was() {
    for clock in CLOCKS {
        let world = World::start(game().clock(clock)).await;
        let (ann, bob) = (world.player("ann", HOME).await, world.player("bob", AWAY).await);
        world.pay(&ann, Recipient::player("bob"), 100).await;
        bob.leave();
        world.pay(&ann, Recipient::player("bob"), 20).await;
        world.pay(&ann, Recipient::player("bbo"), 3).await;
        world.pay(&ann, Recipient::Entity(chunkloom::EntityId::from_u128(5)), 40).await;
        world.ticks(5).await;
        let bob = world.player("bob", HOME).await;
        world.all_delivered().await;
        assert_eq!([world.coins(&ann).await, world.coins(&bob).await], [43, 120]);
    }
}

#[tokio::test]
async fn it_returns_to_the_place_of_a_sender_that_is_gone() {
    let world = World::start(game()).await;
    let (_hold, id) = (world.keep(AWAY, 0), world.spawn(CRATE, AWAY).await);
    let last_will = |it: &mut Entity, context: &mut Context<'_>| {
        context.despawn(it.id());
        context.send(Recipient::player("nobody"), &Coins(5))
    };
    world.run_on(id, last_will).await.unwrap();
    world.all_delivered().await;
    assert_eq!(world.coins_at_away_and_global().await, [5, 0]);
}

#[tokio::test]
async fn what_nobody_takes_is_kept_also_by_a_game_that_does_not_know_it() {
    let folder = tempfile::tempdir().unwrap();
    for (session, builder) in [game(), flat(), game()].into_iter().enumerate() {
        let world = World::start(builder.world_folder(folder.path())).await;
        let (mut events, ann) = (world.subscribe(), world.player("ann", HOME).await);
        if session == 0 {
            world.pay(&ann, Recipient::Global, 13).await;
        }
        world.ticks(9).await;
        let kept =
            drain(&mut events).into_iter().filter(|it| matches!(it, Event::MessageKept { .. }));
        assert_eq!((kept.count(), world.coins(&ann).await), (usize::from(session != 1), 0));
        world.shutdown().await.unwrap();
    }
}

#[tokio::test]
async fn a_message_that_cannot_be_sent_says_why_and_one_of_a_failed_call_is_not_sent() {
    let world = World::start(flat()).await;
    let unknown = world.run_at(HOME, |it| it.send(Recipient::Global, &Coins(1))).await;
    assert_eq!(unknown, Err(Error::UnknownMessage("test:coins")));
    let world = World::start(game()).await;
    let moon: chunkloom::Dimension = "moon".parse().unwrap();
    let to = Recipient::Place(moon.clone(), HOME);
    assert_eq!(
        world.run_at(HOME, |it| it.send(to, &Coins(1))).await,
        Err(Error::UnknownDimension(moon))
    );
    let fails = |it: &mut Context<'_>| assert!(it.send(Recipient::Global, &Coins(1)).is_err());
    assert!(world.outcome(world.at(OVERWORLD, HOME).run(fails).unwrap()).await.is_err());
    world.all_delivered().await;
    assert_eq!(world.coins_at_away_and_global().await, [0, 0]);
}

/// Each is a digit behind those before it.
#[derive(Serialize, Deserialize)]
struct Digit(u32);

impl Data for Digit {
    const KEY: &'static str = "test:digit";
}

impl GameMessage for Digit {
    fn on_global(self, _: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        let Count(digits) = context.data_mut().get_or_default();
        *digits = *digits * 10 + self.0;
        Answer::Accept
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn those_of_one_caller_keep_their_order_also_from_claims() {
    for clock in CLOCKS {
        let world = World::start(flat().message::<Digit>().clock(clock)).await;
        let ann = world.player("ann", HOME).await;
        let send =
            |digit, context: &mut Context<'_>| context.send(Recipient::Global, &Digit(digit));
        let task = |first| {
            ann.tasks().run(move |_, context| {
                send(first, context).unwrap();
                [1, 2]
                    .map(|later| context.claim([], move |[], it| send(first + later, it).unwrap()))
            })
        };
        for handle in [1, 4, 7].map(task) {
            world.outcome(handle.unwrap()).await.unwrap();
        }
        world.all_delivered().await;
        assert_eq!(world.coins_at_away_and_global().await[1], 123_456_789);
    }
}

#[tokio::test]
async fn a_global_task_that_panics_has_neither_paid_nor_sent() {
    let world = World::start(game()).await;
    let fails = world.global().run(|it| {
        it.data_mut().insert(Count(1));
        it.send(Recipient::Place(OVERWORLD.clone(), AWAY), &Coins(1)).unwrap_err()
    });
    assert!(world.outcome(fails.unwrap()).await.is_err());
    world.all_delivered().await;
    assert_eq!(world.coins_at_away_and_global().await, [0, 0]);
}
