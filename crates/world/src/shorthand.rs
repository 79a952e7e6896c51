//! The calls and questions that many tests repeat.

use std::time::Duration;

use countersign_journal::CallStatus;
use countersign_runtime::{Choice, Decide, RunView};
use countersign_store::audit::{Filter, Format};
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use crate::world::{Inspect, World, soon};

impl World {
    pub async fn lookup(&self, arguments: Value) -> RunView {
        self.call("lookup_data", arguments).await
    }

    /// The numbers of the records that match, in order.
    pub async fn numbers(&self, tool: &str, filter: &str) -> Vec<String> {
        let lookup =
            json!({"tool": tool, "filter": filter, "select": ["number"], "order_by": "number"});
        serde_json::from_value::<Vec<Vec<_>>>(self.lookup(lookup).await.rows()).unwrap().concat()
    }

    pub async fn create(&self, tool: &str, values: Value) -> RunView {
        self.call("create_record", json!({"tool": tool, "values": values})).await
    }

    pub async fn modify(&self, tool: &str, key: &str, values: Value) -> RunView {
        self.call("modify_record", json!({"tool": tool, "key": key, "values": values})).await
    }

    pub async fn invoke(&self, tool: &str, key: &str, action: &str) -> RunView {
        self.call("invoke_action", json!({"tool": tool, "key": key, "action": action})).await
    }

    /// One field of a customer, as Business Central has it.
    pub async fn customer(&self, number: &str, field: &str) -> Value {
        self.company.one("customers", &format!("number eq '{number}'")).await[field].take()
    }

    /// The audit trail, as it is exported.
    pub async fn trail(&self) -> Vec<Value> {
        let mut json = Vec::new();
        self.runtime.audit().export(Format::Json, &Filter::default(), &mut json).await.unwrap();
        serde_json::from_slice(&json).unwrap()
    }
}

/// The arguments that create a quote, with each item and its quantity as a line.
pub fn quote(reference: &str, lines: &[(&str, u32)]) -> Value {
    let lines: Vec<_> = lines.iter().map(|(item, quantity)| item_line(item, *quantity)).collect();
    json!({
        "tool": "salesQuotes",
        "values": {"customerNumber": "C10000", "externalDocumentNumber": reference},
        "children": {"salesQuoteLines": lines},
    })
}

pub fn item_line(item: &str, quantity: u32) -> Value {
    json!({"lineType": "Item", "lineObjectNumber": item, "quantity": quantity})
}

pub fn edit(field: &str, value: &str) -> Decide {
    Decide { values: [(field.to_owned(), value.to_owned())].into(), ..Choice::Approve.into() }
}

/// Why the card that `run` waits on needs a person.
#[track_caller]
pub fn concerns(run: &RunView) -> String {
    run.approval().card.concerns.iter().map(|it| &*it.text).collect::<Vec<_>>().join("\n")
}

/// A column of the first row that the last call gave.
#[track_caller]
pub fn cell(run: &RunView, column: &str) -> String {
    let table = run.last(CallStatus::Ok).table.as_ref().unwrap();
    let at = table.columns.iter().position(|it| it.name == column);
    table.rows[0][at.unwrap_or_else(|| panic!("no {column} in {table:?}"))].to_string()
}

/// Those keys of each object, as rows.
pub fn pick(objects: impl serde::Serialize, keys: &[&str]) -> Value {
    let row = |object: &Value| keys.iter().map(|key| object[key].clone()).collect::<Value>();
    json!(objects).as_array().unwrap().iter().map(row).collect()
}

/// For what another process does, which gives no signal.
pub async fn until(mut is_so: impl AsyncFnMut() -> bool) {
    soon(async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

/// The URL of a port that refuses connections for as long as the socket lives.
pub fn dead_end() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}
