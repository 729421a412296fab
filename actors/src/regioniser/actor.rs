//! Turns the region map's changes into actors and orders.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

use super::{Change, RegionId, RegionLink, RegionMap};
use crate::bonds::Cause;
use crate::env::DimensionId;
use crate::events::Event;
use crate::generation::{ChunkReader, Delivery, Gather, LoadRequest};
use crate::post::Mail;
use crate::region::{self, Order, Receipt, RegionActor, RegionInfo, Shell, Stage, Wreck};
use crate::runtime::Envelope;
use crate::shared::Shared;
use crate::storage;
use crate::world::{ChunkPos, SectionPos};

pub(crate) enum Message {
    /// Work for a place. The place is claimed, and the work goes to its owner.
    Mail(Mail),
    Report(Report),
    /// Chunks that missed their region, because it merged, split or ended.
    Reroute(Vec<Delivery>),
    Read(ChunkPos, ChunkReader),
    Gather(Box<Gather>),
    /// Every region takes this stage of a lockstep tick.
    Stage(Stage),
    Save(Receipt),
    /// Real time is over: every region closes its tick statistics.
    StopClocks,
    /// Every region saves all that it has, and ends.
    Close,
    Describe(oneshot::Sender<Vec<(RegionInfo, oneshot::Receiver<RegionInfo>)>>),
    /// Every region posts its vitals, and then drops the receipt.
    Survey(Receipt, oneshot::Sender<Vec<(Arc<RegionLink>, Vec<SectionPos>)>>),
}

/// What a region has done to its tickets.
pub(crate) struct Report {
    pub(crate) region: RegionId,
    /// For each ticket that moved, the sections that it came to cover.
    pub(crate) claims: Vec<(Vec<SectionPos>, Cause)>,
    /// Mail that must be at its place before the region ticks again.
    pub(crate) mail: Vec<(DimensionId, Mail)>,
    pub(crate) releases: Vec<SectionPos>,
    pub(crate) ends_tick: bool,
}

pub(crate) struct RegioniserActor;

pub(crate) struct Regioniser {
    shared: Arc<Shared>,
    dimension: DimensionId,
    myself: ActorCell,
    map: RegionMap,
    links: BTreeMap<RegionId, Arc<RegionLink>>,
    /// The regions whose gates this holds.
    held: FxHashMap<RegionId, Pause>,
    /// Mail for transient regions, which have no actor.
    parked: FxHashMap<RegionId, Vec<Mail>>,
    /// For regions that wait for a tick to end, the claim that will then merge them.
    deferred: FxHashMap<RegionId, Cause>,
    handovers: u64,
}

#[derive(Clone, Copy)]
struct Pause {
    since: Instant,
    /// Whether it has been for a merge or a split.
    is_handover: bool,
}

impl Pause {
    fn now() -> Self {
        Self { since: Instant::now(), is_handover: false }
    }
}

impl Actor for RegioniserActor {
    type Msg = Envelope<Message>;
    type State = Regioniser;
    type Arguments = (Arc<Shared>, DimensionId);

    async fn pre_start(
        &self,
        myself: ActorRef<Self::Msg>,
        (shared, dimension): Self::Arguments,
    ) -> Result<Regioniser, ActorProcessingErr> {
        Ok(Regioniser {
            map: RegionMap::new(&shared.env.regions, shared.region_ids.clone()),
            shared,
            dimension,
            myself: myself.get_cell(),
            links: BTreeMap::new(),
            held: FxHashMap::default(),
            parked: FxHashMap::default(),
            deferred: FxHashMap::default(),
            handovers: 0,
        })
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut Regioniser,
    ) -> Result<(), ActorProcessingErr> {
        let (message, _busy) = envelope.open().await;
        match message {
            Message::Mail(mail) => state.route(mail).await?,
            Message::Report(report) => state.account(report).await?,
            Message::Reroute(deliveries) => state.reroute(deliveries),
            Message::Read(pos, reader) => state.read(pos, reader),
            Message::Gather(gather) => match state.link_at(gather.middle()) {
                Some(link) => link.order(Order::Gather(gather)),
                None => state.shared.storage().send(storage::Message::Gather(gather)),
            },
            Message::Stage(stage) => {
                state.links.values().for_each(|link| link.order(Order::Stage(stage)));
            }
            Message::Save(receipt) => {
                state.links.values().for_each(|link| link.order(Order::Save(receipt.clone())));
            }
            Message::StopClocks => {
                state.links.values().for_each(|link| link.send(region::Message::StopClock));
            }
            Message::Close => {
                let regions: Vec<_> = state.links.keys().copied().collect();
                regions.into_iter().for_each(|region| state.end(region, Order::End));
            }
            Message::Describe(reply) => drop(reply.send(state.describe())),
            Message::Survey(receipt, reply) => drop(reply.send(state.survey(&receipt))),
        }
        state.resume_regions();
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Self::Msg>,
        event: SupervisionEvent,
        state: &mut Regioniser,
    ) -> Result<(), ActorProcessingErr> {
        let SupervisionEvent::ActorFailed(_, error) = event else { return Ok(()) };
        // A failure that carries no state cannot be mended here, and goes up to the root.
        let (shell, _busy) = error.downcast::<Wreck>()?.salvage();
        RegionActor::start(shell, state.myself.clone()).await
    }
}

