//! Pages: stored rows under the names and words that Business Central's own pages and tables use.

use countersign_table::Value;

use super::document::Document;
use super::views::present;
use crate::data::{Company, Row, Values};
use crate::fault::{Fault, Outcome};
use crate::schema::Set;

/// Posted documents are in other tables than the drafts that pages show.
fn is_posted(company: &Company, row: &Row) -> bool {
    Document::holding(row.set).is_some_and(|document| {
        let header = if row.set == document.header { row.id } else { row.guid("documentId") };
        company.get(header).is_some_and(|header| document.is_posted(&header))
    })
}

pub fn list(company: &Company, page: &'static Set, bases: &[&'static Set]) -> Vec<Row> {
    let rows = bases.iter().flat_map(|base| company.rows(base));
    rows.filter(|row| !is_posted(company, row)).map(|row| show(company, page, row)).collect()
}

pub fn show(company: &Company, page: &'static Set, stored: &Row) -> Row {
    let stored = present(company, stored.clone()).unwrap_or_else(|| stored.clone());
    let mut row = Row::blank(page);
    (row.id, row.version) = (stored.id, stored.version);
    for (at, spec) in page.layout().specs.iter().enumerate() {
        let value = match spec.source {
            "id" => stored.id.into(),
            source if stored.set.has(source) => stored.get(source).clone(),
            _ => continue,
        };
        let renamed = spec.renames.iter().find(|(name, _)| value.as_text() == Some(name));
        row.set_at(at, renamed.map_or(value, |(_, shown)| (*shown).into()));
    }
    row
}

pub(super) fn insert(
    company: &mut Company,
    page: &'static Set,
    bases: &[&'static Set],
    values: Values,
) -> Outcome<Row> {
    let kind = values.iter().find(|(name, _)| *name == "Document_Type").map(|(_, kind)| kind);
    let fits = |base: &&&Set| match (Document::holding(base), kind) {
        (Some(document), Some(kind)) => kind.as_text() == Some(document.kind),
        _ => true,
    };
    let base = bases.iter().find(fits);
    let base =
        base.ok_or_else(|| Fault::rule(format!("{} has no such Document Type.", page.name)))?;
    let row = super::insert(company, base, translate(page, base, values))?;
    Ok(show(company, page, &row))
}

pub(super) fn modify(company: &mut Company, row: &Row, values: Values) -> Outcome<Row> {
    let renames =
        |(name, value): &(&str, Value)| row.set.key.contains(name) && row.get(name) != value;
    if values.iter().any(renames) {
        return Err(Fault::rule("The sandbox cannot rename a record through a page."));
    }
    let stored = super::stored(company, row)?;
    let changed = super::modify(company, &stored, translate(row.set, stored.set, values))?;
    Ok(show(company, row.set, &changed))
}

fn translate(page: &Set, base: &Set, values: Values) -> Values {
    let stored = |(name, value): (&str, Value)| {
        let spec = page.layout().specs[page.position(name)?];
        let renamed = spec.renames.iter().find(|(_, shown)| value.as_text() == Some(shown));
        base.has(spec.source).then(|| (spec.source, renamed.map_or(value, |it| it.0.into())))
    };
    values.into_iter().filter_map(stored).collect()
}
