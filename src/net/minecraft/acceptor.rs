//! Accepts connections, as far as the limits allow.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::net::TcpListener;
use tokio::task::{AbortHandle, JoinSet};

use super::connection::{self, Host};
use super::socket::Socket;
use super::{Auth, Settings};
use crate::net::sockets;

const USUAL_CONNECTIONS_PER_ADDRESS: u32 = 16;
/// The most that are being told that they are refused. The oldest is cut off for a new one.
const MAX_FAREWELLS: usize = 16;
/// Accepting fails while the process is out of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

type Tally = Arc<Mutex<FxHashMap<IpAddr, u32>>>;

/// Counts one connection for as long as it lasts.
struct Counted(Tally, IpAddr);

impl Counted {
    fn new(tally: &Tally, address: IpAddr, settings: &Settings) -> Option<Self> {
        let is_trusted = address.is_loopback() || matches!(settings.auth, Auth::Velocity(_));
        let usual = if is_trusted { u32::MAX } else { USUAL_CONNECTIONS_PER_ADDRESS };
        // One household has a whole block of IPv6 addresses.
        let key = match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let mut counts = tally.lock();
        let count = counts.get(&key).copied().unwrap_or(0);
        (count < settings.max_connections_per_address.unwrap_or(usual)).then(|| {
            counts.insert(key, count + 1);
            Self(tally.clone(), key)
        })
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        let mut counts = self.0.lock();
        if let Some(others @ 1..) = counts.remove(&self.1).map(|count| count - 1) {
            counts.insert(self.1, others);
        }
    }
}

/// Ends once the gateway is closing, and every connection has ended.
pub(super) async fn accept(listener: TcpListener, host: Host) {
    let mut closing = host.closing.clone();
    let host = Arc::new(host);
    let (shared, tally) = (&host.shared, Tally::default());
    let mut connections = JoinSet::new();
    let mut farewells = VecDeque::<AbortHandle>::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            Some(_) = connections.join_next() => continue,
            _ = closing.wait_for(|is_closing| *is_closing) => break,
        };
        let Ok((stream, peer)) = accepted else {
            tracing::debug!(?accepted, "cannot accept a connection");
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        let address = peer.ip().to_canonical();
        let socket = Socket::new(stream, shared.counters.clone());
        let refusal =
            match (Counted::new(&tally, address, &shared.settings), sockets::CLIENTS.try_acquire())
            {
                (Some(counted), Ok(permit)) => {
                    let host = host.clone();
                    connections.spawn(async move {
                        connection::serve(socket, address, &host).await;
                        drop((counted, permit));
                    });
                    continue;
                }
                (None, _) => "Too many connections from your address",
                (_, Err(_)) => "The server is full: it has no more sockets",
            };
        shared.counters.refused.add(1);
        farewells.push_back(connections.spawn(socket.close(Some(refusal))));
        if farewells.len() > MAX_FAREWELLS
            && let Some(oldest) = farewells.pop_front()
        {
            oldest.abort();
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 20 connections are let in. `{}` stands for a number that each has to itself.
    fn admitted(address: &str, settings: &Settings) -> usize {
        let tally = Tally::default();
        let addresses = (1..=20).map(|n| address.replace("{}", &n.to_string()).parse().unwrap());
        let held: Vec<_> = addresses.filter_map(|it| Counted::new(&tally, it, settings)).collect();
        let count = held.len();
        drop(held);
        assert!(tally.lock().is_empty());
        count
    }

    #[test]
    fn one_household_has_sixteen_connections_unless_it_is_trusted() {
        let mut settings = Settings::default();
        for (address, count) in [
            ("192.0.2.1", 16),
            ("192.0.2.{}", 20),
            ("2001:db8::{}", 16),
            ("2001:db8:0:{}::1", 20),
            ("127.0.0.1", 20),
        ] {
            assert_eq!(admitted(address, &settings), count, "{address}");
        }
        settings.auth = Auth::Velocity("secret".into());
        assert_eq!(admitted("192.0.2.1", &settings), 20);
    }
}
