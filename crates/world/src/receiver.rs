//! A server that keeps what is posted to it, as a webhook's owner would run one.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;
use tokio::net::TcpListener;

use crate::shorthand::until;

pub struct Post {
    pub headers: HeaderMap,
    pub body: String,
}

impl Post {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

struct State {
    posts: Vec<Post>,
    status: Option<u16>,
    body: &'static str,
}

pub struct Receiver {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { posts: Vec::new(), status: Some(200), body: "" }));
        let shared = state.clone();
        let receive = move |headers: HeaderMap, body: String| async move {
            let (status, body) = {
                let mut state = shared.lock().unwrap();
                state.posts.push(Post { headers, body });
                (state.status, state.body)
            };
            let Some(status) = status else { return std::future::pending().await };
            (StatusCode::from_u16(status).unwrap(), [("retry-after", "300")], body)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
        Self { url, state }
    }

    /// With none, it never answers. Each answer asks for a pause of five minutes after a failure.
    pub fn answer(&self, status: Option<u16>) {
        self.state.lock().unwrap().status = status;
    }

    pub fn say(&self, body: &'static str) {
        self.state.lock().unwrap().body = body;
    }

    pub async fn called(&self) {
        until(async || !self.state.lock().unwrap().posts.is_empty()).await;
    }

    /// The posts since it was last asked.
    pub fn take(&self) -> Vec<Post> {
        std::mem::take(&mut self.state.lock().unwrap().posts)
    }
}
