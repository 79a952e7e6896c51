//! Drafts a change of what exists: a modify, a delete or an action.

use countersign_journal::{Change, Operation};
use countersign_table::Value;

use super::examine::{Drafted, Findings};
use super::fill::{Purpose, Sheet};
use super::{Case, prospect};
use crate::locate::Located;
use crate::{BoundTool, Request, Stop, standard};

impl<'a> Case<'a> {
    /// Values are checked before the key is looked up, so that a wrong one costs BC nothing.
    pub(super) fn alter(
        &self,
        tool: &BoundTool,
        row: usize,
        findings: &mut Findings<'a>,
    ) -> Result<Drafted, Stop> {
        let change = &self.proposal.changes[row];
        let prefix = &self.path_of(row);
        let mut fill = |form, purpose| {
            let sheet = Sheet { case: *self, tool, form, purpose, prefix };
            sheet.fill(&change.values, &mut findings.filling).map(Vec::from_iter)
        };
        match &change.operation {
            Operation::Action(name) => {
                let (action, form) = tool.action(name)?;
                let mut parameters = fill(form, Purpose::New)?;
                if let Some(mcp_tool) = tool.object.mcp_tool(name) {
                    mcp_tool.spell(action, &mut parameters)?;
                }
                let (record, parent) = match self.bound_record(tool, change)? {
                    Some(Located { record, parent }) => (Some(record), parent),
                    None => (None, None),
                };
                let proposed = record.as_ref().map(|it| it.values.clone()).unwrap_or_default();
                findings.made.extend(self.made_by(tool, name, &proposed)?);
                let request = Request::Action { record, action: action.clone(), parameters };
                Ok(Drafted { request, parent, proposed })
            }
            Operation::Modify => {
                let values = fill(&tool.form, Purpose::Modify)?;
                if values.is_empty() {
                    let mut message = "There is nothing to change: give `values`.".to_owned();
                    message.extend(
                        findings.filling.notes.iter().flat_map(|note| [" ", &note.for_model]),
                    );
                    return Err(Stop::Invalid(message));
                }
                let Located { record, parent } = self.record(tool, change)?;
                let proposed = prospect::modified(tool, &record.values, &values);
                prospect::check_stays(tool, &proposed, &record.values, &findings.filling)?;
                Ok(Drafted { request: Request::Modify { record, values }, parent, proposed })
            }
            _ => {
                let Located { record, parent } = self.record(tool, change)?;
                let proposed = record.values.clone();
                Ok(Drafted { request: Request::Delete { record }, parent, proposed })
            }
        }
    }

    fn record(&self, tool: &BoundTool, change: &Change) -> Result<Located, Stop> {
        let missing = || Stop::Invalid(format!("Give `key`: the {} record meant.", tool.name));
        let key = change.key.as_ref().ok_or_else(missing)?;
        self.gate.locate(tool, key, change.parent.as_ref(), self.facts)
    }

    /// The record that an action runs on. A codeunit and an agent have none.
    fn bound_record(&self, tool: &BoundTool, change: &Change) -> Result<Option<Located>, Stop> {
        if !tool.object.fields().is_empty() {
            return self.record(tool, change).map(Some);
        }
        match change.key {
            Some(_) => {
                Err(Stop::Invalid(format!("{} has no records: leave `key` out.", tool.name)))
            }
            None => Ok(None),
        }
    }

    /// The document that a standard action makes, where the agent has a tool for its kind: an
    /// order made from a quote is under the same rules as one created outright.
    fn made_by(
        &self,
        tool: &BoundTool,
        action: &str,
        source: &[Value],
    ) -> Result<Option<(&'a BoundTool, Vec<Value>)>, Stop> {
        let object = standard::made_by(&tool.object, action).and_then(|it| tool.object.sibling(it));
        let Some(entry) = object.and_then(|it| self.gate.catalogue.entry_on(&it)) else {
            return Ok(None);
        };
        let target = entry.tool()?;
        let document = prospect::converted(tool, source, target);
        if target.row_filter.evaluate(&document) == Some(false) {
            return Err(prospect::outside(target));
        }
        Ok(Some((target, document)))
    }
}
