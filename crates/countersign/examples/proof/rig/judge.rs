//! Compares the clerks' notes, what reached the sandbox, its books and the journal.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use countersign::journal::{CallStatus, Ruling, Run};
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::busy::Situations;
use super::job::{Act, Job};
use super::nodes::LEASE;
use super::{PATIENCE, Rig};

/// What the proof went through.
#[derive(Debug, Default)]
pub struct Load {
    pub kills: usize,
    pub seconds_of_kills: u64,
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
    /// Writes whose effect is in the books.
    pub effects: BTreeMap<Act, usize>,
    pub entries: u64,
    pub busy_day: Situations,
}

/// Each names what it found. All must be empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Faults {
    /// Sent to the sandbox more than once, or in its books more than once.
    pub duplicate_writes: Vec<String>,
    /// Sent or in the books, though nobody asked, or without an approval that was needed.
    pub unapproved_writes: Vec<String>,
    /// Acknowledged, and then not on record, or not acted on though nobody interrupted the run.
    pub lost_approvals: Vec<String>,
    /// Writes that the journal has as made and the books lack, or the other way round.
    pub false_reports: Vec<String>,
    pub stuck_runs: Vec<String>,
    pub broken_chains: Vec<String>,
    /// Took a journal or a document past a rule's limit, or posted it there, with no second person.
    pub writes_past_a_rule: Vec<String>,
    /// A bill, a posting or a payment that the books had already, with no warning on its card.
    pub unwarned_duplicates: Vec<String>,
    /// Posted with a line that came after its card was made.
    pub stale_postings: Vec<String>,
    /// Approved rows that were never sent, though Business Central came back in time.
    pub approvals_spent_by_an_outage: Vec<String>,
    /// More than one batch and one row of a call made unknown by one outage or kill.
    pub piles_of_unknown_rows: Vec<String>,
}

impl Faults {
    pub fn by_name(&self) -> [(&'static str, &[String]); 11] {
        [
            ("duplicate writes", &self.duplicate_writes),
            ("unapproved writes", &self.unapproved_writes),
            ("lost approvals", &self.lost_approvals),
            ("false reports", &self.false_reports),
            ("stuck runs", &self.stuck_runs),
            ("broken chains", &self.broken_chains),
            ("writes past a rule", &self.writes_past_a_rule),
            ("unwarned duplicates", &self.unwarned_duplicates),
            ("stale postings", &self.stale_postings),
            ("approvals spent by an outage", &self.approvals_spent_by_an_outage),
            ("piles of unknown rows", &self.piles_of_unknown_rows),
        ]
    }
}

impl Rig {
    /// A sub-agent may outlast the run that its clerk watched.
    pub(super) async fn await_rest(&self) -> Result<()> {
        let (start, store) = (Instant::now(), &self.store);
        while start.elapsed() < PATIENCE {
            let runs = store.latest_runs(None, None, None, u32::MAX as usize).await?;
            if runs.iter().all(|stored| stored.run.status().has_ended()) {
                break;
            }
            sleep(LEASE).await;
        }
        Ok(())
    }

    pub(super) async fn judge(
        &self,
        mut load: Load,
        breaks: &[Timestamp],
    ) -> Result<(Load, Faults)> {
        let (store, mut faults) = (&self.store, Faults::default());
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
                let mark =
                    intent.plan.key.get("id").or(intent.plan.draft.values.get("displayName"));
                reported.extend(mark.map(|mark| (mark.as_str(), status)));
            }
        }

        load.effects = self.judge_writes(&jobs, &reported, &mut faults).await?;

        for job in &jobs {
            let is_acted_on =
                job.is_interrupted || job.rows.iter().all(|row| reported.contains_key(row.mark()));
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

        load.busy_day = self.judge_cases(&runs, breaks, &mut faults).await?;

        let chain = store.verify(None).await?;
        faults.broken_chains = chain.problems.iter().map(ToString::to_string).collect();
        (load.jobs, load.entries) = (self.jobs.begun(), chain.entries);
        load.takeovers = stored.iter().map(|stored| stored.epoch).sum();
        Ok((load, faults))
    }

    /// `reported` is how the journal says that each write ended, by its mark.
    async fn judge_writes(
        &self,
        jobs: &[Job],
        reported: &HashMap<&str, CallStatus>,
        faults: &mut Faults,
    ) -> Result<BTreeMap<Act, usize>> {
        let (mut labels, mut effects) = (self.labels().await?, BTreeMap::new());
        for (job, row) in jobs.iter().flat_map(|job| job.rows.iter().map(move |row| (job, row))) {
            let held = labels.remove(&row.label).unwrap_or(0);
            let landed = if job.act == Act::Delete { usize::from(held == 0) } else { held };
            let times = landed.max(self.tap.count(row.mark()));
            let is_true = match reported.get(row.mark()) {
                Some(CallStatus::Ok) => landed > 0,
                Some(CallStatus::Unknown) => true,
                _ => landed == 0,
            };
            let name = || format!("{:?} {}", job.act, row.label);
            faults.duplicate_writes.extend((times > 1).then(name));
            faults.unapproved_writes.extend((times > 0 && !job.is_permitted()).then(name));
            faults.false_reports.extend((!is_true).then(name));
            if landed > 0 {
                *effects.entry(job.act).or_default() += 1;
            }
        }
        // No job asked for these.
        faults.unapproved_writes.extend(labels.into_keys());
        Ok(effects)
    }
}
