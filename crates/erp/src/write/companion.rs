//! Writes through the companion extension: to tables, and tasks for BC's own agents.

use countersign_policy::Request;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Job;
use super::pages::stored;
use super::tree::Node;
use crate::companion::{self, spelt};
use crate::{AgentTask, Cause};

/// Within the contract's 150, even where each character takes two of BC's.
const LONGEST_TITLE: usize = 75;

#[derive(Deserialize)]
struct Written<'a> {
    #[serde(borrow)]
    records: Vec<Option<&'a RawValue>>,
}

impl Job<'_> {
    pub(super) async fn send_to_table(&mut self) -> Result<(), Cause> {
        let operations: Vec<_> = self.nodes.iter().map(|node| self.operation(node)).collect();
        let json = self.call("WriteTables", json!({"operations": operations})).await?;
        let Written { records } = serde_json::from_str(&json)?;
        let is_deletion = matches!(self.write.request, Request::Delete { .. });
        if records.len() != self.nodes.len() || records[0].is_none() != is_deletion {
            return Err(Cause::unreadable("it does not list the records written"));
        }
        for (node, record) in self.nodes.iter_mut().zip(records) {
            node.stored = record.map(|record| stored(node, record.get())).transpose()?;
        }
        Ok(())
    }

    fn operation(&self, node: &Node<'_>) -> serde_json::Value {
        let (object, fields) = (&node.tool.object, node.tool.object.fields());
        let values = node.sent.iter().map(
            |(at, value)| json!({"field": fields[*at].name, "value": spelt(&fields[*at], value)}),
        );
        let mut operation = json!({
            "action": self.write.intent.plan.operation.to_string(),
            "table": companion::id(object),
            "values": values.collect::<Vec<_>>(),
        });
        if let Some(record) = self.write.request.record() {
            for &at in &object.set.key {
                operation["key"][&fields[at].name] = json!(spelt(&fields[at], &record.values[at]));
            }
            operation["etag"] = record.etag.as_deref().unwrap_or_default().into();
        }
        if let Some((parent, link)) = node.parent {
            // What BC has yet to give the header, such as its number.
            let open =
                link.fields.iter().filter(|(_, own)| node.sent.iter().all(|it| it.0 != *own));
            let copies = open.map(|&(from, own)| {
                let from = &self.nodes[parent].tool.object.fields()[from].name;
                json!({"field": fields[own].name, "operation": parent, "from": from})
            });
            operation["copy"] = copies.collect();
        }
        operation
    }

    pub(super) async fn start_task(&self) -> Result<(), Cause> {
        let task = self.write.intent.plan.draft.values.get("task").map_or("", |task| task.trim());
        let title: String = task.lines().take(1).flat_map(str::chars).take(LONGEST_TITLE).collect();
        if title.is_empty() {
            return Err(Cause::Impossible("Give `task`: what the agent is to do.".to_owned()));
        }
        let request = json!({
            "agent": companion::id(&self.write.tool.object),
            "externalId": self.write.intent.id,
            "title": title,
            "message": task,
        });
        let started: AgentTask =
            serde_json::from_str(&self.call("StartAgentTask", request).await?)?;
        started.found.then_some(()).ok_or_else(|| Cause::unreadable("it shows no task"))
    }

    async fn call(&self, procedure: &str, request: serde_json::Value) -> Result<String, Cause> {
        let call = companion::call(&self.write.tool.object.company, procedure, &request);
        self.connection.call_companion(&self.write.user, &call).await
    }
}
