//! Flattens a permission set's includes and excludes, so that a question costs two hash lookups.

use std::collections::HashMap;
use std::ops::{BitOr, Sub};

use crate::{Config, Rights};

/// The key that stands for every object.
pub(crate) const EVERY_OBJECT: &str = "*";
/// The longest chain of sets that include or exclude one another.
pub(crate) const MOST_NESTED: usize = 64;

/// What one permission set grants, all told.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ResolvedSet(Exceptions<Exceptions<Rights>>);

impl ResolvedSet {
    /// Whether all of `rights` are held on `object`, or on that one `action` of it.
    pub fn grants(&self, object: &str, action: Option<&str>, rights: Rights) -> bool {
        let actions = self.0.get(object);
        action.map_or(&actions.otherwise, |action| actions.get(action)).contains(rights)
    }

    /// For bound actions in general, whether any one of them is granted.
    pub(crate) fn grants_an_action(
        &self,
        object: &str,
        action: Option<&str>,
        rights: Rights,
    ) -> bool {
        let mut actions = self.0.get(object).named.values();
        action.is_none() && rights == Rights::EXECUTE && actions.any(|it| it.contains(rights))
    }

    fn grant(&mut self, key: &str, rights: Rights) {
        if key == EVERY_OBJECT {
            self.0.each(|actions| actions.each(|held| *held = *held | rights));
            return;
        }
        // A table's name may hold a dot (`Cust. Ledger Entry`), so a key counts in both readings.
        self.0.entry(key).each(|held| *held = *held | rights);
        if let Some((object, action)) = key.rsplit_once('.') {
            let held = self.0.entry(object).entry(action);
            *held = *held | rights;
        }
    }

    fn combine(&mut self, other: &Self, how: fn(Rights, Rights) -> Rights) {
        self.0.combine(&other.0, |ours, theirs| {
            ours.combine(theirs, |ours, theirs| *ours = how(*ours, *theirs));
        });
    }
}

/// A value for every possible name: that of the few named, and one for all others.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Exceptions<T> {
    named: HashMap<String, T>,
    otherwise: T,
}

impl<T: Clone> Exceptions<T> {
    fn get(&self, name: &str) -> &T {
        self.named.get(name).unwrap_or(&self.otherwise)
    }

    fn entry(&mut self, name: &str) -> &mut T {
        self.named.entry(name.to_owned()).or_insert_with(|| self.otherwise.clone())
    }

    fn each(&mut self, change: impl FnMut(&mut T)) {
        self.named.values_mut().chain([&mut self.otherwise]).for_each(change);
    }

    fn combine(&mut self, other: &Self, how: impl Fn(&mut T, &T)) {
        for name in other.named.keys() {
            self.entry(name);
        }
        for (name, ours) in &mut self.named {
            how(ours, other.get(name));
        }
        how(&mut self.otherwise, &other.otherwise);
    }
}

impl Config {
    /// The rights of the set named `set`: its own and those of the sets that it includes, less
    /// those of the sets that it excludes. A set that validation would refuse grants nothing.
    pub fn rights(&self, set: &str) -> ResolvedSet {
        let mut resolved = HashMap::new();
        self.resolve(set, MOST_NESTED, &mut resolved);
        resolved.remove(set).unwrap_or_default()
    }

    /// Gives up at a missing set, and at a cycle by running out of `depth`.
    fn resolve<'a, 'b>(
        &'a self,
        name: &'a str,
        depth: usize,
        resolved: &'b mut HashMap<&'a str, ResolvedSet>,
    ) -> Option<&'b ResolvedSet> {
        if !resolved.contains_key(name) {
            let (set, depth) = (self.permission_sets.get(name)?, depth.checked_sub(1)?);
            let mut all = ResolvedSet::default();
            for (key, rights) in &set.permissions {
                all.grant(key, *rights);
            }
            for included in &set.include {
                all.combine(self.resolve(included, depth, resolved)?, Rights::bitor);
            }
            for excluded in &set.exclude {
                all.combine(self.resolve(excluded, depth, resolved)?, Rights::sub);
            }
            resolved.insert(name, all);
        }
        resolved.get(name)
    }
}
