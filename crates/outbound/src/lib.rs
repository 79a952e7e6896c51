//! What requests to Business Central and to model providers have in common: how the HTTP client
//! is set up, the pause before a retry, and tokens from Microsoft Entra ID.

pub mod entra;
pub mod retry;

use std::error::Error;
use std::time::Duration;

use countersign_config::is_loopback;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// A client for the server at `url`. `set_up` adds the caller's own settings.
pub fn client(
    url: &Url,
    set_up: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, String> {
    let mut builder = Client::builder()
        .user_agent(concat!("countersign/", env!("CARGO_PKG_VERSION")))
        // A redirect would carry credentials and data to another address.
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() == "http" {
        // Loading the system's roots takes more CPU than a whole run.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    set_up(builder).build().map_err(|error| root_cause(&error))
}

/// Only the innermost cause says anything useful, such as "connection refused".
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// `base` with more path segments, each escaped so that a name stays one segment.
pub fn below(base: &Url, segments: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
