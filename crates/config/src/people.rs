//! Who is in which group, who stands in for whom, and what stays of users from one version to the next.

use indexmap::IndexSet;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::naming::first_free;
use crate::validate::is_address;
use crate::{Assignment, Config, ErpRights, Group, Role, User};

/// Someone whom the `sign_in` provider vouches for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arrival {
    pub identity: String,
    /// What they sign in with, which is usually an address.
    pub login: Option<String>,
    pub name: Option<String>,
    pub email: Option<String>,
    /// The identities of their groups.
    pub groups: Vec<String>,
}

impl Config {
    pub fn active_user(&self, user: &str) -> Option<&User> {
        self.users.get(user).filter(|it| it.active)
    }

    /// Their full name, or else their user name.
    pub fn name_of<'a>(&'a self, user: &'a str) -> &'a str {
        self.users.get(user).and_then(|it| it.name.as_deref()).unwrap_or(user)
    }

    /// The user whom a person means by a user name or a full name, in any case.
    pub fn user_named(&self, name: &str) -> Option<&str> {
        let is_named = |(user, it): &(&String, &User)| {
            it.name.iter().chain([*user]).any(|it| it.to_lowercase() == name.to_lowercase())
        };
        self.users
            .get_key_value(name)
            .or_else(|| self.users.iter().find(is_named))
            .map(|it| it.0.as_str())
    }

    /// Those that list them, and then those of their last sign-in.
    pub fn groups_of(&self, user: &str) -> impl Iterator<Item = &str> {
        let listed = self.users.get(user).into_iter().flat_map(|it| &it.groups);
        let identities = self.learned.get(user).into_iter().flat_map(|it| &it.groups);
        listed.map(String::as_str).chain(identities.flat_map(|it| self.groups_known_as(it)))
    }

