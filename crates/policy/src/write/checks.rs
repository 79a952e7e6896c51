//! Checks: signs of a costly slip or of fraud, each of which calls a person to an Allowed write.

use countersign_journal::{Concern, Layer, Operation};
use countersign_odata::Filter;
use countersign_table::Value;
use rust_decimal::Decimal;

use super::Case;
use super::change::Examined;
use crate::locate::equals_code;
use crate::{Object, Request, Scan, Stop, standard};

fn concern(key: &str, text: impl Into<String>) -> Concern {
    Concern { key: format!("check:{key}"), text: text.into() }
}

impl Case<'_> {
    pub(super) fn checks(&self, row: &Examined<'_>) -> Result<Vec<Concern>, Stop> {
        let object = &row.tool.object;
        let mut concerns = Vec::new();
        let similar = self.facts.similar(&row.plan.target, &row.plan.effect)?;
        if similar.repeated && row.plan.operation == Operation::Create {
            concerns.push(concern("repeated", "The same record was created within the last day."));
        }
        if similar.unsettled {
            let text = "An earlier write of this kind got no reply and is not settled: it may have happened.";
            concerns.push(concern("unsettled", text));
        }
        if !row.plan.key.is_empty()
            && self.earlier.attempted.iter().any(|(target, _)| *target == row.plan.target)
        {
            concerns.push(concern(
                "attempted",
                "An earlier attempt at this workload already changed this record.",
            ));
        }
        if self.earlier.untrusted {
            let text = "The agent was given a file from outside, which could have misled it.";
            concerns.push(concern("untrusted", text));
        }
        match &row.request {
            Request::Create(record) => record.each(&mut |record| {
                concerns.extend(sensitive_fields(&record.tool.object, &record.values));
            }),
            Request::Modify { values, .. } => concerns.extend(sensitive_fields(object, values)),
            Request::Delete { record } if is_posted(object, &record.values) => {
                concerns.push(concern("posted", "This document is posted."));
            }
            Request::Action { .. } if row.posts_journal() => concerns.extend(self.posting(row)?),
            Request::Delete { .. } | Request::Action { .. } => {}
        }
        concerns.extend(self.duplicate_invoice(row)?);
        Ok(concerns)
    }

    fn posting(&self, row: &Examined<'_>) -> Result<Option<Concern>, Stop> {
        let Some(lines) = row.tool.lines.as_ref().map(|lines| &lines.object) else {
            return Ok(None);
        };
        let unbalanced = row
            .lines
            .iter()
            .filter(|line| lines.get(&line.values, "balancingAccountNumber").is_blank());
        let amounts = unbalanced.filter_map(|line| lines.get(&line.values, "amount").as_decimal());
        if !amounts.fold(Decimal::ZERO, Decimal::saturating_add).is_zero() {
            return Err(Stop::denied(
                Layer::Check,
                "The journal is out of balance: its debits and credits differ.",
            ));
        }
        let others = row
            .lines
            .iter()
            .filter(|line| !self.earlier.written.contains(&lines.key_text(&line.values)));
        Ok(match others.count() {
            0 if row.lines.is_empty() => Some(concern(
                "batch",
                "The batch shows no lines, so it would post only lines that cannot be seen here.",
            )),
            0 => None,
            count => Some(concern(
                "batch",
                format!("The batch holds {count} line(s) that this run did not write."),
            )),
        })
    }

    fn duplicate_invoice(&self, row: &Examined<'_>) -> Result<Option<Concern>, Stop> {
        let object = &row.tool.object;
        let Some(number) = object.find(&["vendorinvoicenumber", "vendorinvoiceno"]) else {
            return Ok(None);
        };
        let known = |at: &usize| !row.proposed[*at].is_blank();
        let vendors = ["vendornumber", "vendorid", "buyfromvendorno"];
        let vendor = vendors.iter().filter_map(|name| object.find(&[name])).find(known);
        let concerned = match &row.request {
            Request::Create(_) => true,
            Request::Modify { values, .. } => {
                values.iter().any(|(at, _)| *at == number || Some(*at) == vendor)
            }
            Request::Action { .. } | Request::Delete { .. } => false,
        };
        if !concerned || !known(&number) {
            return Ok(None);
        }
        let filter = Filter::all(
            [number].into_iter().chain(vendor).map(|at| equals_code(at, row.proposed[at].clone())),
        );
        let own = row.request.record().map(|record| object.key_text(&record.values));
        let found = self.facts.records(Scan::whole(self.gate.user, object, filter, None))?;
        let existing = found.iter().find(|record| Some(object.key_text(&record.values)) != own);
        Ok(existing.map(|record| {
            let label = row.tool.label(&record.values);
            concern(
                &format!("invoice:{label}"),
                format!("This vendor's invoice number is already on {label}."),
            )
        }))
    }
}

impl Examined<'_> {
    pub fn posts_journal(&self) -> bool {
        self.tool.object.is("journals")
            && matches!(&self.plan.operation, Operation::Action(name) if name == "post")
    }
}

fn sensitive_fields(object: &Object, values: &[(usize, Value)]) -> Vec<Concern> {
    let names = || values.iter().map(|(at, _)| object.fields()[*at].name.as_str());
    let bank = names().any(|name| standard::is_bank_detail(object, name));
    let stock = object.is("items") && names().any(|name| name == "inventory");
    let bank = bank.then(|| concern("bank", "This changes bank details."));
    let stock = stock.then(|| concern("inventory", "Changing inventory posts a stock adjustment."));
    bank.into_iter().chain(stock).collect()
}

fn is_posted(object: &Object, record: &[Value]) -> bool {
    let name = &object.set.name;
    let holds_posted = name.ends_with("Invoices") || name.ends_with("CreditMemos");
    let status = object.get(record, "status").as_text().unwrap_or_default();
    holds_posted && ["Open", "Paid", "Canceled", "Corrective"].contains(&status)
        || name.starts_with("Posted")
}
