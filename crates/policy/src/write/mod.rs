//! Judges a proposal: send it, ask a person, or refuse.

mod card;
mod change;
mod checks;
mod fill;
mod plan;
mod total;

use std::collections::{HashMap, HashSet};

use countersign_config::ApprovalRule;
use countersign_journal::{
    Approval, Approvers, Card, Concern, Intent, Layer, Movement, Plan, Proposal, Values, Verdict,
    WriteId,
};
use countersign_table::Value;

use self::change::Examined;
pub(crate) use self::fill::TODAY;
use self::total::Ledger;
use crate::{Facts, Gate, Stop, Write, WritePermit};

/// The most records that one call may write, lines included.
pub const MOST_ROWS: usize = 5_000;

/// What the run has done before this call.
#[derive(Debug, Clone, Default)]
pub struct Earlier {
    /// Of its writes that happened or may have, each with its document's key.
    pub movements: Vec<Movement>,
    /// Keys of the records that it wrote.
    pub written: HashSet<String>,
    /// For each rejected call, the effects of its rows.
    pub rejected: Vec<Vec<String>>,
    /// The conversation holds text from outside, which may carry instructions.
    pub untrusted: bool,
    /// Who may confirm besides the requester, where no rule says otherwise.
    pub responders: Vec<String>,
    /// The targets and effects of what earlier attempts at the same workload wrote, or may have.
    pub attempted: Vec<(String, String)>,
}

impl Earlier {
    /// Who may answer a request of `requester`'s that no rule governs.
    pub fn confirmers(&self, requester: &str) -> Vec<String> {
        let others = self.responders.iter().filter(|user| *user != requester).cloned();
        [requester.to_owned()].into_iter().chain(others).collect()
    }

    /// The rows that an earlier attempt has written, each of its writes standing for one row.
    fn repeats(&self, rows: &[Examined<'_>]) -> Vec<usize> {
        let mut left: HashMap<&str, usize> = HashMap::new();
        self.attempted.iter().for_each(|(_, effect)| *left.entry(effect).or_default() += 1);
        let mut is_repeat = |row: &&Examined| {
            left.get_mut(&*row.plan.effect)
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_some()
        };
        rows.iter().filter(|row| is_repeat(row)).map(|row| row.row).collect()
    }
}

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
    pub plans: Vec<Plan>,
    pub card: Card,
    pub approvers: Approvers,
}

/// What every row of one proposal is judged with.
#[derive(Clone, Copy)]
struct Case<'a> {
    gate: Gate<'a>,
    proposal: &'a Proposal,
    earlier: &'a Earlier,
    facts: &'a Facts,
}

const CHANGED: &str = "Not sent: the record or its lines changed after the card was made. Read it \
    again and, if the change is still wanted, propose it again.";

