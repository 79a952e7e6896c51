//! Stands before the sandbox and notes each write that arrives. The books alone would not show a
//! change, a deletion or a posting that was sent twice, since the second is refused or does nothing.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

pub struct Tap {
    /// Takes the place of the sandbox's root.
    pub url: String,
    origin: String,
    http: reqwest::Client,
    /// The address and body of each request that was no read.
    writes: Mutex<Vec<String>>,
}

impl Tap {
    pub async fn before(root: &str, http: reqwest::Client) -> io::Result<Arc<Self>> {
        let (origin, instance) = root.rsplit_once('/').unwrap_or_default();
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/{instance}", listener.local_addr()?);
        let tap = Arc::new(Self { url, origin: origin.to_owned(), http, writes: Mutex::default() });
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let router = Router::new().fallback(relay).with_state(tap.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(tap)
    }

    fn writes(&self) -> MutexGuard<'_, Vec<String>> {
        self.writes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many requests named it, alone or in a batch.
    pub fn count(&self, mark: &str) -> usize {
        self.writes().iter().filter(|write| write.contains(mark)).count()
    }

    async fn exchange(&self, request: Parts, body: Bytes) -> reqwest::Result<Response> {
        let note = (request.method != Method::GET).then(|| {
            let mut writes = self.writes();
            writes.push(format!("{} {}", request.uri, String::from_utf8_lossy(&body)));
            writes.len() - 1
        });
        let onward = self.http.request(request.method, format!("{}{}", self.origin, request.uri));
        let reply = onward.headers(request.headers).body(body).send().await?;
        // It was turned away before anything was done, and may be sent again.
        if let (Some(note), StatusCode::TOO_MANY_REQUESTS) = (note, reply.status()) {
            self.writes()[note].clear();
        }
        Ok((reply.status(), reply.headers().clone(), reply.bytes().await?).into_response())
    }
}

async fn relay(State(tap): State<Arc<Tap>>, request: Parts, body: Bytes) -> Response {
    // A body that fails at once closes the connection, as the sandbox did to lose the reply.
    let lose = |error| Body::from_stream(futures::stream::iter([Err::<Bytes, _>(error)]));
    tap.exchange(request, body).await.unwrap_or_else(|error| lose(error).into_response())
}
