//! Permission sets and profiles, and whether anyone can meet an approval rule.

use std::collections::{HashMap, HashSet};

use super::tools::writes;
use super::{Place, people};
use crate::rights::EVERY_OBJECT;
use crate::{ApprovalRule, Assignment, Code, Config, ResolvedSet, Rights, ToolSettings};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    permission_sets(config, root);
    root.each("profiles", &config.profiles, |_, profile, place| {
        place.each("objects", &profile.objects, |_, page, place| {
            let lists = [
                ("fields", &page.fields, "clear_layout", page.clear_layout),
                ("actions", &page.actions, "clear_actions", page.clear_actions),
            ];
            for (key, names, flag, is_cleared) in lists {
                if !names.is_empty() && !is_cleared {
                    place.at(key).warn(
                        Code::NoEffect,
                        format!("`{key}` hides nothing without `{flag}: true`."),
                    );
                }
            }
        });
    });
    approval_rules(config, root);
}

pub(super) fn assignments(config: &Config, assigned: &[Assignment], owner: &mut Place<'_>) {
    let names = assigned.iter().map(|it| &it.name);
    owner.at("permission_sets").all_refer("permission set", names, &config.permission_sets);
}

fn permission_sets(config: &Config, root: &mut Place<'_>) {
    let tools = config.tool_configurations.values().flat_map(|it| &it.tools);
    let objects: HashSet<_> = tools.clone().map(|(service, tool)| tool.object(service)).collect();
    let lookalikes: HashMap<_, _> = tools
        .flat_map(|(service, tool)| {
            let object = tool.object(service);
            [(service.to_lowercase(), object), (object.to_lowercase(), object)]
        })
        .collect();
    root.each("permission_sets", &config.permission_sets, |_, set, place| {
        place.each("permissions", &set.permissions, |key, _, place| {
            let owner = key.rsplit_once('.').map_or(key, |(object, _)| object);
            if key != EVERY_OBJECT && key.contains('*') {
                place.error(
                    Code::InvalidName,
                    "`*` stands only alone, for every object. It is not a pattern.",
                );
            } else if !objects.contains(key)
                && !objects.contains(owner)
                && let Some(object) = lookalikes.get(&owner.to_lowercase())
            {
                place.warn(
                    Code::UnknownName,
                    format!(
                        "No tool has the object `{owner}`. A permission names the object exactly, \
                     not the service name: did you mean `{object}`?"
                    ),
                );
            }
        });
        place.at("include").all_refer("permission set", &set.include, &config.permission_sets);
        place.at("exclude").all_refer("permission set", &set.exclude, &config.permission_sets);
    });
    root.at("permission_sets").refuse_cycles(&config.permission_sets, |set| {
        set.include.iter().chain(&set.exclude).collect()
    });
}

fn approval_rules(config: &Config, root: &mut Place<'_>) {
    let sets = config.permission_sets.keys().map(|it| (it.as_str(), config.rights(it))).collect();
    let mut section = root.at("tool_configurations");
    for (name, configuration) in &config.tool_configurations {
        let mut place = section.at(name);
        for (service, tool) in &configuration.tools {
            for (position, rule) in tool.approval_rules.iter().enumerate() {
                let mut tools = place.at("tools");
                let mut tool_place = tools.at(service);
                let mut rules = tool_place.at("approval_rules");
                let mut place = rules.at(position);
                people::listed(
                    config,
                    rule.approvers.iter().enumerate(),
                    &mut place.at("approvers"),
                );
                if let Some(reason) = obstacle(config, &sets, tool.object(service), tool, rule) {
                    place.warn(Code::Unusable, format!("This rule can never be met: {reason}."));
                }
            }
        }
    }
}

/// The requester needs the right to make the change, and so does an approver whom no rule names.
fn obstacle(
    config: &Config,
    sets: &HashMap<&str, ResolvedSet>,
    object: &str,
    tool: &ToolSettings,
    rule: &ApprovalRule,
) -> Option<String> {
    let holds = |user: &str, action, right| {
        let assigned = config.permission_sets_of(user);
        let mut held = assigned.iter().filter_map(|it| sets.get(&*it.name));
        held.any(|set| {
            set.grants(object, action, right) || set.grants_an_action(object, action, right)
        })
    };
    let named = config.members(&rule.approvers);
    // Whoever signs in next may be a member.
    let may_grow = |name| config.groups.get(name).is_some_and(|it| it.identity.is_some());
    let is_covered =
        |user: &&str| config.users[*user].substitute.is_some() && !config.users[*user].active;
    if rule.approvers.iter().any(may_grow) || named.iter().any(is_covered) {
        return None;
    }
    writes(tool).find_map(|write| {
        let users = config.users.keys().map(String::as_str);
        let mut involved = Vec::from_iter(users.filter(|it| holds(it, write.action, write.right)));
        let action = write.action.map(|it| format!(".{it}")).unwrap_or_default();
        let right = format!("the right {} on `{object}{action}`", write.right);
        let signs = |user: &&&str| involved.contains(user) || holds(user, None, Rights::READ);
        let signers = Vec::from_iter(named.iter().filter(signs).copied());
        if signers.is_empty() && !rule.approvers.is_empty() {
            return Some(format!("no approver is active and has the right R on `{object}`"));
        }
        if involved.is_empty() && rule.approvers.is_empty() {
            return Some(format!("no approver has {right}"));
        }
        involved.extend(signers);
        let is_alone = involved.iter().all(|it| *it == involved[0]);
        (rule.not_requester && is_alone)
            .then(|| format!("it takes two people, and only one has {right}"))
    })
}
