//! Our cookies. Scripts cannot read them, and other sites' forms do not send them.

use axum::http::request::Parts;
use axum::http::{HeaderName, header};
use secrecy::{ExposeSecret, SecretString};

use super::Site;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Cookie {
    Session,
}

impl Cookie {
    /// The prefix makes browsers refuse the cookie from a neighbouring host, or over plain HTTP.
    fn name(self, site: &Site) -> String {
        let prefix = if site.is_secure() { "__Host-" } else { "" };
        match self {
            Self::Session => format!("{prefix}countersign-session"),
        }
    }

    pub fn read(self, parts: &Parts) -> Option<SecretString> {
        let name = self.name(&Site::of(parts));
        let headers = parts.headers.get_all(header::COOKIE).iter();
        let pairs = headers.flat_map(|it| it.as_bytes().split(|byte| *byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        pairs.find(|(key, _)| *key == name).map(|(_, value)| value.into())
    }

    /// It lasts until the browser closes; the store ends it sooner.
    pub fn set(self, site: &Site, value: &SecretString) -> [(HeaderName, String); 1] {
        self.header(site, value.expose_secret(), "")
    }

    pub fn clear(self, site: &Site) -> [(HeaderName, String); 1] {
        self.header(site, "", "; Max-Age=0")
    }

    fn header(self, site: &Site, value: &str, life: &str) -> [(HeaderName, String); 1] {
        let (name, secure) = (self.name(site), if site.is_secure() { "; Secure" } else { "" });
        let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{life}");
        [(header::SET_COOKIE, cookie)]
    }
}
