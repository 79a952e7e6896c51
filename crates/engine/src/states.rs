//! An agent's states, and the sign-offs that they rest on. A sign-off holds for as long as the
//! files that it covered stay as they were.

use countersign_config::{Config, State};
use countersign_journal::{ApprovalState, File, Run};
use indexmap::IndexMap;

use crate::files;

/// How far a conversation has come through its agent's states.
pub(crate) struct StateProgress<'a> {
    states: &'a [State],
    /// The position of the last one entered.
    entered: usize,
    /// The latest of each state, by its position.
    sign_offs: Vec<Option<&'a ApprovalState>>,
    files: IndexMap<&'a str, &'a File>,
}

impl<'a> StateProgress<'a> {
    pub fn of(config: &'a Config, history: &'a [Run], run: &'a Run) -> Self {
        let states = config.agents.get(&run.context.agent).map_or(&[][..], |it| &it.states);
        let mut entered = 0;
        let mut sign_offs = vec![None; states.len()];
        for run in history.iter().chain([run]) {
            for (call, name) in run.states() {
                let Some(at) = states.iter().position(|state| state.name == name) else { continue };
                let sign_off = run.call(call).and_then(|call| call.approvals.last());
                entered = at;
                sign_offs[at] = sign_off.or(sign_offs[at]);
            }
        }
        Self { states, entered, sign_offs, files: files::by_name(history.iter().chain([run])) }
    }

    /// Of the last state entered, or of the one before the first whose sign-off is void.
    pub fn position(&self) -> usize {
        let is_current = |signed: &File| {
            self.files.get(&*signed.name).is_some_and(|it| it.digest == signed.digest)
        };
        let is_void = |at: &usize| {
            let sign_off = self.sign_offs.get(*at).copied().flatten();
            sign_off.is_some_and(|it| !it.approval.proposal.files.iter().all(is_current))
        };
        (0..=self.entered).find(is_void).map_or(self.entered, |at| at.saturating_sub(1))
    }

    /// `None` if the agent declares no states.
    pub fn state(&self) -> Option<&'a str> {
        self.states.get(self.position()).map(|state| state.name.as_str())
    }

    /// The state that the agent falls back to if `file` replaces one that was signed off.
    pub fn state_after(mut self, file: &File) -> Option<&'a str> {
        let before = self.state();
        let is_same = self.files.get(&*file.name).is_some_and(|it| it.digest == file.digest);
        if !is_same {
            self.files.shift_remove(&*file.name);
        }
        self.state().filter(|after| Some(*after) != before)
    }

    /// For the next agent: who signed off which files, where that still holds.
    pub fn signed(&self) -> impl Iterator<Item = String> {
        let reached = self.states.iter().zip(&self.sign_offs).take(self.position() + 1);
        reached.filter_map(|(state, sign_off)| {
            let sign_off = sign_off.filter(|it| !it.approval.proposal.files.is_empty())?;
            let names: Vec<&str> =
                sign_off.approval.proposal.files.iter().map(|file| &*file.name).collect();
            let by = sign_off.approver()?;
            let names = names.join(", ");
            Some(format!("{by} signed off as {}, and no other file: {names}", state.name))
        })
    }
}
