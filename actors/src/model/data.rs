//! Typed data that a game attaches to entities, chunks and the world.

use std::any::Any;
use std::borrow::Cow;
use std::hint::black_box;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{Contained, Data, DataError, DataValue, hash, value};

/// Bytes that could not be read, and were then replaced on purpose, are kept under their key with
/// this behind it.
const SET_ASIDE: &str = "#unreadable";

trait Live: Any + Send + Sync {
    fn encode(&self) -> Result<Vec<u8>, DataError>;

    fn read_ends(&self) -> u8;
}

/// A value between two bytes, by which its memory can be read without knowing what it is.
#[repr(C)]
struct Held<T> {
    first: u8,
    value: T,
    last: u8,
}

impl<T: Data> Live for Held<T> {
    fn encode(&self) -> Result<Vec<u8>, DataError> {
        value::encode(&self.value)
    }

    fn read_ends(&self) -> u8 {
        self.first | self.last
    }
}

/// A [`DataMap`] as it is stored: keys in order, each with its MessagePack.
pub type EncodedData = Vec<(String, Vec<u8>)>;

/// At most one value of each [`Data`] type.
#[derive(Default)]
pub struct DataMap {
    entries: Vec<Entry>,
    faults: OnceLock<Box<Faults>>,
    /// Whether no value can have changed since [`Self::take_change`].
    is_unchanged: bool,
}

type Value = Contained<Box<dyn Live>>;

/// Stored bytes are decoded when first asked for, and kept as they are if nobody asks.
struct Entry {
    key: Cow<'static, str>,
    /// Its last stored form. Empty if it has never had one.
    stored: Box<[u8]>,
    live: OnceLock<Result<Value, Box<DataError>>>,
}

/// What has gone wrong, until the region has said so.
#[derive(Default)]
struct Faults {
    unreported: Mutex<Vec<DataError>>,
    /// Why a call has been given `stand_in` in the place of a value.
    refusal: Option<DataError>,
    stand_in: Option<Value>,
}

fn report(faults: &OnceLock<Box<Faults>>, error: DataError) {
    tracing::error!("{error}");
    faults.get_or_init(Box::default).unreported.lock().push(error);
}

fn value_of<T: Data>(value: T) -> Value {
    Contained::new(Box::new(Held { first: 0, value, last: 0 }))
}

#[inline]
fn as_type<T: Data>(value: &Value) -> Option<&T> {
    (&***value as &dyn Any).downcast_ref().map(|held: &Held<T>| &held.value)
}

#[inline]
fn as_type_mut<T: Data>(value: &mut Value) -> Option<&mut T> {
    (&mut ***value as &mut dyn Any).downcast_mut().map(|held: &mut Held<T>| &mut held.value)
}

impl DataMap {
    /// The value of type `T`, if there is one. One that cannot be read gives `None`, and the
    /// engine says so with [`Event::DataFailed`](super::Event::DataFailed).
    pub fn get<T: Data>(&self) -> Option<&T> {
        self.try_get().ok().flatten()
    }

    /// As [`Self::get`], but it tells a value that cannot be read from one that is not there.
    ///
    /// # Errors
    /// If the stored bytes do not fit `T`.
    pub fn try_get<T: Data>(&self) -> Result<Option<&T>, DataError> {
        let Some(entry) = self.entries.iter().find(|entry| entry.key == T::KEY) else {
            return Ok(None);
        };
        let unreadable = |reason| DataError::Unreadable { key: T::KEY.to_owned(), reason };
        let decode = || {
            let decoded = value::decode::<T>(&entry.stored).map(value_of);
            decoded.inspect_err(|error| report(&self.faults, error.clone())).map_err(Box::new)
        };
        let live = entry.live.get_or_init(decode).as_ref().map_err(|error| (**error).clone())?;
        as_type(live)
            .map(Some)
            .ok_or_else(|| unreadable("another type has the same key".to_owned()))
    }

    /// As [`Self::get`], to change it.
    pub fn get_mut<T: Data>(&mut self) -> Option<&mut T> {
        let index = self.entries.iter().position(|entry| entry.key == T::KEY)?;
        if self.entries[index].live.get().is_none() {
            self.get::<T>()?;
        }
        let live = self.entries[index].live.get_mut()?.as_mut().ok()?;
        as_type_mut(live)
    }

    /// The value of type `T`, which starts as the default.
    ///
    /// A stored value that cannot be read stays as it is. The caller gets a default that is thrown
    /// away, and its call fails: what it has asked of its context is undone.
    pub fn get_or_default<T: Data + Default>(&mut self) -> &mut T {
        let is_live = |entry: &Entry| matches!(entry.live.get(), Some(Ok(live)) if as_type::<T>(live).is_some());
        let Some(index) = self.entries.iter().position(is_live) else { return self.first_use() };
        let live = self.entries[index].live.get_mut().and_then(|live| live.as_mut().ok());
        live.and_then(as_type_mut).expect("it was just seen")
    }

    #[cold]
    fn first_use<T: Data + Default>(&mut self) -> &mut T {
        match self.try_get::<T>() {
            Ok(Some(_)) => {}
            Ok(None) => self.insert(T::default()),
            Err(error) => return self.stand_in(error),
        }
        self.get_mut().expect("a value that was just read or inserted is there")
    }

