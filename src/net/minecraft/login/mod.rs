//! From a new connection to a client that is ready to play.

mod online;
mod status;
mod velocity;

use std::net::IpAddr;

pub(super) use self::online::SessionService;
#[cfg(feature = "fuzz")]
pub(crate) use self::velocity::read_forwarded;
use super::Auth;
use super::ending::Ending;
use super::profile::Profile;
use super::protocol::ids::{configuration, login};
use super::protocol::{ClientSettings, Fault, Incoming, Phase, VERSION, VERSION_NAME, Writer};
use super::shared::Shared;
use super::socket::Socket;
use crate::net::gateway_settings::{NAME_RULE, is_name};

const OUT_OF_TURN: Fault = Fault::Malformed("it comes out of turn");

/// Returns the name that the client claims. A client that only asks for the status is served here.
pub(super) async fn greet(socket: &mut Socket, shared: &Shared) -> Result<String, Ending> {
    status::answer_legacy_ping(socket, shared).await?;
    let Incoming::Handshake { version, next } = socket.next_packet().await? else {
        return Err(OUT_OF_TURN.into());
    };
    socket.link.phase = next;
    if next == Phase::Status {
        return Err(status::serve(socket, shared).await);
    }
    if version != VERSION {
        let age = if version < VERSION { "older" } else { "newer" };
        return Err(Ending::Refused(format!(
            "This server is for Minecraft {VERSION_NAME}, and your version is {age}"
        )));
    }
    match socket.next_packet().await? {
        Incoming::LoginStart(name) => Ok(name),
        _ => Err(OUT_OF_TURN.into()),
    }
}

/// Finds out who the client is, and whether they may play.
pub(super) async fn identify(
    socket: &mut Socket,
    (name, address): (&str, IpAddr),
    shared: &Shared,
    service: Option<&SessionService>,
) -> Result<Profile, Ending> {
    let bad_name = || Ending::Refused(format!("That name is not allowed: {NAME_RULE}"));
    if !is_name(name) {
        return Err(bad_name());
    }
    let settings = &shared.settings;
    let claimed = Profile::offline(name, address);
    let mut profile = match (&settings.auth, service) {
        (Auth::Velocity(secret), _) => velocity::identify(socket, secret).await?,
        (_, Some(service)) => service.identify(socket, claimed).await?,
        (_, None) => claimed,
    };
    if !is_name(&profile.name) {
        return Err(bad_name());
    }
    profile.is_operator = profile.is_among(&settings.operators);
    if !(settings.allow.is_empty() || profile.is_operator || profile.is_among(&settings.allow)) {
        return Err(Ending::Refused("You are not on this server's list of allowed players".into()));
    }
    shared.hooks.admit(&profile).map_err(Ending::Refused)?;
    Ok(profile)
}

/// Ends the login, and gives the client its registries.
pub(super) async fn configure(
    socket: &mut Socket,
    profile: &Profile,
    shared: &Shared,
) -> Result<ClientSettings, Ending> {
    let link = &mut socket.link;
    if let Some(threshold) = shared.settings.compression_threshold {
        link.out.packet(login::SET_COMPRESSION, |it| it.count(threshold as usize));
        link.compress(threshold);
    }
    // With strict errors off, a client outlives a packet that it cannot act on.
    link.out.packet(login::SUCCESS, |it| {
        profile.write_name_and_properties(it.uuid(profile.uuid)).bool(false)
    });
    let acknowledged = socket.next_packet().await;
    socket.link.phase = Phase::Configuration;
    if acknowledged? != Incoming::LoginAcknowledged {
        return Err(OUT_OF_TURN.into());
    }
    let out = &mut socket.link.out;
    out.packet(configuration::PAYLOAD, |it| it.string("minecraft:brand").string("chunkloom"));
    out.packet(configuration::FEATURE_FLAGS, |it| it.list(["minecraft:vanilla"], Writer::string));
    out.packet(configuration::KNOWN_PACKS, |it| {
        it.list(["1.21.1", "1.21"], |it, version| {
            it.string("minecraft").string("core").string(version)
        })
    });
    let mut settings =
        ClientSettings { view_distance: u8::MAX, skin_parts: 127, is_left_handed: false };
    let mut has_registries = false;
    loop {
        match socket.next_packet().await? {
            Incoming::Settings(new) => settings = new,
            Incoming::KnownPacks(has_core) if !has_registries => {
                has_registries = true;
                socket.link.out.extend(shared.registries.frames(has_core));
                socket.link.out.packet(configuration::FINISH, |it| it);
            }
            Incoming::ConfigurationFinished if has_registries => break,
            Incoming::Other => {}
            _ => return Err(OUT_OF_TURN.into()),
        }
    }
    socket.link.phase = Phase::Play;
    Ok(settings)
}
