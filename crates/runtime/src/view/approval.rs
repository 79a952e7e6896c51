//! A request to a person, open or decided.

use std::fmt;

use countersign_config::Config;
use countersign_journal::{
    ApprovalId, ApprovalState, Approvers, CallId, CallStatus, Card, Concern, ConcernKind, Ruling,
    Run, RunId, Signature, Subject, Values,
};
use countersign_policy::{Deciders, Policy};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::links;
use super::{ChangeView, FileView};
use crate::approvals::deciders;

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
    /// While it is open, as the rules stand now: with the members of groups, and with stand-ins.
    pub approvers: Approvers,
    /// Who may decide it now.
    pub deciders: Vec<DeciderView>,
    /// Those of them who may only read the record, and so cannot edit it.
    pub readers: Vec<String>,
    /// Whether they can forward it.
    pub can_be_forwarded: bool,
    /// Why nobody could approve it.
    pub obstacle: Option<String>,
    /// It has waited for half its time, and is open to its approvers' substitutes and approvers too.
    pub is_escalated: bool,
    /// What people have done about its call so far, on this card and on earlier ones.
    pub history: Vec<RequestStep>,
    /// Of its call.
    pub outcome: CallStatus,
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct DeciderView {
    pub user: String,
    /// Whom they stand in for.
    pub on_behalf_of: Option<String>,
}

impl From<&Signature> for DeciderView {
    fn from(signature: &Signature) -> Self {
        Self {
            user: signature.user().to_owned(),
            on_behalf_of: signature.on_behalf_of().map(str::to_owned),
        }
    }
}

/// An approval, or a forwarding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RequestStep {
    #[serde(flatten)]
    pub by: DeciderView,
    pub forwarded_to: Option<String>,
    pub edits: Values,
    pub comment: Option<String>,
}

impl RequestStep {
    fn all_of(state: &ApprovalState) -> impl Iterator<Item = Self> {
        let forwardings = state.forwardings.iter().map(|it| Self {
            by: (&it.by).into(),
            forwarded_to: Some(it.to.clone()),
            edits: Values::new(),
            comment: it.comment.clone(),
        });
        forwardings.chain(state.ruling.as_ref().and_then(|ruling| {
            let Ruling::Approved { edits, comment, .. } = ruling.clone() else { return None };
            Some(Self { by: (&ruling.signature()?).into(), forwarded_to: None, edits, comment })
        }))
    }
}

/// Whoever is named stays listed where nobody can decide, since an empty list means anyone.
fn approvers_now(config: &Config, Deciders { people, asked, .. }: &Deciders) -> Approvers {
    let mut users = config.members(&asked.users);
    users.retain(|it| config.active_user(it).is_some());
    users.extend(people.iter().map(Signature::user).filter(|_| !asked.users.is_empty()));
    match users.is_empty() {
        true => asked.clone(),
        false => Approvers {
            users: users.into_iter().map(str::to_owned).collect(),
            except: asked.except.clone(),
        },
    }
}

impl ApprovalView {
    pub fn decider(&self, user: &str) -> Option<&DeciderView> {
        self.deciders.iter().find(|it| it.user == user)
    }

    /// A change with no warning, no value to enter and nobody's edit or comment.
    pub fn is_clean(&self) -> bool {
        let asks = |it: &Concern| matches!(it.kind, ConcernKind::AskedValue { .. });
        self.card.subject == Subject::Write
            && self.obstacle.is_none()
            && self.card.warnings().next().is_none()
            && !self.card.concerns.iter().any(asks)
            && self.history.iter().all(|it| it.edits.is_empty() && it.comment.is_none())
    }

    pub(crate) fn new(policy: &Policy, run: &Run, state: &ApprovalState, now: Timestamp) -> Self {
        let (config, approval) = (&policy.config, &state.approval);
        let open = state.ruling.is_none().then(|| deciders(policy, run, state, now));
        let call = run.call(approval.proposal.call);
        let cards = call.into_iter().flat_map(|call| &call.approvals);
        let earlier = cards.take_while(|it| it.approval.id != approval.id);
        let status = ApprovalStatus::of(state.ruling.as_ref());
        let (edits, rejection) = match &state.ruling {
            Some(Ruling::Approved { edits, .. }) => (edits.clone(), None),
            Some(Ruling::Rejected { reason, .. }) => (Values::new(), reason.clone()),
            _ => Default::default(),
        };
        let number = approval.card.document.as_deref();
        let record = links::Shown::on_card(&approval.card, number);
        let writes = call.into_iter().flat_map(|call| &call.writes);
        Self {
            id: approval.id,
            call: approval.proposal.call,
            run: run.id,
            agent: run.context.agent.clone(),
            requester: state.requester.clone(),
            approvers: open
                .as_ref()
                .map_or_else(|| approval.approvers.clone(), |it| approvers_now(config, it)),
            deciders: open.iter().flat_map(|it| &it.people).map(DeciderView::from).collect(),
            readers: open.as_ref().map(|it| it.readers.clone()).unwrap_or_default(),
            can_be_forwarded: open.as_ref().is_some_and(|it| it.takes_stand_ins),
            is_escalated: open.as_ref().is_some_and(|it| it.is_escalated),
            obstacle: open.and_then(|it| it.obstacle),
            history: earlier.chain([state]).flat_map(RequestStep::all_of).collect(),
            outcome: call.map_or(CallStatus::Pending, |it| it.status()),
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
