//! A server between the product and the sandbox, which loses requests or their replies.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::net::TcpListener;

use crate::World;
use crate::company::HTTP;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    None,
    /// Writes never reach the sandbox.
    Dropped,
    /// The same, but they are answered with 500 and this message.
    Error(&'static str),
    /// The same, with the 409 that a database gives to the loser of a deadlock.
    Deadlock,
    /// Writes are turned away with 429.
    Throttled,
    /// Writes land, and a gateway answers for them.
    LostReply,
    /// The same for one write, after which nothing is answered but by the gateway.
    LostReplyThenDown,
    /// Writes land, and are never answered.
    SilentReply,
    Down,
    /// This many more writes land, and then it is down.
    DownAfter(usize),
    /// Requests whose path holds this are refused, as for want of a permission.
    Withheld(&'static str),
    /// Nothing is ever answered.
    Silent,
}

#[derive(Clone)]
pub struct Relay {
    fault: Arc<Mutex<Fault>>,
    upstream: String,
}

impl Relay {
    /// Points the world's connection at it.
    pub async fn before(world: &World) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/BC", listener.local_addr().unwrap());
        let upstream = world.server.url().trim_end_matches("/BC").to_owned();
        let relay = Self { fault: Arc::new(Mutex::new(Fault::None)), upstream };
        let own = relay.clone();
        let router = Router::new().fallback(move |request: Request| own.answer(request));
        tokio::spawn(axum::serve(listener, router).into_future());
        world.configure(&format!("connections: {{erp: {{url: '{url}'}}}}")).await;
        relay
    }

    pub fn set(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }

    async fn answer(self, request: Request) -> Response {
        let gateway = || (StatusCode::BAD_GATEWAY, [("retry-after", "0")]).into_response();
        let fault = *self.fault.lock().unwrap();
        match fault {
            Fault::Silent => std::future::pending().await,
            Fault::Down => gateway(),
            Fault::Withheld(set) if request.uri().path().contains(set) => {
                let message = "Sorry, the current permissions prevented the action.";
                let body = json!({"error": {"code": "Internal_ServerError", "message": message}});
                (StatusCode::FORBIDDEN, body.to_string()).into_response()
            }
            Fault::None | Fault::Withheld(_) => self.pass_on(request).await,
            _ if request.method() == Method::GET => self.pass_on(request).await,
            Fault::Dropped => gateway(),
            Fault::Throttled => {
                (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response()
            }
            Fault::SilentReply => {
                self.pass_on(request).await;
                std::future::pending().await
            }
            Fault::DownAfter(0) => {
                self.set(Fault::Down);
                gateway()
            }
            Fault::DownAfter(writes) => {
                self.set(Fault::DownAfter(writes - 1));
                self.pass_on(request).await
            }
            Fault::Error(message) => {
                let body = json!({"error": {"code": "Internal_ServerError", "message": message}});
                (StatusCode::INTERNAL_SERVER_ERROR, body.to_string()).into_response()
            }
            Fault::Deadlock => {
                let message = "The activity was deadlocked with another user.";
                let body = json!({"error": {"code": "Internal_ServerError", "message": message}});
                (StatusCode::CONFLICT, body.to_string()).into_response()
            }
            Fault::LostReply | Fault::LostReplyThenDown => {
                self.pass_on(request).await;
                if fault == Fault::LostReplyThenDown {
                    self.set(Fault::Down);
                }
                gateway()
            }
        }
    }

    async fn pass_on(&self, request: Request) -> Response {
        let (parts, body) = request.into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        let request = HTTP.request(parts.method, format!("{}{}", self.upstream, parts.uri));
        let reply = request.headers(parts.headers).body(body).send().await.unwrap();
        (reply.status(), reply.bytes().await.unwrap()).into_response()
    }
}
