//! `--minecraft` and `--record`: the gateway beside a run, with the terminal's commands.

use std::io::{self, BufRead};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use rustc_hash::FxHashSet;
use tokio::sync::{Notify, mpsc, oneshot};

use super::args::RunFlags;
use super::network::{self, Address};
use super::recorder::Recorder;
use super::{CliError, output};
use crate::format::text::printable;
use crate::minecraft::{Auth, Figures, Gateway, Hooks, Profile, Server};
use crate::scenario::report::MinecraftStats;
use crate::scenario::{Scenario, StartGateway};

const SECRET_VARIABLE: &str = "CHUNKLOOM_VELOCITY_SECRET";

/// The names of scripted players, in lower case. The script fails if a client has taken one.
struct ReservedNames(FxHashSet<String>);

impl Hooks for ReservedNames {
    fn admit(&self, profile: &Profile) -> Result<(), String> {
        match self.0.contains(&profile.name.to_lowercase()) {
            true => Err("That name is a scripted player's; choose another".to_owned()),
            false => Ok(()),
        }
    }
}

/// Binds `address`. `stop` is notified of `/stop`.
pub(super) fn prepare(
    scenario: &Scenario,
    flags: &RunFlags,
    address: &Address,
    stop: Arc<Notify>,
) -> Result<StartGateway, CliError> {
    let mut settings = scenario.minecraft.clone();
    if let Auth::Velocity(secret) = &mut settings.auth {
        *secret = std::env::var(SECRET_VARIABLE).unwrap_or_default().trim().to_owned();
        if secret.is_empty() {
            let advice =
                format!("set {SECRET_VARIABLE} to what the proxy's forwarding.secret holds");
            return Err(CliError::input("`auth = \"velocity\"` needs the proxy's secret", advice));
        }
    }
    settings.spawn =
        settings.spawn.or_else(|| crate::store::spawn_of(flags.folders.base.as_ref()?));
    let listener = network::minecraft(address)?;
    let is_open = can_anyone_take_any_name(&settings.auth, listener.address().ip());
    let mut recorder = flags.record.as_deref().map(Recorder::open).transpose()?;
    let reserved =
        ReservedNames(scenario.player_names().iter().map(|it| it.to_lowercase()).collect());
    let gateway = Gateway::new(settings).hooks(reserved);
    Ok(Box::new(move |builder| {
        let start = async move {
            let (engine, server) = gateway.start(builder, listener).await?;
            if is_open {
                output::note(
                    &"warning: in offline mode anyone who can reach the server can take any name, an operator's too; set minecraft.auth = \"online\"",
                );
            }
            output::note(&format_args!("minecraft at {}", server.address()));
            let (close, closing) = oneshot::channel::<()>();
            let task = tokio::spawn(async move {
                tokio::select! {
                    () = attend(&server, recorder.as_mut(), &stop) => {}
                    _ = closing => {}
                }
                let clients = server.clients().clone();
                let figures = server.close().await;
                if let Some(recorder) = &mut recorder {
                    recorder.sample(&clients, true);
                }
                figures
            });
            let closed = async move {
                drop(close);
                let Figures { joined, peak, refused, dropped, bytes, busy, .. } =
                    task.await.unwrap_or_default();
                MinecraftStats { joined, peak, refused, dropped, bytes, busy_s: busy.as_secs_f64() }
            };
            Ok((engine, closed.boxed()))
        };
        start.boxed()
    }))
}

/// It never ends.
async fn attend(server: &Server, recorder: Option<&mut Recorder>, stop: &Notify) {
    let pass_stop_on = async {
        server.stop_requested().await;
        stop.notify_one();
    };
    let record = async {
        if let Some(recorder) = recorder {
            recorder.follow(server.clients()).await;
        }
    };
    tokio::join!(obey_terminal(server), pass_stop_on, record, std::future::pending::<()>());
}

async fn obey_terminal(server: &Server) {
    let (sender, mut lines) = mpsc::channel(16);
    // A read of the terminal cannot be cancelled, so it has a thread that nobody waits for.
    std::thread::spawn(move || {
        let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        loop {
            while is_in_background() {
                std::thread::sleep(Duration::from_secs(1));
            }
            if lines.next().is_none_or(|line| sender.blocking_send(line).is_err()) {
                return;
            }
        }
    });
    while let Some(line) = lines.recv().await {
        let (Ok(answer) | Err(answer)) = server.command(&String::from_utf8_lossy(&line)).await;
        answer.lines().for_each(|line| output::note(&printable(line)));
    }
}

/// A shell suspends a background job that reads its terminal.
fn is_in_background() -> bool {
    #[cfg(unix)]
    return rustix::termios::tcgetpgrp(io::stdin())
        .is_ok_and(|it| it != rustix::process::getpgrp());
    #[cfg(not(unix))]
    false
}

fn can_anyone_take_any_name(auth: &Auth, listening_on: IpAddr) -> bool {
    *auth == Auth::Offline && !listening_on.to_canonical().is_loopback()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offline_mode_is_warned_of_beyond_loopback() {
        for (address, is_open) in [
            ("127.0.0.1", false),
            ("::1", false),
            ("::ffff:127.0.0.1", false),
            ("0.0.0.0", true),
            ("::", true),
            ("192.0.2.1", true),
        ] {
            let address = address.parse().unwrap();
            assert_eq!(can_anyone_take_any_name(&Auth::Offline, address), is_open, "{address}");
            assert!(!can_anyone_take_any_name(&Auth::Online, address));
        }
    }
}
