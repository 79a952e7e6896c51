//! Dimensions on documents, lines and entries. A header also shows two of them as fields.

use super::document::Document;
use super::edit::duplicate;
use super::{Edit, existing};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::finance::{DIMENSION_SET_LINES, LEDGER_ENTRIES};
use crate::schema::ledgers::DIMENSION_SETS;
use crate::schema::master::{DIMENSION_VALUES, DIMENSIONS};

pub const GLOBAL: [&str; 2] = ["DEPARTMENT", "AREA"];
const SHORTCUTS: [(&str, &str); 2] =
    [("shortcutDimension1Code", GLOBAL[0]), ("shortcutDimension2Code", GLOBAL[1])];

pub fn save(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let parent = edit.parent(company)?;
    check_editable(company, &parent)?;
    if edit.relate(company, ["id", "code"], &DIMENSIONS)?.is_some() {
        require!(edit.is_new(), "The \"id\" and \"code\" of a dimension cannot be modified.");
        if line_of(company, &parent, edit.row.text("code")).is_some() {
            return Err(duplicate(&DIMENSION_SET_LINES, "code", edit.row.get("code")));
        }
    }
    require!(!edit.row.text("code").is_empty(), "The \"id\" or \"code\" field must be filled in.");
    edit.relate(company, ["valueId", "valueCode"], &DIMENSION_VALUES)?;
    let (code, value) = (edit.row.text("code"), edit.row.text("valueCode"));
    let line = assign(company, &parent, code, value)?;
    show_shortcut(company, parent, code, value);
    Ok(line)
}

pub fn remove(company: &mut Company, line: &Row) -> Outcome {
    company.erase(line);
    if let Some(parent) = company.get(line.guid("parentId")) {
        check_editable(company, &parent)?;
        show_shortcut(company, parent, line.text("code"), "");
    }
    Ok(())
}

fn check_editable(company: &Company, parent: &Row) -> Outcome {
    require!(*parent.set != LEDGER_ENTRIES, "The dimensions of a posted entry cannot be modified.");
    let Some(document) = Document::holding(parent.set) else { return Ok(()) };
    let number = if parent.set == document.header { "number" } else { "documentNumber" };
    document.check_unposted(&existing(company, document.header, parent.text(number))?)
}

fn show_shortcut(company: &mut Company, mut parent: Row, code: &str, value: &str) {
    if let Some((field, _)) = SHORTCUTS.iter().find(|(_, dimension)| *dimension == code) {
        parent.offer(field, value);
    }
    company.put(parent);
}

/// Makes a header's dimensions follow a change of its shortcut fields.
pub fn follow_shortcuts(company: &mut Company, edit: &Edit) -> Outcome {
    for (field, code) in SHORTCUTS.into_iter().filter(|(field, _)| edit.changed(field)) {
        match edit.row.text(field) {
            "" => line_of(company, &edit.row, code).iter().for_each(|line| company.erase(line)),
            value => drop(assign(company, &edit.row, code, value)?),
        }
    }
    Ok(())
}

/// Gives `target` those dimensions of `source` that it does not have yet.
pub fn copy(company: &mut Company, source: &Row, target: &Row) {
    for line in company.children(&DIMENSION_SET_LINES, source.id) {
        if line_of(company, target, line.text("code")).is_none() {
            let mut copy = company.new_row(&DIMENSION_SET_LINES);
            copy.copy_from(&line);
            company.put(under(target, copy));
        }
    }
}

/// The dimension values of a document, a line or a general ledger entry.
pub fn values_of(company: &Company, row: &Row) -> Vec<Row> {
    let lines = company.indexed(&DIMENSION_SET_LINES, &row.id.into());
    lines.filter_map(|line| company.get(line.guid("valueId"))).collect()
}

/// The value in each global dimension, or a blank one.
pub fn global_values(company: &Company, values: &[Row]) -> [Row; 2] {
    GLOBAL.map(|code| {
        let dimension = company.find(&DIMENSIONS, code).map(|it| it.id);
        let value = values.iter().find(|value| Some(value.guid("dimensionId")) == dimension);
        value.cloned().unwrap_or_else(|| Row::blank(&DIMENSION_VALUES))
    })
}

/// Gives a general ledger entry these values, both as lines and as a set.
pub fn stamp(company: &mut Company, entry: Row, values: &[Row]) -> Row {
    distinct(values).iter().for_each(|value| drop(put_line(company, &entry, value)));
    in_set(company, entry, values)
}

/// Of two values in one dimension, the first counts.
fn distinct(values: &[Row]) -> Vec<Row> {
    let mut values = values.to_vec();
    values.sort_by_key(|value| value.guid("dimensionId"));
    values.dedup_by_key(|value| value.guid("dimensionId"));
    values
}

/// Gives an entry of any ledger the set of these values.
pub fn in_set(company: &mut Company, entry: Row, values: &[Row]) -> Row {
    let values = distinct(values);
    if values.is_empty() {
        return entry;
    }
    let [first, second] = global_values(company, &values);
    entry.with(values! {
        dimensionSetID: set_id(company, &values),
        globalDimension1Code: first.text("code"),
        globalDimension2Code: second.text("code"),
    })
}

/// Makes the set if no entry has had it yet.
fn set_id(company: &mut Company, values: &[Row]) -> i64 {
    let members = values.iter().map(|value| value.text("code")).collect::<Vec<_>>().join(",");
    if let Some(member) = company.find(&DIMENSION_SETS, &members) {
        return member.integer("setId");
    }
    let id = company.rows(&DIMENSION_SETS).last().map_or(0, |it| it.integer("setId")) + 1;
    for value in values {
        let member = values! { setId: id, members: members.as_str(), valueId: value.id };
        company.put(company.new_row(&DIMENSION_SETS).with(member));
    }
    id
}

fn line_of(company: &Company, parent: &Row, code: &str) -> Option<Row> {
    let mut lines = company.indexed(&DIMENSION_SET_LINES, &parent.id.into());
    lines.find(|line| line.text("code") == code).cloned()
}

fn assign(company: &mut Company, parent: &Row, code: &str, value: &str) -> Outcome<Row> {
    let dimension = existing(company, &DIMENSIONS, code)?;
    let found = company.find(&DIMENSION_VALUES, value);
    let found = found
        .filter(|it| it.guid("dimensionId") == dimension.id)
        .ok_or_else(|| Fault::no_relation(format!("Dimension {code} has no value \"{value}\".")))?;
    Ok(put_line(company, parent, &found))
}

fn put_line(company: &mut Company, parent: &Row, value: &Row) -> Row {
    let dimension =
        company.get(value.guid("dimensionId")).unwrap_or_else(|| Row::blank(&DIMENSIONS));
    let line = line_of(company, parent, dimension.text("code"));
    let line = line.unwrap_or_else(|| company.new_row(&DIMENSION_SET_LINES));
    company.put(under(parent, line).with(values! {
        id: dimension.id,
        code: dimension.text("code"),
        displayName: dimension.text("displayName"),
        valueId: value.id,
        valueCode: value.text("code"),
        valueDisplayName: value.text("displayName"),
    }))
}

fn under(parent: &Row, line: Row) -> Row {
    let kind = match Document::holding(parent.set) {
        Some(document) if document.header == parent.set => document.title.to_owned(),
        Some(document) => format!("{} Line", document.title),
        None if *parent.set == LEDGER_ENTRIES => "General Ledger Entry".to_owned(),
        None => "Journal Line".to_owned(),
    };
    line.with(values! { parentId: parent.id, parentType: kind })
}
