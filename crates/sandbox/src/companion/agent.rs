//! An agent inside Business Central that answers questions about customers' credit. It is a
//! rule, not a model: it reports on the customers that a message names, or on all over their limit.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Code, Object};
use crate::business::insert;
use crate::business::views::{Ask, list};
use crate::data::{Company, Row, values};
use crate::fault::Outcome;
use crate::schema::master::CUSTOMERS;
use crate::schema::tables::AGENT_TASKS;

pub(super) fn object() -> Object {
    Object::new("5c3a9e10-7d42-4b6f-8a15-2e9f0c6d1b73", "CREDIT AGENT")
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    agent: String,
    external_id: String,
}

#[derive(Deserialize)]
pub struct Start {
    #[serde(flatten)]
    task: Task,
    title: String,
    message: String,
}

impl Task {
    fn find(&self, company: &Company) -> Outcome<Option<Row>> {
        object().check("agent", &self.agent)?;
        Ok(company.indexed(&AGENT_TASKS, &self.external_id.as_str().into()).next().cloned())
    }
}

/// A new task is running, and has finished when it is next asked about. One that is to be done
/// "overnight" stays running, to rehearse a timeout.
pub fn start(company: &mut Company, Start { task, title, message }: Start) -> Outcome<Json> {
    if task.find(company)?.is_some() {
        return get(company, task);
    }
    if [&task.external_id, &title, &message].iter().any(|text| text.is_empty()) {
        return Err(Code::Invalid.fault("externalId, title and message cannot be empty."));
    }
    let answer = answer(company, &message);
    let values =
        values! { externalId: task.external_id, title: title, message: message, answer: answer };
    insert(company, &AGENT_TASKS, values).map_err(|fault| Code::Invalid.fault(fault.message))?;
    Ok(state(None))
}

pub fn get(company: &mut Company, task: Task) -> Outcome<Json> {
    let Some(row) = task.find(company)? else { return Ok(json!({"found": false})) };
    Ok(state((!row.text("message").contains("overnight")).then(|| row.text("answer"))))
}

fn state(answer: Option<&str>) -> Json {
    json!({
        "found": true,
        "status": if answer.is_some() { "Completed" } else { "Running" },
        "completed": answer.is_some(),
        "stopped": false,
        "needsAttention": false,
        "messages": answer.as_slice(),
    })
}

fn is_over_limit(customer: &Row) -> bool {
    let limit = customer.decimal("creditLimit");
    !limit.is_zero() && customer.decimal("balanceLocal") > limit
}

fn answer(company: &Company, message: &str) -> String {
    let (message, information) = (message.to_lowercase(), company.information());
    let describe = |customer: &Row| {
        let (number, name) = (customer.text("number"), customer.text("displayName"));
        let standing = match customer.decimal("creditLimit") {
            limit if limit.is_zero() => "has no credit limit".to_owned(),
            limit if is_over_limit(customer) => format!("is over its credit limit of {limit}"),
            limit => format!("is within its credit limit of {limit}"),
        };
        let (balance, currency) =
            (customer.decimal("balanceLocal"), information.text("currencyCode"));
        format!("{number} {name} owes {balance} {currency} and {standing}.")
    };
    let is_named = |customer: &Row| {
        ["number", "displayName"]
            .iter()
            .any(|it| message.contains(&customer.text(it).to_lowercase()))
    };
    let mut customers = list(company, &CUSTOMERS, &Ask::default());
    let any_named = customers.iter().any(is_named);
    customers.retain(|it| if any_named { is_named(it) } else { is_over_limit(it) });
    if customers.is_empty() {
        return "No customer is over its credit limit.".to_owned();
    }
    customers.iter().map(describe).collect::<Vec<_>>().join("\n")
}
