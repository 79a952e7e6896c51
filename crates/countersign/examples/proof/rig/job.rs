//! What was asked for and what was approved, kept apart from the product's own record.

use std::sync::{Mutex, MutexGuard, PoisonError};

use countersign::journal::ApprovalId;
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::sync::watch;

const ALLOWED: [&str; 2] = ["customers", "items"];
const CONFIRMED: [&str; 2] = ["vendors", "markedVendors"];
/// Starts the label of every row.
pub const LABEL: &str = "proof ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Lookup,
    Create,
    Modify,
    Delete,
    /// Of a journal with one line.
    Post,
}

impl Act {
    pub const WRITES: [Self; 4] = [Self::Create, Self::Modify, Self::Delete, Self::Post];
    /// Jobs take these in turn, so that the shortest proof has each.
    const TURNS: [Self; 6] =
        [Self::Lookup, Self::Create, Self::Modify, Self::Create, Self::Delete, Self::Post];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Chat,
    Direct,
    SubAgent,
    Workload,
}

/// One write, to a record that no other touches.
#[derive(Clone)]
pub struct Row {
    /// Its trace in the books: the name that a record gets, the name of the one to delete, or the
    /// description of the entry to post.
    pub label: String,
    /// Of the record that was made for it to act on.
    pub id: Option<String>,
}

impl Row {
    /// What a request or an intent for this write must name.
    pub fn mark(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.label)
    }
}

#[derive(Clone)]
pub struct Job {
    pub number: usize,
    pub act: Act,
    pub way: Way,
    pub tool: &'static str,
    pub rows: Vec<Row>,
    pub is_interrupted: bool,
    /// What its clerk will say to a card.
    pub approves: bool,
    /// Set before it is asked for.
    pub is_begun: bool,
    /// Set before an approval is sent.
    pub is_approved: bool,
    /// The approvals that a server said it had taken.
    pub acknowledged: Vec<ApprovalId>,
}

impl Job {
    pub fn new(number: usize, random: &mut Rng) -> Self {
        Self::doing(Act::TURNS[number % Act::TURNS.len()], number, random)
    }

    pub fn doing(act: Act, number: usize, random: &mut Rng) -> Self {
        let master = [ALLOWED, CONFIRMED][random.usize(..2)][random.usize(..2)];
        let (tool, rows) = match act {
            Act::Lookup => (master, 0),
            Act::Post => ("journals", 1),
            Act::Create | Act::Modify | Act::Delete => (master, [1, 1, 1, 2, 4][random.usize(..5)]),
        };
        let row = |row| Row { label: format!("{LABEL}{number}-{row}"), id: None };
        Self {
            number,
            act,
            way: [Way::Chat, Way::Direct, Way::SubAgent, Way::Workload][random.usize(..4)],
            tool,
            rows: (0..rows).map(row).collect(),
            is_interrupted: random.u8(..8) == 0,
            approves: random.u8(..5) > 0,
            is_begun: false,
            is_approved: false,
            acknowledged: Vec::new(),
        }
    }

    /// The sandbox's name for what its tool acts on.
    pub fn set(&self) -> &'static str {
        if CONFIRMED.contains(&self.tool) { "vendors" } else { self.tool }
    }

    pub fn is_permitted(&self) -> bool {
        self.is_approved || self.is_begun && ALLOWED.contains(&self.tool)
    }

    pub fn message(&self) -> String {
        format!("Do job#{}.", self.number)
    }

    pub fn call(&self) -> (&'static str, Value) {
        let tool = self.tool;
        let name = |row: &Row| json!({"displayName": row.label});
        let many = |operation: &str, row: fn(&Row) -> Value| {
            let rows: Vec<_> = self.rows.iter().map(row).collect();
            ("write_many", json!({"tool": tool, "operation": operation, "rows": rows}))
        };
        match (self.act, &self.rows[..]) {
            (Act::Create, [row]) => ("create_record", json!({"tool": tool, "values": name(row)})),
            (Act::Create, _) => many("create", name),
            (Act::Modify, [row]) => {
                ("modify_record", json!({"tool": tool, "key": row.id, "values": name(row)}))
            }
            (Act::Modify, _) => {
                many("modify", |row| json!({"key": row.id, "displayName": row.label}))
            }
            (Act::Delete, [row]) => ("delete_record", json!({"tool": tool, "key": row.id})),
            (Act::Delete, _) => many("delete", |row| json!({"key": row.id})),
            (Act::Post, [row, ..]) => {
                ("invoke_action", json!({"tool": tool, "action": "post", "key": row.id}))
            }
            (Act::Lookup, _) | (Act::Post, []) => {
                ("lookup_data", json!({"tool": tool, "top": 3, "select": ["displayName"]}))
            }
        }
    }
}

#[derive(Default)]
pub struct Jobs {
    /// By number. Those that are begun come first.
    all: Mutex<Vec<Job>>,
    /// Counts signs of work, so that kills keep pace with it on any machine.
    pub steps: watch::Sender<u64>,
}

impl Jobs {
    pub fn all(&self) -> MutexGuard<'_, Vec<Job>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begun(&self) -> usize {
        self.all().partition_point(|job| job.is_begun)
    }

    /// The next that is ready, if there is one.
    pub fn begin(&self) -> Option<Job> {
        let mut all = self.all();
        let job = all.iter_mut().find(|job| !job.is_begun)?;
        job.is_begun = true;
        Some(job.clone())
    }

    /// The one whose [`Job::message`] is in `text`.
    pub fn named_in(&self, text: &str) -> Option<Job> {
        let (number, _) = text.split_once("job#")?.1.split_once('.')?;
        self.all().get(number.parse::<usize>().ok()?).cloned()
    }

    pub fn step(&self) {
        self.steps.send_modify(|steps| *steps += 1);
    }
}
