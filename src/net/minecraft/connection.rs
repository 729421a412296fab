//! One connection, from its first byte to its last: the task that feeds its [`Session`].

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::OptionFuture;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use super::clients::{Client, Order, Slot};
use super::commands::Call;
use super::ending::Ending;
use super::login::{self, SessionService};
use super::play::{Request, Session, engine_view_distance};
use super::protocol::{ClientSettings, Incoming};
use super::shared::Shared;
use super::socket::Socket;
use super::view::ChunkJob;
use crate::format::text::printable;
use crate::{Dimension, Error, Player, PlayerUpdates, Position, UpdateRun};

type Encoded = Vec<(ChunkJob, Arc<[u8]>)>;

/// What a connection is given.
pub(super) struct Host {
    pub(super) shared: Arc<Shared>,
    pub(super) service: Option<SessionService>,
    /// Its blocking threads encode chunks.
    pub(super) encoders: Handle,
    /// The runtime that has started the gateway. Commands run on it.
    pub(super) callers: Handle,
    pub(super) closing: watch::Receiver<bool>,
}

/// Takes the client out of the world and off the lists, however its task ends.
struct Visit {
    shared: Arc<Shared>,
    slot: Arc<Slot>,
    orders: mpsc::UnboundedReceiver<Order>,
    player: Option<Player>,
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(player) = &self.player {
            player.leave();
            self.shared.counters.note_leave();
            let farewell = format!("{} left the game", self.slot.profile.name);
            self.shared.clients.announce(&farewell, Some("yellow"));
        }
        self.shared.clients.release(&self.slot);
    }
}

pub(super) async fn serve(mut socket: Socket, address: IpAddr, host: &Host) {
    let (shared, mut closing) = (&host.shared, host.closing.clone());
    let entered = tokio::select! {
        entered = tokio::time::timeout(shared.settings.login_timeout, enter(&mut socket, address, host)) => {
            entered.unwrap_or_else(|_| Err(Ending::Dropped("You took too long to log in".to_owned())))
        }
        _ = closing.wait_for(|is_closing| *is_closing) => Err(Ending::stopping()),
    };
    let ending = match entered {
        Ok((mut visit, player, settings)) => {
            let Err(ending) = play(&mut socket, (&mut visit, player), settings, host).await;
            let reason = printable(ending.reason().unwrap_or("disconnected"));
            tracing::info!("{} left: {reason}", visit.slot.profile.name);
            ending
        }
        Err(ending) => {
            tracing::debug!(%address, ?ending, "a connection ends before play");
            ending
        }
    };
    match ending {
        Ending::Refused(_) => shared.counters.refused.add(1),
        Ending::Dropped(_) => shared.counters.dropped.add(1),
        Ending::Closed | Ending::Dismissed(_) => {}
    }
    socket.close(ending.reason()).await;
}

async fn enter(
    socket: &mut Socket,
    address: IpAddr,
    host: &Host,
) -> Result<(Visit, Player, ClientSettings), Ending> {
    let shared = &host.shared;
    let name = login::greet(socket, shared).await?;
    let reserved = async {
        let profile =
            login::identify(socket, (&name, address), shared, host.service.as_ref()).await?;
        shared.clients.reserve(profile, shared.settings.max_players).map_err(Ending::Refused)
    };
    let (slot, orders) = reserved.await.inspect_err(|ending| {
        if let Ending::Refused(reason) = ending {
            tracing::info!(
                "{} from {address} is refused: {}",
                crate::format::text::quoted(&name),
                printable(reason)
            );
        }
    })?;
    let mut visit = Visit { shared: shared.clone(), slot, orders, player: None };
    let profile = visit.slot.profile.clone();
    let (settings, place) =
        tokio::join!(login::configure(socket, &profile, shared), place_for(&profile.name, shared));
    let (settings, (dimension, position)) = (settings?, place?);
    let view_distance = engine_view_distance(settings.view_distance, &shared.settings);
    let player = shared
        .engine
        .join_with_view_distance(&profile.name, &dimension, position, view_distance)
        .await?;
    visit.player = Some(player.clone());
    shared.counters.note_join();
    tracing::info!("{} joined from {}", profile.name, profile.address);
    let client =
        Client { profile, player: player.clone(), dimension, position, ping: None, bytes: 0 };
    *visit.slot.client.lock() = Some(client);
    Ok((visit, player, settings))
}

/// Where a player left off, or else the spawn.
async fn place_for(name: &str, shared: &Shared) -> Result<(Dimension, Position), Error> {
    let engine = &shared.engine;
    let last = match shared.clients.left_at(name) {
        Some(place) => Some(place),
        None => engine.last_seen(name).await?.map(|last| (last.dimension, last.position)),
    };
    match last.filter(|(dimension, _)| engine.dimensions().contains(dimension)) {
        Some(place) => Ok(place),
        None => {
            Ok((Dimension::OVERWORLD, shared.spawns.find(engine, &Dimension::OVERWORLD).await?))
        }
    }
}