    fn groups_known_as<'a>(&'a self, identity: &'a str) -> impl Iterator<Item = &'a str> {
        let is_known =
            |it: &Group| it.identity.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(identity));
        self.groups.iter().filter(move |(_, it)| is_known(it)).map(|(name, _)| name.as_str())
    }

    /// Those that are defined, and those that only a user's `groups` names.
    pub fn group_names(&self) -> IndexSet<&str> {
        let listed = self.users.values().flat_map(|it| &it.groups);
        self.groups.keys().chain(listed).map(String::as_str).collect()
    }

    /// Their own and their groups'. An inactive user has none.
    pub fn roles_of(&self, user: &str) -> Vec<Role> {
        let Some(own) = self.active_user(user) else { return Vec::new() };
        let groups = || self.groups_of(user).filter_map(|it| self.groups.get(it));
        let is_held =
            |role: &Role| own.roles.contains(role) || groups().any(|it| it.roles.contains(role));
        [Role::Admin, Role::Auditor].into_iter().filter(is_held).collect()
    }

    pub fn administrators(&self) -> impl Iterator<Item = &str> {
        self.users.keys().map(String::as_str).filter(|it| self.roles_of(it).contains(&Role::Admin))
    }

    /// Their own and their groups'. An inactive user has none.
    pub fn permission_sets_of(&self, user: &str) -> Vec<Assignment> {
        let Some(own) = self.active_user(user) else { return Vec::new() };
        let groups = self.groups_of(user).filter_map(|it| self.groups.get(it));
        own.permission_sets
            .iter()
            .chain(groups.flat_map(|it| &it.permission_sets))
            .cloned()
            .collect()
    }

    /// Whether a list of users and groups holds `user`, active or not.
    pub fn lists(&self, names: &[String], user: &str) -> bool {
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        self.users.contains_key(user) && (has(user) || self.groups_of(user).any(has))
    }

    /// The users, active or not, that a list of users and groups holds, in its order.
    pub fn members<'a>(&'a self, names: &'a [String]) -> IndexSet<&'a str> {
        let mut members = IndexSet::new();
        for name in names.iter().map(String::as_str) {
            if self.users.contains_key(name) {
                members.insert(name);
            } else {
                let all = self.users.keys().map(String::as_str);
                members.extend(all.filter(|user| self.groups_of(user).any(|it| it == name)));
            }
        }
        members
    }

    /// The zone of absences: that of the first connection.
    pub fn time_zone(&self) -> TimeZone {
        let name = self.connections.values().next().and_then(|it| it.time_zone.as_deref());
        name.and_then(|it| TimeZone::get(it).ok()).unwrap_or(TimeZone::UTC)
    }

    pub fn day_at(&self, time: Timestamp) -> Date {
        self.time_zone().to_datetime(time).date()
    }

    pub fn erp_rights(&self, user: &str, company: &str) -> Option<&ErpRights> {
        self.learned.get(user)?.companies.get(company)
    }

    /// For a request that concerns no company, the first that has a say.
    fn in_approval_setup(
        &self,
        user: &str,
        company: &str,
        part: fn(&ErpRights) -> Option<&str>,
    ) -> Option<&str> {
        let companies = self.learned.get(user).filter(|_| self.rights_from_erp.approval_setup)?;
        let mut companies = companies.companies.iter();
        companies.find_map(|(name, it)| part(it).filter(|_| company.is_empty() || name == company))
    }

    pub fn approver_of(&self, user: &str, company: &str) -> Option<&str> {
        let own = self.users.get(user)?.approver.as_deref();
        own.or_else(|| self.in_approval_setup(user, company, |it| it.approver.as_deref()))
    }

    /// Who would stand in for them on `day`, whether or not they are away.
    pub fn substitute_of(&self, user: &str, company: &str, day: Date) -> Option<&str> {
        let own = self.users.get(user)?;
        let mut absences = own.absences.iter().filter(|it| (it.from..=it.to).contains(&day));
        let chosen = absences.find_map(|it| it.substitute.as_deref()).or(own.substitute.as_deref());
        chosen.or_else(|| self.in_approval_setup(user, company, |it| it.substitute.as_deref()))
    }

    /// Absent or inactive.
    pub fn is_away(&self, user: &str, day: Date) -> bool {
        let is_absent = |it: &User| it.absences.iter().any(|it| (it.from..=it.to).contains(&day));
        self.active_user(user).is_none_or(is_absent)
    }

    /// The user who has this identity, with their groups brought up to date. Someone new becomes
    /// a user if one of their groups is known.
    pub fn admit(&mut self, arrival: &Arrival) -> Option<String> {
        let claim = self.sign_in.as_ref()?.claim;
        let is_known = |it: &&String| self.groups_known_as(it).next().is_some();
        let mut groups = Vec::from_iter(arrival.groups.iter().filter(is_known).cloned());
        groups.sort();
        let is_same =
            |it: &User| it.identity.as_ref().is_some_and(|it| claim.same(it, &arrival.identity));
        let user = match self.users.iter().find(|(_, it)| is_same(it)) {
            Some((user, _)) => user.clone(),
            None if groups.is_empty() => return None,
            None => self.join(arrival),
        };
        self.learned.entry(user.clone()).or_default().groups = groups;
        Some(user)
    }

    fn join(&mut self, arrival: &Arrival) -> String {
        let Arrival { identity, login, name, email, .. } = arrival.clone();
        let wanted = login.as_ref().unwrap_or(&identity).to_lowercase();
        let wanted = wanted.replace(|it: char| !it.is_alphanumeric() && !"@.-_".contains(it), "-");
        let names = || self.users.keys().map(String::as_str).chain(self.group_names());
        let user = first_free(&wanted, "-", |it| names().any(|taken| taken.to_lowercase() == it));
        let name = name.map(|it| it.replace(char::is_control, " "));
        let email = email.or(login).filter(|it| is_address(it));
        let new = User { name, email, identity: Some(identity), ..User::default() };
        self.users.insert(user.clone(), new);
        self.learned.entry(user.clone()).or_default().has_joined = true;
        user
    }

    /// For a configuration that was written elsewhere, or earlier, and so knows nothing of those
    /// who have joined by signing in, or of the absences that people have entered.
    pub fn keep_people_of(&mut self, current: &Self) {
        let claim = current.sign_in.as_ref().map(|it| it.claim).unwrap_or_default();
        let identity = |it: &User| it.identity.as_ref().map(|it| claim.folded(it));
        let mut kept = Vec::new();
        for (name, was) in &current.users {
            let has_joined = current.learned.get(name).is_some_and(|it| it.has_joined);
            if let Some(user) = self.users.get_mut(name) {
                if user.absences.is_empty() && !was.absences.is_empty() {
                    user.absences.clone_from(&was.absences);
                    kept.push(name);
                }
            } else if has_joined && self.users.values().all(|it| identity(it) != identity(was)) {
                self.users.insert(name.clone(), was.clone());
                kept.push(name);
            }
        }
        // What is kept must not refuse the change by naming something that has gone.
        let users = IndexSet::<_>::from_iter(self.users.keys().cloned());
        for name in kept {
            let is_joined = current.users[name] == self.users[name];
            let user = &mut self.users[name];
            let of_absences = user.absences.iter_mut().map(|it| &mut it.substitute);
            let own = [&mut user.substitute, &mut user.approver].into_iter().filter(|_| is_joined);
            of_absences.chain(own).for_each(|it| drop(it.take_if(|it| !users.contains(it))));
            user.permission_sets
                .retain(|it| !is_joined || self.permission_sets.contains_key(&it.name));
        }
    }

    /// Takes what has been learned from `source`, for those who are still the same people.
    pub fn keep_learned_of(&mut self, source: &Self) {
        self.learned.clone_from(&source.learned);
        self.learned.retain(|name, learned| {
            let Some((now, was)) = self.users.get(name).zip(source.users.get(name)) else {
                return false;
            };
            if now.identity != was.identity {
                learned.groups.clear();
            }
            if now.email != was.email || self.rights_from_erp != source.rights_from_erp {
                learned.companies.clear();
            }
            *learned != Default::default()
        });
    }
}
