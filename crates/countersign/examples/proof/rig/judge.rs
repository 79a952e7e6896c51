//! Compares three accounts: the clerks', the sandbox's books and the journal.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use countersign::journal::{CallStatus, Ruling, Run};
use reqwest::Method;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::Rig;
use super::clerk::PATIENCE;
use super::job::{ALLOWED, LABEL, SETS};
use super::nodes::LEASE;

/// What the proof went through.
#[derive(Debug, Default)]
pub struct Load {
    pub kills: usize,
    pub kills_with_a_reply_held: usize,
    pub pauses: usize,
    pub database_outages: usize,
    pub jobs: usize,
    pub runs: BTreeMap<&'static str, usize>,
    pub takeovers: u64,
    pub approvals: usize,
    /// Intents, by how they ended.
    pub writes: BTreeMap<&'static str, usize>,
    pub writes_that_needed_no_approval: usize,
    pub records: usize,
    pub entries: u64,
}

/// Each names what it found. All must be empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Faults {
    /// Records that the books hold more than once.
    pub duplicate_writes: Vec<String>,
    /// Records that nobody asked for, or that needed an approval which no clerk sent.
    pub unapproved_writes: Vec<String>,
    /// Acknowledged, and then not on record, or not acted on though nobody interrupted the run.
    pub lost_approvals: Vec<String>,
    /// Records that the journal has as written and the books lack, or the other way round.
    pub false_reports: Vec<String>,
    pub stuck_runs: Vec<String>,
    pub broken_chains: Vec<String>,
}

impl Rig {
    /// A sub-agent may outlast the run that its clerk watched.
    pub(super) async fn await_rest(&self) -> Result<()> {
        let (start, store) = (Instant::now(), self.runtime.store());
        while start.elapsed() < PATIENCE {
            let runs = store.latest_runs(None, None, None, u32::MAX as usize).await?;
            if runs.iter().all(|stored| stored.run.status().has_ended()) {
                break;
            }
            sleep(LEASE).await;
        }
        Ok(())
    }

    /// How often the books hold each label.
    async fn books(&self) -> Result<BTreeMap<String, usize>> {
        let mut books = BTreeMap::new();
        for set in SETS {
            let request = self.at_sandbox(Method::GET, &format!("{set}?$select=displayName"));
            let page: Value = request.send().await?.error_for_status()?.json().await?;
            anyhow::ensure!(page.get("@odata.nextLink").is_none(), "too many {set} to judge");
            let records = page["value"].as_array().into_iter().flatten();
            let names = records.filter_map(|record| record["displayName"].as_str());
            for label in names.filter(|name| name.starts_with(LABEL)) {
                *books.entry(label.to_owned()).or_default() += 1;
            }
        }
        Ok(books)
    }

    pub(super) async fn judge(&self, mut load: Load) -> Result<(Load, Faults)> {
        let (store, books, mut faults) =
            (self.runtime.store(), self.books().await?, Faults::default());
        let stored = store.latest_runs(None, None, None, u32::MAX as usize).await?;
        let runs: Vec<&Run> = stored.iter().map(|stored| &stored.run).collect();
        let jobs = self.jobs.all().clone();

        let mut reported = HashMap::new();
        for run in &runs {
            *load.runs.entry(run.status().name()).or_default() += 1;
            if !run.status().has_ended() || run.unanswered().next().is_some() {
                faults.stuck_runs.push(format!("{} is {}", run.id, run.status().name()));
            }
            for (intent, status) in
                run.writes().filter_map(|it| Some((it.intent.as_ref()?, it.status())))
            {
                *load.writes.entry(status.name()).or_default() += 1;
                load.writes_that_needed_no_approval += usize::from(intent.approvers.is_empty());
                reported.extend(intent.plan.draft.values.get("displayName").map(|it| (it, status)));
            }
        }

        let permitted = jobs.iter().filter(|job| job.is_approved || ALLOWED.contains(&job.tool));
        let permitted: HashSet<_> = permitted.flat_map(|job| job.labels()).collect();
        for (label, count) in &books {
            let is_reported =
                matches!(reported.get(label), Some(CallStatus::Ok | CallStatus::Unknown));
            faults.duplicate_writes.extend((*count > 1).then(|| label.clone()));
            faults.unapproved_writes.extend((!permitted.contains(label)).then(|| label.clone()));
            faults.false_reports.extend((!is_reported).then(|| label.clone()));
        }
        let absent =
            reported.iter().filter(|it| *it.1 == CallStatus::Ok && !books.contains_key(*it.0));
        faults.false_reports.extend(absent.map(|(label, _)| (*label).clone()));

        for job in &jobs {
            let is_acted_on =
                job.is_interrupted || job.labels().all(|it| reported.contains_key(&it));
            for id in &job.acknowledged {
                let run = runs.iter().find(|run| run.approval(*id).is_some());
                let ruling = run.and_then(|run| run.approval(*id)?.ruling.as_ref());
                if !(is_acted_on && matches!(ruling, Some(Ruling::Approved { .. }))) {
                    let told = run.and_then(|run| run.calls().last()?.1.result.as_ref());
                    let told = told.map_or("", |result| &result.text);
                    faults.lost_approvals.push(format!("{id} of job {}. {told}", job.number));
                }
                load.approvals += 1;
            }
        }

        let chain = store.verify(None).await?;
        faults.broken_chains = chain.problems.iter().map(ToString::to_string).collect();
        (load.jobs, load.records, load.entries) = (jobs.len(), books.len(), chain.entries);
        load.takeovers = stored.iter().map(|stored| stored.epoch).sum();
        Ok((load, faults))
    }
}
