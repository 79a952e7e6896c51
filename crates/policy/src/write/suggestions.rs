//! Where the values that a person could type into a field of a card come from.

use countersign_books::Role;
use countersign_books::references::{DIMENSION_CODE, DIMENSION_LINES, NAMING_FIELDS, coded_set};
use countersign_journal::{Child, Proposal, Values};
use countersign_odata::Filter;

use crate::{Access, Facts, Gate, ScanPermit, Stop};

#[derive(Debug)]
pub enum Suggestions {
    /// The members of an option. None, for a field that takes any value.
    Fixed(Vec<String>),
    /// The records that it names. The first column is the code, and the second, if any, the name.
    Records(Box<ScanPermit>),
}

/// The service name of the record that `prefix` leads to, and the values that the agent gave it.
fn record_at<'a>(proposal: &'a Proposal, prefix: &'a str) -> Option<(&'a str, &'a Values)> {
    let steps = Vec::from_iter(prefix.split_terminator('.'));
    let position = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
    let (change, steps) = match &steps[..] {
        ["rows", number, rest @ ..] => (proposal.changes.get(position(number)?)?, rest),
        all => (proposal.changes.first()?, all),
    };
    let (mut tool, mut values, mut children) = (&*change.tool, &change.values, &change.children);
    for [name, number] in steps.as_chunks().0 {
        let line: &Child = children.get(*name)?.get(position(number)?)?;
        (tool, values, children) = (name, &line.values, &line.children);
    }
    Some((tool, values))
}

impl Gate<'_> {
    /// Only what one of the agent's tools shows to this user.
    pub fn suggestions(
        &self,
        proposal: &Proposal,
        path: &str,
        facts: &Facts,
    ) -> Result<Suggestions, Stop> {
        let none = || Ok(Suggestions::Fixed(Vec::new()));
        let (prefix, name) = path.split_at(path.rfind('.').map_or(0, |at| at + 1));
        let Some((tool, values)) = record_at(proposal, prefix) else { return none() };
        let Some(Ok(tool)) = self.catalogue.entry(tool).map(|it| &it.bound) else { return none() };
        let Some(field) = tool.object.set.position(name).map(|at| &tool.object.fields()[at]) else {
            return none();
        };
        if let Some(choices) = &field.choices {
            return Ok(Suggestions::Fixed(
                choices.iter().map(|(member, _)| member.to_string()).collect(),
            ));
        }
        let value =
            |name: &str| proposal.entered.get(&format!("{prefix}{name}")).or(values.get(name));
        let naming = NAMING_FIELDS.iter().find(|it| it.reference.by_number == name);
        let set = match naming {
            Some(it) => {
                it.set(it.typed_by.and_then(|role| value(role.api_name())).map(String::as_str))
            }
            // Elsewhere, `code` is the record's own.
            None if name == DIMENSION_CODE && tool.object.set.name != DIMENSION_LINES => None,
            None => coded_set(name),
        };
        let object =
            set.filter(|_| tool.object.is_standard()).and_then(|it| tool.object.sibling(it));
        let Some(entry) = object.and_then(|it| self.catalogue.entry_on(&it)) else { return none() };
        let Ok((list, _)) = self.admit(&entry.name, Access::Read) else { return none() };
        let code = list.object.find(Role::Number).or(list.object.set.position("code"));
        let Some(code) = code.filter(|at| list.form.visible[*at]) else { return none() };
        let name = list.object.find(Role::DisplayName).filter(|at| list.form.visible[*at]);
        let columns = Vec::from_iter([code].into_iter().chain(name));
        Ok(Suggestions::Records(Box::new(self.read_all(
            &entry.name,
            &columns,
            &Filter::ALWAYS,
            facts,
        )?)))
    }
}
