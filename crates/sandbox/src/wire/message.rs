//! Requests and replies, whether they travel over HTTP or inside a batch.

use std::borrow::Cow;

use axum::body::Bytes;
use axum::http::{HeaderMap, Method};
use percent_encoding::percent_decode_str;
use serde_json::json;
use url::Url;
use uuid::Uuid;

use crate::fault::Fault;

pub const JSON: &str = "application/json; odata.metadata=minimal";

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

impl Request {
    pub fn is_for_company(&self) -> bool {
        let path = decode(self.url.path());
        path.contains("/companies(")
            || path.contains("/Company(")
            || self.option("company").is_some()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn option(&self, name: &str) -> Option<Cow<'_, str>> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// What follows a preference's name in a `Prefer` header.
    pub fn preference(&self, name: &str) -> Option<&str> {
        let headers = self.headers.get_all("prefer").into_iter().filter_map(|it| it.to_str().ok());
        headers.flat_map(|it| it.split(',')).find_map(|it| it.trim().strip_prefix(name))
    }

    pub fn decoded_path_and_query(&self) -> String {
        let query = self.url.query().map(|query| format!("?{}", query.replace('+', " ")));
        decode(&format!("{}{}", self.url.path(), query.unwrap_or_default())).into_owned()
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// The application committed, which ends a batch's transaction.
    pub commits: bool,
}

impl Reply {
    pub fn empty() -> Self {
        Self { status: 204, headers: Vec::new(), body: Vec::new(), commits: false }
    }

    pub fn new(status: u16, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("content-type", media_type.to_owned())];
        Self { status, headers, body: body.into(), commits: false }
    }

    pub fn json(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, JSON, body)
    }
}

impl From<Fault> for Reply {
    fn from(Fault { status, code, message }: Fault) -> Self {
        let message = format!("{message}  CorrelationId:  {}.", Uuid::new_v4());
        Self::new(status, JSON, json!({"error": {"code": code, "message": message}}).to_string())
    }
}
