//! From one version of a configuration to the next: merging, undoing and resetting.

use indexmap::IndexMap;
use serde_json::json;

use crate::difference::is_map;
use crate::problem::KeyPath;
use crate::{Change, Code, Config, Difference, Problem, Problems, Setting};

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
                let Self {
                    system_instructions, sign_in, retention_days, rights_from_erp, notifications,
                    learned: _, $($section),*
                } = fragment;
                $(clashes.extend(absorb(stringify!($section), &mut self.$section, $section));)*
                (system_instructions, sign_in, retention_days, rights_from_erp, notifications)
            }};
        }
        let (instructions, sign_in, retention_days, rights_from_erp, notifications) = sections!(
            providers,
            connections,
            tool_configurations,
            permission_sets,
            profiles,
            workload_types,
            users,
            groups,
            agents,
            models,
            skills,
            prompts,
            instructions
        );
        clashes.extend(take("system_instructions", &mut self.system_instructions, instructions));
        clashes.extend(take("sign_in", &mut self.sign_in, sign_in));
        clashes.extend(take("retention_days", &mut self.retention_days, retention_days));
        clashes.extend(take("business_central_rights", &mut self.rights_from_erp, rights_from_erp));
        clashes.extend(take("notifications", &mut self.notifications, notifications));
        clashes
    }

    /// This configuration without one earlier change, and with all else as it is.
    pub fn without(&self, change: &Difference) -> Result<Self, Problems> {
        let mut whole = json!(self);
        let mut problems = Vec::new();
        for Change { path, edit } in change.changes.iter().filter(|it| it.path[0] != "learned") {
            let Some((key, parents)) = path.split_last() else { continue };
            let is_gone = |depth| {
                let found = parents[..depth].iter().try_fold(&whole, |value, key| value.get(key));
                found.is_none() && !is_map(&parents[..depth])
            };
            let now = path.iter().try_fold(&whole, |value, key| value.get(key));
            if (2..=parents.len()).any(is_gone) || now != edit.after() {
                let message =
                    "This has been changed again since. Undo that change first, or edit it.";
                problems.push(Problem::new(Code::Conflict, None, None, message).at(path));
                continue;
            }
            let parent = parents.iter().fold(&mut whole, |value, key| &mut value[key]);
            match edit.before() {
                Some(old) => parent[key] = old.clone(),
                None => drop(parent.as_object_mut().map(|it| it.shift_remove(key))),
            }
        }
        Problems::or(problems, ())?;
        Ok(crate::parse(&whole.to_string())?.config)
    }

    /// Where a second provider or connection joins the only one of `older`, whatever has relied on
    /// that one now names it.
    pub(crate) fn name_former_defaults(&mut self, older: &Self) {
        if let Some(only) = no_longer_alone(&older.providers, &self.providers) {
            let agents = self.agents.iter_mut().filter(|(id, _)| older.agents.contains_key(*id));
            agents.for_each(|(_, it)| _ = it.provider.get_or_insert_with(|| only.clone()));
        }
        if let Some(only) = no_longer_alone(&older.connections, &self.connections) {
            let all = self.tool_configurations.iter_mut();
            let known = all.filter(|(name, _)| older.tool_configurations.contains_key(*name));
            known.for_each(|(_, it)| _ = it.connection.get_or_insert_with(|| only.clone()));
        }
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

fn no_longer_alone<'a, T>(
    older: &'a IndexMap<String, T>,
    now: &IndexMap<String, T>,
) -> Option<&'a String> {
    older.keys().next().filter(|only| older.len() == 1 && now.len() > 1 && now.contains_key(*only))
}

/// For a section that is one value.
fn take<T: Default + PartialEq>(section: &str, kept: &mut T, added: T) -> Option<KeyPath> {
    if *kept == T::default() {
        *kept = added;
        return None;
    }
    (added != T::default() && added != *kept).then(|| vec![section.to_owned()])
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
