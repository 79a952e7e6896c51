//! What a call comes to.

use countersign_journal::{
    Briefing, CallId, CallResult, CallStatus, Card, Change, Consequence, File, Layer, Operation,
    Preview, Undo, Use, Verdict,
};
use countersign_policy::{Gate, Stop};
use countersign_table::{Table, Worded};

use crate::{Error, Opening};

/// A call's success. Make one from text: `Ok("Done.".into())`.
#[derive(Debug)]
pub struct Effect(pub(crate) EffectKind);

#[derive(Debug)]
pub(crate) enum EffectKind {
    Output(Output),
    Request(Box<Request>),
    /// `seconds` is how long to wait for the sub-agent, and 0 not at all.
    Delegate {
        agent: String,
        task: String,
        seconds: u32,
    },
    /// The next agent's run is to be started, which completes this one.
    HandOff(Box<Opening>),
    /// For the driver to take through the gate and onto the journal.
    Write {
        changes: Vec<Change>,
        reason: Option<String>,
        /// The rights used in working the changes out.
        uses: Vec<Use>,
        /// Why the query that worked them out is probably wrong.
        warnings: Vec<String>,
        undo: Option<Undo>,
        /// Where the agent has several.
        company: Option<String>,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Output {
    pub text: String,
    pub table: Option<Table>,
    pub files: Vec<File>,
    /// For a person. What the model should know of them is in `text`.
    pub notes: Vec<String>,
    pub unsupported: Vec<String>,
    pub uses: Vec<Use>,
    pub briefed: Vec<Briefing>,
    pub pictures: Vec<File>,
    pub consequence: Option<Consequence>,
    /// It holds text from outside.
    pub untrusted: bool,
}

/// A question or a sign-off.
#[derive(Debug, Default)]
pub(crate) struct Request {
    pub card: Card,
    /// The one that it signs off. Without approvers there, it goes to whoever may answer the run.
    pub state: Option<countersign_config::State>,
    /// What a sign-off covers.
    pub files: Vec<File>,
}

impl Effect {
    /// Text that anyone may have written, such as a web page or an e-mail. After it, the
    /// conversation's changes need a person.
    pub fn from_outside(text: impl Into<String>) -> Self {
        Output { text: text.into(), untrusted: true, ..Output::default() }.into()
    }

    /// Changes for Business Central. They pass the gate as the agent's own would, and wait for a
    /// person where its rules say so. Several are one card, so they share a tool and an operation.
    pub fn propose(changes: Vec<Change>, reason: Option<String>) -> Result<Self, Failure> {
        Self::write_rows(changes, reason, Vec::new(), Vec::new())
    }

    pub(crate) fn write_rows(
        changes: Vec<Change>,
        reason: Option<String>,
        uses: Vec<Use>,
        warnings: Vec<String>,
    ) -> Result<Self, Failure> {
        let Some(first) = changes.first() else {
            let said = ["There are no rows, so nothing was written.".to_owned()];
            return Err(Failure::invalid([&said[..], &warnings].concat().join(" ")));
        };
        for (change, row) in changes.iter().zip(1..) {
            if let Some(flaw) = flaw(change, first) {
                return Err(Failure::invalid(format!("Row {row}: {flaw}.")));
            }
        }
        Ok(Self(EffectKind::Write { changes, reason, uses, warnings, undo: None, company: None }))
    }

    /// With the shorthand of any journal lines turned into their fields.
    pub(super) fn spelled_out(mut self, gate: Gate<'_>) -> Result<Self, Failure> {
        if let EffectKind::Write { changes, .. } = &mut self.0 {
            *changes = gate.spell_out(std::mem::take(changes))?;
        }
        Ok(self)
    }

    /// A result that changes the run's course.
    pub(crate) fn concluding(text: String, consequence: Consequence) -> Self {
        Output { text, consequence: Some(consequence), ..Output::default() }.into()
    }

    pub(crate) fn write(change: Change, reason: Option<String>) -> Self {
        Self(EffectKind::Write {
            changes: vec![change],
            reason,
            uses: Vec::new(),
            warnings: Vec::new(),
            undo: None,
            company: None,
        })
    }
}

/// What keeps `change` from being a row of the write that begins with `first`.
fn flaw(change: &Change, first: &Change) -> Option<&'static str> {
    let creates = change.operation == Operation::Create;
    let flaws = [
        (
            (&change.tool, &change.operation, &change.parent)
                != (&first.tool, &first.operation, &first.parent),
            "all rows have the same tool, operation and parent",
        ),
        (change.undoes.is_some(), "only the verb `undo` takes a write back"),
        (
            change.reverses.is_some() || change.is_one_sided,
            "lines are linked only by `debit`, `credit` and `reverseOn` among their values",
        ),
        (creates && change.key.is_some(), "a new record takes no `key`"),
        (!creates && !change.children.is_empty(), "only a new record takes `children`"),
        (!creates && !change.attachments.is_empty(), "only a new record takes `attachments`"),
        (
            change.operation == Operation::Delete && !change.values.is_empty(),
            "a deletion takes only `key`",
        ),
    ];
    flaws.into_iter().find_map(|(applies, flaw)| applies.then_some(flaw))
}

impl From<Output> for Effect {
    fn from(output: Output) -> Self {
        Self(EffectKind::Output(output))
    }
}

impl From<Request> for Effect {
    fn from(request: Request) -> Self {
        Self(EffectKind::Request(Box::new(request)))
    }
}

impl From<String> for Effect {
    fn from(text: String) -> Self {
        Output { text, ..Output::default() }.into()
    }
}

impl From<&str> for Effect {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Output {
    pub fn into_result(self, call: CallId) -> CallResult {
        let Self {
            text,
            table,
            files,
            notes,
            unsupported,
            uses,
            briefed,
            pictures,
            consequence,
            untrusted,
        } = self;
        let table = table.as_ref().map(Preview::from);
        let result = CallResult::new(call, CallStatus::Ok, text);
        CallResult {
            table,
            files,
            notes,
            unsupported,
            uses,
            briefed,
            pictures,
            consequence,
            untrusted,
            verdict: Some(Verdict::Allowed),
            ..result
        }
    }
}

/// A call's failure, in words that tell the model what to do about it.
#[derive(Debug)]
pub struct Failure(pub(super) Box<CallResult>);

impl Failure {
    /// The call was right, but could not be carried out.
    pub fn new(text: impl Into<String>) -> Self {
        Self::of(CallStatus::Failed, text)
    }

    /// The call was wrong, and the model can repair it.
    pub fn invalid(text: impl Into<String>) -> Self {
        Self::of(CallStatus::Invalid, text)
    }

    pub(crate) fn denied(layer: Layer, reason: impl Into<Worded>) -> Self {
        Stop::Denied { layer, reason: reason.into() }.into()
    }

    fn of(status: CallStatus, text: impl Into<String>) -> Self {
        Self(Box::new(CallResult::new(CallId(uuid::Uuid::nil()), status, text)))
    }

    pub(crate) fn with(mut self, amend: impl FnOnce(&mut CallResult)) -> Self {
        amend(&mut self.0);
        self
    }

    pub(crate) fn into_result(self, call: CallId) -> CallResult {
        CallResult { call, ..*self.0 }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::of(stop.status(), stop.to_string()).with(|result| {
            result.verdict = stop.verdict();
            result.reason = stop.for_people();
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::NoHandoff(_) | Error::UnreadableFile(_) => Self::invalid(error.to_string()),
            other => Self::new(other.to_string()),
        }
    }
}