async fn play(
    socket: &mut Socket,
    (visit, player): (&mut Visit, Player),
    settings: ClientSettings,
    host: &Host,
) -> Result<std::convert::Infallible, Ending> {
    let shared = &host.shared;
    let mut updates = player.updates();
    let mut session = Session::new(
        shared.clone(),
        (visit.slot.clone(), player.clone()),
        settings,
        Instant::now(),
    );
    read_packets(&mut session, socket, Instant::now())?;
    let mut encoding: Option<JoinHandle<Encoded>> = None;
    let mut request: Option<JoinHandle<Result<String, String>>> = None;
    loop {
        let mut first = None;
        tokio::select! {
            biased;
            ready = socket.ready() => {
                ready?;
                let now = Instant::now();
                let only_moved = read_packets(&mut session, socket, now)?;
                shared.counters.note_work(now.elapsed());
                if only_moved && socket.link.backlog() == 0 {
                    continue;
                }
            }
            update = updates.next() => match update {
                Some(update) => first = Some(UpdateRun::One(update)),
                None => return Err(Error::PlayerLeft.into()),
            },
            order = visit.orders.recv() => match order {
                Some(Order::Message(text)) => session.send_message(&text, None, &mut socket.link.out),
                Some(Order::Kick(reason)) => return Err(Ending::Dismissed(reason)),
                Some(Order::Wake) => {}
                None => return Err(Ending::stopping()),
            },
            Some(encoded) = OptionFuture::from(encoding.as_mut()) => {
                encoding = None;
                let encoded = encoded.map_err(|_| Error::Fault("a chunk cannot be encoded".into()))?;
                encoded.into_iter().for_each(|(job, frame)| session.finish_chunk_job(&job, frame));
            }
            distant = session.next_distant() => {
                session.send_distant(distant, Instant::now(), &mut socket.link.out);
            }
            Some(answer) = OptionFuture::from(request.as_mut()) => {
                request = None;
                match answer.unwrap_or_else(|_| Err("That command has failed".to_owned())) {
                    Ok(text) => session.send_message(&text, None, &mut socket.link.out),
                    Err(text) => session.send_message(&text, Some("red"), &mut socket.link.out),
                }
            }
        }
        let now = Instant::now();
        let stepped = step(&mut session, socket, (first, &mut updates), now);
        session.publish(socket.bytes_sent);
        stepped?;
        if encoding.is_none() {
            encoding = encode(session.chunk_jobs(), host);
        }
        if request.is_none() {
            let sender = || visit.slot.client.lock().clone();
            let next = session.requests.pop_front();
            request = next
                .map(|it| host.callers.spawn(answer(it, sender(), player.clone(), shared.clone())));
        }
        shared.counters.note_work(now.elapsed());
    }
}

/// True if they were all moves, after which nothing is due.
fn read_packets(session: &mut Session, socket: &mut Socket, now: Instant) -> Result<bool, Ending> {
    let mut only_moved = true;
    while let Some(packet) = socket.link.next_packet()? {
        only_moved &= matches!(packet.0, Incoming::Move(..));
        session.handle(packet, now, &mut socket.link.out)?;
    }
    Ok(only_moved)
}

fn step(
    session: &mut Session,
    socket: &mut Socket,
    (first, updates): (Option<UpdateRun>, &mut PlayerUpdates),
    now: Instant,
) -> Result<(), Ending> {
    let link = &mut socket.link;
    for run in first.into_iter().chain(std::iter::from_fn(|| updates.try_next_run())) {
        session.update(run, &mut link.out);
    }
    session.poll(link.backlog(), now, &mut link.out)?;
    socket.flush()
}

fn encode(jobs: Vec<ChunkJob>, host: &Host) -> Option<JoinHandle<Encoded>> {
    let shared = (!jobs.is_empty()).then(|| host.shared.clone())?;
    Some(host.encoders.spawn_blocking(move || {
        let (began, blocks) = (thread_time(), (&*shared.looks, shared.engine.registry()));
        let frames = shared.chunks.encode_all(&jobs, blocks);
        shared.counters.note_work(thread_time().saturating_sub(began));
        jobs.into_iter().zip(frames).collect()
    }))
}

/// The CPU time of this thread, where the system says. An encoder mostly waits for a core.
fn thread_time() -> Duration {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime)
        .try_into()
        .unwrap_or_default();
    #[cfg(not(unix))]
    Duration::ZERO
}

async fn answer(
    request: Request,
    sender: Option<Client>,
    player: Player,
    shared: Arc<Shared>,
) -> Result<String, String> {
    // With no sender a command would count as the terminal's.
    let sender = sender.ok_or("You are not playing")?;
    let engine = &shared.engine;
    match request {
        Request::Command(line) => {
            tracing::info!(
                "{} runs /{}",
                sender.profile.name,
                printable(&crate::format::text::clipped(&line, 256))
            );
            shared
                .commands
                .run(Call::new(engine.clone(), shared.clients.clone(), Some(sender), &line))
                .await
        }
        Request::Rescue(dimension) => {
            let place = shared.spawns.find(engine, &dimension).await;
            place
                .and_then(|place| player.teleport(&dimension, place))
                .map_err(|it| it.to_string())?;
            Ok("You fell out of the world".to_owned())
        }
    }
}