impl Gate<'_> {
    /// Judges the rows from `first` on. With `approved`, each must still come out as that plan,
    /// and one that does not is refused alone; before, one bad row refuses them all.
    pub fn judge(
        &self,
        proposal: &Proposal,
        first: usize,
        approved: Option<&[Plan]>,
        earlier: &Earlier,
        facts: &Facts,
    ) -> Result<Judgement, Stop> {
        let case = Case { gate: *self, proposal, earlier, facts };
        let mut rows = case.examine_all(first)?;
        match approved {
            Some(plans) => hold_to(plans, &mut rows),
            None if first == 0 => {
                let all = case.require_all(rows)?;
                let repeats = earlier.repeats(&all);
                if !repeats.is_empty() {
                    return Ok(Judgement::Repeats(repeats));
                }
                rows = all.into_iter().map(Ok).collect();
            }
            None => {}
        }
        let mut live: Vec<&mut Examined> = rows.iter_mut().flatten().collect();
        let rules = case.weigh(&mut live)?;
        let live: Vec<&Examined> = rows.iter().flatten().collect();
        let mut concerns: Vec<Concern> = Vec::new();
        let mut seen = HashSet::new();
        let all = live.iter().flat_map(|row| &row.concerns).chain(rules.iter().map(|(it, _)| it));
        concerns.extend(all.filter(|concern| seen.insert(&concern.key)).cloned());

        let unsigned = rules.iter().map(|(_, rule)| case.approvers(rule)).find(|approvers| {
            !proposal.signatures.iter().any(|signature| approvers.admits(signature))
        });
        let accepted = concerns.iter().all(|concern| proposal.accepted.contains(&concern.key));
        if accepted && unsigned.is_none() {
            let permits = rows.into_iter().map(|row| row.map(|row| case.permit(row)));
            return Ok(Judgement::Send(permits.collect()));
        }
        if first > 0 {
            let stop = || {
                Stop::Conflict(
                    "Not sent: the rules changed midway, and it now needs confirmation.".to_owned(),
                )
            };
            return Ok(Judgement::Send(rows.iter().map(|_| Err(stop())).collect()));
        }
        let confirmers = match proposal.signatures.last() {
            Some(last) => vec![last.clone()],
            None => earlier.confirmers(self.user),
        };
        Ok(Judgement::Confirm(Box::new(Confirmation {
            plans: approved
                .map_or_else(|| live.iter().map(|row| row.plan.clone()).collect(), Vec::from),
            card: case.card(&live, concerns)?,
            approvers: unsigned.unwrap_or(Approvers { users: confirmers, except: Vec::new() }),
        })))
    }

    /// Whether `by` is among those who may approve, and has the right to make the change.
    pub fn check_approver(&self, approval: &Approval, by: &str) -> Result<(), Stop> {
        let Approvers { users, except } = &approval.approvers;
        if !approval.approvers.admits(by) {
            let reason = match except.iter().any(|name| name == by) {
                true => {
                    format!("{by} requested or edited this, and a second person must approve it.")
                }
                false => format!("Only {} may approve this.", users.join(" or ")),
            };
            return Err(Stop::denied(Layer::ApprovalRule, reason));
        }
        let mut rights =
            approval.proposal.changes.iter().flat_map(|change| self.rights_for(change));
        rights.try_for_each(|right| self.check_user_right(by, right))
    }

    /// Checks an approval before it is spent, so that a slip in `edits` or an ERP that is down
    /// leaves it open. Gives the plans with the edits in them, or none if there were no edits.
    pub fn countersign(
        &self,
        approval: &Approval,
        by: &str,
        edits: &Values,
        earlier: &Earlier,
        facts: &Facts,
    ) -> Result<Vec<Plan>, Stop> {
        self.check_approver(approval, by)?;
        let proposal = approval.signed(by, edits);
        let rows = Case { gate: *self, proposal: &proposal, earlier, facts }.examine_all(0)?;
        let mut unused: Vec<&String> = edits.keys().collect();
        let mut plans = Vec::new();
        for (row, old) in rows.into_iter().zip(&approval.plans) {
            match row {
                Ok(row) => {
                    if let Some(ask) = row.filling.asks.iter().find(|ask| ask.missing) {
                        return Err(Stop::Invalid(format!("Enter a value for {}.", ask.path)));
                    }
                    unused.retain(|path| !row.filling.entered.contains(path));
                    // The old basis stays, so that an edit does not pass over someone else's change.
                    plans.push(Plan { basis: old.basis.clone(), ..row.plan });
                }
                Err(stop @ Stop::Unavailable(_)) => return Err(stop),
                Err(Stop::Absent(_)) => plans.push(old.clone()),
                Err(stop) if !edits.is_empty() => return Err(stop),
                Err(_) => plans.push(old.clone()),
            }
        }
        match unused.first() {
            Some(path) => Err(Stop::Invalid(format!(
                "Nothing on this card is called `{path}`. Name a field like `quantity`, a line's \
                 like `salesQuoteLines.2.quantity`, or a row's like `rows.2.quantity`."
            ))),
            None if edits.is_empty() => Ok(Vec::new()),
            None => Ok(plans),
        }
    }
}

fn hold_to(plans: &[Plan], rows: &mut [Result<Examined<'_>, Stop>]) {
    for row in rows {
        let differs = match row {
            Ok(row) => plans.get(row.row) != Some(&row.plan),
            Err(stop) => matches!(stop, Stop::Absent(_)),
        };
        if differs {
            *row = Err(Stop::Conflict(CHANGED.to_owned()));
        }
    }
}

/// Splits off what all of `results` need, so that the facts are fetched together.
fn gather<T>(results: impl Iterator<Item = Result<T, Stop>>) -> Result<Vec<Result<T, Stop>>, Stop> {
    let (mut questions, mut settled) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Err(Stop::Need(needed)) => questions.extend(needed),
            other => settled.push(other),
        }
    }
    if questions.is_empty() { Ok(settled) } else { Err(Stop::Need(questions)) }
}

