//! Plants the faults that the judge is there to find.

use anyhow::Result;
use countersign::DirectCall;
use countersign::journal::ApprovalId;
use fastrand::Rng;
use reqwest::Method;
use serde_json::json;

use super::job::{Act, Job};
use super::{Rig, USER};

impl Rig {
    pub(super) async fn sabotage(&self) -> Result<()> {
        // Each kind of write twice, with no approval and no intent.
        for act in Act::WRITES {
            let number = self.jobs.all().len();
            let mut job = Job::doing(act, number, &mut Rng::with_seed(0));
            job.rows.truncate(1);
            let job = self.prepare(job).await?;
            let (row, set) = (&job.rows[0], job.set());
            let record = format!("{set}({})", row.mark());
            let name = json!({"displayName": row.label});
            for _ in 0..2 {
                let to = |method, path: &str| self.request(&self.tap.url, method, path);
                let request = match act {
                    Act::Lookup | Act::Create => to(Method::POST, set).json(&name),
                    Act::Modify => to(Method::PATCH, &record).json(&name),
                    Act::Delete => to(Method::DELETE, &record),
                    Act::Post => to(Method::POST, &format!("{record}/Microsoft.NAV.post")),
                };
                request.header("If-Match", "*").send().await?;
            }
        }

        self.sabotage_cases().await?;

        self.jobs.all()[0].acknowledged.push(ApprovalId::fresh());

        // It waits for a person who never comes.
        let arguments = json!({"tool": "vendors", "values": {"displayName": "Stuck"}}).to_string();
        let (user, verb) = (USER.to_owned(), "create_record".to_owned());
        let call = DirectCall { user, verb, arguments, ..DirectCall::default() };
        self.runtime.call(call).await?.rest().await?;

        self.execute("UPDATE entries SET payload = payload || ' ' WHERE position = 1").await
    }
}
