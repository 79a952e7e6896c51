//! Plants the faults that the judge is there to find.

use anyhow::Result;
use countersign::DirectCall;
use countersign::journal::ApprovalId;
use fastrand::Rng;
use reqwest::Method;
use serde_json::json;

use super::job::{CONFIRMED, LABEL};
use super::{Rig, USER};

impl Rig {
    pub(super) async fn sabotage(&self) -> Result<()> {
        // Twice, with no approval and no intent.
        let values = json!({"displayName": format!("{LABEL}planted")});
        for _ in 0..2 {
            let request = self.at_sandbox(Method::POST, CONFIRMED[0]).json(&values);
            request.send().await?.error_for_status()?;
        }

        let job = self.jobs.add(&mut Rng::with_seed(0));
        self.jobs.all()[job.number].acknowledged.push(ApprovalId::fresh());

        // It waits for a person who never comes.
        let arguments = json!({"tool": CONFIRMED[0], "values": values}).to_string();
        let (user, verb) = (USER.to_owned(), "create_record".to_owned());
        let call = DirectCall { user, verb, arguments, ..DirectCall::default() };
        self.runtime.call(call).await?.rest().await?;

        self.execute("UPDATE entries SET payload = payload || ' ' WHERE position = 1").await
    }
}
