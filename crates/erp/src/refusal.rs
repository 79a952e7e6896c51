//! Business Central's error replies, which may be JSON, XML or a web server's HTML.

use std::fmt;

use countersign_books::documents::total_check;
use serde::Deserialize;

const LONGEST_MESSAGE: usize = 2_000;
const COMPANION_PREFIX: &str = "Countersign.";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Refusal {
    pub status: u16,
    /// Such as `Request_EntityChanged` or `Countersign.Stale`; empty if the reply had none.
    pub code: String,
    /// It may quote any value.
    pub message: String,
    pub correlation_id: Option<String>,
    /// Which of several operations sent together was refused.
    pub(crate) operation: Option<usize>,
}

/// A permission on a table's data that the connection's app or user lacks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MissingRight {
    pub table: u32,
    pub name: String,
    /// Such as `Read` or `IndirectInsert`.
    pub right: String,
}

#[derive(Deserialize)]
struct Body {
    error: Words,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Words {
    code: String,
    message: String,
}

impl Refusal {
    pub(crate) fn parse(status: u16, body: &str) -> Self {
        let json = serde_json::from_str(body).map(|Body { error }| error);
        let Words { mut code, message } =
            json.ok().or_else(|| from_xml(body)).or_else(|| from_html(body)).unwrap_or_default();
        let (mut message, correlation_id) = match message.rsplit_once("CorrelationId:") {
            Some((message, id)) => (message, identifier(id.trim().trim_end_matches('.'))),
            None => (&*message, None),
        };
        let mut operation = None;
        if let Some((own, rest)) =
            message.split_once(": ").filter(|(own, _)| own.starts_with(COMPANION_PREFIX))
        {
            (code, message) = (own.to_owned(), rest);
            if let Some((index, rest)) =
                rest.strip_prefix("operation ").and_then(|rest| rest.split_once(": "))
            {
                (operation, message) = (index.parse().ok(), rest);
            }
        }
        Self {
            status,
            code: identifier(&code).unwrap_or_default(),
            message: message.trim().chars().take(LONGEST_MESSAGE).collect(),
            correlation_id,
            operation,
        }
    }

    /// A 404 for a record or a path, as against one for the company, the environment or a proxy.
    pub(crate) fn is_absence(&self) -> bool {
        self.status == 404
            && (self.code == "Internal_RecordNotFound" || self.code.starts_with("BadRequest"))
    }

    /// The query is well formed, but this page cannot evaluate it.
    pub(crate) fn is_unsupported(&self) -> bool {
        self.status == 501
            || matches!(&*self.code, "BadRequest_NotSupported" | "Application_FilterErrorException")
    }

    /// BC throttles before it does anything.
    pub(crate) fn is_throttling(&self) -> bool {
        self.status == 429
    }

    /// The request was sound, and the server or a gateway failed at it. With 200, that was after
    /// the reply had begun.
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self.status, 200 | 408 | 500 | 502..=599) && !self.is_unsupported()
            || self.is_deadlock()
    }

    /// The database gave way to another user's work, on a read as well as a write. The message is
    /// in the connection's language, so it is known by its code.
    fn is_deadlock(&self) -> bool {
        self.status == 409 && self.code == "Internal_ServerError"
    }

    /// The sign-in holds and the server works, so the same request would be refused again.
    pub(crate) fn is_lasting(&self) -> bool {
        self.status != 401 && !self.is_throttling() && !self.is_failure()
    }

    /// What a message such as `… (TableData 17 G/L Entry Read: Base Application)` says is lacking.
    pub fn missing_right(&self) -> Option<MissingRight> {
        let (_, named) = self.message.split_once("(TableData ")?;
        let (id, rest) = named.split_once(' ')?;
        let (name, right) = rest.split_once(':')?.0.rsplit_once(' ')?;
        Some(MissingRight { table: id.parse().ok()?, name: name.into(), right: right.into() })
    }

    pub(crate) fn is_stale(&self) -> bool {
        // A deadlock is a 409 too, and so on some versions is a duplicate key.
        self.status == 412 || matches!(&*self.code, "Request_EntityChanged" | "Countersign.Stale")
    }

    /// Whether the message holds `text` as whole words, in any case.
    pub(crate) fn quotes(&self, text: &str) -> bool {
        let message = self.message.to_lowercase();
        let text = text.to_lowercase();
        let in_word = |character: char| character.is_alphanumeric() || character == '_';
        message.match_indices(&text).any(|(at, _)| {
            !message[..at].ends_with(in_word) && !message[at + text.len()..].starts_with(in_word)
        })
    }

    pub(crate) fn for_model(&self, mask: &dyn Fn(&str) -> String) -> String {
        self.around(&self.masked_message(mask))
    }

    pub(crate) fn masked_message(&self, mask: &dyn Fn(&str) -> String) -> String {
        // BC echoes the URL in some messages, and its query holds the row filter.
        let echo = self.message.find("://").and_then(|at| Some(at + self.message[at..].find('?')?));
        mask(&self.message[..echo.unwrap_or(self.message.len())])
    }

    fn around(&self, message: &str) -> String {
        let mut text = format!("Business Central answered {}", self.status);
        if !self.code.is_empty() {
            text.extend([" ", &self.code]);
        }
        if !message.is_empty() {
            text.extend([": ", message.trim_end_matches('.')]);
        }
        text.push('.');
        if let Some(id) = &self.correlation_id {
            text.extend([" Correlation id: ", id, "."]);
        }
        text.extend(self.advice().into_iter().flat_map(|advice| [" ", advice]));
        text
    }

    fn advice(&self) -> Option<&'static str> {
        Some(match self.status {
            200 => "The reply broke off with this error, so none of it was used. Try again.",
            300..=399 => "Check that the connection's `url` is the server's final address.",
            400 if self.message.contains(total_check::CAPTION) => total_check::ADVICE,
            401 => {
                "Check the connection's `auth`, and that its app or user is enabled in Business \
                 Central."
            }
            403 => "Check the permission sets of the connection's app or user in Business Central.",
            404 if !self.is_absence() => "Check the connection's `url` and `company`.",
            405 => "Check that the server has its API and OData services switched on.",
            409 if self.is_deadlock() => {
                "Another user's work had locked the same data. Read the record before trying \
                 again, since posting commits as it goes."
            }
            429 => "Try again later, or lower the connection's `limits`.",
            408 | 502..=504 => "Check that the environment is running, and try again later.",
            _ => return None,
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.around(&self.message))
    }
}

/// Codes and ids are never masked, so nothing else may pass for one.
fn identifier(text: &str) -> Option<String> {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (text.len() <= 80 && text.bytes().all(fits)).then(|| text.to_owned())
}

fn from_xml(body: &str) -> Option<Words> {
    let document = roxmltree::Document::parse(body).ok()?;
    let text = |tag| {
        let node = document.descendants().find(|node| node.tag_name().name() == tag)?;
        node.text().map(str::to_owned)
    };
    Some(Words { message: text("message")?, code: text("code").unwrap_or_default() })
}

fn from_html(body: &str) -> Option<Words> {
    let lower = body.to_ascii_lowercase();
    let title = body.get(lower.find("<title>")? + "<title>".len()..lower.find("</title>")?)?;
    Some(Words { code: String::new(), message: title.to_owned() })
}