    #[cold]
    fn stand_in<T: Data + Default>(&mut self, error: DataError) -> &mut T {
        self.faults.get_or_init(Box::default);
        let faults = self.faults.get_mut().expect("it was just made");
        faults.refusal = Some(error);
        let value = faults.stand_in.insert(value_of(T::default()));
        as_type_mut(value).expect("it was just made of this type")
    }

    /// Sets the value of type `T`. If it replaces one that was found unreadable, those bytes are
    /// kept, under the key with `#unreadable` behind it.
    pub fn insert<T: Data>(&mut self, value: T) {
        let old = self.entries.extract_if(.., |entry| entry.key == T::KEY).next();
        let mut stored = Box::default();
        match old {
            Some(old) if old.live.get().is_some_and(Result::is_err) => {
                let key = Cow::from(format!("{}{SET_ASIDE}", T::KEY));
                self.entries.retain(|entry| entry.key != key);
                self.entries.push(Entry { key, stored: old.stored, live: OnceLock::new() });
            }
            Some(old) => stored = old.stored,
            None => {}
        }
        self.entries.reserve_exact(1);
        self.entries.push(Entry { key: T::KEY.into(), stored, live: Ok(value_of(value)).into() });
    }

    /// This map with `value` in it.
    #[must_use]
    pub fn with<T: Data>(mut self, value: T) -> Self {
        self.insert(value);
        self
    }

    /// Removes the value of type `T`.
    pub fn remove<T: Data>(&mut self) {
        self.entries.retain(|entry| entry.key != T::KEY);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Brings the first value of each map into the processor's cache, all at once.
    #[inline]
    pub(crate) fn prefetch<'a>(maps: impl Iterator<Item = &'a Self> + Clone) {
        let values = maps.filter_map(|map| map.entries.first()?.live.get()?.as_ref().ok());
        black_box(values.clone().count());
        black_box(values.fold(0, |all, value| all | value.read_ends()));
    }

    /// Notes that the game gets to change it.
    #[inline]
    pub(crate) fn lend(&mut self) -> &mut Self {
        self.is_unchanged = false;
        self
    }

    /// The value of type `T`, for a client. Unlike a read by the game, this leaves a stored value
    /// in its old form, so that no digest depends on who watches.
    pub(crate) fn show<T: Data>(&self) -> Option<DataValue> {
        let entry = self.entries.iter().find(|entry| entry.key == T::KEY)?;
        match entry.live.get() {
            Some(_) => DataValue::of(self.get::<T>()?).ok(),
            None => DataValue::of(&value::decode::<T>(&entry.stored).ok()?).ok(),
        }
    }

    /// Whether it is new, or a value may have changed since this was last asked.
    #[inline]
    pub(crate) fn take_change(&mut self) -> bool {
        !std::mem::replace(&mut self.is_unchanged, true)
    }

    /// A copy, made by way of the stored form.
    pub(crate) fn copy(&mut self) -> Self {
        Self::decode(self.encode())
    }

    /// Goes back to the values of `copy`. What has gone wrong meanwhile is still reported.
    pub(crate) fn restore(&mut self, copy: Self) {
        self.lend().entries = copy.entries;
    }

    /// Whether something has ever gone wrong with it.
    #[inline]
    pub(crate) fn has_faults(&self) -> bool {
        self.faults.get().is_some()
    }

    /// What has gone wrong since this was last asked.
    pub(crate) fn take_errors(&self) -> Vec<DataError> {
        self.faults.get().map_or_else(Vec::new, |it| std::mem::take(&mut it.unreported.lock()))
    }

    /// Why the last call has got a default that is thrown away, if it has.
    pub(crate) fn take_refusal(&mut self) -> Option<DataError> {
        let faults = self.faults.get_mut()?;
        faults.stand_in = None;
        faults.refusal.take()
    }

    pub(crate) fn encode(&mut self) -> EncodedData {
        let mut encoded = EncodedData::with_capacity(self.entries.len());
        for Entry { key, stored, live } in &mut self.entries {
            if let Some(Ok(live)) = live.get() {
                match live.encode() {
                    Ok(bytes) => *stored = bytes.into(),
                    Err(error) => report(&self.faults, error),
                }
            }
            if !stored.is_empty() {
                encoded.push((key.to_string(), stored.to_vec()));
            }
        }
        encoded.sort_unstable();
        encoded
    }

    pub(crate) fn decode(encoded: EncodedData) -> Self {
        let entry = |(key, bytes): (String, Vec<u8>)| Entry {
            key: key.into(),
            stored: bytes.into(),
            live: OnceLock::new(),
        };
        Self { entries: encoded.into_iter().map(entry).collect(), ..Self::default() }
    }
}

pub(crate) fn digest(start: u64, data: &EncodedData) -> u64 {
    let parts = data.iter().flat_map(|(key, bytes)| [key.as_bytes(), bytes]);
    parts.fold(start, |sum, part| hash::combine(sum, hash::of_bytes(part)))
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Health(u32);

    impl Data for Health {
        const KEY: &'static str = "test:health";
    }

    #[test]
    fn data_that_nobody_knows_is_kept_beside_data_that_changes() {
        let mut stored = DataMap::default().with(Health(3)).encode();
        stored.push(("zz:other".to_owned(), vec![1, 2, 3]));
        let mut map = DataMap::decode(stored);
        map.get_or_default::<Health>().0 += 1;
        let stored = map.encode();
        assert_eq!(stored[1], ("zz:other".to_owned(), vec![1, 2, 3]));
        assert_eq!(DataMap::decode(stored).get(), Some(&Health(4)));
    }
}
