//! Users and groups.

use std::collections::HashMap;

use countersign_table::unknown;

use super::permissions::assignments;
use super::{Place, Severity};
use crate::{Auth, Code, Config, User};

/// In an agent's `users`.
pub(super) const EVERYONE: &str = "*";

/// One address, with no name beside it.
pub(crate) fn is_address(text: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && part.chars().all(|it| it.is_alphanumeric() || ".!#$%&'*+/=?^_{|}~-".contains(it))
    };
    text.split_once('@').is_some_and(|(local, domain)| is_plain(local) && is_plain(domain))
}

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    let mut taken = HashMap::new();
    let mut own_name = |name: &str, place: &mut Place<'_>| {
        if name == EVERYONE {
            place.error(
                Code::InvalidName,
                "`*` is not a user. Give each user permission sets by name.",
            );
        } else if let Some(other) = taken.insert(name.to_lowercase(), name.to_owned()) {
            let message =
                format!("`{other}` is a user or a group already. Capitals do not tell two apart.");
            place.error(Code::Duplicate, message);
        } else if name.contains(" (before version ") {
            place.error(Code::InvalidName, "Such a name stands for someone who has left.");
        }
    };
    root.each("users", &config.users, |name, user, place| {
        own_name(name, place);
        assignments(config, &user.permission_sets, place);
        contact(config, user, place);
        groups(config, user, &mut place.at("groups"));
        cover(config, name, user, place);
    });
    root.each("groups", &config.groups, |name, group, place| {
        own_name(name, place);
        assignments(config, &group.permission_sets, place);
        if group.identity.is_some() && config.sign_in.is_none() {
            place
                .at("identity")
                .warn(Code::NoEffect, "`identity` has no effect without `sign_in`.");
        }
    });
    let mut connections = config.connections.iter();
    if config.rights_from_erp != Default::default()
        && let Some((name, _)) = connections.find(|(_, it)| matches!(it.auth, Auth::Delegated(_)))
    {
        let message = format!(
            "`{name}` signs in as each user, and so cannot read everyone's rights. Business Central \
             applies their permissions there already."
        );
        root.at("business_central_rights").error(Code::Conflict, message);
    }
}

fn contact(config: &Config, user: &User, place: &mut Place<'_>) {
    if user.name.as_ref().is_some_and(|it| it.contains(char::is_control)) {
        place.at("name").error(Code::InvalidValue, "A name is one line of text.");
    }
    match &user.email {
        Some(email) if !is_address(email) => {
            place
                .at("email")
                .error(Code::InvalidValue, "Expected one address, such as ana@example.com.");
        }
        None if user.active && config.rights_from_erp != Default::default() => {
            let message =
                "Business Central knows a user by their `email`, so this one has no rights there.";
            place.at("email").warn(Code::Missing, message);
        }
        _ => {}
    }
}

fn groups(config: &Config, user: &User, place: &mut Place<'_>) {
    for (position, group) in user.groups.iter().enumerate() {
        if config.users.contains_key(group) {
            place.at(position).error(Code::Conflict, format!("`{group}` is a user, not a group."));
        } else if !config.groups.contains_key(group) {
            let message = format!("The group `{group}` is not defined, so it gives no rights.");
            place.at(position).warn(Code::UnknownName, message);
        }
    }
}

fn cover(config: &Config, name: &str, user: &User, place: &mut Place<'_>) {
    let another = |other: &Option<String>, place: &mut Place<'_>| match other {
        Some(other) if other == name => place.error(Code::Conflict, "Choose another user."),
        Some(other) => place.refers("user", other, &config.users),
        None => {}
    };
    another(&user.substitute, &mut place.at("substitute"));
    another(&user.approver, &mut place.at("approver"));
    let mut absences = place.at("absences");
    for (position, absence) in user.absences.iter().enumerate() {
        let mut place = absences.at(position);
        another(&absence.substitute, &mut place.at("substitute"));
        if absence.to < absence.from {
            place.at("to").error(Code::InvalidValue, "An absence cannot end before it begins.");
        }
    }
}

/// Each is a user or a group.
pub(super) fn listed<'a>(
    config: &Config,
    names: impl IntoIterator<Item = (usize, &'a String)>,
    place: &mut Place<'_>,
) {
    for (position, name) in names.into_iter().filter(|(_, it)| !config.users.contains_key(*it)) {
        let groups = config.group_names();
        if !groups.contains(name.as_str()) {
            let noun = if groups.is_empty() { "user" } else { "user or group" };
            let message =
                unknown(noun, name, config.users.keys().map(String::as_str).chain(groups));
            place.at(position).report(Severity::Dangling, Code::UnknownName, message);
        }
    }
}
