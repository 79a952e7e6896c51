//! From one version of a configuration to the next: merging and resetting.

use indexmap::IndexMap;

use crate::problem::KeyPath;
use crate::{Code, Config, Problem, Problems, Setting};

impl Config {
    /// Adds the definitions of `fragment`. If any would replace a different one, adds none.
    pub fn merge(&mut self, fragment: Self) -> Result<(), Problems> {
        let mut merged = self.clone();
        let problems = merged.absorb(fragment).into_iter().map(|path| {
            let name = path.join(".");
            let message = format!(
                "`{name}` is already defined differently. Rename or remove one of the two."
            );
            Problem::new(Code::DefinedTwice, None, None, message).at(&path)
        });
        *self = Problems::or(problems.collect(), merged)?;
        Ok(())
    }

    /// Adds the definitions that are new, and names those that differ from the ones kept.
    pub(crate) fn absorb(&mut self, fragment: Self) -> Vec<KeyPath> {
        let mut clashes = Vec::new();
        macro_rules! sections {
            ($($section:ident),*) => {{
                let Self { system_instructions, sign_in, retention_days, $($section),* } = fragment;
                $(clashes.extend(absorb(stringify!($section), &mut self.$section, $section));)*
                (system_instructions, sign_in, retention_days)
            }};
        }
        let (instructions, sign_in, retention_days) = sections!(
            providers,
            connections,
            tool_configurations,
            permission_sets,
            profiles,
            workload_types,
            users,
            agents,
            models,
            skills,
            prompts,
            instructions
        );
        if self.system_instructions.is_empty() {
            self.system_instructions = instructions;
        } else if !instructions.is_empty() && instructions != self.system_instructions {
            clashes.push(vec!["system_instructions".into()]);
        }
        if sign_in.is_some_and(|it| *self.sign_in.get_or_insert(it.clone()) != it) {
            clashes.push(vec!["sign_in".into()]);
        }
        if retention_days.is_some_and(|it| *self.retention_days.get_or_insert(it) != it) {
            clashes.push(vec!["retention_days".into()]);
        }
        clashes
    }

    /// Where Allow Write Operations is on in `older` and off here, sets every write of every tool
    /// to Not Allowed, so that switching it on again brings back no forgotten right.
    ///
    /// A new name takes the place of any configuration that is gone and had one of its tools.
    pub fn reset_switched_off(&mut self, older: &Self) {
        let older = &older.tool_configurations;
        let gone = older.iter().filter(|(name, _)| !self.tool_configurations.contains_key(*name));
        let gone: Vec<_> = gone.map(|(_, it)| it).filter(|it| it.allow_write_operations).collect();
        for (name, configuration) in &mut self.tool_configurations {
            let was_among_gone = |tool: &String| gone.iter().any(|it| it.tools.contains_key(tool));
            let was_on = match older.get(name) {
                Some(same) => same.allow_write_operations,
                None => configuration.tools.keys().any(was_among_gone),
            };
            if !was_on || configuration.allow_write_operations {
                continue;
            }
            for tool in configuration.tools.values_mut() {
                tool.allow_create = Setting::NotAllowed;
                tool.allow_modify = Setting::NotAllowed;
                tool.allow_delete = Setting::NotAllowed;
                tool.allow_bound_actions = Setting::NotAllowed;
                tool.actions.clear();
            }
        }
    }
}

fn absorb<T: PartialEq>(
    section: &str,
    kept: &mut IndexMap<String, T>,
    added: IndexMap<String, T>,
) -> Vec<KeyPath> {
    let mut clashes = Vec::new();
    for (name, definition) in added {
        match kept.get(&name) {
            Some(present) if *present != definition => clashes.push(vec![section.to_owned(), name]),
            Some(_) => {}
            None => drop(kept.insert(name, definition)),
        }
    }
    clashes
}
