//! Writes to API pages and web services.

use countersign_odata::wire::{self, Shape};
use countersign_odata::{Action, Field, Record};
use countersign_policy::Request;
use countersign_table::Value;
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Job;
use super::batch::{self, Reply};
use super::tree::Node;
use crate::connection::{Call, JSON};
use crate::{Cause, Refusal, path};

const LARGEST_BATCH: usize = 100;

#[derive(Deserialize)]
struct Returned {
    value: Option<Box<RawValue>>,
}

impl Job<'_> {
    pub(super) async fn send_to_page(&mut self) -> Result<(), Cause> {
        if self.nodes.iter().skip(1).any(stands_alone) {
            return self.create_in_batch().await;
        }
        let json = self.connection.text(&self.write.user, &self.page_call()).await?;
        self.accept(&json)
    }

    pub(super) fn page_call(&self) -> Call {
        let (object, parent) = (&self.write.tool.object, self.write.parent.as_ref());
        let at_record = |method, record| {
            Call::write(method, path::record(object, parent, record)).if_match(record)
        };
        match &self.write.request {
            Request::Create(_) => self.create_call(0),
            Request::Modify { record, .. } => {
                at_record(Method::PATCH, record).body(JSON, self.body(0))
            }
            Request::Delete { record } => at_record(Method::DELETE, record),
            Request::Action { record, action, parameters } => {
                self.action_call(record.as_ref(), action, parameters)
            }
        }
    }

    /// Reads the reply to [`Self::page_call`]. A proxy's page of HTML proves nothing.
    pub(super) fn accept(&mut self, json: &str) -> Result<(), Cause> {
        match &self.write.request {
            Request::Create(_) | Request::Modify { .. } => {
                self.nodes[0].stored = Some(stored(&self.nodes[0], json)?);
            }
            _ if json.trim().is_empty() => {}
            request => {
                let Returned { value } = serde_json::from_str(json)?;
                let returns =
                    matches!(request, Request::Action { action, .. } if action.returns_value);
                self.returned = value.filter(|_| returns);
            }
        }
        Ok(())
    }

    fn create_call(&self, at: usize) -> Call {
        let parent = self.write.parent.as_ref().filter(|_| at == 0);
        let path = path::collection(&self.nodes[at].tool.object, parent);
        Call::write(Method::POST, path).body(JSON, self.body(at))
    }

    fn action_call(
        &self,
        record: Option<&Record>,
        action: &Action,
        parameters: &[(usize, Value)],
    ) -> Call {
        let object = &self.write.tool.object;
        let body = json_object(&action.parameters, parameters);
        let Some(record) = record else {
            let path = path::procedure(&object.set.name, &action.name, &object.company.id);
            return Call::write(Method::POST, path).body(JSON, body);
        };
        let path = path::record(object, self.write.parent.as_ref(), record);
        let name = format!("{}.{}", object.metadata.namespace, action.name);
        let call = Call::write(Method::POST, format!("{path}/{}", path::segment(&name)));
        if parameters.is_empty() { call } else { call.body(JSON, body) }.if_match(record)
    }

    /// The node's fields, then the children that its navigations take.
    fn body(&self, at: usize) -> Vec<u8> {
        let node = &self.nodes[at];
        let mut body = json_object(node.tool.object.fields(), node.sent);
        // Two tools can be on the same lines, and a property may be named only once.
        let mut navigations: Vec<(&str, Vec<Vec<u8>>)> = Vec::new();
        for (link, children) in &node.children {
            let Some(name) = link.navigation.as_deref() else { continue };
            let bodies = children.iter().map(|child| self.body(*child));
            match navigations.iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) => known.extend(bodies),
                None => navigations.push((name, bodies.collect())),
            }
        }
        body.pop();
        for (name, children) in navigations {
            begin_property(name, &mut body);
            body.extend([b"[", &children.join(&b',')[..], b"]"].concat());
        }
        body.push(b'}');
        body
    }

    /// Children that no navigation takes are requests of their own, in one transaction.
    async fn create_in_batch(&mut self) -> Result<(), Cause> {
        let own: Vec<usize> =
            (0..self.nodes.len()).filter(|at| stands_alone(&self.nodes[*at])).collect();
        if own.len() > LARGEST_BATCH {
            return Err(Cause::Impossible(format!(
                "Business Central takes {LARGEST_BATCH} such records in one transaction, not {}. \
                 Create the header with fewer lines, then add the rest.",
                own.len()
            )));
        }
        let calls: Vec<_> = own.iter().map(|&at| (at, self.create_call(at))).collect();
        let call = batch::call(&self.write.tool.object, &calls)?.header("isolation", "snapshot");
        let json = self.connection.text(&self.write.user, &call).await?;
        let Reply { responses } = serde_json::from_str(&json)?;
        let header = responses.iter().find(|it| it.position() == Some(0) && it.is_success());
        let header = header.map(|it| stored(&self.nodes[0], it.json()));
        // One failure undoes all, though the requests before it still show 2xx.
        if let Some(failed) = responses.iter().find(|it| !it.is_success()) {
            if let Some(Ok(header)) = header {
                // Unless the page's code commits: then the header stays.
                self.nodes[0].stored = self.read_again(&header).await.ok().flatten();
            }
            return Err(Refusal { operation: failed.position(), ..failed.refusal() }.into());
        }
        let header = header.filter(|_| responses.len() == own.len());
        let header = header.ok_or_else(|| Cause::unreadable("it answers part of the batch"))??;
        self.nodes[0].stored = Some(header);
        Ok(())
    }
}

