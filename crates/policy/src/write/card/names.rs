//! The names behind the numbers on a card, since nobody can judge `C10000` or `6100`.

use countersign_books::Role;
use countersign_books::references::{NUMBER_FIELDS, NumberField};
use countersign_journal::CardName;
use countersign_table::Value;
use indexmap::IndexSet;

use crate::locate::equals_code;
use crate::write::examine::Examined;
use crate::write::{Case, gather};
use crate::{BoundTool, Request, Scan, Stop};

/// Each costs a request.
const MOST_NAMES: usize = 20;

/// A field that holds a number, and the standard set that it is a number in.
#[derive(PartialEq, Eq, Hash)]
struct Reference {
    field: &'static str,
    set: &'static str,
    number: Value,
}

impl Case<'_> {
    /// Of the customers, vendors, items and accounts that the change sets.
    pub(super) fn names(&self, row: &Examined<'_>) -> Result<Vec<CardName>, Stop> {
        let mut references = IndexSet::new();
        match &row.request {
            Request::Create(record) => {
                record.each(&mut |it| references.extend(sent(&it.tool, &it.values, &[])))
            }
            request => references.extend(sent(row.tool, request.values(), &row.proposed)),
        }
        let names = gather(references.iter().take(MOST_NAMES).map(|it| self.name(row.tool, it)))?;
        names.into_iter().filter_map(Result::transpose).collect()
    }

    fn name(
        &self,
        tool: &BoundTool,
        Reference { field, set, number }: &Reference,
    ) -> Result<Option<CardName>, Stop> {
        let Some(object) = tool.object.sibling(set) else { return Ok(None) };
        let Some((by, name)) =
            object.api_field(Role::Number).zip(object.api_field(Role::DisplayName))
        else {
            return Ok(None);
        };
        let scan = Scan::whole(self.gate.user, &object, equals_code(by, number.clone()), None);
        let found = self.facts.records_if_readable(scan)?.first().map(|record| &record.values);
        let shown = found.filter(|record| self.gate.catalogue.shows(&object, record, Some(name)));
        Ok(shown.map(|record| CardName {
            field: (*field).to_owned(),
            number: number.to_string(),
            name: record[name].to_string(),
        }))
    }
}

/// `record` gives a line's type where `values` do not.
fn sent(tool: &BoundTool, values: &[(usize, Value)], record: &[Value]) -> Vec<Reference> {
    let object = &tool.object;
    let value_of = |role| {
        let at =
            object.api_field(role).filter(|at| object.is_standard() && tool.form.visible[*at])?;
        super::fields::value_at(values, at)
    };
    let line_type =
        |role| value_of(role).or_else(|| record.get(object.api_field(role)?))?.as_text();
    let reference = |field: NumberField| {
        Some(Reference {
            field: field.number.api_name(),
            set: field.set(field.typed_by.and_then(line_type))?,
            number: value_of(field.number)?.clone(),
        })
    };
    NUMBER_FIELDS.into_iter().filter_map(reference).collect()
}