impl<'a> Case<'a> {
    fn is_bulk(&self) -> bool {
        self.proposal.changes.len() > 1
    }

    fn examine_all(&self, first: usize) -> Result<Vec<Result<Examined<'a>, Stop>>, Stop> {
        let changes = &self.proposal.changes;
        let records: usize = changes.iter().map(|change| change::count(&change.children)).sum();
        if records == 0 || records > MOST_ROWS {
            return Err(Stop::Invalid(format!(
                "One call writes 1 to {MOST_ROWS} records, not {records}."
            )));
        }
        gather((first..changes.len()).map(|row| {
            self.examine(row).map_err(|stop| match self.is_bulk() {
                true => stop.at(&format!("Row {}", row + 1)),
                false => stop,
            })
        }))
    }

    fn require_all(
        &self,
        rows: Vec<Result<Examined<'a>, Stop>>,
    ) -> Result<Vec<Examined<'a>>, Stop> {
        let rows: Vec<Examined> = rows.into_iter().collect::<Result<_, _>>()?;
        let mut targets = HashSet::new();
        if let Some(row) =
            rows.iter().find(|row| !row.plan.key.is_empty() && !targets.insert(&row.plan.target))
        {
            return Err(Stop::Invalid(format!(
                "Row {} names a record a second time.",
                row.row + 1
            )));
        }
        let effects: HashSet<&String> = rows.iter().map(|row| &row.plan.effect).collect();
        if self
            .earlier
            .rejected
            .iter()
            .any(|call| call.iter().all(|effect| effects.contains(effect)))
        {
            return Err(Stop::Rejected);
        }
        Ok(rows)
    }

    /// Gives each row that is under an approval rule its movement, and returns the rules that
    /// apply. A condition that cannot be decided yet applies.
    fn weigh(
        &self,
        rows: &mut [&mut Examined<'a>],
    ) -> Result<Vec<(Concern, &'a ApprovalRule)>, Stop> {
        let is_ruled = |row: &Examined| row.subjects().any(|(tool, _)| !tool.rules.is_empty());
        let amounts = gather(rows.iter().map(|row| match is_ruled(row) {
            true => self.amount(row),
            false => Ok(None),
        }))?;
        let mut ledger = Ledger::new(&self.earlier.movements);
        let mut rules = Vec::new();
        for (row, amount) in rows.iter_mut().zip(amounts) {
            let amount = amount?;
            row.movement = amount.as_ref().map(|amount| ledger.enter(amount));
            let total = row.movement.as_ref().and_then(|movement| ledger.run_total(movement));
            for (tool, record) in row.subjects() {
                let record = [record, &[total.map_or(Value::Null, Value::Decimal)]].concat();
                for rule in
                    tool.rules.iter().filter(|rule| rule.when.evaluate(&record) != Some(false))
                {
                    rules.push((
                        card::rule_concern(tool, rule, rule.when.matches(&record)),
                        &rule.settings,
                    ));
                }
            }
        }
        Ok(rules)
    }

    fn approvers(&self, rule: &ApprovalRule) -> Approvers {
        let requesters =
            [self.gate.user.to_owned()].into_iter().chain(self.proposal.editors.clone());
        Approvers {
            users: rule.approvers.clone(),
            except: requesters.filter(|_| rule.not_requester).collect(),
        }
    }

    fn permit(&self, row: Examined<'_>) -> WritePermit {
        let signatures = &self.proposal.signatures;
        let before =
            row.request.record().map(|record| row.tool.object.known_values(&record.values));
        WritePermit(Write {
            user: signatures.last().map_or(self.gate.user, String::as_str).to_owned(),
            tool: row.tool.clone(),
            parent: row.parent,
            request: row.request,
            intent: Intent {
                id: WriteId::of(self.proposal.call, row.row),
                call: self.proposal.call,
                row: row.row,
                plan: row.plan,
                before: before.unwrap_or_default(),
                approvers: signatures.clone(),
                movement: row.movement,
                uses: [row.uses, self.proposal.read.clone()].concat(),
            },
            verdict: if signatures.is_empty() { Verdict::Allowed } else { Verdict::Confirmation },
            notes: row.filling.notes,
        })
    }
}