impl Regioniser {
    async fn route(&mut self, mail: Mail) -> Result<(), ActorProcessingErr> {
        let (ticket, shift) = (mail.ticket(), self.shared.env.shift);
        let sections: Vec<_> = ticket.held().sections_minus(None, shift).collect();
        self.claim(&sections, mail.cause()).await?;
        let owner = self.map.owner(shift.section(ticket.center));
        self.deliver(owner.ok_or("a claimed section has no owner")?, mail);
        Ok(())
    }

    fn deliver(&mut self, region: RegionId, mail: Mail) {
        match self.links.get(&region) {
            Some(link) => link.order(Order::Mail(mail)),
            None => self.parked.entry(region).or_default().push(mail),
        }
    }

    async fn account(&mut self, report: Report) -> Result<(), ActorProcessingErr> {
        if report.ends_tick
            && let Some(link) = self.links.get(&report.region)
        {
            if self.held.insert(link.id, Pause::now()).is_none() {
                link.gate.hold();
            }
            link.gate.end_reported();
        }
        for (sections, cause) in report.claims {
            self.claim(&sections, cause).await?;
        }
        for (dimension, mail) in report.mail {
            if dimension == self.dimension {
                self.route(mail).await?;
            } else {
                self.shared.regioniser(dimension).send(Message::Mail(mail));
            }
        }
        report.releases.into_iter().for_each(|section| self.map.release(section));
        if report.ends_tick {
            for change in self.map.end_tick(report.region) {
                self.apply(change, None).await?;
            }
        }
        Ok(())
    }

    async fn claim(
        &mut self,
        sections: &[SectionPos],
        cause: Cause,
    ) -> Result<(), ActorProcessingErr> {
        let (links, held) = (&self.links, &mut self.held);
        let is_ticking = |id| {
            let is_new = !held.contains_key(&id);
            held.entry(id).or_insert_with(Pause::now);
            is_new && links.get(&id).is_some_and(|link| link.gate.hold())
        };
        for change in self.map.claim(sections, is_ticking) {
            self.apply(change, Some(&cause)).await?;
        }
        self.deferred.extend(self.map.deferred().map(|region| (region, cause)));
        Ok(())
    }

    /// Lets every held region go on, once it has no merge to wait for.
    fn resume_regions(&mut self) {
        self.held.retain(|id, pause| {
            let Some(link) = self.links.get(id) else { return false };
            let may_tick = self.map.may_tick(*id);
            if may_tick {
                link.order(Order::Resume(pause.is_handover.then_some(pause.since)));
                self.deferred.remove(id);
            }
            !may_tick
        });
    }

    /// `claim` is what has brought the change about, unless that was the end of a tick.
    async fn apply(
        &mut self,
        change: Change,
        claim: Option<&Cause>,
    ) -> Result<(), ActorProcessingErr> {
        match change {
            Change::Started { region } => {
                let dimension = self.shared.env.dimension(self.dimension).name.clone();
                self.shared.emit(Event::RegionCreated { region, dimension });
                self.start(region, None).await?;
            }
            Change::Grew { region, sections } => self.grow(region, sections),
            Change::Merged { survivor, absorbed, sections } => {
                let waited = self.deferred.remove(&absorbed);
                self.deferred.extend(waited.map(|cause| (survivor, cause)));
                let cause = claim.or(self.deferred.get(&survivor)).cloned().unwrap_or_default();
                self.merge(survivor, absorbed, sections, cause);
            }
            Change::Shrank { region, sections } => {
                for section in &sections {
                    self.shared.directory(self.dimension).remove(section);
                }
                self.links[&region].order(Order::Shrink(sections));
            }
            Change::Split { region, parts } => self.split(region, parts).await?,
            Change::Emptied { region } => self.end(region, Order::End),
        }
        Ok(())
    }

    /// Starts a region's actor, held. It begins empty, or with the state from `handover`.
    async fn start(
        &mut self,
        region: RegionId,
        handover: Option<u64>,
    ) -> Result<Arc<RegionLink>, ActorProcessingErr> {
        let link = RegionLink::new(region);
        link.gate.hold();
        self.held.insert(region, Pause::now());
        self.links.insert(region, link.clone());
        self.shared.stats.count(|counts| {
            counts.regions_created += 1;
            counts.regions += 1;
        });
        let shell = Shell::new(self.shared.clone(), self.dimension, link.clone(), handover);
        RegionActor::start(shell, self.myself.clone()).await?;
        Ok(link)
    }

