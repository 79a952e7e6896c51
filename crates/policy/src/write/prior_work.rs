//! The past that bears on a write: the run's own, and that of earlier attempts at its workload.

use std::collections::{HashMap, HashSet};

use countersign_journal::{Concern, ConcernKind, File, Movement, Plan};

use super::examine::Examined;
use crate::Stop;

/// What the run has done before this call.
#[derive(Debug, Clone, Default)]
pub struct PriorWork {
    /// Of its writes that happened or may have, each with its document's key.
    pub movements: Vec<Movement>,
    /// Keys of the records that it created.
    pub created: HashSet<String>,
    /// For each rejected call, the effects of its rows.
    pub rejected: Vec<Vec<String>>,
    /// The conversation holds text from outside, which may carry instructions.
    pub untrusted: bool,
    /// The service names of the MCP servers whose own descriptions it has read.
    pub described: Vec<String>,
    /// Who may confirm besides the requester, where no rule says otherwise.
    pub responders: Vec<String>,
    /// Who made the work and who set it going. They stay requesters when another takes it on.
    pub initiators: Vec<String>,
    pub attempted: Attempted,
    /// Those that came with the request.
    pub files: Vec<File>,
    /// Those that came earlier in the conversation, if the agent can enter bills.
    pub earlier_files: Vec<File>,
}

/// What earlier attempts at the same workload wrote, or may have.
#[derive(Debug, Clone, Default)]
pub struct Attempted {
    targets: HashSet<String>,
    /// The writes, by number, that each effect could repeat. A write that a person edited is
    /// repeated by what was sent, and by what the agent had proposed.
    by_effect: HashMap<String, Vec<usize>>,
    count: usize,
}

impl Attempted {
    pub fn add(&mut self, plan: &Plan, proposed_effect: Option<&str>) {
        self.targets.insert(plan.target.clone());
        for effect in proposed_effect.into_iter().chain([&*plan.effect]) {
            self.by_effect.entry(effect.to_owned()).or_default().push(self.count);
        }
        self.count += 1;
    }

    /// Once a call's repeats are left out, its other rows repeat nothing.
    pub fn forget_effects(&mut self) {
        self.by_effect.clear();
    }

    pub(super) fn has_changed(&self, target: &str) -> bool {
        self.targets.contains(target)
    }
}

impl PriorWork {
    /// The concern that text from outside raises about a change through `tool`. A server's
    /// description raises none about that server, since no call can be made without reading it.
    pub fn outside_text(&self, tool: Option<&str>) -> Option<Concern> {
        let text = "The agent read a file or other words from outside, which could have misled it.";
        let is_misled = self.untrusted || self.described.iter().any(|it| Some(&**it) != tool);
        is_misled.then(|| Concern::new(ConcernKind::OutsideText, text))
    }

    /// The rows that an earlier attempt has written, each of its writes standing for one row.
    pub(super) fn repeats(&self, rows: &[Examined<'_>]) -> Vec<usize> {
        let by_effect = self.attempted.by_effect.iter();
        let mut unmatched: HashMap<_, _> =
            by_effect.map(|(effect, all)| (effect, all.iter())).collect();
        let mut matched = HashSet::new();
        let is_repeat = |row: &&Examined<'_>| {
            let writes = unmatched.get_mut(&row.plan.effect);
            writes.is_some_and(|writes| writes.any(|write| matched.insert(write)))
        };
        rows.iter().filter(is_repeat).map(|row| row.row).collect()
    }

    /// A part of a rejected call may come again, since the person may have asked for just that.
    pub(super) fn check_not_rejected(&self, rows: &[Examined<'_>]) -> Result<(), Stop> {
        let effects: HashSet<&String> = rows.iter().map(|row| &row.plan.effect).collect();
        let is_offered = |call: &Vec<String>| call.iter().all(|effect| effects.contains(effect));
        if self.rejected.iter().any(is_offered) { Err(Stop::Rejected) } else { Ok(()) }
    }
}
