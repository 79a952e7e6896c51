//! The paths by which a card is edited, and the edits that a posted form comes to.

use countersign_journal::{Card, CardField, CardTable, LineEdit, Values};
use countersign_table::{Table, Value};

use crate::pages::kit;

/// Before the path in an input's name, so that no field can be mistaken for the form's own.
pub(super) const PREFIX: &str = "value.";
/// Of a longer bulk write, rows can only be left out.
const MOST_EDITABLE_ROWS: usize = 100;

/// What the card has for each path by which it can be edited.
pub(super) fn editable(card: &Card) -> Values {
    let fields =
        card.fields.iter().filter_map(|it| Some((it.name.clone(), to_be_sent(it)?.to_owned())));
    let cells = card.tables.iter().flat_map(|CardTable { table, .. }| {
        table.rows.iter().flat_map(move |row| {
            let cells = row.iter().enumerate();
            cells.filter_map(move |(at, value)| {
                Some((cell_path(table, row, at)?, value.to_string()))
            })
        })
    });
    fields.chain(cells).collect()
}

/// Empty for a value that is left to Business Central, or to the approver.
pub(super) fn to_be_sent(field: &CardField) -> Option<&str> {
    field.new.as_deref().or((field.asked || field.old.is_none()).then_some(""))
}

/// The path of a row or a line that is to be sent. The first column of such a table says where it is.
pub(super) fn line_path(table: &Table, row: &[Value]) -> Option<String> {
    match (table.columns.first()?.name.as_str(), row.first()?) {
        ("line", line) => Some(line.to_string()),
        ("row", number) => Some(format!("rows.{number}")),
        _ => None,
    }
}

pub(super) fn has_lines(table: &Table) -> bool {
    table.rows.first().is_some_and(|row| line_path(table, row).is_some())
}

/// Whether its rows are new records, and few enough that more can be added.
pub(super) fn takes_lines(table: &Table) -> bool {
    has_lines(table)
        && table.rows.len() <= MOST_EDITABLE_ROWS
        && table.columns.iter().all(|it| it.name != "key")
}

pub(super) fn cell_path(table: &Table, row: &[Value], at: usize) -> Option<String> {
    let name = &table.columns.get(at)?.name;
    let is_changed = || {
        let old = format!("{name} (old)");
        table.rows.len() <= MOST_EDITABLE_ROWS
            && row[at] != Value::Null
            && table.columns.iter().any(|it| it.name == old)
    };
    (at > 0 && (takes_lines(table) || is_changed()))
        .then(|| Some(format!("{}.{name}", line_path(table, row)?)))?
}

/// The form has every value of the card. Only those that were changed are edits, since whoever
/// edits a request counts as one of its requesters.
pub(super) fn edits(card: &Card, typed: Vec<(String, String)>) -> Values {
    let shown = editable(card);
    let typed = typed
        .into_iter()
        .filter_map(|(name, value)| Some((name.strip_prefix(PREFIX)?.to_owned(), value)));
    let typed = Values::from_iter(typed);
    let was = |path: &str| {
        let (line, field) = path.rsplit_once('.').unwrap_or_default();
        let source = match typed.get(line).and_then(|text| LineEdit::of(line, text)) {
            Some((list, _, LineEdit::Copy(number))) => format!("{list}{number}.{field}"),
            _ => path.to_owned(),
        };
        shown.get(&source).map(|it| kit::line_feeds(it)).unwrap_or_default()
    };
    typed
        .iter()
        .filter(|(path, value)| was(path) != **value)
        .map(|(path, value)| (path.clone(), value.clone()))
        .collect()
}
