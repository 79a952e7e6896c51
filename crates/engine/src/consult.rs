//! Answering the gate's questions, from Business Central and from the store.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use countersign_erp::Caveat;
use countersign_journal::{CallId, Proposal};
use countersign_policy::{Facts, Gate, Question, Stop};
use countersign_store::{Stamp, StoreError};
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::BoundAgent;

/// With more rows and records than this, the gate takes long enough to hold up other people.
const MOST_RECORDS_ON_A_WORKER: usize = 100;
/// Facts that were read for a decision serve its write too, if that follows within this time.
const FRESH_FOR: Duration = Duration::from_secs(1);

/// What has been read to judge one proposal.
pub struct Grounds {
    pub(crate) facts: Facts,
    /// From before the first read.
    pub(crate) stamp: Stamp,
    call: CallId,
    version: u64,
    last_read: Instant,
}

impl Grounds {
    pub(crate) fn still_serve(&self, agent: &BoundAgent, call: CallId) -> bool {
        (self.call, self.version) == (call, agent.version) && self.last_read.elapsed() < FRESH_FOR
    }
}

impl BoundAgent {
    /// Puts `ask` to the gate, with each fact that it turns out to need, freshly read.
    pub async fn consult<T>(
        &self,
        user: &str,
        call: CallId,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let verdict = self.try_consult(user, call, 1, ask).await;
        verdict.unwrap_or_else(|error| Err(Stop::Unavailable(error.to_string())))
    }

    /// As [`Self::consult`], about `rows` rows, and a failure of our own database is no verdict.
    pub(crate) async fn try_consult<T>(
        &self,
        user: &str,
        call: CallId,
        rows: usize,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<Result<T, Stop>, StoreError> {
        self.inquire(user, call, rows, &mut Facts::default(), ask).await
    }

    /// With nothing read yet.
    pub async fn grounds(&self, call: CallId) -> Result<Grounds, StoreError> {
        let stamp = self.store.stamp().await?;
        let facts = Facts::default();
        Ok(Grounds { facts, stamp, call, version: self.version, last_read: Instant::now() })
    }

    /// As [`Self::consult`], about a proposal and in its company. What `grounds` holds is not read
    /// again, and a failure of our own database is no verdict.
    pub async fn consult_on<T>(
        &self,
        user: &str,
        proposal: &Proposal,
        grounds: &mut Grounds,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<Result<T, Stop>, StoreError> {
        let children = proposal.changes.iter().flat_map(|change| change.children.values());
        let rows = proposal.changes.len() + children.map(Vec::len).sum::<usize>();
        let agent = self.for_proposal(proposal);
        if let Err(stop) = agent.gate(user).check_company(proposal) {
            return Ok(Err(stop));
        }
        let verdict = agent.inquire(user, proposal.call, rows, &mut grounds.facts, ask).await;
        grounds.last_read = Instant::now();
        verdict
    }

    pub(crate) async fn inquire<T>(
        &self,
        user: &str,
        call: CallId,
        rows: usize,
        facts: &mut Facts,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<Result<T, Stop>, StoreError> {
        loop {
            let verdict = compute(rows + facts.size(), || ask(self.gate(user), facts));
            let Err(Stop::Need(mut questions)) = verdict else { return Ok(verdict) };
            let mut asked = HashSet::new();
            questions.retain(|question| asked.insert(question.key().to_owned()));
            self.answer(questions, call, facts).await?;
        }
    }

    async fn answer(
        &self,
        questions: Vec<Question>,
        call: CallId,
        facts: &mut Facts,
    ) -> Result<(), StoreError> {
        let mut keys = Vec::new();
        let mut permits = Vec::new();
        for question in questions {
            match question {
                Question::Records { key, permit } => {
                    keys.push(key);
                    permits.push(*permit);
                }
                Question::Gap { key, permit } => {
                    match self.erp.coverage(&permit.object, &permit.user).await {
                        Ok(coverage) => facts.learn_gap(key, coverage.has_gap()),
                        Err(error) => facts.learn_outage(key, self.explain(&error)),
                    }
                }
                Question::Similar { target, effect } => {
                    let found = self.store.similar_writes(&target, &effect, call).await?;
                    facts.learn_similar(effect, found);
                }
                Question::GrowthInDoubt { document } => {
                    let growth = self.store.growth_in_doubt(&document).await?;
                    facts.learn_growth_in_doubt(document, growth);
                }
                Question::Paper(file) => {
                    let paper = self.files.paper(&file).await;
                    facts.learn_paper(file, paper);
                }
            }
            // SQLite answers on this thread, and thousands of answers must not keep it.
            tokio::task::consume_budget().await;
        }
        for (key, rows) in keys.into_iter().zip(self.erp.select_all(permits).await) {
            match rows {
                Ok(rows) => {
                    if rows.caveats.iter().any(Caveat::is_doubt) {
                        facts.learn_doubt(key.clone());
                    }
                    facts.learn_records(key, Ok(rows.records));
                }
                Err(error) if error.is_outage() => facts.learn_outage(key, self.explain(&error)),
                Err(error) => facts.learn_records(key, Err(self.explain(&error))),
            }
        }
        Ok(())
    }
}

/// For large work, hands this thread's other tasks to another first. A program that runs all its
/// tasks on one thread has no other.
fn compute<T>(records: usize, work: impl FnOnce() -> T) -> T {
    let has_workers = || Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
    if records > MOST_RECORDS_ON_A_WORKER && has_workers() {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}
