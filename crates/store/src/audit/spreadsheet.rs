//! The audit trail as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use countersign_journal::Stored;
use countersign_table::escape_formulas;
use serde::Serialize;

use super::{CallRecord, WriteRecord};
use crate::chain::json;

type Cell = fn(&CallRecord) -> String;

const COLUMNS: &[(&str, Cell)] = &[
    ("time", |it| it.time.to_string()),
    ("run", |it| it.run.to_string()),
    ("call", |it| it.call.to_string()),
    ("row", |it| of_write(it, |write| write.row.to_string())),
    ("user", |it| it.user.clone()),
    ("acting_user", |it| it.acting_user.clone()),
    ("agent", |it| it.agent.clone()),
    ("company", |it| text(&it.company)),
    ("configuration", |it| it.configuration.to_string()),
    ("message", |it| text(&it.message)),
    ("model", |it| it.model.clone()),
    ("verb", |it| it.verb.clone()),
    ("tool", |it| text(&it.tool)),
    ("arguments", |it| text(&it.arguments)),
    ("verdict", |it| text(&it.verdict)),
    ("approvers", CallRecord::approved_by),
    ("edits", |it| nested(&it.edits)),
    ("rejections", |it| nested(&it.rejections)),
    ("operation", |it| of_write(it, |write| text(&write.operation))),
    ("document", |it| of_write(it, |write| text(&write.after.first().map(document)))),
    ("sent", |it| of_write(it, |write| nested(&write.sent))),
    ("before", |it| of_write(it, |write| nested(&write.before))),
    ("after", |it| of_write(it, |write| nested(&write.after))),
    ("differences", |it| of_write(it, |write| nested(&write.differences))),
    ("input_tokens", |it| it.tokens.input.to_string()),
    ("output_tokens", |it| it.tokens.output.to_string()),
    ("cost", |it| it.tokens.cost.to_string()),
    ("outcome", |it| it.outcome.to_string()),
    ("settled_by", |it| of_write(it, |write| text(&write.settled_by))),
    ("reason", |it| text(&it.reason)),
    ("detail", |it| text(&it.detail)),
    ("restored", |it| of_write(it, |write| nested(&write.restored))),
];

pub(super) struct Spreadsheet<W: Write>(csv::Writer<W>);

impl<W: Write> Spreadsheet<W> {
    pub fn begin(mut out: W) -> io::Result<Self> {
        // Without the byte order mark Excel reads the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        // Quoted throughout, or a spreadsheet that splits on `;` would find new cells in our text.
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(out);
        writer.write_record(COLUMNS.iter().map(|(name, _)| name))?;
        Ok(Self(writer))
    }

    pub fn push(&mut self, record: &CallRecord) -> io::Result<()> {
        for (_, cell) in COLUMNS {
            self.0.write_field(escape_formulas(&cell(record)).as_bytes())?;
        }
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn of_write(record: &CallRecord, cell: fn(&WriteRecord) -> String) -> String {
    record.write.as_ref().map(cell).unwrap_or_default()
}

fn document(record: &Stored) -> &String {
    record.parent_number.as_ref().or(record.number.as_ref()).unwrap_or(&record.key)
}

fn text(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn nested(value: &impl Serialize) -> String {
    Some(json(value)).filter(|it| !matches!(it.as_str(), "null" | "[]" | "{}")).unwrap_or_default()
}
