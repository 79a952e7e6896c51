//! The permission set that covers a tool configuration: who lacks its rights, and granting them.

use crate::naming::first_free;
use crate::{Assignment, Config, PermissionSet, Rights};

/// A covering set is known by this description. Its name would not do, because a set that someone
/// wrote may have the name of a tool configuration, and must not gain rights unasked.
pub(crate) fn description(configuration: &str) -> String {
    format!("Covers the tools of {configuration}")
}

impl Config {
    /// Whether the `assigned` sets between them grant every right of `needed`. A set counts in
    /// whichever company, since one that is limited to a company was limited on purpose.
    pub fn covers(&self, assigned: &[Assignment], needed: &PermissionSet) -> bool {
        let sets: Vec<_> = assigned.iter().map(|it| self.rights(&it.name)).collect();
        needed.permissions.iter().all(|(key, rights)| {
            let action = key.rsplit_once('.').filter(|_| *rights == Rights::EXECUTE);
            rights.letters().filter_map(Rights::from_letter).all(|right| {
                sets.iter().any(|set| {
                    set.grants(key, None, right)
                        || action
                            .is_some_and(|(object, action)| set.grants(object, Some(action), right))
                })
            })
        })
    }

    /// The name of the set that [`cover`](Self::cover) writes: the one that it made for
    /// `configuration` before, or else a name that is free.
    pub fn covering_set(&self, configuration: &str) -> String {
        let description = description(configuration);
        match self.permission_sets.iter().find(|(_, set)| set.description == description) {
            Some((name, _)) => name.clone(),
            None => first_free(configuration, " ", |name| self.permission_sets.contains_key(name)),
        }
    }

    /// Adds the `needed` rights to the set that covers `configuration`, and gives the set to these
    /// agents and users. It takes nothing away. Returns the set's name.
    pub fn cover(
        &mut self,
        configuration: &str,
        needed: &PermissionSet,
        agents: &[String],
        users: &[String],
    ) -> String {
        let name = self.covering_set(configuration);
        let set = self.permission_sets.entry(name.clone()).or_default();
        set.description = description(configuration);
        for (object, rights) in &needed.permissions {
            let held = set.permissions.entry(object.clone()).or_default();
            *held = *held | *rights;
        }
        let agents = self.agents.iter_mut().filter(|(id, _)| agents.contains(id));
        let users = self.users.iter_mut().filter(|(id, _)| users.contains(id));
        let of_agents = agents.map(|(_, agent)| &mut agent.permission_sets);
        for assigned in of_agents.chain(users.map(|(_, user)| &mut user.permission_sets)) {
            if !assigned.iter().any(|it| it.name == name) {
                assigned.push(name.as_str().into());
            }
        }
        name
    }
}
