//! The names behind the numbers on a card, since nobody can judge `C10000` or `6100`.

use countersign_journal::CardName;
use countersign_table::Value;
use indexmap::IndexSet;

use crate::locate::equals_code;
use crate::write::examine::Examined;
use crate::write::{Case, gather};
use crate::{Request, Scan, Stop, Tool};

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
        tool: &Tool,
        Reference { field, set, number }: &Reference,
    ) -> Result<Option<CardName>, Stop> {
        let Some(object) = tool.object.sibling(set) else { return Ok(None) };
        let Some((by, name)) =
            object.set.position("number").zip(object.set.position("displayName"))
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
fn sent(tool: &Tool, values: &[(usize, Value)], record: &[Value]) -> Vec<Reference> {
    let object = &tool.object;
    let value_of = |name: &str| {
        let at = object
            .set
            .position(name)
            .filter(|at| object.is_standard() && tool.form.visible[*at])?;
        super::fields::value_at(values, at)
    };
    let of_type = |name: &str, usual| {
        let stored = || record.get(object.set.position(name)?);
        match value_of(name).or_else(stored).and_then(Value::as_text) {
            None => Some(usual),
            Some("Item") => Some("items"),
            Some("Account" | "G/L Account") => Some("accounts"),
            Some("Customer") => Some("customers"),
            Some("Vendor") => Some("vendors"),
            Some(_) => None,
        }
    };
    let fields = [
        ("customerNumber", Some("customers")),
        ("vendorNumber", Some("vendors")),
        ("lineObjectNumber", of_type("lineType", "items")),
        ("accountNumber", of_type("accountType", "accounts")),
    ];
    let reference = |(field, set): (_, Option<_>)| {
        Some(Reference { field, set: set?, number: value_of(field)?.clone() })
    };
    fields.into_iter().filter_map(reference).collect()
}
