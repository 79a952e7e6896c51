//! A request for a person's decision, and what they decide.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    ApprovalId, CallId, Card, Change, Concern, ConcernKind, Edited, File, Plan, Undo, Use, Values,
    concern, is_default,
};

/// The changes of one call and all that people have added to them. The gate needs nothing else
/// of the past to judge them again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub call: CallId,
    /// One, or the frozen rows of a bulk write.
    pub changes: Vec<Change>,
    /// The name of the company that it is for, where its agent has several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub company: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// What a sign-off covers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// The rights used in working the changes out, as by a query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read: Vec<Use>,
    /// Why the query that worked the changes out is probably wrong.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// How many rows were left out because an earlier attempt at the workload had sent them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeated: usize,
    /// Present if its changes take an earlier call's back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undo: Option<Undo>,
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
    pub signatures: Vec<Signature>,
    /// The concerns on the cards that they approved.
    #[serde(default, skip_serializing_if = "is_default", with = "concern::keys")]
    pub accepted: Vec<ConcernKind>,
    /// The rows that its last card said were created within the last day.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known_repeats: Vec<usize>,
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
            warnings: Vec::new(),
            repeated: 0,
            undo: None,
            company: None,
            entered: Values::new(),
            editors: Vec::new(),
            signatures: Vec::new(),
            accepted: Vec::new(),
            known_repeats: Vec::new(),
        }
    }

    /// Drops the changes at these rising positions, which an earlier attempt has sent.
    pub fn leave_out(&mut self, rows: &[usize]) {
        self.repeated = rows.len();
        let mut numbers = 0..;
        self.changes.retain(|_| numbers.next().is_some_and(|it| rows.binary_search(&it).is_err()));
        for change in &mut self.changes {
            let moved = |row| rows.binary_search(&row).err().map(|dropped| row - dropped);
            change.reverses = change.reverses.and_then(moved);
        }
    }

    pub fn date(&self, zone: &jiff::tz::TimeZone) -> Date {
        zone.to_datetime(self.made).date()
    }

    /// Whether each of `concerns` was on a card that someone approved. Keys are compared, since a
    /// key is all that is stored of a kind.
    pub fn accepts(&self, concerns: &[Concern]) -> bool {
        let accepted: HashSet<String> = self.accepted.iter().map(ConcernKind::key).collect();
        // A rule is met by a signature, and its approvers may have changed since the card was made.
        let is_rule = |it: &Concern| matches!(it.kind, ConcernKind::ApprovalRule { .. });
        concerns.iter().all(|concern| is_rule(concern) || accepted.contains(&concern.key()))
    }

    /// Whether the person who accepted some repeated rows was told of each of `rows`. A card of
    /// release 0.1.0 named none, and stands for all.
    pub fn knows_repeats(&self, rows: &[usize]) -> bool {
        let known = &self.known_repeats;
        known.is_empty() || rows.iter().all(|row| known.binary_search(row).is_ok())
    }

    /// The users who answer for its signatures, in the order of signing.
    pub fn signers(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.signatures.iter().map(Signature::user)
    }
}

/// An approval that a proposal has been given. A person's own is stored as the bare name, so any
/// other kind must be stored as an object.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Signature {
    Person(String),
    /// By a substitute, or by someone to whom it was forwarded or escalated.
    StandIn {
        by: String,
        on_behalf_of: String,
    },
}

impl Signature {
    pub fn new(by: &str, on_behalf_of: Option<&str>) -> Self {
        match on_behalf_of {
            None => Self::Person(by.to_owned()),
            Some(other) => Self::StandIn { by: by.to_owned(), on_behalf_of: other.to_owned() },
        }
    }

    pub fn on_behalf_of(&self) -> Option<&str> {
        match self {
            Self::Person(_) => None,
            Self::StandIn { on_behalf_of, .. } => Some(on_behalf_of),
        }
    }

    /// The user whose authority it carries.
    pub fn authority(&self) -> &str {
        self.on_behalf_of().unwrap_or(self.user())
    }

    /// The user who answers for it.
    pub fn user(&self) -> &str {
        match self {
            Self::Person(user) | Self::StandIn { by: user, .. } => user,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub proposal: Proposal,
    /// One for each change from [`Self::first_row`] on.
    pub plans: Vec<Plan>,
    #[serde(serialize_with = "Card::store")]
    pub card: Card,
    /// As the rules stood when it was made. Who may decide is worked out when they do.
    pub approvers: Approvers,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stake: Option<Stake>,
    /// The agent's state that it signs off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<String>,
    /// It was put to whoever may answer the run, not to those whom a rule or a state names.
    pub is_for_responders: bool,
    pub expires: Timestamp,
}

impl Approval {
    /// The rows before this one were done when the card was made.
    pub fn first_row(&self) -> usize {
        self.proposal.changes.len().saturating_sub(self.plans.len())
    }

    /// The proposal as it stands once it has been approved with `edits`. An edit voids earlier
    /// signatures, since they were given to other values.
    pub fn signed(&self, signature: Signature, edits: &Values) -> Edited {
        let mut edited = Edited::new(&self.proposal, edits, self.first_row() == 0);
        let proposal = &mut edited.proposal;
        if !edits.is_empty() {
            proposal.editors.push(signature.user().to_owned());
            proposal.signatures.clear();
        }
        proposal.signatures.push(signature);
        proposal.accepted.extend(self.card.concerns.iter().map(|concern| concern.kind.clone()));
        edited
    }
}

/// What an approver's limit in Business Central is held to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stake {
    pub is_purchase: bool,
    /// Absent when it is not known.
    pub total: Option<Decimal>,
}

/// Someone who may decide a request passes it on. They may still decide it themselves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forwarding {
    pub approval: ApprovalId,
    pub by: Signature,
    pub to: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub comment: Option<String>,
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
        on_behalf_of: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        edits: Values,
        /// The plans with the edits in them; empty when there were none.
        #[serde(default, skip_serializing_if = "is_default")]
        plans: Vec<Plan>,
        /// The approver's own words, for the audit trail.
        #[serde(default, skip_serializing_if = "is_default")]
        comment: Option<String>,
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
    pub fn signature(&self) -> Option<Signature> {
        let Self::Approved { by, on_behalf_of, .. } = self else { return None };
        Some(Signature::new(by, on_behalf_of.as_deref()))
    }

    /// The person who decided, if one did.
    pub fn by(&self) -> Option<&str> {
        match self {
            Self::Approved { by, .. } | Self::Rejected { by, .. } => Some(by),
            Self::Expired | Self::Withdrawn => None,
        }
    }
}
