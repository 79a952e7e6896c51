//! The past that bears on a write: the run's own, and that of earlier attempts at its workload.

use std::collections::{HashMap, HashSet};

use countersign_journal::{Concern, ConcernKind, Movement};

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
    /// The targets and effects of what earlier attempts at the same workload wrote, or may have.
    pub attempted: Vec<(String, String)>,
}

impl PriorWork {
    /// Who may answer a request of `requester`'s that no rule governs.
    pub fn confirmers(&self, requester: &str) -> Vec<String> {
        let others = self.responders.iter().filter(|user| *user != requester).cloned();
        [requester.to_owned()].into_iter().chain(others).collect()
    }

    /// The concern that text from outside raises about a change through `tool`. A server's
    /// description raises none about that server, since no call can be made without reading it.
    pub fn outside_text(&self, tool: Option<&str>) -> Option<Concern> {
        let text = "The agent read a file or other words from outside, which could have misled it.";
        let is_misled = self.untrusted || self.described.iter().any(|it| Some(&**it) != tool);
        is_misled.then(|| Concern::new(ConcernKind::OutsideText, text))
    }

    /// The rows that an earlier attempt has written, each of its writes standing for one row.
    pub(super) fn repeats(&self, rows: &[Examined<'_>]) -> Vec<usize> {
        let mut unmatched: HashMap<&str, usize> = HashMap::new();
        for (_, effect) in &self.attempted {
            *unmatched.entry(effect).or_default() += 1;
        }
        let mut repeats = Vec::new();
        for row in rows {
            if let Some(count @ 1..) = unmatched.get_mut(&*row.plan.effect) {
                *count -= 1;
                repeats.push(row.row);
            }
        }
        repeats
    }

    /// A part of a rejected call may come again, since the person may have asked for just that.
    pub(super) fn check_not_rejected(&self, rows: &[Examined<'_>]) -> Result<(), Stop> {
        let effects: HashSet<&String> = rows.iter().map(|row| &row.plan.effect).collect();
        let is_offered = |call: &Vec<String>| call.iter().all(|effect| effects.contains(effect));
        if self.rejected.iter().any(is_offered) { Err(Stop::Rejected) } else { Ok(()) }
    }
}
