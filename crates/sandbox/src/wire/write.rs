//! POST, PATCH and DELETE.

use std::collections::BTreeMap;

use countersign_odata::Field;
use countersign_odata::wire::{scalar, write_value};
use countersign_table::{Kind, Value};
use serde_json::value::RawValue;

use super::json::{Writer, etag, segment};
use super::path::List;
use super::query::{Query, position};
use super::{Call, Reply, read};
use crate::Quirk;
use crate::business::document::Document;
use crate::business::views::{linking, present};
use crate::business::{self, line, media, page};
use crate::data::{Company, Row, Values};
use crate::fault::{Fault, Outcome};
use crate::schema::{Access, Action, Link, Procedure, Set, Source, Spec};

type Object<'a> = BTreeMap<String, &'a RawValue>;

fn object(json: &[u8]) -> Outcome<Object<'_>> {
    serde_json::from_slice(json)
        .map_err(|error| Fault::bad_request(format!("Invalid Request Body: {error}.")))
}

fn body<'a>(call: &Call<'a>) -> Outcome<Object<'a>> {
    if !call.request.header("content-type").is_some_and(|it| it.contains("json")) {
        return Err(Fault::bad_request("The Content-Type must be application/json."));
    }
    object(&call.request.body)
}

/// A record's fields in metadata order, and the records nested in it.
struct Sent<'a> {
    values: Values,
    nested: Vec<(&'static Link, Vec<Object<'a>>)>,
}

fn read_record<'a>(call: &Call<'_>, set: &'static Set, object: &Object<'a>) -> Outcome<Sent<'a>> {
    let (mut values, mut nested) = (BTreeMap::new(), Vec::new());
    for (name, &raw) in object.iter().filter(|(name, _)| !name.contains('@')) {
        if let Some(link) = set.link(name) {
            if !link.many || link.target.access != Access::Full || !call.route.is_api() {
                return Err(Fault::bad_request(format!(
                    "'{name}' cannot be inserted with its parent."
                )));
            }
            let invalid = |_| Fault::bad_request(format!("'{name}' must be a list of records."));
            nested.push((link, serde_json::from_str(raw.get()).map_err(invalid)?));
            continue;
        }
        let at = position(set, name)?;
        if set.layout().specs[at].read_only {
            return Err(Fault::invalid_operation(format!("Control '{name}' is read-only.")));
        }
        values
            .insert(at, (set.layout().specs[at].name, read_value(&set.layout().fields[at], raw)?));
    }
    if values.is_empty() {
        return Err(Fault::bad_request("Values must be provided in the body."));
    }
    let mut values = values.into_values().collect();
    if call.has(Quirk::FieldReset) {
        line::forget_price(set, &mut values);
    }
    Ok(Sent { values, nested })
}

/// Numbers and booleans are bare and all else is quoted; neither stands in for the other.
fn read_value(field: &Field, raw: &RawValue) -> Outcome<Value> {
    let is_bare = field.kind.is_number() || field.kind == Kind::Boolean;
    let text = scalar(raw).filter(|_| raw.get().starts_with('"') != is_bare);
    let unreadable = || {
        Fault::bad_request(format!(
            "Cannot convert the literal {raw} for the property '{}'.",
            field.name
        ))
    };
    match (text, &field.choices) {
        (None, None) if raw.get() == "null" => Ok(field.kind.blank()),
        (Some(text), Some(members)) => field.parse(&text).map_err(|_| {
            let members: Vec<&str> = members.iter().map(|(member, _)| member.as_str()).collect();
            let members = members.join(",");
            Fault::unknown_option(format!(
                "'{text}' is not an option. The existing options are: {members}"
            ))
        }),
        (Some(text), None) if field.kind == Kind::Text || !text.is_empty() => {
            Value::parse(field.kind, &text).map_err(|_| unreadable())
        }
        _ => Err(unreadable()),
    }
}

pub fn create(company: &mut Company, call: &Call<'_>, list: &List) -> Outcome<Reply> {
    if list.set.access != Access::Full {
        return Err(call.not_allowed());
    }
    let query = Query::of(call, list.set)?;
    let row = insert(company, call, list.set, &list.within, &body(call)?)?;
    let mut reply = reply_with(company, call, &row, &query)?;
    let parent = call.path.rsplit_once('/').map(|(parent, _)| format!("{parent}/"));
    let location = format!("{}/{}{}", call.base, parent.unwrap_or_default(), segment(&row));
    reply.status = 201;
    reply.headers.push(("location", location));
    Ok(reply)
}

