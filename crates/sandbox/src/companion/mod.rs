//! The companion extension's codeunit, as `companion/CONTRACT.md` specifies it.

mod agent;
mod read;
mod record;
mod report;
mod write;

use std::fmt::Display;

use countersign_table::Value;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::data::Company;
use crate::fault::{Fault, Outcome};
use crate::schema::tables::{TABLES, Table};
use crate::schema::{Procedure, Type, fields};

macro_rules! procedures {
    ($($name:ident: $run:expr,)*) => {
        &[$(Procedure {
            name: concat!("Countersign_", stringify!($name)),
            parameters: fields! { request: Memo },
            returns: Some(Type::Memo),
            run: |company, arguments| call(company, arguments, $run),
        }),*]
    };
}

pub static PROCEDURES: &[Procedure] = procedures! {
    Version: |_, Nothing {}| Ok(json!({"contract": 1})),
    ListObjects: list_objects,
    DescribeTable: read::describe,
    ReadTable: read::page,
    WriteTables: write::run,
    RunReport: report::run,
    StartAgentTask: agent::start,
    GetAgentTask: agent::get,
};

/// Requests and replies are JSON inside a string. Decimals are strings inside that.
fn call<'a, Request: Deserialize<'a>, Reply: Serialize>(
    company: &mut Company,
    arguments: &'a [Value],
    run: fn(&mut Company, Request) -> Outcome<Reply>,
) -> Outcome<Value> {
    let request = serde_json::from_str(arguments[0].as_text().unwrap_or_default());
    let reply = run(company, request.map_err(|error| Code::Invalid.fault(error))?)?;
    serde_json::to_string(&reply).map(Value::from).map_err(|it| Fault::internal(it.to_string()))
}

#[derive(Debug, Clone, Copy)]
enum Code {
    Invalid,
    NotFound,
    Stale,
    Refused,
}

impl Code {
    fn fault(self, message: impl Display) -> Fault {
        Fault::rule(format!("Countersign.{self:?}: {message}"))
    }
}

/// A table, report or agent.
#[derive(Serialize)]
struct Object {
    id: String,
    name: &'static str,
    caption: &'static str,
}

impl Object {
    fn new(id: impl Display, name: &'static str) -> Self {
        Self { id: id.to_string(), name, caption: name }
    }

    fn of(table: &Table) -> Self {
        Self::new(table.id, table.set.name)
    }

    fn is(&self, name: &str) -> bool {
        self.id == name || self.name == name
    }

    fn check(&self, noun: &str, name: &str) -> Outcome {
        self.is(name).then_some(()).ok_or_else(|| no_such(noun, name))
    }
}

fn no_such(noun: &str, name: &str) -> Fault {
    Code::NotFound.fault(format!("There is no {noun} {name}."))
}

fn table(name: &str) -> Outcome<&'static Table> {
    TABLES.iter().find(|table| Object::of(table).is(name)).ok_or_else(|| no_such("table", name))
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Listing {
    Table,
    Report,
    Agent,
}

fn list_objects(_: &mut Company, listing: Listing) -> Outcome<serde_json::Value> {
    let objects = match listing {
        Listing::Table => TABLES.iter().map(Object::of).collect(),
        Listing::Report => report::REPORTS.iter().map(report::Report::object).collect(),
        Listing::Agent => vec![agent::object()],
    };
    Ok(json!({"objects": objects}))
}
