//! A game's per-region values, which follow merges and splits.

use std::any::Any;

use crate::ports::RegionData;
use crate::runtime::guarded;
use crate::world::ChunkPos;

trait Erased: Any + Send {
    fn merge(&mut self, absorbed: Box<dyn Erased>);
    fn split(&mut self, leaves: &dyn Fn(ChunkPos) -> bool) -> Box<dyn Erased>;
}

impl<T: RegionData> Erased for T {
    fn merge(&mut self, absorbed: Box<dyn Erased>) {
        if let Ok(absorbed) = (absorbed as Box<dyn Any>).downcast() {
            RegionData::merge(self, *absorbed);
        }
    }

    fn split(&mut self, leaves: &dyn Fn(ChunkPos) -> bool) -> Box<dyn Erased> {
        Box::new(RegionData::split(self, leaves))
    }
}

#[derive(Default)]
pub(super) struct RegionDataMap(Vec<Box<dyn Erased>>);

impl RegionDataMap {
    pub(super) fn get<T: RegionData>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| (&**value as &dyn Any).downcast_ref())
    }

    pub(super) fn update<T: RegionData>(&mut self, change: impl FnOnce(&mut T)) {
        if self.get::<T>().is_none() {
            self.0.push(Box::new(T::default()));
        }
        let value =
            self.0.iter_mut().find_map(|value| (&mut **value as &mut dyn Any).downcast_mut());
        value.into_iter().zip([change]).for_each(|(value, change)| change(value));
    }

    pub(super) fn absorb(&mut self, other: Self) {
        let type_of = |value: &dyn Erased| (value as &dyn Any).type_id();
        for absorbed in other.0 {
            match self.0.iter_mut().find(|own| type_of(&***own) == type_of(&*absorbed)) {
                Some(own) => drop(logged(|| Erased::merge(&mut **own, absorbed))),
                None => self.0.push(absorbed),
            }
        }
    }

    pub(super) fn split(&mut self, leaves: &dyn Fn(ChunkPos) -> bool) -> Self {
        let parts =
            self.0.iter_mut().filter_map(|own| logged(|| Erased::split(&mut **own, leaves)));
        Self(parts.collect())
    }
}

/// A panic in the game's code must not break off a hand-over half-way.
fn logged<T>(work: impl FnOnce() -> T) -> Option<T> {
    guarded(work).inspect_err(|panic| tracing::error!(panic, "region data panicked")).ok()
}
