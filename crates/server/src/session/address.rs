//! The network address that a request comes from.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;

use crate::Options;

/// Behind a proxy it is the proxy's word, and absent if that gives none: the proxy's own address
/// would let one visitor use up everybody's attempts.
pub(crate) struct Address(pub Option<IpAddr>);

impl<S: Sync> FromRequestParts<S> for Address {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let has_proxy = parts.extensions.get::<Arc<Options>>().is_some_and(|it| it.url.is_some());
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|it| it.ip());
        Ok(Self(if has_proxy { forwarded(parts) } else { peer }))
    }
}

/// The last entry is the nearest proxy's. The visitor may have written those before it.
fn forwarded(parts: &Parts) -> Option<IpAddr> {
    let header = parts.headers.get_all("x-forwarded-for").iter().next_back()?;
    let last = header.to_str().ok()?.rsplit(',').next()?.trim();
    last.parse().ok().or_else(|| Some(last.parse::<SocketAddr>().ok()?.ip()))
}
