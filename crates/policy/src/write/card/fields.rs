//! The fields on the card of a single change: a few that identify the record, then those sent.

use countersign_books::{Role, prominent};
use countersign_journal::CardField;
use countersign_odata::Field;
use countersign_table::Value;
use indexmap::IndexMap;

use super::context;
use crate::write::examine::Examined;
use crate::{BoundTool, Form, Request};

pub(super) fn of(row: &Examined<'_>) -> Vec<CardField> {
    let tool = row.tool;
    let record = row.request.record();
    let unsent = |field: &Field| {
        let name = &field.name;
        let old = record.zip(tool.object.set.position(name));
        CardField {
            name: name.clone(),
            kind: field.kind,
            old: old.map(|(record, at)| record.values[at].to_string()),
            new: None,
            asked: row.filling.asks_for(name),
        }
    };
    let mut fields: IndexMap<&str, CardField> = IndexMap::new();
    let usual = if tool.header().is_some() { prominent::of_line } else { prominent::of_record };
    for at in context(tool, usual) {
        let name = &tool.form.fields[at].name;
        let is_sent = value_at(row.request.values(), at).is_some();
        if is_sent || record.is_some_and(|record| !record.values[at].is_blank()) {
            fields.insert(name, unsent(&tool.form.fields[at]));
        }
    }
    let (form, values) = sent(row);
    for (at, field) in form.fields.iter().enumerate() {
        let name = field.name.as_str();
        let value = value_at(values, at);
        let may_show = form.visible[at] || fields.contains_key(name);
        if row.filling.asks_for(name) || value.is_some() && may_show {
            fields.entry(name).or_insert_with(|| unsent(field)).new = value.map(Value::to_string);
        }
    }
    if let (Request::Create(_), Some(at)) = (&row.request, open_price(tool, values)) {
        fields.entry(&form.fields[at].name).or_insert_with(|| unsent(&form.fields[at]));
    }
    fields.into_values().collect()
}

/// The price that a new line leaves to Business Central, if a person could give one.
pub(super) fn open_price(tool: &BoundTool, values: &[(usize, Value)]) -> Option<usize> {
    let is_open = |at: &usize| {
        let form = &tool.form;
        form.visible[*at] && form.fields[*at].editable_on_create && form.fill(*at).is_none()
    };
    let at = tool.header().and(tool.object.find(Role::Price)).filter(is_open)?;
    value_at(values, at).is_none().then_some(at)
}

/// A value asked for in a table is listed apart, so that it can be entered.
pub(super) fn missing_in_tables(row: &Examined<'_>) -> impl Iterator<Item = CardField> {
    let paths = row.filling.missing().filter(|path| path.contains('.'));
    paths.map(|path| CardField {
        name: path.to_owned(),
        kind: row.filling.kind_asked_for(path),
        old: None,
        new: None,
        asked: true,
    })
}

/// The form that the request's values belong to, and those values.
fn sent<'a>(row: &'a Examined<'_>) -> (&'a Form, &'a [(usize, Value)]) {
    match &row.request {
        Request::Action { action, parameters, .. }
            if let Ok((_, form)) = row.tool.action(&action.name) =>
        {
            (form, parameters)
        }
        request => (&row.tool.form, request.values()),
    }
}

pub(super) fn value_at(values: &[(usize, Value)], position: usize) -> Option<&Value> {
    values.iter().find(|(at, _)| *at == position).map(|(_, value)| value)
}
