//! Where browsers reach this server, and the places on it to which they may be sent.

use std::convert::Infallible;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use axum::http::uri::{Authority, PathAndQuery};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::Options;

/// The address that people open, such as `https://agents.example.com`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl(Url);

impl PublicUrl {
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The page for a secret from `Setup::issue_link`.
    pub fn link(&self, secret: &SecretString) -> String {
        format!("{self}/sign-in/link/{}", secret.expose_secret())
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_origin = |url: &Url| url.as_str() == url.origin().ascii_serialization() + "/";
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.filter(is_origin)
            .map(Self)
            .ok_or("give a scheme and a host with no path, such as https://agents.example.com")
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

/// The public URL if one was given, and otherwise the host that the request names.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub origin: String,
}

impl Site {
    pub fn of(parts: &Parts) -> Self {
        let public = parts.extensions.get::<Arc<Options>>().and_then(|it| it.url.as_ref());
        Self {
            origin: public.map_or_else(|| format!("http://{}", host(parts)), PublicUrl::to_string),
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn is_secure(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        let authority = self.origin.split_once("://").and_then(|it| it.1.parse::<Authority>().ok());
        authority.is_some_and(|authority| {
            let host = authority.host().trim_matches(['[', ']']);
            host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
        })
    }
}

fn host(parts: &Parts) -> &str {
    parts.headers.get(header::HOST).and_then(|it| it.to_str().ok()).unwrap_or_default()
}

impl<S: Sync> FromRequestParts<S> for Site {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

/// The page to show after signing in: always one of ours, and by default the role center.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Next(Option<String>);

impl Next {
    pub fn path(&self) -> &str {
        self.0.as_deref().unwrap_or("/")
    }

    /// The address of `page`, which is to lead here.
    pub fn after(&self, page: &str) -> String {
        match &self.0 {
            Some(next) => format!("{page}?next={}", utf8_percent_encode(next, NON_ALPHANUMERIC)),
            None => page.to_owned(),
        }
    }
}

impl From<String> for Next {
    /// Browsers read `//host` and `/\host` as another site, and skip tabs and line ends in them.
    fn from(path: String) -> Self {
        let is_ours = matches!(path.as_bytes(), [b'/', second, ..] if !b"/\\".contains(second))
            && path.is_ascii()
            && path.parse::<PathAndQuery>().is_ok_and(|parsed| parsed == *path);
        Self(is_ours.then_some(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_is_always_ours() {
        let next = |path: &str| Next::from(path.to_owned()).path().to_owned();
        assert_eq!(next("/approvals?open=1&q=a%20b"), "/approvals?open=1&q=a%20b");
        for foreign in
            ["", "x.test", "//x.test", "/\\x.test", "/\t/x.test", "https://x.test", "/a\r\nb"]
        {
            assert_eq!(next(foreign), "/", "{foreign:?}");
        }
    }

    #[test]
    fn a_public_url_is_an_origin() {
        let parse = |text: &str| text.parse::<PublicUrl>().ok().map(|url| url.to_string());
        assert_eq!(parse("https://Agents.test:443/").as_deref(), Some("https://agents.test"));
        for wrong in ["agents.test", "ftp://agents.test", "https://a.test/app", "https://u@a.test"]
        {
            assert_eq!(parse(wrong), None, "{wrong}");
        }
    }
}
