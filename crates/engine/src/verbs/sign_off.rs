//! A person's sign-off on a call that is no write to the ERP.

use countersign_config::State;
use countersign_journal::{ApprovalState, Call, Card, CardTable, Ruling, Subject};
use countersign_odata::wire::scalar;
use countersign_policy::Stop;
use countersign_table::{Column, Kind, Table};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Context, Effect, Failure, Request};
use crate::prior_work;

/// Each gives the request on which the call must wait, or none once a person has signed.
/// `is_same` says whether the arguments of an earlier call of the verb asked for the same thing.
impl Context<'_> {
    /// For the work so far, and so for the conversation's files as they are now.
    pub(super) fn sign_off_work<A: DeserializeOwned>(
        &self,
        title: String,
        reason: Option<&str>,
        state: Option<&State>,
        is_same: impl Fn(A) -> bool,
    ) -> Result<Option<Effect>, Failure> {
        self.sign_off(
            Request {
                card: Card { title, reason: reason.map(str::to_owned), ..Card::default() },
                state: state.cloned(),
                files: self.files_by_name().into_values().cloned().collect(),
            },
            is_same,
        )
    }

    /// For a call that needs a person only once the conversation holds text from outside.
    pub(super) async fn sign_off_if_misled<A: DeserializeOwned>(
        &self,
        card: Card,
        is_same: impl Fn(A) -> bool,
    ) -> Result<Option<Effect>, Failure> {
        let prior = prior_work(self.runs, self.run, self.agent).await?;
        let Some(concern) = prior.outside_text(None) else { return Ok(None) };
        self.sign_off(
            Request { card: Card { concerns: vec![concern], ..card }, ..Request::default() },
            is_same,
        )
    }

    fn sign_off<A: DeserializeOwned>(
        &self,
        mut request: Request,
        is_same: impl Fn(A) -> bool,
    ) -> Result<Option<Effect>, Failure> {
        request.card.subject = Subject::Checkpoint;
        let Request { card, state, files } = &request;
        let signature = self
            .run
            .call(self.call)
            .and_then(|it| it.approvals.last()?.ruling.as_ref()?.signature());
        let approvers = state.as_ref().map_or(&[][..], |it| &it.approvers);
        // Who may sign can have changed since.
        let is_named =
            |user: &str| approvers.is_empty() || self.agent.policy.config.lists(approvers, user);
        if signature.is_some_and(|it| is_named(it.authority())) {
            return Ok(None);
        }
        let was_rejected = |ApprovalState { approval, ruling, .. }: &ApprovalState| {
            matches!(ruling, Some(Ruling::Rejected { .. }))
                && approval.card.tables == card.tables
                && approval.proposal.files == *files
        };
        let verb =
            self.run.calls().find(|(call, _)| call.id == self.call).map(|(call, _)| &call.verb);
        let mut alike = self.run.calls().filter(|(call, _)| {
            Some(&call.verb) == verb && super::arguments::parse(&call.arguments).is_ok_and(&is_same)
        });
        if alike.any(|(_, call)| call.approvals.iter().any(was_rejected)) {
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
