//! Typed data that a game attaches to entities and chunks.

use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::hash;
use crate::runtime::guarded;

/// A value that is kept with an entity or a chunk, saved with it, and part of the digest.
///
/// It is stored as MessagePack with field names, so `#[serde(default)]` lets a type grow. For a
/// stable digest it must serialise the same way each time: use `BTreeMap`, not `HashMap`.
pub trait Data: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its name in stored worlds, such as `mygame:health`. No two types may share one.
    const KEY: &'static str;
}

trait Live: Any + Send + Sync {
    fn encode(&self) -> Result<Vec<u8>, rmp_serde::encode::Error>;
}

impl<T: Data> Live for T {
    fn encode(&self) -> Result<Vec<u8>, rmp_serde::encode::Error> {
        rmp_serde::to_vec_named(self)
    }
}

/// A [`DataMap`] as it is stored: keys in order, each with its MessagePack.
pub type EncodedData = Vec<(String, Vec<u8>)>;

/// At most one value of each [`Data`] type.
#[derive(Default)]
pub struct DataMap(Vec<Entry>);

/// Stored bytes are decoded when first asked for, and kept as they are if nobody asks.
struct Entry {
    key: Cow<'static, str>,
    stored: Box<[u8]>,
    live: OnceLock<Option<Box<dyn Live>>>,
}

impl Entry {
    fn decoded<T: Data>(&self) -> Option<&dyn Live> {
        let decode = || match rmp_serde::from_slice::<T>(&self.stored) {
            Ok(value) => Some(Box::new(value) as Box<dyn Live>),
            Err(error) => {
                tracing::error!(key = T::KEY, %error, "stored data does not fit its type");
                None
            }
        };
        self.live.get_or_init(decode).as_deref()
    }

    fn encode(&self) -> Vec<u8> {
        let Some(Some(live)) = self.live.get() else { return self.stored.to_vec() };
        let encoded = guarded(|| live.encode().map_err(|error| error.to_string())).flatten();
        encoded.unwrap_or_else(|error| {
            tracing::error!(key = &*self.key, error, "data cannot be saved; keeping its last form");
            self.stored.to_vec()
        })
    }
}

impl DataMap {
    /// The value of type `T`, if there is one.
    pub fn get<T: Data>(&self) -> Option<&T> {
        let entry = self.0.iter().find(|entry| entry.key == T::KEY)?;
        (entry.decoded::<T>()? as &dyn Any).downcast_ref()
    }

    /// The value of type `T`, if there is one.
    pub fn get_mut<T: Data>(&mut self) -> Option<&mut T> {
        let entry = self.0.iter_mut().find(|entry| entry.key == T::KEY)?;
        entry.decoded::<T>()?;
        (entry.live.get_mut()?.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// The value of type `T`, which starts as the default.
    pub fn get_or_default<T: Data + Default>(&mut self) -> &mut T {
        if self.get::<T>().is_none() {
            self.insert(T::default());
        }
        self.get_mut().expect("a value that was just inserted is there")
    }

    /// Sets the value of type `T`.
    pub fn insert<T: Data>(&mut self, value: T) {
        self.remove::<T>();
        let live = OnceLock::from(Some(Box::new(value) as Box<dyn Live>));
        self.0.reserve_exact(1);
        self.0.push(Entry { key: T::KEY.into(), stored: Box::default(), live });
    }

    /// This map with `value` in it.
    #[must_use]
    pub fn with<T: Data>(mut self, value: T) -> Self {
        self.insert(value);
        self
    }

    /// Removes the value of type `T`.
    pub fn remove<T: Data>(&mut self) {
        self.0.retain(|entry| entry.key != T::KEY);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn encode(&self) -> EncodedData {
        let entries = self.0.iter().map(|entry| (entry.key.to_string(), entry.encode()));
        let mut encoded: EncodedData = entries.collect();
        encoded.sort_unstable();
        encoded
    }

    pub(crate) fn decode(encoded: EncodedData) -> Self {
        let entry = |(key, bytes): (String, Vec<u8>)| Entry {
            key: key.into(),
            stored: bytes.into(),
            live: OnceLock::new(),
        };
        Self(encoded.into_iter().map(entry).collect())
    }
}

pub(crate) fn digest(start: u64, data: &EncodedData) -> u64 {
    let parts = data.iter().flat_map(|(key, bytes)| [key.as_bytes(), bytes]);
    parts.fold(start, |sum, part| hash::combine(sum, hash::of_bytes(part)))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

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
