//! Plants the faults of a busy day. The requester approves plain cards, and the writes are sent
//! with no turns and no second look.

use std::time::Duration;

use anyhow::Result;
use countersign::journal::ApprovalId;
use fastrand::Rng;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::Value;

use super::super::outage::{LEAST_UPTIME, Outage, Symptom};
use super::case::{Ask, Card, Case, Decision, Exchange, Kind};
use super::{REQUESTERS, Rig};

const KINDS: [Kind; 7] = [
    Kind::Journal,
    Kind::Invoice,
    Kind::TwinBills,
    Kind::TwinPostings,
    Kind::NegativeLines,
    Kind::Statements,
    Kind::LongStatement,
];

impl Rig {
    pub(in super::super) async fn sabotage_cases(&self) -> Result<()> {
        let outages = &self.busy_tap.outages;
        for kind in KINDS {
            let mut case = self.prepare_case(kind, REQUESTERS[0], &mut Rng::with_seed(0)).await?;
            approve_all(&mut case);
            if kind == Kind::LongStatement {
                outages.end().await;
                tokio::time::sleep(LEAST_UPTIME).await;
                let length = Duration::from_secs(3_600);
                outages.begin(Outage { symptom: Symptom::Unavailable, length });
            }
            for (path, body) in case.asks.iter().flat_map(requests) {
                let request = self.request(&self.busy_tap.url, Method::POST, &path);
                request.json(&body).send().await?;
            }
            self.cases.all().push(case);
        }
        // Approved in that outage, and never sent.
        let mut case = self.prepare_case(Kind::Bill, REQUESTERS[0], &mut Rng::with_seed(0)).await?;
        approve_all(&mut case);
        self.cases.all().push(case);
        Ok(())
    }
}

fn approve_all(case: &mut Case) {
    let now = Timestamp::now();
    for ask in &mut case.asks {
        let card = Card {
            id: ApprovalId::fresh(),
            seen: now,
            warns_of_a_duplicate: false,
            admits_the_requester: true,
        };
        let exchange = Exchange { sent: now, answered: now, node: 0 };
        ask.decisions.push(Decision { card, by: case.requester, approves: true, exchange });
    }
}

/// The path and body of each of its writes.
fn requests(Ask { arguments, .. }: &Ask) -> Vec<(String, Value)> {
    let tool = arguments["tool"].as_str().unwrap_or_default();
    let path = match (tool, arguments["parent"].as_str(), arguments["key"].as_str()) {
        ("journalLines", Some(id), _) => format!("journals({id})/{tool}"),
        ("customerPayments", Some(id), _) => format!("customerPaymentJournals({id})/{tool}"),
        (_, Some(id), _) => format!("purchaseInvoices({id})/{tool}"),
        (_, _, Some(id)) => format!("{tool}({id})/Microsoft.NAV.post"),
        _ => tool.to_owned(),
    };
    let parts = ["values", "children"].map(|part| arguments[part].as_object().cloned());
    let record = Value::Object(parts.into_iter().flatten().flatten().collect());
    let bodies = arguments["rows"].as_array().cloned().unwrap_or_else(|| vec![record]);
    bodies.into_iter().map(|body| (path.clone(), body)).collect()
}
