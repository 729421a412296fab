//! Velocity's modern forwarding: the proxy says who the client is, and signs that.

use ring::hmac;

use crate::net::minecraft::ending::Ending;
use crate::net::minecraft::profile::{Profile, Property};
use crate::net::minecraft::protocol::ids::login;
use crate::net::minecraft::protocol::{Fault, Incoming, Reader};
use crate::net::minecraft::socket::Socket;

const FORWARDING_VERSION: u8 = 1;

pub(super) async fn identify(socket: &mut Socket, secret: &str) -> Result<Profile, Ending> {
    let out = &mut socket.link.out;
    out.packet(login::PLUGIN_REQUEST, |it| {
        it.count(1).string("velocity:player_info").byte(FORWARDING_VERSION)
    });
    let Incoming::PluginResponse(Some(answer)) = socket.next_packet().await? else {
        return Err(Ending::Refused(
            "This server takes players only through its Velocity proxy".into(),
        ));
    };
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    match answer.split_at_checked(32) {
        Some((signature, signed)) if hmac::verify(&key, signed, signature).is_ok() => {
            Ok(read_forwarded(signed)?)
        }
        _ => {
            Err(Ending::Refused("Cannot verify what the proxy says: its secret is another".into()))
        }
    }
}

pub(crate) fn read_forwarded(signed: &[u8]) -> Result<Profile, Fault> {
    let mut fields = Reader(signed);
    fields.var_int()?;
    // An IPv6 address may have its interface behind it.
    let address = fields.string(255)?.split('%').next().and_then(|it| it.parse().ok());
    let address = address.ok_or(Fault::Malformed("the proxy gives no address"))?;
    let uuid = fields.uuid()?;
    let name = fields.string(16)?.into();
    let mut properties = Vec::new();
    for _ in 0..fields.count(16)? {
        properties.push(Property {
            name: fields.string(64)?.to_owned(),
            value: fields.string(32_767)?.to_owned(),
            signature: if fields.bool()? { Some(fields.string(1024)?.to_owned()) } else { None },
        });
    }
    Ok(Profile { name, uuid, address, is_operator: false, properties })
}
