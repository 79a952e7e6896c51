//! What was asked for and who decided what, as the clerks noted it.

use std::time::Duration;

use countersign::journal::{ApprovalId, CallId, RunId};
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::Value;

use super::super::outage::{Outage, Symptom};

/// Starts the description of every line and payment.
const LABEL: &str = "busy-";
const POST: &str = ")/Microsoft.NAV.post";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Cards for one journal, each under the rule's limit, and together over it.
    Journal,
    /// Cards for lines of a small draft, each under the rule's limit, and the card that posts it.
    Invoice,
    /// Two cards for one bill, whose number is spelt in two ways.
    TwinBills,
    /// One bill three times at once, where creating is Allowed.
    TwinAllowedBills,
    /// Two drafts of one bill, each with the card that posts it.
    TwinPostings,
    /// Bills to create and to post, in which a negative line offsets a large amount.
    NegativeLines,
    /// Two bank statements that have payments in common.
    Statements,
    /// More payments than one batch can hold.
    LongStatement,
    /// One card, which only an outage bears on.
    Bill,
}

impl Kind {
    pub fn agent(self) -> &'static str {
        match self {
            Self::Statements | Self::LongStatement => "cashier",
            Self::TwinAllowedBills => "importer",
            _ => "bookkeeper",
        }
    }
}

/// The journal or vendor that was made for a case, and that no other touches.
#[derive(Clone)]
pub enum Subject {
    Journal { id: String },
    Payments { journal: String },
    Vendor { number: String, drafts: Vec<String> },
}

#[derive(Clone)]
pub enum Moment {
    BeforeApproval,
    /// As soon as a server has taken the approval.
    AfterApproval,
    /// When the first of the rows with these marks arrives.
    AtRows(Vec<String>),
}

#[derive(Clone)]
pub struct Case {
    pub number: usize,
    pub kind: Kind,
    pub requester: &'static str,
    pub subject: Subject,
    pub asks: Vec<Ask>,
    /// A model makes all its calls in one turn. Otherwise each is a direct call, in a run of its own.
    pub is_one_turn: bool,
    /// The most time between decisions that are made together.
    pub spread: Duration,
    pub outage: Option<(Moment, Outage)>,
    pub is_begun: bool,
}

impl Case {
    pub fn message(&self) -> String {
        format!("Do case#{}.", self.number)
    }

    pub fn name(&self) -> String {
        format!("{:?} {}", self.kind, self.number)
    }

    /// Most races get none of their own, and meet those of other cases by chance.
    pub fn plan_outage(&mut self, random: &mut Rng) {
        let marks = &self.asks[0].marks;
        let moment = match self.kind {
            // Some rows are left, even if the batches are as large as Business Central allows.
            Kind::Statements | Kind::LongStatement => {
                Moment::AtRows(marks[random.usize(1..marks.len() * 4 / 5)..].to_vec())
            }
            kind if kind != Kind::Bill && random.u8(..6) > 0 => return,
            _ if random.u8(..4) == 0 => Moment::BeforeApproval,
            _ => Moment::AfterApproval,
        };
        let symptom = match random.u8(..3) {
            0 => Symptom::RefusedConnections,
            1 if matches!(moment, Moment::AtRows(_)) => Symptom::UnavailableAfterCommit,
            1 => Symptom::RefusedConnections,
            _ => Symptom::Unavailable,
        };
        // Longer than the quick retries of a read.
        let length = Duration::from_millis(random.u64(900..1_800));
        self.outage = Some((moment, Outage { symptom, length }));
    }

    /// The asks that have this write. Two that are the same to the letter cannot be told apart.
    pub fn holders<'a>(&'a self, mark: &'a str) -> impl Iterator<Item = &'a Ask> {
        self.asks.iter().filter(move |ask| ask.marks.iter().any(|it| it == mark))
    }
}

/// One call.
#[derive(Clone)]
pub struct Ask {
    pub verb: &'static str,
    pub arguments: Value,
    /// For each row, what its request must name: a label, or the id of the draft to post.
    pub marks: Vec<String>,
    /// The request that started its run.
    pub asked: Option<Exchange>,
    pub call: Option<(RunId, CallId)>,
    /// Those that a server took, in order.
    pub decisions: Vec<Decision>,
    pub was_seen_waiting_out_an_outage: bool,
    /// The codes with which servers refused to take an approval.
    pub refusals: Vec<String>,
}

impl Ask {
    pub fn new(verb: &'static str, arguments: Value, marks: Vec<String>) -> Self {
        Self {
            verb,
            arguments,
            marks,
            asked: None,
            call: None,
            decisions: Vec::new(),
            was_seen_waiting_out_an_outage: false,
            refusals: Vec::new(),
        }
    }

    pub fn decisions_before(&self, at: Timestamp) -> impl DoubleEndedIterator<Item = &Decision> {
        self.decisions.iter().filter(move |decision| decision.exchange.sent <= at)
    }

    pub fn approvals_before(&self, at: Timestamp) -> impl DoubleEndedIterator<Item = &Decision> {
        self.decisions_before(at).filter(|decision| decision.approves)
    }
}

/// A request, from its first attempt to its answer.
#[derive(Clone, Copy)]
pub struct Exchange {
    pub sent: Timestamp,
    pub answered: Timestamp,
    pub node: usize,
}

#[derive(Clone)]
pub struct Decision {
    pub card: Card,
    pub by: &'static str,
    pub approves: bool,
    pub exchange: Exchange,
}

#[derive(Clone, Copy)]
pub struct Card {
    pub id: ApprovalId,
    /// It was made before this.
    pub seen: Timestamp,
    pub warns_of_a_duplicate: bool,
    pub admits_the_requester: bool,
}

/// Of one length, so that none is the start of another.
pub fn label(case: usize, row: usize) -> String {
    format!("{LABEL}{case}-{row:03}")
}

/// The marks of the writes in a request, or in a batch of them.
pub fn marks_in(request: &str) -> impl Iterator<Item = &str> {
    let labels = request.match_indices(LABEL).filter_map(|(at, _)| request[at..].split('"').next());
    let drafts = request.match_indices(POST).filter_map(|(at, _)| request[..at].rsplit('(').next());
    labels.chain(drafts)
}
