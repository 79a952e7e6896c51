//! What a call can see of its run.

use std::sync::Arc;

use countersign_erp::ErpError;
use countersign_journal::{CallId, File, Run, RunId, Use, Verdict};
use countersign_policy::{Facts, Gate, Stop};
use countersign_table::unknown;
use indexmap::IndexMap;

use super::Failure;
use crate::Runtime;
use crate::activity::Activity;
use crate::setup::Setup;
use crate::states::Course;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// On whose rights the call is made.
    pub user: &'a str,
    /// Unique to this call, and so fit for an idempotency key.
    pub call: CallId,
    pub(crate) runtime: &'a Runtime,
    pub(crate) setup: &'a Arc<Setup>,
    pub(crate) run: &'a Run,
    pub(crate) history: &'a [Run],
    pub(crate) activity: &'a Activity,
}

impl<'a> Context<'a> {
    pub fn run(&self) -> RunId {
        self.run.id
    }

    pub fn agent(&self) -> &'a str {
        &self.run.context.agent
    }

    pub(crate) fn gate(&self) -> Gate<'a> {
        self.setup.gate(self.user)
    }

    pub(crate) async fn consult<T>(
        &self,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.setup.consult(self.user, self.call, ask).await
    }

    /// For a request that the gate allowed and BC did not answer well.
    pub(crate) fn failure(&self, error: &ErpError, uses: &[Use]) -> Failure {
        Failure::new(self.setup.explain(error)).with(|result| {
            (result.verdict, result.uses) = (Some(Verdict::Allowed), uses.to_vec());
            result.detail = Some(error.to_string());
        })
    }

    /// The conversation's files by name: uploads and what calls have made, the latest of each.
    pub(crate) fn files(&self) -> IndexMap<&'a str, &'a File> {
        crate::uploads::by_name(self.history.iter().chain([self.run]))
    }

    /// Instruction files for `path` that the conversation has yet to be given.
    pub(crate) fn instructions_for(&self, path: &str) -> String {
        let is_new = |heading: &str| {
            !self.history.iter().chain([self.run]).any(|run| {
                let mut results = run.calls().filter_map(|(_, state)| state.result.as_ref());
                run.start.context.contains(heading)
                    || results.any(|result| result.text.contains(heading))
            })
        };
        crate::prompt::instructions_for(self.setup, &mut [path].into_iter(), &is_new)
    }

    /// A name that no file of the conversation has, nor one that another call of this turn makes.
    pub(crate) fn file_name(&self, stem: &str, extension: &str) -> String {
        let calls = self.history.iter().chain([self.run]).flat_map(Run::calls);
        let number = calls.take_while(|(call, _)| call.id != self.call).count() + 1;
        let (files, mut stem) = (self.files(), format!("{stem}-{number}"));
        // An agent that passed the work on has counted from 1 too.
        while files.contains_key(&*format!("{stem}.{extension}")) {
            stem.push_str("-1");
        }
        format!("{stem}.{extension}")
    }

    pub(crate) fn course(&self) -> Course<'a> {
        Course::of(&self.setup.policy.config, self.history, self.run)
    }

    pub(crate) fn file(&self, name: &str) -> Result<&'a File, Failure> {
        let files = self.files();
        files
            .get(name)
            .copied()
            .ok_or_else(|| Failure::invalid(unknown("file", name, files.keys().copied())))
    }

    /// Stores a file for the acting user, on whose rights its content was read.
    pub(crate) async fn save(&self, name: &str, bytes: Vec<u8>) -> Result<File, Failure> {
        Ok(self.setup.store.save_file(self.user, name, bytes).await.map_err(crate::Error::from)?)
    }
}
