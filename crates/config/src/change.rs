//! From one version of a configuration to the next: merging, resetting and comparing.

use std::fmt::Write;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};

use crate::{Config, Problem, Problems, Setting};

impl Config {
    /// Adds the definitions of `fragment`. If any would replace a different one, adds none.
    pub fn merge(&mut self, fragment: Self) -> Result<(), Problems> {
        let mut merged = self.clone();
        let problems = merged.absorb(fragment).into_iter().map(|name| {
            let message = format!(
                "`{name}` is already defined differently. Rename or remove one of the two."
            );
            Problem::new(None, None, message)
        });
        *self = Problems::or(problems.collect(), merged)?;
        Ok(())
    }

    /// Adds the definitions that are new, and names those that differ from the ones kept.
    pub(crate) fn absorb(&mut self, fragment: Self) -> Vec<String> {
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
            clashes.push("system_instructions".into());
        }
        if sign_in.is_some_and(|it| *self.sign_in.get_or_insert(it.clone()) != it) {
            clashes.push("sign_in".into());
        }
        if retention_days.is_some_and(|it| *self.retention_days.get_or_insert(it) != it) {
            clashes.push("retention_days".into());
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

    /// One line for each path that was added (`+`), removed (`-`) or changed (`~`) since `older`.
    pub fn difference(&self, older: &Self) -> String {
        let mut lines = String::new();
        if self != older {
            compare(&[], Some(&json!(older)), Some(&json!(self)), &mut lines);
        }
        lines
    }
}

fn absorb<T: PartialEq>(
    section: &str,
    kept: &mut IndexMap<String, T>,
    added: IndexMap<String, T>,
) -> Vec<String> {
    let mut clashes = Vec::new();
    for (name, definition) in added {
        match kept.get(&name) {
            Some(present) if *present != definition => clashes.push(format!("{section}.{name}")),
            Some(_) => {}
            None => drop(kept.insert(name, definition)),
        }
    }
    clashes
}

/// Values are shown as JSON, and so are odd keys, which keeps each change on one line.
fn compare(path: &[&str], old: Option<&Value>, new: Option<&Value>, lines: &mut String) {
    if old == new {
        return;
    }
    let (before, after) = (old.and_then(Value::as_object), new.and_then(Value::as_object));
    // An empty definition, such as a tool with no settings, is a change in itself.
    let is_leaf = |side: Option<&Map<_, _>>| side.is_none_or(Map::is_empty);
    if !is_leaf(before) || !is_leaf(after) {
        let added = after.into_iter().flat_map(Map::keys);
        let added = added.filter(|key| before.is_none_or(|before| !before.contains_key(*key)));
        for key in before.into_iter().flat_map(Map::keys).chain(added) {
            let [old, new] = [before, after].map(|side| side?.get(key));
            compare(&[path, &[key]].concat(), old, new, lines);
        }
        return;
    }
    let path = path.iter().map(|key| label(key)).collect::<Vec<_>>().join(".");
    let _ = match (old, new) {
        (Some(Value::String(old)), Some(Value::String(new)))
            if old.contains('\n') || new.contains('\n') =>
        {
            let [old, new] = changed_lines(old, new);
            writeln!(lines, "~ {path}: lines {old} -> {new}")
        }
        (Some(old), Some(new)) => writeln!(lines, "~ {path}: {old} -> {new}"),
        (Some(old), None) => writeln!(lines, "- {path}: {old}"),
        (None, Some(new)) => writeln!(lines, "+ {path}: {new}"),
        (None, None) => Ok(()),
    };
}

fn label(key: &str) -> String {
    let is_plain = key.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if is_plain && !key.is_empty() { key.to_owned() } else { json!(key).to_string() }
}

/// Instructions run to pages, of which a reviewer wants the lines that went and those that came.
fn changed_lines(old: &str, new: &str) -> [Value; 2] {
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let difference = TextDiff::from_slices(&old, &new);
    [ChangeTag::Delete, ChangeTag::Insert].map(|tag| {
        difference.iter_all_changes().filter(|it| it.tag() == tag).map(|it| it.value()).collect()
    })
}
