//! Judges a proposal: send it, ask a person, or refuse.
//!
//! Each change is first examined alone (`examine`): its field rules, row filters and checks.
//! Approval rules then weigh all the changes together (`rules`), and what either found decides
//! between permits and a card.

mod alter;
mod card;
mod checks;
mod countersign;
mod create;
mod documents;
mod examine;
mod fill;
mod journal;
mod period;
mod plan;
mod prior_work;
mod prospect;
mod reach;
mod references;
mod rules;
mod suggestions;
mod total;
mod undo;

use std::collections::HashSet;

use countersign_journal::{
    Approvers, Card, Concern, ConcernKind, Intent, Plan, Proposal, Stake, WriteId,
};
use countersign_table::{Worded, capitalise};

use self::examine::Examined;
pub(crate) use self::fill::TODAY;
pub use self::prior_work::{Attempted, PriorWork};
pub use self::reach::Reach;
use self::rules::Demand;
pub use self::suggestions::Suggestions;
pub use self::undo::{Undoable, reversal};
use crate::signing::Signing;
use crate::{Facts, Gate, Stop, Write, WritePermit};

/// The most records that one call may write, lines included.
pub const MOST_ROWS: usize = 5_000;

#[derive(Debug)]
pub enum Judgement {
    /// An earlier attempt at the workload wrote these rows. Ask again without them.
    Repeats(Vec<usize>),
    /// For each row judged, in order.
    Send(Vec<Result<WritePermit, Stop>>),
    Confirm(Box<Confirmation>),
}

#[derive(Debug)]
pub struct Confirmation {
    /// Of the rows that are not done yet.
    pub plans: Vec<Plan>,
    pub card: Card,
    pub reach: Reach,
    /// The rows that the card says were created within the last day.
    pub repeats: Vec<usize>,
    pub approvers: Approvers,
    pub stake: Option<Stake>,
    /// No rule says who decides, so it goes to whoever may answer the run.
    pub is_for_responders: bool,
}

/// What every row of one proposal is judged with.
#[derive(Clone, Copy)]
struct Case<'a> {
    gate: Gate<'a>,
    proposal: &'a Proposal,
    prior: &'a PriorWork,
    facts: &'a Facts,
}

/// One change of a proposal, or why it is refused.
type Row<'a> = Result<Examined<'a>, Stop>;

const CHANGED: &str = "the record or its lines changed after the card was made.";
const READ_AGAIN: &str = "Read it again and, if the change is still wanted, propose it again.";
const RULES_CHANGED: &str = "the rules changed midway, and it now needs confirmation.";

