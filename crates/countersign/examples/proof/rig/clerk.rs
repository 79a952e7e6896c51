//! A person with a patient client, which repeats a request under one key until it is answered.

use std::time::Duration;

use anyhow::{Result, bail};
use countersign::journal::ApprovalId;
use fastrand::Rng;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::Rig;
use super::job::Way;

/// How long a run has to end once nothing more is broken.
pub const PATIENCE: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(150);

struct Clerk<'a> {
    rig: &'a Rig,
    random: Rng,
}

impl Rig {
    /// Does jobs until the calm. One that never ends is left for the judge.
    pub(super) async fn clerk(&self, random: Rng) -> Result<()> {
        let (mut clerk, mut calm) = (Clerk { rig: self, random }, self.calm.subscribe());
        let work = async {
            while !*self.calm.borrow() {
                clerk.do_job().await?;
            }
            Ok(())
        };
        let out_of_patience = async {
            let _ = calm.wait_for(|calm| *calm).await;
            sleep(PATIENCE).await;
        };
        tokio::select! {
            done = work => done,
            () = out_of_patience => Ok(()),
        }
    }
}

fn id(of: &Value) -> &str {
    of["id"].as_str().unwrap_or_default()
}

impl Clerk<'_> {
    async fn do_job(&mut self) -> Result<()> {
        let Some(job) = self.rig.jobs.begin() else {
            sleep(PAUSE).await;
            return Ok(());
        };
        let mut run = match job.way {
            Way::Chat | Way::SubAgent => {
                self.post("runs", json!({"message": job.message()})).await?
            }
            Way::Direct => {
                let (verb, arguments) = job.call();
                self.post(&format!("agents/assistant/tools/{verb}"), arguments).await?
            }
            Way::Workload => {
                let new = json!({"type": "jobs", "description": job.message()});
                let workload = self.post("workloads", new).await?;
                self.post(&format!("workloads/{}/process", id(&workload)), json!({})).await?
            }
        };
        let (path, approves) = (format!("runs/{}", id(&run)), job.approves);
        // Waiting takes an abandoned run over. Without it, the servers must find it themselves.
        let look = format!("{path}?wait={}", self.random.bool());
        let mut looks_left = job.is_interrupted.then(|| self.random.u8(..3));
        while matches!(run["status"].as_str(), Some("running" | "waiting")) {
            if looks_left == Some(0) {
                self.post(&format!("{path}/cancel"), json!({})).await?;
            } else if let Some(card) = run["approvals"].get(0) {
                self.rig.jobs.all()[job.number].is_approved = approves;
                let decision = json!({"decision": if approves { "approve" } else { "reject" }});
                self.post(&format!("approvals/{}", id(card)), decision).await?;
                let approval: ApprovalId = serde_json::from_value(card["id"].clone())?;
                self.rig.jobs.all()[job.number].acknowledged.extend(approves.then_some(approval));
            } else {
                sleep(PAUSE).await;
            }
            looks_left = looks_left.map(|left| left.saturating_sub(1));
            run = self.send(Method::GET, &look, None).await?;
        }
        Ok(())
    }

    async fn post(&mut self, path: &str, body: Value) -> Result<Value> {
        let reply = self.send(Method::POST, path, Some(body)).await;
        self.rig.jobs.step();
        reply
    }

    async fn send(&mut self, method: Method, path: &str, body: Option<Value>) -> Result<Value> {
        let (key, mut balancer) = (self.random.u128(..).to_string(), self.random.fork());
        loop {
            let url = format!("{}/api/v1/{path}", self.rig.nodes.url(&mut balancer));
            let request = self.rig.http.request(method.clone(), url).bearer_auth(&self.rig.token);
            let request = body.iter().fold(request, |request, body| request.json(body));
            let exchange = async {
                let response = request.header("idempotency-key", &key).send().await?;
                reqwest::Result::Ok((response.status(), response.text().await?))
            };
            match exchange.await {
                Ok((StatusCode::OK, text)) => return Ok(serde_json::from_str(&text)?),
                Ok((status, text))
                    if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS =>
                {
                    bail!("{method} {path} was answered with {text}")
                }
                _ => sleep(PAUSE).await,
            }
        }
    }
}
