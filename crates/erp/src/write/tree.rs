//! The records of one write as a flat list: the header first, each parent before its children.

use countersign_journal::Difference;
use countersign_odata::Record;
use countersign_policy::{BoundTool, Link, NewRecord, Request, Write};
use countersign_table::Value;

pub struct Node<'a> {
    pub tool: &'a BoundTool,
    pub sent: &'a [(usize, Value)],
    /// The price and the discount that a change of quantity is to leave as they were.
    pub kept: Vec<(usize, Value)>,
    /// Its parent's position in the list, and how it hangs under it.
    pub parent: Option<(usize, &'a Link)>,
    /// The positions of its children, a list for each child tool.
    pub children: Vec<(&'a Link, Vec<usize>)>,
    /// Such as `salesQuoteLines.2`; empty for the header.
    pub place: String,
    /// As BC has it after the write, once that is known.
    pub stored: Option<Record>,
}

impl<'a> Node<'a> {
    pub fn header(tool: &'a BoundTool, sent: &'a [(usize, Value)]) -> Self {
        Self {
            tool,
            sent,
            kept: Vec::new(),
            parent: None,
            children: Vec::new(),
            place: String::new(),
            stored: None,
        }
    }

    pub fn change(tool: &'a BoundTool, sent: &'a [(usize, Value)], before: &Record) -> Self {
        Self { kept: tool.object.kept_pricing(sent, &before.values), ..Self::header(tool, sent) }
    }

    /// The place in words: `salesQuoteLines 2`.
    pub fn name(&self) -> String {
        self.place.replace('.', " ")
    }

    /// The approved values that `record` does not hold. A tax code is none of them: BC refuses one
    /// that it does not know, and may show one that it does under another name.
    pub fn unlike<'b>(&'b self, record: &'b Record) -> impl Iterator<Item = &'b (usize, Value)> {
        let object = &self.tool.object;
        let is_renamed =
            |at: usize| object.may_replace(&object.fields()[at].name) && !object.is_pricing(at);
        let approved = self.sent.iter().chain(&self.kept);
        approved.filter(move |(at, value)| !is_same(value, &record.values[*at]) && !is_renamed(*at))
    }

    pub fn difference(&self, (at, sent): &(usize, Value), record: &Record) -> Difference {
        let field = format!("{}.{}", self.place, self.tool.object.fields()[*at].name);
        Difference {
            field: field.trim_start_matches('.').to_owned(),
            sent: sent.to_string(),
            stored: record.values[*at].to_string(),
            hidden: !self.tool.form.visible[*at],
        }
    }
}

pub fn is_same(sent: &Value, stored: &Value) -> bool {
    match (sent, stored) {
        // A code field trims its text and puts it in upper case, and means the same by it.
        (Value::Text(sent), Value::Text(stored)) => {
            sent == stored || sent.trim().to_uppercase() == *stored
        }
        _ => sent.compare(stored).is_some_and(|order| order.is_eq()),
    }
}

pub fn nodes(write: &Write) -> Vec<Node<'_>> {
    match &write.request {
        Request::Create(record) => {
            let mut nodes = vec![Node::header(&write.tool, &record.values)];
            descend(record, &mut nodes);
            nodes
        }
        Request::Modify { record, values } => vec![Node::change(&write.tool, values, record)],
        Request::Delete { .. } | Request::Action { .. } => vec![Node::header(&write.tool, &[])],
    }
}

/// Appends the children of `record`, whose own node is the last.
fn descend<'a>(record: &'a NewRecord, nodes: &mut Vec<Node<'a>>) {
    let own = nodes.len() - 1;
    for (link, children) in &record.children {
        let mut positions = Vec::new();
        for (index, child) in children.iter().enumerate() {
            let place = format!("{}.{}.{}", nodes[own].place, child.tool.name, index + 1);
            positions.push(nodes.len());
            nodes.push(Node {
                parent: Some((own, link)),
                place: place.trim_start_matches('.').to_owned(),
                ..Node::header(&child.tool, &child.values)
            });
            descend(child, nodes);
        }
        nodes[own].children.push((link, positions));
    }
}