impl Gate<'_> {
    /// Judges the rows from `first` on. With `approved`, each must still come out as that plan,
    /// and one that does not is refused alone; before, one bad row refuses them all. `approved`
    /// ends with the proposal's last row.
    pub fn judge(
        &self,
        proposal: &Proposal,
        first: usize,
        approved: Option<&[Plan]>,
        prior: &PriorWork,
        facts: &Facts,
    ) -> Result<Judgement, Stop> {
        let case = Case { gate: *self, proposal, prior, facts };
        let mut rows = case.examine_all(first)?;
        let approved = approved.map(|plans| &plans[plans.len().saturating_sub(rows.len())..]);
        if let Some(plans) = approved {
            hold_to(plans, &mut rows);
            if first == 0 {
                case.refuse_together(&mut rows);
            }
        } else if first == 0 {
            let all: Vec<Examined> = rows.into_iter().collect::<Result<_, _>>()?;
            check_distinct(&all)?;
            prior.check_not_rejected(&all)?;
            let repeats = prior.repeats(&all);
            if !repeats.is_empty() {
                return Ok(Judgement::Repeats(repeats));
            }
            rows = all.into_iter().map(Ok).collect();
        }
        let demands = case.weigh(rows.iter_mut().flatten().collect())?;
        let live: Vec<&Examined> = rows.iter().flatten().collect();
        let repeats: Vec<usize> =
            live.iter().filter(|row| row.is_repeat).map(|row| row.row).collect();
        let mut concerns = concerns(&live, &case.journal_warnings(&live)?, &demands.all);
        concerns.extend(checks::repeated(&repeats, case.is_bulk()));
        // A call that has begun to write is no second try at one whose reply was lost since.
        concerns.retain(|concern| first == 0 || concern.kind != ConcernKind::UnsettledWrite);
        let signing = case.signing(live.first().map(|row| &row.plan), demands.stake);
        let unsigned = demands.all.iter().find(|it| !signing.meets(&it.rule));
        let unsigned = unsigned.map(|it| signing.approvers(&it.rule));
        let accepted = proposal.accepts(&concerns) && proposal.knows_repeats(&repeats);
        let complete = live.iter().all(|row| row.filling.missing().next().is_none());

        if accepted && complete && unsigned.is_none() {
            let permits = rows.into_iter().map(|row| row.map(|row| case.permit(row)));
            return Ok(Judgement::Send(permits.collect()));
        }
        // A row that is refused has no plan to put on a card, unless one was approved.
        if approved.is_none() && live.len() < rows.len() {
            let refusals = rows.iter().map(|_| Err(Stop::Conflict(not_sent(RULES_CHANGED))));
            return Ok(Judgement::Send(refusals.collect()));
        }
        let plans = match approved {
            Some(plans) => plans.to_vec(),
            None => live.iter().map(|row| row.plan.clone()).collect(),
        };
        let mut card = case.card(&live, concerns)?;
        card.notes.extend(card::on_rows_done(first));
        let is_for_responders = unsigned.is_none() && proposal.signatures.is_empty();
        let approvers = unsigned.unwrap_or_else(|| case.confirmers());
        let reach = Reach::of(&live, &proposal.read);
        let confirmation = Confirmation {
            plans,
            card,
            reach,
            repeats,
            approvers,
            stake: demands.stake,
            is_for_responders,
        };
        Ok(Judgement::Confirm(Box::new(confirmation)))
    }
}

fn not_sent(cause: &str) -> Worded {
    Worded { for_model: format!("Not sent: {cause}"), for_people: capitalise(cause) }
}

