//! From BC's rights on tables to rights on API sets.
//!
//! Includes and excludes are settled on tables first, since an API set may need one table from
//! one included set and another from the next. Where the file leaves a right in doubt, it is
//! withheld from what a set grants, and counted in what an excluded set takes away.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::Imported;
use super::permission_xml::{self, Identity, Permission, Set};
use super::standard::{self, Object, SETS};
use crate::problem::Flaw;
use crate::rights::MOST_NESTED;
use crate::text::line_at;
use crate::{PermissionSet, Rights};

/// What one set means for one object.
#[derive(Debug, Clone, Copy, Default)]
struct Reach {
    /// Held directly, on every row.
    certain: Rights,
    /// Perhaps held directly, on some row.
    possible: Rights,
    /// Taken away by this set or by one that it includes.
    excluded: Rights,
}

const ABSENT: Reach =
    Reach { certain: Rights::NONE, possible: Rights::ALL, excluded: Rights::NONE };

struct File<'a> {
    xml: &'a [u8],
    sets: IndexMap<&'a str, &'a Set>,
    settled: HashMap<(&'a str, Object), Reach>,
}

pub(super) fn convert(xml: &str) -> Result<Imported, Flaw> {
    let sets = &permission_xml::parse(xml)?;
    let mut file = File { xml: xml.as_bytes(), sets: IndexMap::new(), settled: HashMap::new() };
    for set in sets {
        let role = &set.identity.role;
        if let Some(first) = file.sets.insert(role, set) {
            let [first, line] = [first, set].map(|it| line_at(file.xml, it.offset));
            return Err((line, format!("`{role}` is defined twice: here and on line {first}.")));
        }
    }
    let mut imported = Imported::default();
    for set in sets {
        let role = &set.identity.role;
        let mut notes = file.left_out(set);
        if set.is_assignable {
            let permissions = file.permissions(set, &mut notes)?;
            let description = set.caption.clone();
            let converted = PermissionSet { description, permissions, ..PermissionSet::default() };
            imported.config.permission_sets.insert(role.clone(), converted);
        } else {
            notes.push("it is not assignable, so it counts only within other sets.".into());
        }
        imported.unmapped.extend(notes.iter().map(|note| format!("{role}: {note}")));
    }
    Ok(imported)
}

