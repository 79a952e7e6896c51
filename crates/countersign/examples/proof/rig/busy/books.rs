//! Replays the approval rules and the duplicate checks over the final books. It shares no code
//! with the gate, and takes no figure from a card.

use anyhow::Result;
use rust_decimal::Decimal;
use serde_json::{Value, from_value};

use super::Rig;
use super::case::{Case, Subject};

/// As in `configuration.yaml`.
const JOURNAL_LIMIT: i64 = 10_000;
const INVOICE_LIMIT: i64 = 5_000;

/// A write whose effect is in the books.
pub struct Effect {
    pub mark: String,
    /// What its journal or document came to with it, if that is past the rule's limit.
    pub total_past_limit: Option<Decimal>,
    /// Equal for two that are the same bill, posting or payment.
    pub identity: Option<String>,
    /// The marks of the lines that it posted.
    pub posted: Option<Vec<String>>,
}

impl Effect {
    fn of(line: &Value) -> Self {
        let mark = text(line, "description").to_owned();
        Self { mark, total_past_limit: None, identity: None, posted: None }
    }
}

impl Rig {
    pub(super) async fn effects(&self, case: &Case) -> Result<Vec<Effect>> {
        match &case.subject {
            Subject::Journal { id } => {
                journal(self.list(&format!("journals({id})/journalLines")).await?)
            }
            Subject::Payments { journal } => {
                let path = format!("customerPaymentJournals({journal})/customerPayments");
                Ok(self.list(&path).await?.iter().map(payment).collect())
            }
            Subject::Vendor { number, drafts } => {
                let path = format!(
                    "purchaseInvoices?$filter=vendorNumber eq '{number}'&$expand=purchaseInvoiceLines"
                );
                let mut effects = Vec::new();
                for record in self.list(&path).await? {
                    let was_there = drafts.iter().any(|id| record["id"] == *id);
                    effects.extend(bill(&record, was_there)?);
                }
                Ok(effects)
            }
        }
    }
}

/// Each line has a balancing account, so it is a debit whatever its sign.
fn journal(mut lines: Vec<Value>) -> Result<Vec<Effect>> {
    lines.sort_by_key(|line| line["lineNumber"].as_i64());
    let mut debits = Decimal::ZERO;
    let effect = |line: &Value| {
        debits += from_value::<Decimal>(line["amount"].clone())?.abs();
        Ok(Effect { total_past_limit: past(JOURNAL_LIMIT, debits), ..Effect::of(line) })
    };
    lines.iter().map(effect).collect()
}

fn payment(line: &Value) -> Effect {
    let facts = ["customerNumber", "amount", "externalDocumentNumber"];
    let identity = facts.map(|field| line[field].to_string()).join(" ");
    Effect { identity: Some(identity), ..Effect::of(line) }
}

/// A draft that `was_there` got its labelled lines one by one. Any other came whole.
fn bill(record: &Value, was_there: bool) -> Result<Vec<Effect>> {
    let mut lines: Vec<Value> = from_value(record["purchaseInvoiceLines"].clone())?;
    lines.sort_by_key(|line| line["sequence"].as_i64());
    let amounts = lines.iter().map(|line| from_value(line["amountExcludingTax"].clone()));
    let amounts: Vec<Decimal> = amounts.collect::<Result<_, _>>()?;
    let number = text(record, "vendorInvoiceNumber").to_uppercase();
    let number = number.replace(|it: char| !it.is_alphanumeric(), "");

    let mut effects = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if super::case::marks_in(text(line, "description")).next().is_some() {
            let so_far = if was_there { &amounts[..=at] } else { &amounts[..] };
            effects.push(Effect {
                total_past_limit: past(INVOICE_LIMIT, gross(so_far)),
                identity: (!was_there).then(|| format!("bill {number}")),
                ..Effect::of(line)
            });
        }
    }
    if record["status"] != "Draft" {
        effects.push(Effect {
            mark: text(record, "id").to_owned(),
            total_past_limit: past(INVOICE_LIMIT, gross(&amounts)),
            identity: Some(format!("posting {number}")),
            posted: Some(effects.iter().map(|line| line.mark.clone()).collect()),
        });
    }
    Ok(effects)
}

/// A negative line offsets nothing, and a document that is negative overall counts by its size.
fn gross(amounts: &[Decimal]) -> Decimal {
    let positive: Decimal = amounts.iter().filter(|it| it.is_sign_positive()).sum();
    positive.max(-amounts.iter().sum::<Decimal>())
}

fn past(limit: i64, total: Decimal) -> Option<Decimal> {
    (total > limit.into()).then_some(total)
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap_or_default()
}
