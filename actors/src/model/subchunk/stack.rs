//! A chunk's subchunks. They may be packed, and are then unpacked as far down as someone reads.

use std::sync::{Arc, OnceLock};

use super::packing::{Packed, pack, unpack};
use super::{BlockState, Subchunk};

type Table = [OnceLock<Subchunk>];

#[derive(Debug)]
pub(crate) struct SubchunkStack {
    /// It has every subchunk that `table` lacks.
    packed: Option<Arc<Packed>>,
    table: OnceLock<Box<Table>>,
    /// Whether `table` has anything that `packed` does not.
    is_changed: bool,
}

impl Clone for SubchunkStack {
    fn clone(&self) -> Self {
        let table = if self.is_changed { self.table.clone() } else { OnceLock::new() };
        Self { packed: self.packed.clone(), table, is_changed: self.is_changed }
    }
}

impl SubchunkStack {
    pub(crate) fn of_air(count: usize) -> Self {
        let table: Box<Table> =
            (0..count).map(|_| Subchunk::uniform(BlockState::AIR).into()).collect();
        Self { packed: None, table: table.into(), is_changed: true }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&Subchunk> {
        match self.table.get() {
            Some(table) => table.get(index)?.get().or_else(|| self.get_deep(index)),
            None => self.get_first(index),
        }
    }

    #[cold]
    fn get_first(&self, index: usize) -> Option<&Subchunk> {
        self.unpack(|other, _| other == index).get(index)?.get()
    }

    /// Whoever reads below the surface tends to go on.
    #[cold]
    fn get_deep(&self, index: usize) -> Option<&Subchunk> {
        self.unpack(|_, _| true)[index].get()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut Subchunk> {
        self.get(index)?;
        self.is_changed = true;
        self.table.get_mut()?[index].get_mut()
    }

    /// From the bottom up.
    pub(crate) fn all(&self) -> Vec<&Subchunk> {
        self.unpack(|_, _| true).iter().filter_map(OnceLock::get).collect()
    }

    /// At least those that have a wanted block, with their indices.
    pub(crate) fn with_any(
        &self,
        is_wanted: impl Fn(BlockState) -> bool,
    ) -> impl Iterator<Item = (usize, &Subchunk)> {
        let table =
            self.unpack(|_, palette| palette.is_empty() || palette.iter().any(|it| is_wanted(*it)));
        table.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.get()?)))
    }

    fn unpack(&self, is_needed: impl Fn(usize, &[BlockState]) -> bool) -> &Table {
        if let Some(table) = self.table.get().filter(|it| it.iter().all(|it| it.get().is_some())) {
            return table;
        }
        let packed = self.packed.as_ref().expect("what is not here is packed");
        unpack(packed, is_needed, |index, count, subchunk| {
            _ = self.table.get_or_init(|| vec![OnceLock::new(); count].into())[index].set(subchunk);
        });
        self.table.get().expect("the surface is always unpacked")
    }

    /// True if it had changed.
    pub(crate) fn pack(&mut self) -> bool {
        let had_changed = std::mem::take(&mut self.is_changed);
        if had_changed {
            self.packed = Some(Arc::new(pack(&self.all())));
        }
        self.table.take();
        had_changed
    }

    /// The memory that a clone of it holds beyond its own size.
    pub(crate) fn heap_bytes(&self) -> usize {
        let table = self.table.get().filter(|_| self.is_changed).map_or(&[][..], |it| it);
        let unpacked = table.iter().filter_map(OnceLock::get).map(Subchunk::heap_bytes);
        self.packed.as_ref().map_or(0, |it| it.heap_bytes())
            + size_of_val(table)
            + unpacked.sum::<usize>()
    }
}
