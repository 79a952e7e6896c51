//! Giving an entry a new name, in every setting that refers to it too.

use countersign_table::unknown;
use indexmap::IndexMap;

use crate::{Code, Config, Problem, cover};

/// An entry whose name can change. Users, agents and connections are not among these, because
/// runs, sign-ins and tokens are stored under their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Renamable<'a> {
    Provider(&'a str),
    PermissionSet(&'a str),
    Profile(&'a str),
    ToolConfiguration(&'a str),
    ToolSettings { configuration: &'a str, service: &'a str },
}

impl<'a> Renamable<'a> {
    /// The entry that `path` leads to, if it is of a kind that can be renamed.
    pub fn at(path: &[&'a str]) -> Option<Self> {
        Some(match *path {
            ["providers", name] => Self::Provider(name),
            ["permission_sets", name] => Self::PermissionSet(name),
            ["profiles", name] => Self::Profile(name),
            ["tool_configurations", name] => Self::ToolConfiguration(name),
            ["tool_configurations", configuration, "tools", service] => {
                Self::ToolSettings { configuration, service }
            }
            _ => return None,
        })
    }
}

impl Config {
    /// Renames `entry` where it stands among the others, or changes nothing. Free text, such as
    /// instructions and SQL, is not searched. Whether `new` is a valid name is left to validation.
    pub fn rename(&mut self, entry: Renamable<'_>, new: &str) -> Result<(), Problem> {
        match entry {
            Renamable::Provider(old) => {
                rename_key(&mut self.providers, &["providers"], old, new)?;
                follow(self.agents.values_mut().flat_map(|it| &mut it.provider), old, new);
                follow(self.models.values_mut().flat_map(|it| &mut it.provider), old, new);
            }
            Renamable::PermissionSet(old) => {
                rename_key(&mut self.permission_sets, &["permission_sets"], old, new)?;
                for set in self.permission_sets.values_mut() {
                    follow(set.include.iter_mut().chain(&mut set.exclude), old, new);
                }
                let of_users = self.users.values_mut().flat_map(|it| &mut it.permission_sets);
                let of_agents = self.agents.values_mut().flat_map(|it| &mut it.permission_sets);
                let of_groups = self.groups.values_mut().flat_map(|it| &mut it.permission_sets);
                follow(of_users.chain(of_groups).chain(of_agents).map(|it| &mut it.name), old, new);
            }
            Renamable::Profile(old) => {
                rename_key(&mut self.profiles, &["profiles"], old, new)?;
                follow(self.agents.values_mut().flat_map(|it| &mut it.profile), old, new);
            }
            Renamable::ToolConfiguration(old) => {
                rename_key(&mut self.tool_configurations, &["tool_configurations"], old, new)?;
                let used = self.agents.values_mut().flat_map(|it| &mut it.tool_configurations);
                follow(used.map(|it| &mut it.name), old, new);
                let descriptions = self.permission_sets.values_mut().map(|it| &mut it.description);
                follow(descriptions, &cover::description(old), &cover::description(new));
            }
            Renamable::ToolSettings { configuration, service } => {
                let section = "tool_configurations";
                let position = position(&self.tool_configurations, &[section], configuration)?;
                let tools = &mut self.tool_configurations[position].tools;
                rename_key(tools, &[section, configuration, "tools"], service, new)?;
                follow(tools.values_mut().flat_map(|it| &mut it.parent), service, new);
                // The service name has stood for the object, which permissions and profiles name.
                if new != service {
                    tools[new].object.get_or_insert_with(|| service.to_owned());
                }
            }
        }
        Ok(())
    }
}

fn position<T>(entries: &IndexMap<String, T>, path: &[&str], name: &str) -> Result<usize, Problem> {
    entries.get_index_of(name).ok_or_else(|| {
        let message = unknown("entry", name, entries.keys().map(String::as_str));
        Problem::new(Code::UnknownName, None, None, message).at(path)
    })
}

fn rename_key<T>(
    entries: &mut IndexMap<String, T>,
    path: &[&str],
    old: &str,
    new: &str,
) -> Result<(), Problem> {
    let position = position(entries, path, old)?;
    entries.replace_index(position, new.to_owned()).map(drop).map_err(|_| {
        let message = format!("`{new}` already exists. Choose another name.");
        Problem::new(Code::DefinedTwice, None, None, message).at(&[path, &[new]].concat())
    })
}

fn follow<'a>(references: impl Iterator<Item = &'a mut String>, old: &str, new: &str) {
    references.filter(|name| *name == old).for_each(|name| new.clone_into(name));
}
