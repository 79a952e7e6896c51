//! The settings that name verbs. Which verbs there are is for the caller to say.

use countersign_table::unknown;
use indexmap::IndexSet;

use super::Place;
use super::services::is_token;
use crate::problem::few;
use crate::{Agent, Code, Config, Grants, Problem, VerbNeeds};

/// What `tool_choice` takes besides the name of a verb.
pub const TOOL_CHOICES: [&str; 3] = ["auto", "none", "required"];

impl Config {
    /// Each `tool_choice` and `tools` list that names none of `verbs`. These are only warnings,
    /// since another program that shares the store may have a verb of its own by that name.
    pub fn check_verbs(&self, verbs: &[VerbNeeds<'_>]) -> Vec<Problem> {
        let mut findings = Vec::new();
        let mut root = Place { path: Vec::new(), findings: &mut findings };
        let choices = || TOOL_CHOICES.into_iter().chain(verbs.iter().map(|verb| verb.name));
        for (id, agent) in &self.agents {
            let mut agents = root.at("agents");
            let mut place = agents.at(id);
            if let Some(choice) = &agent.tool_choice
                && !choices().any(|known| known == choice)
            {
                let message = unknown("tool choice", choice, choices());
                place.at("tool_choice").warn(Code::UnknownName, message);
            }
            tools(agent.tools.as_deref(), verbs, &mut place);
        }
        for (name, prompt) in &self.prompts {
            tools(prompt.tools.as_deref(), verbs, &mut root.at("prompts").at(name));
        }
        findings.into_iter().map(|finding| finding.problem).collect()
    }
}

/// Refuses a choice that could not be the name of any verb.
pub(super) fn tool_choice(agent: &Agent, place: &mut Place<'_>) {
    if let Some(choice) = agent.tool_choice.as_deref().filter(|it| !is_token(it, "-_")) {
        let message = unknown("tool choice", choice, TOOL_CHOICES) + " It can also name a verb.";
        place.at("tool_choice").error(Code::UnknownValue, message);
    }
}

fn tools(listed: Option<&[String]>, verbs: &[VerbNeeds<'_>], place: &mut Place<'_>) {
    let idle: IndexSet<_> =
        listed.into_iter().flatten().filter(|name| !Grants::has_effect(name, verbs)).collect();
    if !idle.is_empty() {
        let message = format!(
            "Listing {} has no effect. `tools` picks from `read`, `search`, `edit` and `agent`; \
             Business Central's tools come from `tool_configurations`.",
            few(idle)
        );
        place.at("tools").warn(Code::NoEffect, message);
    }
}
