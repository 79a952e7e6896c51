//! The check that a record still holds what an earlier write left in it.

use std::collections::VecDeque;

use countersign_books::{Role, conventions};
use countersign_journal::{Concern, ConcernKind, Values};
use countersign_odata::{Field, Record};
use countersign_table::{Value, Worded};
use indexmap::IndexSet;

use super::{GONE, LINES_REMADE, remakes_lines};
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{BoundTool, Object, Request, Stop};

const POSTED: &str =
    "The document has been posted since. Undo the posting, or correct it in Business Central.";
const SETTLED: &str = "The invoice has been paid, in whole or in part, or cancelled since. Correct \
    it in Business Central.";
const BACK: &str = "The earlier values are back already.";
const LINES_CHANGED: &str = "Someone has changed the lines since.";

impl Case<'_> {
    /// Refuses an undoing that would overwrite what has been done since. Other changes pass.
    pub(in crate::write) fn check_undoing(
        &self,
        row: &Examined<'_>,
    ) -> Result<Option<Concern>, Stop> {
        let undoing = self.proposal.changes[row.row].undoes.as_deref();
        let Some((undoing, record)) = undoing.zip(row.request.record()) else { return Ok(None) };
        if let Some(cause) = obstacle(row, &record.values, &undoing.expected) {
            return Err(Stop::Conflict(cause));
        }
        if let (Request::Delete { .. }, Some(lines)) = (&row.request, &row.tool.lines)
            && !are_as_written(&lines.object, row.lines, &undoing.expected_lines)
        {
            return Err(Stop::Conflict(LINES_CHANGED.into()));
        }
        let is_asked = self.proposal.undo.as_ref().is_some_and(|undo| undo.needs_confirmation);
        Ok(is_asked.then(|| Concern::new(ConcernKind::Undo, "This undoes an earlier change.")))
    }
}

fn obstacle(row: &Examined<'_>, record: &[Value], expected: &Values) -> Option<Worded> {
    let object = &row.tool.object;
    let is_posted = |object: &Object, record: &[Value]| {
        conventions::is_posted(&object.set.name, object.api_value(record, Role::Status).as_text())
    };
    let status = expected.get(Role::Status.api_name()).map(String::as_str);
    if is_posted(object, record) && !conventions::is_posted(&object.set.name, status)
        || row.header().is_some_and(|(header, record)| is_posted(&header.object, record))
    {
        return Some(POSTED.into());
    }
    let changed: Vec<usize> = differences(object, record, expected).collect();
    if changed.is_empty() {
        return remakes_lines(row).then(|| LINES_REMADE.into());
    }
    let is_back = |(at, earlier): &(usize, Value)| is_same(&record[*at], earlier);
    Some(match &row.request {
        // Another line has taken its number.
        _ if changed.iter().any(|at| object.set.key.contains(at)) => GONE.into(),
        Request::Action { .. } => SETTLED.into(),
        Request::Modify { values, .. } if values.iter().all(is_back) => BACK.into(),
        _ => changed_since(row.tool, &changed),
    })
}

/// It names fields and no values, so that rows with the same trouble can be listed together.
fn changed_since(tool: &BoundTool, changed: &[usize]) -> Worded {
    Worded::naming(|name| {
        let each = changed.iter().map(|at| match tool.form.visible[*at] {
            true => name(&tool.form.fields[*at].name),
            false => "a field that the agent does not see".to_owned(),
        });
        let fields = Vec::from_iter(each.collect::<IndexSet<_>>());
        format!("Someone has changed {} since.", fields.join(", "))
    })
}

/// Whether the lines pair off with those expected, none added, removed or changed.
fn are_as_written(object: &Object, lines: &[Record], expected: &[Values]) -> bool {
    let mut unmatched = VecDeque::from_iter(expected);
    lines.len() == expected.len()
        && lines.iter().all(|line| {
            let is_it =
                |values: &&Values| differences(object, &line.values, values).next().is_none();
            unmatched.iter().position(is_it).and_then(|at| unmatched.remove(at)).is_some()
        })
}

fn differences(
    object: &Object,
    record: &[Value],
    expected: &Values,
) -> impl Iterator<Item = usize> {
    expected.iter().filter_map(move |(name, text)| {
        object.set.position(name).filter(|at| !holds(&object.fields()[*at], &record[*at], text))
    })
}

/// Whether `value` is what the journal spells as `text`.
pub(super) fn holds(field: &Field, value: &Value, text: &str) -> bool {
    Value::parse(field.kind, text).is_ok_and(|other| is_same(value, &other))
}

fn is_same(one: &Value, other: &Value) -> bool {
    one.compare(other).map_or(one.is_blank() && other.is_blank(), |order| order.is_eq())
}