impl<'a> File<'a> {
    fn find(&self, identity: &Identity) -> Option<&'a Set> {
        self.sets.get(identity.role.as_str()).copied().filter(|set| identity.names(set))
    }

    fn permissions(
        &mut self,
        set: &'a Set,
        notes: &mut Vec<String>,
    ) -> Result<IndexMap<String, Rights>, Flaw> {
        let mut permissions = IndexMap::new();
        let mut lacking = Vec::new();
        for api in SETS {
            let mut reach = |object| self.reach(set, object, MOST_NESTED);
            let offered = standard::rights(api.offers);
            let mut rights = offered - (Rights::ALL - reach(Object::Table(api.table))?.certain);
            if rights != Rights::NONE && reach(api.publisher)?.excluded.contains(Rights::EXECUTE) {
                notes.push(format!("{} was left out, since its API page is excluded.", api.name));
                continue;
            }
            if let Some((table, needed)) = api.second_table {
                let needed = standard::rights(needed);
                let kept = rights - (needed - reach(Object::Table(table))?.certain);
                if kept != rights {
                    lacking.push(format!("{} {} (table {table})", api.name, rights - kept));
                }
                rights = kept;
            }
            if rights != Rights::NONE {
                permissions.insert(api.name.to_owned(), rights);
            }
        }
        if !lacking.is_empty() {
            let lacking = lacking.join(", ");
            notes
                .push(format!("withheld for want of the same right on a second table: {lacking}."));
        }
        Ok(permissions)
    }

    fn reach(&mut self, set: &'a Set, object: Object, depth: usize) -> Result<Reach, Flaw> {
        let role = set.identity.role.as_str();
        if let Some(reach) = self.settled.get(&(role, object)) {
            return Ok(*reach);
        }
        let depth = depth.checked_sub(1).ok_or_else(|| {
            let limit = format!("nests more than {MOST_NESTED} sets");
            (
                line_at(self.xml, set.offset),
                format!("`{role}` includes or excludes itself, or {limit}."),
            )
        })?;
        let mut related = |identity| match self.find(identity) {
            Some(other) => self.reach(other, object, depth),
            None => Ok(ABSENT),
        };
        let (mut reach, mut withheld) = own(set, object);
        for identity in &set.includes {
            let included = related(identity)?;
            reach.certain = reach.certain | included.certain;
            reach.possible = reach.possible | included.possible;
            reach.excluded = reach.excluded | included.excluded;
        }
        for identity in &set.excludes {
            let taken = related(identity)?.possible;
            (withheld, reach.excluded) = (withheld | taken, reach.excluded | taken);
        }
        reach.certain = reach.certain - withheld;
        self.settled.insert((role, object), reach);
        Ok(reach)
    }

    /// What the set's own lines and relations say that has no counterpart here.
    fn left_out(&self, set: &Set) -> Vec<String> {
        let absent = |identity: &&Identity| self.find(identity).is_none();
        let included = set.includes.iter().filter(absent).map(|it| {
            format!("it includes {}, which is not in the file and adds nothing.", it.role)
        });
        let excluded = set.excludes.iter().filter(absent).map(|it| {
            let advice = "so it grants nothing. Export the two together";
            format!("it excludes {}, which is not in the file, {advice}.", it.role)
        });
        let mut ids = IndexMap::<String, IndexSet<String>>::new();
        for permission in set.permissions.iter().filter(|it| !it.is_exclusion) {
            if let Some(reason) = reason(permission) {
                let id = if permission.id == 0 { "all".into() } else { permission.id.to_string() };
                ids.entry(format!("{reason}: {}", permission.object_type)).or_default().insert(id);
            }
        }
        let lines = ids
            .into_iter()
            .map(|(what, ids)| format!("{what} {}.", Vec::from_iter(ids).join(", ")));
        included.chain(excluded).chain(lines).collect()
    }
}

/// What the set's own lines grant on `object`, and what they withhold even if included.
fn own(set: &Set, object: Object) -> (Reach, Rights) {
    let is_named = set.permissions.iter().any(|it| !it.is_exclusion && it.object() == Some(object));
    let mut reach = Reach::default();
    let mut filtered = Rights::NONE;
    for line in &set.permissions {
        let is_general = line.object() == Some(object.every());
        if !is_general && line.object() != Some(object) {
            continue;
        }
        if line.is_exclusion {
            // On such a line, Indirect means "reduce to indirect".
            reach.excluded = reach.excluded | line.direct | line.indirect;
            continue;
        }
        reach.possible = reach.possible | line.direct;
        if line.is_filtered {
            filtered = Rights::ALL;
        }
        // A line for the one object may be there to narrow the line for all.
        if !(is_general && is_named) {
            reach.certain = reach.certain | line.direct;
        }
    }
    (reach, filtered | reach.excluded)
}

fn reason(permission: &Permission) -> Option<&'static str> {
    let is_shown = |object| SETS.iter().any(|api| api.tables().any(|table| table == object));
    Some(match permission.object() {
        _ if permission.direct | permission.indirect == Rights::NONE => return None,
        Some(Object::Table(_)) if permission.is_filtered => {
            "left out for having a security filter, which a tool's `row_filter` can replace"
        }
        Some(Object::Table(0)) => "granted only on the standard API sets, each by name",
        Some(table @ Object::Table(_)) if !is_shown(table) => "no standard API set is known for",
        Some(Object::Table(_)) if permission.indirect == Rights::NONE => return None,
        Some(Object::Table(_)) => "indirect rights were left out",
        _ => "the right to execute is never imported",
    })
}
