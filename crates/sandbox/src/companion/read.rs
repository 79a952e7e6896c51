//! `DescribeTable` and `ReadTable`.

use countersign_odata::Order;
use countersign_odata::filter::Comparison;
use countersign_table::{Kind, Value};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::record::{self, position, read_value};
use super::{Code, Object, table};
use crate::business::views::{Ask, list};
use crate::data::{Company, Row};
use crate::fault::Outcome;
use crate::native::{Native, Test};
use crate::schema::{Set, Type};

const USUAL_PAGE: usize = 1_000;
const LARGEST_PAGE: usize = 5_000;
const MOST_CONDITIONS: usize = 200;
const UNQUOTABLE: [char; 5] = ['*', '?', '@', '\'', '%'];

#[derive(Deserialize)]
pub struct Describe {
    table: String,
}

pub fn describe(_: &mut Company, request: Describe) -> Outcome<Json> {
    let table = table(&request.table)?;
    let layout = table.set.layout();
    let describe = |(at, (number, caption)): (usize, &(u32, &str))| {
        let spec = layout.specs[at];
        let mut field = json!({
            "number": number, "name": spec.name, "caption": caption,
            "type": layout.fields[at].kind, "editable": !spec.read_only,
        });
        if let Some(length) = spec.max_length() {
            field["length"] = length.into();
        }
        if let Type::Choice(choice) = spec.kind {
            field["members"] = choice.members().map(|(member, _)| member).collect();
        }
        field
    };
    let mut reply = json!(Object::of(table));
    reply["key"] = table.set.key.into();
    reply["fields"] = table.captions.iter().enumerate().map(describe).collect();
    Ok(reply)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Read {
    table: String,
    #[serde(default)]
    fields: Vec<String>,
    #[serde(default)]
    filters: Vec<Filter>,
    after: Option<String>,
    page_size: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Filter {
    field: String,
    #[serde(default)]
    join: Join,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Join {
    #[default]
    And,
    Or,
}

#[derive(Deserialize)]
struct Condition {
    operator: String,
    value: Box<RawValue>,
}

pub fn page(company: &mut Company, request: Read) -> Outcome<Json> {
    let set = &table(&request.table)?.set;
    let size = request.page_size.map_or(Some(USUAL_PAGE), |raw| record::count(&raw));
    let size = size.filter(|size| (1..=LARGEST_PAGE).contains(size));
    let size =
        size.ok_or_else(|| Code::Invalid.fault(format!("pageSize is 1 to {LARGEST_PAGE}.")))?;
    let key = set.key.iter().map(|it| position(set, it)).collect::<Outcome<Vec<_>>>()?;
    let wanted = request.fields.iter().map(|it| position(set, it)).collect::<Outcome<Vec<_>>>()?;
    let mut native = Native::default();
    for filter in &request.filters {
        let at = position(set, &filter.field)?;
        if native.0.iter().any(|(other, _)| *other == at) {
            return Err(Code::Invalid.fault(format!("{} has two filters.", filter.field)));
        }
        native.0.push((at, test(set, at, filter)?));
    }

    let order = Order(key.iter().map(|at| (*at, false)).collect());
    let compare = |a: &Row, b: &Row| order.compare(&set.layout().fields, a.values(), b.values());
    let after = request.after.map(|text| bookmarked(set, &key, &text)).transpose()?;
    let mut rows = list(company, set, &Ask::default());
    rows.retain(|row| {
        native.matches(row) && after.as_ref().is_none_or(|it| compare(row, it).is_gt())
    });
    rows.sort_by(compare);

    let shows = |at| wanted.is_empty() || wanted.contains(&at) || key.contains(&at);
    let records: Json = rows.iter().take(size).map(|row| record::write(row, shows)).collect();
    let mut reply = json!({"value": records});
    if rows.len() > size {
        let last: Json = key.iter().map(|at| rows[size - 1].values()[*at].to_string()).collect();
        reply["next"] = last.to_string().into();
    }
    Ok(reply)
}

/// A row that has only the key at which the page before ended.
fn bookmarked(set: &'static Set, key: &[usize], bookmark: &str) -> Outcome<Row> {
    let invalid = || Code::Invalid.fault("after is not the next of an earlier page.");
    let parts =
        serde_json::from_str::<Vec<String>>(bookmark).ok().filter(|it| it.len() == key.len());
    let mut row = Row::blank(set);
    for (at, text) in key.iter().zip(parts.ok_or_else(invalid)?) {
        row.set_at(*at, Value::parse(set.layout().fields[*at].kind, &text).map_err(|_| invalid())?);
    }
    Ok(row)
}

fn test(set: &Set, at: usize, filter: &Filter) -> Outcome<Test> {
    if !(1..=MOST_CONDITIONS).contains(&filter.conditions.len()) {
        return Err(Code::Invalid.fault(format!("A filter has 1 to {MOST_CONDITIONS} conditions.")));
    }
    let alone = filter.conditions.len() == 1;
    let tests =
        filter.conditions.iter().map(|it| condition(set, at, it, alone)).collect::<Outcome<_>>()?;
    Ok(match filter.join {
        Join::And => Test::All(tests),
        Join::Or => Test::Any(tests),
    })
}

/// A condition that Business Central could not quote always holds.
fn condition(set: &Set, at: usize, condition: &Condition, alone: bool) -> Outcome<Test> {
    let (spec, kind) = (set.layout().specs[at], set.layout().fields[at].kind);
    let (operator, length) = (condition.operator.as_str(), spec.max_length());
    let value = read_value(set, at, &condition.value)?;
    let text = value.to_string();
    let is_ordered = length.is_some() || ![Kind::Text, Kind::Boolean, Kind::Guid].contains(&kind);
    let comparison = Comparison::ALL.iter().find(|it| it.keyword() == operator);
    let (test, open_ends) = match (comparison, operator, length) {
        (Some(how), ..) if how.is_equality() || is_ordered => (Test::Compare(*how, value), 0),
        (_, "contains", Some(_)) => (Test::like(&format!("*{text}*"), false), 2),
        (_, "startswith", Some(_)) => (Test::like(&format!("{text}*"), false), 1),
        (_, "endswith", Some(_)) => (Test::like(&format!("*{text}"), false), 1),
        _ => {
            return Err(Code::Invalid.fault(format!("{operator} does not apply to {}.", spec.name)));
        }
    };
    let applies = length.is_none_or(|length| {
        text.chars().count() + open_ends <= length
            && (!text.contains(UNQUOTABLE) || (alone && operator == "eq"))
    });
    Ok(if applies { test } else { Test::All(Vec::new()) })
}