    fn end(&mut self, region: RegionId, last_order: Order) {
        if let Some(link) = self.links.remove(&region) {
            link.order(last_order);
            self.shared.stats.count(|counts| counts.regions -= 1);
            self.deferred.remove(&region);
        }
    }

    fn grow(&mut self, region: RegionId, sections: Vec<SectionPos>) {
        if let Some(link) = self.links.get(&region) {
            link.order(Order::Grow(sections.clone()));
            self.publish(link, &sections);
        }
    }

    fn merge(
        &mut self,
        survivor: RegionId,
        absorbed: RegionId,
        sections: Vec<SectionPos>,
        cause: Cause,
    ) {
        if !self.links.contains_key(&absorbed) {
            self.grow(survivor, sections);
            for mail in self.parked.remove(&absorbed).unwrap_or_default() {
                self.deliver(survivor, mail);
            }
            return;
        }
        tracing::debug!(%survivor, %absorbed, sections = sections.len(), "regions merge");
        self.handovers += 1;
        let (to, handover) = (self.links[&survivor].clone(), self.handovers);
        self.shared.stats.count(|counts| counts.merges += 1);
        self.share_pause(absorbed, survivor);
        to.order(Order::Absorb(handover, cause));
        self.end(absorbed, Order::Surrender { to: to.clone(), handover });
        self.publish(&to, &sections);
    }

    async fn split(
        &mut self,
        region: RegionId,
        parts: Vec<(RegionId, Vec<SectionPos>)>,
    ) -> Result<(), ActorProcessingErr> {
        tracing::debug!(%region, parts = parts.len() + 1, "a region splits");
        self.shared.stats.count(|counts| counts.splits += 1);
        let mut handed = Vec::new();
        for (id, sections) in parts {
            self.handovers += 1;
            let handover = self.handovers;
            let to = self.start(id, Some(handover)).await?;
            self.share_pause(region, id);
            self.publish(&to, &sections);
            handed.push(region::Part { to, handover, sections });
        }
        self.links[&region].order(Order::Split(handed));
        Ok(())
    }

    fn share_pause(&mut self, one: RegionId, other: RegionId) {
        let both = [one, other];
        if let Some(since) = both.iter().filter_map(|id| Some(self.held.get(id)?.since)).min() {
            both.into_iter().for_each(|id| {
                _ = self.held.entry(id).and_modify(|it| *it = Pause { since, is_handover: true })
            });
        }
    }

    fn publish(&self, link: &Arc<RegionLink>, sections: &[SectionPos]) {
        for section in sections {
            self.shared.directory(self.dimension).insert(*section, link.clone());
        }
    }

    fn link_at(&self, chunk: ChunkPos) -> Option<&Arc<RegionLink>> {
        self.links.get(&self.map.owner(self.shared.env.shift.section(chunk))?)
    }

    /// A chunk with no owner here is no longer wanted, and is dropped.
    fn reroute(&self, deliveries: Vec<Delivery>) {
        for delivery in deliveries {
            if let Some(link) = self.link_at(delivery.pos()) {
                link.order(Order::Chunks { deliveries: vec![delivery], rerouted: true });
            }
        }
    }

    fn read(&self, pos: ChunkPos, reader: ChunkReader) {
        match self.link_at(pos) {
            Some(link) => link.order(Order::Read(pos, reader)),
            None => {
                let request = LoadRequest::for_reader(self.dimension, pos, reader);
                self.shared.storage().send(storage::Message::Load(vec![request]));
            }
        }
    }

    fn survey(&self, receipt: &Receipt) -> Vec<(Arc<RegionLink>, Vec<SectionPos>)> {
        let ask = |link: &Arc<RegionLink>| {
            if link.noticeboard.ask() {
                link.order(Order::Survey(receipt.clone()));
            }
            (link.clone(), self.map.sections(link.id).to_vec())
        };
        self.links.values().map(ask).collect()
    }

    /// For each region, what is known of it here, and where its own fuller answer will arrive.
    fn describe(&self) -> Vec<(RegionInfo, oneshot::Receiver<RegionInfo>)> {
        let dimension = &self.shared.env.dimension(self.dimension).name;
        let ask = |link: &Arc<RegionLink>| {
            let (reply, answer) = oneshot::channel();
            link.order(Order::Describe(reply));
            (
                RegionInfo::outline(link.id, dimension.clone(), self.map.sections(link.id).len()),
                answer,
            )
        };
        self.links.values().map(ask).collect()
    }
}
