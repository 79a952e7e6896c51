//! A few of Business Central's reports, each a list of one table under its request page.

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_documents::Format;
use countersign_odata::typed::Expression;
use countersign_table::{Column, Kind, Value};
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Code, Object, no_such, table};
use crate::business::views::{Ask, list};
use crate::data::{Company, Row};
use crate::fault::{Fault, Outcome};
use crate::nesting::split;
use crate::schema::Type;
use crate::schema::tables::Table;

pub(super) struct Report {
    id: u32,
    name: &'static str,
    /// Also the name of its one data item.
    table: &'static str,
    /// By field number.
    columns: &'static [u32],
    /// Columns in place of those, and the option that switches to them.
    variant: Option<(&'static str, &'static [u32])>,
}

pub(super) static REPORTS: [Report; 4] = [
    Report {
        id: 101,
        name: "Customer - List",
        table: "Customer",
        columns: &[1, 2, 7, 35, 20, 59],
        variant: None,
    },
    Report {
        id: 104,
        name: "Customer - Detail Trial Bal.",
        table: "Cust. Ledger Entry",
        columns: &[3, 4, 5, 6, 11, 13, 14],
        variant: Some(("PrintAmountsInLCY", &[3, 4, 5, 6, 17, 16])),
    },
    Report {
        id: 301,
        name: "Vendor - List",
        table: "Vendor",
        columns: &[1, 2, 7, 35, 58],
        variant: None,
    },
    Report {
        id: 701,
        name: "Inventory - List",
        table: "Item",
        columns: &[1, 3, 22, 18, 68],
        variant: None,
    },
];

impl Report {
    pub(super) fn object(&self) -> Object {
        Object::new(self.id, self.name)
    }
}

#[derive(Deserialize)]
pub struct Run {
    report: String,
    format: Format,
    parameters: Option<String>,
}

pub fn run(company: &mut Company, request: Run) -> Outcome<Json> {
    let report = REPORTS.iter().find(|report| report.object().is(&request.report));
    let report = report.ok_or_else(|| no_such("report", &request.report))?;
    if request.format == Format::Csv {
        return Err(Code::Invalid.fault("The format is pdf, excel, word, html or xml."));
    }
    let table = table(report.table)?;
    let xml = request.parameters.filter(|xml| !xml.is_empty());
    let page = roxmltree::Document::parse(xml.as_deref().unwrap_or("<ReportParameters/>"))
        .map_err(|error| unreadable(&format!("XML ({error})")))?;
    let setting = |tag, name| {
        let mut nodes = page.descendants().filter(|node| node.has_tag_name(tag));
        nodes.find(|node| node.attribute("name") == Some(name)).and_then(|node| node.text())
    };
    let filters = filters(table, setting("DataItem", report.table).unwrap_or(""), company.today())?;
    let variant = report.variant.filter(|(option, _)| setting("Field", option) == Some("true"));
    let numbers = variant.map_or(report.columns, |(_, columns)| columns);
    let shown = numbers.iter().filter_map(|it| table.captions.iter().position(|own| own.0 == *it));
    let shown: Vec<usize> = shown.collect();

    let mut rows = list(company, &table.set, &Ask::default());
    rows.retain(|row| filters.iter().all(|filter| filter.holds(row)));
    let caption = |at: usize| table.captions[at].1.to_owned();
    let column =
        |&at: &usize| Column { name: caption(at), kind: table.set.layout().fields[at].kind };
    let cells = |row: &Row| shown.iter().map(|at| row.values()[*at].clone()).collect();
    let printed = countersign_documents::Report {
        title: report.name.to_owned(),
        company: company.profile().text("displayName").to_owned(),
        details: filters.iter().map(|it| (caption(it.at), it.expression.to_string())).collect(),
        table: countersign_table::Table {
            columns: shown.iter().map(column).collect(),
            rows: rows.iter().map(cells).collect(),
            truncated: false,
        },
        ..Default::default()
    };
    let bytes = countersign_documents::render(&printed, request.format);
    Ok(json!({"content": BASE64_STANDARD.encode(bytes.map_err(|it| Code::Refused.fault(it))?)}))
}

fn unreadable(what: &str) -> Fault {
    Code::Invalid.fault(format!("The sandbox cannot read {what} in the request page."))
}

struct FieldFilter {
    at: usize,
    expression: Expression,
    /// It names an enum's members by their numbers.
    by_number: bool,
}

impl FieldFilter {
    fn holds(&self, row: &Row) -> bool {
        let value = &row.values()[self.at];
        match row.set.layout().specs[self.at].kind {
            Type::Choice(choice) if self.by_number => choice.members().any(|(name, number)| {
                value.as_text() == Some(name.trim())
                    && self.expression.matches(&Value::Integer(number as i64))
            }),
            _ => self.expression.matches(value),
        }
    }
}

/// Reads `VERSION(1) SORTING(Field1) WHERE(Field1=1(C1..C2),Field35=1(US))`.
fn filters(table: &Table, view: &str, today: Date) -> Outcome<Vec<FieldFilter>> {
    let Some((_, clause)) = view.split_once("WHERE(") else { return Ok(Vec::new()) };
    let filter = |term: &str| {
        let (field, rest) = term.trim().split_once('=')?;
        let (_, text) = rest.strip_suffix(')')?.split_once('(')?;
        let is_it = |(number, caption): &(u32, &str)| {
            field == format!("Field{number}") || field.trim_matches('"') == *caption
        };
        let (at, layout) = (table.captions.iter().position(is_it)?, table.set.layout());
        let by_number = layout.fields[at].choices.is_some() && !text.contains(char::is_alphabetic);
        let expression = match layout.specs[at].kind {
            Type::Code(_) => Expression::parse(Kind::Text, &text.to_uppercase(), today),
            _ if by_number => Expression::parse(Kind::Integer, text, today),
            _ => Expression::parse(layout.fields[at].kind, text, today),
        };
        Some(FieldFilter { at, expression: expression.ok()?, by_number })
    };
    let terms = split(clause.trim_end().strip_suffix(')').ok_or_else(|| unreadable(clause))?, ',');
    terms.into_iter().map(|term| filter(term).ok_or_else(|| unreadable(term))).collect()
}
