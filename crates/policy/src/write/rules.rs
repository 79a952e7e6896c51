//! Approval rules: which of them a proposal falls under, and whom each demands.

use std::collections::HashMap;

use countersign_config::ApprovalRule;
use countersign_journal::{Concern, ConcernKind, Movement, Operation, Stake};
use countersign_table::{Value, Worded, condition_words, noun, with_thousands};
use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::examine::Examined;
use super::total::{Count, Ledger, LineKind};
use super::{Case, gather_all, prospect};
use crate::catalogue::Rule;
use crate::{BoundTool, Stop, standard};

const UNDECIDED: &str = " It applies because Business Central has yet to work out a value in it, \
    such as a line's price.";
const NO_TOTAL: &str = " It applies because a value in it, such as a total, cannot be worked out \
    for this change.";

/// A rule that applies.
pub(super) struct Demand {
    pub concern: Concern,
    pub rule: ApprovalRule,
}

#[derive(Default)]
pub(super) struct Demands {
    pub all: Vec<Demand>,
    /// The largest total of a sale or a purchase among the rows that they apply to.
    pub stake: Option<Stake>,
}

impl Demands {
    fn raise_stake(&mut self, is_purchase: bool, total: Option<Decimal>) {
        let before = self.stake.map_or(total, |it| it.total);
        let total = before.zip(total).map(|(before, total)| before.abs().max(total.abs()));
        self.stake = Some(Stake { is_purchase, total });
    }
}

impl<'a> Case<'a> {
    /// Gives each row that is under an approval rule its movement, and returns the rules that
    /// apply. A condition that cannot be decided yet applies.
    pub(super) fn weigh(&self, rows: Vec<&mut Examined<'a>>) -> Result<Demands, Stop> {
        let mut inherited: HashMap<&str, Vec<Rule>> = HashMap::new();
        for row in &rows {
            inherited.entry(&row.tool.name).or_insert_with(|| self.own_rules_above(row));
            for (tool, _) in row.subjects() {
                inherited
                    .entry(&tool.name)
                    .or_insert_with(|| self.gate.rules_above(&tool.object_name, tool));
            }
        }
        let rules_of = |tool: &'a BoundTool| tool.rules.iter().chain(&inherited[&*tool.name]);
        let is_ruled = |row: &&mut Examined<'a>| {
            row.subjects().any(|(tool, _)| rules_of(tool).next().is_some())
        };
        let rows: Vec<_> = rows.into_iter().filter(is_ruled).collect();
        let amounts = self.amounts(&Vec::from_iter(rows.iter().map(|row| &**row)))?;
        let entries = gather_all(rows.iter().zip(amounts).map(|(row, amount)| {
            let Some(amount) = amount else { return Ok(None) };
            let in_doubt = match &amount.document {
                Some(key) => self.facts.growth_in_doubt(Movement::name_of(&amount.object, key))?,
                None => Some(Decimal::ZERO),
            };
            let party = if amount.kind == LineKind::Document { self.party(row)? } else { None };
            Ok(Some((amount, party, in_doubt)))
        }))?;

        let mut ledger = Ledger::new(&self.prior.movements);
        let (mut demands, mut found) = (IndexMap::new(), Demands::default());
        for (row, entry) in rows.into_iter().zip(entries) {
            let entered =
                entry.map(|(amount, party, in_doubt)| ledger.enter(amount, party, in_doubt));
            let (movement, count) = entered.unzip();
            row.movement = movement;
            let total = count.as_ref().and_then(|count| count.total);
            for (tool, record) in row.subjects() {
                for rule in rules_of(tool) {
                    let record = [record, &[total.map_or(Value::Null, Value::Decimal)]].concat();
                    let holds = prospect::will_hold(&rule.when, &record, &[]);
                    if holds != Some(false) {
                        let undecided = if count.is_some() { UNDECIDED } else { NO_TOTAL };
                        let mut demand = self.demand(tool, rule, holds.map_or(undecided, |_| ""));
                        if rule.when.fields().contains(&(record.len() - 1)) {
                            // Only a person is told, since a tool may hide amounts from the model.
                            demand.concern.summary.extend(count.as_ref().and_then(explain));
                        }
                        let side = tool.object.standard().and_then(|set| set.is_purchase());
                        if let Some(is_purchase) = side.filter(|_| count.is_some()) {
                            found.raise_stake(is_purchase, total);
                        }
                        // The last row's count is the call's.
                        demands.insert(demand.concern.kind.clone(), demand);
                    }
                }
            }
        }
        Ok(Demands { all: demands.into_values().collect(), ..found })
    }

    /// Where the agent has no tool for the document that an action makes, the rules on that kind
    /// judge its source instead, or delegating would be a way round them.
    fn own_rules_above(&self, row: &Examined<'_>) -> Vec<Rule> {
        let made = match &row.plan.operation {
            Operation::Action(name) if row.made.is_empty() => {
                standard::made_by(&row.tool.object, name)
            }
            _ => None,
        };
        let objects = [&*row.tool.object_name].into_iter().chain(made);
        objects.flat_map(|object| self.gate.rules_above(object, row.tool)).collect()
    }

    fn demand(&self, tool: &BoundTool, rule: &Rule, because: &str) -> Demand {
        let settings = &rule.settings;
        let when = settings.when.as_deref().unwrap_or("always");
        let who = match (&settings.approvers[..], settings.not_requester) {
            ([], false) => "confirmation".to_owned(),
            ([], true) => "a second person".to_owned(),
            (approvers, false) => approvers.join(" or "),
            (approvers, true) => format!("{}, as a second person", approvers.join(" or ")),
        };
        let is_hidden = |at: &usize| tool.form.visible.get(*at) == Some(&false);
        let sentence = |when: String, on: &str| match rule.when.fields().iter().any(is_hidden) {
            true => format!("An approval rule on {on} needs {who}.{because}"),
            false => format!("The approval rule {when} on {on} needs {who}.{because}"),
        };
        let words = Worded {
            for_model: sentence(format!("`{when}`"), &tool.name),
            for_people: sentence(format!("“{}”", condition_words(when)), &noun(&tool.name)),
        };
        let kind = ConcernKind::ApprovalRule {
            object: tool.object_name.clone(),
            when: settings.when.clone(),
            approvers: settings.approvers.clone(),
            second_person: settings.not_requester,
        };
        Demand { concern: Concern::new(kind, words), rule: settings.clone() }
    }
}

/// Why a rule's total is more than the document on the card comes to, where it is.
fn explain(count: &Count) -> Option<String> {
    let whose = if count.is_by_party { " for the same customer or vendor" } else { "" };
    let together = format!("{} documents of this run{whose} add up", count.documents);
    let reasons = [
        (count.documents > 1, &*together),
        (count.has_negative_line, "a negative amount offsets nothing and counts by its size"),
        (count.has_doubt, "earlier writes that got no reply may have happened"),
    ];
    let reasons = Vec::from_iter(reasons.into_iter().filter_map(|(holds, it)| holds.then_some(it)));
    let total = match count.total {
        Some(total) => format!("counts as {}", with_thousands(format!("{:.2}", total.round_dp(2)))),
        None => "cannot be known".to_owned(),
    };
    (!reasons.is_empty()).then(|| format!(" The total {total}, since {}.", reasons.join(", and ")))
}
