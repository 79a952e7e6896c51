//! A request to a person, open or decided.

use std::fmt;

use countersign_config::Config;
use countersign_journal::{
    ApprovalId, ApprovalState, Approvers, CallId, Card, Ruling, Run, RunId, Values,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::links;
use super::{ChangeView, FileView};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalStatus {
    Open,
    Approved,
    Rejected,
    Expired,
    Withdrawn,
}

impl ApprovalStatus {
    fn of(ruling: Option<&Ruling>) -> Self {
        match ruling {
            None => Self::Open,
            Some(Ruling::Approved { .. }) => Self::Approved,
            Some(Ruling::Rejected { .. }) => Self::Rejected,
            Some(Ruling::Expired) => Self::Expired,
            Some(Ruling::Withdrawn) => Self::Withdrawn,
        }
    }
}

impl fmt::Display for ApprovalStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ApprovalView {
    pub id: ApprovalId,
    pub call: CallId,
    pub run: RunId,
    pub agent: String,
    pub requester: String,
    pub status: ApprovalStatus,
    pub decided_by: Option<String>,
    /// What the approver changed or answered.
    pub edits: Values,
    /// The reason given for rejecting it.
    pub rejection: Option<String>,
    #[schemars(with = "String")]
    pub requested: Timestamp,
    pub approvers: Approvers,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    pub card: Card,
    /// To the record in BC's web client, where that is known.
    pub link: Option<String>,
    /// What would be attached, or is to be signed off.
    pub files: Vec<FileView>,
    /// What came of it.
    pub changes: Vec<ChangeView>,
}

impl ApprovalView {
    pub(crate) fn new(config: &Config, run: &Run, state: &ApprovalState) -> Self {
        let approval = &state.approval;
        let status = ApprovalStatus::of(state.ruling.as_ref());
        let (edits, rejection) = match &state.ruling {
            Some(Ruling::Approved { edits, .. }) => (edits.clone(), None),
            Some(Ruling::Rejected { reason, .. }) => (Values::new(), reason.clone()),
            _ => Default::default(),
        };
        let number = approval.card.document.as_deref();
        let record = links::Shown::on_card(&approval.card, number);
        let writes = run.call(approval.proposal.call).into_iter().flat_map(|call| &call.writes);
        Self {
            id: approval.id,
            call: approval.proposal.call,
            run: run.id,
            agent: run.context.agent.clone(),
            requester: state.requester.clone(),
            approvers: approval.approvers.clone(),
            expires: approval.expires,
            requested: state.requested,
            edits,
            rejection,
            card: approval.card.clone(),
            files: approval
                .plans
                .iter()
                .flat_map(|plan| &plan.attachments)
                .chain(&approval.proposal.files)
                .map(|it| FileView::new(it, Some(run.id)))
                .collect(),
            link: approval.plans.first().and_then(|plan| match status {
                ApprovalStatus::Approved => links::after(config, plan, record),
                _ => links::before(config, plan, record),
            }),
            changes: writes.filter_map(|it| ChangeView::linked(config, it)).collect(),
            status,
            decided_by: state.ruling.as_ref().and_then(Ruling::by).map(str::to_owned),
        }
    }
}
