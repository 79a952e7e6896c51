//! Skills, prompts and instructions, and the `tools` lists of agent files.

use indexmap::IndexSet;

use super::{Place, models, roles};
use crate::globs::patterns;
use crate::problem::few;
use crate::{Config, Grants};

/// Every request carries each skill's description.
const MOST_DESCRIPTION_CHARACTERS: usize = 1024;

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    root.each("skills", &config.skills, |_, skill, place| {
        if !(1..=MOST_DESCRIPTION_CHARACTERS).contains(&skill.description.chars().count()) {
            place.at("description").warn(format!(
                "The model picks a skill by its `description`. Give it from 1 to \
                 {MOST_DESCRIPTION_CHARACTERS} characters."
            ));
        }
    });
    root.each("prompts", &config.prompts, |name, prompt, place| {
        if name.contains(char::is_whitespace) {
            place.warn("A name with a space cannot be typed after `/`. Give it a `name` without.");
        }
        if let Some(agent) = &prompt.agent {
            roles::names_agent(config, agent, &mut place.at("agent"));
        }
        models::label(config, prompt.model.as_deref().unwrap_or_default(), &mut place.at("model"));
        tools(prompt.tools.as_deref(), place);
    });
    root.each("instructions", &config.instructions, |_, instruction, place| {
        let mut place = place.at("apply_to");
        if instruction.apply_to.is_empty() {
            place.warn("With no `applyTo`, these instructions are never given. \"**\" is always.");
        }
        for glob in instruction.apply_to.iter().filter(|glob| patterns(glob).is_none()) {
            place.warn(format!(
                "`{glob}` matches no file. Write a glob such as `**/*.{{csv,pdf}}`."
            ));
        }
    });
}

pub(super) fn tools(listed: Option<&[String]>, place: &mut Place<'_>) {
    let unknown: IndexSet<_> =
        listed.into_iter().flatten().filter(|it| !Grants::knows(it)).collect();
    if !unknown.is_empty() {
        place.at("tools").warn(format!(
            "Listing {} has no effect. `tools` picks from `read`, `search`, `edit` and `agent`; \
             Business Central's tools come from `tool_configurations`.",
            few(unknown)
        ));
    }
}
