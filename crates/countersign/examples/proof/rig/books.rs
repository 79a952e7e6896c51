//! The sandbox's books, behind the servers' backs: records for jobs to act on, and what is left.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use countersign::sandbox::COMPANY;
use fastrand::Rng;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::Rig;
use super::job::{Act, Job, LABEL};

/// More than the clerks get through between two kills.
const JOBS_READY: usize = 48;
/// Each list in which a write leaves its label, and the field that holds it.
const TRACES: [(&str, &str); 4] = [
    ("customers?$select=displayName", "displayName"),
    ("items?$select=displayName", "displayName"),
    ("vendors?$select=displayName", "displayName"),
    ("generalLedgerEntries?$select=description&$filter=accountNumber eq '6100'", "description"),
];

impl Rig {
    /// To the sandbox at `root`. `path` follows the company in its API.
    pub(super) fn request(&self, root: &str, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{root}/api/v2.0/{path}")).query(&[("company", COMPANY)])
    }

    /// Gives its id.
    pub(super) async fn insert(&self, path: &str, values: Value) -> Result<String> {
        let request = self.request(self.erp.url(), Method::POST, path).json(&values);
        let record: Value = request.send().await?.json().await?;
        Ok(record["id"].as_str().with_context(|| format!("{path} gave {record}"))?.to_owned())
    }

    pub(super) async fn list(&self, path: &str) -> Result<Vec<Value>> {
        let reply = self.request(self.erp.url(), Method::GET, path).send().await?;
        let mut page: Value = reply.error_for_status()?.json().await?;
        ensure!(page.get("@odata.nextLink").is_none(), "{path} is too long to judge");
        Ok(serde_json::from_value(page["value"].take())?)
    }

    /// Makes the records that it acts on, and offers it to the clerks.
    pub(super) async fn prepare(&self, mut job: Job) -> Result<Job> {
        let (set, code) = (job.set(), format!("P{}", job.number));
        for row in &mut job.rows {
            row.id = match job.act {
                Act::Lookup | Act::Create => None,
                Act::Modify => Some(self.insert(set, json!({"displayName": "Unchanged"})).await?),
                Act::Delete => Some(self.insert(set, json!({"displayName": row.label})).await?),
                Act::Post => {
                    let journal = json!({"code": code, "balancingAccountNumber": "1010"});
                    let id = self.insert(set, journal).await?;
                    let line =
                        json!({"accountNumber": "6100", "amount": 1, "description": row.label});
                    self.insert(&format!("{set}({id})/journalLines"), line).await?;
                    Some(id)
                }
            };
        }
        self.jobs.all().push(job.clone());
        Ok(job)
    }

    /// The sandbox must have no quirk on meanwhile.
    pub(super) async fn restock(&self, random: &mut Rng) -> Result<()> {
        let made = self.jobs.all().len();
        for number in made..self.jobs.begun() + JOBS_READY {
            self.prepare(Job::new(number, random)).await?;
        }
        self.restock_cases(random).await
    }

    /// How often the books hold each label.
    pub(super) async fn labels(&self) -> Result<BTreeMap<String, usize>> {
        let mut labels = BTreeMap::new();
        for (list, field) in TRACES {
            let records = self.list(list).await?;
            let texts = records.iter().filter_map(|record| record[field].as_str());
            for label in texts.filter(|text| text.starts_with(LABEL)) {
                *labels.entry(label.to_owned()).or_default() += 1;
            }
        }
        Ok(labels)
    }
}
