//! Mail and webhooks. Nothing here decides who is told what, or tries anything twice.

mod mail;
mod webhook;

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

pub use mail::Mailer;
pub use webhook::{Endpoint, least_pause};

const TIMEOUT: Duration = Duration::from_secs(30);

/// What one message tells.
#[derive(Debug, Clone)]
pub struct Digest {
    /// The same if it is sent again.
    pub id: String,
    pub subject: String,
    pub items: Vec<Item>,
    /// Where the rest are, if only the first few are listed.
    pub inbox: String,
}

/// Any of its text may be a user's.
#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub at: Timestamp,
    pub approval: String,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    pub link: String,
}

impl Digest {
    /// The items that a person's message lists, and a line on the rest.
    fn listed(&self) -> (&[Item], Option<String>) {
        const MOST_LISTED: usize = 20;
        let (listed, rest) = self.items.split_at(self.items.len().min(MOST_LISTED));
        (listed, (!rest.is_empty()).then(|| format!("And {} more", rest.len())))
    }
}

/// Its cause holds no secret, and no webhook's address.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct Undelivered {
    pub cause: String,
    /// The pause that the service asked for.
    pub retry_after: Option<Duration>,
}

impl<T: Into<String>> From<T> for Undelivered {
    fn from(cause: T) -> Self {
        Self { cause: cause.into(), retry_after: None }
    }
}
