//! A request for a person's decision, the card that they see, and what they decide.

use std::fmt;

use countersign_table::{Kind, Table};
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ApprovalId, CallId, Change, File, Plan, Use, Values, is_default};

/// The changes of one call and all that people have added to them. The gate needs nothing else
/// of the past to judge them again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub call: CallId,
    /// One, or the frozen rows of a bulk write.
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// What a sign-off covers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// The rights used in working the changes out, as by a query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read: Vec<Use>,
    /// How many rows were left out because an earlier attempt at the workload had sent them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeated: usize,
    /// When it was first made. Dates that default to today are fixed from this.
    pub made: Timestamp,
    /// What people typed, by path: `quantity`, `salesQuoteLines.2.quantity` or `rows.7.amount`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entered: Values,
    /// Those who edited it, who count as requesters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub editors: Vec<String>,
    /// Those who approved it as it now stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub signatures: Vec<String>,
    /// Keys of the concerns on the cards that they approved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accepted: Vec<String>,
}

impl Proposal {
    pub fn new(
        call: CallId,
        changes: Vec<Change>,
        reason: Option<String>,
        made: Timestamp,
    ) -> Self {
        Self {
            call,
            changes,
            reason,
            made,
            files: Vec::new(),
            read: Vec::new(),
            repeated: 0,
            entered: Values::new(),
            editors: Vec::new(),
            signatures: Vec::new(),
            accepted: Vec::new(),
        }
    }

    pub fn date(&self, zone: &jiff::tz::TimeZone) -> Date {
        zone.to_datetime(self.made).date()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub proposal: Proposal,
    /// One per change.
    pub plans: Vec<Plan>,
    pub card: Card,
    pub approvers: Approvers,
    /// It was put to whoever may answer the run, not to those whom a rule or a state names.
    pub is_for_responders: bool,
    pub expires: Timestamp,
}

impl Approval {
    /// The proposal as it stands once `by` has approved it with `edits`. An edit voids earlier
    /// signatures, since they were given to other values.
    pub fn signed(&self, by: &str, edits: &Values) -> Proposal {
        let mut proposal = self.proposal.clone();
        if !edits.is_empty() {
            proposal.entered.extend(edits.clone());
            proposal.editors.push(by.to_owned());
            proposal.signatures.clear();
        }
        proposal.signatures.push(by.to_owned());
        proposal.accepted.extend(self.card.concerns.iter().map(|concern| concern.key.clone()));
        proposal
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approvers {
    /// Empty is anyone who has the right to make the change.
    pub users: Vec<String>,
    /// Requesters, where a rule demands a second person.
    pub except: Vec<String>,
}

impl Approvers {
    pub fn admits(&self, user: &str) -> bool {
        let names = |users: &[String]| users.iter().any(|name| name == user);
        (self.users.is_empty() || names(&self.users)) && !names(&self.except)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    #[default]
    Write,
    /// The agent asks. Approving with the value `answer` answers it.
    Question,
    /// A sign-off, before the agent changes state, hands its work on, or does what is no write to
    /// the ERP.
    Checkpoint,
}

/// What a person sees before deciding.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    pub subject: Subject,
    pub title: String,
    /// Suggested answers to a question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub choices: Vec<String>,
    pub company: String,
    /// The number of the record, or of its header, where it has one that is not hidden.
    #[serde(default, skip_serializing_if = "is_default")]
    pub document: Option<String>,
    /// The agent's own words.
    pub reason: Option<String>,
    /// Why confirmation is needed.
    pub concerns: Vec<Concern>,
    pub fields: Vec<CardField>,
    /// Lines, or the rows of a bulk write.
    pub tables: Vec<CardTable>,
    pub totals: Vec<Total>,
    /// Of the customers, vendors, items and accounts that it gives by number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: Vec<CardName>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CardName {
    /// Of the record or of a line.
    pub field: String,
    pub number: String,
    pub name: String,
}

impl fmt::Display for CardName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.field, self.number, self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Concern {
    /// The same for the same cause, whatever figures the text gives.
    pub key: String,
    /// An MCP client's model is told it, so it holds nothing that a tool hides.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CardField {
    /// Also the name under which to edit it.
    pub name: String,
    pub kind: Kind,
    /// As it is now; absent on a create.
    pub old: Option<String>,
    /// As it will be sent; absent where nothing is sent.
    pub new: Option<String>,
    /// The approver must enter or confirm it.
    pub asked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CardTable {
    pub title: String,
    pub table: Table,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    pub label: String,
    /// The column of a bulk write that it adds up. Absent for what the documents come to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<String>,
    /// Absent when it cannot be known before BC has the record.
    #[schemars(with = "Option<String>")]
    pub amount: Option<Decimal>,
    /// BC has yet to price a line.
    pub estimated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub approval: ApprovalId,
    pub ruling: Ruling,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Approved {
        by: String,
        #[serde(default, skip_serializing_if = "is_default")]
        edits: Values,
        /// The plans with the edits in them; empty when there were none.
        #[serde(default, skip_serializing_if = "is_default")]
        plans: Vec<Plan>,
    },
    Rejected {
        by: String,
        reason: Option<String>,
    },
    Expired,
    /// The run was interrupted or stopped.
    Withdrawn,
}

impl Ruling {
    /// The person who decided, if one did.
    pub fn by(&self) -> Option<&str> {
        match self {
            Self::Approved { by, .. } | Self::Rejected { by, .. } => Some(by),
            Self::Expired | Self::Withdrawn => None,
        }
    }
}
