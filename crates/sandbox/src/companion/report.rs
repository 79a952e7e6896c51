//! Report 101, the customer list, under the filters of its request page.

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_odata::filter::Comparison;
use countersign_table::Value;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Code, Object, table};
use crate::business::views::{Ask, list};
use crate::data::{Company, Row};
use crate::fault::{Fault, Outcome};
use crate::native::{Native, Test};
use crate::nesting::{split, structure};
use crate::print::Sheet;
use crate::schema::tables::Table;
use crate::schema::{Set, Type};

const COLUMNS: [(&str, &str); 6] = [
    ("No", "No."),
    ("Name", "Name"),
    ("City", "City"),
    ("Country_Region_Code", "Country"),
    ("Credit_Limit_LCY", "Credit Limit"),
    ("Balance_LCY", "Balance"),
];

pub(super) fn object() -> Object {
    Object::new(101, "Customer - List")
}

#[derive(Deserialize)]
pub struct Run {
    report: String,
    format: Format,
    parameters: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Pdf,
    Excel,
    Word,
    Html,
    Xml,
}

pub fn run(company: &mut Company, request: Run) -> Outcome<Json> {
    object().check("report", &request.report)?;
    let customers = table("Customer")?;
    let parameters = request.parameters.filter(|xml| !xml.is_empty());
    let filter =
        parameters.map(|xml| request_filter(customers, &xml)).transpose()?.unwrap_or_default();
    let rows = list(company, &customers.set, &Ask::default());
    let cells = |row: &Row| COLUMNS.map(|(field, _)| row.get(field).to_string()).into();
    let sheet = Sheet {
        title: object().name.to_owned(),
        notes: vec![company.profile().text("displayName").to_owned()],
        columns: COLUMNS.map(|(_, caption)| caption).into(),
        rows: rows.iter().filter(|row| filter.matches(row)).map(cells).collect(),
    };
    let bytes = match request.format {
        Format::Pdf => sheet.pdf(),
        Format::Html => sheet.html().into_bytes(),
        Format::Xml => sheet.xml().into_bytes(),
        Format::Excel | Format::Word => {
            return Err(
                Code::Refused.fault("The sandbox prints this report as pdf, html or xml only.")
            );
        }
    };
    Ok(json!({"content": BASE64_STANDARD.encode(bytes)}))
}

fn unreadable(what: &str) -> Fault {
    Code::Invalid.fault(format!("The sandbox cannot read {what} in the request page."))
}

/// Reads `VERSION(1) SORTING(Field1) WHERE(Field1=1(C1..C2),Field35=1(US))`.
fn request_filter(table: &Table, xml: &str) -> Outcome<Native> {
    let document =
        roxmltree::Document::parse(xml).map_err(|error| unreadable(&format!("XML ({error})")))?;
    let mut items = document.descendants().filter(|node| node.has_tag_name("DataItem"));
    let view =
        items.find(|node| node.attribute("name") == Some(table.set.name)).and_then(|it| it.text());
    let Some((_, clause)) = view.and_then(|view| view.split_once("WHERE(")) else {
        return Ok(Native::default());
    };
    let filter = |term: &str| {
        let (field, rest) = term.trim().split_once('=')?;
        let (kind, text) = rest.strip_suffix(')')?.split_once('(')?;
        let is_it = |(number, caption): &(u32, &str)| {
            field == format!("Field{number}") || field.trim_matches('"') == *caption
        };
        let at = table.captions.iter().position(is_it)?;
        let test = match kind {
            "0" | "CONST" => Test::Compare(Comparison::Eq, value(&table.set, at, text)?),
            _ => expression(&table.set, at, text)?,
        };
        Some((at, test))
    };
    let terms = split(clause.trim_end().strip_suffix(')').ok_or_else(|| unreadable(clause))?, ',');
    terms
        .into_iter()
        .map(|term| filter(term).ok_or_else(|| unreadable(term)))
        .collect::<Outcome<_>>()
        .map(Native)
}

/// The filters that users type: `1000..2000|3000`, `<>US&<>GB`, `@*desk*`.
fn expression(set: &Set, at: usize, text: &str) -> Option<Test> {
    let all =
        |part| split(part, '&').iter().map(|it| term(set, at, it.trim())).collect::<Option<_>>();
    split(text, '|')
        .into_iter()
        .map(|part| all(part).map(Test::All))
        .collect::<Option<_>>()
        .map(Test::Any)
}

fn term(set: &Set, at: usize, text: &str) -> Option<Test> {
    use Comparison::{Eq, Ge, Gt, Le, Lt};
    if text.contains('?') || structure(text).any(|(_, character, _)| "()".contains(character)) {
        return None;
    }
    let compare = |how, text: &str| Some(Test::Compare(how, value(set, at, text)?));
    let equal = |text: &str| match text.strip_prefix('@') {
        Some(pattern) => Some(Test::like(value(set, at, pattern)?.as_text()?, true)),
        None if text.contains('*') => Some(Test::like(value(set, at, text)?.as_text()?, false)),
        None => compare(Eq, text),
    };
    if let Some((dots, ..)) = structure(text).find(|it| text[it.0..].starts_with("..")) {
        let ends = [(Ge, &text[..dots]), (Le, &text[dots + 2..])]
            .into_iter()
            .filter(|it| !it.1.is_empty());
        return ends.map(|(how, end)| compare(how, end)).collect::<Option<_>>().map(Test::All);
    }
    if let Some(rest) = text.strip_prefix("<>") {
        return equal(rest).map(Box::new).map(Test::Not);
    }
    let signs = [(">=", Ge), ("<=", Le), (">", Gt), ("<", Lt)];
    match signs.into_iter().find_map(|(sign, how)| Some((how, text.strip_prefix(sign)?))) {
        Some((how, rest)) => compare(how, rest),
        None => equal(text.strip_prefix('=').unwrap_or(text)),
    }
}

fn value(set: &Set, at: usize, text: &str) -> Option<Value> {
    let quoted = text.trim().strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    let text = quoted.map_or_else(|| text.trim().to_owned(), |inner| inner.replace("''", "'"));
    let field = &set.layout().fields[at];
    match (set.layout().specs[at].kind, text.parse::<usize>()) {
        (Type::Code(_), _) => Some(text.to_uppercase().into()),
        (Type::Choice(choice), Ok(number)) => {
            choice.members().find(|it| it.1 == number).map(|it| it.0.trim().into())
        }
        _ => field.parse(&text).ok(),
    }
}
