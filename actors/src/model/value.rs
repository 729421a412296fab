//! A game's typed values, and their bytes.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::guarded;

/// MessagePack never uses this byte. It begins a value whose version is not 0, and the version
/// follows in four bytes.
const VERSIONED: u8 = 0xc1;

/// Why [`Data::migrate`] could not read a value.
pub type MigrationError = Box<dyn std::error::Error + Send + Sync>;

/// A value that is kept with an entity, a chunk or the world, saved with it, and part of the
/// digest. Messages and a game's own events are such values too.
///
/// It is stored as MessagePack with field names, so `#[serde(default)]` lets a type grow. For a
/// stable digest it must serialise the same way each time: use `BTreeMap`, not `HashMap`.
pub trait Data: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its name in stored worlds, such as `mygame:health`. No two types may share one.
    const KEY: &'static str;

    /// Raise this when the type changes in shape or in meaning. A value that was stored with a
    /// lower one goes through [`Self::migrate`] when it is first read.
    const VERSION: u32 = 0;

    /// Makes a value from one of an earlier [`Self::VERSION`].
    ///
    /// # Errors
    /// Then the value counts as unreadable, and its stored bytes are kept.
    fn migrate(old: OldData<'_>) -> Result<Self, MigrationError> {
        Err(format!("it has version {}, and the type has no `migrate`", old.version).into())
    }
}

/// A value that was stored with an earlier [`Data::VERSION`].
#[derive(Clone, Copy, Debug)]
pub struct OldData<'a> {
    version: u32,
    bytes: &'a [u8],
}

impl OldData<'_> {
    /// The version that it was stored with.
    pub fn version(self) -> u32 {
        self.version
    }

    /// Reads it as the type that it had then.
    ///
    /// # Errors
    /// If it does not fit `T`.
    pub fn read<T: DeserializeOwned>(self) -> Result<T, MigrationError> {
        Ok(rmp_serde::from_slice(self.bytes)?)
    }
}

/// Why a [`Data`] value cannot be read or saved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The stored bytes do not fit the type, as when a field was added with no default.
    #[error(
        "the stored data `{key}` does not fit its type: {reason}; give a new field \
         `#[serde(default)]`, or the type a new `VERSION` and a `migrate`"
    )]
    #[non_exhaustive]
    Unreadable {
        /// Its [`Data::KEY`].
        key: String,
        /// What the decoder said.
        reason: String,
    },
    /// Its `Serialize` failed or panicked, so it is saved as it last was.
    #[error("the data `{key}` cannot be saved, and is kept as it last was: {reason}")]
    #[non_exhaustive]
    Unwritable {
        /// Its [`Data::KEY`].
        key: String,
        /// What the encoder said.
        reason: String,
    },
}

/// Whether these are the stored bytes of a value whose [`Data::VERSION`] is not 0.
pub fn is_versioned(bytes: &[u8]) -> bool {
    bytes.first() == Some(&VERSIONED)
}

pub(super) fn encode<T: Data>(value: &T) -> Result<Vec<u8>, DataError> {
    let mut bytes = Vec::with_capacity(128);
    if T::VERSION > 0 {
        bytes.push(VERSIONED);
        bytes.extend(T::VERSION.to_be_bytes());
    }
    let write = || rmp_serde::encode::write_named(&mut bytes, value).map_err(|it| it.to_string());
    let written = guarded(write).flatten();
    written.map(|()| bytes).map_err(|reason| DataError::Unwritable { key: T::KEY.into(), reason })
}

pub(super) fn decode<T: Data>(bytes: &[u8]) -> Result<T, DataError> {
    let old = match bytes.split_first_chunk::<5>() {
        Some(([VERSIONED, version @ ..], bytes)) => {
            OldData { version: u32::from_be_bytes(*version), bytes }
        }
        _ => OldData { version: 0, bytes },
    };
    let read = || match old.version {
        version if version == T::VERSION => old.read(),
        version if version < T::VERSION => T::migrate(old),
        version => {
            Err(format!("it has version {version}, which is newer than {}", T::VERSION).into())
        }
    };
    let value = guarded(|| read().map_err(|error| error.to_string())).flatten();
    value.map_err(|reason| DataError::Unreadable { key: T::KEY.into(), reason })
}

/// A copy of one [`Data`] value, as bytes. Clones share them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataValue {
    key: Cow<'static, str>,
    bytes: Arc<[u8]>,
}

impl DataValue {
    pub(crate) fn of<T: Data>(value: &T) -> Result<Self, DataError> {
        Ok(Self::from_parts(T::KEY.into(), encode(value)?.into()))
    }

    pub(crate) fn from_parts(key: Cow<'static, str>, bytes: Arc<[u8]>) -> Self {
        Self { key, bytes }
    }

    /// The [`Data::KEY`] of its type.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value, or `None` if it is of another type.
    ///
    /// # Errors
    /// If it has the key of `T`, and does not fit it.
    pub fn get<T: Data>(&self) -> Result<Option<T>, DataError> {
        (self.key == T::KEY).then(|| decode(&self.bytes)).transpose()
    }

    /// Its stored form: MessagePack with field names. If its version is not 0, the byte `0xc1` and
    /// the version as a big-endian `u32` come first.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
