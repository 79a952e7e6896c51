//! The sandbox over HTTP.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::Instant;
use url::Url;

use crate::fault::{Fault, Outcome};
use crate::wire::{INSTANCE, Reply, Request};
use crate::{Sandbox, slow};

const LARGEST_BODY: usize = 350_000_000;

/// A listening sandbox. It stops when this is dropped.
pub struct Server {
    url: String,
    /// Connections hold it weakly, so that none outlives this with the folder still locked.
    _sandbox: Arc<Sandbox>,
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub(crate) async fn start(sandbox: Sandbox, address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let url = format!("http://{}/{INSTANCE}", listener.local_addr()?);
        let (sandbox, (stop, stopped)) = (Arc::new(sandbox), oneshot::channel());
        let router = Router::new().fallback(handle).with_state(Arc::downgrade(&sandbox));
        let listener =
            axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        let serving =
            axum::serve(listener, router).with_graceful_shutdown(async { drop(stopped.await) });
        tokio::spawn(serving.into_future());
        Ok(Self { url, _sandbox: sandbox, _stop: stop })
    }

    /// The root, such as `http://127.0.0.1:7048/BC`.
    pub fn url(&self) -> &str {
        &self.url
    }
}

async fn handle(State(sandbox): State<Weak<Sandbox>>, request: axum::extract::Request) -> Response {
    let request = match receive(request).await {
        Ok(request) => request,
        Err(fault) => return respond(fault.into()),
    };
    let place = match sandbox.upgrade().and_then(|sandbox| sandbox.places()) {
        Some(places) => places.acquire_owned().await.ok(),
        None => None,
    };
    let is_slow = place.is_some();
    let exchange = move || {
        let began = Instant::now();
        let exchange = sandbox.upgrade()?.exchange(&request);
        let due = is_slow.then(|| began + slow::time_for(&exchange.reply.body));
        Some((exchange, due))
    };
    let Ok(Some((exchange, due))) = tokio::task::spawn_blocking(exchange).await else {
        return respond(Fault::unavailable("The sandbox could not answer.").into());
    };
    if let Some(due) = due {
        tokio::time::sleep_until(due).await;
    }
    drop(place);
    if let Some(held) = exchange.held {
        held.wait().await;
    }
    if exchange.lost {
        // A body that fails at once makes the server close the connection with nothing sent.
        let failure = Err::<Vec<u8>, _>(io::Error::from(io::ErrorKind::ConnectionReset));
        return Body::from_stream(futures::stream::iter([failure])).into_response();
    }
    respond(exchange.reply)
}

async fn receive(request: axum::extract::Request) -> Outcome<Request> {
    let (parts, body) = request.into_parts();
    let host = parts.headers.get("host").and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    let target = parts.uri.path_and_query().map_or("/", |target| target.as_str());
    let url = Url::parse(&format!("http://{host}{target}"));
    let url = url.map_err(|error| Fault::bad_request(format!("The URL is not valid: {error}.")))?;
    let body = to_bytes(body, LARGEST_BODY).await;
    let body = body.map_err(|_| Fault::too_large("The request body is cut off or over 350 MB."))?;
    Ok(Request { method: parts.method, url, headers: parts.headers, body })
}

fn respond(Reply { status, headers, body, .. }: Reply) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [("odata-version", "4.0")], AppendHeaders(headers), Body::from(body)).into_response()
}
