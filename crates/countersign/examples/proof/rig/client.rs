//! A patient client of the HTTP API, which repeats a request under one key until it is answered.

use std::time::Duration;

use anyhow::{Result, bail};
use fastrand::Rng;
use reqwest::{Method, StatusCode};
use serde_json::Value;
use tokio::time::sleep;

use super::Rig;

pub const PAUSE: Duration = Duration::from_millis(150);

pub struct Client<'a> {
    pub rig: &'a Rig,
    pub user: &'static str,
    pub random: Rng,
}

pub struct Answer {
    /// Which of the servers gave it.
    pub node: usize,
    /// The error is a refusal that would only be repeated.
    pub body: Result<Value, Refusal>,
}

#[derive(Debug, thiserror::Error)]
#[error("{request} was answered with {problem}")]
pub struct Refusal {
    request: String,
    pub problem: Value,
}

pub fn id(of: &Value) -> &str {
    of["id"].as_str().unwrap_or_default()
}

pub fn is_under_way(run: &Value) -> bool {
    matches!(run["status"].as_str(), Some("running" | "waiting"))
}

impl Client<'_> {
    /// The same user's, for a request beside this one's.
    pub fn fork(&mut self) -> Self {
        Self { rig: self.rig, user: self.user, random: self.random.fork() }
    }

    pub async fn get(&mut self, path: &str) -> Result<Value> {
        Ok(self.send(Method::GET, path, None).await?.body?)
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Result<Value> {
        Ok(self.try_post(path, body).await?.body?)
    }

    pub async fn try_post(&mut self, path: &str, body: Value) -> Result<Answer> {
        let answer = self.send(Method::POST, path, Some(body)).await;
        self.rig.jobs.step();
        answer
    }

    async fn send(&mut self, method: Method, path: &str, body: Option<Value>) -> Result<Answer> {
        let Some(token) = self.rig.tokens.get(self.user) else {
            bail!("{} has no token", self.user)
        };
        let key = self.random.u128(..).to_string();
        let mut balancer = self.random.fork();
        loop {
            let (node, root) = self.rig.nodes.choose(&mut balancer);
            let request = self.rig.http.request(method.clone(), format!("{root}/api/v1/{path}"));
            let request = body.iter().fold(request, |request, body| request.json(body));
            let exchange = async {
                let response =
                    request.bearer_auth(token).header("idempotency-key", &key).send().await?;
                reqwest::Result::Ok((response.status(), response.text().await?))
            };
            match exchange.await {
                Ok((StatusCode::OK, text)) => {
                    return Ok(Answer { node, body: Ok(serde_json::from_str(&text)?) });
                }
                Ok((status, text))
                    if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS =>
                {
                    let request = format!("{method} {path}");
                    let problem = serde_json::from_str(&text).unwrap_or(Value::String(text));
                    return Ok(Answer { node, body: Err(Refusal { request, problem }) });
                }
                _ => sleep(PAUSE).await,
            }
        }
    }
}
