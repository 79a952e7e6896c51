//! A person's sign-off on a call that is no write to the ERP.

use countersign_journal::{ApprovalState, Call, Card, CardTable, Ruling, Subject};
use countersign_odata::wire::scalar;
use countersign_policy::Stop;
use countersign_table::{Column, Kind, Table};
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{Context, Effect, Failure, Request};
use crate::prior_work;

/// Each gives the request on which the call must wait, or none once a person has signed.
impl Context<'_> {
    /// For the work so far, and so for the conversation's files as they are now.
    pub(super) fn sign_off_work(
        &self,
        title: String,
        reason: Option<&str>,
        approvers: &[String],
    ) -> Result<Option<Effect>, Failure> {
        let files = self.files_by_name();
        let notes = files.keys().map(|name| format!("File: {name}")).collect();
        self.sign_off(Request {
            card: Card { title, reason: reason.map(str::to_owned), notes, ..Card::default() },
            approvers: approvers.to_vec(),
            files: files.into_values().cloned().collect(),
        })
    }

    /// For a call that needs a person only once the conversation holds text from outside.
    pub(super) async fn sign_off_if_misled(&self, card: Card) -> Result<Option<Effect>, Failure> {
        let prior = prior_work(self.runs, self.run, self.agent).await?;
        let Some(concern) = prior.outside_text(None) else { return Ok(None) };
        self.sign_off(Request {
            card: Card { concerns: vec![concern], ..card },
            ..Request::default()
        })
    }

    fn sign_off(&self, mut request: Request) -> Result<Option<Effect>, Failure> {
        request.card.subject = Subject::Checkpoint;
        let Request { card, approvers, files } = &request;
        let signer = self.run.call(self.call).and_then(|it| it.approvals.last()?.approver());
        // Who may sign can have changed while the card was open.
        if signer.is_some_and(|by| approvers.is_empty() || approvers.iter().any(|it| it == by)) {
            return Ok(None);
        }
        let was_rejected = |ApprovalState { approval, ruling, .. }: &ApprovalState| {
            matches!(ruling, Some(Ruling::Rejected { .. }))
                && (&approval.card.title, &approval.card.tables) == (&card.title, &card.tables)
                && approval.proposal.files == *files
        };
        if self.run.calls().flat_map(|(_, call)| &call.approvals).any(was_rejected) {
            return Err(Stop::Rejected.into());
        }
        Ok(Some(request.into()))
    }
}

/// What a program's own tool would be given, for its card.
pub(super) fn arguments(call: &Call) -> Result<CardTable, Failure> {
    let mut given: IndexMap<String, Box<RawValue>> = super::arguments::parse(&call.arguments)?;
    given.sort_keys();
    let row = |(name, raw): (String, Box<RawValue>)| {
        vec![name.into(), scalar(&raw).as_deref().unwrap_or(raw.get()).into()]
    };
    let column = |name: &str| Column { name: name.to_owned(), kind: Kind::Text };
    let table = Table {
        columns: vec![column("argument"), column("value")],
        rows: given.into_iter().map(row).collect(),
        truncated: false,
    };
    Ok(CardTable { title: "Arguments".to_owned(), table })
}
