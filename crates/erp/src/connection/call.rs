//! One request, as the rest of the crate describes it.

use bytes::Bytes;
use countersign_odata::Record;
use reqwest::Method;

use super::Class;

pub const JSON: &str = "application/json";
pub const XML: &str = "application/xml";

/// Far above a page of the size that we ask for; it stops a server that never ends.
const LARGEST_REPLY_MEBIBYTES: usize = 128;

#[derive(Debug, Clone)]
pub enum Target {
    /// A path below the connection's root, perhaps with a query.
    Path(String),
    /// A link that the server gave.
    Link(String),
}

#[derive(Debug, Clone)]
pub struct Call {
    pub method: Method,
    pub target: Target,
    pub accept: &'static str,
    pub headers: Vec<(&'static str, String)>,
    /// In place of the connection's.
    pub language: Option<&'static str>,
    pub body: Option<Bytes>,
    /// It changes nothing, so it may be sent again whatever became of it.
    pub repeatable: bool,
    pub class: Class,
    /// It goes on with a list whose earlier pages have been read.
    pub is_later_page: bool,
    pub most_mebibytes: usize,
}

impl Call {
    pub fn get(path: String) -> Self {
        Self { repeatable: true, class: Class::Lookup, ..Self::write(Method::GET, path) }
    }

    pub fn follow(link: String) -> Self {
        Self { target: Target::Link(link), is_later_page: true, ..Self::get(String::new()) }
    }

    pub fn write(method: Method, path: String) -> Self {
        Self {
            method,
            target: Target::Path(path),
            accept: JSON,
            headers: Vec::new(),
            language: None,
            body: None,
            repeatable: false,
            class: Class::Write,
            is_later_page: false,
            most_mebibytes: LARGEST_REPLY_MEBIBYTES,
        }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn body(self, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self { body: Some(body.into()), ..self }.header("content-type", content_type)
    }

    /// Never `*`: a record without an ETag goes without, and BC decides.
    pub fn if_match(mut self, record: &Record) -> Self {
        self.headers.extend(record.etag.iter().map(|etag| ("if-match", etag.to_string())));
        self
    }
}