fn insert(
    company: &mut Company,
    call: &Call<'_>,
    set: &'static Set,
    within: &Values,
    object: &Object<'_>,
) -> Outcome<Row> {
    let Sent { mut values, nested } = read_record(call, set, object)?;
    for (name, value) in within {
        if values.iter().any(|sent| sent.0 == *name && sent.1 != *value) {
            return Err(Fault::rule(format!("The \"{name}\" does not match the parent.")));
        }
        values.push((name, value.clone()));
    }
    // An invoice discount cannot be spread until the lines are there.
    let is_header = Document::holding(set).is_some_and(|document| document.header == set);
    let late: Values = values.extract_if(.., |it| is_header && it.0 == "discountAmount").collect();
    let row = business::insert(company, set, values)?;
    for (link, objects) in nested {
        for object in objects {
            insert(company, call, link.target, &linking(&row, link), &object)?;
        }
    }
    if late.is_empty() { Ok(row) } else { business::modify(company, &row, late) }
}

/// Replies with the record as it stands now.
fn reply_with(company: &Company, call: &Call<'_>, row: &Row, query: &Query) -> Outcome<Reply> {
    let stored = business::stored(company, row)?;
    let shown = match row.set.source {
        Source::Page(_) => page::show(company, row.set, &stored),
        Source::View(_) => row.clone(),
        _ => present(company, stored.clone()).unwrap_or(stored),
    };
    Ok(read::record(company, call, &shown, query))
}

fn check_etag(call: &Call<'_>, row: &Row) -> Outcome {
    match call.request.header("if-match") {
        None => Err(Fault::no_etag(
            "Could not validate the client concurrency token required by the service. Please \
             provide a valid token in the client request.",
        )),
        Some(sent) if sent == "*" || sent == etag(row) => Ok(()),
        Some(_) => Err(Fault::changed("Another user has already changed the record.")),
    }
}

pub fn change(company: &mut Company, call: &Call<'_>, row: &Row) -> Outcome<Reply> {
    if row.set.access == Access::Read {
        return Err(call.not_allowed());
    }
    check_etag(call, row)?;
    let Sent { values, nested } = read_record(call, row.set, &body(call)?)?;
    if !nested.is_empty() {
        return Err(Fault::bad_request("A PATCH request cannot hold nested records."));
    }
    let row = business::modify(company, row, values)?;
    reply_with(company, call, &row, &Query::of(call, row.set)?)
}

pub fn upload(company: &mut Company, call: &Call<'_>, row: &Row) -> Outcome<Reply> {
    if row.set.stream() != Some("attachmentContent") {
        return Err(call.not_allowed());
    }
    check_etag(call, row)?;
    media::attach_content(company, row, &call.request.body).map(|_| Reply::empty())
}

pub fn delete(company: &mut Company, call: &Call<'_>, row: &Row) -> Outcome<Reply> {
    if row.set.access != Access::Full {
        return Err(call.not_allowed());
    }
    check_etag(call, row)?;
    business::delete(company, row).map(|()| Reply::empty())
}

/// `If-Match` is not looked at: nothing says that Business Central honours it here.
pub fn act(company: &mut Company, row: &Row, action: &Action) -> Outcome<Reply> {
    let entries = |company: &Company| company.rows(business::ledger::SALES.entries).count();
    let (row, before) = (business::stored(company, row)?, entries(company));
    (action.run)(company, &row)?;
    let posted_a_sale = Document::holding(row.set).is_some() && entries(company) > before;
    Ok(Reply { commits: posted_a_sale, ..Reply::empty() })
}

pub fn run(company: &mut Company, call: &Call<'_>, procedure: &Procedure) -> Outcome<Reply> {
    let sent = body(call)?;
    let is_known = |name: &&String| procedure.parameters.iter().any(|it| it.name == *name);
    if let Some(name) = sent.keys().find(|name| !is_known(name)) {
        return Err(Fault::bad_request(format!(
            "'{name}' is not a parameter of {}.",
            procedure.name
        )));
    }
    let argument = |spec: &Spec| match sent.get(spec.name) {
        Some(raw) => read_value(&spec.field(), raw),
        None => Err(Fault::bad_request(format!("The parameter '{}' is missing.", spec.name))),
    };
    let arguments = procedure.parameters.iter().map(argument).collect::<Outcome<Vec<_>>>()?;
    let value = (procedure.run)(company, &arguments)?;
    let Some(kind) = procedure.returns else { return Ok(Reply::empty()) };
    let mut writer = Writer::new(company, call, &super::metadata::type_name(kind, call.route));
    writer.name("value");
    write_value(&Spec::new("value", kind).field(), &value, &mut writer.out);
    Ok(Reply::json(writer.finish()))
}
