//! `$batch` in JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use url::Url;

use super::{Call, Reply, Request};
use crate::data::Books;
use crate::fault::{Fault, Outcome};

const MOST_REQUESTS: usize = 100;

#[derive(Deserialize)]
struct Batch<'a> {
    #[serde(borrow)]
    requests: Vec<Part<'a>>,
}

#[derive(Deserialize)]
struct Part<'a> {
    id: Option<String>,
    method: String,
    url: String,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Answers<'a> {
    responses: Vec<Answer<'a>>,
}

#[derive(Serialize)]
struct Answer<'a> {
    id: Option<&'a str>,
    status: u16,
    headers: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<&'a RawValue>,
}

fn malformed(cause: impl std::fmt::Display) -> Fault {
    Fault::bad_request(format!("The batch request is not valid: {cause}."))
}

/// In a transaction, a failure undoes the requests before it, and their statuses stay 2xx.
pub fn run(books: &mut Books, call: &Call<'_>) -> Outcome<Reply> {
    let outer = call.request;
    let Batch { requests: parts } = serde_json::from_slice(&outer.body).map_err(malformed)?;
    if parts.len() > MOST_REQUESTS {
        return Err(malformed(format!("it holds more than {MOST_REQUESTS} requests")));
    }
    let requests = parts.iter().map(|part| request(call, part)).collect::<Outcome<Vec<_>>>()?;
    let isolation = outer.header("isolation").or(outer.header("odata-isolation"));
    let mut undo =
        isolation.filter(|it| it.eq_ignore_ascii_case("snapshot")).map(|_| books.clone());
    let goes_on = outer.preference("odata.continue-on-error").is_some_and(|it| it != "=false");
    let mut replies = Vec::new();
    for request in &requests {
        let reply = super::answer(books, request, call.setting);
        let failed = reply.status >= 400;
        if let Some(undo) = undo.as_mut().filter(|_| reply.commits) {
            undo.clone_from(books);
        }
        replies.push(reply);
        if failed && let Some(undo) = undo.take() {
            *books = undo;
            break;
        }
        if failed && !goes_on {
            break;
        }
    }
    if !outer.header("accept").is_some_and(|accept| accept.contains("application/json")) {
        return Ok(multipart(&replies));
    }
    let responses = parts.iter().zip(&replies).map(|(part, reply)| Answer {
        id: part.id.as_deref(),
        status: reply.status,
        headers: reply.headers.iter().map(|(name, value)| (*name, value.as_str())).collect(),
        body: serde_json::from_slice(&reply.body).ok(),
    });
    let json = serde_json::to_vec(&Answers { responses: responses.collect() });
    json.map(Reply::json).map_err(|error| Fault::internal(error.to_string()))
}

fn request(call: &Call<'_>, part: &Part<'_>) -> Outcome<Request> {
    let base = format!("{}/", call.base);
    let url = Url::parse(&base).and_then(|base| base.join(&part.url)).map_err(malformed)?;
    if !url.as_str().starts_with(&base) || super::message::decode(url.path()).contains("/$batch") {
        return Err(malformed(format!("'{}' is not a resource of this route", part.url)));
    }
    let header = |(name, value): (&String, &String)| {
        let name = HeaderName::try_from(name).map_err(malformed)?;
        Ok((name, HeaderValue::try_from(value).map_err(malformed)?))
    };
    Ok(Request {
        method: part.method.to_uppercase().parse().map_err(malformed)?,
        url,
        headers: part.headers.iter().map(header).collect::<Outcome<HeaderMap>>()?,
        body: part.body.map(|body| body.get().to_owned()).unwrap_or_default().into(),
    })
}

fn multipart(replies: &[Reply]) -> Reply {
    let (boundary, mut text) = (format!("batchresponse_{}", uuid::Uuid::new_v4()), String::new());
    for Reply { status, body, .. } in replies {
        let body = String::from_utf8_lossy(body);
        let _ = write!(
            text,
            "--{boundary}\r\nContent-Type: application/http\r\n\r\n\
             HTTP/1.1 {status}\r\n\r\n{body}\r\n"
        );
    }
    let _ = write!(text, "--{boundary}--\r\n");
    Reply::new(200, &format!("multipart/mixed; boundary={boundary}"), text)
}
