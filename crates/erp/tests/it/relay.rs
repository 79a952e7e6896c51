//! A server in front of the sandbox, for the misbehaviour that the sandbox does not have.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::IntoResponse;
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{StreamExt, stream};
use percent_encoding::percent_decode_str;
use tokio::net::TcpListener;

/// A request that reached the relay.
#[derive(Clone)]
pub struct Asked {
    pub method: Method,
    pub target: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    upstream: String,
    http: reqwest::Client,
}

#[derive(Default)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub delivery: Delivery,
}

#[derive(Clone, Copy, Default)]
pub enum Delivery {
    #[default]
    AtOnce,
    /// The connection is closed halfway.
    Dropped,
    /// So many, each after this pause.
    InParts(usize, Duration),
}

impl Delivery {
    fn of(self, body: Vec<u8>) -> Body {
        let parts = |count| Vec::from_iter(body.chunks(body.len().div_ceil(count)).map(Vec::from));
        match self {
            Self::AtOnce => body.into(),
            Self::Dropped => {
                let reset = io::Error::from(io::ErrorKind::ConnectionReset);
                Body::from_stream(stream::iter([Ok(parts(2).remove(0)), Err(reset)]))
            }
            Self::InParts(count, pause) => {
                Body::from_stream(stream::iter(parts(count)).then(move |part| async move {
                    tokio::time::sleep(pause).await;
                    io::Result::Ok(part)
                }))
            }
        }
    }
}

type Handler = Arc<dyn Fn(Asked) -> BoxFuture<'static, Answer> + Send + Sync>;

#[derive(Clone)]
pub struct Relay {
    pub origin: String,
    handler: Arc<Mutex<Handler>>,
    seen: Arc<Mutex<Vec<Asked>>>,
}

impl Relay {
    /// Passes everything on to the origin `upstream`, until told otherwise.
    pub async fn start(upstream: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let pass: Handler = Arc::new(|asked| Box::pin(asked.pass_on()));
        let relay = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            handler: Arc::new(Mutex::new(pass)),
            seen: Arc::default(),
        };
        let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap();
        let (own, upstream) = (relay.clone(), upstream.to_owned());
        let handle = move |request: Request| async move {
            let (parts, body) = request.into_parts();
            let asked = Asked {
                method: parts.method,
                target: parts.uri.to_string(),
                headers: parts.headers,
                body: to_bytes(body, usize::MAX).await.unwrap(),
                upstream,
                http,
            };
            own.seen.lock().unwrap().push(asked.clone());
            let handler = own.handler.lock().unwrap().clone();
            let Answer { status, headers, body, delivery } = handler(asked).await;
            (StatusCode::from_u16(status).unwrap(), headers, delivery.of(body)).into_response()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
        relay
    }

    pub fn handle<F: Future<Output = Answer> + Send + 'static>(
        &self,
        handler: impl Fn(Asked) -> F + Send + Sync + 'static,
    ) {
        *self.handler.lock().unwrap() = Arc::new(move |asked| Box::pin(handler(asked)));
    }

    /// Answers the requests for which `answer` gives one, and passes on the others.
    pub fn intercept(&self, answer: impl Fn(&Asked) -> Option<Answer> + Send + Sync + 'static) {
        self.handle(move |asked| {
            let own = answer(&asked);
            async { if let Some(own) = own { own } else { asked.pass_on().await } }
        });
    }

    /// Edits the text of every reply.
    pub fn rewrite(&self, edit: impl Fn(String) -> String + Send + Sync + Clone + 'static) {
        self.handle(move |asked| {
            let edit = edit.clone();
            async move {
                let answer = asked.pass_on().await;
                Answer { body: edit(String::from_utf8(answer.body).unwrap()).into(), ..answer }
            }
        });
    }

    /// Passes requests on without one query option, as a server that ignores it would.
    pub fn ignore(&self, option: &'static str) {
        self.handle(move |mut asked| {
            if let Some((path, query)) = asked.target.split_once('?') {
                let kept: Vec<&str> =
                    query.split('&').filter(|it| !it.starts_with(option)).collect();
                asked.target = format!("{path}?{}", kept.join("&"));
            }
            asked.pass_on()
        });
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Asked> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }
}

impl Asked {
    pub async fn pass_on(self) -> Answer {
        let request = self.http.request(self.method, self.upstream + &self.target);
        let response = request.headers(self.headers).body(self.body).send().await.unwrap();
        let (status, mut headers) = (response.status().as_u16(), response.headers().clone());
        headers.remove("content-length");
        headers.remove("transfer-encoding");
        Answer { headers, ..Answer::new(status, response.bytes().await.unwrap()) }
    }

    pub fn line(&self) -> String {
        line(self.method.as_str(), &percent_decode_str(&self.target).decode_utf8().unwrap())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        let body = serde_json::json!({"error": {"code": code, "message": message}});
        Self::new(status, body.to_string()).with("retry-after", "0")
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }
}

/// A request in short: without root and company, and with `ID` for each GUID.
pub fn line(method: &str, target: &str) -> String {
    let target = without_ids(target.trim_start_matches("/BC/"));
    let company = format!("Company('{}')/", countersign_sandbox::COMPANY);
    format!("{method} {}", target.replace("api/v2.0/companies(ID)/", "").replace(&company, ""))
}

pub fn without_ids(text: &str) -> String {
    let is_id = |it: &str| {
        it.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
    };
    let mut text = text.to_owned();
    while let Some(at) = (0..text.len()).find(|at| text.get(*at..at + 36).is_some_and(is_id)) {
        text.replace_range(at..at + 36, "ID");
    }
    text
}
