//! Skills, prompts and instructions.

use super::{Place, models, roles};
use crate::globs::patterns;
use crate::{Code, Config};

/// Every request carries each skill's description.
const MOST_DESCRIPTION_CHARACTERS: usize = 1024;

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    root.each("skills", &config.skills, |_, skill, place| {
        if !(1..=MOST_DESCRIPTION_CHARACTERS).contains(&skill.description.chars().count()) {
            place.at("description").warn(
                Code::InvalidValue,
                format!(
                    "The model picks a skill by its `description`. Give it from 1 to \
                 {MOST_DESCRIPTION_CHARACTERS} characters."
                ),
            );
        }
    });
    root.each("prompts", &config.prompts, |name, prompt, place| {
        if name.contains(char::is_whitespace) {
            place.warn(
                Code::InvalidName,
                "A name with a space cannot be typed after `/`. Give it a `name` without.",
            );
        }
        if let Some(agent) = &prompt.agent {
            roles::names_agent(config, agent, &mut place.at("agent"));
        }
        models::label(config, prompt.model.as_deref().unwrap_or_default(), &mut place.at("model"));
    });
    root.each("instructions", &config.instructions, |_, instruction, place| {
        let mut place = place.at("apply_to");
        if instruction.apply_to.is_empty() {
            place.warn(
                Code::NoEffect,
                "With no `applyTo`, these instructions are never given. \"**\" is always.",
            );
        }
        for glob in instruction.apply_to.iter().filter(|glob| patterns(glob).is_none()) {
            place.warn(
                Code::InvalidValue,
                format!("`{glob}` matches no file. Write a glob such as `**/*.{{csv,pdf}}`."),
            );
        }
    });
}
