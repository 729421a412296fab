//! The dimensions of one engine: those that it starts with, and those that come and go.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{Dimension, Error, HeightRange};

/// A dimension's number in its engine. That of a removed one is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DimensionId(pub(crate) usize);

impl DimensionId {
    /// Every engine has it, as its first.
    pub(crate) const OVERWORLD: Self = Self(0);
}

/// How far a dimension's removal has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Open,
    /// It takes no new work, and its regions send their players away.
    Closing,
    /// It has no regions. The store may still have it, so its name is not free.
    Closed,
}

pub(crate) struct DimensionInfo {
    pub(crate) name: Dimension,
    pub(crate) height: HeightRange,
    standing: AtomicU8,
}

impl DimensionInfo {
    fn new((name, height): (Dimension, HeightRange)) -> Arc<Self> {
        Arc::new(Self { name, height, standing: AtomicU8::new(Standing::Open as u8) })
    }

    pub(crate) fn standing(&self) -> Standing {
        let all = [Standing::Open, Standing::Closing, Standing::Closed];
        all[usize::from(self.standing.load(Ordering::Acquire))]
    }

    pub(crate) fn set_standing(&self, standing: Standing) {
        self.standing.store(standing as u8, Ordering::Release);
    }
}

/// Clones share the table. Only the global actor changes it.
#[derive(Clone)]
pub(crate) struct Dimensions {
    /// Those of the builder, which take no lock.
    fixed: Arc<[Arc<DimensionInfo>]>,
    added: Arc<RwLock<Added>>,
}

#[derive(Default)]
struct Added {
    by_id: BTreeMap<DimensionId, Arc<DimensionInfo>>,
    by_name: FxHashMap<Dimension, DimensionId>,
    count: usize,
}

impl Dimensions {
    pub(crate) fn new(fixed: impl IntoIterator<Item = (Dimension, HeightRange)>) -> Self {
        Self { fixed: fixed.into_iter().map(DimensionInfo::new).collect(), added: Arc::default() }
    }

    /// A job or a message may outlast its dimension. It gets a closed stand-in.
    pub(crate) fn info(&self, id: DimensionId) -> Arc<DimensionInfo> {
        let known = self.fixed.get(id.0).cloned();
        known.or_else(|| self.added.read().by_id.get(&id).cloned()).unwrap_or_else(|| {
            let name: Dimension = "chunkloom:removed".parse().expect("the name is well formed");
            let info = DimensionInfo::new((name.clone(), name.height()));
            info.set_standing(Standing::Closed);
            info
        })
    }

    pub(crate) fn name(&self, id: DimensionId) -> Dimension {
        self.info(id).name.clone()
    }

    pub(crate) fn standing(&self, id: DimensionId) -> Standing {
        if self.is_fixed(id) { Standing::Open } else { self.info(id).standing() }
    }

    pub(crate) fn is_fixed(&self, id: DimensionId) -> bool {
        id.0 < self.fixed.len()
    }

    /// Those that have a regioniser.
    pub(crate) fn ids(&self) -> impl Iterator<Item = DimensionId> + use<> {
        let added = self.added.read();
        let added = added.by_id.iter().filter(|(_, it)| it.standing() != Standing::Closed);
        (0..self.fixed.len()).map(DimensionId).chain(added.map(|(id, _)| *id).collect::<Vec<_>>())
    }

    /// The names of those that take work.
    pub(crate) fn open(&self) -> Vec<Dimension> {
        let open = self.ids().filter(|id| self.standing(*id) == Standing::Open);
        open.map(|id| self.name(id)).collect()
    }

    /// The dimension that has this name, also if it is being removed.
    pub(crate) fn find(&self, name: &Dimension) -> Option<DimensionId> {
        let fixed = self.fixed.iter().position(|it| it.name == *name).map(DimensionId);
        fixed.or_else(|| self.added.read().by_name.get(name).copied())
    }

    /// Checks a place that a caller has named.
    pub(crate) fn locate(&self, name: &Dimension, in_bounds: bool) -> Result<DimensionId, Error> {
        let id = self.find(name).filter(|id| self.standing(*id) == Standing::Open);
        let id = id.ok_or_else(|| Error::UnknownDimension(name.clone()))?;
        if in_bounds { Ok(id) } else { Err(Error::OutOfBounds) }
    }

    pub(crate) fn added_count(&self) -> usize {
        self.added.read().by_id.len()
    }

    /// The id that [`Self::add`] gives next.
    pub(crate) fn next_id(&self) -> DimensionId {
        DimensionId(self.fixed.len() + self.added.read().count)
    }

    pub(crate) fn add(&self, name: &Dimension) {
        let (id, added) = (self.next_id(), &mut *self.added.write());
        added.count += 1;
        added.by_name.insert(name.clone(), id);
        added.by_id.insert(id, DimensionInfo::new((name.clone(), name.height())));
    }

    pub(crate) fn remove(&self, id: DimensionId) {
        let added = &mut *self.added.write();
        if let Some(info) = added.by_id.remove(&id) {
            added.by_name.remove(&info.name);
        }
    }
}

/// A value for each dimension, which starts as the default.
#[derive(Default)]
pub(crate) struct PerDimension<T> {
    pub(crate) all: BTreeMap<DimensionId, T>,
    default: T,
}

impl<T: Default> FromIterator<T> for PerDimension<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { all: (0..).map(DimensionId).zip(values).collect(), default: T::default() }
    }
}

impl<T> Index<DimensionId> for PerDimension<T> {
    type Output = T;

    fn index(&self, id: DimensionId) -> &T {
        self.all.get(&id).unwrap_or(&self.default)
    }
}

impl<T: Default> IndexMut<DimensionId> for PerDimension<T> {
    fn index_mut(&mut self, id: DimensionId) -> &mut T {
        self.all.entry(id).or_default()
    }
}
