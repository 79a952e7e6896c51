//! The gate's refusals, each in words for the model and, where it can be, for a person.

use countersign_journal::{CallStatus, Layer, Verdict};
use countersign_table::{Worded, path_words};

use crate::Question;

const REJECTED: &str = "A person already rejected this change.";

/// Why the gate gave no permit. It displays as what the model is told.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("Denied ({layer}): {reason}")]
    Denied { layer: Layer, reason: Worded },
    #[error("{0}")]
    Invalid(String),
    /// One field's value cannot be sent.
    #[error("{told}")]
    InvalidValue {
        /// As an approver edits it, such as `salesQuoteLines.2.quantity`.
        path: String,
        /// What is wrong, for a person, to follow the field's name.
        problem: String,
        told: String,
    },
    /// The key names no record that the tool can reach.
    #[error("{0}")]
    Absent(String),
    /// The ERP could not be asked, and trying again will not help.
    #[error("{0}")]
    Unavailable(String),
    /// The ERP is out of reach or out of order, which may pass.
    #[error("{0}")]
    Outage(String),
    /// What would be sent now is not what was approved.
    #[error("{0}")]
    Conflict(Worded),
    /// There is no way to take the write back.
    #[error("{0}")]
    Irreversible(Worded),
    #[error("{REJECTED} Do not offer it again.")]
    Rejected,
    #[error("The gate needs facts that it was not given.")]
    Need(Vec<Question>),
}

impl Stop {
    pub(crate) fn denied(layer: Layer, reason: impl Into<Worded>) -> Self {
        Self::Denied { layer, reason: reason.into() }
    }

    pub(crate) fn invalid_value(path: String, problem: impl Into<String>, told: String) -> Self {
        Self::InvalidValue { path, problem: problem.into(), told }
    }

    pub(crate) fn mandatory(path: String, field: &str) -> Self {
        let told = format!("{field} is mandatory: give it a value.");
        Self::invalid_value(path, "it must have a value.", told)
    }

    /// `None` where it only tells the model how to repair its call.
    pub fn for_people(&self) -> Option<String> {
        match self {
            Self::Denied { reason, .. } | Self::Conflict(reason) | Self::Irreversible(reason) => {
                Some(reason.for_people.clone())
            }
            Self::InvalidValue { path, problem, .. } => {
                Some(format!("{}: {problem}", path_words(path)))
            }
            Self::Unavailable(cause) | Self::Outage(cause) => Some(cause.clone()),
            Self::Rejected => Some(REJECTED.to_owned()),
            Self::Invalid(_) | Self::Absent(_) | Self::Need(_) => None,
        }
    }

    pub fn status(&self) -> CallStatus {
        match self {
            Self::Denied { .. } => CallStatus::Denied,
            Self::Invalid(_)
            | Self::InvalidValue { .. }
            | Self::Absent(_)
            | Self::Irreversible(_) => CallStatus::Invalid,
            Self::Unavailable(_) | Self::Outage(_) | Self::Need(_) => CallStatus::Failed,
            Self::Conflict(_) => CallStatus::Conflict,
            Self::Rejected => CallStatus::Rejected,
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Denied { layer, .. } => Some(Verdict::Denied(*layer)),
            _ => None,
        }
    }

    /// Says which row or line is meant.
    pub(crate) fn at(mut self, list: &str, number: usize) -> Self {
        let told = match &mut self {
            Self::Denied { reason, .. } => {
                reason.for_people.insert_str(0, &format!("{} {number}: ", path_words(list)));
                &mut reason.for_model
            }
            Self::InvalidValue { told, .. } | Self::Invalid(told) | Self::Absent(told) => told,
            _ => return self,
        };
        told.insert_str(0, &format!("{list} {number}: "));
        self
    }
}

impl From<countersign_odata::FilterError> for Stop {
    fn from(error: countersign_odata::FilterError) -> Self {
        Self::Invalid(error.to_string())
    }
}
