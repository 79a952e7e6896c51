//! `$batch`, and independent writes that share one.

use std::sync::Arc;

use countersign_journal::Outcome;
use countersign_policy::{Address, Object, Request, Write, WritePermit};
use indexmap::IndexMap;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Job, Mask, prices};
use crate::connection::{Call, Connection, JSON, Target};
use crate::{Cause, Refusal, path};

/// Half of BC's limit: a slow page must finish them all within the time of one request.
pub const MOST_JOINED: usize = 50;

#[derive(Serialize)]
struct Requests<'a> {
    requests: Vec<Part<'a>>,
}

#[derive(Serialize)]
struct Part<'a> {
    id: String,
    method: &'a str,
    url: &'a str,
    headers: IndexMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct Reply<'a> {
    #[serde(borrow)]
    pub responses: Vec<Response<'a>>,
}

#[derive(Deserialize)]
pub struct Response<'a> {
    pub id: Option<String>,
    status: u16,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

impl Response<'_> {
    /// The number that its request was given.
    pub fn position(&self) -> Option<usize> {
        self.id.as_ref()?.parse().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn json(&self) -> &str {
        self.body.map_or("", RawValue::get)
    }

    pub fn refusal(&self) -> Refusal {
        Refusal::parse(self.status, self.json())
    }
}

/// Numbered calls to the service of `object`, as one.
pub fn call(object: &Object, calls: &[(usize, Call)]) -> Result<Call, Cause> {
    let service = path::service(object) + "/";
    let mut requests = Vec::new();
    for (id, call) in calls {
        let (Target::Path(path) | Target::Link(path)) = &call.target;
        let url = path.strip_prefix(&service).ok_or_else(|| {
            Cause::Impossible("One batch cannot write to two API routes.".to_owned())
        })?;
        // Inside a batch, headers go by the spelling of Microsoft's examples.
        let spelt = |name| match name {
            "content-type" => "Content-Type",
            "if-match" => "If-Match",
            other => other,
        };
        requests.push(Part {
            id: id.to_string(),
            method: call.method.as_str(),
            url,
            headers: call.headers.iter().map(|(name, value)| (spelt(*name), &**value)).collect(),
            body: call.body.as_deref().map(serde_json::from_slice).transpose()?,
        });
    }
    let body = serde_json::to_vec(&Requests { requests })?;
    Ok(Call::write(Method::POST, service + "$batch").body(JSON, body))
}

/// Whether `next` can travel with `batch`. Any write can start a batch, and most go alone.
///
/// A lost reply leaves every row of a batch unknown, so each must be one that a look in Business
/// Central can find. A new record takes a unique value for that, or a note of its lookalikes.
pub fn joins(batch: &[WritePermit], next: &WritePermit) -> bool {
    fn destination(write: &Write) -> (&str, &str, &str, &Address) {
        let object = &write.tool.object;
        (&write.user, &object.connection, &object.company.id, &object.address)
    }
    let can_share = |write: &Write| {
        let plan = &write.intent.plan;
        let is_provable = match &write.request {
            Request::Create(record) => {
                let is_told_apart =
                    !plan.unique_values.is_empty() || write.intent.lookalikes.is_some();
                is_told_apart && record.children.is_empty()
            }
            Request::Modify { .. } | Request::Delete { .. } => true,
            Request::Action { .. } => false,
        };
        is_provable
            && plan.attachments.is_empty()
            && matches!(write.tool.object.address, Address::Api { .. } | Address::WebService)
    };
    batch.first().is_none_or(|first| {
        batch.len() < MOST_JOINED
            && can_share(first)
            && can_share(next)
            && destination(first) == destination(next)
    })
}

/// Sends writes that [`joins`] has admitted. Each is its own transaction.
pub async fn write_together(
    connection: &Arc<Connection>,
    permits: &[WritePermit],
    mask: Mask<'_>,
) -> Vec<Outcome> {
    debug_assert!((0..permits.len()).all(|at| joins(&permits[..at], &permits[at])));
    let mut jobs: Vec<Job> = permits.iter().map(|write| Job::new(connection, write)).collect();
    let Some(first) = permits.first() else { return Vec::new() };
    let calls = jobs.iter().map(Job::page_call).collect();
    let replies = send_each(connection, first, calls).await;
    for (job, reply) in jobs.iter_mut().zip(replies) {
        let sent = reply.and_then(|json| job.accept(&json));
        job.look_after(sent).await;
    }
    prices::restore(&mut jobs).await;
    let mut outcomes = Vec::new();
    for job in jobs {
        outcomes.push(job.finish(Vec::new(), mask).await);
    }
    outcomes
}

/// The reply to each of `calls`, which go where `write` does as one request with no transaction.
pub async fn send_each(
    connection: &Arc<Connection>,
    write: &Write,
    calls: Vec<Call>,
) -> Vec<Result<String, Cause>> {
    if let [only] = &calls[..] {
        return vec![connection.text(&write.user, only).await];
    }
    let calls = Vec::from_iter(calls.into_iter().enumerate());
    let json = async {
        let call = call(&write.tool.object, &calls)?.header("prefer", "odata.continue-on-error");
        connection.text(&write.user, &call).await
    };
    let json = json.await;
    let reply = json.as_deref().map_err(Clone::clone);
    let reply: Result<Reply, Cause> = reply.and_then(|json| Ok(serde_json::from_str(json)?));
    let answer = |at| {
        let Reply { responses } = reply.as_ref().map_err(Clone::clone)?;
        match responses.iter().find(|response| response.position() == Some(at)) {
            Some(response) if response.is_success() => Ok(response.json().to_owned()),
            Some(response) => Err(response.refusal().into()),
            None => Err(Cause::unreadable("it answers part of the batch")),
        }
    };
    (0..calls.len()).map(answer).collect()
}
