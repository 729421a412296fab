//! The side that has the world, and orders batches for it.

mod job;
#[cfg(test)]
mod tests;
mod tracker;
mod worker_table;

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkloom_actors::ports::{
    BatchOrder, FeatureGenerator, Generator, OnDelivery, Store, WorkerReading, Workers,
    WorkersReading,
};
use parking_lot::Mutex;

use self::job::Job;
use super::Broker;
use crate::engine::Parts;
use crate::{Builder, Dimension, Registry};

impl Builder {
    /// Has the [`Worker`](crate::Worker)s on `broker` make the background batches, while there are any.
    pub fn workers(mut self, broker: Broker) -> Self {
        self.connect_workers =
            Some(Box::new(move |parts, store| Arc::new(Owner::new(broker.clone(), parts, store))));
        self
    }
}

/// What all the jobs of one engine share.
struct OwnerContext {
    broker: Broker,
    seed: i64,
    registry: Arc<Registry>,
    store: Arc<dyn Store>,
}

/// It has a job for each dimension that has needed one.
struct Owner {
    context: Arc<OwnerContext>,
    generators: BTreeMap<Dimension, Arc<FeatureGenerator>>,
    /// `None` once it is closed.
    jobs: Mutex<Option<BTreeMap<Dimension, Arc<Job>>>>,
}

impl Owner {
    fn new(broker: Broker, parts: &Parts, store: Arc<dyn Store>) -> Self {
        let registry = parts.registry.clone();
        Self {
            context: Arc::new(OwnerContext { broker, seed: parts.options.seed, registry, store }),
            generators: parts.generators.iter().cloned().collect(),
            jobs: Mutex::new(Some(BTreeMap::new())),
        }
    }

    /// New assets make a new job, and what was ordered with the old ones is made here.
    fn job(&self, dimension: &Dimension) -> Option<Arc<Job>> {
        let generator = self.generators.get(dimension)?;
        let assets = generator.assets();
        let mut guard = self.jobs.lock();
        let jobs = guard.as_mut()?;
        if let Some(job) = jobs.get(dimension).filter(|job| job.assets == assets) {
            return Some(job.clone());
        }
        let job = Job::start(self.context.clone(), dimension.clone(), generator.clone());
        let outdated = jobs.insert(dimension.clone(), job.clone());
        drop(guard);
        if let Some(outdated) = outdated {
            outdated.end().into_iter().for_each(|receipt| receipt(None));
        }
        Some(job)
    }

    fn jobs(&self) -> Vec<Arc<Job>> {
        self.jobs.lock().iter().flat_map(BTreeMap::values).cloned().collect()
    }
}

impl Workers for Owner {
    fn takes(&self, dimension: &Dimension) -> bool {
        self.job(dimension).is_some_and(|job| job.has_workers())
    }

    fn capacity(&self) -> usize {
        self.jobs().iter().map(|job| job.tracker.lock().workers.capacity()).max().unwrap_or(0)
    }

    fn order(&self, dimension: &Dimension, order: BatchOrder, receipt: OnDelivery) {
        match self.job(dimension) {
            Some(job) => job.order(order, receipt),
            None => receipt(None),
        }
    }

    fn read(&self) -> WorkersReading {
        let mut reading = WorkersReading::default();
        let mut by_id = BTreeMap::new();
        for job in self.jobs() {
            let tracker = job.tracker.lock();
            reading.in_flight += tracker.len() as u64;
            reading.lost += tracker.lost;
            for (id, own) in tracker.workers.readings() {
                let add = |sum: &mut WorkerReading| {
                    sum.chunks += own.chunks;
                    sum.rate += own.rate;
                    sum.is_working |= own.is_working;
                    sum.reason = sum.reason.take().or_else(|| own.reason.clone());
                };
                by_id.entry(id).and_modify(add).or_insert_with(|| own.clone());
            }
        }
        let mut by_name = BTreeMap::new();
        for (id, mut worker) in by_id {
            if by_name.contains_key(&worker.name) {
                worker.name += &format!("-{id:x}");
            }
            by_name.insert(worker.name.clone(), worker);
        }
        WorkersReading { workers: by_name.into_values().collect(), ..reading }
    }

    fn close(&self) {
        let jobs = self.jobs.lock().take();
        jobs.iter().flat_map(BTreeMap::values).for_each(|job| drop(job.end()));
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.close();
    }
}
