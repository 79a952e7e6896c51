//! A requester and the second person, who open all the cards of a case and decide them together.

use anyhow::{Context, Result};
use countersign::journal::Approvers;
use fastrand::Rng;
use futures::future::try_join_all;
use jiff::Timestamp;
use serde_json::{Value, from_value, json};
use tokio::time::sleep;

use super::super::client::{Client, PAUSE, Refusal, id, is_under_way};
use super::case::{Ask, Card, Case, Decision, Exchange, Moment};
use super::{CASES_READY, Rig, SECOND_PERSON};

const WARNINGS: [&str; 3] = ["duplicate_invoice", "duplicate_invoice_in_call", "repeated_create"];

impl Rig {
    /// Does cases until the calm.
    pub(in super::super) async fn team(&self, requester: &'static str, random: Rng) -> Result<()> {
        let mut client = Client { rig: self, user: requester, random };
        let mut done = 0;
        while !*self.calm.borrow() || done < CASES_READY {
            let Some(case) = self.cases.begin(requester) else {
                sleep(PAUSE).await;
                continue;
            };
            // What is asked for during an outage mostly fails, and comes to no card.
            self.busy_tap.outages.end().await;
            Team { rig: self, case: &case }.work(&mut client).await?;
            if let Some((Moment::AtRows(marks), _)) = &case.outage {
                self.busy_tap.outages.call_off(marks);
            }
            done += 1;
        }
        Ok(())
    }
}

struct Team<'a> {
    rig: &'a Rig,
    case: &'a Case,
}

/// A run that has not ended, and the ask of its first call.
struct Started {
    run: String,
    first_ask: usize,
}

