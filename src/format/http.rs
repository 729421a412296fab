//! The client for HTTP and HTTPS.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// One for requests to `host`, for which every status is an answer. Loopback goes past any proxy.
pub(crate) fn agent(host: &str) -> ureq::Agent {
    #[allow(deprecated, reason = "the other provider is a large C build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = ureq::Agent::config_builder()
        .user_agent(concat!("chunkloom/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .tls_config(
            TlsConfig::builder()
                .root_certs(root_certificates())
                .unversioned_rustls_crypto_provider(crypto)
                .build(),
        );
    if host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback())
    {
        config = config.proxy(None);
    }
    config.build().into()
}

/// The system's, or on a system that has none, Mozilla's.
fn root_certificates() -> RootCerts {
    let system = rustls_native_certs::load_native_certs().certs;
    let system: Vec<_> = system.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    if system.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&system) }
}

/// `None` unless `url` is one of HTTP or HTTPS.
pub(crate) fn host_of(url: &str) -> Option<String> {
    let uri: ureq::http::Uri = url.parse().ok()?;
    matches!(uri.scheme_str()?, "http" | "https").then(|| uri.host().map(str::to_owned))?
}
