//! One dimension's work for the workers: the shell around a [`OrderTracker`].

use std::sync::Arc;
use std::time::Instant;

use async_nats::{Message, StatusCode};
use chunkloom_actors::ports::{
    BatchDelivery, BatchOrder, FeatureGenerator, Generator, OnDelivery, StoreError,
};
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::OwnerContext;
use super::tracker::OrderTracker;
use crate::Dimension;
use crate::HeightRange;
use crate::format::msgpack::parse;
use crate::format::text::printable;
use crate::net::workers::message::{
    CALL_PERIOD, CALLS, Call, EncodedBatch, Fragment, JobId, OrderId, PROTOCOL, orders_subject,
    owner_subject, unique,
};
use crate::net::workers::specification::Specification;

pub(super) struct Job {
    id: JobId,
    context: Arc<OwnerContext>,
    dimension: Dimension,
    height: HeightRange,
    /// The fingerprint of the assets that it was begun with.
    pub(super) assets: Option<String>,
    pub(super) tracker: Mutex<OrderTracker<OnDelivery>>,
    has_orders: Notify,
    is_over: watch::Sender<bool>,
}

impl Job {
    pub(super) fn start(
        context: Arc<OwnerContext>,
        dimension: Dimension,
        generator: Arc<FeatureGenerator>,
    ) -> Arc<Self> {
        let assets = generator.assets();
        let tracker = Mutex::new(OrderTracker::new(Instant::now()));
        let job = Arc::new(Self {
            id: unique(),
            context,
            dimension,
            height: generator.height(),
            assets,
            tracker,
            has_orders: Default::default(),
            is_over: Default::default(),
        });
        let own = job.clone();
        let mut is_over = job.is_over.subscribe();
        job.context.broker.runtime.spawn(async move {
            tokio::select! {
                Err(why) = own.serve(generator) => {
                    tracing::warn!("the {} is generated with no workers: {}", own.dimension, printable(&why));
                }
                _ = is_over.wait_for(|it| *it) => {}
            }
            own.end().into_iter().for_each(|receipt| receipt(None));
            own.call(true).await;
        });
        job
    }

    pub(super) fn has_workers(&self) -> bool {
        !*self.is_over.borrow() && self.tracker.lock().has_workers(Instant::now())
    }

    pub(super) fn order(&self, order: BatchOrder, receipt: OnDelivery) {
        let mut tracker = self.tracker.lock();
        if *self.is_over.borrow() {
            drop(tracker);
            return receipt(None);
        }
        tracker.add(order, receipt, Instant::now());
        self.has_orders.notify_one();
    }

    /// Returns the receipts of the orders that are still out.
    pub(super) fn end(&self) -> Vec<OnDelivery> {
        self.is_over.send_replace(true);
        self.tracker.lock().take_all()
    }

    async fn serve(self: &Arc<Self>, generator: Arc<FeatureGenerator>) -> Result<(), String> {
        let broker = &self.context.broker;
        let job = self.clone();
        let mut preparing = tokio::task::spawn_blocking(move || {
            let OwnerContext { seed, registry, .. } = &*job.context;
            let specification = Specification::of(&generator, *seed, &job.dimension, registry)?;
            rmp_serde::to_vec_named(&specification).map_err(|error| error.to_string())
        });
        let mut calls = tokio::time::interval(CALL_PERIOD);
        calls.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut specification = Vec::new();
        let mut was_alone = false;
        let inbox = broker.client.subscribe(owner_subject(self.id, "*")).await;
        let mut inbox = inbox.map_err(|error| error.to_string())?;
        loop {
            let pause = self.tracker.lock().pause(Instant::now());
            tokio::select! {
                prepared = &mut preparing, if specification.is_empty() => {
                    specification = prepared.map_err(|error| error.to_string())??;
                    self.tracker.lock().announced(Instant::now());
                    calls.reset_immediately();
                }
                message = inbox.next() => {
                    let message = message.ok_or("the connection to the broker is closed")?;
                    if self.handle_message(message, &specification).await {
                        self.review(&mut was_alone);
                    }
                }
                _ = calls.tick() => {
                    if !specification.is_empty() {
                        self.call(false).await;
                    }
                    self.review(&mut was_alone);
                }
                () = self.has_orders.notified() => {}
                Some(()) = async { tokio::time::sleep_until(pause?.into()).await; Some(()) } => {}
            }
            let due = self.tracker.lock().due(Instant::now());
            for (id, order) in due {
                broker
                    .send(orders_subject(self.id), Some(owner_subject(self.id, id)), &(id, order))
                    .await;
            }
        }
    }

