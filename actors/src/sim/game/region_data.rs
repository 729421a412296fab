//! A game's per-region values, which follow merges and splits.

use std::any::Any;

use super::RegionData;
use crate::model::{ChunkPos, Contained, guarded};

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
pub(crate) struct RegionDataMap(Vec<Contained<Box<dyn Erased>>>);

impl RegionDataMap {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get<T: RegionData>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| (&***value as &dyn Any).downcast_ref())
    }

    pub(crate) fn update<T: RegionData>(&mut self, change: impl FnOnce(&mut T)) {
        if self.get::<T>().is_none() {
            self.0.push(Contained::new(Box::new(T::default())));
        }
        let mut values = self.0.iter_mut();
        if let Some(value) = values.find_map(|it| (&mut ***it as &mut dyn Any).downcast_mut()) {
            change(value);
        }
    }

    /// A panic in the game's code must not break a merge off half-way, so it goes to `panics`.
    pub(crate) fn absorb(&mut self, other: Self, panics: &mut Vec<String>) {
        let type_of = |value: &dyn Erased| (value as &dyn Any).type_id();
        for absorbed in other.0 {
            match self.0.iter_mut().find(|own| type_of(&****own) == type_of(&**absorbed)) {
                Some(own) => {
                    let merged = guarded(|| Erased::merge(&mut ***own, absorbed.into_inner()));
                    panics.extend(merged.err());
                }
                None => self.0.push(absorbed),
            }
        }
    }

    /// A part has no value of a type whose `split` panics.
    pub(crate) fn split(
        &mut self,
        leaves: &dyn Fn(ChunkPos) -> bool,
        panics: &mut Vec<String>,
    ) -> Self {
        let parts = self.0.iter_mut().map(|own| guarded(|| Erased::split(&mut ***own, leaves)));
        let parts = parts.filter_map(|part| part.map_err(|panic| panics.push(panic)).ok());
        Self(parts.map(Contained::new).collect())
    }
}
