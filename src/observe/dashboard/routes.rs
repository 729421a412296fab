//! What is served where.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Query, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Serialize;

use super::live::{Cursors, Live};
use crate::Error;
use crate::format::text::printable;
use crate::observe::map::square::Square;
use crate::observe::web::{DASHBOARD_PAGE, DASHBOARD_SCRIPT, STYLE};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
                      img-src 'self' data: blob:; connect-src 'self'";

pub(super) fn router(live: Arc<Live>, is_loopback: bool) -> Router {
    let file =
        |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", file("text/html; charset=utf-8", DASHBOARD_PAGE))
        .route("/style.css", file("text/css; charset=utf-8", STYLE))
        .route("/dashboard.js", file("text/javascript; charset=utf-8", DASHBOARD_SCRIPT))
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .route("/data/run", get(async |live: State<Arc<Live>>| json(&live.run)))
        .route("/data/state", get(state))
        .route("/data/tiles/{dimension}/{level}/{x}/{z}", get(terrain))
        .layer(middleware::from_fn_with_state(is_loopback, guard))
        .with_state(live)
}

/// A web page can point a name of its own at 127.0.0.1, and would then be allowed to read this.
async fn guard(State(is_loopback): State<bool>, request: Request, next: Next) -> Response {
    let names_this_machine = |host: &HeaderValue| {
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
            let host = authority.host().trim_matches(['[', ']']).to_ascii_lowercase();
            host.parse::<IpAddr>().is_ok() || host == "localhost" || host.ends_with(".localhost")
        })
    };
    if is_loopback && !request.headers().get(HOST).is_none_or(names_this_machine) {
        let text = "this dashboard is on loopback: ask for it as localhost, or by its address\n";
        return (StatusCode::FORBIDDEN, text).into_response();
    }
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn metrics(live: State<Arc<Live>>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        live.engine.metrics().to_string(),
    )
}

async fn health(live: State<Arc<Live>>) -> impl IntoResponse {
    let lines: Vec<_> = live.engine.kernel().troubles().iter().map(|it| printable(it)).collect();
    match lines.is_empty() {
        true => (StatusCode::OK, "ok\n".to_owned()),
        false => (StatusCode::SERVICE_UNAVAILABLE, lines.join("\n") + "\n"),
    }
}

async fn state(live: State<Arc<Live>>, Query(seen): Query<Cursors>) -> Response {
    live.state(seen).await.map_or_else(failure, |state| json(&state))
}

async fn terrain(
    live: State<Arc<Live>>,
    Path((dimension, level, x, z)): Path<(usize, u8, i32, i32)>,
) -> Response {
    let square = Square { level, x, z };
    let Some(dimension) = live.run.dimensions.get(dimension).filter(|_| square.is_in_world())
    else {
        return StatusCode::NO_CONTENT.into_response();
    };
    let png = live.terrain.png(&live.engine, dimension, square).await;
    png.map_or_else(failure, |png| ([(CONTENT_TYPE, "image/png")], png).into_response())
}

fn json(value: &impl Serialize) -> Response {
    match serde_json::to_vec(value) {
        Ok(body) => ([(CONTENT_TYPE, "application/json")], body).into_response(),
        Err(error) => failure(Error::Fault(error.to_string())),
    }
}

fn failure(error: Error) -> Response {
    let status = match error {
        Error::ShutDown => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, error.to_string()).into_response()
}