impl Team<'_> {
    async fn work(&self, client: &mut Client<'_>) -> Result<()> {
        let mut runs = try_join_all(
            self.requests()
                .into_iter()
                .enumerate()
                .map(|(first_ask, (path, body))| self.start(client.fork(), first_ask, path, body)),
        )
        .await?;
        let mut outage = self.case.outage.clone();
        while !runs.is_empty() {
            let inbox = client.get("approvals").await?;
            let seen = Timestamp::now();
            // After the inbox, so that the call of each card is known.
            runs = self.follow(client, runs).await?;
            let mut cards = Vec::new();
            for approval in inbox.as_array().context("the inbox is no list")? {
                cards.extend(self.read(approval, seen)?);
            }
            if cards.is_empty() {
                sleep(PAUSE).await;
                continue;
            }
            let outages = &self.rig.busy_tap.outages;
            let mut after_approval = None;
            match outage.take() {
                Some((Moment::BeforeApproval, outage)) => _ = outages.begin(outage),
                Some((Moment::AfterApproval, outage)) => after_approval = Some(outage),
                Some((Moment::AtRows(marks), outage)) => outages.begin_at(marks, outage),
                None => {}
            }
            let decisions = cards.into_iter().map(|(ask, card)| {
                let client = client.fork();
                let outage = after_approval.take();
                async move {
                    self.decide(client, ask, card).await?;
                    if let Some(outage) = outage {
                        outages.begin(outage);
                    }
                    anyhow::Ok(())
                }
            });
            try_join_all(decisions).await?;
        }
        Ok(())
    }

    /// Each is answered once its run waits, so that the first cards are all open at once.
    fn requests(&self) -> Vec<(String, Value)> {
        let agent = self.case.kind.agent();
        if self.case.is_one_turn {
            let message = json!({"agent": agent, "message": self.case.message()});
            return vec![("runs?wait=true".to_owned(), message)];
        }
        let path = |ask: &Ask| format!("agents/{agent}/tools/{}?wait=true", ask.verb);
        self.case.asks.iter().map(|ask| (path(ask), ask.arguments.clone())).collect()
    }

    async fn start(
        &self,
        mut client: Client<'_>,
        first_ask: usize,
        path: String,
        body: Value,
    ) -> Result<Started> {
        let (exchange, run) = timed(&mut client, &path, body).await?;
        self.note(first_ask, |ask| ask.asked = Some(exchange));
        Ok(Started { run: id(&run?).to_owned(), first_ask })
    }

    /// Gives those that have not ended.
    async fn follow(&self, client: &mut Client<'_>, runs: Vec<Started>) -> Result<Vec<Started>> {
        let mut under_way = Vec::new();
        for started in runs {
            let run = client.get(&format!("runs/{}", started.run)).await?;
            let calls = run["calls"].as_array().into_iter().flatten();
            for (ask, call) in (started.first_ask..).zip(calls) {
                let ids = (started.run.parse()?, id(call).parse()?);
                self.note(ask, |ask| {
                    ask.call = Some(ids);
                    ask.was_seen_waiting_out_an_outage |= !run["outage"].is_null();
                });
            }
            under_way.extend(is_under_way(&run).then_some(started));
        }
        Ok(under_way)
    }

    /// Gives an approval of the inbox with its ask.
    fn read(&self, approval: &Value, seen: Timestamp) -> Result<Option<(usize, Card)>> {
        let call = from_value(approval["call"].clone())?;
        let approvers: Approvers = from_value(approval["approvers"].clone())?;
        let mut concerns = approval["card"]["concerns"].as_array().into_iter().flatten();
        let card = Card {
            id: id(approval).parse()?,
            seen,
            warns_of_a_duplicate: concerns
                .any(|it| WARNINGS.iter().any(|w| it["kind"]["type"] == *w)),
            admits_the_requester: approvers.admits(self.case.requester),
        };
        let all = self.rig.cases.all();
        let mut asks = all[self.case.number].asks.iter();
        Ok(asks.position(|ask| ask.call.is_some_and(|(_, it)| it == call)).map(|ask| (ask, card)))
    }

    async fn decide(&self, mut client: Client<'_>, ask: usize, card: Card) -> Result<()> {
        let approves = match card {
            Card { warns_of_a_duplicate: true, .. } => client.random.u8(..3) == 0,
            Card { admits_the_requester: false, .. } => client.random.u8(..4) > 0,
            _ => true,
        };
        if !card.admits_the_requester {
            client.user = SECOND_PERSON;
        }
        sleep(self.case.spread * client.random.u32(..=10) / 10).await;
        let Err(refusal) = self.send(&mut client, ask, card, approves).await? else {
            return Ok(());
        };
        let code = refusal.problem["code"].as_str().unwrap_or_default();
        self.note(ask, |ask| ask.refusals.push(code.to_owned()));
        if !matches!(code, "already-decided" | "conflict" | "still-under-way") {
            // The card is still open, and is of no use: its record has changed, say.
            client.user = self.case.requester;
            self.send(&mut client, ask, card, false).await??;
        }
        Ok(())
    }

    async fn send(
        &self,
        client: &mut Client<'_>,
        ask: usize,
        card: Card,
        approves: bool,
    ) -> Result<Result<(), Refusal>> {
        let body = json!({"decision": if approves { "approve" } else { "reject" }});
        let (exchange, run) = timed(client, &format!("approvals/{}", card.id), body).await?;
        let decision = Decision { card, by: client.user, approves, exchange };
        Ok(run.map(|_| self.note(ask, |ask| ask.decisions.push(decision))))
    }

    fn note(&self, ask: usize, write: impl FnOnce(&mut Ask)) {
        write(&mut self.rig.cases.all()[self.case.number].asks[ask]);
    }
}

async fn timed(
    client: &mut Client<'_>,
    path: &str,
    body: Value,
) -> Result<(Exchange, Result<Value, Refusal>)> {
    let sent = Timestamp::now();
    let answer = client.try_post(path, body).await?;
    Ok((Exchange { sent, answered: Timestamp::now(), node: answer.node }, answer.body))
}
