//! Telling people of the requests that wait for them, and of what came of their own.

mod announce;
mod deliver;
mod wording;

use std::sync::OnceLock;

pub(crate) use announce::announce_due;
pub(crate) use deliver::{deliver_mail, deliver_webhooks, send};

/// What a node needs in order to send notices.
#[derive(Default)]
pub(crate) struct Notifier {
    /// Where people open its pages. A node that serves none leaves the notices to one that does.
    pub origin: OnceLock<String>,
    pub mailer: tokio::sync::Mutex<countersign_channels::Mailer>,
}
