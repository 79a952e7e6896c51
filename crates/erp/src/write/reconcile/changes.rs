//! Evidence on writes to a record that exists: changes, deletions and actions.

use countersign_books::effects::{Effect, Source, also_sends};
use countersign_books::{Role, conventions};
use countersign_journal::Operation;
use countersign_odata::Record;
use countersign_table::Value;

use super::WriteEvidence::{Done, Likely, NotDone, NotFound, Unclear};
use super::{Finding, Inquiry, WriteEvidence};
use crate::write::tree::is_same;

pub(super) fn weigh(inquiry: &Inquiry<'_>) -> Finding {
    let trace = &inquiry.trace;
    let evidence = match (&inquiry.intent.plan.operation, &trace.record) {
        (Operation::Modify, Some(record)) => of_change(inquiry, record),
        (Operation::Delete, None) => Done,
        (Operation::Delete, Some(_)) => without_effect(inquiry),
        (Operation::Action(name), _) => match of_action(inquiry) {
            Done if also_sends(name) => Likely,
            evidence => evidence,
        },
        (Operation::Modify, None) | (Operation::Create, _) => Unclear,
    };
    if !matches!(evidence, Done | Likely) {
        return evidence.into();
    }
    let made = trace.candidates.first().filter(|_| trace.candidates.len() == 1);
    let evidence = if inquiry.has_rival { Likely } else { evidence };
    inquiry.found(evidence, trace.record.as_ref(), made)
}

fn of_change(inquiry: &Inquiry<'_>, record: &Record) -> WriteEvidence {
    let Inquiry { intent, trace, .. } = inquiry;
    let object = &trace.tool.object;
    let Some(sent) = object.typed(&intent.plan.draft.values) else { return Unclear };
    let holds = |(at, value): &(usize, Value)| is_same(value, &record.values[*at]);
    // Values that it held anyway show nothing. A calculated field changes under the same ETag.
    let differs = |(at, _): &(usize, Value)| {
        let old = intent.before.get(&object.fields()[*at].name);
        old.is_some_and(|old| *old != record.values[*at].to_string())
    };
    let has_changed = is_as_approved(inquiry) == Some(false) || sent.iter().any(differs);
    if has_changed && sent.iter().all(holds) {
        return Done;
    }
    // BC may have replaced a price or renamed a tax code, so the other values must tell.
    let (replaceable, telling): (Vec<_>, Vec<_>) =
        sent.into_iter().partition(|(at, _)| object.may_replace(&object.fields()[*at].name));
    match telling.iter().all(holds) {
        true if telling.iter().any(differs) => Done,
        true if replaceable.iter().any(differs) => Likely,
        _ => without_effect(inquiry),
    }
}

fn of_action(inquiry: &Inquiry<'_>) -> WriteEvidence {
    let Inquiry { intent, trace, .. } = inquiry;
    match (trace.effect, &trace.record) {
        (Some(Effect::Makes { source, .. }), _) if trace.made.is_some() => {
            of_making(inquiry, source)
        }
        (Some(Effect::PostsDocument), Some(record)) => {
            let set = &trace.tool.object.set;
            let field = Role::Status.api_name();
            let now = set.position(field).and_then(|at| record.values[at].as_text());
            let before = intent.before.get(field).map(String::as_str);
            match [before, now].map(|status| conventions::is_posted(&set.name, status)) {
                [true, _] => Unclear,
                [false, true] => Done,
                [false, false] => NotDone,
            }
        }
        (Some(Effect::PostsJournal), Some(_)) => {
            let versions = &intent.plan.etags;
            let was_there = |key: &&String| versions.iter().any(|it| it.starts_with(*key));
            // One of the versions is the journal's own.
            match (versions.len().saturating_sub(1), trace.lines.iter().filter(was_there).count()) {
                (0, _) => Unclear,
                // Deleting the lines looks the same.
                (_, 0) => Likely,
                (approved, left) if approved == left => NotDone,
                _ => Unclear,
            }
        }
        _ => Unclear,
    }
}

fn of_making(inquiry: &Inquiry<'_>, source: Source) -> WriteEvidence {
    let Inquiry { intent, trace, .. } = inquiry;
    let is_new = intent.lookalikes.is_some();
    let is_gone = trace.record.is_none();
    match (source, trace.candidates.len()) {
        // While the quote is there, an order like it is someone else's.
        (Source::Deleted, _) if !is_gone => NotDone,
        (Source::Changed, 0) if !is_gone => without_effect(inquiry),
        (Source::Untouched, 0) => NotFound,
        (_, 0) => Unclear,
        (_, 1) if is_new => Done,
        _ if is_new || is_gone => Likely,
        _ => Unclear,
    }
}

/// For a record that does not show the write. Only its old ETag proves that it never did.
fn without_effect(inquiry: &Inquiry<'_>) -> WriteEvidence {
    if is_as_approved(inquiry) == Some(true) { NotDone } else { NotFound }
}

/// `None` where the record is gone, or BC gives it no ETag.
fn is_as_approved(Inquiry { intent, trace, .. }: &Inquiry<'_>) -> Option<bool> {
    let record = trace.record.as_ref()?;
    let key = trace.tool.object.key_text(&record.values);
    Some(intent.plan.etags.contains(&format!("{key} {}", record.etag.as_ref()?)))
}
