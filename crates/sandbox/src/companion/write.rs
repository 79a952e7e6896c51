//! `WriteTables`.

use std::collections::BTreeMap;

use countersign_table::Value;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::record::{self, position, read_value};
use super::{Code, table};
use crate::business::views::matching;
use crate::business::{self, page};
use crate::data::{Company, Row, Values};
use crate::fault::{Fault, Outcome};
use crate::schema::{Access, Set};

const MOST_OPERATIONS: usize = 1_000;

#[derive(Deserialize)]
pub struct Write {
    operations: Vec<Operation>,
}

#[derive(Deserialize)]
struct Operation {
    action: Action,
    table: String,
    #[serde(default)]
    key: BTreeMap<String, Box<RawValue>>,
    etag: Option<String>,
    #[serde(default)]
    values: Vec<Given>,
    #[serde(default)]
    copy: Vec<Copied>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    Modify,
    Delete,
}

#[derive(Deserialize)]
struct Given {
    field: String,
    value: Box<RawValue>,
}

#[derive(Deserialize)]
struct Copied {
    field: String,
    operation: Box<RawValue>,
    from: String,
}

pub fn run(company: &mut Company, Write { operations }: Write) -> Outcome<Json> {
    if !(1..=MOST_OPERATIONS).contains(&operations.len()) {
        return Err(Code::Invalid.fault(format!("A call has 1 to {MOST_OPERATIONS} operations.")));
    }
    let targets =
        operations.iter().enumerate().map(|(at, it)| it.target(company).map_err(blame(at)));
    let targets = targets.collect::<Outcome<Vec<_>>>()?;
    let mut done = Vec::new();
    for (at, (operation, target)) in operations.iter().zip(targets).enumerate() {
        done.push(operation.perform(company, target, &done).map_err(blame(at))?);
    }
    let now =
        |row: &Row| current(company, row).map_or(Json::Null, |it| record::write(&it, |_| true));
    Ok(json!({"records": done.iter().map(now).collect::<Json>()}))
}

/// Puts the operation's index after the code.
fn blame(index: usize) -> impl Fn(Fault) -> Fault {
    move |fault| Fault::rule(fault.message.replacen(": ", &format!(": operation {index}: "), 1))
}

fn current(company: &Company, row: &Row) -> Option<Row> {
    company.get(row.id).map(|stored| page::show(company, row.set, &stored))
}

impl Operation {
    /// The record to modify or delete, if it is as the caller last read it.
    fn target(&self, company: &Company) -> Outcome<Option<Row>> {
        let set = &table(&self.table)?.set;
        if self.action == Action::Create {
            return Ok(None);
        }
        let incomplete =
            || Code::Invalid.fault(format!("An etag and the key {:?} are needed.", set.key));
        let etag = self
            .etag
            .as_ref()
            .filter(|_| self.key.len() == set.key.len())
            .ok_or_else(incomplete)?;
        let part = |name: &&'static str| {
            let raw = self.key.get(*name).ok_or_else(incomplete)?;
            Ok((*name, read_value(set, position(set, name)?, raw)?))
        };
        let key = set.key.iter().map(part).collect::<Outcome<Values>>()?;
        match matching(company, set, &key).pop() {
            None => Err(Code::NotFound.fault(format!("The {} does not exist.", set.name))),
            Some(row) if record::etag(&row) == *etag => Ok(Some(row)),
            Some(_) => Err(Code::Stale.fault("The record has changed since it was read.")),
        }
    }

    fn perform(&self, company: &mut Company, target: Option<Row>, done: &[Row]) -> Outcome<Row> {
        let set = &table(&self.table)?.set;
        if set.access == Access::Read {
            return Err(
                Code::Refused.fault(format!("Permissions prevent writing to {}.", set.name))
            );
        }
        let result = match target {
            Some(row) if self.action == Action::Delete => {
                business::delete(company, &row).map(|()| row)
            }
            Some(row) => business::modify(company, &row, self.values(company, set, done)?),
            None => business::insert(company, set, self.values(company, set, done)?),
        };
        result.map_err(|fault| Code::Refused.fault(fault.message))
    }

    fn values(&self, company: &Company, set: &Set, done: &[Row]) -> Outcome<Values> {
        let creates = self.action == Action::Create;
        let copied = self.copy.iter().filter(|_| creates).map(|copy| {
            let source =
                record::count(&copy.operation).and_then(|at| current(company, done.get(at)?));
            let source =
                source.ok_or_else(|| Code::Invalid.fault("A copy needs an earlier record."))?;
            let value = &source.values()[position(source.set, &copy.from)?];
            let at = position(set, &copy.field)?;
            let value = set.layout().fields[at].parse(&value.to_string());
            Ok((at, value.map_err(|message| Code::Invalid.fault(message))?))
        });
        let given = self.values.iter().map(|given| {
            let at = position(set, &given.field)?;
            Ok((at, read_value(set, at, &given.value)?))
        });
        let mut values = Values::new();
        for next in copied.chain(given) {
            let (at, value): (usize, Value) = next?;
            let spec = set.layout().specs[at];
            let length = value.as_text().map(|text| text.chars().count());
            let cause = match spec.max_length() {
                _ if spec.read_only || (!creates && set.key.contains(&spec.name)) => {
                    "cannot be written"
                }
                _ if values.iter().any(|(name, _)| *name == spec.name) => "is given twice",
                Some(most) if length > Some(most) => "is too long",
                _ => {
                    values.push((spec.name, value));
                    continue;
                }
            };
            return Err(Code::Invalid.fault(format!("{} {cause}.", spec.name)));
        }
        Ok(values)
    }
}
