//! Headers and their lines, whether or not the configuration names them as such.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_books::journals::APPLY_VENDOR_ENTRIES;
use countersign_books::references::{LINE_LINKS, SHARED_LINK};
use countersign_odata::filter::Scope;
use countersign_odata::{EntitySet, Metadata, Navigation, Record};
use indexmap::{IndexMap, IndexSet};

use super::{BindError, BoundTool, Form};
use crate::{Address, Link, Object, Parent};

#[derive(Debug)]
pub(crate) struct Parentage {
    /// Where the agent has no tool for the header, one without rules that it cannot call.
    pub tool: Arc<BoundTool>,
    pub link: Link,
    /// BC lists or creates these records only under a parent.
    required: bool,
    /// Their key is unique only under one parent, as a dimension's is.
    pub shared: bool,
}

#[derive(Debug)]
pub(crate) struct Lines {
    pub object: Object,
    pub link: Link,
}

fn collections(parent: &EntitySet) -> impl Iterator<Item = &Navigation> {
    parent.navigations.iter().filter(|it| it.collection && !it.links.is_empty())
}

fn links_by(navigation: &Navigation, fields: &[&str]) -> bool {
    navigation.links.iter().any(|(_, child)| fields.contains(&child.as_str()))
}

/// For each set of a service, the sets that `$metadata` shows it under.
pub(super) fn possible_parents(metadata: &Metadata) -> HashMap<String, IndexSet<String>> {
    let mut parents: HashMap<String, IndexSet<String>> = HashMap::new();
    for set in metadata.sets.values().filter(|set| set.name != "companies") {
        for navigation in collections(set).filter(|it| it.target != set.name) {
            parents.entry(navigation.target.clone()).or_default().insert(set.name.clone());
        }
    }
    parents
}

impl Parentage {
    pub(super) fn new(
        tool: Arc<BoundTool>,
        child: &Object,
        configured: bool,
        links: &IndexMap<String, String>,
    ) -> Result<Self, BindError> {
        let link = link(&tool.object, child, links)?;
        let by = |names: &[&str]| {
            link.fields.iter().any(|(_, at)| names.contains(&&*child.fields()[*at].name))
        };
        let shared = by(&[SHARED_LINK]) || link.fields.is_empty();
        Ok(Self { required: configured || shared || by(&LINE_LINKS), shared, link, tool })
    }

    /// Whether a record is out of reach until its parent has been found within reach.
    pub fn must_be_found(&self) -> bool {
        self.required || self.tool.is_bounded()
    }

    pub fn at(&self, record: Record) -> Parent {
        Parent { object: self.tool.object.clone(), record, link: self.link.clone() }
    }

    /// A link copies a value, so a child must not show what its parent hides.
    pub(super) fn check_hidden(&self, child: &Form) -> Result<(), BindError> {
        let parent = &self.tool.form;
        match self
            .link
            .fields
            .iter()
            .find(|(from, to)| !parent.visible[*from] && child.visible[*to])
        {
            Some(&(from, to)) => Err(BindError::setting(
                "parent_links",
                format!(
                    "{} would show {}, which {} hides. Hide it too.",
                    child.fields[to].name, parent.fields[from].name, self.tool.name
                ),
            )),
            None => Ok(()),
        }
    }
}

pub(super) fn link(
    parent: &Object,
    child: &Object,
    links: &IndexMap<String, String>,
) -> Result<Link, BindError> {
    let fault = |message: String| BindError::setting("parent_links", message);
    let is_table = |object: &Object| matches!(object.address, Address::Table { .. });
    let same_service = parent.address == child.address || is_table(parent) && is_table(child);
    if !same_service || parent.company != child.company {
        return Err(fault("A tool and its parent must be of the same type and route.".to_owned()));
    }
    // Entries to apply have no field that names their payment, and are reached only through it.
    let is_unlinked = child.standard().is_some_and(|set| set.name == APPLY_VENDOR_ENTRIES);
    let navigation = match is_unlinked {
        true => parent.set.navigation(&child.set.name),
        false => collections(&parent.set).find(|it| it.target == child.set.name),
    };
    let names: Vec<(&String, &String)> = match navigation {
        _ if !links.is_empty() => links.iter().collect(),
        Some(navigation) => navigation.links.iter().map(|(from, to)| (from, to)).collect(),
        None => {
            return Err(fault(format!(
                "Business Central does not say how {} belongs to {}: give parent_links.",
                child.set.name, parent.set.name
            )));
        }
    };
    let pair = |(from, to): (&String, &String)| {
        let position = |object: &Object, name| {
            Scope::all(object.fields()).position(name).map_err(|error| fault(error.to_string()))
        };
        let pair = (position(parent, from)?, position(child, to)?);
        let alike = parent.fields()[pair.0].kind == child.fields()[pair.1].kind;
        alike.then_some(pair).ok_or_else(|| fault(format!("{from} and {to} differ in type.")))
    };
    // Only API pages take a record posted to a navigation.
    let navigation = navigation.filter(|_| matches!(child.address, Address::Api { .. }));
    Ok(Link {
        navigation: navigation.map(|navigation| navigation.name.clone()),
        fields: names.into_iter().map(pair).collect::<Result<_, _>>()?,
    })
}

/// The lines of a document or journal, as `$metadata` has them.
pub(crate) fn declared_lines(header: &Object) -> Option<Lines> {
    let is_lines = |it: &&Navigation| {
        it.collection
            && (links_by(it, &LINE_LINKS)
                || it.name.ends_with("Lines") && !links_by(it, &[SHARED_LINK]))
    };
    header.set.navigations.iter().filter(is_lines).find_map(|navigation| {
        let object = header.sibling(&navigation.target)?;
        Some(Lines { link: link(header, &object, &IndexMap::new()).ok()?, object })
    })
}

/// Whether `child` is a kind of record that any object can have, rather than this one's lines.
pub(super) fn is_shared(child: &Object) -> bool {
    child.set.position(SHARED_LINK).is_some()
}
