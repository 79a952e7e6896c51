//! What a follower of a run is told.

use countersign_engine::LiveUpdate;
use countersign_journal::{ApprovalId, CallId, Event, Illegal, Preview, Run, RunEntry};
use schemars::JsonSchema;
use serde::Serialize;

use super::{ApprovalView, CallView, OutageView, Presenter, RunView};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "programs match on it, and none are kept in bulk")]
pub enum Update {
    /// More of the turn that is being written. It is not stored, and the turn repeats it whole.
    Text {
        text: String,
    },
    /// Rows read or written so far by a long call. It is not stored.
    Progress {
        call: CallId,
        rows: u64,
    },
    Started {
        message: Option<String>,
    },
    /// A reply of the model, with the calls that it makes.
    Turn {
        model: String,
        text: String,
        calls: Vec<CallView>,
    },
    /// The last turn's answer went back to the model, and is not to be shown.
    Doubted {
        /// What nothing backs.
        unsupported: Vec<String>,
        /// It was a tool call, written out as text.
        is_call_as_text: bool,
    },
    Approval {
        approval: Box<ApprovalView>,
    },
    Decided {
        approval: Box<ApprovalView>,
    },
    /// A write could not be sent, and will be tried again.
    Outage {
        outage: OutageView,
    },
    Result {
        call: CallView,
    },
    /// Its calls come without their tables, which their results have given.
    Ended {
        run: Box<RunView>,
    },
}

impl From<LiveUpdate> for Update {
    fn from(update: LiveUpdate) -> Self {
        match update {
            LiveUpdate::Text(text) => Self::Text { text },
            LiveUpdate::Progress { call, rows } => Self::Progress { call, rows },
        }
    }
}

impl Update {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Text { .. } => "text",
            Self::Progress { .. } => "progress",
            Self::Started { .. } => "started",
            Self::Turn { .. } => "turn",
            Self::Doubted { .. } => "doubted",
            Self::Approval { .. } => "approval",
            Self::Decided { .. } => "decided",
            Self::Outage { .. } => "outage",
            Self::Result { .. } => "result",
            Self::Ended { .. } => "ended",
        }
    }

    /// Applies an entry, and says what a follower is shown of it. A table is passed on and not kept.
    pub(crate) fn apply(
        Presenter { policy, verbs, now }: Presenter<'_>,
        run: &mut Run,
        mut entry: RunEntry,
    ) -> Result<Option<Self>, Illegal> {
        enum Subject {
            Turn,
            Doubt(Vec<String>, bool),
            Outage,
            Approval(ApprovalId),
            Call(CallId, Option<Preview>),
        }
        let subject = match &mut entry.event {
            Event::Turn(_) => Some(Subject::Turn),
            Event::Doubted(doubt) => {
                Some(Subject::Doubt(doubt.unsupported.clone(), doubt.is_call_as_text))
            }
            Event::Requested(approval) => Some(Subject::Approval(approval.id)),
            Event::Decided(decision) => Some(Subject::Approval(decision.approval)),
            Event::Postponed(_) => Some(Subject::Outage),
            Event::Result(result) => Some(Subject::Call(result.call, result.table.take())),
            _ => None,
        };
        run.apply(entry)?;
        let view = |(call, state)| CallView::new(verbs, call, state);
        Ok(subject.and_then(|subject| match subject {
            Subject::Turn => run.rounds.last().map(|round| Self::Turn {
                model: round.turn.model.clone(),
                text: round.turn.text.clone(),
                calls: round.iter().map(view).collect(),
            }),
            Subject::Doubt(unsupported, is_call_as_text) => {
                Some(Self::Doubted { unsupported, is_call_as_text })
            }
            Subject::Outage => OutageView::of(run).map(|outage| Self::Outage { outage }),
            Subject::Approval(id) => run.approval(id).map(|state| {
                let approval = Box::new(ApprovalView::new(policy, run, state, now));
                if state.ruling.is_none() {
                    Self::Approval { approval }
                } else {
                    Self::Decided { approval }
                }
            }),
            Subject::Call(id, table) => {
                let found = run.calls().find(|(call, _)| call.id == id);
                found.map(view).map(|call| Self::Result {
                    call: CallView { table: table.or(call.table), ..call },
                })
            }
        }))
    }
}
