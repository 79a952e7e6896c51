//! A person who does one job at a time, to records that nobody else touches.

use anyhow::Result;
use countersign::journal::ApprovalId;
use fastrand::Rng;
use serde_json::json;
use tokio::time::sleep;

use super::client::{Client, PAUSE, id, is_under_way};
use super::job::Way;
use super::{Rig, USER};

impl Rig {
    /// Does jobs until the calm.
    pub(super) async fn clerk(&self, random: Rng) -> Result<()> {
        let mut client = Client { rig: self, user: USER, random };
        while !*self.calm.borrow() {
            self.do_job(&mut client).await?;
        }
        Ok(())
    }

    async fn do_job(&self, client: &mut Client<'_>) -> Result<()> {
        let Some(job) = self.jobs.begin() else {
            sleep(PAUSE).await;
            return Ok(());
        };
        let mut run = match job.way {
            Way::Chat | Way::SubAgent => {
                client.post("runs", json!({"message": job.message()})).await?
            }
            Way::Direct => {
                let (verb, arguments) = job.call();
                client.post(&format!("agents/assistant/tools/{verb}"), arguments).await?
            }
            Way::Workload => {
                let new = json!({"type": "jobs", "description": job.message()});
                let workload = client.post("workloads", new).await?;
                client.post(&format!("workloads/{}/process", id(&workload)), json!({})).await?
            }
        };
        let (path, approves) = (format!("runs/{}", id(&run)), job.approves);
        // Waiting takes an abandoned run over. Without it, the servers must find it themselves.
        let look = format!("{path}?wait={}", client.random.bool());
        let mut looks_left = job.is_interrupted.then(|| client.random.u8(..3));
        while is_under_way(&run) {
            if looks_left == Some(0) {
                client.post(&format!("{path}/cancel"), json!({})).await?;
            } else if let Some(card) = run["approvals"].get(0) {
                self.jobs.all()[job.number].is_approved = approves;
                let decision = json!({"decision": if approves { "approve" } else { "reject" }});
                client.post(&format!("approvals/{}", id(card)), decision).await?;
                let approval: ApprovalId = serde_json::from_value(card["id"].clone())?;
                self.jobs.all()[job.number].acknowledged.extend(approves.then_some(approval));
            } else {
                sleep(PAUSE).await;
            }
            looks_left = looks_left.map(|left| left.saturating_sub(1));
            run = client.get(&look).await?;
        }
        Ok(())
    }
}
