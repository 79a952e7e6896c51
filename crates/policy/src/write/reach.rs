//! Which writes bear on each other: those that must take turns, and those whose cards must not
//! be open together.

use std::collections::HashSet;

use countersign_books::bills::skeleton;
use countersign_journal::{Draft, Operation, Use};
use countersign_table::Value;

use super::examine::Examined;
use crate::Object;

/// What the rows of one call touch.
#[derive(Debug, Default)]
pub struct Reach {
    /// Two writes that a rule or a check would judge together share one of these names.
    pub turns: Vec<String>,
    /// The keys and numbers of the records that it changes or makes.
    changed: HashSet<String>,
    /// Those, its headers', and every value that it sends.
    named: HashSet<String>,
    objects_written: HashSet<String>,
    /// By the query that its rows were worked out with.
    objects_read: HashSet<String>,
    /// It runs an action, which can change any object.
    acts: bool,
    /// That action has no record, so nothing tells what it needs or does.
    is_opaque: bool,
}

impl Reach {
    pub(super) fn of(rows: &[&Examined<'_>], read: &[Use]) -> Self {
        let objects_read = read.iter().map(|it| it.object.clone()).collect();
        let mut reach = Self { objects_read, ..Self::default() };
        for row in rows {
            reach.turns.extend(row.turns());
            reach.changed.extend(row.own_names());
            reach.named.extend(row.own_names().into_iter().chain(row.header_names()));
            reach.objects_written.extend(row.header().map(|(tool, _)| tool.object_name.clone()));
            reach.note(&row.plan.draft);
            let acts = matches!(row.plan.operation, Operation::Action(_));
            reach.acts |= acts;
            reach.is_opaque |= acts && row.request.record().is_none();
        }
        reach
    }

    /// Whether it comes to the same whether or not `earlier` has been written.
    pub fn is_independent_of(&self, earlier: &Self) -> bool {
        let reads_its_work = !self.objects_read.is_empty()
            && (earlier.acts || !self.objects_read.is_disjoint(&earlier.objects_written));
        !(self.is_opaque || earlier.is_opaque || reads_its_work)
            && self.named.is_disjoint(&earlier.changed)
            && self.changed.is_disjoint(&earlier.named)
    }

    fn note(&mut self, draft: &Draft) {
        self.objects_written.insert(draft.object.clone());
        self.named.extend(draft.values.values().map(|value| as_name(value)));
        draft.children.iter().for_each(|child| self.note(child));
    }
}

impl Examined<'_> {
    /// A line takes its header's turn. No name holds the object, so that two tools that reach one
    /// document by different ways take the same turn.
    pub(super) fn turns(&self) -> Vec<String> {
        let Object { connection, company, .. } = &self.tool.object;
        let names = match self.header_names() {
            header if header.is_empty() => self.own_names(),
            header => header,
        };
        names.into_iter().map(|name| format!("{connection}/{} {name}", company.id)).collect()
    }

    fn header_names(&self) -> Vec<String> {
        self.header().map(|(tool, record)| names(&tool.object, record)).unwrap_or_default()
    }

    fn own_names(&self) -> Vec<String> {
        let object = &self.tool.object;
        let mut own = match self.request.record() {
            Some(record) => names(object, &record.values),
            None => vec![self.plan.effect.clone()],
        };
        if !self.proposed.is_empty() {
            own.extend(object.number(&self.proposed).map(|number| as_name(&number)));
        }
        own.extend(
            self.vendor_invoice()
                .map(|it| format!("invoice {}", skeleton(&it.number.1.to_string()))),
        );
        own
    }
}

fn names(object: &Object, record: &[Value]) -> Vec<String> {
    let key_and_number = [object.key_text(record)].into_iter().chain(object.number(record));
    key_and_number.map(|name| as_name(&name)).collect()
}

/// Business Central's numbers and ids are the same in any case.
fn as_name(text: &str) -> String {
    text.trim().to_uppercase()
}