fn stands_alone(node: &Node<'_>) -> bool {
    node.parent.is_none_or(|(_, link)| link.navigation.is_none())
}

/// The record in a reply. Without its key and the fields sent, it is no proof of the write.
pub fn stored(node: &Node<'_>, json: &str) -> Result<Record, Cause> {
    let set = &node.tool.object.set;
    let record = Shape::of(&set.fields).record(json)?;
    let mut needed = set.key.iter().chain(node.sent.iter().map(|(at, _)| at));
    match needed.find(|at| record.values[**at] == Value::Null) {
        Some(at) => Err(Cause::unreadable(format!("it lacks `{}`", set.fields[*at].name))),
        None => Ok(record),
    }
}

/// Keeps the order of `values`, which is the metadata's: BC validates fields one by one.
pub fn json_object(fields: &[Field], values: &[(usize, Value)]) -> Vec<u8> {
    let mut json = vec![b'{'];
    for (at, value) in values {
        begin_property(&fields[*at].name, &mut json);
        wire::write_value(&fields[*at], value, &mut json);
    }
    json.push(b'}');
    json
}

fn begin_property(name: &str, json: &mut Vec<u8>) {
    let joint = if json.len() > 1 { "," } else { "" };
    json.extend(format!("{joint}{}:", serde_json::Value::from(name)).bytes());
}

#[cfg(test)]
mod corpus {
    use super::*;

    #[test]
    #[ignore = "needs the corpus"]
    fn a_recorded_batch_loads() {
        let folder = std::env::var("COUNTERSIGN_CORPUS").unwrap();
        let name = format!("{folder}/bc/responses/batch-two-lines-created.json");
        let json = std::fs::read_to_string(name).unwrap();
        let fields = [Field::new("sequence", countersign_table::Kind::Integer)];
        let Reply { responses } = serde_json::from_str(&json).unwrap();
        let read = responses.iter().map(|response| {
            let record = Shape::of(&fields).record(response.json()).unwrap();
            (response.id.as_deref(), response.is_success(), record.values)
        });
        assert_eq!(
            read.collect::<Vec<_>>(),
            [(Some("r1"), true, vec![40_000.into()]), (Some("r2"), true, vec![50_000.into()])]
        );
    }
}
