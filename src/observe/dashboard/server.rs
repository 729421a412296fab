//! Accepts the dashboard's connections, within their budget.

use std::collections::VecDeque;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::{AbortHandle, JoinSet};

use crate::net::sockets;

/// How long a connection may wait for its next request, or take over it.
const IDLE_LIMIT: Duration = Duration::from_secs(10);
/// Accepting fails while the process is out of files.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// It never ends, and dropping it closes every connection.
pub(super) async fn serve(listener: TcpListener, router: Router) {
    let mut connections = JoinSet::new();
    let mut oldest_first = VecDeque::<AbortHandle>::new();
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        oldest_first.retain(|connection| !connection.is_finished());
        // The oldest makes way, so that those who send or read nothing cannot lock a visitor out.
        if sockets::DASHBOARD.available_permits() == 0 {
            oldest_first.pop_front().inspect(AbortHandle::abort);
        }
        let Ok(permit) = sockets::DASHBOARD.acquire().await else { return };
        let service = TowerToHyperService::new(router.clone());
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT);
        let connection = http.serve_connection(TokioIo::new(socket), service);
        oldest_first.push_back(connections.spawn(async move {
            connection.await.ok();
            drop(permit);
        }));
    }
}
