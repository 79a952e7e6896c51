//! Our cookies. Scripts cannot read them, and other sites' forms do not send them.

use axum::http::{HeaderMap, HeaderName, header};
use axum::response::AppendHeaders;
use secrecy::{ExposeSecret, SecretString};

use super::Site;

type SetCookie = AppendHeaders<[(HeaderName, String); 1]>;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Cookie {
    /// Lasts until the browser closes, unless the store ends it sooner.
    Session,
    /// Lasts for a [`Trip`](super::Trip), which gets a quarter of an hour.
    Trip,
}

impl Cookie {
    /// The prefix makes browsers refuse the cookie from a neighbouring host, or over plain HTTP.
    fn name(self, site: &Site) -> String {
        let prefix = if site.is_secure() { "__Host-" } else { "" };
        match self {
            Self::Session => format!("{prefix}countersign-session"),
            Self::Trip => format!("{prefix}countersign-trip"),
        }
    }

    pub fn read(self, site: &Site, headers: &HeaderMap) -> Option<SecretString> {
        let name = self.name(site);
        let headers = headers.get_all(header::COOKIE).iter();
        let pairs = headers.flat_map(|it| it.as_bytes().split(|byte| *byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        pairs.find(|(key, _)| *key == name).map(|(_, value)| value.into())
    }

    pub fn set(self, site: &Site, value: &SecretString) -> SetCookie {
        let life = match self {
            Self::Session => "",
            Self::Trip => "; Max-Age=900",
        };
        self.header(site, value.expose_secret(), life)
    }

    pub fn clear(self, site: &Site) -> SetCookie {
        self.header(site, "", "; Max-Age=0")
    }

    fn header(self, site: &Site, value: &str, life: &str) -> SetCookie {
        let name = self.name(site);
        let secure = if site.is_secure() { "; Secure" } else { "" };
        let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{life}");
        AppendHeaders([(header::SET_COOKIE, cookie)])
    }
}
