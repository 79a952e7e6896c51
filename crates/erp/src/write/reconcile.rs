//! Settles a write whose reply was lost, where what BC now holds proves that it happened.

use countersign_journal::{Intent, Operation, Outcome, Remark, Values};
use countersign_odata::Record;
use countersign_policy::{BoundTool, Parent};
use countersign_table::Value;

use super::outcome::Account;
use super::tree::Node;

/// `found` is what the gate's trace of the write selects.
pub fn reconcile(
    intent: &Intent,
    tool: &BoundTool,
    parent: Option<&Parent>,
    mut found: Vec<Record>,
) -> Option<Outcome> {
    let plan = &intent.plan;
    let sent = positions(tool, &plan.draft.values)?;
    let mut header = Node::header(tool, &sent);
    let is_proven = match (&plan.operation, &found[..]) {
        (Operation::Create, [_]) => !plan.unique_values.is_empty(),
        (Operation::Delete, []) => true,
        (Operation::Modify, [record]) => {
            has_moved(intent, tool, record) && header.unlike(record).next().is_none()
        }
        // What an action does is BC's to say, so no state of the record proves it.
        _ => false,
    };
    if !is_proven {
        return None;
    }
    header.stored = found.pop();
    let mut before =
        Record { values: vec![Value::Null; tool.object.fields().len()], ..Record::default() };
    for (at, value) in positions(tool, &intent.before).or_else(|| positions(tool, &plan.key))? {
        before.values[at] = value;
    }
    let account = Account { intent, nodes: &[header], parent, before: Some(&before) };
    let mut outcome = account.done(true);
    outcome.text.push_str(" The reply was lost, and a look in Business Central confirmed it.");
    outcome.remarks.push(Remark::ConfirmedByReading);
    if !plan.draft.children.is_empty() {
        outcome.text.push_str(" Its lines were not compared with those sent.");
        outcome.remarks.push(Remark::LinesNotCompared);
    }
    if !plan.attachments.is_empty() {
        outcome.text.push_str(" Its files may not have been attached.");
        let files = plan.attachments.iter().map(|file| file.name.clone());
        outcome.remarks.extend(files.map(|file| Remark::PerhapsAttached { file }));
    }
    Some(outcome)
}

fn has_moved(intent: &Intent, tool: &BoundTool, record: &Record) -> bool {
    let key = tool.object.key_text(&record.values);
    record.etag.as_ref().is_some_and(|etag| !intent.plan.etags.contains(&format!("{key} {etag}")))
}

/// `None` if the object no longer has one of the fields, or not as that type.
fn positions(tool: &BoundTool, values: &Values) -> Option<Vec<(usize, Value)>> {
    let set = &tool.object.set;
    let typed = |(name, text): (&String, &String)| {
        let at = set.position(name)?;
        Some((at, Value::parse(set.fields[at].kind, text).ok()?))
    };
    values.iter().map(typed).collect()
}
