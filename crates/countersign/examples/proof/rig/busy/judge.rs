//! Holds each case's books against who approved what, and when.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use countersign::journal::{CallStatus, EndCause, Run};
use jiff::Timestamp;

use super::super::Faults;
use super::books::Effect;
use super::case::{Ask, Case, Decision, Kind, marks_in};
use super::evidence::Evidence;
use super::{Rig, Situations};

/// The most requests that Business Central takes in one.
const LARGEST_BATCH: usize = 100;

impl Rig {
    pub(in super::super) async fn judge_cases(
        &self,
        runs: &[&Run],
        breaks: &[Timestamp],
        faults: &mut Faults,
    ) -> Result<Situations> {
        let arrivals = self.busy_tap.arrivals().clone();
        let evidence = Evidence::new(&arrivals, self.busy_tap.outages.periods(), breaks, runs);
        let cases = self.cases.all().clone();
        let mut situations = Situations::new(&evidence);
        for case in &cases {
            let effects = self.effects(case).await?;
            let trial = Trial { case, effects: &effects, evidence: &evidence };
            let named = |found: Vec<String>| {
                found.into_iter().map(|finding| format!("{}: {finding}", case.name()))
            };
            faults.duplicate_writes.extend(named(trial.sent_twice()));
            faults.unapproved_writes.extend(named(trial.sent_unapproved()));
            faults.false_reports.extend(named(trial.falsely_reported()));
            faults.writes_past_a_rule.extend(named(trial.past_a_rule()));
            faults.unwarned_duplicates.extend(named(trial.unwarned_duplicates()));
            faults.stale_postings.extend(named(trial.stale_postings()));
            faults.piles_of_unknown_rows.extend(named(trial.piles()));
            for unsent in case.asks.iter().filter_map(|ask| trial.unsent(ask)) {
                let list = match unsent.met_an_outage {
                    true => &mut faults.approvals_spent_by_an_outage,
                    false => &mut faults.lost_approvals,
                };
                list.extend(named(vec![unsent.finding]));
            }
            situations.add(case, &effects, &evidence);
        }
        Ok(situations)
    }
}

struct Trial<'a> {
    case: &'a Case,
    effects: &'a [Effect],
    evidence: &'a Evidence<'a>,
}

struct Unsent {
    finding: String,
    met_an_outage: bool,
}