/// Refuses each row that is no longer what was approved.
fn hold_to(plans: &[Plan], rows: &mut [Row<'_>]) {
    for (at, row) in rows.iter_mut().enumerate() {
        let differs = match row {
            Ok(row) => {
                let approved = plans.get(at);
                // A way to trace the write that the approved plan lacked is no change to what is
                // sent. It is dropped, since the intent must equal that plan.
                if approved.is_some_and(|plan| plan.unique_values.is_empty()) {
                    row.plan.unique_values.clear();
                }
                approved != Some(&row.plan)
            }
            Err(stop) => matches!(stop, Stop::Absent(_)),
        };
        if differs {
            *row = Err(Stop::Conflict(not_sent(CHANGED).advising(READ_AGAIN)));
        }
    }
}

/// A second change of one record would be judged on a state that the first has replaced.
fn check_distinct(rows: &[Examined<'_>]) -> Result<(), Stop> {
    let mut targets = HashSet::new();
    let mut on_records = rows.iter().filter(|row| !row.plan.key.is_empty());
    match on_records.find(|row| !targets.insert(&row.plan.target)) {
        Some(row) => {
            Err(Stop::Invalid(format!("Row {} names a record a second time.", row.row + 1)))
        }
        None => Ok(()),
    }
}

/// Every reason to call a person, once each.
fn concerns(rows: &[&Examined<'_>], warnings: &[Concern], demands: &[Demand]) -> Vec<Concern> {
    let among_rows = documents::among_rows(rows);
    let of_rows = rows.iter().flat_map(|row| &row.concerns).chain(&among_rows).chain(warnings);
    let all = of_rows.chain(demands.iter().map(|demand| &demand.concern));
    let mut seen = HashSet::new();
    all.filter(|concern| seen.insert(&concern.kind)).cloned().collect()
}

/// Splits off what all of `results` need, so that the facts are fetched together. An outage is no
/// verdict on a row, and stops them all.
fn gather<T>(results: impl Iterator<Item = Result<T, Stop>>) -> Result<Vec<Result<T, Stop>>, Stop> {
    let mut questions = Vec::new();
    let mut settled = Vec::new();
    for result in results {
        match result {
            Err(Stop::Need(needed)) => questions.extend(needed),
            Err(outage @ Stop::Outage(_)) => return Err(outage),
            other => settled.push(other),
        }
    }
    if questions.is_empty() { Ok(settled) } else { Err(Stop::Need(questions)) }
}

/// As [`gather`], where one refusal is that of all.
fn gather_all<T>(results: impl Iterator<Item = Result<T, Stop>>) -> Result<Vec<T>, Stop> {
    gather(results)?.into_iter().collect()
}

/// As [`gather_all`], for two results of different types.
fn both<A, B>(first: Result<A, Stop>, second: Result<B, Stop>) -> Result<(A, B), Stop> {
    match (first, second) {
        (Err(Stop::Need(mut questions)), Err(Stop::Need(more))) => {
            questions.extend(more);
            Err(Stop::Need(questions))
        }
        (first, second) => Ok((first?, second?)),
    }
}

impl<'a> Case<'a> {
    fn is_bulk(&self) -> bool {
        self.proposal.changes.len() > 1
    }

    /// What comes before a field's name in the path by which a person edits that row.
    fn path_of(&self, row: usize) -> String {
        if self.is_bulk() { format!("rows.{}.", row + 1) } else { String::new() }
    }

    fn examine_all(&self, first: usize) -> Result<Vec<Row<'a>>, Stop> {
        let changes = &self.proposal.changes;
        let records: usize = changes.iter().map(|change| create::count(&change.children)).sum();
        if !(1..=MOST_ROWS).contains(&records) {
            let message = format!("One call writes 1 to {MOST_ROWS} records, not {records}.");
            return Err(Stop::Invalid(message));
        }
        let mut rows = gather((first..changes.len()).map(|row| match self.examine(row) {
            Err(stop) if let Some(line) = changes[row].reverses => {
                Err(stop.at("Reversal of row", line + 1))
            }
            Err(stop) if self.is_bulk() => Err(stop.at("Row", row + 1)),
            examined => examined,
        }))?;
        // Once a call has begun to write, stopping it would leave half an entry.
        if first == 0 && rows.iter().all(Result::is_ok) {
            self.check_entries(&Vec::from_iter(rows.iter().flatten()))?;
            self.check_documents(&mut rows)?;
        }
        Ok(rows)
    }

    fn signing<'b>(&'b self, plan: Option<&'b Plan>, stake: Option<Stake>) -> Signing<'b> {
        let Self { gate, proposal, prior, .. } = self;
        let initiators = &prior.initiators;
        Signing { policy: gate.policy, requester: gate.user, initiators, proposal, plan, stake }
    }

    /// Who is asked where no rule says: the requester, or whoever has taken the card over.
    fn confirmers(&self) -> Approvers {
        let users = match self.proposal.signers().next_back() {
            Some(last) => vec![last.to_owned()],
            None => crate::confirmers(self.gate.user, &self.prior.responders),
        };
        Approvers { users, except: Vec::new() }
    }

    fn permit(&self, row: Examined<'_>) -> WritePermit {
        let before =
            row.request.record().map(|record| row.tool.object.known_values(&record.values));
        let rights = self.gate.rights_for(self.change_of(&row));
        let may_write =
            |user: &&str| rights.iter().all(|it| self.gate.policy.user_holds(user, *it));
        let user = self.proposal.signers().rfind(may_write).unwrap_or(self.gate.user);
        let last = self.proposal.signers().next_back();
        WritePermit(Write {
            turns: row.turns(),
            user: user.to_owned(),
            tool: row.tool.clone(),
            parent: row.parent,
            request: row.request,
            intent: Intent {
                id: WriteId::of(self.proposal.call, row.row),
                call: self.proposal.call,
                row: row.row,
                plan: row.plan,
                before: before.unwrap_or_default(),
                lookalikes: None,
                approvers: self.proposal.signers().map(str::to_owned).collect(),
                sent_as: last.is_some_and(|it| it != user).then(|| user.to_owned()),
                movement: row.movement,
                proposed_effect: None,
                uses: [row.uses, self.proposal.read.clone()].concat(),
                undoes: self.proposal.changes[row.row].undoes.as_ref().map(|it| it.write),
            },
            notes: row
                .filling
                .notes
                .into_iter()
                .chain(row.booking.currency.note().map(Worded::from))
                .collect(),
            cautions: row.booking.cautions,
            made: None,
        })
    }
}
