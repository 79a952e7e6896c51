//! The records that each kind of case starts from, and the calls that it makes.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use super::Rig;
use super::case::{Ask, Case, Kind, Subject, label};

/// The API takes at most 100 requests in a batch.
const LONG_STATEMENT: usize = 125;
const PAYMENTS_IN_COMMON: usize = 4;

impl Rig {
    pub(super) async fn prepare_case(
        &self,
        kind: Kind,
        requester: &'static str,
        random: &mut Rng,
    ) -> Result<Case> {
        let number = self.cases.all().len();
        let batch = json!({"code": format!("B{number}"), "balancingAccountNumber": "1010"});
        let (subject, asks) = match kind {
            Kind::Journal => {
                let id = self.insert("journals", batch).await?;
                let asks = journal_lines(number, &id, random);
                (Subject::Journal { id }, asks)
            }
            Kind::Statements | Kind::LongStatement => {
                let journal = self.insert("customerPaymentJournals", batch).await?;
                let asks = if kind == Kind::LongStatement {
                    vec![statement(number, &journal, 0..LONG_STATEMENT)]
                } else {
                    // What they share comes last in the first, which may be far from it yet.
                    let end = [6, 6, 20, 60][random.usize(..4)];
                    let second = end - PAYMENTS_IN_COMMON..end + PAYMENTS_IN_COMMON;
                    [0..end, second].map(|rows| statement(number, &journal, rows)).into()
                };
                (Subject::Payments { journal }, asks)
            }
            _ => self.prepare_bills(kind, number).await?,
        };
        let spreads = if kind == Kind::Statements { [0, 60, 400] } else { [0, 0, 30] };
        Ok(Case {
            number,
            kind,
            requester,
            subject,
            asks,
            is_one_turn: random.u8(..4) == 0,
            spread: Duration::from_millis(spreads[random.usize(..spreads.len())]),
            outage: None,
            is_begun: false,
        })
    }

    async fn prepare_bills(&self, kind: Kind, case: usize) -> Result<(Subject, Vec<Ask>)> {
        let vendor = Vendor { case, number: format!("B{case}") };
        let record = json!({"number": vendor.number, "displayName": format!("Vendor {case}")});
        self.insert("vendors", record).await?;
        let mut drafts = Vec::new();
        let mut draft = async |prefix: &str, amounts: &[i64]| {
            let mut bill = vendor.header(prefix);
            bill["purchaseInvoiceLines"] = amounts.iter().map(|it| line(*it, "Keyed in")).collect();
            let id = self.insert("purchaseInvoices", bill).await?;
            drafts.push(id.clone());
            anyhow::Ok(id)
        };
        let asks = match kind {
            Kind::Invoice => {
                let id = draft("I", &[70]).await?;
                let mut asks: Vec<_> = (0..3).map(|row| new_line(&id, label(case, row))).collect();
                asks.push(post(id));
                asks
            }
            Kind::TwinBills => vec![vendor.bill("D", 0, &[800]), vendor.bill("D-", 1, &[800])],
            Kind::TwinAllowedBills => {
                let bill = vendor.bill("D", 0, &[800]);
                vec![bill.clone(), bill, vendor.bill("D-", 1, &[800])]
            }
            Kind::TwinPostings => {
                vec![post(draft("D", &[800]).await?), post(draft("D-", &[800]).await?)]
            }
            Kind::NegativeLines => vec![
                vendor.bill("N", 0, &[250_000, -246_000]),
                vendor.bill("O", 1, &[-90_000]),
                post(draft("P", &[250_000, -246_000]).await?),
            ],
            _ => vec![vendor.bill("S", 0, &[800])],
        };
        Ok((Subject::Vendor { number: vendor.number, drafts }, asks))
    }
}

/// Three single lines, of which the last is a credit, and a bulk write of three.
fn journal_lines(case: usize, journal: &str, random: &mut Rng) -> Vec<Ask> {
    let line = |row: usize, amount: i64| json!({"accountNumber": "6400", "amount": amount, "description": label(case, row)});
    let mut asks = Vec::new();
    for (row, sign) in [1, 1, -1].into_iter().enumerate() {
        let values = line(row, sign * random.i64(3_000..9_900));
        let arguments = json!({"tool": "journalLines", "parent": journal, "values": values});
        asks.push(Ask::new("create_record", arguments, vec![label(case, row)]));
    }
    let rows = (3..6).map(|row| (label(case, row), line(row, random.i64(1_000..3_300))));
    asks.push(create_many("journalLines", journal, rows));
    asks
}

fn statement(case: usize, journal: &str, rows: Range<usize>) -> Ask {
    let payment = |row: usize| {
        let values = json!({
            "customerNumber": "C10000",
            "amount": -100 - row as i64,
            "externalDocumentNumber": format!("R{case}-{row}"),
            "description": label(case, row),
        });
        (label(case, row), values)
    };
    create_many("customerPayments", journal, rows.map(payment))
}

fn create_many(tool: &str, parent: &str, rows: impl Iterator<Item = (String, Value)>) -> Ask {
    let (marks, rows): (Vec<_>, Vec<_>) = rows.unzip();
    let arguments = json!({"tool": tool, "operation": "create", "parent": parent, "rows": rows});
    Ask::new("write_many", arguments, marks)
}

struct Vendor {
    case: usize,
    number: String,
}

impl Vendor {
    fn header(&self, prefix: &str) -> Value {
        json!({"vendorNumber": self.number, "vendorInvoiceNumber": format!("{prefix}{}", self.case)})
    }

    /// Its first line has the label of `row`.
    fn bill(&self, prefix: &str, row: usize, amounts: &[i64]) -> Ask {
        let mark = label(self.case, row);
        let descriptions = [mark.as_str()].into_iter().chain(std::iter::repeat("Offset"));
        let lines: Vec<_> =
            amounts.iter().zip(descriptions).map(|(amount, text)| line(*amount, text)).collect();
        let arguments = json!({
            "tool": "purchaseInvoices",
            "values": self.header(prefix),
            "children": {"purchaseInvoiceLines": lines},
        });
        Ask::new("create_record", arguments, vec![mark])
    }
}

/// A negative one credits the bank account.
fn line(amount: i64, description: &str) -> Value {
    json!({
        "lineType": "Account",
        "lineObjectNumber": if amount < 0 { "1010" } else { "6400" },
        "description": description,
        "quantity": 1,
        "unitCost": amount,
    })
}

fn new_line(draft: &str, mark: String) -> Ask {
    let values = line(4_900, &mark);
    let arguments = json!({"tool": "purchaseInvoiceLines", "parent": draft, "values": values});
    Ask::new("create_record", arguments, vec![mark])
}

fn post(draft: String) -> Ask {
    let arguments = json!({"tool": "purchaseInvoices", "action": "post", "key": draft});
    Ask::new("invoke_action", arguments, vec![draft])
}
