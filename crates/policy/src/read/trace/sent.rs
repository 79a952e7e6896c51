//! What a write sent, without anything hidden, for the person who is to settle it.

use std::sync::Arc;

use countersign_books::prominent;
use countersign_journal::{CardField, CardTable, Draft, Intent, Operation, Sent, Values};
use countersign_odata::Field;
use countersign_table::{Column, Table, Value};
use indexmap::IndexMap;

use crate::{BoundTool, Form, Gate};

impl Gate<'_> {
    /// `None` if the agent no longer has the tool, without which nothing says what is hidden.
    pub fn sent(&self, Intent { plan, before, .. }: &Intent) -> Option<Sent> {
        let tool = self.bound(&plan.draft)?;
        let (form, old) = match &plan.operation {
            Operation::Action(name) => (tool.action(name).ok()?.1, &Values::new()),
            _ => (&tool.form, before),
        };
        let card_field = |field: &Field, old: &Values, new: Option<&String>| CardField {
            name: field.name.clone(),
            kind: field.kind,
            old: old.get(&field.name).cloned(),
            new: new.cloned(),
            asked: false,
        };
        let is_kept = |field: &&Field| !plan.draft.values.contains_key(&field.name);
        let identifying = identifying(tool, before).filter(is_kept);
        let mut fields = Vec::from_iter(identifying.map(|field| card_field(field, before, None)));
        let sent = visible(form, &plan.draft.values);
        fields.extend(sent.map(|(field, text)| card_field(field, old, Some(text))));

        let mut lines = IndexMap::new();
        self.add_lines(&plan.draft, &mut lines);
        let lines = lines.into_iter().map(|(title, table)| CardTable { title, table }).collect();
        let number = tool.number_field().and_then(|at| before.get(&tool.form.fields[at].name));
        Some(Sent { number: number.cloned(), fields, lines })
    }

    pub(super) fn bound(&self, draft: &Draft) -> Option<&Arc<BoundTool>> {
        let tool = self.catalogue.entry(&draft.tool)?.bound.as_ref().ok()?;
        (tool.object_name == draft.object).then_some(tool)
    }

    /// A row for each child at any depth, in a table for its tool.
    fn add_lines(&self, draft: &Draft, tables: &mut IndexMap<String, Table>) {
        for child in &draft.children {
            let Some(tool) = self.bound(child) else { continue };
            let table = tables.entry(child.tool.clone()).or_default();
            table.push_named(visible(&tool.form, &child.values).map(|(field, text)| {
                let value = Value::parse(field.kind, text).unwrap_or_default();
                (Column { name: field.name.clone(), kind: field.kind }, value)
            }));
            self.add_lines(child, tables);
        }
    }
}

/// The visible fields that tell the record from others, of those that it has a value in.
fn identifying<'a>(tool: &'a BoundTool, record: &'a Values) -> impl Iterator<Item = &'a Field> {
    let usual = if tool.header().is_some() { prominent::of_line } else { prominent::of_record };
    let shown = usual(&tool.object.set).into_iter().filter(|at| tool.form.visible[*at]);
    shown
        .map(|at| &tool.form.fields[at])
        .filter(|field| record.get(&field.name).is_some_and(|text| !text.is_empty()))
}

fn visible<'a>(
    form: &'a Form,
    values: &'a Values,
) -> impl Iterator<Item = (&'a Field, &'a String)> {
    form.scope().iter().filter_map(|(_, field)| Some((field, values.get(&field.name)?)))
}
