//! What was asked for and what was approved, kept apart from the product's own record.

use std::sync::{Mutex, MutexGuard, PoisonError};

use countersign::journal::ApprovalId;
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::sync::watch;

pub const ALLOWED: [&str; 2] = ["customers", "items"];
pub const CONFIRMED: [&str; 2] = ["vendors", "markedVendors"];
pub const SETS: [&str; 3] = ["customers", "items", "vendors"];
/// Starts the name of every record that a job creates.
pub const LABEL: &str = "proof ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Chat,
    Direct,
    SubAgent,
    Workload,
}

#[derive(Clone)]
pub struct Job {
    pub number: usize,
    pub way: Way,
    pub tool: &'static str,
    /// How many records it creates. None makes it a lookup.
    pub rows: usize,
    pub is_interrupted: bool,
    /// Set before an approval is sent.
    pub is_approved: bool,
    /// The approvals that a server said it had taken.
    pub acknowledged: Vec<ApprovalId>,
}

impl Job {
    pub fn message(&self) -> String {
        format!("Do job#{}.", self.number)
    }

    /// Each record has a name of its own, by which it is counted.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        (0..self.rows).map(|row| format!("{LABEL}{}-{row}", self.number))
    }

    pub fn call(&self) -> (&'static str, Value) {
        let tool = self.tool;
        let rows: Vec<_> = self.labels().map(|label| json!({"displayName": label})).collect();
        match &rows[..] {
            [] => ("lookup_data", json!({"tool": tool, "top": 3, "select": ["displayName"]})),
            [values] => ("create_record", json!({"tool": tool, "values": values})),
            _ => ("write_many", json!({"tool": tool, "operation": "create", "rows": rows})),
        }
    }
}

#[derive(Default)]
pub struct Jobs {
    all: Mutex<Vec<Job>>,
    /// Counts signs of work, so that kills keep pace with it on any machine.
    pub steps: watch::Sender<u64>,
}

impl Jobs {
    pub fn all(&self) -> MutexGuard<'_, Vec<Job>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, random: &mut Rng) -> Job {
        let mut all = self.all();
        let job = Job {
            number: all.len(),
            way: [Way::Chat, Way::Direct, Way::SubAgent, Way::Workload][random.usize(..4)],
            tool: [ALLOWED, CONFIRMED][random.usize(..2)][random.usize(..2)],
            rows: [0, 1, 1, 1, 2, 4][random.usize(..6)],
            is_interrupted: random.u8(..8) == 0,
            is_approved: false,
            acknowledged: Vec::new(),
        };
        all.push(job.clone());
        job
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