    async fn call(&self, is_over: bool) {
        let dismissed = self.tracker.lock().workers.dismissed();
        let call = Call { protocol: PROTOCOL, job: self.id, is_over, dismissed };
        self.context
            .broker
            .send(CALLS.to_owned(), Some(owner_subject(self.id, "status")), &call)
            .await;
    }

    fn review(&self, was_alone: &mut bool) {
        let returned = self.tracker.lock().review(Instant::now());
        let is_alone = !self.has_workers();
        if is_alone && !*was_alone {
            tracing::warn!(
                "there are no workers, so the {} is generated here until one joins",
                self.dimension
            );
        }
        *was_alone = is_alone;
        returned.into_iter().for_each(|receipt| receipt(None));
    }

    /// True if it may have left the job with no workers. What cannot be read counts as lost.
    async fn handle_message(self: &Arc<Self>, message: Message, specification: &[u8]) -> bool {
        let broker = &self.context.broker;
        let now = Instant::now();
        let is_bounce = message.status == Some(StatusCode::NO_RESPONDERS);
        match message.subject.rsplit('.').next().unwrap_or_default() {
            "status" if is_bounce => self.tracker.lock().stop_waiting(now),
            "status" => {
                if let Ok(status) = parse(&message.payload) {
                    self.tracker.lock().handle_status(&status, now);
                }
            }
            "specification" => {
                if let Some((offset, reply)) = parse(&message.payload).ok().zip(message.reply) {
                    let fragment =
                        Fragment::of(self.id, specification, offset, broker.fragment_bytes());
                    broker.send(reply.to_string(), None, &fragment).await;
                }
            }
            number => match number.parse() {
                Ok(id) if is_bounce => self.tracker.lock().requeue(id, now),
                Ok(id) => {
                    if let Ok(fragment) = parse(&message.payload) {
                        self.receive(id, &fragment);
                    }
                }
                Err(_) => {}
            },
        }
        is_bounce && message.subject.ends_with("status")
    }

    fn receive(self: &Arc<Self>, id: OrderId, fragment: &Fragment<'_>) {
        let Some((order, receipt, reply)) = self.tracker.lock().receive(id, fragment) else {
            return;
        };
        let job = self.clone();
        let worker = fragment.from;
        tokio::task::spawn_blocking(move || {
            let unpacked = EncodedBatch::unpack(
                &reply,
                order,
                (&job.dimension, job.height),
                &job.context.registry,
            );
            match &unpacked {
                Ok(_) => {
                    job.tracker.lock().workers.credit(worker, order.chunks.count_ones().into())
                }
                Err(why) => job.tracker.lock().workers.dismiss(worker, why, Instant::now()),
            }
            receipt(unpacked.ok().and_then(|delivery| job.without_known(delivery).ok()));
        });
    }

    /// An entity that walked off and was saved, before a crash lost its chunk, must not come twice.
    fn without_known(&self, mut delivery: BatchDelivery) -> Result<BatchDelivery, StoreError> {
        for save in &mut delivery.residents {
            let entities = &mut Arc::make_mut(&mut save.stored).entities;
            for entity in std::mem::take(entities) {
                entities.extend((!self.context.store.has_entity(entity.id)?).then_some(entity));
            }
        }
        Ok(delivery)
    }
}
