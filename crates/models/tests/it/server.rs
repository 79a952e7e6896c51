//! A provider on a real socket, which gives prepared answers and keeps what it was sent.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use countersign_config::{Provider, ProviderKind};
use countersign_models::{Model, connect};
use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::net::TcpListener;

/// Cargo sets it for tests, which cannot safely set one themselves.
pub const KEY_VARIABLE: &str = "CARGO_PKG_DESCRIPTION";
pub const KEY: &str = env!("CARGO_PKG_DESCRIPTION");

#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    chunks: Vec<Bytes>,
    hangs_up: bool,
}

impl Answer {
    pub fn stream(chunks: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::new(200, "text/event-stream", chunks)
    }

    pub fn json(status: u16, body: impl ToString) -> Self {
        Self::new(status, "application/json; charset=utf-8", [body.to_string()])
    }

    pub fn new(
        status: u16,
        kind: &str,
        chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Self {
        let headers = vec![("content-type", kind.into()), ("retry-after-ms", "0".into())];
        let chunks = chunks.into_iter().map(|c| Bytes::copy_from_slice(c.as_ref())).collect();
        Self { status, headers, chunks, hangs_up: false }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Drops the connection in place of ending the body.
    pub fn hanging_up(self) -> Self {
        Self { hangs_up: true, ..self }
    }

    fn response(self) -> Response {
        let end = self.hangs_up.then(|| Err(io::Error::other("hung up")));
        let chunks = stream::iter(self.chunks.into_iter().map(Ok).chain(end)).then(async |chunk| {
            // Lets the chunk before be flushed.
            tokio::task::yield_now().await;
            chunk
        });
        let start = Response::builder().status(self.status);
        let response =
            self.headers.into_iter().fold(start, |r, (name, value)| r.header(name, value));
        response.body(Body::from_stream(chunks)).unwrap()
    }
}

#[derive(Clone)]
pub struct Received {
    pub peer: SocketAddr,
    pub target: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// The last answer is repeated.
    pub async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::from_iter(answers)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        let answer = move |ConnectInfo(peer), uri: Uri, headers: HeaderMap, body: String| {
            log.lock().unwrap().push(Received { peer, target: uri.to_string(), headers, body });
            let mut answers = answers.lock().unwrap();
            let next =
                if answers.len() > 1 { answers.pop_front() } else { answers.front().cloned() };
            std::future::ready(next.unwrap().response())
        };
        let service =
            Router::new().fallback(answer).into_make_service_with_connect_info::<SocketAddr>();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, service).into_future());
        Self { url, received }
    }

    pub fn provider(&self, kind: ProviderKind) -> Provider {
        let (endpoint, api_key_env) = (Some(self.url.clone()), Some(KEY_VARIABLE.into()));
        Provider { endpoint, api_key_env, ..Provider::new(kind) }
    }

    pub fn model(&self, kind: ProviderKind) -> Arc<dyn Model> {
        connect("main", &self.provider(kind)).unwrap()
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn last(&self) -> Received {
        self.received().pop().unwrap()
    }
}
