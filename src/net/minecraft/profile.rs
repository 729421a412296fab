//! Who a client is.

use std::net::IpAddr;
use std::sync::Arc;

use md5::{Digest, Md5};
use serde::Deserialize;
use uuid::Uuid;

use super::protocol::{Writer, plain_text};

/// Who a client is, once it has logged in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The name, which is also the player's in the engine.
    pub name: Arc<str>,
    /// Minecraft's UUID for them. It is not their [`EntityId`](crate::EntityId).
    pub uuid: u128,
    /// Where they connect from. Behind Velocity, it is what the proxy says.
    pub address: IpAddr,
    /// Whether they may use every command.
    pub is_operator: bool,
    pub(super) properties: Vec<Property>,
}

/// One of these holds the skin.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) value: String,
    pub(super) signature: Option<String>,
}

impl Profile {
    pub(super) fn offline(name: &str, address: IpAddr) -> Self {
        let hash = Md5::digest(format!("OfflinePlayer:{name}")).into();
        let uuid = uuid::Builder::from_md5_bytes(hash).into_uuid().as_u128();
        Self { name: name.into(), uuid, address, is_operator: false, properties: Vec::new() }
    }

    /// Whether `list` has its name, in any case, or its UUID.
    pub(super) fn is_among(&self, list: &[String]) -> bool {
        list.iter().any(|entry| {
            entry.eq_ignore_ascii_case(&self.name)
                || Uuid::try_parse(entry).is_ok_and(|uuid| uuid.as_u128() == self.uuid)
        })
    }

    /// A scripted player's name may be longer than a client takes.
    pub(super) fn write_name_and_properties<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        let mut units = 0;
        let mut name = plain_text(&self.name);
        name.retain(|c| {
            units += c.len_utf16();
            units <= 16
        });
        out.string(&name).list(&self.properties, |it, property| {
            it.string(&property.name).string(&property.value);
            match &property.signature {
                Some(signature) => it.bool(true).string(signature),
                None => it.bool(false),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offline_profile_has_the_games_uuid() {
        let notch = Profile::offline("Notch", [127, 0, 0, 1].into());
        for entry in
            ["b50ad385-829d-3141-a216-7e7d7539ba7f", "B50AD385829D3141A2167E7D7539BA7F", "notch"]
        {
            assert!(notch.is_among(&[entry.to_owned()]), "{entry}");
        }
        assert!(!notch.is_among(&["Notch2".to_owned()]));
    }
}
