//! MessagePack from outside.

use serde::Deserialize;

/// Deep nesting is refused, since it would use up the stack.
pub(crate) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, String> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(16);
    T::deserialize(&mut deserializer).map_err(|error| error.to_string())
}
