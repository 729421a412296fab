//! The server list.

use serde_json::json;
use uuid::Uuid;

use crate::net::minecraft::ending::Ending;
use crate::net::minecraft::protocol::ids::status;
use crate::net::minecraft::protocol::{Incoming, VERSION, VERSION_NAME};
use crate::net::minecraft::shared::Shared;
use crate::net::minecraft::socket::Socket;

/// As many names as the game shows when the pointer is over the count.
const SAMPLE: usize = 12;

pub(super) async fn serve(socket: &mut Socket, shared: &Shared) -> Ending {
    let mut has_asked = false;
    loop {
        match socket.next_packet().await {
            Ok(Incoming::StatusRequest) if !std::mem::replace(&mut has_asked, true) => {
                socket.link.out.packet(status::RESPONSE, |it| it.string(&describe(shared)));
            }
            Ok(Incoming::Ping(id)) => {
                socket.link.out.packet(status::PONG, |it| it.long(id));
                return Ending::Closed;
            }
            Ok(_) => return Ending::Closed,
            Err(ending) => return ending,
        }
    }
}

fn describe(shared: &Shared) -> String {
    let (settings, clients) = (&shared.settings, shared.clients.list());
    let sample = clients.iter().take(SAMPLE).map(
        |client| json!({ "name": client.profile.name, "id": Uuid::from_u128(client.profile.uuid) }),
    );
    let status = json!({
        "version": { "name": VERSION_NAME, "protocol": VERSION },
        "players": { "max": settings.max_players, "online": clients.len(), "sample": Vec::from_iter(sample) },
        "description": { "text": settings.motd },
        "enforcesSecureChat": false,
    });
    status.to_string()
}

/// Versions before 1.7 ask with no frame. If this is one, it ends the connection.
pub(super) async fn answer_legacy_ping(socket: &mut Socket, shared: &Shared) -> Result<(), Ending> {
    while socket.link.unread().is_empty() {
        socket.ready().await?;
    }
    // A handshake whose length begins with this byte has its id, 0, in the third.
    if !matches!(socket.link.unread(), [0xfe] | [0xfe, 0x01] | [0xfe, 0x01, 0xfa, ..]) {
        return Ok(());
    }
    let motd = shared.settings.motd.replace(['\0', '\n'], " ");
    let (online, most) = (shared.counters.figures().players, shared.settings.max_players);
    let units: Vec<_> =
        format!("§1\x00127\0{VERSION_NAME}\0{motd}\0{online}\0{most}").encode_utf16().collect();
    let bytes = [units.len() as u16].into_iter().chain(units).flat_map(u16::to_be_bytes);
    socket.link.out.extend(&Vec::from_iter([0xff].into_iter().chain(bytes)));
    Err(Ending::Closed)
}
