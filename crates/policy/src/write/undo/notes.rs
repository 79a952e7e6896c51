//! Names the rows that an undo leaves out, together where the cause is the same.

use countersign_journal::WriteState;
use countersign_table::{Worded, row_ranges};
use indexmap::IndexMap;

use crate::BoundTool;

const MOST_TOLD: usize = 20;
const MOST_SHOWN: usize = 500;

pub(super) struct LeftOut<'a> {
    tool: &'a BoundTool,
    /// How many rows were to be undone.
    rows: usize,
    by_cause: IndexMap<Worded, Vec<Label>>,
}

struct Label {
    row: usize,
    number: Option<String>,
}

impl<'a> LeftOut<'a> {
    pub fn new(tool: &'a BoundTool, rows: usize) -> Self {
        Self { tool, rows, by_cause: IndexMap::new() }
    }

    pub fn add(&mut self, write: &WriteState, cause: Worded) {
        let row = write.outcome.as_ref().map_or(0, |outcome| outcome.row);
        let number = self.tool.number_field().and_then(|at| {
            let name = &self.tool.form.fields[at].name;
            let stored = write.outcome.as_ref().and_then(|it| it.stored.first()?.values.get(name));
            stored.or_else(|| write.intent.as_ref()?.before.get(name)).cloned()
        });
        self.by_cause.entry(cause).or_default().push(Label { row, number });
    }

    pub fn notes(self) -> impl Iterator<Item = Worded> {
        let rows = self.rows;
        self.by_cause.into_iter().map(move |(cause, labels)| {
            let sentence = |most, cause| match labels.len() {
                _ if rows == 1 => cause,
                count if count == rows => format!("All {rows} rows are left out. {cause}"),
                count => format!("Left out, {count} of {rows}: {}. {cause}", list(&labels, most)),
            };
            Worded {
                for_model: sentence(MOST_TOLD, cause.for_model),
                for_people: sentence(MOST_SHOWN, cause.for_people),
            }
        })
    }
}

/// By their records' numbers, or else by their rows on the earlier card.
fn list(labels: &[Label], most: usize) -> String {
    let Some(numbers) = labels.iter().map(|it| it.number.as_deref()).collect::<Option<Vec<_>>>()
    else {
        let mut rows = Vec::from_iter(labels.iter().map(|it| it.row));
        rows.sort_unstable();
        return format!(
            "{} {}",
            if rows.len() == 1 { "row" } else { "rows" },
            row_ranges(&rows, most)
        );
    };
    match numbers.split_at(most.min(numbers.len())) {
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    }
}
