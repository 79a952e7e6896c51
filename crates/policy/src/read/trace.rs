//! The search for the effect of a write whose reply was lost.

use std::sync::Arc;

use countersign_journal::{Operation, Plan, Values};
use countersign_odata::filter::Scope;

use crate::locate::fields_filter;
use crate::{BoundTool, Facts, Gate, Object, Parent, Scan, ScanPermit, Stop};

impl Gate<'_> {
    /// Where to look. It takes no right, since the truth must be found even if rights have been
    /// withdrawn meanwhile.
    ///
    /// For a create without unique values, the rows are only likely matches, for a person to judge.
    pub fn trace(&self, plan: &Plan, facts: &Facts) -> Result<(Arc<BoundTool>, ScanPermit), Stop> {
        let tool = self.catalogue.entry(&plan.draft.tool).map(|entry| entry.tool()).transpose()?;
        let Some(tool) = tool.filter(|tool| holds_records_of(tool, plan)) else {
            return Err(Stop::Unavailable("There are no records to look in.".to_owned()));
        };
        let mut parent = None;
        if let Some(parentage) = tool.parent.as_ref().filter(|_| !plan.parent.is_empty()) {
            let found =
                facts.records(self.having(&parentage.tool.object, &plan.parent, None)?)?;
            let gone = || Stop::Absent("Its parent is gone.".to_owned());
            parent = Some(parentage.at(found.first().ok_or_else(gone)?.clone()));
        }
        let values = match &plan.operation {
            Operation::Create if plan.unique_values.is_empty() => &plan.draft.values,
            Operation::Create => &plan.unique_values,
            _ => &plan.key,
        };
        Ok((tool.clone(), ScanPermit(self.having(&tool.object, values, parent.as_ref())?)))
    }

    fn having(
        &self,
        object: &Object,
        values: &Values,
        parent: Option<&Parent>,
    ) -> Result<Scan, Stop> {
        let filter = fields_filter(values, Scope::all(object.fields()))?;
        Ok(Scan::whole(self.user, object, filter, parent))
    }
}

/// The configuration may have pointed the tool elsewhere since the write.
fn holds_records_of(tool: &BoundTool, plan: &Plan) -> bool {
    let object = &tool.object;
    object.connection == plan.connection
        && object.company.name == plan.company
        && tool.object_name == plan.draft.object
        && !object.fields().is_empty()
}
