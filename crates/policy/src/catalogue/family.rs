//! Headers and their lines, whether or not the configuration names them as such.

use std::sync::Arc;

use countersign_odata::filter::Scope;
use countersign_odata::{EntitySet, Navigation};
use indexmap::IndexMap;

use super::{Fault, Tool};
use crate::{Address, Link, Object};

#[derive(Debug)]
pub(crate) struct Parentage {
    /// Where the agent has no tool for the header, one without rules that it cannot call.
    pub tool: Arc<Tool>,
    pub link: Link,
    /// BC lists or creates these records only under a parent.
    pub required: bool,
    /// Their key is unique only under one parent, as a dimension's is.
    pub shared: bool,
}

#[derive(Debug)]
pub(crate) struct Lines {
    pub object: Object,
    pub link: Link,
}

/// The field by which dimensions and attachments name a parent of any kind.
const SHARED_LINK: &str = "parentId";
const LINE_LINKS: [&str; 2] = ["documentId", "journalId"];

fn holds<'a>(parent: &'a EntitySet, child: &Object) -> impl Iterator<Item = &'a Navigation> {
    let leads = |it: &&Navigation| it.collection && it.target == child.set.name;
    parent.navigations.iter().filter(leads).filter(|it| !it.links.is_empty())
}

fn links_by(navigation: &Navigation, fields: &[&str]) -> bool {
    navigation.links.iter().any(|(_, child)| fields.contains(&child.as_str()))
}

/// The sets that `$metadata` shows `child` under.
pub(super) fn possible_parents(child: &Object) -> Vec<Object> {
    let is_parent = |set: &&Arc<EntitySet>| {
        set.name != child.set.name && set.name != "companies" && holds(set, child).next().is_some()
    };
    child
        .metadata
        .sets
        .values()
        .filter(is_parent)
        .filter_map(|set| child.sibling(&set.name))
        .collect()
}

impl Parentage {
    pub(super) fn new(
        tool: Arc<Tool>,
        child: &Object,
        configured: bool,
        links: &IndexMap<String, String>,
    ) -> Result<Self, Fault> {
        let link = link(&tool.object, child, links)?;
        let by = |names: &[&str]| {
            link.fields.iter().any(|(_, at)| names.contains(&&*child.fields()[*at].name))
        };
        let shared = by(&[SHARED_LINK]);
        Ok(Self { required: configured || shared || by(&LINE_LINKS), shared, link, tool })
    }
}

pub(super) fn link(
    parent: &Object,
    child: &Object,
    links: &IndexMap<String, String>,
) -> Result<Link, Fault> {
    let fault = |message| Fault::Setting { key: "parent_links", message };
    if (&parent.address, &parent.company) != (&child.address, &child.company)
        && !matches!(
            (&parent.address, &child.address),
            (Address::Table { .. }, Address::Table { .. })
        )
    {
        return Err(fault("A tool and its parent must be of the same type and route.".to_owned()));
    }
    let navigation = holds(&parent.set, child).next();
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
pub(super) fn declared_lines(header: &Object) -> Option<Lines> {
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