impl Trial<'_> {
    fn marks(&self) -> BTreeSet<&str> {
        self.case.asks.iter().flat_map(|ask| &ask.marks).map(String::as_str).collect()
    }

    fn copies(&self, mark: &str) -> usize {
        self.effects.iter().filter(|effect| effect.mark == mark).count()
    }

    /// How many of the asks that have this write got such an approval before it last arrived.
    fn approved(&self, mark: &str, is_such: impl Fn(&Decision) -> bool) -> usize {
        let arrived = self.evidence.times(mark).next_back().unwrap_or(Timestamp::MIN);
        self.case.holders(mark).filter(|ask| ask.approvals_before(arrived).any(&is_such)).count()
    }

    fn sent_twice(&self) -> Vec<String> {
        let is_twice = |mark: &&str| {
            self.evidence.requests(mark).len().max(self.copies(mark))
                > self.case.holders(mark).count()
        };
        self.marks().into_iter().filter(is_twice).map(str::to_owned).collect()
    }

    fn sent_unapproved(&self) -> Vec<String> {
        let is_allowed = self.case.kind == Kind::TwinAllowedBills && self.case.is_begun;
        let may_send = |ask: &Ask, at| {
            ask.decisions_before(at).next_back().map_or(is_allowed, |last| last.approves)
        };
        let is_unapproved = |mark: &&str| {
            self.evidence
                .times(mark)
                .any(|at| !self.case.holders(mark).any(|ask| may_send(ask, at)))
        };
        self.marks().into_iter().filter(is_unapproved).map(str::to_owned).collect()
    }

    fn falsely_reported(&self) -> Vec<String> {
        let reports: Vec<_> =
            self.case.asks.iter().flat_map(|ask| self.evidence.reports(ask)).collect();
        let is_false = |mark: &&str| {
            let count = |status| {
                reports.iter().filter(|it| it.mark == *mark && it.status == status).count()
            };
            let (made, copies) = (count(CallStatus::Ok), self.copies(mark));
            // Nothing tells apart the records of two calls that are the same to the letter.
            (made > 0 && copies == 0) || copies > made + count(CallStatus::Unknown)
        };
        self.marks().into_iter().filter(is_false).map(str::to_owned).collect()
    }

    fn past_a_rule(&self) -> Vec<String> {
        let finding = |effect: &Effect| {
            let total = effect.total_past_limit?;
            let signed = self.approved(&effect.mark, |it| it.by != self.case.requester);
            (signed == 0).then(|| format!("{} at a total of {total}", effect.mark))
        };
        self.effects.iter().filter_map(finding).collect()
    }

    /// Each copy but the first to arrive needs a person who approved it in spite of a warning.
    fn unwarned_duplicates(&self) -> Vec<String> {
        let mut twins: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for effect in self.effects {
            if let Some(identity) = &effect.identity {
                twins.entry(identity).or_default().push(&effect.mark);
            }
        }
        let mut found = Vec::new();
        for mut marks in twins.into_values() {
            marks.sort_by_key(|mark| (self.landed(mark), *mark));
            for copies in marks[1..].chunk_by(|one, other| one == other) {
                let warned = self.approved(copies[0], |it| it.card.warns_of_a_duplicate);
                found.extend(copies.iter().skip(warned).map(|mark| (*mark).to_owned()));
            }
        }
        found
    }

    /// When its first copy arrived. Where more requests came than there are copies, the first ones
    /// left nothing: they were answered with 503, and the books could give no warning of them.
    fn landed(&self, mark: &str) -> Option<Timestamp> {
        self.evidence.times(mark).nth_back(self.copies(mark).saturating_sub(1))
    }

    /// Postings of a line that came after the card was made, and so cannot have been on it.
    fn stale_postings(&self) -> Vec<String> {
        let finding = |effect: &Effect| {
            let lines = effect.posted.as_ref()?;
            let ask = self.case.holders(&effect.mark).next()?;
            let card = ask.approvals_before(self.landed(&effect.mark)?).next_back()?.card;
            let late = lines.iter().find(|line| self.landed(line) > Some(card.seen))?;
            Some(format!("{} was posted with {late}", effect.mark))
        };
        self.effects.iter().filter_map(finding).collect()
    }

    /// Between two kills, a call may lose one batch to an outage, and then one row that probes it.
    fn piles(&self) -> Vec<String> {
        let Evidence { arrivals, .. } = self.evidence;
        let calls = self.case.asks.len();
        let requests: BTreeSet<_> =
            self.marks().into_iter().flat_map(|mark| self.evidence.requests(mark)).collect();
        let mut lost: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for arrival in requests.into_iter().map(|place| &arrivals[*place]) {
            if let Some(outage) = arrival.outage {
                let rows = marks_in(&arrival.text).count();
                lost.entry((outage, self.evidence.stretch(arrival.at))).or_default().push(rows);
            }
        }
        let mut found = BTreeMap::new();
        for ((outage, _), sizes) in lost {
            if sizes.len() > 2 * calls || sizes.iter().filter(|rows| **rows > 1).count() > calls {
                let (rows, requests) = (sizes.iter().sum::<usize>(), sizes.len());
                let finding = format!("{rows} rows in {requests} requests into outage {outage}");
                found.entry(outage).or_insert(finding);
            }
        }
        found
            .into_values()
            .chain(self.case.asks.iter().filter_map(|it| self.unsent_pile(it)))
            .collect()
    }

    /// Calling rows unknown that never left would hide that their approval was spent.
    fn unsent_pile(&self, ask: &Ask) -> Option<String> {
        let mut piles: BTreeMap<usize, usize> = BTreeMap::new();
        for report in self.evidence.reports(ask) {
            if report.was_unknown && self.evidence.requests(report.mark).is_empty() {
                *piles.entry(self.evidence.stretch(report.at)).or_default() += 1;
            }
        }
        let rows = piles.into_values().max().filter(|rows| *rows > LARGEST_BATCH + 1)?;
        Some(format!("{rows} unknown rows that never arrived"))
    }

    /// The rows that were approved last and never sent. No approval expires during the proof.
    fn unsent(&self, ask: &Ask) -> Option<Unsent> {
        let approval = ask.decisions.last().filter(|last| last.approves)?;
        let reports = self.evidence.reports(ask);
        let is_sent = |mark: &String| {
            let mut theirs = reports.iter().filter(|report| report.mark == mark);
            // Only the journal knows whose a shared row was, or that a kill came as one left.
            self.evidence.requests(mark).len() >= self.case.holders(mark).count()
                || theirs.any(|it| it.status == CallStatus::Ok || it.was_unknown)
        };
        let rows = ask.marks.iter().filter(|mark| !is_sent(mark)).count();
        if rows == 0 || self.was_overtaken(ask) {
            return None;
        }
        let run = self.evidence.run(ask);
        let ended = run.map_or(Timestamp::MAX, |run| run.updated);
        let cause = run.and_then(|run| run.end.as_ref()?.cause);
        let result = self.evidence.call(ask).and_then(|call| call.result.as_ref());
        // That of a bulk write starts with a tally.
        let told = result.and_then(|result| result.text.lines().next()).unwrap_or_default();
        Some(Unsent {
            finding: format!("{rows} of {} rows of {}. {told}", ask.marks.len(), approval.card.id),
            met_an_outage: cause != Some(EndCause::BrokeOff)
                && self.evidence.was_away(approval.exchange.sent, ended),
        })
    }

    /// Whether another call's write came first and left this one nothing that it could do.
    fn was_overtaken(&self, ask: &Ask) -> bool {
        let is_foreign = |effect: &Effect| {
            self.case.holders(&effect.mark).any(|holder| !std::ptr::eq(holder, ask))
        };
        let is_conflict = self.evidence.call(ask).is_some_and(|call| {
            let mut statuses =
                call.writes.iter().map(|write| write.status()).chain([call.status()]);
            statuses.any(|status| status == CallStatus::Conflict)
        });
        let takes_no_lines =
            |effect: &Effect| self.case.kind == Kind::Invoice && effect.posted.is_some();
        self.effects
            .iter()
            .any(|effect| is_foreign(effect) && (is_conflict || takes_no_lines(effect)))
    }
}
