//! Stands before the sandbox and notes each write that arrives. The books alone would not show a
//! change, a deletion or a posting that was sent twice, since the second is refused or does nothing.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use jiff::Timestamp;
use serde_json::json;

use super::outage::{self, Outages, Symptom};

pub struct Tap {
    /// Takes the place of the sandbox's root.
    pub url: String,
    pub outages: Arc<Outages>,
    origin: String,
    latency: Duration,
    http: reqwest::Client,
    arrivals: Mutex<Vec<Arrival>>,
}

/// A request that was no read.
#[derive(Clone)]
pub struct Arrival {
    pub at: Timestamp,
    /// Its address and body.
    pub text: String,
    /// The number of the outage in which it was answered with 503.
    pub outage: Option<usize>,
}

impl Tap {
    pub fn before(root: &str, latency: Duration, http: reqwest::Client) -> io::Result<Arc<Self>> {
        let (origin, instance) = root.rsplit_once('/').unwrap_or_default();
        let socket = outage::reserve(([127, 0, 0, 1], 0).into())?;
        let tap = Arc::new(Self {
            url: format!("http://{}/{instance}", socket.local_addr()?),
            outages: Arc::default(),
            origin: origin.to_owned(),
            arrivals: Mutex::default(),
            latency,
            http,
        });
        let router = Router::new().fallback(relay).with_state(tap.clone());
        tokio::spawn(tap.outages.clone().serve(socket.listen(outage::BACKLOG)?, router));
        Ok(tap)
    }

    /// In the order in which they came.
    pub fn arrivals(&self) -> MutexGuard<'_, Vec<Arrival>> {
        self.arrivals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many requests named it, alone or in a batch.
    pub fn count(&self, mark: &str) -> usize {
        self.arrivals().iter().filter(|arrival| arrival.text.contains(mark)).count()
    }

    fn note(&self, text: String, outage: Option<usize>) -> usize {
        let mut arrivals = self.arrivals();
        arrivals.push(Arrival { at: Timestamp::now(), text, outage });
        arrivals.len() - 1
    }

    async fn exchange(&self, request: Parts, body: Bytes) -> reqwest::Result<Response> {
        let write = (request.method != Method::GET)
            .then(|| format!("{} {}", request.uri, String::from_utf8_lossy(&body)));
        let set_off = write.as_ref().and_then(|text| self.outages.set_off_by(text));
        if !self.latency.is_zero() {
            tokio::time::sleep(self.latency).await;
        }
        let outage = self.outages.unavailable();
        let note = write.map(|text| self.note(text, outage));
        if outage.is_some() && set_off != Some(Symptom::UnavailableAfterCommit) {
            return Ok(unavailable());
        }
        let onward = self.http.request(request.method, format!("{}{}", self.origin, request.uri));
        let reply = onward.headers(request.headers).body(body).send().await?;
        match (note, reply.status()) {
            // It was turned away before anything was done, and may be sent again.
            (Some(note), StatusCode::TOO_MANY_REQUESTS) => self.arrivals()[note].text.clear(),
            _ if outage.is_some() => return Ok(unavailable()),
            _ => {}
        }
        Ok((reply.status(), reply.headers().clone(), reply.bytes().await?).into_response())
    }
}

fn unavailable() -> Response {
    let error = json!({"code": "Unknown", "message": "The service is unavailable."});
    (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"error": error}))).into_response()
}

async fn relay(State(tap): State<Arc<Tap>>, request: Parts, body: Bytes) -> Response {
    // A body that fails at once closes the connection, as the sandbox did to lose the reply.
    let lose = |error| Body::from_stream(futures::stream::iter([Err::<Bytes, _>(error)]));
    tap.exchange(request, body).await.unwrap_or_else(|error| lose(error).into_response())
}
